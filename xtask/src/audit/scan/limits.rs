//! How much one file may unpack to. An archive that states more is refused before it is read.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, ensure};

use crate::text;

const MAX_DEPTH: usize = 5;
const MAX_UNPACKED_BYTES: u64 = 8_000_000_000;
const MAX_MEMBERS: u64 = 500_000;

/// Shared by an archive and all those inside it.
#[derive(Default)]
pub struct Budget {
    bytes: AtomicU64,
    members: AtomicU64,
}

impl Budget {
    /// Admits members that are inside `depth` archives.
    pub fn spend(&self, depth: usize, members: u64, bytes: u64) -> Result<()> {
        ensure!(depth <= MAX_DEPTH, "archives are nested deeper than the limit of {MAX_DEPTH}");
        let bytes = bytes.min(MAX_UNPACKED_BYTES + 1);
        ensure!(
            self.bytes.fetch_add(bytes, Relaxed) + bytes <= MAX_UNPACKED_BYTES,
            "it unpacks to more than the limit of {}",
            text::size(MAX_UNPACKED_BYTES)
        );
        ensure!(
            self.members.fetch_add(members, Relaxed) + members <= MAX_MEMBERS,
            "it has more members than the limit of {MAX_MEMBERS}"
        );
        Ok(())
    }
}
