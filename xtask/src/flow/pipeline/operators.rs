//! Checks a target's models against the operators that its source has, and keeps only those that they use.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;

use crate::{
    check::smoke,
    formats::tflite::{self, Operator, Registered, Registry},
    recipe::{
        matrix::{Patch, Replace},
        plan::{Plan, TargetPlan},
    },
    util::{files, text::list},
};

const PATCH_ID: &str = "only-the-models-operators";
const MAX_REGISTRY_BYTES: u64 = 1_000_000;

#[derive(Default)]
pub struct Selection {
    /// Those that the libraries will have.
    pub operators: Vec<Registered>,
    /// Takes the others out of the source.
    pub patch: Option<Patch>,
}

/// The operators of the models that the target names.
pub fn wanted(plan: &Plan, target: &TargetPlan) -> Result<BTreeSet<Operator>> {
    let mut wanted = BTreeSet::new();
    for model in &target.operators.models {
        wanted
            .extend(tflite::operators_of(&smoke::resolve(&plan.folder, model)).context("cannot read one of `models`")?);
    }
    Ok(wanted)
}

/// Fails for a model, of `models` or of `smoke`, that the libraries could not run. `tree` is the patched source.
pub fn select(plan: &Plan, target: &TargetPlan, tree: &Utf8Path) -> Result<Selection> {
    let Some(file) = &target.operators.registry else { return Ok(Selection::default()) };
    let unusable = || format!("`{file}` in the source registers no operators; correct `operator_registry`");
    let source = files::read_text(&file.under(tree), MAX_REGISTRY_BYTES).with_context(unusable)?.replace("\r\n", "\n");
    let registry = Registry::parse(&source).with_context(unusable)?;
    let mut selection = Selection { operators: registry.operators(), patch: None };

    let models = &target.operators.models;
    let too_new = "convert the model for this version, or list what the app registers itself in `app_operators`";
    for model in models {
        ensure_served(plan, target, model, &selection.operators, too_new)?;
    }
    let kept = registry.keeping(&wanted(plan, target)?);
    // Models that need every operator leave nothing to patch.
    if !models.is_empty() && kept != source {
        selection.operators = Registry::parse(&kept).map(|kept| kept.operators()).unwrap_or_default();
        let names = list(models.iter().filter_map(|model| model.rsplit(['/', '\\']).next()));
        let replace = Replace { file: file.clone(), find: source.clone(), with: kept, count: None };
        selection.patch = Some(Patch::generated(PATCH_ID, format!("only the operators of {names} are kept"), replace)?);
    }
    for test in &target.smoke {
        let advice = if models.is_empty() { too_new } else { "add it to `models`" };
        ensure_served(plan, target, &test.model, &selection.operators, advice)?;
    }
    Ok(selection)
}

fn ensure_served(plan: &Plan, target: &TargetPlan, model: &str, has: &[Registered], advice: &str) -> Result<()> {
    let needed = tflite::operators_of(&smoke::resolve(&plan.folder, model))?;
    let of_library = needed.iter().filter(|operator| !smoke::is_supplied_by_app(operator, target));
    let lacking: Vec<String> = of_library.filter_map(|operator| operator.why_unserved(has)).collect();
    if !lacking.is_empty() {
        bail!("`{model}` needs {}, which this build of {} lacks; {advice}", list(lacking), plan.release.upstream);
    }
    Ok(())
}
