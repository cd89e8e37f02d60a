//! Writes an ad hoc code signature: a list of page hashes, which needs no key and holds no time.
//!
//! It is the kind that Apple's linker and lld write, which `codesign` replaces without `--force`.

use anyhow::{Context, Result, ensure};

use super::{
    commands::{
        self, COMMAND_COUNT, COMMAND_KIND, COMMAND_SIZE, COMMANDS_SIZE, Command, HEADER_SIZE, LC_SEGMENT_64,
        SEGMENT_FILE_OFFSET,
    },
    signature::{
        self, CODE_DIRECTORY_MAGIC, CS_ADHOC, CS_HASHTYPE_SHA256, CS_LINKER_SIGNED, HASH_SIZE, LC_CODE_SIGNATURE,
        SIGNATURE_OFFSET, SIGNATURE_SIZE,
    },
};
use crate::{
    formats::binary::edit::{DAMAGED, Field, c_string, span},
    util::digest::Sha256,
};

const SIGNATURE_COMMAND_SIZE: usize = 16;
const SIGNATURE_ALIGN: usize = 16;

// `LC_SEGMENT_64`.
const SEGMENT_NAME: usize = 8;
const SEGMENT_MEMORY_SIZE: Field = Field::new(32, 8);
const SEGMENT_FILE_SIZE: Field = Field::new(48, 8);
/// The size of arm64's pages in memory.
const SEGMENT_ALIGN: usize = 0x4000;

// The signature: an index of one blob, and that blob, a code directory.
const SIGNATURE_MAGIC: usize = 0xfade_0cc0;
const INDEX_SIZE: usize = 24;
const DIRECTORY_HEADER_SIZE: usize = 88;
/// The first version that says which segment holds the code.
const DIRECTORY_VERSION: usize = 0x2_0400;
const PAGE_SIZE_LOG2: u8 = 12;
const PAGE_SIZE: usize = 1 << PAGE_SIZE_LOG2;

/// The library with a new signature, in place of any that it had. `identifier` is usually its file name.
pub fn sign(slice: &[u8], identifier: &str) -> Result<Vec<u8>> {
    let code_length = unsigned_length(slice)?.next_multiple_of(SIGNATURE_ALIGN);
    let headers_size = (INDEX_SIZE + DIRECTORY_HEADER_SIZE + identifier.len() + 1).next_multiple_of(SIGNATURE_ALIGN);
    let signature_size = headers_size + code_length.div_ceil(PAGE_SIZE) * HASH_SIZE;
    ensure!(u32::try_from(code_length + signature_size).is_ok(), "it is past a signed file's limit of 4 GiB");

    let mut out = slice.to_vec();
    out.resize(code_length, 0);
    // The header is among the signed pages, so it must be final before they are hashed.
    point_at_signature(&mut out, signature_size)?;
    extend_link_edit(&mut out, signature_size)?;

    let mut signature = headers(&out, identifier, headers_size, signature_size)?;
    for page in out.chunks(PAGE_SIZE) {
        signature.extend(Sha256::of(page).0);
    }
    out.extend(signature);
    Ok(out)
}

/// The length of all but the signature, which is the end of `__LINKEDIT` and so of the file.
fn unsigned_length(slice: &[u8]) -> Result<usize> {
    let link_edit = segment(slice, "__LINKEDIT")?.bytes;
    let start = SEGMENT_FILE_OFFSET.get(link_edit)?;
    let end = start + SEGMENT_FILE_SIZE.get(link_edit)?;
    let after = slice.get(end..).context(DAMAGED)?;
    ensure!(after.iter().all(|byte| *byte == 0), "it has data after `__LINKEDIT`, so no signature can cover it");
    let Some(command) = signature::command(slice)? else { return Ok(end) };
    let offset = SIGNATURE_OFFSET.get(command.bytes)?;
    let is_last = offset + SIGNATURE_SIZE.get(command.bytes)? + SIGNATURE_ALIGN > end;
    ensure!((start..=end).contains(&offset) && is_last, "its code signature is not at its end; link it again");
    Ok(offset)
}

/// Makes `LC_CODE_SIGNATURE` name a signature that follows `code`.
fn point_at_signature(code: &mut [u8], signature_size: usize) -> Result<()> {
    let offset = match signature::command(code)? {
        Some(command) => command.offset,
        None => add_signature_command(code)?,
    };
    let code_length = code.len();
    SIGNATURE_OFFSET.set(&mut code[offset..], code_length)?;
    SIGNATURE_SIZE.set(&mut code[offset..], signature_size)
}

/// Returns the new command's offset.
fn add_signature_command(code: &mut [u8]) -> Result<usize> {
    let (count, size) = (COMMAND_COUNT.get(code)?, COMMANDS_SIZE.get(code)?);
    let offset = HEADER_SIZE + size;
    ensure!(
        offset + SIGNATURE_COMMAND_SIZE <= commands::content_start(code)?,
        "its header has no room for a code signature; link it with `-Wl,-headerpad_max_install_names`"
    );
    COMMAND_COUNT.set(code, count + 1)?;
    COMMANDS_SIZE.set(code, size + SIGNATURE_COMMAND_SIZE)?;
    COMMAND_KIND.set(&mut code[offset..], LC_CODE_SIGNATURE)?;
    COMMAND_SIZE.set(&mut code[offset..], SIGNATURE_COMMAND_SIZE)?;
    Ok(offset)
}

