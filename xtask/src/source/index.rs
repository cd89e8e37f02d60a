//! The list of a tree's untouched files, which is kept in its home as JSON.

use std::{collections::BTreeMap, fs::Metadata, time::UNIX_EPOCH};

use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::content::{Fingerprint, Listing};
use crate::util::files;

const FILE: &str = "index.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The key of the origin that the files are from. Empty if nothing is known.
    pub source: String,
    /// What the source has at each path, and the stamp of the tree's file when it was last seen to have that.
    files: BTreeMap<String, (Fingerprint, Option<Stamp>)>,
}

/// A file's size, and its times of modification and of change in nanoseconds. While they last, it need not be read.
///
/// Only Unix has a time of change. No program can set that back.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64, u128, i128);

impl Stamp {
    pub fn of(metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            i128::from(metadata.ctime()) * 1_000_000_000 + i128::from(metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = 0;
        Some(Self(metadata.len(), modified.as_nanos(), changed))
    }
}

impl Index {
    /// No file has a stamp yet.
    pub fn new(source: String, listing: Listing) -> Self {
        let files = listing.into_iter().map(|(path, fingerprint)| (path, (fingerprint, None))).collect();
        Self { source, files }
    }

    /// `None` if it is missing or damaged.
    pub fn load(home: &Utf8Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(home.join(FILE)).ok()?).ok()
    }

    pub fn save(&self, home: &Utf8Path) -> Result<()> {
        files::write(&home.join(FILE), serde_json::to_vec(self)?)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The paths inside a folder, at any depth.
    pub fn paths_in(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{folder}/");
        let from_prefix = self.files.range(prefix.clone()..).map(|(path, _)| path.as_str());
        from_prefix.take_while(move |path| path.starts_with(&prefix))
    }

    pub fn fingerprint(&self, path: &str) -> Option<&Fingerprint> {
        self.files.get(path).map(|(fingerprint, _)| fingerprint)
    }

    pub fn stamp(&self, path: &str) -> Option<Stamp> {
        self.files.get(path).and_then(|(_, stamp)| *stamp)
    }

    /// Vouches that a file with this stamp holds what the source does.
    pub fn set_stamp(&mut self, path: &str, stamp: Option<Stamp>) {
        if let Some((_, kept)) = self.files.get_mut(path) {
            *kept = stamp;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::{digest::Sha256, files::Scratch};

    #[test]
    fn it_reads_back_as_it_was_saved() {
        let paths = ["a-b", "a/b\nc", "a/日本/d", "ab"];
        let listing = paths.map(|path| (path.to_owned(), Fingerprint::Program(Sha256::of(path))));
        let mut index = Index::new("key".to_owned(), listing.into());
        let stamp = Some(Stamp(1, u128::MAX, -1));
        index.set_stamp("ab", stamp);
        let home = Scratch::new().unwrap();
        index.save(home.path()).unwrap();

        let loaded = Index::load(home.path()).unwrap();
        assert_eq!((&loaded.source, &loaded.files), (&index.source, &index.files));
        assert_eq!([loaded.stamp("ab"), loaded.stamp("a-b")], [stamp, None]);
        assert_eq!(Vec::from_iter(loaded.paths_in("a")), paths[1..3]);
    }
}
