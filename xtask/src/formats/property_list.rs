//! Reads Apple's property lists, within a limit.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail};
use plist::{Dictionary, Value};

/// A framework's is under 2 kB.
const MAX_BYTES: usize = 1_000_000;
const PAST_LIMIT: &str = "it passes the limit of 1 MB";

/// Reads an XML, binary or ASCII property list whose top is a dictionary.
pub fn read(source: impl Read) -> Result<Dictionary> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let mut counted = Counted { source: Cursor::new(&bytes), count: 0 };
    let value = Value::from_reader(&mut counted);
    if bytes.len().max(counted.count) > MAX_BYTES {
        bail!(PAST_LIMIT);
    }
    value?.into_dictionary().context("it is not a dictionary")
}

/// A binary property list can refer to one object many times, so the limit is on what is read and not on its size.
struct Counted<'a> {
    source: Cursor<&'a [u8]>,
    count: usize,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.count += count;
        if self.count > MAX_BYTES { Err(io::Error::other(PAST_LIMIT)) } else { Ok(count) }
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.source.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_encodings_are_read_and_an_endless_source_is_refused() {
        let keys = Dictionary::from_iter([("CFBundleName", "Hello")]);
        let (mut xml, mut binary) = (Vec::new(), Vec::new());
        Value::from(keys.clone()).to_writer_xml(&mut xml).unwrap();
        Value::from(keys.clone()).to_writer_binary(&mut binary).unwrap();
        assert_eq!(read(xml.as_slice()).unwrap(), keys);
        assert_eq!(read(binary.as_slice()).unwrap(), keys);
        assert_eq!(read(xml.as_slice().chain(io::repeat(b' '))).unwrap_err().to_string(), PAST_LIMIT);
    }
}
