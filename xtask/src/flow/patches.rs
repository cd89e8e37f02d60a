//! `patches`: tries a plan's patches, opens a work tree to edit, and saves the edits in a new patch or an old one.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::pipeline;
use crate::{
    recipe::{
        matrix::{Matrix, Name, Patch},
        plan::Plan,
    },
    source::{self, Amended, Checked, Draft, Saved, WorkTree},
    store::downloads::Downloads,
    util::{error::usage, text::suggest},
};

/// A work tree that is ready to be edited.
#[derive(Serialize)]
pub struct Editable {
    pub path: Utf8PathBuf,
    pub patches: Vec<Name>,
    /// The files that had been edited already.
    pub edits: Vec<String>,
}

/// The user's description of a patch that is to be saved.
pub struct NewPatch {
    pub name: Name,
    pub why: Option<String>,
    /// Names or patterns. Empty for every target.
    pub targets: Vec<String>,
}

/// Tries every patch. For a patch of a fetched repository, Bazel fetches that first.
pub fn check(plan: &Plan, downloads: &Downloads<'_>) -> Result<Vec<Checked>> {
    source::check(plan, downloads, &|target, tree, name| {
        pipeline::fetch_repository(plan, target, tree, name, downloads)
    })
}

/// `out` is the folder of releases, which is not part of a source that holds it.
pub fn edit(plan: &Plan, out: Option<&Utf8Path>, downloads: &Downloads<'_>) -> Result<Editable> {
    let mut tree = open_tree(plan, out, downloads)?;
    let patches = shared_patches(plan);
    let edits = tree.apply_keeping_edits(&patches, downloads)?;
    Ok(Editable { path: tree.path().to_owned(), patches: patches.into_iter().map(|patch| patch.id).collect(), edits })
}

pub fn save_edits(
    matrix: &Matrix,
    plan: &Plan,
    patch: NewPatch,
    out: Option<&Utf8Path>,
    downloads: &Downloads<'_>,
) -> Result<Saved> {
    let id = without_extension(patch.name);
    let why = patch.why.filter(|why| !why.trim().is_empty()).unwrap_or_else(|| id.replace(['-', '_'], " "));
    let draft = Draft { id, why, version: plan.release.upstream.clone(), targets: patch.targets };
    draft.save(matrix, &mut open_edited_tree(plan, out, downloads)?, downloads)
}

pub fn amend(
    matrix: &Matrix,
    plan: &Plan,
    name: Name,
    out: Option<&Utf8Path>,
    downloads: &Downloads<'_>,
) -> Result<Amended> {
    let id = without_extension(name);
    let Some(patch) = matrix.patches.iter().find(|patch| patch.id == id) else {
        let advice = suggest(&id, matrix.patches.iter().map(|patch| &patch.id));
        return Err(usage(format!("unknown patch `{id}`; {advice}")));
    };
    if let Some(repository) = &patch.spec.repository {
        return Err(usage(format!(
            "`{id}` patches the repository `{repository}`, which is not in the work tree; edit `{}` itself",
            patch.file
        )));
    }
    source::amend(matrix, patch, &mut open_edited_tree(plan, out, downloads)?, downloads)
}

fn open_edited_tree(plan: &Plan, out: Option<&Utf8Path>, downloads: &Downloads<'_>) -> Result<WorkTree> {
    if !source::tree_path(plan, downloads.cache).is_dir() {
        return Err(usage("this version has no work tree yet; `slipway patches edit` makes one to edit in"));
    }
    open_tree(plan, out, downloads)
}

fn open_tree(plan: &Plan, out: Option<&Utf8Path>, downloads: &Downloads<'_>) -> Result<WorkTree> {
    let resolved = source::resolve_for_plan(plan, out, downloads)?;
    WorkTree::open(plan, &resolved, downloads)
}

/// The patches of the upstream's own files that every selected target has.
fn shared_patches(plan: &Plan) -> Vec<Patch> {
    let Some((first, others)) = plan.targets.split_first() else { return Vec::new() };
    let mut patches = first.patches.clone();
    patches.retain(|patch| patch.spec.repository.is_none());
    for target in others {
        patches.retain(|patch| target.patches.iter().any(|other| other.id == patch.id));
    }
    patches
}

/// Users often give the name of the file that they expect.
fn without_extension(name: Name) -> Name {
    let extensions = [".yaml", ".yml", ".diff", ".patch"];
    let stem = extensions.iter().find_map(|extension| name.strip_suffix(extension)?.parse().ok());
    stem.unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_is_named_without_its_files_extension() {
        let stem = |name: &str| without_extension(name.parse().unwrap()).to_string();
        assert_eq!([stem("fix.diff"), stem("fix.yaml"), stem("fix-2.19")], ["fix", "fix", "fix-2.19"]);
    }
}
