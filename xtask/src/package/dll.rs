//! Prepares a DLL for packaging: new names inside it, and an import library if the build made none.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    formats::{
        archive::{Content, rel},
        binary::{
            self, Format,
            edit::Renames,
            pe::{
                self,
                rename::{self, Renamed},
            },
        },
    },
    util::progress::Silent,
};

/// A copy, in `scratch`, of a DLL or an import library with the new names in it. `name` is its old file name.
pub fn rename(
    file: &Content,
    name: &str,
    renames: &Renames,
    scratch: &Utf8Path,
    warn: &mut dyn FnMut(String),
) -> Result<Content> {
    let (content, renamed) = renamed_copy(file, name, renames, scratch)?;
    warn_of_dropped_signature(&renamed, warn);
    Ok(content)
}

/// As [`rename`], for a DLL that is loaded but never linked.
///
/// The loader ignores the name that a DLL gives itself, so that name alone is not worth a signature.
pub fn rename_plugin(
    file: &Content,
    name: &str,
    renames: &Renames,
    scratch: &Utf8Path,
    warn: &mut dyn FnMut(String),
) -> Result<Content> {
    let (content, renamed) = renamed_copy(file, name, renames, scratch)?;
    if renamed.changes.dropped_signature && renamed.changes.references().next().is_none() {
        return Ok(file.clone());
    }
    warn_of_dropped_signature(&renamed, warn);
    Ok(content)
}

fn renamed_copy(file: &Content, name: &str, renames: &Renames, scratch: &Utf8Path) -> Result<(Content, Renamed)> {
    let Content::File(input) = file else { bail!("`{name}` must be a file to be renamed") };
    fs_err::create_dir_all(scratch)?;
    let out = Utf8PathBuf::try_from(tempfile::tempdir_in(scratch)?.keep())?;
    let files = [(rel(name)?, input.clone())];
    let renames = rename::Renames::new(renames.clone())?;
    let renamed = rename::rename_files(&files, &renames, &out, &Silent)?.remove(0);
    Ok((Content::File(renamed.to.under(&out)), renamed))
}

fn warn_of_dropped_signature(Renamed { from, to, changes }: &Renamed, warn: &mut dyn FnMut(String)) {
    if changes.dropped_signature {
        warn(format!("renaming dropped the signature of `{from}`; sign `{to}` again, with `signing` in the matrix"));
    }
}

/// An import library that asks for the exports of `dll` from the file `name`. `None` if it is not a DLL.
pub fn import_library(dll: &Utf8Path, name: &str) -> Result<Option<Content>> {
    let Ok(Some(binary)) = binary::read(fs_err::File::open(dll)?) else { return Ok(None) };
    match (binary.format, binary.slices.first()) {
        (Format::Pe, Some(slice)) => Ok(Some(pe::import_library::write(slice, name)?.into())),
        _ => Ok(None),
    }
}
