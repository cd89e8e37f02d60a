//! Reads an archive back into entries, so that it can be packed again in another shape.

use std::io::{self, BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use tar::EntryType;

use super::{Content, Entries, entries::link_within, rel};
use crate::text;

const MAX_FILES: usize = 200_000;
const MAX_BYTES: u64 = 16_000_000_000;
const MAX_LINK_BYTES: u64 = 4096;

impl Entries {
    /// The files and links of a folder, a zip or a gzipped tar.
    ///
    /// An archive's files are kept in `scratch` under numbers, so no name or link in it reaches the disk.
    pub fn read(path: &Utf8Path, scratch: &Utf8Path) -> Result<Self> {
        if path.is_dir() {
            return Self::of_folder(path);
        }
        let mut magic = Vec::new();
        fs_err::File::open(path)?.take(2).read_to_end(&mut magic)?;
        fs_err::create_dir_all(scratch)?;
        let folder = tempfile::tempdir_in(scratch)?.keep().try_into()?;
        let mut store = Store { entries: Self::new(), folder, files: 0, bytes: 0 };
        let file = BufReader::with_capacity(1 << 16, fs_err::File::open(path)?);
        match magic.as_slice() {
            b"PK" => store.zip(file),
            b"\x1f\x8b" => store.tgz(file),
            _ => bail!("`{path}` is not a zip or a gzipped tar; check that it is the right file and is whole"),
        }
        .with_context(|| format!("cannot read `{path}`"))?;
        Ok(store.entries)
    }
}

struct Store {
    entries: Entries,
    folder: Utf8PathBuf,
    files: usize,
    bytes: u64,
}

impl Store {
    fn zip(&mut self, file: BufReader<fs_err::File>) -> Result<()> {
        let mut zip = ::zip::ZipArchive::new(file)?;
        self.admit(zip.len(), zip.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX))?;
        for index in 0..zip.len() {
            let member = zip.by_index(index)?;
            let (name, size) = (member.name()?.into_owned(), member.size());
            if member.is_symlink() {
                self.link(&name, &io::read_to_string(member.take(MAX_LINK_BYTES))?)?;
            } else if !member.is_dir() {
                self.file(&name, size, member)?;
            }
        }
        Ok(())
    }

    fn tgz(&mut self, file: BufReader<fs_err::File>) -> Result<()> {
        for member in tar::Archive::new(flate2::bufread::MultiGzDecoder::new(file)).entries()? {
            let member = member?;
            let name = String::from_utf8(member.path_bytes().into_owned())?;
            let target = String::from_utf8(member.link_name_bytes().unwrap_or_default().into_owned())?;
            match member.header().entry_type() {
                EntryType::Regular | EntryType::GNUSparse => self.file(&name, member.size(), member)?,
                EntryType::Symlink => self.link(&name, &target)?,
                EntryType::Link => {
                    let first = self.entries.get(&target).with_context(|| format!("`{name}` links to no file"))?;
                    self.add(&name, first.clone())?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn file(&mut self, name: &str, size: u64, mut bytes: impl Read) -> Result<()> {
        self.bytes = self.bytes.saturating_add(size);
        let file = self.folder.join(self.files.to_string());
        self.add(name, Content::File(file.clone()))?;
        let mut out = io::BufWriter::with_capacity(1 << 16, fs_err::File::create(file)?);
        let copied = io::copy(&mut bytes.by_ref().take(size + 1), &mut out)?;
        ensure!(copied == size, "`{name}` does not have the size that its header states; fetch the archive again");
        Ok(io::Write::flush(&mut out)?)
    }

    fn link(&mut self, name: &str, target: &str) -> Result<()> {
        let depth = rel(name)?.as_str().split('/').count();
        self.add(name, link_within(name, target.into(), depth)?)
    }

    fn add(&mut self, name: &str, content: Content) -> Result<()> {
        self.files += 1;
        self.admit(self.files, self.bytes)?;
        self.entries.add(rel(name)?, content)
    }

    fn admit(&self, files: usize, bytes: u64) -> Result<()> {
        ensure!(
            files <= MAX_FILES && bytes <= MAX_BYTES,
            "it is past the limit of {MAX_FILES} files or {}; unpack it and name the folder",
            text::size(MAX_BYTES)
        );
        Ok(())
    }
}
