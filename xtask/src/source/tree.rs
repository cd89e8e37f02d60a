//! A private copy of a source, which can be made to hold exactly that source and some changes.
//!
//! Every change is announced in the ledger, then made by renaming a whole file into place. Whenever it is
//! cut short, the next run therefore finds only files that it knows, and goes on from there.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    content::{self, Content, Fingerprint},
    edits,
    folder::Folder,
    index::Index,
    origin::Origin,
    overlay::Changes,
    state::{Holdings, Ledger, State},
    walk::{Found, walk},
};
use crate::{digest::Sha256, files, matrix::Name, net::Downloads};

/// Copies of the patched files and of their originals, by hash.
const BLOBS: &str = "blobs";
const TEMPORARY: &str = "tmp";

pub struct Tree {
    pub state: State,
    origin: Origin,
    laid_out: OnceLock<Arc<Folder>>,
}

impl Tree {
    /// Makes the tree in `home`, or brings it up to date with its origin. The caller holds the slot's lock.
    pub fn open(home: &Utf8Path, origin: Origin, downloads: &Downloads) -> Result<Self> {
        let key = origin.key()?;
        let mut tree = Self { state: State::load(home), origin, laid_out: OnceLock::new() };
        files::remove(&tree.temporary())?;
        fs_err::create_dir_all(tree.temporary())?;
        if !tree.state.root().is_dir() {
            tree.create(key, downloads)?;
        } else if tree.state.index.source != key {
            tree.sync(key, downloads)?;
        }
        Ok(tree)
    }

    /// A folder for work in progress, emptied when the tree is opened and dropped.
    pub fn temporary(&self) -> Utf8PathBuf {
        self.state.home.join(TEMPORARY)
    }

    /// Makes the tree, which a survey found to have `held`, the source with these changes.
    /// A file whose content is right is not touched.
    pub fn assume(
        &mut self,
        changes: &Changes,
        held: &Holdings,
        patches: Vec<Name>,
        downloads: &Downloads,
    ) -> Result<()> {
        edits::set_aside(self, &self.state.edits(held), downloads)?;
        let mut wanted: Holdings = held.keys().map(|path| (path.clone(), self.state.pristine(path))).collect();
        for (path, content) in changes {
            content.iter().try_for_each(|content| self.keep(content))?;
            wanted.insert(path.clone(), content.as_ref().map(Content::fingerprint));
        }
        self.state.ledger.patches = patches;
        self.announce(held, &wanted)?;
        self.carry_out(&wanted, downloads)?;
        self.settle(&wanted)
    }

    /// Whether the tree was last made to hold these changes, whatever has been edited since.
    pub fn has_assumed(&self, changes: &Changes) -> bool {
        let ledger = &self.state.ledger.files;
        let is_intended = |(path, content): (&String, &Option<Content>)| {
            self.state.intended(path) == content.as_ref().map(Content::fingerprint)
        };
        ledger.iter().all(|(path, held)| held.len() == 1 && changes.contains_key(path))
            && changes.iter().all(is_intended)
    }

    /// Accepts a person's edits as the tree's proper content, now that a patch holds them.
    pub fn adopt(&mut self, edits: &Holdings, patches: Vec<Name>) -> Result<()> {
        for path in edits.keys() {
            Content::read(&self.state.root().join(path))?.iter().try_for_each(|content| self.keep(content))?;
        }
        self.state.ledger.patches = patches;
        self.settle(edits)
    }

    /// The source's own content at a path.
    pub fn pristine(&self, path: &str, downloads: &Downloads) -> Result<Option<Content>> {
        self.state.pristine(path).map(|print| self.require(path, &print, downloads)).transpose()
    }

    /// The content with this fingerprint, from the nearest place that has it.
    pub fn find(&self, path: &str, print: &Fingerprint, downloads: &Downloads) -> Result<Option<Content>> {
        if let Fingerprint::Link(target) = print {
            return Ok(Some(Content::Link(target.clone())));
        }
        let at = |place: Utf8PathBuf| {
            let bytes = std::fs::read(place).ok().filter(|bytes| Sha256::of(bytes) == print.sha256());
            bytes.map(|bytes| Content::File(bytes, print.mode()))
        };
        match at(self.blob(print)).or_else(|| at(self.state.root().join(path))) {
            None => Ok(at(self.source(downloads)?.root.join(path))),
            found => Ok(found),
        }
    }

    /// All the source's files. For an archive that means unpacking it again, so this is the last resort.
    pub fn source(&self, downloads: &Downloads) -> Result<Arc<Folder>> {
        if let Some(folder) = self.laid_out.get() {
            return Ok(folder.clone());
        }
        let room = self.temporary().join("source");
        files::remove(&room)?;
        let folder = self.origin.lay_out(&room, downloads)?;
        Ok(self.laid_out.get_or_init(|| folder).clone())
    }

    fn create(&mut self, key: String, downloads: &Downloads) -> Result<()> {
        let copy = self.origin.copy(&self.temporary().join("new"), downloads)?;
        self.state.index = Index::new(key, &copy.listing);
        self.state.ledger = Ledger::default();
        self.state.stamp(&walk(&copy.root, &Found::usual_step)?);
        self.state.save_ledger()?;
        self.state.save_index()?;
        Ok(fs_err::rename(&copy.root, self.state.root())?)
    }

