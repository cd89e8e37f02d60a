//! A private copy of a source, which can be made to hold exactly that source and some changes.
//!
//! Every change is first noted in the ledger, then made by renaming a whole file into place. Whenever it is
//! cut short, the next run therefore finds only files that it knows, and goes on from there.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8Path;

use super::{
    content::{self, Content, Fingerprint, Listing},
    edits,
    index::{Index, Stamp},
    origin::Origin,
    scan::scan,
    state::{Ledger, Snapshot, State},
    store::Store,
    walk::{Found, walk},
};
use crate::{recipe::matrix::Name, store::downloads::Downloads, util::files};

/// New contents by path. `None` removes the file.
pub type Changes = BTreeMap<String, Option<Content>>;

pub struct Tree {
    pub state: State,
    pub store: Store,
}

impl Tree {
    /// Makes the tree in `home`, or brings it up to date with its origin. The caller holds the slot's lock.
    pub fn open(home: &Utf8Path, origin: Origin, downloads: &Downloads) -> Result<Self> {
        let key = origin.key()?;
        let mut tree = Self { state: State::load(home), store: Store::new(home, origin) };
        files::remove(&tree.state.temporary())?;
        fs_err::create_dir_all(tree.state.temporary())?;
        if !tree.state.root().is_dir() {
            tree.create(key, downloads)?;
        } else if tree.state.index.source != key {
            tree.follow_origin(key, downloads)?;
        }
        Ok(tree)
    }

    /// The source's own content at a path.
    pub fn original(&self, path: &str, downloads: &Downloads) -> Result<Option<Content>> {
        let Some(fingerprint) = self.state.index.fingerprint(path) else { return Ok(None) };
        self.store.get(path, fingerprint, downloads).map(Some)
    }

    /// The files that a person has edited, added or removed.
    pub fn edits(&mut self) -> Result<Snapshot> {
        let on_disk = scan(&mut self.state)?;
        Ok(self.state.edits(&on_disk))
    }

    /// Makes the tree the source with the changes that these patches make, after setting aside any edits.
    /// A file whose content is right is not touched.
    pub fn reset_to(&mut self, changes: &Changes, patches: Vec<Name>, downloads: &Downloads) -> Result<()> {
        let on_disk = scan(&mut self.state)?;
        edits::set_aside(&self.state.edits(&on_disk), &self.state, &self.store, downloads)?;
        let mut wanted: Snapshot = on_disk.keys().map(|path| (path.clone(), self.state.original(path))).collect();
        for (path, content) in changes {
            if let Some(content) = content {
                self.store.keep(content)?;
            }
            wanted.insert(path.clone(), content.as_ref().map(Content::fingerprint));
        }
        self.state.ledger.patches = patches;
        let previous = self.begin_changes(&on_disk, &wanted)?;
        self.write_changes(&previous, &wanted, downloads)?;
        self.finish_changes(&wanted)
    }

    /// Whether the tree was last reset to these changes, whatever has been edited since.
    pub fn was_reset_to(&self, changes: &Changes) -> bool {
        let is_intended = |(path, content): (&String, &Option<Content>)| {
            self.state.intended(path) == content.as_ref().map(Content::fingerprint)
        };
        !self.state.ledger.has_unfinished_change()
            && self.state.ledger.paths().all(|path| changes.contains_key(path))
            && changes.iter().all(is_intended)
    }

    /// Accepts a person's edits as the tree's proper content, which these patches give.
    pub fn accept(&mut self, edits: &Snapshot, patches: Vec<Name>) -> Result<()> {
        for path in edits.keys() {
            self.store.keep_from_tree(path)?;
        }
        self.state.ledger.patches = patches;
        self.finish_changes(edits)
    }

    fn create(&mut self, key: String, downloads: &Downloads) -> Result<()> {
        let copy = self.store.origin.copy(&self.state.temporary().join("new"), downloads)?;
        self.state.index = Index::new(key, copy.listing);
        self.state.ledger = Ledger::default();
        for found in walk(&copy.root, &Found::usual_step)? {
            self.state.index.set_stamp(&found.path, Stamp::of(&found.metadata));
        }
        self.state.save_ledger()?;
        self.state.save_index()?;
        Ok(files::rename(&copy.root, self.state.root())?)
    }

    /// Follows a folder or a branch that has changed, touching only the files that did.
    fn follow_origin(&mut self, key: String, downloads: &Downloads) -> Result<()> {
        let source = self.store.source(downloads)?;
        let mut index = Index::new(key, source.listing.clone());
        let index_was_lost = self.state.index.source.is_empty();
        if index_was_lost {
            self.state.index = index;
            return self.state.save_index();
        }
        let on_disk = scan(&mut self.state)?;
        let wanted = changes_to_follow(&self.state.index, &source.listing, &on_disk);
        let mut overwritten_edits = self.state.edits(&on_disk);
        overwritten_edits.retain(|path, _| wanted.contains_key(path));
        edits::set_aside(&overwritten_edits, &self.state, &self.store, downloads)?;

        let previous = self.begin_changes(&on_disk, &wanted)?;
        for unchanged in source.listing.keys().filter(|path| !wanted.contains_key(*path)) {
            index.set_stamp(unchanged, self.state.index.stamp(unchanged));
        }
        self.state.index = index;
        self.state.save_index()?;
        self.write_changes(&previous, &wanted, downloads)?;
        self.finish_changes(&wanted)
    }

