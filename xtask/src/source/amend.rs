//! Folds the edits in a work tree into a patch that the tree has.
//!
//! An edit is made to a file as every patch leaves it, so it is first carried back to where the amended patch's diff
//! ends. Nothing is written until the new sequence of patches is proved to give the edited files.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8PathBuf;
use serde::Serialize;

use super::{
    content::Content,
    edits,
    make_diff::{self, Change},
    merge::merge,
    overlay::Overlay,
    tree::{Changes, Tree},
    work_tree::{WorkTree, ids},
};
use crate::{
    recipe::matrix::{Matrix, Patch},
    store::downloads::Downloads,
    util::error::usage,
};

#[derive(Debug, Serialize)]
pub struct Amended {
    /// The patch's own files that were written.
    pub written: Vec<Utf8PathBuf>,
    /// The edited files of the source.
    pub files: Vec<String>,
}

/// Rewrites the patch's diff and added files, so that the tree's patches give the edited files.
pub fn amend(matrix: &Matrix, patch: &Patch, work: &mut WorkTree, downloads: &Downloads) -> Result<Amended> {
    let tree = &mut work.tree;
    let is_in_tree = |other: &&Patch| tree.state.ledger.patches.contains(&other.id);
    let sequence: Vec<&Patch> = matrix.patches.iter().filter(is_in_tree).collect();
    let Some(place) = sequence.iter().position(|other| other.id == patch.id) else {
        return Err(usage(format!(
            "the work tree does not have `{}`; run `slipway patches edit` with a --version and --target that select it",
            patch.id
        )));
    };
    let edited = tree.edits()?;
    let mut changes = edits::changes(&edited, &tree.state, &tree.store, downloads)?;
    changes = changes.into_iter().map(Change::keeping_line_ends).filter(|change| !change.is_empty()).collect();
    ensure!(!changes.is_empty(), "`{}` has no edits; change some files there first", tree.state.root());

    let amendment = Amendment { earlier: &sequence[..place], patch, later: &sequence[place + 1..], tree, downloads };
    let written = amendment
        .work_out(&changes)
        .and_then(|amended| patch.rewrite_as(&amended))
        .with_context(|| format!("the edits are still in the tree, but cannot go into `{}`", patch.id))?;
    tree.accept(&edited, ids(&sequence))?;
    Ok(Amended { written, files: changes.into_iter().map(|change| change.path).collect() })
}

/// A patch in its place among a tree's patches.
struct Amendment<'a> {
    earlier: &'a [&'a Patch],
    patch: &'a Patch,
    later: &'a [&'a Patch],
    tree: &'a Tree,
    downloads: &'a Downloads<'a>,
}

/// The source at three points of the sequence.
struct Stages<'a> {
    before_diff: Overlay<'a>,
    after_diff: Overlay<'a>,
    finished: Overlay<'a>,
}

const OTHER_WAYS: &str = "change that `replace` or later patch instead, or save the edits with `slipway patches new`";

impl<'a> Amendment<'a> {
    /// The patch as it must become.
    fn work_out(&self, edits: &[Change]) -> Result<Patch> {
        let stages = self.stages(self.patch)?;
        let mut amended = self.patch.clone();
        let mut for_diff = Changes::new();
        for edit in edits {
            let (path, wanted) = self.carry_back(edit, &stages)?;
            let is_in_diff = stages.before_diff.get(&path)? != stages.after_diff.get(&path)?;
            if is_in_diff || !put_in_added_file(&mut amended, &path, wanted.as_ref(), &stages)? {
                for_diff.insert(path, wanted);
            }
        }
        if !for_diff.is_empty() {
            amended.set_diff(&self.new_diff(for_diff, &stages)?)?;
        }
        self.prove(&amended, edits, &stages.finished)?;
        Ok(amended)
    }

