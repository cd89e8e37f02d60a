//! Applies patches in memory, over a tree's untouched source.

use anyhow::{Context, Result, bail, ensure};

use super::{
    apply_diff::{Files, GitApply},
    cherry_pick,
    content::{self, Content},
    replace,
    tree::{Changes, Tree},
};
use crate::{
    recipe::matrix::{AddedFile, Patch, Rename, Replace},
    store::{dist::PatchRecord, downloads::Downloads},
    util::files,
};

const ALREADY_FIXED: &str = "the fix is there already; narrow the patch's `when.version`, or set `maybe_fixed: true`";

#[derive(Clone)]
pub struct Overlay<'a> {
    pub changes: Changes,
    tree: &'a Tree,
    downloads: &'a Downloads<'a>,
}

/// What one edit of a patch came to.
#[derive(PartialEq)]
enum Effect {
    Changed,
    AlreadyFixed,
}

impl<'a> Overlay<'a> {
    pub fn new(tree: &'a Tree, downloads: &'a Downloads<'a>) -> Self {
        Self { changes: Changes::new(), tree, downloads }
    }

    /// Applies them in order, and stops at the first that fails.
    pub fn apply_all(&mut self, patches: &[&Patch]) -> Result<Vec<PatchRecord>> {
        let failed = |patch: &Patch| format!("the patch `{}` ({}) fails", patch.id, patch.file);
        patches.iter().map(|patch| self.apply(patch).with_context(|| failed(patch))).collect()
    }

    /// Applies the whole patch or, on an error, none of it.
    pub fn apply(&mut self, patch: &Patch) -> Result<PatchRecord> {
        let before = self.changes.clone();
        let effects = self.apply_each_edit(patch).inspect_err(|_| self.changes = before)?;
        let already_applied = !effects.contains(&Effect::Changed);
        Ok(PatchRecord { id: patch.id.clone(), why: patch.spec.why.clone(), sha256: patch.sha256, already_applied })
    }

    /// What the path holds after the patches so far.
    pub fn get(&self, path: &str) -> Result<Option<Content>> {
        match self.changes.get(path) {
            Some(changed) => Ok(changed.clone()),
            None => self.tree.original(path, self.downloads),
        }
    }

    fn apply_each_edit(&mut self, patch: &Patch) -> Result<Vec<Effect>> {
        let mut effects = Vec::new();
        for added in patch.added.iter() {
            effects.push(self.add(added, patch)?);
        }
        if let Some(pick) = &patch.spec.cherry_pick {
            let diff = cherry_pick::download(pick, self.downloads)?;
            effects.push(self.diff(&diff, patch)?);
        }
        if let Some(diff) = &patch.diff_bytes {
            effects.push(self.diff(diff, patch)?);
        }
        for replace in &patch.spec.replace {
            effects.push(self.replace(replace, patch)?);
        }
        for rename in &patch.spec.rename {
            effects.push(self.rename(rename, patch)?);
        }
        Ok(effects)
    }

    fn add(&mut self, added: &AddedFile, patch: &Patch) -> Result<Effect> {
        let (path, content) = (added.to.as_str(), Content::from(added));
        if !added.overwrite
            && let Some(present) = self.get(path)?
        {
            ensure!(
                present.bytes() == content.bytes(),
                "cannot add `{path}`: the source has it; set `overwrite: true`, or narrow the patch's `when.version`"
            );
            ensure!(patch.spec.maybe_fixed, "the source has this very `{path}`: {ALREADY_FIXED}");
            return Ok(Effect::AlreadyFixed);
        }
        self.write(path, content)?;
        Ok(Effect::Changed)
    }

