//! Walks zip and tar archives. What was read before a fault is kept.

use std::{
    cell::Cell,
    io::{self, Read, Seek, SeekFrom},
    sync::Mutex,
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Content, Member, Place, Sort, head};

/// The most that a tar archive may spend on one member's headers, or on padding at its end.
const MAX_TAR_OVERHEAD: u64 = 4 << 20;

pub trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// Inflates the members side by side.
pub fn zip(place: &Place<'_>, size: u64, source: &mut dyn Source, members: &mut Vec<Member>) -> Result<()> {
    let source = Mutex::new(source);
    let archive = zip::ZipArchive::new(Shared { source: &source, position: 0, size })?;
    let mut stated: u64 = 0;
    for index in 0..archive.len() {
        stated = stated.saturating_add(archive.by_index_data(index)?.size());
    }
    place.budget.spend(place.depth + 1, archive.len() as u64, stated)?;

    let read = |archive: &mut zip::ZipArchive<_>, index: usize| -> Result<Vec<Member>> {
        let mut entry = archive.by_index(index)?;
        let (inner, size) = (place.inner(entry.name()?.as_bytes()), entry.size());
        if entry.is_dir() || inner.path.ends_with('/') {
            return Ok(Vec::new());
        }
        if entry.is_symlink() {
            return Ok(vec![inner.member(0, Content::Link)]);
        }
        let found = inner.stream(size, &mut entry.by_ref().take(size)).and_then(|found| {
            ensure!(entry.read(&mut [0])? == 0, "it is longer than the archive states");
            Ok(found)
        });
        Ok(found.unwrap_or_else(|error| vec![inner.member(size, Content::Malformed(format!("{error:#}")))]))
    };
    let results: Vec<_> = (0..archive.len()).into_par_iter().map_with(archive, read).collect();
    let mut outcome = Ok(());
    for result in results {
        match result {
            Ok(mut found) => members.append(&mut found),
            Err(error) => outcome = outcome.and(Err(error)),
        }
    }
    outcome
}

/// Compressed files other than tar archives are data, and are passed over.
pub fn gzip(place: &Place<'_>, source: &mut dyn Read, members: &mut Vec<Member>) -> Result<()> {
    let mut inflated = flate2::read::MultiGzDecoder::new(source);
    let head = head(&mut inflated)?;
    if Sort::of(&head) == Some(Sort::Tar) {
        tar(place, &mut head.as_slice().chain(inflated), members)?;
    }
    Ok(())
}

pub fn tar(place: &Place<'_>, source: &mut dyn Read, members: &mut Vec<Member>) -> Result<()> {
    let allowed = Cell::new(MAX_TAR_OVERHEAD);
    let mut archive = tar::Archive::new(Rationed { source, allowed: &allowed });
    for entry in archive.entries()? {
        let mut entry = entry?;
        let (inner, size, kind) = (place.inner(&entry.path_bytes()), entry.size(), entry.header().entry_type());
        let overhead = (MAX_TAR_OVERHEAD - allowed.get().min(MAX_TAR_OVERHEAD)).max(inner.path.len() as u64);
        place.budget.spend(inner.depth, 1, size.saturating_add(overhead))?;
        allowed.set(size + MAX_TAR_OVERHEAD);
        if kind.is_symlink() || kind.is_hard_link() {
            members.push(inner.member(0, Content::Link));
        } else if kind.is_file() || kind.is_gnu_sparse() {
            let name = &inner.path[inner.scope..];
            members.append(&mut inner.stream(size, &mut entry).with_context(|| format!("at `{name}`"))?);
        }
    }
    // The checksum of a compressed stream comes last.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

/// Stops the tar reader from taking a name of any length into memory.
struct Rationed<'a> {
    source: &'a mut dyn Read,
    allowed: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let left = self.allowed.get().checked_sub(count as u64);
        self.allowed
            .set(left.ok_or_else(|| io::Error::other("a tar header or its padding passes the limit of 4 MiB"))?);
        Ok(count)
    }
}

/// One thread's position in a file that several read.
#[derive(Clone)]
struct Shared<'a, 'b> {
    source: &'a Mutex<&'b mut dyn Source>,
    position: u64,
    size: u64,
}

impl Read for Shared<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut source = self.source.lock().map_err(|_| io::Error::other("another reader failed"))?;
        source.seek(SeekFrom::Start(self.position))?;
        let count = source.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Shared<'_, '_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or_else(|| io::Error::other("an offset is outside the file"))?;
        Ok(self.position)
    }
}