fn extend_link_edit(code: &mut [u8], signature_size: usize) -> Result<()> {
    let Command { offset, bytes, .. } = segment(code, "__LINKEDIT")?;
    let size = (code.len() + signature_size).checked_sub(SEGMENT_FILE_OFFSET.get(bytes)?).context(DAMAGED)?;
    SEGMENT_FILE_SIZE.set(&mut code[offset..], size)?;
    SEGMENT_MEMORY_SIZE.set(&mut code[offset..], size.next_multiple_of(SEGMENT_ALIGN))
}

/// All of the signature that comes before its hashes.
fn headers(code: &[u8], identifier: &str, headers_size: usize, signature_size: usize) -> Result<Vec<u8>> {
    let words = |words: &[usize]| -> Vec<u8> { words.iter().flat_map(|word| (*word as u32).to_be_bytes()).collect() };
    let (blob_count, directory_slot, special_hash_count) = (1, 0, 0);
    let mut out = words(&[SIGNATURE_MAGIC, signature_size, blob_count, directory_slot, INDEX_SIZE]);
    out.resize(INDEX_SIZE, 0);

    let (hashes_offset, identifier_offset) = (headers_size - INDEX_SIZE, DIRECTORY_HEADER_SIZE);
    out.extend(words(&[CODE_DIRECTORY_MAGIC, signature_size - INDEX_SIZE, DIRECTORY_VERSION]));
    out.extend(words(&[CS_ADHOC | CS_LINKER_SIGNED, hashes_offset, identifier_offset]));
    out.extend(words(&[special_hash_count, code.len().div_ceil(PAGE_SIZE), code.len()]));
    out.extend([HASH_SIZE as u8, CS_HASHTYPE_SHA256, 0, PAGE_SIZE_LOG2]);
    // No scatter list, no team, and no 64-bit length.
    out.extend([0; 24]);
    let text = segment(code, "__TEXT")?.bytes;
    let library_flags = 0;
    for value in [SEGMENT_FILE_OFFSET.get(text)?, SEGMENT_FILE_SIZE.get(text)?, library_flags] {
        out.extend((value as u64).to_be_bytes());
    }
    out.extend(identifier.bytes());
    out.resize(headers_size, 0);
    Ok(out)
}

fn segment<'a>(slice: &'a [u8], name: &str) -> Result<Command<'a>> {
    let is_named = |command: &Command<'_>| {
        span(command.bytes, SEGMENT_NAME, 16).and_then(|field| c_string(field, 0)).is_ok_and(|found| found == name)
    };
    let found = commands::list(slice)?.into_iter().find(|command| command.kind == LC_SEGMENT_64 && is_named(command));
    found.with_context(|| format!("it has no `{name}` segment, so it cannot be signed"))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::formats::binary::{self, Seal};

    /// An unsigned arm64 library of two pages and a little more, with this many spare bytes after its commands.
    pub(in super::super) fn library(padding: usize) -> Vec<u8> {
        let segment = |name: &str, offset: usize, size: usize| {
            let mut command = vec![0; 72];
            command[SEGMENT_NAME..][..name.len()].copy_from_slice(name.as_bytes());
            let fields = [COMMAND_KIND, COMMAND_SIZE, SEGMENT_FILE_OFFSET, SEGMENT_FILE_SIZE];
            for (field, value) in fields.into_iter().zip([LC_SEGMENT_64, 72, offset, size]) {
                field.set(&mut command, value).unwrap();
            }
            command
        };
        let header = [0xfeed_facf_u32, 0x0100_000c, 0, 6, 2, 144, 0, 0].map(u32::to_le_bytes).concat();
        let text_size = HEADER_SIZE + 144 + padding;
        let commands = [segment("__TEXT", 0, text_size), segment("__LINKEDIT", text_size, 8195)].concat();
        [header, commands, vec![0; padding], vec![7; 8195]].concat()
    }

    #[test]
    fn a_signature_matches_every_page_and_replaces_the_last_one() {
        let signed = sign(&library(16), "liba.dylib").unwrap();
        assert_eq!(binary::read_bytes(&signed).unwrap().unwrap().slices[0].seal, Seal::Intact);
        let with_longer_signature = sign(&library(16), &"long".repeat(50)).unwrap();
        assert_eq!(sign(&with_longer_signature, "liba.dylib").unwrap(), signed);
    }

    #[test]
    fn what_cannot_be_signed_is_explained() {
        let error = |slice: &[u8]| sign(slice, "a").unwrap_err().to_string();
        assert!(error(&library(8)).contains("no room for a code signature"));
        assert!(error(&[library(16), vec![1]].concat()).contains("data after `__LINKEDIT`"));
    }

    #[test]
    fn damage_anywhere_in_the_header_never_panics() {
        let signed = sign(&library(16), "a").unwrap();
        for offset in 0..192 {
            assert!(sign(&signed[..offset], "a").is_err());
            for byte in [0, 1, 0x7f, 0xff] {
                let mut damaged = signed.clone();
                damaged[offset] = byte;
                let _ = sign(&damaged, "a");
            }
        }
    }
}
