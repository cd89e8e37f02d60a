//! Ctrl-C. It removes the temporary files and ends the process, unless a child needs to be stopped first.
//!
//! Other threads run until the process ends, but cannot create or finish a file: that needs the [`CleanupLock`].

use std::{
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use anyhow::{Context, Result};

use crate::util::error::Interrupted;

pub const EXIT_STATUS: u8 = 130;
/// A folder's removal fails if another thread or a child adds a file to it meanwhile.
const REMOVAL_ROUNDS: usize = 20;

static REQUESTED: AtomicBool = AtomicBool::new(false);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static TEMPORARY_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn install() -> Result<()> {
    ctrlc::set_handler(|| {
        let repeated = REQUESTED.swap(true, SeqCst);
        if repeated || DEFERRALS.load(SeqCst) == 0 {
            remove_temporary_paths_and_exit();
        }
    })
    .context("cannot listen for Ctrl-C")
}

fn remove_temporary_paths_and_exit() -> ! {
    let CleanupLock(paths) = CleanupLock::acquire();
    for _ in 0..REMOVAL_ROUNDS {
        let present: Vec<&PathBuf> = paths.iter().filter(|path| path.exists()).collect();
        if present.is_empty() {
            break;
        }
        for path in present {
            let _ = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
        }
    }
    std::process::exit(EXIT_STATUS.into())
}

pub fn requested() -> bool {
    REQUESTED.load(SeqCst)
}

/// Fails with [`Interrupted`] once Ctrl-C has been pressed.
pub fn check() -> Result<()> {
    if requested() { Err(Interrupted.into()) } else { Ok(()) }
}

/// While one exists, the first Ctrl-C only makes [`requested`] true, so that its owner can stop a child process.
pub struct Deferral(());

impl Deferral {
    pub fn begin() -> Self {
        DEFERRALS.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}

/// Makes the clean-up after Ctrl-C wait. The clean-up takes this lock and never releases it.
///
/// Hold it briefly. Taking it twice on one thread deadlocks.
pub struct CleanupLock(MutexGuard<'static, Vec<PathBuf>>);

impl CleanupLock {
    pub fn acquire() -> Self {
        Self(TEMPORARY_PATHS.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Releases the lock. Ctrl-C removes this file or folder until the result is dropped.
    pub fn remove_on_interrupt(mut self, path: impl AsRef<Path>) -> TemporaryPath {
        self.0.push(path.as_ref().to_owned());
        TemporaryPath(path.as_ref().to_owned())
    }
}

/// A path that Ctrl-C removes. Dropping this takes the [`CleanupLock`], and leaves the path as it is.
pub struct TemporaryPath(PathBuf);

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        CleanupLock::acquire().0.retain(|path| *path != self.0);
    }
}
