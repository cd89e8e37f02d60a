//! Unpacks a source archive, refusing whatever would leave the folder or fill the disk.

use std::{
    collections::{BTreeMap, HashSet},
    io::Read,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use camino::Utf8Path;

use super::{
    content::{self, Fingerprint, Listing, Mode},
    folder::Folder,
    hashes::Hashes,
    walk::MAX_DEPTH,
};
use crate::{
    archive::{self, Budget, Kind, Member},
    files::{self, RelPath},
    progress::{Progress, Unit},
};

const MAX_ENTRIES: u64 = 1_000_000;
const MAX_PATH_BYTES: usize = 1024;
/// Any archive may unpack to the first size, and a large one to 100 times its own, up to the second.
const UNPACKED_BYTES: (u64, u64) = (1_000_000_000, 20_000_000_000);
const MAX_HEADER_BYTES: u64 = 1_000_000;
const BUFFER_BYTES: usize = 1 << 17;

/// Unpacks a .tar.gz, .tar or .zip into the new folder `into`. A sole top folder becomes the root.
pub fn unpack(archive: &Utf8Path, into: &Utf8Path, progress: &dyn Progress) -> Result<Folder> {
    let max_bytes = fs_err::metadata(archive)?.len().saturating_mul(100).clamp(UNPACKED_BYTES.0, UNPACKED_BYTES.1);
    let budget = &Budget::new(MAX_ENTRIES, max_bytes).with_max_overhead(MAX_HEADER_BYTES);
    let meter = progress.meter("unpacking", Unit::Items);
    fs_err::create_dir_all(into)?;
    let mut unpacker = Unpacker {
        into,
        budget,
        listing: BTreeMap::new(),
        hashes: Hashes::start(),
        folders: HashSet::new(),
        buffer: vec![0; BUFFER_BYTES],
    };
    archive::read(archive, budget, &mut |member| {
        meter.set(unpacker.listing.len() as u64, None);
        unpacker.add(member)
    })?;
    unpacker.finish()
}

struct Unpacker<'a> {
    into: &'a Utf8Path,
    budget: &'a Budget,
    /// Its links are made last, so that nothing is written through one.
    listing: BTreeMap<String, Unpacked>,
    hashes: Hashes,
    folders: HashSet<String>,
    buffer: Vec<u8>,
}

#[derive(Clone)]
enum Unpacked {
    /// With the place of its hash.
    File(Mode, usize),
    Link(String),
}

impl Unpacker<'_> {
    fn add(&mut self, Member { name, kind }: Member<'_>) -> Result<()> {
        let name = archive::text(name)?;
        match kind {
            Kind::File { mode, content, .. } => self.file(name, Mode::from_bits(mode), content),
            Kind::Link(target) => self.link(name, archive::text(target)?.to_owned()),
            Kind::HardLink(target) => self.hard_link(name, archive::text(target)?),
            Kind::Folder => folder(name),
            Kind::Special => bail!("the entry `{name}` is a device or a pipe, which no source needs"),
        }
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
            files::remove(&self.into.join(&path))?;
        }
        Ok(path)
    }

    fn file(&mut self, name: &str, mode: Mode, reader: &mut dyn Read) -> Result<()> {
        let path = self.claim(name)?;
        content::store(reader, &self.into.join(&path), mode, &mut self.buffer, |bytes| self.hashes.add(bytes))?;
        self.listing.insert(path, Unpacked::File(mode, self.hashes.end_file()));
        Ok(())
    }

    fn link(&mut self, name: &str, target: String) -> Result<()> {
        ensure!(target.len() < MAX_PATH_BYTES, "the link `{name}` is past the limit of {MAX_PATH_BYTES} bytes");
        let path = self.claim(name)?;
        self.listing.insert(path, Unpacked::Link(target));
        Ok(())
    }

    /// Makes a copy, so that a patch to one name leaves the other alone.
    fn hard_link(&mut self, name: &str, target: &str) -> Result<()> {
        let missing = || format!("the link `{name}` leads to `{target}`, which is no file of the archive");
        let earlier = inside(target).with_context(missing)?;
        match self.listing.get(&earlier).with_context(missing)?.clone() {
            _ if inside(name)? == earlier => Ok(()),
            Unpacked::Link(target) => self.link(name, target),
            Unpacked::File(mode, _) => {
                let mut file = fs_err::File::open(self.into.join(earlier))?;
                self.budget.spend(0, file.metadata()?.len())?;
                self.file(name, mode, &mut file)
            }
        }
    }

    fn finish(self) -> Result<Folder> {
        let first = self.listing.keys().next().context("it has no files")?;
        let top = first.split_inclusive('/').next().filter(|top| top.ends_with('/'));
        let top = top.filter(|top| self.listing.keys().all(|path| path.starts_with(top))).unwrap_or("").to_owned();
        let root = if top.is_empty() { self.into.to_owned() } else { self.into.join(top.trim_end_matches('/')) };
        let hashes = self.hashes.finish();
        let print = |unpacked| match unpacked {
            Unpacked::File(mode, place) => Fingerprint::file(hashes[place], mode),
            Unpacked::Link(target) => Fingerprint::Link(target),
        };
        let listing: Listing =
            self.listing.into_iter().map(|(path, unpacked)| (path[top.len()..].to_owned(), print(unpacked))).collect();
        for (path, print) in &listing {
            let Fingerprint::Link(target) = print else { continue };
            ensure!(files::link_stays_inside(path, target), "the link `{path}` leaves the folder, for `{target}`");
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
