//! Changes several files together: all of them, or none.
//!
//! Whatever needs room on the disk comes first, in hidden folders beside the files. The rest is renames, which are
//! undone if one fails.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::{Scratch, UNFINISHED, move_into_place};
use crate::util::interrupt::CleanupLock;

/// Nothing changes before [`Batch::commit`].
#[derive(Default)]
pub struct Batch {
    steps: Vec<Step>,
    removed: BTreeSet<Utf8PathBuf>,
    /// One in each folder that changes, since any of them may be on a disk of its own.
    scratches: BTreeMap<Utf8PathBuf, Scratch>,
}

/// `backup` keeps what was at `path` until the batch ends.
enum Step {
    Put { path: Utf8PathBuf, staged: Utf8PathBuf, backup: Option<Utf8PathBuf> },
    Remove { path: Utf8PathBuf, backup: Utf8PathBuf },
}

enum Undo<'a> {
    Restore { path: &'a Utf8Path, backup: &'a Utf8Path },
    RemoveFile(&'a Utf8Path),
    RemoveFolder(&'a Utf8Path),
}

impl Batch {
    pub fn write(&mut self, path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.put(path, |staged| Ok(std::fs::write(staged, bytes)?))
    }

    /// As [`Self::write`], but a file that is replaced passes on its mode, which git tracks too.
    pub fn rewrite(&mut self, path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.put(path, |staged| {
            std::fs::write(staged, bytes)?;
            let present = path.metadata().ok().filter(|present| cfg!(unix) && present.is_file());
            Ok(present.map_or(Ok(()), |present| std::fs::set_permissions(staged, present.permissions()))?)
        })
    }

    /// Takes a finished file, which may be on another disk.
    pub fn move_in(&mut self, finished: &Utf8Path, path: &Utf8Path) -> Result<()> {
        self.put(path, |staged| move_into_place(finished, staged))
    }

    /// `path` must exist. Remove a file before writing anything that needs its place.
    pub fn remove(&mut self, path: &Utf8Path) -> Result<()> {
        let backup = self.unused_name(path, "old").with_context(|| format!("cannot remove `{path}`"))?;
        self.steps.push(Step::Remove { path: path.to_owned(), backup });
        self.removed.insert(path.to_owned());
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        let lock = CleanupLock::acquire();
        let mut undos = Vec::new();
        let outcome = self.steps.iter().try_for_each(|step| step.apply(&mut undos));
        let Err(error) = outcome else { return Ok(()) };
        let failures: Vec<_> = undos.iter().rev().filter_map(|undo| undo.apply().err()).collect();
        drop(lock);
        let Some(failure) = failures.first() else { return Err(error) };
        // The scratch folders may now hold the only copy of a file.
        std::mem::take(&mut self.scratches).into_values().for_each(Scratch::keep);
        Err(error.context(format!(
            "cannot undo a failed change ({failure}); the earlier files are in the `{UNFINISHED}*` folders beside it"
        )))
    }

    fn put(&mut self, path: &Utf8Path, fill: impl FnOnce(&Utf8Path) -> Result<()>) -> Result<()> {
        let stage = || -> Result<Step> {
            let backup = self.prepare_to_replace(path)?;
            let staged = self.unused_name(path, "new")?;
            fill(&staged)?;
            Ok(Step::Put { path: path.to_owned(), staged, backup })
        };
        let step = stage().with_context(|| format!("cannot write `{path}`"))?;
        self.steps.push(step);
        Ok(())
    }

    /// Returns the backup of the file at `path`, if there is one. A folder is replaced only if no file stays in it.
    fn prepare_to_replace(&mut self, path: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
        let Ok(present) = path.symlink_metadata() else { return Ok(None) };
        if present.is_dir() {
            ensure!(!self.keeps_a_file_in(path)?, "a folder has that name; move it away");
            self.remove(path)?;
            return Ok(None);
        }
        // A hard link backs the file up without moving it. FAT has no hard links, so there it is copied.
        let backup = self.unused_name(path, "old")?;
        std::fs::hard_link(path, &backup).or_else(|_| std::fs::copy(path, &backup).map(drop))?;
        Ok(Some(backup))
    }

    fn keeps_a_file_in(&self, folder: &Utf8Path) -> Result<bool> {
        let is_scratch = |path: &std::path::Path| self.scratches.values().any(|scratch| scratch.path() == path);
        for entry in walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| !is_scratch(entry.path())) {
            let entry = entry?;
            if !entry.file_type().is_dir() && !self.removed.contains(<&Utf8Path>::try_from(entry.path())?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An unused name for the next step, on the disk of `path`.
    fn unused_name(&mut self, path: &Utf8Path, role: &str) -> Result<Utf8PathBuf> {
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(".".into());
        if !self.scratches.contains_key(folder) {
            self.scratches.insert(folder.to_owned(), Scratch::within(folder)?);
        }
        let name = format!("{}-{role}-{:.40}", self.steps.len(), path.file_name().unwrap_or_default());
        Ok(self.scratches[folder].path().join(name))
    }
}

impl Step {
    /// Adds to `undos` for each change that it makes, even if it then fails.
    fn apply<'a>(&'a self, undos: &mut Vec<Undo<'a>>) -> Result<()> {
        match self {
            Self::Remove { path, backup } => {
                super::rename(path, backup).with_context(|| format!("cannot remove `{path}`"))?;
                undos.push(Undo::Restore { path, backup });
            }
            Self::Put { path, staged, backup } => {
                let failed = || format!("cannot write `{path}`");
                let folders: Vec<&Utf8Path> = path.ancestors().skip(1).filter(|it| !it.as_str().is_empty()).collect();
                for folder in folders.into_iter().rev().filter(|folder| !folder.is_dir()) {
                    fs_err::create_dir(folder).with_context(failed)?;
                    undos.push(Undo::RemoveFolder(folder));
                }
                super::rename(staged, path).with_context(failed)?;
                undos.push(match backup {
                    Some(backup) => Undo::Restore { path, backup },
                    None => Undo::RemoveFile(path),
                });
            }
        }
        Ok(())
    }
}

impl Undo<'_> {
    fn apply(&self) -> std::io::Result<()> {
        match *self {
            Self::Restore { path, backup } => super::rename(backup, path),
            Self::RemoveFile(path) => fs_err::remove_file(path),
            Self::RemoveFolder(path) => fs_err::remove_dir(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::files::write;

    const BEFORE: [&str; 5] = ["blocker=old", "file=old", "folder", "folder/inner=old", "replaced=old"];

    /// Every path below `root`, with each file's text.
    fn listing(root: &Utf8Path) -> Vec<String> {
        let describe = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
            let path = Utf8PathBuf::try_from(entry.unwrap().into_path()).unwrap();
            let name = Vec::from_iter(path.strip_prefix(root).unwrap()).join("/");
            std::fs::read_to_string(&path).map_or(name.clone(), |text| format!("{name}={text}"))
        };
        walkdir::WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter().map(describe).collect()
    }

    /// Replaces a file, adds one in new folders, and turns a file into a folder and a folder into a file.
    fn prepared(root: &Utf8Path) -> Batch {
        for name in ["blocker", "file", "folder/inner", "replaced"] {
            write(&root.join(name), "old").unwrap();
        }
        let mut batch = Batch::default();
        for name in ["file", "folder/inner"] {
            batch.remove(&root.join(name)).unwrap();
        }
        for name in ["a/b/added", "file/inner", "folder", "replaced"] {
            batch.write(&root.join(name), "new").unwrap();
        }
        batch
    }

    #[test]
    fn a_commit_makes_every_change() {
        let root = Scratch::new().unwrap();
        prepared(root.path()).commit().unwrap();
        let after =
            ["a", "a/b", "a/b/added=new", "blocker=old", "file", "file/inner=new", "folder=new", "replaced=new"];
        assert_eq!(listing(root.path()), after);
    }

    #[test]
    fn a_failure_at_the_last_step_undoes_the_others() {
        let root = Scratch::new().unwrap();
        let mut batch = prepared(root.path());
        batch.write(&root.path().join("blocker/inner"), "new").unwrap();
        assert!(batch.commit().unwrap_err().to_string().contains("blocker"));
        assert_eq!(listing(root.path()), BEFORE);
    }

    #[test]
    fn a_folder_that_keeps_a_file_is_not_replaced() {
        let root = Scratch::new().unwrap();
        drop(prepared(root.path()));
        let error = Batch::default().write(&root.path().join("folder"), "new").unwrap_err();
        assert!(format!("{error:#}").contains("a folder has that name"));
        assert_eq!(listing(root.path()), BEFORE);
    }
}
