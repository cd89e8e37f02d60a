//! Turns built libraries into what users download: a target's archive, its symbols, and bundles of several targets.
//!
//! Each is first laid out as a list of entries, and then written as an archive that is the same bytes on every host.

pub(crate) mod aar;
mod apple;
mod assemble;
pub(crate) mod bundle;
mod consumers;
pub(crate) mod debug;
pub(crate) mod dll;
pub mod framework;
pub(crate) mod header_check;
pub mod headers;
mod libraries;
pub(crate) mod notices;
pub(crate) mod rename;
pub(crate) mod sign;

use std::io::{BufWriter, Seek};

use anyhow::{Context, Result};
use camino::Utf8Path;

pub(crate) use self::assemble::{Packaged, assemble_with, license_file};
pub use self::{
    assemble::{Assembled, Inputs, assemble},
    libraries::bare_name,
    notices::NOTICES,
};
pub use crate::released::once_in_package::*;
use crate::{
    store::dist::Asset,
    util::{digest::Hashing, files},
};

const BUFFER_BYTES: usize = 64 * 1024;

/// Writes the whole archive or nothing. The file's name chooses the container.
pub fn write(entries: &Entries, path: &Utf8Path) -> Result<Asset> {
    let container = Container::of(path)?;
    let name = path.file_name().with_context(|| format!("`{path}` has no file name"))?.to_owned();
    files::write_with(path, |file| {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, Hashing::new(file));
        container.write(entries, &mut out)?;
        let (file, sha256) = out.into_inner().map_err(|error| error.into_error())?.finish();
        Ok(Asset { name, sha256, size: file.stream_position()? })
    })
}
