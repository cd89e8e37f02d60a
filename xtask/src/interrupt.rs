//! Ctrl-C. It ends the process at once, unless a child needs to be stopped first.
//!
//! Ending at once is safe because every file is renamed into place when it is whole.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use anyhow::{Context, Result};

use crate::error::Interrupted;

pub const EXIT_STATUS: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);

pub fn install() -> Result<()> {
    ctrlc::set_handler(|| {
        let repeated = REQUESTED.swap(true, SeqCst);
        if repeated || DEFERRALS.load(SeqCst) == 0 {
            std::process::exit(EXIT_STATUS.into());
        }
    })
    .context("cannot listen for Ctrl-C")
}

pub fn requested() -> bool {
    REQUESTED.load(SeqCst)
}

/// Fails with [`Interrupted`] once Ctrl-C has been pressed.
pub fn check() -> Result<()> {
    if requested() { Err(Interrupted.into()) } else { Ok(()) }
}

/// While one lives, the first Ctrl-C only makes [`requested`] true.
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
