//! The sorted list from which every archive is written.

use std::{
    collections::BTreeMap,
    fmt,
    io::{self, BufRead, BufReader, Read},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    formats::binary::{self, Binary},
    util::files::{self, RelPath},
};

/// What goes into an archive, by path. It holds no times, owners or modes.
#[derive(Debug, Clone, Default)]
pub struct Entries(BTreeMap<RelPath, Content>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// A file that is read when the archive is written.
    File(Utf8PathBuf),
    Bytes(Arc<Vec<u8>>),
    /// A symbolic link to a relative path, spelt with `/`.
    Link(String),
    EmptyFolder,
}

impl Entries {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add_file(&mut self, path: RelPath, file: &Utf8Path) -> Result<()> {
        self.add(path, Content::File(file.to_owned()))
    }

    pub fn add_bytes(&mut self, path: RelPath, bytes: Vec<u8>) -> Result<()> {
        self.add(path, bytes.into())
    }

    /// Adds all that is in `folder`, under `path`.
    pub fn add_folder(&mut self, path: RelPath, folder: &Utf8Path) -> Result<()> {
        self.add_all(&path, Self::of_folder(folder)?)
    }

    /// Adds `others` under `path`.
    pub fn add_all(&mut self, path: &RelPath, others: Self) -> Result<()> {
        others.0.into_iter().try_for_each(|(inner, content)| self.add(rel(format!("{path}/{inner}"))?, content))
    }

    /// Adding the same content twice is harmless. Any other clash is an error.
    pub fn add(&mut self, path: RelPath, content: Content) -> Result<()> {
        if let Some(present) = self.0.get(&path) {
            ensure!(*present == content, "`{path}` would come from both {present} and {content}; rename one of them");
            return Ok(());
        }
        self.check_parents(&path, &content)?;
        match self.first_inside(&path)? {
            None => {
                self.0.insert(path, content);
            }
            // The folder is there already, and is not empty.
            Some(_) if content == Content::EmptyFolder => {}
            Some(file) => bail!("`{path}` would be both {content} and the folder of {file}; rename one of them"),
        }
        Ok(())
    }

    /// Fails if a folder above `path` is a file. One that was empty loses its entry, as it is about to be filled.
    fn check_parents(&mut self, path: &RelPath, content: &Content) -> Result<()> {
        for (end, _) in path.as_str().match_indices('/') {
            let folder = rel(&path.as_str()[..end])?;
            match self.0.get(&folder) {
                Some(Content::EmptyFolder) => {
                    self.0.remove(&folder);
                }
                Some(file) => bail!("`{folder}` would be both {file} and the folder of {content}; rename one of them"),
                None => {}
            }
        }
        Ok(())
    }

    fn first_inside(&self, folder: &RelPath) -> Result<Option<&Content>> {
        // `\u{1}` sorts before every character that a name can begin with.
        let lowest_path = rel(format!("{folder}/\u{1}"))?;
        let next = self.0.range(lowest_path..).next();
        Ok(next.filter(|(path, _)| inside(path, folder.as_str()).is_some()).map(|(_, content)| content))
    }

    /// All that is in `folder`. A link stays a link, and must not leave the folder.
    pub fn of_folder(folder: &Utf8Path) -> Result<Self> {
        let mut entries = Self::new();
        for found in walkdir::WalkDir::new(folder).min_depth(1) {
            let found = found.with_context(|| format!("cannot list `{folder}`"))?;
            let file = Utf8Path::from_path(found.path())
                .with_context(|| format!("the name of `{}` is not Unicode; rename it", found.path().display()))?;
            let relative = file.strip_prefix(folder)?;
            let path = rel(relative).with_context(|| format!("cannot pack `{file}`"))?;
            ensure!(
                path.as_str().split('/').count() == relative.components().count(),
                "the name of `{file}` has a backslash, which archives read as a folder; rename it"
            );
            let content = match found.file_type() {
                kind if kind.is_file() => Content::File(file.to_owned()),
                kind if kind.is_dir() => Content::EmptyFolder,
                kind if kind.is_symlink() => link_within(&path, file.read_link_utf8()?.as_str())
                    .with_context(|| format!("cannot pack `{folder}`"))?,
                _ => bail!("`{file}` is not a file, a folder or a link; move it out of `{folder}`"),
            };
            entries.add(path, content)?;
        }
        Ok(entries)
    }

    /// The entries inside `folder`, with paths from there.
    pub fn within(&self, folder: &str) -> Self {
        let stripped =
            |(path, content): (&RelPath, &Content)| Some((inside(path, folder)?.parse().ok()?, content.clone()));
        Self(self.0.iter().filter_map(stripped).collect())
    }

    pub fn get(&self, path: &str) -> Option<&Content> {
        self.0.get(&path.parse().ok()?)
    }

    /// What is at `path`, or at the end of the links that begin there.
    pub fn follow(&self, path: &RelPath) -> Option<&Content> {
        const MAX_LINKS: usize = 8;
        let mut path = Utf8PathBuf::from(path.as_str());
        for _ in 0..MAX_LINKS {
            match self.get(path.as_str())? {
                Content::Link(target) => path = files::plain(&path.with_file_name(target)),
                content => return Some(content),
            }
        }
        None
    }

