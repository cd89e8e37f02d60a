//! Environment variables. An empty one counts as unset, since that is how a workflow passes a value that it lacks.

use std::ffi::OsString;

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::util::error::usage;

pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// A variable that must be Unicode.
pub fn text(name: &str) -> Result<Option<String>> {
    let not_unicode = |_| usage(format!("{name} is not Unicode text; correct it or unset it"));
    variable(name).map(|value| value.into_string().map_err(not_unicode)).transpose()
}

/// The system's folder for temporary files.
pub fn temporary_folder() -> Result<Utf8PathBuf> {
    // The standard library takes an empty TMPDIR for the current folder.
    let folder = std::env::temp_dir();
    Ok(if folder.as_os_str().is_empty() { "/tmp".into() } else { folder.try_into()? })
}
