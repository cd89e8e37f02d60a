//! Unpacks a source archive, refusing whatever would leave the folder or fill the disk.

use std::{
    cell::Cell,
    collections::{BTreeMap, HashSet},
    io::{self, BufReader, Read, Seek},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use camino::Utf8Path;
use tar::EntryType;

use super::{
    content::{self, Fingerprint, Listing, Mode},
    folder::Folder,
    inflate::inflated,
    walk::MAX_DEPTH,
};
use crate::{
    files::RelPath,
    progress::{Meter, Progress, Unit},
    text,
};

const MAX_ENTRIES: u64 = 1_000_000;
const MAX_PATH_BYTES: usize = 1024;
/// Any archive may unpack to the first size, and a large one to 100 times its own, up to the second.
const UNPACKED_BYTES: (u64, u64) = (1_000_000_000, 20_000_000_000);
/// Of the names and attributes before one tar entry, which are read into memory.
const MAX_HEADER_BYTES: u64 = 1_000_000;
const BUFFER_BYTES: usize = 1 << 17;

/// Unpacks a .tar.gz, .tar or .zip into the new folder `into`. A sole top folder becomes the root.
pub fn unpack(archive: &Utf8Path, into: &Utf8Path, progress: &dyn Progress) -> Result<Folder> {
    let mut file = fs_err::File::open(archive)?;
    let mut start = Vec::new();
    (&mut file).take(262).read_to_end(&mut start)?;
    file.rewind()?;
    fs_err::create_dir_all(into)?;
    let mut unpacker = Unpacker {
        into,
        listing: Listing::new(),
        folders: HashSet::new(),
        entries: 0,
        bytes: 0,
        max_bytes: file.metadata()?.len().saturating_mul(100).clamp(UNPACKED_BYTES.0, UNPACKED_BYTES.1),
        buffer: vec![0; BUFFER_BYTES],
        meter: progress.meter("unpacking", Unit::Items),
    };
    match start.as_slice() {
        [0x1f, 0x8b, ..] => inflated(file, |tar| unpacker.tar(tar))?,
        [b'P', b'K', 3, 4, ..] => unpacker.zip(file)?,
        [.., b'u', b's', b't', b'a', b'r'] => unpacker.tar(BufReader::with_capacity(BUFFER_BYTES, file))?,
        _ => bail!("it is not a .tar.gz, .tar or .zip; give the URL of one of those"),
    }
    unpacker.finish()
}

struct Unpacker<'a> {
    into: &'a Utf8Path,
    /// Its links are made last, so that nothing is written through one.
    listing: Listing,
    folders: HashSet<String>,
    entries: u64,
    bytes: u64,
    max_bytes: u64,
    buffer: Vec<u8>,
    meter: Box<dyn Meter>,
}

