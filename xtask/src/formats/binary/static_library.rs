//! Joins static libraries into one.

use std::{collections::BTreeSet, io::BufWriter};

use anyhow::{Context, Result};
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use camino::{Utf8Path, Utf8PathBuf};
use object::{
    FileKind, Object, ObjectSection, ObjectSymbol, SectionKind,
    pe::{AnonObjectHeaderBigobj, ImageFileHeader},
    read::{
        archive::{self, ArchiveFile},
        coff::{CoffFile, CoffHeader},
    },
};

use super::text;
use crate::util::files;

/// Writes every object of `archives`, in their order, with a new index and with no times or owners.
pub fn merge(archives: &[Utf8PathBuf], merged: &Utf8Path) -> Result<()> {
    let contents = archives.iter().map(fs_err::read).collect::<Result<Vec<_>, _>>()?;
    let (mut members, mut kind) = (Vec::new(), ArchiveKind::Gnu);
    for (path, content) in archives.iter().zip(&contents) {
        let unreadable = || format!("`{path}` is not a static library that holds its own objects");
        let archive = ArchiveFile::parse(content.as_slice()).with_context(unreadable)?;
        anyhow::ensure!(!archive.is_thin(), unreadable());
        match archive.kind() {
            archive::ArchiveKind::Bsd | archive::ArchiveKind::Bsd64 => kind = ArchiveKind::Darwin,
            archive::ArchiveKind::Coff => kind = ArchiveKind::Coff,
            _ => {}
        }
        for member in archive.members() {
            let member = member.with_context(unreadable)?;
            let object = member.data(content.as_slice()).with_context(unreadable)?;
            // Objects of two libraries may share a name, and `ar x` would then keep only one.
            let name = text(member.name());
            let name = format!("{}-{}", members.len(), name.rsplit(['/', '\\']).next().unwrap_or_default());
            members.push(NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, name));
        }
    }
    write(&members, kind, merged)
}

/// Writes a static library of ELF objects, each with its name.
pub fn write_gnu(objects: &[(String, Vec<u8>)], library: &Utf8Path) -> Result<()> {
    let members = objects
        .iter()
        .map(|(name, bytes)| NewArchiveMember::new(bytes.as_slice(), &DEFAULT_OBJECT_READER, name.clone()));
    write(&Vec::from_iter(members), ArchiveKind::Gnu, library)
}

fn write(members: &[NewArchiveMember<'_>], kind: ArchiveKind, library: &Utf8Path) -> Result<()> {
    let (is_thin, is_arm64ec) = (false, None);
    files::write_with(library, |file| {
        let mut out = BufWriter::new(file);
        write_archive_to_stream(&mut out, members, kind, is_thin, is_arm64ec)?;
        Ok(std::io::Write::flush(&mut out)?)
    })
}

/// The symbols of a Windows static library that are not functions, which a `.def` file must mark.
pub fn windows_variables(archive: &Utf8Path) -> Result<BTreeSet<String>> {
    let content = fs_err::read(archive)?;
    let mut variables = BTreeSet::new();
    for member in ArchiveFile::parse(content.as_slice())?.members() {
        let object = member?.data(content.as_slice())?;
        match FileKind::parse(object) {
            Ok(FileKind::Coff) => variables.extend(variables_of::<ImageFileHeader>(object)?),
            Ok(FileKind::CoffBig) => variables.extend(variables_of::<AnonObjectHeaderBigobj>(object)?),
            _ => {}
        }
    }
    Ok(variables)
}

fn variables_of<Header: CoffHeader>(object: &[u8]) -> Result<Vec<String>> {
    let file = CoffFile::<_, Header>::parse(object)?;
    let mut names = Vec::new();
    for symbol in file.symbols().filter(ObjectSymbol::is_global) {
        let section = symbol.section_index().map(|index| file.section_by_index(index)).transpose()?;
        if symbol.is_common() || section.is_some_and(|section| section.kind() != SectionKind::Text) {
            names.push(text(symbol.name_bytes()?));
        }
    }
    Ok(names)
}
