//! `slipway doctor`.

use anyhow::Result;
use indexmap::IndexMap;
use serde_json::json;

use super::{Context, Status, console::table, host::Host, selection::Selection};
use crate::{
    flow::pipeline,
    host::{
        PassedOver,
        doctor::{Check, State},
        passed_over,
    },
    recipe::matrix::Tool,
    util::text::{count, list},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let host = Host::plan(args.selection.request()?, cx)?;
    pipeline::check_cache_path(&host.cache)?;
    report(&host, cx)
}

pub fn report(host: &Host<'_>, cx: &Context) -> Result<Status> {
    let checks = host.examine()?;
    let passed_over = passed_over(&host.plan, &host.tools);
    let problems = checks.iter().filter(|check| check.state == State::Problem).count();
    cx.emit(&json!({ "checks": checks, "skipped": host.skipped, "passed_over": passed_over }), || {
        let row = |check: &Check| [check.state.to_string(), check.subject.clone(), check.message.clone()];
        let mut lines = vec![table(["STATE", "CHECK", "FOUND"], checks.iter().map(row))];
        lines.extend(passed_over_lines(&passed_over));
        for check in &checks {
            if let Some(fix) = &check.fix {
                lines.push(format!("{} (for {}): {fix}", check.subject, list(&check.targets)));
            }
        }
        for skipped in &host.skipped {
            lines.push(format!("not checked: {}: {}", skipped.name, skipped.why));
        }
        lines.push(count(problems, "problem"));
        lines.join("\n")
    })?;
    Ok(Status::failed_if(problems > 0))
}

/// One line for each tool and reason.
fn passed_over_lines(copies: &[PassedOver]) -> Vec<String> {
    let mut versions: IndexMap<(Tool, &str), Vec<&str>> = IndexMap::new();
    for copy in copies {
        versions.entry((copy.tool, &copy.why)).or_default().push(&copy.version);
    }
    versions.iter().map(|((tool, why), versions)| format!("passed over: {tool} {}: {why}", list(versions))).collect()
}