impl Unpacker<'_> {
    fn tar(&mut self, reader: impl Read) -> Result<()> {
        let allowance = Cell::new(MAX_HEADER_BYTES);
        let reader = Rationed { inner: reader, allowance: &allowance };
        for entry in tar::Archive::new(reader).entries()? {
            let mut entry = entry?;
            let name = String::from_utf8(entry.path_bytes().into_owned()).context("an entry's name is not UTF-8")?;
            let target = String::from_utf8(entry.link_name_bytes().unwrap_or_default().into_owned())?;
            self.count(entry.size())?;
            allowance.set(entry.size() + MAX_HEADER_BYTES);
            match entry.header().entry_type() {
                EntryType::XGlobalHeader => {}
                EntryType::Directory => folder(&name)?,
                _ if name.ends_with('/') => folder(&name)?,
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    let mode = Mode::from_bits(entry.header().mode().unwrap_or_default());
                    self.file(&name, mode, &mut entry)?;
                }
                EntryType::Symlink => self.link(&name, target)?,
                EntryType::Link => self.hard_link(&name, &target)?,
                _ => bail!("the entry `{name}` is a device or a pipe, which no source needs"),
            }
            io::copy(&mut entry, &mut io::sink())?;
            allowance.set(MAX_HEADER_BYTES);
        }
        Ok(())
    }

    fn zip(&mut self, file: fs_err::File) -> Result<()> {
        let mut archive = zip::ZipArchive::new(BufReader::new(file))?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            let (name, size) = (entry.name()?.into_owned(), entry.size());
            self.count(size)?;
            if entry.is_dir() {
                folder(&name)?;
            } else if entry.is_symlink() {
                self.link(&name, io::read_to_string(entry.take(MAX_PATH_BYTES as u64))?)?;
            } else {
                let mode = Mode::from_bits(entry.unix_mode().unwrap_or_default());
                self.file(&name, mode, &mut (&mut entry).take(size))?;
                ensure!(entry.read(&mut [0])? == 0, "the entry `{name}` is larger than it claims");
            }
        }
        Ok(())
    }

    fn count(&mut self, size: u64) -> Result<()> {
        self.entries += 1;
        self.bytes = self.bytes.saturating_add(size);
        self.meter.set(self.entries, None);
        ensure!(self.entries <= MAX_ENTRIES, "it has more than the limit of {MAX_ENTRIES} entries");
        ensure!(self.bytes <= self.max_bytes, "it unpacks to more than the limit of {}", text::size(self.max_bytes));
        Ok(())
    }

    /// Checks a name and makes its folder. As with tar, a later entry replaces an earlier one.
    fn claim(&mut self, name: &str) -> Result<String> {
        let path = inside(name)?;
        if let Some((folder, _)) = path.rsplit_once('/')
            && !self.folders.contains(folder)
        {
            fs_err::create_dir_all(self.into.join(folder))?;
            self.folders.insert(folder.to_owned());
        }
        if self.listing.remove(&path).is_some() {
            crate::files::remove(&self.into.join(&path))?;
        }
        Ok(path)
    }

    fn file(&mut self, name: &str, mode: Mode, reader: &mut dyn Read) -> Result<()> {
        let path = self.claim(name)?;
        let print = content::store(reader, &self.into.join(&path), mode, &mut self.buffer)?;
        self.listing.insert(path, print);
        Ok(())
    }

    fn link(&mut self, name: &str, target: String) -> Result<()> {
        ensure!(target.len() < MAX_PATH_BYTES, "the link `{name}` is past the limit of {MAX_PATH_BYTES} bytes");
        let path = self.claim(name)?;
        self.listing.insert(path, Fingerprint::Link(target));
        Ok(())
    }

    /// Makes a copy, so that a patch to one name leaves the other alone.
    fn hard_link(&mut self, name: &str, target: &str) -> Result<()> {
        let missing = || format!("the link `{name}` leads to `{target}`, which is no file of the archive");
        let earlier = inside(target).with_context(missing)?;
        match self.listing.get(&earlier).with_context(missing)?.clone() {
            _ if inside(name)? == earlier => Ok(()),
            Fingerprint::Link(target) => self.link(name, target),
            print => {
                let mut file = fs_err::File::open(self.into.join(earlier))?;
                self.count(file.metadata()?.len())?;
                self.file(name, print.mode(), &mut file)
            }
        }
    }

    fn finish(self) -> Result<Folder> {
        let first = self.listing.keys().next().context("it has no files")?;
        let top = first.split_inclusive('/').next().filter(|top| top.ends_with('/'));
        let top = top.filter(|top| self.listing.keys().all(|path| path.starts_with(top))).unwrap_or("").to_owned();
        let root = if top.is_empty() { self.into.to_owned() } else { self.into.join(top.trim_end_matches('/')) };
        let listing: BTreeMap<_, _> =
            self.listing.into_iter().map(|(path, print)| (path[top.len()..].to_owned(), print)).collect();
        for (path, print) in &listing {
            let Fingerprint::Link(target) = print else { continue };
            ensure!(content::link_stays_inside(path, target), "the link `{path}` leaves the folder, for `{target}`");
            ensure!(!root.join(path).is_dir(), "`{path}` is both a link and a folder");
            content::make_link(target, &root.join(path))?;
        }
        Ok(Folder { root, listing })
    }
}

/// Folders are made as their files need them, so this only checks the name.
fn folder(name: &str) -> Result<()> {
    if matches!(name, "." | "./") { Ok(()) } else { inside(name).map(drop) }
}

fn inside(name: &str) -> Result<String> {
    ensure!(name.len() <= MAX_PATH_BYTES, "the name `{name:.60}…` is past the limit of {MAX_PATH_BYTES} bytes");
    ensure!(name.matches('/').count() <= MAX_DEPTH, "`{name:.60}…` is past the limit of {MAX_DEPTH} nested folders");
    let path = name.parse::<RelPath>().map_err(|_| anyhow!("the entry `{name}` leaves the folder"))?;
    Ok(path.to_string())
}

/// A reader that fails once it has given its allowance.
struct Rationed<'a, R> {
    inner: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        let too_long = || io::Error::other(format!("a header is past the limit of {}", text::size(MAX_HEADER_BYTES)));
        self.allowance.set(self.allowance.get().checked_sub(length as u64).ok_or_else(too_long)?);
        Ok(length)
    }
}
