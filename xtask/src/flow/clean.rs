//! `clean`: decides what in the cache may go, and removes it.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::{
    source,
    store::cache::{Area, Cache, TAG_FILE},
    util::{
        files::{self, Lock, UNFINISHED},
        text,
    },
};

const IN_USE: &str = "another Slipway process is using it";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edits {
    Keep,
    Discard,
}

#[derive(Serialize)]
pub struct Item {
    pub area: Area,
    pub path: Utf8PathBuf,
    pub bytes: u64,
    /// Why it stays, if it does.
    #[serde(rename = "why")]
    pub kept: Option<String>,
}

/// Everything in some areas of the cache, with the reason for each item that must stay.
pub struct Cleanup {
    items: Vec<Item>,
    /// No build starts in a known work tree while these are held.
    _locks: Vec<Lock>,
}

impl Cleanup {
    /// Removes nothing yet.
    pub fn plan(cache: &Cache, areas: &[Area], edits: Edits) -> Result<Self> {
        let (locks, busy) = lock_idle_trees(cache)?;
        let mut items = Vec::new();
        for &area in areas {
            items.extend(items_of(cache, area, &busy, edits)?);
        }
        Ok(Self { items, _locks: locks })
    }

    pub fn kept(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.kept.is_some())
    }

    /// How much [`Self::remove`] frees in this area.
    pub fn removable_bytes(&self, area: Area) -> u64 {
        self.removable().filter(|item| item.area == area).map(|item| item.bytes).sum()
    }

    pub fn remove(&self) -> Result<()> {
        for Item { path, .. } in self.removable() {
            let name = path.file_name().unwrap_or_default();
            if name.starts_with(UNFINISHED) || !path.is_dir() {
                remove(path)?;
            } else {
                // Half a tree under its own name would look like a whole one that someone has edited.
                let renamed = path.with_file_name(format!("{UNFINISHED}{name}"));
                remove(&renamed)?;
                files::rename(path, &renamed)?;
                remove(&renamed)?;
            }
        }
        Ok(())
    }

    fn removable(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.kept.is_none())
    }
}

/// Returns the locks that could be taken, and the names of the work trees that another process has locked.
fn lock_idle_trees(cache: &Cache) -> Result<(Vec<Lock>, BTreeSet<String>)> {
    let (mut locks, mut busy) = (Vec::new(), BTreeSet::new());
    for path in entries(&cache.path(Area::Trees)) {
        let Some(slot) = locked_slot(&path) else { continue };
        match Lock::try_acquire(&path)? {
            Some(lock) => locks.push(lock),
            None => busy.extend([slot.to_owned()]),
        }
    }
    Ok((locks, busy))
}

fn items_of(cache: &Cache, area: Area, busy: &BTreeSet<String>, edits: Edits) -> Result<Vec<Item>> {
    let folder = cache.path(area);
    let item = |path: Utf8PathBuf, kept: Option<String>| Item { area, bytes: size(&path), path, kept };
    if !cache.owns(area) {
        if entries(&folder).next().is_none() {
            return Ok(Vec::new());
        }
        return Ok(vec![item(folder, Some("Slipway did not make this folder".to_owned()))]);
    }
    let is_shared_by_all_builds = !matches!(area, Area::Trees | Area::Bazel);
    if is_shared_by_all_builds && !busy.is_empty() {
        return Ok(vec![item(folder, Some(IN_USE.to_owned()))]);
    }
    let mut items = Vec::new();
    // A lock's file stays, or two processes could each lock a file of that name.
    for path in entries(&folder).filter(|path| !path.ends_with(TAG_FILE) && locked_slot(path).is_none()) {
        let kept = reason_to_keep(area, &path, busy, edits)?;
        items.push(item(path, kept));
    }
    Ok(items)
}

fn reason_to_keep(area: Area, path: &Utf8Path, busy: &BTreeSet<String>, edits: Edits) -> Result<Option<String>> {
    let name = path.file_name().unwrap_or_default();
    let is_hash = |stem: &str| stem.len() >= 40 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_slot = source::is_slot(name) && !name.starts_with(UNFINISHED);
    let is_ours = match area {
        Area::Downloads => path.file_stem().is_some_and(is_hash),
        Area::Trees => is_slot,
        _ => true,
    };
    if !is_ours && !name.starts_with(UNFINISHED) {
        return Ok(Some("Slipway did not make it".to_owned()));
    }
    if busy.contains(name) || (!is_slot && !busy.is_empty()) {
        return Ok(Some(IN_USE.to_owned()));
    }
    if area == Area::Trees && is_slot && edits == Edits::Keep {
        let edited = source::unsaved_edits(path)?;
        return Ok(edited.first().map(|first| {
            let count = text::count(edited.len(), "edited file");
            format!("it has {count}, such as {first}; run `slipway patches new`, or add --discard-edits")
        }));
    }
    Ok(None)
}

/// The name of the work tree that this file is the lock of.
fn locked_slot(path: &Utf8Path) -> Option<&str> {
    path.file_name()?.strip_suffix(".lock").filter(|slot| source::is_slot(slot))
}

fn entries(folder: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    entries.map(camino::Utf8DirEntry::into_path).collect::<BTreeSet<_>>().into_iter()
}

fn size(path: &Utf8Path) -> u64 {
    let entries = walkdir::WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| Some(entry.metadata().ok()?.len())).sum()
}

fn remove(path: &Utf8Path) -> Result<()> {
    make_removable(path.as_std_path());
    files::remove(path)
}

/// Bazel leaves folders that their owner may neither change nor enter. Links are not followed.
///
/// Whatever fails here fails again, with a message, in the removal.
fn make_removable(path: &Path) {
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return;
    }
    #[cfg(unix)]
    let _ = std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    path.read_dir().into_iter().flatten().flatten().for_each(|entry| make_removable(&entry.path()));
}
