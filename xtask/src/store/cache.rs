//! Where Slipway keeps things between runs.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::user_folder;
use crate::util::{environment, files, keywords::keywords};

keywords! {
    /// A folder of the cache.
    Area, "cache area" {
        /// Checked downloads, and exported git commits.
        Downloads = "downloads",
        /// Patched work trees.
        Trees = "trees",
        /// Bazel's output bases, one for each work tree.
        Bazel = "bazel",
        /// Bazel's repository cache.
        Repositories = "repositories",
        /// Bazel's disk cache.
        Actions = "actions",
        /// What each Bazel invocation produced, by the hash of all its inputs.
        Outputs = "outputs",
        Logs = "logs",
    }
}

impl Area {
    /// What it holds, for `clean`.
    pub fn contents(self) -> &'static str {
        match self {
            Self::Downloads => "source archives, git commits, cherry-picks and prebuilt libraries",
            Self::Trees => "patched work trees",
            Self::Bazel => "Bazel's output bases",
            Self::Repositories => "what Bazel has downloaded",
            Self::Actions => "Bazel's disk cache",
            Self::Outputs => "built libraries",
            Self::Logs => "build logs",
        }
    }
}

/// The cache of sources and builds.
#[derive(Debug, Clone)]
pub struct Cache {
    root: Utf8PathBuf,
}

impl Cache {
    /// The cache in `folder`, or else the user's.
    pub fn locate(folder: Option<&Utf8Path>) -> Result<Self> {
        let root = match folder {
            Some(folder) => files::absolute(folder)?,
            None => user_folder::for_bazel(dirs::cache_dir(), "--cache-dir")?,
        };
        Ok(Self { root })
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn path(&self, area: Area) -> Utf8PathBuf {
        self.root.join(area.as_str())
    }

    /// The file for one small fact about this host's builds, which `clean` must not make it forget.
    pub fn note(&self, name: &str) -> Utf8PathBuf {
        self.root.join("notes").join(name)
    }

    pub fn write_note(&self, name: &str, content: &[u8]) -> Result<()> {
        if !self.note(TAG_FILE).exists() {
            files::write(&self.note(TAG_FILE), TAG)?;
        }
        files::write(&self.note(name), content)
    }

    /// The area's folder, made if need be, and tagged so that backups skip it and `clean` knows it.
    pub fn open(&self, area: Area) -> Result<Utf8PathBuf> {
        let folder = self.path(area);
        if is_empty(&folder) {
            files::write(&folder.join(TAG_FILE), TAG)
                .context("cannot make the cache; name a writable folder with --cache-dir")?;
        }
        Ok(folder)
    }

    /// Whether Slipway made the area's folder, rather than finding one of that name.
    ///
    /// Every tool's tag has the same first line, so only the whole of Slipway's counts.
    pub fn owns(&self, area: Area) -> bool {
        std::fs::read(self.path(area).join(TAG_FILE)).is_ok_and(|tag| tag == TAG.as_bytes())
    }
}

/// True also of a folder that is missing, or holds only a file that some process has not finished writing.
fn is_empty(folder: &Utf8Path) -> bool {
    let Ok(mut entries) = folder.read_dir_utf8() else { return true };
    entries.all(|entry| entry.is_ok_and(|entry| entry.file_name().starts_with(files::UNFINISHED)))
}

/// The file by which backup tools know a cache.
pub const TAG_FILE: &str = "CACHEDIR.TAG";
const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# Slipway made this folder and can make it again.\n";

/// Where installed tools live: per user, apart from any cache.
pub fn tools_folder() -> Result<Utf8PathBuf> {
    match environment::text("SLIPWAY_TOOLS_DIR")? {
        Some(folder) => files::absolute(folder.as_str().into()),
        None => Ok(user_folder::for_bazel(dirs::data_local_dir(), "SLIPWAY_TOOLS_DIR")?.join("tools")),
    }
}
