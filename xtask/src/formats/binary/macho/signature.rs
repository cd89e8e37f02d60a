//! Says who made a library's code signature, and leaves it with a valid one after an edit.
//!
//! Apple silicon loads only signed code. A signature's numbers are big-endian, unlike those of the rest of the file.

use anyhow::{Context, Result, ensure};

use super::{
    ad_hoc,
    commands::{self, Command},
    is_dylib,
    universal::Processor,
};
use crate::{
    formats::{
        binary::edit::{DAMAGED, Field, span},
        platform::Cpu,
    },
    util::digest::Sha256,
};

pub(super) const LC_CODE_SIGNATURE: usize = 0x1d;
pub(super) const SIGNATURE_OFFSET: Field = Field::new(8, 4);
pub(super) const SIGNATURE_SIZE: Field = Field::new(12, 4);

// Offsets in the signature, which begins with an index of its blobs.
const BLOB_COUNT: usize = 8;
const FIRST_BLOB_OFFSET: usize = 16;
const INDEX_ENTRY_SIZE: usize = 8;
/// A real signature has at most a dozen.
const MAX_BLOBS: usize = 32;

// Offsets in a code directory, the blob that holds the hashes.
const FLAGS: usize = 12;
const HASHES_OFFSET: usize = 16;
const SPECIAL_HASH_COUNT: usize = 24;
const PAGE_COUNT: usize = 28;
const SIGNED_LENGTH: usize = 32;
const HASH_SETTINGS: usize = 36;
/// Special hashes count backwards from those of the pages. This one is of a bundle's list of files.
const RESOURCES_SLOT: usize = 3;

pub(super) const CODE_DIRECTORY_MAGIC: usize = 0xfade_0c02;
pub(super) const CS_ADHOC: usize = 2;
pub(super) const CS_LINKER_SIGNED: usize = 0x2_0000;
pub(super) const CS_HASHTYPE_SHA256: u8 = 2;
pub(super) const HASH_SIZE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SignedBy {
    /// An ad hoc signature that a linker or Slipway wrote.
    Linker,
    /// An ad hoc signature that a signing program wrote.
    SignerWithoutKey,
    Key,
}

/// `None` for a slice that has no signature, or none that can be read.
pub fn signed_by(slice: &[u8]) -> Option<SignedBy> {
    let flags = big_endian(slice, directories(slice).ok()?[0] + FLAGS).ok()?;
    Some(match (flags & CS_ADHOC != 0, flags & CS_LINKER_SIGNED != 0) {
        (false, _) => SignedBy::Key,
        (true, false) => SignedBy::SignerWithoutKey,
        (true, true) => SignedBy::Linker,
    })
}

/// Whether the signature also covers the other files of the framework that the slice was signed in.
pub fn covers_resources(slice: &[u8]) -> bool {
    let hash = || -> Result<&[u8]> {
        let directory = directories(slice)?[0];
        ensure!(big_endian(slice, directory + SPECIAL_HASH_COUNT)? >= RESOURCES_SLOT);
        let hash_size = usize::from(span(slice, directory + HASH_SETTINGS, 1)?[0]);
        let pages = directory + big_endian(slice, directory + HASHES_OFFSET)?;
        span(slice, pages.checked_sub(RESOURCES_SLOT * hash_size).context(DAMAGED)?, hash_size)
    };
    hash().is_ok_and(|hash| hash.iter().any(|byte| *byte != 0))
}

/// An unsigned arm64 library with an ad hoc signature. `None` for any other slice, or if no signature fits in it.
pub fn add_if_missing(slice: &[u8], identifier: &str) -> Option<Vec<u8>> {
    let is_unsigned = is_dylib(slice) && command(slice).ok()?.is_none();
    if is_unsigned && is_arm64(slice) { ad_hoc::sign(slice, identifier).ok() } else { None }
}

/// Gives an edited library a valid ad hoc signature, unless it had none and its processor needs none.
pub(super) fn after_edit(mut slice: Vec<u8>, identifier: &str) -> Result<Vec<u8>> {
    if command(&slice)?.is_none() && !is_arm64(&slice) {
        return Ok(slice);
    }
    // Renewing a signature keeps its identifier and flags. One that is of another kind is replaced.
    match renew(&mut slice) {
        Ok(()) => Ok(slice),
        Err(_) => ad_hoc::sign(&slice, identifier),
    }
}

pub(super) fn command(slice: &[u8]) -> Result<Option<Command<'_>>> {
    Ok(commands::list(slice)?.into_iter().find(|command| command.kind == LC_CODE_SIGNATURE))
}

fn is_arm64(slice: &[u8]) -> bool {
    Processor::of(slice).is_ok_and(|processor| processor.cpu() == Some(Cpu::Arm64))
}