    fn stages(&self, patch: &Patch) -> Result<Stages<'a>> {
        let [before, diff, after] = patch.split_at_diff();
        let mut before_diff = Overlay::new(self.tree, self.downloads);
        before_diff.apply_all(&[self.earlier, &[&before]].concat())?;
        let mut after_diff = before_diff.clone();
        let changed_nothing = after_diff.apply_all(&[&diff])?.iter().all(|record| record.already_applied);
        ensure!(
            !(changed_nothing && patch.diff_bytes.is_some()),
            "this source has its fix already, which a new diff would lose; amend it on a version that needs it"
        );
        let mut finished = after_diff.clone();
        finished.apply_all(&[&[&after], self.later].concat())?;
        Ok(Stages { before_diff, after_diff, finished })
    }

    /// The edited file's path where the diff ends, and what it must hold there.
    fn carry_back(&self, edit: &Change, stages: &Stages) -> Result<(String, Option<Content>)> {
        let finished = stages.finished.get(&edit.path)?;
        let drift = Change { path: edit.path.clone(), before: finished.clone(), after: edit.before.clone() };
        ensure!(
            drift.ignoring_line_ends().is_empty(),
            "what the patches make of `{}` has changed since the tree was patched; \
             `slipway patches edit` patches it again, and sets the edits aside",
            edit.path
        );
        let edited = Change { before: finished.clone(), ..edit.clone() }.keeping_line_ends().after;
        let path = self.name_before_renames(&edit.path);
        let after_diff = stages.after_diff.get(&path)?;
        if after_diff == finished {
            return Ok((path, edited));
        }
        match merge(finished, edited, after_diff, &self.tree.state.temporary())? {
            Some(merged) => Ok((path, Some(merged))),
            None => bail!(
                "`{}` is edited on or next to lines that a `replace` or a later patch writes; {OTHER_WAYS}",
                edit.path
            ),
        }
    }

    fn name_before_renames(&self, path: &str) -> String {
        let patches = std::iter::once(self.patch).chain(self.later.iter().copied());
        let mut name = path;
        for rename in patches.flat_map(|patch| &patch.spec.rename).rev() {
            if rename.to.as_str() == name {
                name = rename.from.as_str();
            }
        }
        name.to_owned()
    }

    /// All that the old diff did, but with `edited` as the result for those files.
    fn new_diff(&self, edited: Changes, stages: &Stages) -> Result<String> {
        let mut results = stages.after_diff.changes.clone();
        results.extend(edited);
        let mut changes = Vec::new();
        for (path, after) in results {
            let change = Change { before: stages.before_diff.get(&path)?, path, after };
            if !change.is_empty() {
                changes.push(if change.converts_line_ends() { change } else { change.ignoring_line_ends() });
            }
        }
        let file = &self.patch.file;
        ensure!(!changes.is_empty(), "they undo all of its diff; remove that from `{file}`, or remove the patch");
        make_diff::make(&changes, &self.tree.state.temporary())
    }

    /// Fails unless the sequence with `amended` gives the edited files, and every other file as `unedited` has it.
    fn prove(&self, amended: &Patch, edits: &[Change], unedited: &Overlay) -> Result<()> {
        let mut result = Overlay::new(self.tree, self.downloads);
        result.apply_all(&[self.earlier, &[amended], self.later].concat()).with_context(|| {
            format!("a `replace` or a later patch would no longer apply; {OTHER_WAYS}. With the edits")
        })?;
        for Change { path, after, .. } in edits {
            let remaining = Change { path: path.clone(), before: result.get(path)?, after: after.clone() };
            let is_as_edited = remaining.ignoring_line_ends().is_empty();
            ensure!(is_as_edited, "`{path}` would not come out as it was edited; {OTHER_WAYS}");
        }
        let edited: BTreeSet<&String> = edits.iter().map(|edit| &edit.path).collect();
        for path in result.changes.keys().chain(unedited.changes.keys()).filter(|path| !edited.contains(path)) {
            let is_unchanged = result.get(path)? == unedited.get(path)?;
            ensure!(is_unchanged, "`{path}` would change too; save the edits with `slipway patches new`");
        }
        Ok(())
    }
}

/// Gives a file that the patch adds this content. False if it adds no such file, or no file could hold that.
fn put_in_added_file(patch: &mut Patch, path: &str, wanted: Option<&Content>, stages: &Stages) -> Result<bool> {
    let Some(place) = patch.added.iter().position(|added| added.to.as_str() == path) else { return Ok(false) };
    let Some(wanted @ Content::File(bytes, _)) = wanted else { return Ok(false) };
    let (old, new) = (&patch.added[place], patch.added[place].with_bytes(bytes.clone()));
    let is_as_added = stages.before_diff.get(path)? == Some(Content::from(old));
    let fits = is_as_added && Content::from(&new).fingerprint() == wanted.fingerprint();
    if fits {
        std::sync::Arc::make_mut(&mut patch.added)[place] = new;
    }
    Ok(fits)
}