    fn diff(&mut self, bytes: &[u8], patch: &Patch) -> Result<Effect> {
        let diff = GitApply::new(bytes, &self.tree.state.temporary())?;
        let mut before = Files::new();
        for path in diff.paths() {
            if let Some(content) = self.get(path)? {
                before.insert(path.clone(), content);
            }
        }
        let after = match diff.apply(before.clone()) {
            Ok(after) => after,
            Err(error) if !diff.is_applied(before.clone()) => return Err(error),
            Err(_) if patch.spec.maybe_fixed => return Ok(Effect::AlreadyFixed),
            Err(error) => bail!("{error:#}\n  {ALREADY_FIXED}"),
        };
        // Removals come first, so that a file can take a folder's name and a folder a file's.
        for path in before.keys().filter(|path| !after.contains_key(*path)) {
            self.remove(path);
        }
        for (path, content) in after {
            self.write(&path, content)?;
        }
        Ok(Effect::Changed)
    }

    fn replace(&mut self, edit: &Replace, patch: &Patch) -> Result<Effect> {
        let path = edit.file.as_str();
        let content = self.get(path)?.with_context(|| self.no_such_file(path))?;
        let Content::File(bytes, mode) = content else {
            bail!("`{path}` is a link; name the file that it leads to");
        };
        match replace::apply(edit, &bytes, patch.spec.maybe_fixed)? {
            replace::Outcome::Replaced(bytes) => {
                self.write(path, Content::File(bytes, mode))?;
                Ok(Effect::Changed)
            }
            replace::Outcome::AlreadyFixed if patch.spec.maybe_fixed => Ok(Effect::AlreadyFixed),
            replace::Outcome::AlreadyFixed => bail!("`{path}` has no unfixed {:?}: {ALREADY_FIXED}", edit.find),
        }
    }

    fn rename(&mut self, Rename { from, to }: &Rename, patch: &Patch) -> Result<Effect> {
        match (self.get(from.as_str())?, self.has(to.as_str())) {
            (Some(_), true) => bail!("cannot rename `{from}`: `{to}` exists; narrow the patch's `when.version`"),
            (None, false) => bail!(self.no_such_file(from.as_str())),
            (None, true) if patch.spec.maybe_fixed => Ok(Effect::AlreadyFixed),
            (None, true) => bail!("there is `{to}` and no `{from}`: {ALREADY_FIXED}"),
            (Some(content), false) => {
                self.remove(from.as_str());
                self.write(to.as_str(), content)?;
                Ok(Effect::Changed)
            }
        }
    }

    fn has(&self, path: &str) -> bool {
        match self.changes.get(path) {
            Some(changed) => changed.is_some(),
            None => self.tree.state.index.fingerprint(path).is_some(),
        }
    }

    fn is_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        let from_prefix_on = self.changes.range(prefix.clone()..).map(|(other, _)| other.as_str());
        let changed_inside = from_prefix_on.take_while(|other| other.starts_with(&prefix));
        self.tree.state.index.paths_in(path).chain(changed_inside).any(|inside| self.has(inside))
    }

    fn remove(&mut self, path: &str) {
        self.changes.insert(path.to_owned(), None);
    }

    fn write(&mut self, path: &str, content: Content) -> Result<()> {
        if let Content::Link(target) = &content {
            ensure!(files::link_stays_inside(path, target), "the link `{path}` would leave the tree, for `{target}`");
        }
        if let Some(file) = content::folders_of(path).find(|folder| self.has(folder)) {
            bail!("cannot write `{path}`: `{file}` is a file or a link, not a folder");
        }
        ensure!(!self.is_folder(path), "`{path}` is a folder, not a file; give the file's own path");
        self.changes.insert(path.to_owned(), Some(content));
        Ok(())
    }

    /// The message for a missing file. It suggests one of the same name in another folder.
    fn no_such_file(&self, path: &str) -> String {
        let name_of = |path: &str| path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        let name = name_of(path);
        let same_name = self.tree.state.index.paths().filter(|other| name_of(other) == name && self.has(other));
        match same_name.min_by_key(|other| strsim::levenshtein(other, path)) {
            Some(other) => format!("the source has no file `{path}`; did you mean `{other}`?"),
            None => format!("the source has no file `{path}`; fix the path, or narrow the patch's `when.version`"),
        }
    }
}
