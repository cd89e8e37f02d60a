//! What Slipway remembers of a tree.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    content::Fingerprint,
    edits::BAZEL_LOCK,
    index::{Index, Stamp},
    walk::Found,
};
use crate::{files, matrix::Name};

/// The folder, in a tree's home, that Bazel builds in.
pub const FILES: &str = "src";
const INDEX: &str = "index";
/// Where a tree that an earlier Slipway made has its index.
const JSON_INDEX: &str = "index.json";
const LEDGER: &str = "ledger.json";

/// What some paths hold. `None` is no file.
pub type Holdings = BTreeMap<String, Option<Fingerprint>>;

pub struct State {
    pub home: Utf8PathBuf,
    pub index: Index,
    pub ledger: Ledger,
}

/// How Slipway has made the tree differ from the source.
#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub patches: Vec<Name>,
    /// What each path should hold, last. While a change is under way, what it held comes before that, so
    /// that no state in which a kill can leave the tree looks like a person's edit.
    pub files: BTreeMap<String, Vec<Option<Fingerprint>>>,
}

impl State {
    /// A record that is missing or damaged reads as empty.
    pub fn load(home: &Utf8Path) -> Self {
        let index = std::fs::read(home.join(INDEX)).ok().and_then(Index::from_bytes);
        let index = index.or_else(|| json_index(&home.join(JSON_INDEX))).unwrap_or_default();
        Self { home: home.to_owned(), index, ledger: read(&home.join(LEDGER)).unwrap_or_default() }
    }

    pub fn save_index(&self) -> Result<()> {
        files::write(&self.home.join(INDEX), self.index.to_bytes())?;
        files::remove(&self.home.join(JSON_INDEX))
    }

    pub fn save_ledger(&self) -> Result<()> {
        files::write(&self.home.join(LEDGER), serde_json::to_vec(&self.ledger)?)
    }

    pub fn root(&self) -> Utf8PathBuf {
        self.home.join(FILES)
    }

    pub fn pristine(&self, path: &str) -> Option<Fingerprint> {
        self.index.find(path).map(|place| self.index.fingerprint(place))
    }

    /// What Slipway last meant the path to hold.
    pub fn intended(&self, path: &str) -> Option<Fingerprint> {
        self.ledger.files.get(path).and_then(|held| held.last()).cloned().unwrap_or_else(|| self.pristine(path))
    }

    /// Vouches that these files hold what the source does.
    pub fn stamp(&mut self, files: &[Found]) {
        for found in files {
            if let Some(place) = self.index.find(&found.path) {
                self.index.set_stamp(place, Stamp::of(found));
            }
        }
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

fn read<T: DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

fn json_index(path: &Utf8Path) -> Option<Index> {
    #[derive(Deserialize)]
    struct Json {
        source: String,
        files: BTreeMap<String, (Fingerprint, IgnoredAny)>,
    }
    let Json { source, files } = read(path)?;
    Some(Index::new(source, &files.into_iter().map(|(path, (print, _))| (path, print)).collect()))
}
