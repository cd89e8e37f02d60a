//! `pack`: writes any folder as a reproducible archive.

use anyhow::Result;
use camino::Utf8Path;

use crate::{
    formats::archive::{Content, Entries},
    package,
    store::dist::Asset,
    util::{error::usage, files},
};

/// Returns the archive, and how many files it holds.
pub fn pack(folder: &Utf8Path, archive: &Utf8Path) -> Result<(Asset, usize)> {
    let entries = entries(folder, archive)?;
    Ok((package::write(&entries, archive)?, entries.len()))
}

/// The paths that [`pack`] would put in the archive.
pub fn members(folder: &Utf8Path, archive: &Utf8Path) -> Result<Vec<String>> {
    Ok(entries(folder, archive)?.iter().map(|(path, _)| path.to_string()).collect())
}

fn entries(folder: &Utf8Path, archive: &Utf8Path) -> Result<Entries> {
    let mut entries = Entries::of_folder(&folder.canonicalize_utf8()?)?;
    // An archive that is written into the folder that it packs must leave out what an earlier run wrote.
    let earlier_archive = archive.canonicalize_utf8().ok().map(Content::File);
    entries.retain(|path, content| {
        Some(content) != earlier_archive.as_ref() && !path.file_name().starts_with(files::UNFINISHED)
    });
    if entries.is_empty() {
        return Err(usage(format!("`{folder}` is empty; name a folder that has files in it")));
    }
    Ok(entries)
}