    /// Notes in the ledger what is about to change. Returns what the wanted paths hold until then.
    fn begin_changes(&mut self, on_disk: &Snapshot, wanted: &Snapshot) -> Result<Snapshot> {
        let mut previous = Snapshot::new();
        for (path, intended) in wanted {
            let present = on_disk.get(path).cloned().unwrap_or_else(|| self.state.original(path));
            self.state.begin_change(path, present.clone(), intended.clone());
            previous.insert(path.clone(), present);
        }
        self.state.save_ledger()?;
        Ok(previous)
    }

    fn write_changes(&self, previous: &Snapshot, wanted: &Snapshot, downloads: &Downloads) -> Result<()> {
        let mut differing: Vec<_> = wanted.iter().filter(|(path, intended)| previous[*path] != **intended).collect();
        // Removals come first, so that a file can take a folder's name and a folder a file's.
        differing.sort_by_key(|(_, intended)| intended.is_some());
        for (path, intended) in differing {
            // With a copy of the original, the change can be undone without unpacking the source again.
            if previous[path].is_some() && previous[path] == self.state.original(path) {
                self.store.keep_from_tree(path)?;
            }
            match intended {
                Some(fingerprint) => self.write_file(path, fingerprint, downloads)?,
                None => self.remove_file(path)?,
            }
        }
        Ok(())
    }

    fn write_file(&self, path: &str, fingerprint: &Fingerprint, downloads: &Downloads) -> Result<()> {
        let finished = self.state.temporary().join("next");
        files::remove(&finished)?;
        self.store.get(path, fingerprint, downloads)?.write(&finished)?;
        let file = self.state.root().join(path);
        if file.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            files::remove(&file)?;
        }
        content::make_parent(&file)?;
        Ok(files::rename(&finished, &file)?)
    }

    /// Also removes the folders that this leaves empty.
    fn remove_file(&self, path: &str) -> Result<()> {
        let root = self.state.root();
        files::remove(&root.join(path))?;
        for folder in content::folders_of(path).rev() {
            // This fails, as it should, unless the folder is empty.
            let _ = std::fs::remove_dir(root.join(folder));
        }
        Ok(())
    }

    /// Notes in the ledger that the paths hold what was wanted, and drops the copies that it does not refer to.
    fn finish_changes(&mut self, wanted: &Snapshot) -> Result<()> {
        for (path, intended) in wanted {
            self.state.finish_change(path, intended.clone());
        }
        self.state.save_ledger()?;
        let both_versions = |path: &String| [self.state.original(path), self.state.intended(path)];
        self.store.keep_only(self.state.ledger.paths().flat_map(both_versions).flatten())
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // Whatever is left goes when the tree is next opened.
        let _ = files::remove(&self.state.temporary());
    }
}

/// What must change in a tree whose source went from `old` to `new`.
fn changes_to_follow(old: &Index, new: &Listing, on_disk: &Snapshot) -> Snapshot {
    let mut wanted = Snapshot::new();
    for path in old.paths().chain(new.keys().map(String::as_str)) {
        if old.fingerprint(path) != new.get(path) {
            wanted.insert(path.to_owned(), new.get(path).cloned());
        }
    }
    // A patch or a person may have added a file that has the name of a new folder, or is in what becomes a file.
    let new_folders: BTreeSet<&str> = new.keys().flat_map(|path| content::folders_of(path)).collect();
    for path in on_disk.keys() {
        if new_folders.contains(path.as_str()) || content::folders_of(path).any(|folder| new.contains_key(folder)) {
            wanted.insert(path.clone(), None);
        }
    }
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::digest::Sha256;

    #[test]
    fn following_a_source_changes_what_differs_or_is_in_the_way() {
        let file = |text: &str| Fingerprint::File(Sha256::of(text));
        let listing =
            |files: &[(&str, &str)]| files.iter().map(|(path, text)| (path.to_string(), file(text))).collect();
        let old = Index::new(String::new(), listing(&[("same", "1"), ("changed", "1"), ("gone", "1")]));
        let new = listing(&[("same", "1"), ("changed", "2"), ("a/new", "1"), ("b", "1")]);
        let added = ["a", "b/inside", "elsewhere"].map(|path| (path.to_owned(), Some(file("mine"))));

        let wanted = changes_to_follow(&old, &new, &added.into());
        let outline: Vec<_> = wanted.iter().map(|(path, intended)| (path.as_str(), intended.is_some())).collect();
        let expected =
            [("a", false), ("a/new", true), ("b", true), ("b/inside", false), ("changed", true), ("gone", false)];
        assert_eq!(outline, expected);
    }
}
