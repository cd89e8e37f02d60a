//! Writes, moves and removes files, so that a name never holds half a file.

use std::io::{self, Write};
use std::{path::Path, time::Duration};

use anyhow::{Context, Result};
use camino::Utf8Path;

use crate::util::interrupt::CleanupLock;

/// How the name of every unfinished file and folder begins.
pub const UNFINISHED: &str = ".slipway-tmp-";

/// Lets `fill` write a file that takes the name `path` only when it is whole.
pub fn write_with<T>(path: &Utf8Path, fill: impl FnOnce(&mut std::fs::File) -> Result<T>) -> Result<T> {
    let folder = path.parent().filter(|parent| !parent.as_str().is_empty()).unwrap_or(".".into());
    let failed = || format!("cannot write `{path}`");
    let lock = CleanupLock::acquire();
    fs_err::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(UNFINISHED)
        .make_in(folder, |path| std::fs::File::create_new(path))
        .with_context(failed)?;
    let _temporary = lock.remove_on_interrupt(file.path());
    // The closure owns the file, so the file is renamed or removed before `_temporary` is dropped.
    let finish = move || -> Result<T> {
        let value = fill(file.as_file_mut())?;
        let _lock = CleanupLock::acquire();
        once_released(|| std::fs::rename(file.path(), path))?;
        file.disable_cleanup(true);
        Ok(value)
    };
    finish().with_context(failed)
}

/// Writes a whole file or nothing, making its folder.
pub fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(bytes.as_ref())?))
}

/// Renames a file or a folder, which a virus scanner may still have open.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    once_released(|| std::fs::rename(from, to)).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot rename `{}` to `{}`: {error}", from.display(), to.display()))
    })
}

/// On Windows, waits up to five seconds for another program to close the file.
fn once_released(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    // ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
    let is_held = |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33));
    for milliseconds in [10, 40, 150, 400, 800, 1600, 2000] {
        match change() {
            Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(milliseconds)),
            outcome => return outcome,
        }
    }
    change()
}

/// Moves a finished file to `path`, by copying where the two are on different disks.
pub fn move_into_place(finished: &Utf8Path, path: &Utf8Path) -> Result<()> {
    let lock = CleanupLock::acquire();
    if let Some(folder) = path.parent() {
        fs_err::create_dir_all(folder)?;
    }
    let renamed = rename(finished, path);
    drop(lock);
    match renamed {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            copy_across(finished, path).with_context(|| format!("cannot write `{path}`"))?;
            remove(finished)
        }
        other => Ok(other?),
    }
}

fn copy_across(finished: &Utf8Path, path: &Utf8Path) -> Result<()> {
    let mut source = fs_err::File::open(finished)?;
    // A file that has no name until it is whole leaves nothing behind, even if the process is killed.
    #[cfg(target_os = "linux")]
    if let Ok(mut file) = unnamed::create_beside(path) {
        io::copy(&mut source, &mut file)?;
        return unnamed::persist(&file, path);
    }
    write_with(path, |file| Ok(io::copy(&mut source, file).map(drop)?))
}

/// Files made with `O_TMPFILE`, which not every file system has.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::{fs::File, os::fd::AsRawFd, path::Path};

    use anyhow::Result;
    use camino::Utf8Path;
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{CleanupLock, UNFINISHED};

    pub fn create_beside(path: &Utf8Path) -> Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(open(path.with_file_name(".").as_str(), flags, Mode::from(0o666))?.into())
    }

    /// A link cannot replace a file, so the file gets a temporary name first, and is then renamed.
    pub fn persist(file: &File, path: &Utf8Path) -> Result<()> {
        let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |name: &Path| Ok(linkat(CWD, &descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        let _lock = CleanupLock::acquire();
        let named = tempfile::Builder::new().prefix(UNFINISHED).make_in(path.with_file_name("."), link)?;
        Ok(named.persist(path).map_err(|error| error.error)?)
    }
}

/// Removes a file, a link or a whole folder. It need not exist.
pub fn remove(path: &Utf8Path) -> Result<()> {
    match fs_err::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        #[cfg(windows)]
        Ok(metadata) if std::os::windows::fs::FileTypeExt::is_symlink_dir(&metadata.file_type()) => {
            Ok(fs_err::remove_dir(path)?)
        }
        Ok(metadata) if !metadata.is_dir() => Ok(fs_err::remove_file(path)?),
        _ => Ok(fs_err::remove_dir_all(path)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(windows)]
    fn a_rename_waits_for_a_scanner_to_close_the_file() {
        use std::os::windows::fs::OpenOptionsExt;
        let scratch = super::super::Scratch::new().unwrap();
        let [from, to] = ["from", "to"].map(|name| scratch.path().join(name));
        write(&from, "text").unwrap();
        let held = std::fs::File::options().read(true).share_mode(0).open(&from).unwrap();
        assert!(std::fs::rename(&from, &to).is_err());
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(100));
            drop(held);
        });
        rename(&from, &to).unwrap();
    }

    #[test]
    fn a_folder_is_renamed_and_removed_whole() {
        let scratch = super::super::Scratch::new().unwrap();
        let [from, to] = ["from", "to"].map(|name| scratch.path().join(name));
        write(&from.join("file"), "text").unwrap();
        rename(&from, &to).unwrap();
        assert!(rename(&from, &to).unwrap_err().to_string().contains(from.as_str()));
        remove(&to).unwrap();
        assert!(!to.exists());
    }
}