    /// Follows a folder or a branch that has changed, touching only the files that did.
    fn sync(&mut self, key: String, downloads: &Downloads) -> Result<()> {
        let source = self.source(downloads)?;
        let mut index = Index::new(key, &source.listing);
        if self.state.index.source.is_empty() {
            self.state.index = index;
            return self.state.save_index();
        }
        let held = self.state.survey()?;
        let paths: BTreeSet<&str> = self.state.index.under("").chain(index.under("")).collect();
        let changed = paths.into_iter().filter(|path| self.state.pristine(path).as_ref() != source.listing.get(*path));
        let mut wanted: Holdings = changed.map(|path| (path.to_owned(), source.listing.get(path).cloned())).collect();

        // Besides those, whatever stands where the source now has a folder, or in what is now a file, must go.
        let folders: BTreeSet<&str> = source.listing.keys().flat_map(|path| content::folders_of(path)).collect();
        let is_in_the_way = |path: &&String| {
            folders.contains(path.as_str()) || content::folders_of(path).any(|up| source.listing.contains_key(up))
        };
        wanted.extend(held.keys().filter(is_in_the_way).map(|path| (path.clone(), None)));
        let mut edits = self.state.edits(&held);
        edits.retain(|path, _| wanted.contains_key(path));
        edits::set_aside(self, &edits, downloads)?;
        self.announce(&held, &wanted)?;
        for (place, path) in source.listing.keys().enumerate().filter(|(_, path)| !wanted.contains_key(*path)) {
            index.set_stamp(place, self.state.index.find(path).and_then(|old| self.state.index.stamp(old)));
        }
        self.state.index = index;
        self.state.save_index()?;
        self.carry_out(&wanted, downloads)?;
        self.settle(&wanted)
    }

    fn announce(&mut self, held: &Holdings, wanted: &Holdings) -> Result<()> {
        for (path, print) in wanted {
            let present = held.get(path).cloned().unwrap_or_else(|| self.state.pristine(path));
            self.state.ledger.files.insert(path.clone(), vec![present, print.clone()]);
        }
        self.state.save_ledger()
    }

    /// Removals come first, so that a file can take a folder's name and a folder a file's.
    fn carry_out(&self, wanted: &Holdings, downloads: &Downloads) -> Result<()> {
        let root = self.state.root();
        let present = |path: &str| self.state.ledger.files.get(path).and_then(|held| held.first()?.as_ref());
        let mut due: Vec<_> = wanted.iter().filter(|(path, print)| present(path) != print.as_ref()).collect();
        due.sort_by_key(|(_, print)| print.is_some());
        for (path, print) in due {
            let place = root.join(path);
            if present(path) == self.state.pristine(path).as_ref() {
                Content::read(&place)?.iter().try_for_each(|original| self.keep(original))?;
            }
            let Some(print) = print else {
                files::remove(&place)?;
                for folder in content::folders_of(path).collect::<Vec<_>>().into_iter().rev() {
                    // This fails, as it should, unless the folder is now empty.
                    let _ = std::fs::remove_dir(root.join(folder));
                }
                continue;
            };
            let next = self.temporary().join("next");
            files::remove(&next)?;
            self.require(path, print, downloads)?.write(&next)?;
            if place.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                files::remove(&place)?;
            }
            content::make_parent(&place)?;
            fs_err::rename(&next, &place)?;
        }
        Ok(())
    }

    /// Records that the paths hold what was wanted, and drops the copies that are no longer needed.
    fn settle(&mut self, wanted: &Holdings) -> Result<()> {
        for (path, print) in wanted {
            if self.state.pristine(path) == *print {
                self.state.ledger.files.remove(path);
            } else {
                self.state.ledger.files.insert(path.clone(), vec![print.clone()]);
            }
        }
        self.state.save_ledger()?;
        let needed = self.state.wanted_blobs();
        let blobs = self.state.home.join(BLOBS).read_dir_utf8().into_iter().flatten().flatten();
        blobs.filter(|blob| !needed.contains(blob.file_name())).try_for_each(|blob| files::remove(blob.path()))
    }

    fn require(&self, path: &str, print: &Fingerprint, downloads: &Downloads) -> Result<Content> {
        self.find(path, print, downloads)?
            .with_context(|| format!("`{path}` changed in the source while Slipway was reading it; run again"))
    }

    fn keep(&self, content: &Content) -> Result<()> {
        let Content::File(bytes, _) = content else { return Ok(()) };
        let blob = self.blob(&content.fingerprint());
        if std::fs::read(&blob).is_ok_and(|kept| kept == *bytes) { Ok(()) } else { files::write(&blob, bytes) }
    }

    fn blob(&self, print: &Fingerprint) -> Utf8PathBuf {
        self.state.home.join(BLOBS).join(print.sha256().to_string())
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // Whatever is left goes when the tree is next opened.
        let _ = files::remove(&self.temporary());
    }
}
