//! Turns the edits in a work tree into a new patch.

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use serde::Serialize;

use super::{
    edits,
    make_diff::{self, Change},
    overlay::Overlay,
    work_tree::{WorkTree, ids},
};
use crate::{
    formats::version::Upstream,
    recipe::matrix::{Matrix, Name, Patch},
    store::downloads::Downloads,
    util::{digest::Sha256, error::usage, files},
};

/// What the user says of the patch.
pub struct Draft {
    pub id: Name,
    pub why: String,
    pub version: Upstream,
    /// Names or patterns. Empty for every target.
    pub targets: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Saved {
    pub patch: Utf8PathBuf,
    pub diff: Utf8PathBuf,
    pub files: Vec<String>,
}

impl Draft {
    /// Writes `patches/ID.yaml` and `patches/ID.diff`, having proved that they give the edited files.
    pub fn save(&self, matrix: &Matrix, work: &mut WorkTree, downloads: &Downloads) -> Result<Saved> {
        let folder = matrix.folder.join("patches");
        let file = folder.join(format!("{}.yaml", self.id));
        let diff_file = folder.join(format!("{}.diff", self.id));
        let is_taken = matrix.patches.iter().any(|patch| patch.id.eq_ignore_ascii_case(&self.id));
        if is_taken || file.exists() || diff_file.exists() {
            return Err(usage(format!("`{}` is the name of a patch or a diff already; choose another", self.id)));
        }

        let tree = &mut work.tree;
        let edited = tree.edits()?;
        let changes = edits::changes(&edited, &tree.state, &tree.store, downloads)?;
        let without_line_ends: Vec<Change> = changes.iter().cloned().map(Change::ignoring_line_ends).collect();
        let diff = make_diff::make(&without_line_ends, &tree.state.temporary())?;
        ensure!(!diff.is_empty(), "`{}` has no edits; change some files there first", tree.state.root());

        let yaml = self.yaml()?;
        let patch = Patch {
            id: self.id.clone(),
            file,
            spec: serde_yaml::from_str(&yaml).map_err(usage)?,
            sha256: Sha256::of(&diff),
            diff: Some(diff.clone()),
            diff_bytes: Some(diff.clone().into_bytes()),
            added: Default::default(),
        };
        let is_in_tree = |other: &&Patch| tree.state.ledger.patches.contains(&other.id);
        let mut sequence: Vec<&Patch> = matrix.patches.iter().filter(is_in_tree).collect();
        sequence.push(&patch);
        sequence.sort_by_key(|patch| &patch.id);
        prove(&sequence, &changes, Overlay::new(tree, downloads)).with_context(|| self.cannot_save(&sequence))?;

        let mut both = files::Batch::default();
        both.write(&diff_file, diff)?;
        both.write(&patch.file, yaml)?;
        both.commit()?;
        tree.accept(&edited, ids(&sequence))?;
        Ok(Saved { patch: patch.file, diff: diff_file, files: edited.into_keys().collect() })
    }

    /// The message for when `sequence`, which has this patch in it, does not give the edited files.
    fn cannot_save(&self, sequence: &[&Patch]) -> String {
        let advice = match sequence.last().map(|patch| &patch.id) {
            Some(last) if *last != self.id => {
                format!("patches apply in the order of their names, so choose one that sorts after `{last}`")
            }
            _ => "the other patches have changed since the tree was patched; undo that for now".to_owned(),
        };
        format!("the edits are still in the tree, but cannot be saved as `{}`: {advice}", self.id)
    }

    /// The patch's own file. JSON's strings and lists are YAML too, and keep any text as it is.
    fn yaml(&self) -> Result<String> {
        let mut text = format!("when:\n  version: \"{}\"\n", self.version.exact_range());
        if !self.targets.is_empty() {
            text += &format!("  target: {}\n", serde_json::to_string(&self.targets)?);
        }
        Ok(text + &format!("why: {}\ndiff: {}.diff\n", serde_json::to_string(&self.why)?, self.id))
    }
}

/// Fails unless the patches, applied to the untouched source, give the edited files.
fn prove(sequence: &[&Patch], changes: &[Change], mut overlay: Overlay) -> Result<()> {
    overlay.apply_all(sequence)?;
    for Change { path, after, .. } in changes {
        let remaining = Change { path: path.clone(), before: overlay.get(path)?, after: after.clone() };
        ensure!(remaining.ignoring_line_ends().is_empty(), "`{path}` would not come out as it was edited");
    }
    Ok(())
}
