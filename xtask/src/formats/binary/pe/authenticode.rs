//! Compares the digest in an Authenticode signature with the file.

use std::{
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
};

use anyhow::{Context, Result};
use ring::digest;

use crate::formats::binary::Seal;

/// The file offsets of the three parts that the digest leaves out.
#[derive(Debug, Clone)]
pub struct Place {
    pub checksum: Range<u64>,
    /// The entry of the data directory that points at the signature.
    pub entry: Range<u64>,
    pub signature: Range<u64>,
}

/// The length, revision and type that come before the PKCS #7 data.
const CERTIFICATE_HEADER: usize = 8;

/// The way to `DigestInfo`, as the index of a child at each level: `ContentInfo.content`, `SignedData`,
/// its `contentInfo`, `content`, `SpcIndirectDataContent` and its `messageDigest`.
const PATH_TO_DIGEST_INFO: [usize; 7] = [0, 1, 0, 2, 1, 0, 1];

/// By their object identifiers.
static ALGORITHMS: [(&[u8], &digest::Algorithm); 4] = [
    (b"\x2b\x0e\x03\x02\x1a", &digest::SHA1_FOR_LEGACY_USE_ONLY),
    (b"\x60\x86\x48\x01\x65\x03\x04\x02\x01", &digest::SHA256),
    (b"\x60\x86\x48\x01\x65\x03\x04\x02\x02", &digest::SHA384),
    (b"\x60\x86\x48\x01\x65\x03\x04\x02\x03", &digest::SHA512),
];

pub fn check(file: &mut (impl Read + Seek), place: &Place) -> Seal {
    compare(file, place)
        .unwrap_or_else(|error| Seal::Broken(format!("its Authenticode signature is damaged ({error:#})")))
}

fn compare(file: &mut (impl Read + Seek), place: &Place) -> Result<Seal> {
    let mut signature = Vec::new();
    part(file, place.signature.clone())?.read_to_end(&mut signature)?;
    let length = file.seek(SeekFrom::End(0))?;
    anyhow::ensure!(place.signature.end <= length, "it ends at byte {}, after the file does", place.signature.end);
    let (identifier, stated) = stated_digest(&signature).context("it holds no digest")?;
    let Some((_, algorithm)) = ALGORITHMS.iter().find(|(known, _)| *known == identifier) else {
        return Ok(Seal::Unchecked);
    };

    let Place { checksum, entry, signature } = place;
    let mut actual = digest::Context::new(algorithm);
    for range in [0..checksum.start, checksum.end..entry.start, entry.end..signature.start, signature.end..length] {
        let mut reader = part(file, range)?;
        while let chunk @ [_, ..] = reader.fill_buf()? {
            actual.update(chunk);
            let count = chunk.len();
            reader.consume(count);
        }
    }
    Ok(if actual.finish().as_ref() == stated {
        Seal::Intact
    } else {
        Seal::Broken("the digest in its Authenticode signature does not match the file".to_owned())
    })
}

fn part(file: &mut (impl Read + Seek), range: Range<u64>) -> Result<impl BufRead> {
    file.seek(SeekFrom::Start(range.start))?;
    Ok(BufReader::with_capacity(1 << 17, file.take(range.end.saturating_sub(range.start))))
}

/// The algorithm's object identifier, and the digest.
fn stated_digest(signature: &[u8]) -> Option<(&[u8], &[u8])> {
    let info = PATH_TO_DIGEST_INFO.into_iter().try_fold(signature.get(CERTIFICATE_HEADER..)?, nth_value)?;
    Some((nth_value(nth_value(info, 0)?, 0)?, nth_value(info, 1)?))
}

/// The content of one of several DER values that follow each other.
fn nth_value(mut values: &[u8], index: usize) -> Option<&[u8]> {
    for _ in 0..index {
        values = split_value(values)?.1;
    }
    Some(split_value(values)?.0)
}

/// The content of the first DER value, and what follows it.
fn split_value(values: &[u8]) -> Option<(&[u8], &[u8])> {
    let [_tag, length, rest @ ..] = values else { return None };
    match *length {
        0..=0x7f => rest.split_at_checked(usize::from(*length)),
        0x81..=0x84 => {
            let (digits, rest) = rest.split_at_checked(usize::from(length & 0x7f))?;
            rest.split_at_checked(digits.iter().fold(0, |length, digit| length << 8 | usize::from(*digit)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn der_values_have_short_or_long_lengths_that_must_fit() {
        let values = [&[4, 1, 7, 4, 0x82, 1, 0][..], &[9; 256]].concat();
        assert_eq!(nth_value(&values, 0), Some(&[7][..]));
        assert_eq!(nth_value(&values, 1), Some(&[9; 256][..]));
        assert_eq!(nth_value(&values, 2), None);
        assert_eq!(nth_value(&values[..200], 1), None);
    }
}
