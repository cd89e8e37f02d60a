//! The untouched source's files, each with the stamp under which it was last seen in the tree.
//!
//! It is searched as it lies on disk: parsing 30,000 entries would take as long as all the rest of a re-patch.
//! The file is the origin's key and a zero, then the records in the order of their paths, then a CRC-32. A record is a
//! stamp, a kind and a hash, then the path and a link's target, each with a zero after it.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    num::NonZeroU64,
    ops::Range,
};

use super::{
    content::{Fingerprint, Listing},
    walk::Found,
};
use crate::digest::Sha256;

const STAMP: Range<usize> = 0..8;
const KIND: usize = 8;
const HASH: Range<usize> = 9..41;

#[derive(Default)]
pub struct Index {
    /// The origin's key. Empty if nothing is known.
    pub source: String,
    bytes: Vec<u8>,
    /// Where each record's path is in `bytes`.
    paths: Vec<Range<usize>>,
}

/// A file that still has its stamp need not be read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp(NonZeroU64);

impl Stamp {
    /// Of the path, the size, the time of modification and, on Unix, the time of change, which no program can set back.
    pub fn of(Found { path, metadata }: &Found) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        (path, metadata.len(), metadata.modified().ok()?).hash(&mut hasher);
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
        NonZeroU64::new(hasher.finish()).map(Self)
    }
}

impl Index {
    /// No file has a stamp yet.
    pub fn new(source: String, listing: &Listing) -> Self {
        let (mut bytes, mut paths) = ([source.as_bytes(), b"\0"].concat(), Vec::new());
        for (path, print) in listing {
            let (kind, target) = match print {
                Fingerprint::File(_) => (b'f', ""),
                Fingerprint::Program(_) => (b'x', ""),
                Fingerprint::Link(target) => (b'l', target.as_str()),
            };
            bytes.extend([&[0; STAMP.end][..], &[kind], &print.sha256().0].concat());
            paths.push(bytes.len()..bytes.len() + path.len());
            bytes.extend([path, "\0", target, "\0"].concat().bytes());
        }
        Self { source, bytes, paths }
    }

    /// `None` if it is damaged.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Option<Self> {
        let (body, crc) = bytes.split_last_chunk()?;
        bytes.truncate((crc32fast::hash(body).to_le_bytes() == *crc).then_some(body.len())?);
        let text_at = |start: usize| Some(start..start + memchr::memchr(0, bytes.get(start..)?)?);
        let (source, mut paths) = (text_at(0)?, Vec::new());
        let mut record = source.end + 1;
        while record < bytes.len() {
            let path = text_at(record + HASH.end)?;
            record = text_at(path.end + 1)?.end + 1;
            paths.push(path);
        }
        Some(Self { source: String::from_utf8(bytes[source].to_vec()).ok()?, bytes, paths })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.bytes[..], &crc32fast::hash(&self.bytes).to_le_bytes()].concat()
    }

    /// The number of each file, in the order of their paths.
    pub fn places(&self) -> Range<usize> {
        0..self.paths.len()
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.search(path).ok()
    }

    pub fn path(&self, place: usize) -> &str {
        str::from_utf8(&self.bytes[self.paths[place].clone()]).unwrap_or_default()
    }

    /// The paths that begin with `prefix`.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let (Ok(first) | Err(first)) = self.search(prefix);
        (first..self.paths.len()).map(|place| self.path(place)).take_while(move |path| path.starts_with(prefix))
    }

    pub fn fingerprint(&self, place: usize) -> Fingerprint {
        let record = &self.bytes[self.start(place)..];
        let sha256 = Sha256(std::array::from_fn(|index| record[HASH][index]));
        match record[KIND] {
            b'f' => Fingerprint::File(sha256),
            b'x' => Fingerprint::Program(sha256),
            _ => {
                let target = self.bytes[self.paths[place].end + 1..].split(|byte| *byte == 0).next();
                Fingerprint::Link(String::from_utf8_lossy(target.unwrap_or_default()).into_owned())
            }
        }
    }

    pub fn stamp(&self, place: usize) -> Option<Stamp> {
        NonZeroU64::new(u64::from_le_bytes(*self.bytes[self.start(place)..].first_chunk()?)).map(Stamp)
    }

    pub fn set_stamp(&mut self, place: usize, stamp: Option<Stamp>) {
        let start = self.start(place);
        self.bytes[start..][STAMP].copy_from_slice(&stamp.map_or(0, |stamp| stamp.0.get()).to_le_bytes());
    }

    fn start(&self, place: usize) -> usize {
        self.paths[place].start - HASH.end
    }

    fn search(&self, path: &str) -> Result<usize, usize> {
        self.paths.binary_search_by(|other| self.bytes[other.clone()].cmp(path.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_back_whole_or_not_at_all() {
        let listing = Listing::from([
            ("a/b\nc".to_owned(), Fingerprint::File(Sha256([0; 32]))),
            ("a/日本".to_owned(), Fingerprint::Link("../run".to_owned())),
            ("run".to_owned(), Fingerprint::Program(Sha256::of("run"))),
        ]);
        let (mut index, stamp) = (Index::new("key".to_owned(), &listing), Some(Stamp(NonZeroU64::MIN)));
        index.set_stamp(1, stamp);
        let bytes = index.to_bytes();

        let read = Index::from_bytes(bytes.clone()).unwrap();
        let entry = |place| (read.path(place).to_owned(), read.fingerprint(place));
        assert_eq!((read.source.as_str(), read.places().map(entry).collect()), ("key", listing));
        assert!(read.places().map(|place| read.stamp(place)).eq([None, stamp, None]));
        assert_eq!((read.find("run"), read.find("a"), read.under("a/").count()), (Some(2), None, 2));
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert!(Index::from_bytes(damaged).is_none() && Index::from_bytes(bytes[..at].to_vec()).is_none());
        }
    }
}