fn signature_offset(slice: &[u8]) -> Result<usize> {
    SIGNATURE_OFFSET.get(command(slice)?.context("it has no signature")?.bytes)
}

/// The file offset of each code directory. There is at least one.
fn directories(slice: &[u8]) -> Result<Vec<usize>> {
    let signature = signature_offset(slice)?;
    let blob_count = big_endian(slice, signature + BLOB_COUNT)?;
    ensure!(blob_count <= MAX_BLOBS, DAMAGED);
    let mut found = Vec::new();
    for index in 0..blob_count {
        let blob = signature + big_endian(slice, signature + FIRST_BLOB_OFFSET + index * INDEX_ENTRY_SIZE)?;
        if big_endian(slice, blob)? == CODE_DIRECTORY_MAGIC {
            found.push(blob);
        }
    }
    ensure!(!found.is_empty(), DAMAGED);
    Ok(found)
}

/// Hashes every page again. Fails unless the signature is ad hoc, uses SHA-256 and covers the whole file.
fn renew(slice: &mut [u8]) -> Result<()> {
    let code_length = signature_offset(slice)?;
    for directory in directories(slice)? {
        let field = |offset: usize| big_endian(slice, directory + offset);
        let [hash_size, hash_type, _, page_size_log2] = span(slice, directory + HASH_SETTINGS, 4)?.try_into()?;
        ensure!(field(FLAGS)? & CS_ADHOC != 0);
        ensure!(hash_type == CS_HASHTYPE_SHA256 && usize::from(hash_size) == HASH_SIZE);
        ensure!((9..=16).contains(&page_size_log2));
        let page_size: usize = 1 << page_size_log2;
        ensure!(field(SIGNED_LENGTH)? == code_length && field(PAGE_COUNT)? == code_length.div_ceil(page_size));

        let pages = span(slice, 0, code_length)?.chunks(page_size);
        let hashes: Vec<u8> = pages.flat_map(|page| Sha256::of(page).0).collect();
        let start = directory + field(HASHES_OFFSET)?;
        slice.get_mut(start..start + hashes.len()).context(DAMAGED)?.copy_from_slice(&hashes);
    }
    Ok(())
}

fn big_endian(file: &[u8], offset: usize) -> Result<usize> {
    Ok(u32::from_be_bytes(span(file, offset, 4)?.try_into()?) as usize)
}

#[cfg(test)]
mod tests {
    use super::{ad_hoc::tests::library, *};
    use crate::formats::binary::{self, Seal};

    fn signed_with_flags(flags: u32) -> Vec<u8> {
        let mut slice = ad_hoc::sign(&library(16), "old").unwrap();
        let offset = directories(&slice).unwrap()[0] + FLAGS;
        slice[offset..offset + 4].copy_from_slice(&flags.to_be_bytes());
        slice
    }

    #[test]
    fn an_ad_hoc_signature_is_renewed_and_one_with_a_key_is_replaced() {
        let cases = [
            (0x2_0002, SignedBy::Linker, SignedBy::Linker),
            (0x2, SignedBy::SignerWithoutKey, SignedBy::SignerWithoutKey),
            (0x1_0000, SignedBy::Key, SignedBy::Linker),
        ];
        for (flags, before, after) in cases {
            let mut slice = signed_with_flags(flags);
            assert_eq!(signed_by(&slice), Some(before));
            slice[8200] ^= 1;
            let slice = after_edit(slice, "new").unwrap();
            assert_eq!(signed_by(&slice), Some(after));
            assert_eq!(binary::read_bytes(&slice).unwrap().unwrap().slices[0].seal, Seal::Intact);
        }
    }

    #[test]
    fn only_arm64_gains_a_signature_that_it_lacked() {
        let (arm64, mut x86_64) = (library(16), library(16));
        x86_64[4] = 7;
        assert_eq!(signed_by(&arm64), None);
        assert_eq!(signed_by(&after_edit(arm64.clone(), "a").unwrap()), Some(SignedBy::Linker));
        assert_eq!(after_edit(x86_64.clone(), "a").unwrap(), x86_64);
        assert!(add_if_missing(&arm64, "a").is_some());
        assert_eq!((add_if_missing(&x86_64, "a"), add_if_missing(&signed_with_flags(0), "a")), (None, None));
    }

    #[test]
    fn a_third_special_hash_is_of_a_frameworks_files() {
        let mut slice = ad_hoc::sign(&library(16), &"x".repeat(100)).unwrap();
        assert!(!covers_resources(&slice));
        let directory = directories(&slice).unwrap()[0];
        slice[directory + SPECIAL_HASH_COUNT + 3] = 3;
        assert!(covers_resources(&slice));
    }
}
