//! What a path in a tree holds: in full, or as a fingerprint.

use std::{
    collections::BTreeMap,
    fs::Metadata,
    io::{self, BufReader, Read, Write},
};

use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::{
    recipe::matrix::{AddedFile, line_ends},
    util::digest::{Hashing, Sha256},
};

const BUFFER_BYTES: usize = 64 * 1024;

/// Every file and link of a tree, by its `/`-separated path. Folders are implied.
pub type Listing = BTreeMap<String, Fingerprint>;

/// Tells one content from another. A link is known by its target.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fingerprint {
    File(Sha256),
    /// A file that may be run.
    Program(Sha256),
    Link(String),
}

impl Fingerprint {
    pub fn of_path(path: &Utf8Path) -> Result<Self> {
        let metadata = fs_err::symlink_metadata(path)?;
        if metadata.is_symlink() {
            return Ok(Self::Link(link_target(path)?));
        }
        Ok(Self::file(Sha256::of_file(path)?, Mode::of(&metadata)))
    }

    pub fn file(sha256: Sha256, mode: Mode) -> Self {
        match mode {
            Mode::Plain => Self::File(sha256),
            Mode::Executable => Self::Program(sha256),
        }
    }

    pub fn sha256(&self) -> Sha256 {
        match self {
            Self::File(sha256) | Self::Program(sha256) => *sha256,
            Self::Link(target) => Sha256::of(target),
        }
    }

    pub fn mode(&self) -> Mode {
        if matches!(self, Self::Program(_)) { Mode::Executable } else { Mode::Plain }
    }
}

impl PartialEq for Fingerprint {
    /// Windows has no executable bit, and may hold a link as a file of its target's name.
    fn eq(&self, other: &Self) -> bool {
        let same_kind = std::mem::discriminant(self) == std::mem::discriminant(other);
        (same_kind || cfg!(windows)) && self.sha256() == other.sha256()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Executable,
}

impl Mode {
    pub fn from_bits(bits: u32) -> Self {
        let owner_may_run = bits & 0o100 != 0;
        if owner_may_run { Self::Executable } else { Self::Plain }
    }

    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        Self::from_bits(std::os::unix::fs::MetadataExt::mode(metadata))
    }

    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Self {
        Self::Plain
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    File(Vec<u8>, Mode),
    Link(String),
}

impl Content {
    /// `None` where there is no file or link.
    pub fn read(path: &Utf8Path) -> Result<Option<Self>> {
        Ok(match path.symlink_metadata() {
            Ok(metadata) if metadata.is_symlink() => Some(Self::Link(link_target(path)?)),
            Ok(metadata) if metadata.is_file() => Some(Self::File(fs_err::read(path)?, Mode::of(&metadata))),
            _ => None,
        })
    }

    /// Writes to a path that is free, making its folder.
    pub fn write(&self, path: &Utf8Path) -> Result<()> {
        make_parent(path)?;
        match self {
            Self::File(bytes, mode) => Ok(create(path, *mode)?.write_all(bytes)?),
            Self::Link(target) => make_link(target, path),
        }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::File(bytes, mode) => Fingerprint::file(Sha256::of(bytes), *mode),
            Self::Link(target) => Fingerprint::Link(target.clone()),
        }
    }

    /// `None` for a link.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::File(bytes, _) => Some(bytes),
            Self::Link(_) => None,
        }
    }

    /// Whether this is text in which every line ends as on Windows.
    pub fn is_crlf(&self) -> bool {
        self.bytes().is_some_and(line_ends::is_crlf)
    }

    /// Gives a file that has CRLF throughout LF instead. Anything else stays as it is.
    pub fn with_lf(self) -> Self {
        match self {
            Self::File(bytes, mode) if line_ends::is_crlf(&bytes) => Self::File(line_ends::to_lf(&bytes), mode),
            other => other,
        }
    }

    /// Gives text that has LF throughout CRLF instead. Anything else stays as it is.
    pub fn with_crlf(self) -> Self {
        match self {
            Self::File(bytes, mode) if !bytes.contains(&0) && !line_ends::has_crlf(&bytes) => {
                Self::File(line_ends::to_crlf(&bytes), mode)
            }
            other => other,
        }
    }
}

impl From<&AddedFile> for Content {
    fn from(added: &AddedFile) -> Self {
        Self::File(added.bytes.clone(), if added.is_script() { Mode::Executable } else { Mode::Plain })
    }
}

pub fn make_parent(path: &Utf8Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)
}

/// Streams into a new file, whose folder exists.
pub fn write_from(reader: &mut dyn Read, path: &Utf8Path, mode: Mode) -> Result<Fingerprint> {
    let mut file = Hashing::new(create(path, mode)?);
    io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, reader), &mut file)?;
    let (_, sha256) = file.finish();
    Ok(Fingerprint::file(sha256, mode))
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create(path: &Utf8Path, mode: Mode) -> io::Result<fs_err::File> {
    let mut options = fs_err::OpenOptions::new();
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(&mut options, if mode == Mode::Executable { 0o755 } else { 0o644 });
    options.write(true).create_new(true).open(path)
}

pub fn link_target(path: &Utf8Path) -> Result<String> {
    let target = camino::Utf8PathBuf::try_from(fs_err::read_link(path)?)?;
    Ok(target.as_str().replace(std::path::MAIN_SEPARATOR, "/"))
}

#[cfg(unix)]
pub fn make_link(target: &str, path: &Utf8Path) -> Result<()> {
    Ok(fs_err::os::unix::fs::symlink(target, path)?)
}

/// Without the right to make links, this writes the target's name into a file, as git does.
#[cfg(windows)]
pub fn make_link(target: &str, path: &Utf8Path) -> Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let native = target.replace('/', "\\");
    let is_folder = path.with_file_name(&native).is_dir();
    let made = if is_folder { symlink_dir(&native, path) } else { symlink_file(&native, path) };
    Ok(made.or_else(|_| create(path, Mode::Plain)?.write_all(target.as_bytes()))?)
}

/// `a` and `a/b`, for `a/b/c`.
pub fn folders_of(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
