//! Reads ELF, PE, Mach-O, `ar` and PDB files, and renames the libraries among them, without any outside tool.
//!
//! The readers load only the tables, so a large library costs little memory. Only a signed one is read whole.

mod ar;
pub mod cxx_names;
mod details;
pub mod edit;
pub mod elf;
mod export_pattern;
pub mod macho;
mod model;
mod names;
mod pdb;
pub mod pe;
pub mod static_library;

use std::io::{Cursor, Read, Seek};

use anyhow::{Context, Result, anyhow, ensure};
use camino::Utf8Path;
use object::{ReadCache, ReadRef};

pub use self::{details::Seal, export_pattern::ExportPatterns, model::*, names::Names};

/// How many of a file's first bytes [`sniff`] wants.
pub const HEAD: usize = 64;

/// Reads a file that must be a binary.
pub fn read_file(path: &Utf8Path) -> Result<Binary> {
    read(fs_err::File::open(path)?)
        .with_context(|| format!("`{path}` is damaged"))?
        .with_context(|| format!("`{path}` is not an ELF, PE, Mach-O, `ar` or PDB file; name a library or a program"))
}

/// As [`read`].
pub fn read_bytes(bytes: &[u8]) -> Result<Option<Binary>> {
    read(Cursor::new(bytes))
}

/// `None` for content that is not a binary; an error for a binary that is truncated or corrupt.
pub fn read(source: impl Read + Seek) -> Result<Option<Binary>> {
    let cache = ReadCache::new(source);
    let data = cache.range(0, length(&cache)?);
    let head = bytes(data, 0, length(data)?.min(HEAD as u64), "the header")?;
    let Some(format) = sniff(head) else { return Ok(None) };
    let mut slices = match format {
        Format::Elf => vec![elf::read(data)?],
        Format::Pe if !pe::has_header(data) => return Ok(None),
        Format::Pe => vec![pe::read(data)?],
        Format::Macho => vec![macho::read(data)?],
        Format::MachoFat => macho::read_fat(data, |offset, size| cache.range(offset, size))?,
        Format::Ar | Format::CoffImportLib | Format::CoffStaticLib => return ar::read(data).map(Some),
        Format::Pdb => vec![pdb::read(data)?],
        Format::LfsPointer => Vec::new(),
    };
    // The cache keeps all that it reads, so the whole file is hashed without it.
    let mut source = cache.into_inner();
    for slice in &mut slices {
        if let Some(place) = slice.macho.signature {
            slice.seal = macho::seal::check(&mut source, place);
        } else if let Some(place) = &slice.pe.signature {
            slice.seal = pe::authenticode::check(&mut source, place);
        }
    }
    Ok(Some(Binary { format, slices }))
}

/// The format that a file's first bytes announce. Every archive is [`Format::Ar`] until it is read.
pub fn sniff(head: &[u8]) -> Option<Format> {
    Some(match head {
        [0x7f, b'E', b'L', b'F', ..] => Format::Elf,
        [b'M', b'Z', ..] => Format::Pe,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => Format::Macho,
        // A Java class has the same magic number. Its version, 45 or more, stands where the slice count does.
        [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 0..20, ..] => Format::MachoFat,
        _ if head.starts_with(ar::MAGIC) => Format::Ar,
        _ if head.starts_with(pdb::MAGIC) => Format::Pdb,
        _ if head.starts_with(b"version https://git-lfs") => Format::LfsPointer,
        _ => return None,
    })
}

fn length<'a>(data: impl ReadRef<'a>) -> Result<u64> {
    data.len().map_err(|()| anyhow!("its length cannot be read"))
}

fn bytes<'a>(data: impl ReadRef<'a>, offset: u64, size: u64, what: &str) -> Result<&'a [u8]> {
    within(data, (offset, size), what)?;
    data.read_bytes_at(offset, size).map_err(|()| anyhow!("{what} cannot be read"))
}

/// Fails if the file is too short for something that its headers describe.
fn within<'a>(data: impl ReadRef<'a>, (offset, size): (u64, u64), what: &str) -> Result<()> {
    let (end, length) = (offset.saturating_add(size), length(data)?);
    ensure!(size == 0 || end <= length, "{what} ends at byte {end}, but there are only {length}");
    Ok(())
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_java_class_and_text_that_begins_with_mz_are_not_binaries() {
        assert_eq!(sniff(b"\xca\xfe\xba\xbe\0\0\0\x02"), Some(Format::MachoFat));
        assert_eq!(sniff(b"\xca\xfe\xba\xbe\0\0\0\x34"), None);
        assert!(read_bytes(b"MZ is a country code").unwrap().is_none());
    }
}