    /// Adds an entry in place of any that has its path.
    pub fn replace(&mut self, path: RelPath, content: Content) -> Result<()> {
        self.0.remove(&path);
        self.add(path, content)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&RelPath, &Content) -> bool) {
        self.0.retain(|path, content| keep(path, content));
    }

    /// In the order in which they are written.
    pub fn iter(&self) -> impl Iterator<Item = (&RelPath, &Content)> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A path in an archive.
pub fn rel(path: impl AsRef<str>) -> Result<RelPath> {
    path.as_ref().parse().map_err(|message: String| anyhow!(message))
}

fn inside<'a>(path: &'a RelPath, folder: &str) -> Option<&'a str> {
    path.as_str().strip_prefix(folder)?.strip_prefix('/')
}

/// The content of a link at `path`, which must not lead out of the archive.
pub(super) fn link_within(path: &RelPath, target: &str) -> Result<Content> {
    ensure!(
        files::link_stays_inside(path.as_str(), target),
        "`{path}` links to `{target}`, which may lie outside the folder; put a copy or a direct, relative link there"
    );
    let names: Vec<&str> = Utf8Path::new(target).iter().filter(|name| *name != ".").collect();
    Ok(Content::Link(if names.is_empty() { ".".to_owned() } else { names.join("/") }))
}

/// An entry's bytes, ready to be copied.
pub struct Opened<'a> {
    /// The Unix file type and permissions.
    pub mode: u32,
    pub size: u64,
    pub reader: Box<dyn BufRead + 'a>,
}

impl Content {
    pub fn read(&self) -> Result<Vec<u8>> {
        let mut opened = self.open()?;
        let mut bytes = Vec::with_capacity(opened.size.try_into()?);
        opened.reader.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// `None` unless it is a binary.
    pub fn binary(&self) -> Result<Option<Binary>> {
        match self {
            Self::File(file) => binary::read(fs_err::File::open(file)?),
            Self::Bytes(bytes) => binary::read_bytes(bytes),
            Self::Link(_) | Self::EmptyFolder => Ok(None),
        }
    }

    /// The mode follows from the first bytes, since Windows has no execute bit and a umask varies.
    pub fn open(&self) -> Result<Opened<'_>> {
        const RUNNABLE: [&[u8]; 6] =
            [b"\x7fELF", b"MZ", b"#!", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
        let (size, mut reader): (u64, Box<dyn BufRead>) = match self {
            Self::Bytes(bytes) => (bytes.len() as u64, Box::new(bytes.as_slice())),
            Self::File(path) => {
                let file = fs_err::File::open(path)?;
                let size = file.metadata()?.len();
                (size, Box::new(BufReader::with_capacity(1 << 17, FixedSizeFile { file, left: size })))
            }
            Self::Link(target) => {
                return Ok(Opened { mode: 0o120_777, size: target.len() as u64, reader: Box::new(target.as_bytes()) });
            }
            Self::EmptyFolder => return Ok(Opened { mode: 0o040_755, size: 0, reader: Box::new(io::empty()) }),
        };
        let start = reader.fill_buf()?;
        let mode = if RUNNABLE.iter().any(|magic| start.starts_with(magic)) { 0o100_755 } else { 0o100_644 };
        Ok(Opened { mode, size, reader })
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(Arc::new(bytes))
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "`{path}`"),
            Self::Bytes(_) => f.write_str("a file that Slipway makes"),
            Self::Link(target) => write!(f, "a link to `{target}`"),
            Self::EmptyFolder => f.write_str("a folder"),
        }
    }
}

/// Fails if the file turns out longer or shorter than the size that its header already states.
struct FixedSizeFile {
    file: fs_err::File,
    left: u64,
}

impl Read for FixedSizeFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        if read as u64 > self.left || (read == 0 && self.left > 0 && !buffer.is_empty()) {
            let path = self.file.path().display();
            return Err(io::Error::other(format!("`{path}` changed while it was read; run again once it is finished")));
        }
        self.left -= read as u64;
        Ok(read)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths_after_adding(paths: &[&str]) -> Result<Vec<String>> {
        let mut entries = Entries::new();
        for path in paths {
            let content = if path.ends_with('/') { Content::EmptyFolder } else { path.to_string().into() };
            entries.add(rel(path)?, content)?;
        }
        Ok(entries.iter().map(|(path, _)| path.to_string()).collect())
    }

    #[test]
    fn a_folder_has_an_entry_only_while_it_is_empty() {
        assert_eq!(paths_after_adding(&["a/", "a/b", "c/d", "c/", "e/", "a/b"]).unwrap(), ["a/b", "c/d", "e"]);
    }

    #[test]
    fn a_name_cannot_be_both_a_file_and_a_folder() {
        assert!(paths_after_adding(&["a", "a/b"]).is_err());
        assert!(paths_after_adding(&["a/b", "a.txt", "a"]).is_err());
    }

    #[test]
    fn links_are_followed_but_not_in_a_circle() {
        let mut entries = Entries::new();
        entries.add_bytes(rel("file").unwrap(), vec![1]).unwrap();
        for (path, target) in [("lib/a", "b"), ("lib/b", "../file"), ("loop", "loop")] {
            entries.add(rel(path).unwrap(), Content::Link(target.into())).unwrap();
        }
        assert_eq!(entries.follow(&rel("lib/a").unwrap()), Some(&vec![1].into()));
        assert_eq!(entries.follow(&rel("loop").unwrap()), None);
    }
}
