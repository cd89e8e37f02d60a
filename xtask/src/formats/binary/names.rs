//! A set of symbol names.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use crate::util::text;

/// Names can share bytes in a file, so a small file could otherwise ask for any amount of memory.
const MAX_BYTES: usize = 512_000_000;

/// Symbols as C spells them: without the underscore that Mach-O and 32-bit COFF put in front.
#[derive(Debug, Clone, Default)]
pub struct Names {
    set: HashSet<String>,
    bytes: usize,
}

impl Names {
    pub fn len(&self) -> usize {
        self.set.len()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.set.contains(name)
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.set.iter().map(String::as_str)
    }

    pub fn sorted(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.iter().collect();
        names.sort_unstable();
        names
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.set.reserve(more);
    }

    pub(super) fn insert(&mut self, name: &[u8]) -> Result<()> {
        self.count(name.len())?;
        self.set.insert(super::text(name));
        Ok(())
    }

    pub(super) fn absorb(&mut self, other: Self) -> Result<()> {
        self.count(other.bytes)?;
        self.set.extend(other.set);
        Ok(())
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.set.retain(|name| keep(name));
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        ensure!(self.bytes <= MAX_BYTES, "its symbol names pass the limit of {}", text::size(MAX_BYTES as u64));
        Ok(())
    }
}

/// Adds a library's name, a run path or a version's name to `list`, within limits that no real file reaches.
pub(super) fn push_path(list: &mut Vec<String>, name: &[u8]) -> Result<()> {
    ensure!(list.len() < 4096, "it lists more than 4096 libraries, run paths or versions");
    ensure!(name.len() <= 4096, "it names a library or a folder of more than 4096 bytes");
    list.push(super::text(name));
    Ok(())
}
