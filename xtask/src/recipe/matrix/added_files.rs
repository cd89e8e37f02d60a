//! Reads the files that a patch's `add` names.

use std::{collections::BTreeSet, io::Read};

use anyhow::{Result, anyhow, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::{Add, line_ends};
use crate::util::{
    files::{self, RelPath},
    text,
};

/// For all of one patch's files, which are held in memory.
const MAX_BYTES: u64 = 16_000_000;
const MAX_FILES: usize = 10_000;

/// One file that a patch puts into the source.
#[derive(Debug, Clone)]
pub struct AddedFile {
    /// Where it is kept, beside the patch.
    pub file: Utf8PathBuf,
    /// Where it goes in the source.
    pub to: RelPath,
    pub bytes: Vec<u8>,
    pub overwrite: bool,
    verbatim: bool,
}

impl AddedFile {
    /// What it would be if its file held these bytes.
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { bytes: if self.verbatim { bytes } else { clean(bytes) }, ..self.clone() }
    }

    /// Known by content, since a checkout on Windows has no modes and must give the same source.
    pub fn is_script(&self) -> bool {
        self.bytes.starts_with(b"#!")
    }
}

/// Text loses what an editor or a checkout on Windows may have given it. Anything else stays as it is.
fn clean(bytes: Vec<u8>) -> Vec<u8> {
    let Some(text) = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0')) else { return bytes };
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).as_bytes();
    if line_ends::is_crlf(text) { line_ends::to_lf(text) } else { text.to_vec() }
}

/// Gathers one patch's files, within the limits.
#[derive(Default)]
pub(super) struct Reader {
    pub files: Vec<AddedFile>,
    /// In lower case, as Windows and macOS compare them.
    destinations: BTreeSet<String>,
    bytes_read: u64,
}

impl Reader {
    /// `folder` is that of the patch's YAML file.
    pub fn read(&mut self, add: &Add, folder: &Utf8Path) -> Result<()> {
        let from = add.from.under(folder);
        ensure!(from.exists(), "there is no `{from}`; name a file or a folder beside the patch");
        if !from.is_dir() {
            let to = add.to.as_ref().map_or(add.from.file_name(), RelPath::as_str);
            return self.read_file(&from, to, add);
        }
        let count_before = self.files.len();
        for entry in walkdir::WalkDir::new(&from).sort_by_file_name() {
            let entry = entry?;
            let file = <&Utf8Path>::try_from(entry.path())?;
            ensure!(!entry.path_is_symlink(), is_no_file(file));
            let inside: Vec<&str> = file.strip_prefix(&from)?.iter().collect();
            let inside = inside.join("/");
            if !entry.file_type().is_dir() && !files::is_clutter(&inside) {
                let to = add.to.as_ref().map_or(inside.clone(), |to| format!("{to}/{inside}"));
                self.read_file(file, &to, add)?;
            }
        }
        ensure!(self.files.len() > count_before, "`{from}` has no files; put some there, or remove this item");
        Ok(())
    }

    fn read_file(&mut self, file: &Utf8Path, to: &str, add: &Add) -> Result<()> {
        ensure!(fs_err::symlink_metadata(file)?.is_file(), is_no_file(file));
        ensure!(self.files.len() < MAX_FILES, "the patch adds more than the limit of {MAX_FILES} files; add fewer");
        let to: RelPath = to.parse().map_err(|why| anyhow!("cannot add `{file}`: {why}"))?;
        let is_first = self.destinations.insert(to.as_str().to_lowercase());
        ensure!(is_first, "the patch adds `{to}` twice, letter case aside; remove one");

        let mut bytes = Vec::new();
        self.bytes_read += fs_err::File::open(file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64;
        ensure!(
            self.bytes_read <= MAX_BYTES,
            "with `{file}`, the patch adds more than the limit of {}; add less",
            text::size(MAX_BYTES)
        );
        let Add { overwrite, verbatim, .. } = *add;
        let empty = AddedFile { file: file.to_owned(), to, bytes: Vec::new(), overwrite, verbatim };
        self.files.push(empty.with_bytes(bytes));
        Ok(())
    }
}

fn is_no_file(path: &Utf8Path) -> String {
    format!("`{path}` is a link or a special file, which not every host can check out; put a plain copy in its place")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_is_cleaned() {
        assert_eq!(clean("\u{feff}a\r\nb\r\n".into()), b"a\nb\n");
        for other in [&b"a\r\nb\n"[..], b"\xef\xbb\xbf\0\r\n", b"\xff\r\n", b""] {
            assert_eq!(clean(other.to_vec()), other);
        }
    }
}
