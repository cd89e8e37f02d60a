//! `slipway patches`.

use anyhow::Result;
use serde_json::json;

use super::{Context, Status, console::table, selection::Selection};
use crate::{
    flow::patches::{self, NewPatch},
    recipe::{matrix::Name, plan::Plan},
    source::{Checked, PatchState},
    util::text,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Try every selected patch without building, and list all results
    Check(Selection),
    /// Print the path of a patched work tree, in which to edit files for `patches new` or `patches amend`
    Edit(Selection),
    /// Save the edits in the work tree as patches/NAME.yaml and patches/NAME.diff
    New {
        /// Patches apply in the order of their names
        name: Name,
        /// What breaks without it. Release notes show this [default: the name]
        #[arg(long, value_name = "TEXT")]
        why: Option<String>,
        #[command(flatten)]
        selection: Selection,
    },
    /// Fold the edits in the work tree into the patch NAME
    Amend {
        /// A patch that the work tree has
        name: Name,
        #[command(flatten)]
        selection: Selection,
    },
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let (matrix, cache) = (cx.matrix()?, cx.cache()?);
    let downloads = cx.downloads(&cache);
    match args.action {
        Action::Check(selection) => {
            let plan = selection.plan(&matrix)?;
            let results = patches::check(&plan, &downloads)?;
            cx.emit(&json!({ "release": plan.release, "patches": results }), || report(&plan, &results))?;
            Ok(Status::failed_if(results.iter().any(|result| result.state == PatchState::Fails)))
        }
        Action::Edit(selection) => {
            let tree = patches::edit(&selection.plan(&matrix)?, selection.out.as_deref(), &downloads)?;
            if !tree.edits.is_empty() {
                cx.progress().step(&format!("keeping your edits to {}", text::count(tree.edits.len(), "file")));
            }
            cx.progress().step(
                "edit files in this tree, then run `slipway patches new NAME` or `amend NAME` with the same options",
            );
            cx.emit(&tree, || tree.path.to_string())?;
            Ok(Status::Done)
        }
        Action::New { name, why, selection } => {
            let plan = selection.plan(&matrix)?;
            let patch = NewPatch { name, why, targets: selection.targets };
            let saved = patches::save_edits(&matrix, &plan, patch, selection.out.as_deref(), &downloads)?;
            cx.progress().step(&format!("it applies to {} alone; widen its `when` if need be", plan.release.upstream));
            cx.emit(&saved, || format!("{}\n{}", saved.patch, saved.diff))?;
            Ok(Status::Done)
        }
        Action::Amend { name, selection } => {
            let plan = selection.plan(&matrix)?;
            let amended = patches::amend(&matrix, &plan, name, selection.out.as_deref(), &downloads)?;
            cx.progress().step("run `slipway patches check` for any other versions and targets that get this patch");
            cx.emit(&amended, || amended.written.iter().map(|path| format!("{path}\n")).collect())?;
            Ok(Status::Done)
        }
    }
}

fn report(plan: &Plan, results: &[Checked]) -> String {
    if results.is_empty() {
        return format!("no patch is selected for {}", plan.release);
    }
    let row = |result: &Checked| {
        let targets = if result.targets.len() == plan.targets.len() && result.targets.len() > 1 {
            "all".to_owned()
        } else {
            text::list(&result.targets)
        };
        [result.id.to_string(), result.state.to_string(), targets]
    };
    let failures = results.iter().filter_map(|result| Some(format!("\n{}: {}\n", result.id, result.message.as_ref()?)));
    table(["PATCH", "STATE", "TARGETS"], results.iter().map(row)) + &failures.collect::<String>()
}
