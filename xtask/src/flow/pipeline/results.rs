//! The cache of what earlier builds made, by their keys. Anything unreadable or altered counts as absent.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    formats::version::Dotted,
    store::{
        built::{Built, Interface},
        cache::{Area, Cache},
        dist::{PatchRecord, TargetRecord},
    },
    util::{digest::Sha256, files},
};

/// What one invocation made.
#[derive(Serialize, Deserialize)]
pub struct Outputs {
    pub built: Vec<Built>,
    /// Of each library that is made from a `cc_library`.
    pub interfaces: Vec<Interface>,
    /// The hash of the libraries' `exports`.
    pub exports: Option<Sha256>,
    pub repository_patches: Vec<PatchRecord>,
    pub bazel: Dotted,
}

#[derive(Serialize, Deserialize)]
struct Index {
    /// Its paths are relative to the entry's folder.
    made: Outputs,
    hashes: BTreeMap<Utf8PathBuf, Sha256>,
}

pub struct ResultCache {
    folder: Utf8PathBuf,
}

impl ResultCache {
    pub fn open(cache: &Cache) -> Result<Self> {
        Ok(Self { folder: cache.open(Area::Outputs)? })
    }

    /// The record of the last build that had this key.
    pub fn record(&self, key: &Sha256) -> Option<TargetRecord> {
        read(&self.entry(key).with_extension("json"))
    }

    pub fn keep_record(&self, key: &Sha256, record: &TargetRecord) -> Result<()> {
        files::write(&self.entry(key).with_extension("json"), serde_json::to_vec(record)?)
    }

    pub fn outputs(&self, key: &Sha256) -> Option<Outputs> {
        let entry = self.entry(key);
        let Index { made, hashes } = read(&entry.with_extension("json"))?;
        let is_unaltered = hash_all(&entry).ok()? == hashes;
        is_unaltered.then(|| relocate(made, "".into(), &entry))
    }

    /// Takes over the folder `staged`, which holds all of `made`'s files.
    pub fn keep_outputs(&self, key: &Sha256, staged: &Utf8Path, made: Outputs) -> Result<Outputs> {
        let entry = self.entry(key);
        let index = Index { made: relocate(made, staged, "".into()), hashes: hash_all(staged)? };
        files::remove(&entry)?;
        files::rename(staged, &entry)?;
        files::write(&entry.with_extension("json"), serde_json::to_vec(&index)?)?;
        Ok(relocate(index.made, "".into(), &entry))
    }

    /// What Bazel answered to the query with this key.
    pub fn answer<T: DeserializeOwned>(&self, key: &Sha256) -> Option<T> {
        read(&self.entry(key).with_extension("answer.json"))
    }

    pub fn keep_answer(&self, key: &Sha256, answer: &impl Serialize) -> Result<()> {
        files::write(&self.entry(key).with_extension("answer.json"), serde_json::to_vec(answer)?)
    }

    /// Named by half of the key, since Windows limits the length of a path.
    fn entry(&self, key: &Sha256) -> Utf8PathBuf {
        self.folder.join(hex::encode(&key.0[..16]))
    }
}

fn read<T: DeserializeOwned>(file: &Utf8Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

/// Replaces the start `from` of each path by `to`. An empty one stands for a relative path.
fn relocate(mut made: Outputs, from: &Utf8Path, to: &Utf8Path) -> Outputs {
    for Built { file, import_library, symbols, .. } in &mut made.built {
        for path in [Some(file), import_library.as_mut(), symbols.as_mut()].into_iter().flatten() {
            *path = to.join(path.strip_prefix(from).unwrap_or(path));
        }
    }
    for Interface { headers, .. } in &mut made.interfaces {
        *headers = to.join(headers.strip_prefix(from).unwrap_or(headers));
    }
    made
}

fn hash_all(folder: &Utf8Path) -> Result<BTreeMap<Utf8PathBuf, Sha256>> {
    let mut hashes = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = Utf8PathBuf::try_from(entry?.into_path())?;
        if !path.is_dir() {
            hashes.insert(path.strip_prefix(folder)?.to_owned(), Sha256::of_file(&path)?);
        }
    }
    Ok(hashes)
}
