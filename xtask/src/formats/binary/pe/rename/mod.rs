//! Gives Windows DLLs new names of any length, and updates the files that refer to them.

mod exports;
mod image;
mod import_library;
mod names;

use std::{
    collections::HashMap,
    io::{self, Read, Seek},
};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

pub use self::names::Renames;
use crate::util::{
    files::{self, Batch, RelPath, Scratch},
    progress::Progress,
};

/// What was changed inside one file. DLLs are listed by their old names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    /// The DLL's own name in its export table.
    pub export_name: bool,
    pub imports: Vec<String>,
    pub delay_imports: Vec<String>,
    /// DLLs to which it forwards exports.
    pub forwards: Vec<String>,
    /// DLLs that this import library stands for.
    pub import_library: Vec<String>,
    pub dropped_signature: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Every DLL that the file refers to and that was renamed.
    pub fn references(&self) -> impl Iterator<Item = &String> {
        [&self.imports, &self.delay_imports, &self.forwards, &self.import_library].into_iter().flatten()
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Renamed {
    pub from: RelPath,
    pub to: RelPath,
    #[serde(flatten)]
    pub changes: Changes,
}

/// Writes a set of files, each given by its path in the set and on disk, under `out`: all of them, or none.
///
/// A renamed DLL gets its new file name, and so does an import library that is named after it.
pub fn rename_files(
    files: &[(RelPath, Utf8PathBuf)],
    renames: &Renames,
    out: &Utf8Path,
    progress: &dyn Progress,
) -> Result<Vec<Renamed>> {
    let scratch = Scratch::within(out)?;
    let staged = |index: usize| scratch.path().join(index.to_string());
    let mut taken: HashMap<String, &RelPath> = HashMap::new();
    let mut results = Vec::new();
    for (index, (from, input)) in files.iter().enumerate() {
        let changes = rewrite(from.file_name(), input, &staged(index), renames)?;
        let to = renames.path_of(from, &changes)?;
        if let Some(other) = taken.insert(to.as_str().to_lowercase(), from) {
            bail!("`{other}` and `{from}` would both be `{to}`, as Windows ignores case; choose another name");
        }
        results.push(Renamed { from: from.clone(), to, changes });
    }
    let mut batch = Batch::default();
    for (index, Renamed { to, .. }) in results.iter().enumerate() {
        batch.move_in(&staged(index), &to.under(out))?;
    }
    batch.commit()?;
    for Renamed { from, to, changes } in &results {
        if changes.dropped_signature {
            progress.warn(&format!("dropped the signature of `{from}`, which any change breaks; sign `{to}` again"));
        }
    }
    Ok(results)
}

/// Writes one file with the new names in it. What is neither a PE file nor an import library is copied.
pub fn rewrite(name: &str, input: &Utf8Path, output: &Utf8Path, renames: &Renames) -> Result<Changes> {
    let mut file = fs_err::File::open(input)?.into_file();
    let mut start = Vec::new();
    (&mut file).take(8).read_to_end(&mut start)?;
    let failed = || format!("cannot put the new names in `{input}`");
    let changes = if let Some((splice, changes)) = image::edit(&file, name, renames).with_context(failed)? {
        files::write_with(output, |out| splice.write(&mut file, out))?;
        changes
    } else if start == object::archive::MAGIC
        && let Some((bytes, dlls)) = import_library::edit(&file, renames).with_context(failed)?
    {
        files::write(output, bytes)?;
        Changes { import_library: dlls, ..Changes::default() }
    } else {
        file.rewind()?;
        files::write_with(output, |out| Ok(io::copy(&mut file, out)?))?;
        Changes::default()
    };
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = file.metadata()?.permissions().mode() & 0o777 | 0o200;
        fs_err::set_permissions(output, PermissionsExt::from_mode(mode))?;
    }
    Ok(changes)
}
