//! What Slipway remembers of a tree, and how the files on disk compare with that.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs::Metadata,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::SystemTime,
};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    content::{Fingerprint, Listing},
    edits::{BAZEL_LOCK, is_litter},
    walk::{Found, walk},
};
use crate::{files, matrix::Name};

/// The folder, in a tree's home, that Bazel builds in.
pub const FILES: &str = "src";
const INDEX: &str = "index.json";
const LEDGER: &str = "ledger.json";
/// Hashing this many files again costs less than writing the index.
const STALE_STAMPS: usize = 64;

/// What some paths hold. `None` is no file.
pub type Holdings = BTreeMap<String, Option<Fingerprint>>;

pub struct State {
    pub home: Utf8PathBuf,
    pub index: Index,
    pub ledger: Ledger,
}

/// The untouched source. It is large, and seldom written.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The origin's key.
    pub source: String,
    /// A file on disk that still has its stamp need not be read.
    pub files: BTreeMap<String, (Fingerprint, Option<Stamp>)>,
}

/// How Slipway has made the tree differ from the source.
#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub patches: Vec<Name>,
    /// What each path should hold, last. While a change is under way, what it held comes before that, so
    /// that no state in which a kill can leave the tree looks like a person's edit.
    pub files: BTreeMap<String, Vec<Option<Fingerprint>>>,
}

/// Size, time of modification and, on Unix, the time of change, which no program can set back.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64);

impl Stamp {
    fn of(metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = 0;
        Some(Self(metadata.len(), modified.as_nanos() as u64, changed))
    }
}

impl Index {
    pub fn new(source: String, listing: Listing) -> Self {
        Self { source, files: listing.into_iter().map(|(path, print)| (path, (print, None))).collect() }
    }
}

impl State {
    /// A record that is missing or damaged reads as empty.
    pub fn load(home: &Utf8Path) -> Self {
        fn read<T: DeserializeOwned + Default>(path: &Utf8Path) -> T {
            std::fs::read_to_string(path).ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
        }
        Self { home: home.to_owned(), index: read(&home.join(INDEX)), ledger: read(&home.join(LEDGER)) }
    }

    pub fn save_index(&self) -> Result<()> {
        files::write(&self.home.join(INDEX), serde_json::to_vec(&self.index)?)
    }

    pub fn save_ledger(&self) -> Result<()> {
        files::write(&self.home.join(LEDGER), serde_json::to_vec(&self.ledger)?)
    }

    pub fn root(&self) -> Utf8PathBuf {
        self.home.join(FILES)
    }

    pub fn pristine(&self, path: &str) -> Option<&Fingerprint> {
        self.index.files.get(path).map(|(print, _)| print)
    }

    /// What Slipway last meant the path to hold.
    pub fn intended(&self, path: &str) -> Option<&Fingerprint> {
        self.ledger.files.get(path).and_then(|held| held.last()).map_or(self.pristine(path), Option::as_ref)
    }

    /// Vouches for the files in `root`, which have just been written from the source.
    pub fn stamp(&mut self, root: &Utf8Path) -> Result<()> {
        for found in walk(root, &Found::usual_step)? {
            self.index.files.entry(found.path).and_modify(|(_, stamp)| *stamp = Stamp::of(&found.metadata));
        }
        Ok(())
    }

    /// What is on disk, at each path that is in the ledger or differs from the source.
    pub fn survey(&mut self) -> Result<Holdings> {
        let root = self.root();
        let found = walk(&root, &Found::usual_step)?;
        let indexed = AtomicUsize::new(0);
        let is_suspect = |found: &&Found| match self.index.files.get(&found.path) {
            Some((_, stamp)) => {
                indexed.fetch_add(1, Relaxed);
                stamp.is_none() || *stamp != Stamp::of(&found.metadata)
            }
            None => self.ledger.files.contains_key(&found.path) || !is_litter(&root, found),
        };
        let read = |found: &Found| Fingerprint::of_path(&root.join(&found.path));
        let suspects: Vec<(&Found, Fingerprint)> =
            found.par_iter().filter(is_suspect).map(|found| Ok((found, read(found)?))).collect::<Result<_>>()?;

        let mut held: Holdings =
            self.ledger.files.keys().map(|path| (path.clone(), self.pristine(path).cloned())).collect();
        if indexed.into_inner() < self.index.files.len() {
            let present: HashSet<&String> = found.iter().map(|found| &found.path).collect();
            held.extend(
                self.index.files.keys().filter(|path| !present.contains(path)).map(|path| (path.clone(), None)),
            );
        }
        let mut stale = 0;
        for (found, print) in suspects {
            match self.index.files.get_mut(&found.path) {
                Some((pristine, stamp)) if *pristine == print => {
                    *stamp = Stamp::of(&found.metadata);
                    stale += 1;
                }
                _ => drop(held.insert(found.path.clone(), Some(print))),
            }
        }
        if stale > STALE_STAMPS {
            self.save_index()?;
        }
        Ok(held)
    }

    /// The part of a survey that is neither Slipway's work nor Bazel's.
    pub fn edits(&self, survey: &Holdings) -> Holdings {
        let is_known = |path: &str, held: &Option<Fingerprint>| {
            path == BAZEL_LOCK || self.ledger.files.get(path).is_some_and(|ours| ours.contains(held))
        };
        survey
            .iter()
            .filter(|(path, held)| !is_known(path, held))
            .map(|(path, held)| (path.clone(), held.clone()))
            .collect()
    }

    /// The hashes of the patched files, and of what they replaced.
    pub fn wanted_blobs(&self) -> BTreeSet<String> {
        let prints = self.ledger.files.keys().flat_map(|path| [self.pristine(path), self.intended(path)]);
        prints.flatten().map(|print| print.sha256().to_string()).collect()
    }
}
