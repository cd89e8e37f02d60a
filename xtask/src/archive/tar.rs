//! A tar stream.

use std::{
    cell::Cell,
    io::{self, Read},
};

use anyhow::{Result, ensure};
use tar::EntryType;

use super::{Budget, Kind, Member, Visit};

/// The most that an archive may spend on one member's headers, which are read into memory, or on padding at its end.
const MAX_OVERHEAD: u64 = 4 << 20;
/// What the headers of a member with a long name take. Only more than this counts as unpacked bytes.
const USUAL_OVERHEAD: u64 = 2048;

pub fn read(source: impl Read, budget: &Budget, visit: &mut Visit<'_>) -> Result<()> {
    let allowance = Cell::new(MAX_OVERHEAD);
    let mut archive = tar::Archive::new(Rationed { source, allowance: &allowance });
    for entry in archive.entries()? {
        let mut entry = entry?;
        let (size, header) = (entry.size(), entry.header());
        budget.spend(1, size.saturating_add((MAX_OVERHEAD - allowance.get()).saturating_sub(USUAL_OVERHEAD)))?;
        allowance.set(size.saturating_add(MAX_OVERHEAD));
        let (entry_type, mode) = (header.entry_type(), header.mode().unwrap_or_default());
        let (name, target) =
            (entry.path_bytes().into_owned(), entry.link_name_bytes().unwrap_or_default().into_owned());
        let mut content = (&mut entry).take(size);
        let kind = match entry_type {
            EntryType::XGlobalHeader => None,
            EntryType::Directory => Some(Kind::Folder),
            _ if name.ends_with(b"/") => Some(Kind::Folder),
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                Some(Kind::File { mode, size, content: &mut content })
            }
            EntryType::Symlink => Some(Kind::Link(&target)),
            EntryType::Link => Some(Kind::HardLink(&target)),
            _ => Some(Kind::Special),
        };
        kind.map_or(Ok(()), |kind| visit(Member { name: &name, kind }))?;
        io::copy(&mut content, &mut io::sink())?;
        ensure!(content.limit() == 0, "it is cut short, in `{:.200}`", String::from_utf8_lossy(&name));
        allowance.set(MAX_OVERHEAD);
    }
    // The checksum of a compressed stream comes last.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

/// A reader that fails once it has given its allowance.
struct Rationed<'a, R> {
    source: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        let too_long = || io::Error::other("a tar header or its padding passes the limit of 4 MiB");
        self.allowance.set(self.allowance.get().checked_sub(length as u64).ok_or_else(too_long)?);
        Ok(length)
    }
}
