//! A package's folder in a maintainer's repository, and which of its files Slipway wrote.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::package_json::{self, Keys};
use crate::{
    formats::archive::{Content, Entries, rel},
    util::{
        digest::Sha256,
        files::{self, Batch, RelPath},
    },
};

/// The file that lists what Slipway wrote, each with its hash. Unity ignores names that begin with a dot.
const GENERATED_LIST: &str = ".slipway.json";
const MAX_LIST_BYTES: u64 = 16_000_000;

pub type Hashes = BTreeMap<RelPath, Sha256>;

#[derive(Default)]
pub struct PackageFolder {
    pub path: Utf8PathBuf,
    /// All but hidden files.
    pub files: Entries,
    /// Its `package.json`, if it has one.
    pub manifest: Option<Keys>,
    /// The files that Slipway wrote, and that nobody has changed since. All others are the maintainer's.
    generated: Hashes,
}

impl PackageFolder {
    /// A folder that does not exist yet is read as empty.
    pub fn read(path: &Utf8Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self { path: path.to_owned(), ..Self::default() });
        }
        ensure!(path.is_dir(), "`{path}` is not a folder; name the package's folder");
        let files = visible_files(path)?;
        let mut generated = read_generated_list(path)?;
        generated.retain(|file, hash| files.get(file.as_str()).is_some_and(|content| has_hash(content, hash)));
        Ok(Self { path: path.to_owned(), files, manifest: package_json::read(path)?, generated })
    }

    /// Whether Slipway wrote this file, and nobody has changed it since.
    pub fn is_generated(&self, path: &str) -> bool {
        path.parse().is_ok_and(|path| self.generated.contains_key(&path))
    }

    pub fn has_generated_list(&self) -> bool {
        self.path.join(GENERATED_LIST).exists()
    }

    /// A package to which Slipway adds nothing gets no list.
    pub fn stage_generated_list(&self, generated: &Hashes, batch: &mut Batch) -> Result<()> {
        let (list, text) = (self.path.join(GENERATED_LIST), serde_json::to_string_pretty(generated)? + "\n");
        let is_current = std::fs::read(&list).map_or(generated.is_empty(), |present| present == text.as_bytes());
        if is_current { Ok(()) } else { batch.write(&list, text) }
    }
}

fn visible_files(folder: &Utf8Path) -> Result<Entries> {
    let is_visible = |found: &walkdir::DirEntry| !found.file_name().as_encoded_bytes().starts_with(b".");
    let walk = walkdir::WalkDir::new(folder).min_depth(1).follow_links(true);
    let mut files = Entries::new();
    for found in walk.into_iter().filter_entry(is_visible) {
        let file = Utf8PathBuf::try_from(found?.into_path())?;
        if file.is_file() {
            files.add_file(rel(file.strip_prefix(folder)?)?, &file)?;
        }
    }
    Ok(files)
}

fn read_generated_list(folder: &Utf8Path) -> Result<Hashes> {
    let list = folder.join(GENERATED_LIST);
    if !list.exists() {
        return Ok(Hashes::new());
    }
    serde_json::from_str(&files::read_text(&list, MAX_LIST_BYTES)?)
        .with_context(|| format!("`{list}` is damaged; restore it from version control, or delete it"))
}

fn has_hash(content: &Content, expected: &Sha256) -> bool {
    hash(content).is_ok_and(|found| found == *expected)
}

/// A hash that stays the same when git changes the line ends of a text file.
pub fn hash(content: &Content) -> Result<Sha256> {
    let bytes = content.read()?;
    Ok(match std::str::from_utf8(&bytes) {
        Ok(text) => Sha256::of(text.replace("\r\n", "\n")),
        Err(_) => Sha256::of(&bytes),
    })
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn entries(files: &[(&str, &str)]) -> Entries {
        let mut entries = Entries::new();
        for (path, text) in files {
            entries.add_bytes(rel(path).unwrap(), text.as_bytes().to_vec()).unwrap();
        }
        entries
    }

    pub fn folder(maintainers: &[(&str, &str)], generated: &[(&str, &str)]) -> PackageFolder {
        let hashes = generated.iter().map(|(path, text)| (rel(path).unwrap(), Sha256::of(text))).collect();
        PackageFolder { files: entries(&[maintainers, generated].concat()), generated: hashes, ..Default::default() }
    }

    #[test]
    fn only_the_line_ends_of_text_do_not_count() {
        let hash_of = |bytes: &[u8]| hash(&bytes.to_vec().into()).unwrap();
        assert_eq!(hash_of(b"a\r\n"), hash_of(b"a\n"));
        assert_ne!(hash_of(b"\xff\r\n"), hash_of(b"\xff\n"));
    }
}
