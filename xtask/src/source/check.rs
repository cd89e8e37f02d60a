//! Tries every selected patch without building.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::Serialize;

use super::{WorkTree, overlay::Overlay, resolve, tree::Tree, work_tree::for_repository};
use crate::{
    error, interrupt,
    matrix::{Name, Patch},
    net::Downloads,
    plan::{Plan, TargetPlan},
    text::keywords,
};

keywords! {
    /// From best to worst.
    PatchState, "patch state" {
        AlreadyApplied = "already-applied",
        Applies = "applies",
        Fails = "fails",
    }
}

/// One patch's worst result over the targets that have it.
#[derive(Debug, Clone, Serialize)]
pub struct Checked {
    pub id: Name,
    pub state: PatchState,
    /// The targets that had this result.
    pub targets: Vec<Name>,
    /// Why it fails.
    pub message: Option<String>,
}

/// Has Bazel fetch a repository for a target, and returns its folder.
pub type FetchRepository<'a> = dyn Fn(&TargetPlan, &WorkTree, &Name) -> Result<Utf8PathBuf> + 'a;

type Outcome = (Name, PatchState, Option<String>);

/// Tries each target's own sequence of patches. One that fails is left out, and the rest are still tried.
///
/// The work tree's files are changed only if Bazel must fetch a repository there.
pub fn check(plan: &Plan, downloads: &Downloads, fetch_repository: &FetchRepository) -> Result<Vec<Checked>> {
    let mut sequences: BTreeMap<Vec<&Name>, Vec<&TargetPlan>> = BTreeMap::new();
    for target in plan.targets.iter().filter(|target| !target.patches.is_empty()) {
        sequences.entry(target.patches.iter().map(|patch| &patch.id).collect()).or_default().push(target);
    }
    if sequences.is_empty() {
        return Ok(Vec::new());
    }
    let mut work = WorkTree::open(plan, &resolve(&plan.source, downloads)?, downloads)?;
    let mut results: BTreeMap<Name, Checked> = BTreeMap::new();
    for targets in sequences.values() {
        for (id, state, message) in try_target(targets[0], &mut work, downloads, fetch_repository)? {
            let fresh = Checked { id: id.clone(), state, targets: Vec::new(), message };
            let result = results.entry(id).or_insert_with(|| fresh.clone());
            if state > result.state {
                *result = fresh;
            }
            if state == result.state {
                result.targets.extend(targets.iter().map(|target| target.name.clone()));
                result.targets.sort();
            }
        }
    }
    Ok(results.into_values().collect())
}

fn try_target(
    target: &TargetPlan,
    work: &mut WorkTree,
    downloads: &Downloads,
    fetch_repository: &FetchRepository,
) -> Result<Vec<Outcome>> {
    let mut outcomes = try_each(&work.tree, &for_repository(&target.patches, None), downloads);
    let repositories: BTreeSet<&Name> = target.patches.iter().filter_map(|p| p.spec.repository.as_ref()).collect();
    if !repositories.is_empty() {
        let is_sound = |patch: &&Patch| outcomes.iter().any(|(id, _, failure)| *id == patch.id && failure.is_none());
        work.apply(&target.patches.iter().filter(is_sound).cloned().collect::<Vec<_>>(), downloads)?;
    }
    for name in repositories {
        let patches = for_repository(&target.patches, Some(name));
        match fetch_repository(target, work, name).and_then(|fetched| work.repository(name, &fetched, downloads)) {
            Ok(tree) => outcomes.extend(try_each(&tree, &patches, downloads)),
            Err(error) => {
                interrupt::check()?;
                let message = format!("cannot fetch the repository `{name}`: {}", error::describe(&error));
                outcomes.extend(patches.iter().map(|p| (p.id.clone(), PatchState::Fails, Some(message.clone()))));
            }
        }
    }
    Ok(outcomes)
}

fn try_each(tree: &Tree, patches: &[&Patch], downloads: &Downloads) -> Vec<Outcome> {
    let mut overlay = Overlay::new(tree, downloads);
    let outcome = |patch: &&Patch| match overlay.apply(patch) {
        Ok(record) if record.already_applied => (record.id, PatchState::AlreadyApplied, None),
        Ok(record) => (record.id, PatchState::Applies, None),
        Err(error) => (patch.id.clone(), PatchState::Fails, Some(error::describe(&error))),
    };
    patches.iter().map(outcome).collect()
}
