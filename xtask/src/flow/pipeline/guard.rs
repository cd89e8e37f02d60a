//! Keeps an input that changes during a build out of the caches.
//!
//! The source is copied before Bazel reads it. All other inputs are read where they are, after they were hashed.

use std::time::SystemTime;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::inputs::{Hasher, ReadPath};
use crate::{
    recipe::plan::Plan,
    store::{dist::ReleaseFolder, downloads::Downloads},
    util::digest::Sha256,
};

/// One target's inputs, as they were when its keys were made.
pub struct Guard<'a> {
    pub plan: &'a Plan,
    pub folder: &'a ReleaseFolder,
    pub downloads: &'a Downloads<'a>,
    /// From before the first was hashed.
    pub since: SystemTime,
    pub read: Vec<ReadPath>,
}

/// What Bazel's own caches hold for one state of the inputs that it does not watch.
#[derive(Default, Serialize, Deserialize)]
struct Trust {
    /// How often they changed while Bazel ran. All that it made before the last time is given up.
    spoilt: u32,
    /// The start of a run after which they were not checked, because it failed or was killed.
    unchecked_since: Option<SystemTime>,
}

impl Guard<'_> {
    pub fn ensure_unchanged(&self) -> Result<()> {
        match self.changed_since(self.since)? {
            Some(path) => bail!("`{path}` changed during the build, so nothing of that build is kept; run it again"),
            None => Ok(()),
        }
    }

    /// Call this before Bazel runs. `unwatched` is the hash of the inputs that it does not watch.
    ///
    /// Returns a name for them, under which Bazel has cached nothing that was compiled from other content.
    pub fn begin(&self, unwatched: Sha256) -> Result<String> {
        let mut trust = self.trust(unwatched);
        if let Some(since) = trust.unchecked_since.replace(self.since)
            && self.changed_since(since)?.is_some()
        {
            trust.spoilt += 1;
        }
        self.keep(unwatched, &trust)?;
        Ok(format!("{}-{}", unwatched.short(), trust.spoilt))
    }

    /// Call this after Bazel has run.
    pub fn end(&self, unwatched: Option<Sha256>) -> Result<()> {
        let unchanged = self.ensure_unchanged();
        if let Some(unwatched) = unwatched {
            let spoilt = self.trust(unwatched).spoilt + u32::from(unchanged.is_err());
            self.keep(unwatched, &Trust { spoilt, unchecked_since: None })?;
        }
        unchanged
    }

    /// The times show an edit that was undone again, and the hashes a file that is gone.
    fn changed_since(&self, since: SystemTime) -> Result<Option<Utf8PathBuf>> {
        let mut hasher = Hasher::new(self.folder, self.downloads);
        for ReadPath { path, kind, hashed, .. } in &self.read {
            let is_edited =
                |file: &Utf8PathBuf| changed_at(file).is_none_or(|at| since <= at && at <= SystemTime::now());
            if let Some(file) = hasher.files_of(self.plan, path)?.into_iter().find(is_edited) {
                return Ok(Some(file));
            }
            if hasher.hash(self.plan, path, *kind)?.key != hashed.key {
                return Ok(Some(path.clone()));
            }
        }
        Ok(None)
    }

    fn trust(&self, unwatched: Sha256) -> Trust {
        let kept = std::fs::read(self.downloads.cache.note(&note_name(unwatched))).unwrap_or_default();
        serde_json::from_slice(&kept).unwrap_or_default()
    }

    fn keep(&self, unwatched: Sha256, trust: &Trust) -> Result<()> {
        self.downloads.cache.write_note(&note_name(unwatched), &serde_json::to_vec(trust)?)
    }
}

fn note_name(unwatched: Sha256) -> String {
    format!("trust-{}", unwatched.short())
}

/// The time of the last change to the file's status, which no program can set back.
#[cfg(unix)]
fn changed_at(file: &Utf8Path) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;

    let found = file.metadata().ok()?;
    let since_epoch = std::time::Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?);
    Some(SystemTime::UNIX_EPOCH + since_epoch)
}

#[cfg(not(unix))]
fn changed_at(file: &Utf8Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}
