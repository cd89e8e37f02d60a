//! Gives a DLL the version that Explorer shows, and that installers and crash reports read.

use anyhow::Result;
use camino::Utf8Path;
use object::{ReadCache, pe};

use super::layout::Image;
use crate::{formats::version::Release, util::files};

const US_ENGLISH: u16 = 0x0409;
const UNICODE: u16 = 1200;
/// The type, the name and the language of the one resource.
const RESOURCE_PATH: [u32; 3] = [16, 1, US_ENGLISH as u32];
/// A directory's header, and its one entry.
const DIRECTORY_BYTES: u32 = 24;
const DATA_ENTRY_BYTES: u32 = 16;
const IS_DIRECTORY: u32 = 1 << 31;
/// Longer texts would overflow the 16 bits of a block's length.
const MAX_LETTERS: usize = 1000;

pub struct Described<'a> {
    pub product: &'a str,
    pub description: &'a str,
    pub file_name: &'a str,
    pub release: &'a Release,
    pub is_debug: bool,
}

/// Writes a copy that has the resource. Returns false, and writes nothing, unless `dll` is a PE file with no resources
/// and no signature.
pub fn add(dll: &Utf8Path, described: &Described<'_>, copy: &Utf8Path) -> Result<bool> {
    let mut file = fs_err::File::open(dll)?.into_file();
    let data = ReadCache::new(&file);
    let Some(image) = Image::parse(&data)? else { return Ok(false) };
    let (mut splice, is_signed) = image.unsigned_copy()?;
    if is_signed || image.directory(pe::IMAGE_DIRECTORY_ENTRY_RESOURCE).is_some() {
        return Ok(false);
    }
    let version = version_block(described);
    let (start, length) = (3 * DIRECTORY_BYTES + DATA_ENTRY_BYTES, u32::try_from(version.len())?);
    let room = image.append(b".rsrc\0\0\0", (start + length).into(), &mut splice)?;
    image.set_directory(pe::IMAGE_DIRECTORY_ENTRY_RESOURCE, (room.address, start + length), &mut splice);
    splice.writes.push((room.offset, [directories(room.address + start, length), version].concat()));
    files::write_with(copy, |out| splice.write(&mut file, out))?;
    Ok(true)
}

/// Three directories that each lead to the next, and then the entry that says where the resource is.
fn directories(address: u32, length: u32) -> Vec<u8> {
    let mut words = Vec::new();
    for (id, level) in RESOURCE_PATH.into_iter().zip(1..) {
        let one_numbered_entry = 1 << 16;
        words.extend([
            0,
            0,
            0,
            one_numbered_entry,
            id,
            (level * DIRECTORY_BYTES) | if level < 3 { IS_DIRECTORY } else { 0 },
        ]);
    }
    words.extend([address, length, 0, 0]);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn version_block(described: &Described<'_>) -> Vec<u8> {
    let release = described.release.to_string();
    let texts = [
        ("FileDescription", described.description),
        ("FileVersion", &release),
        ("OriginalFilename", described.file_name),
        ("ProductName", described.product),
        ("ProductVersion", &release),
    ];
    let table = block(&format!("{US_ENGLISH:04X}{UNICODE:04X}"), &[], &texts.map(|(key, text)| text_block(key, text)));
    let language = block("Translation", [US_ENGLISH, UNICODE].map(u16::to_le_bytes).as_flattened(), &[]);
    let parts = [block("StringFileInfo", &[], &[table]), block("VarFileInfo", &[], &[language])];
    block("VS_VERSION_INFO", &fixed_info(described), &parts)
}

/// `VS_FIXEDFILEINFO`.
fn fixed_info(described: &Described<'_>) -> Vec<u8> {
    let [a, b, c, d] = four_numbers(described.release).map(u32::from);
    let (high, low) = ((a << 16) | b, (c << 16) | d);
    let flags = u32::from(described.is_debug) | (u32::from(described.release.upstream.is_prerelease()) << 1);
    let (signature, format, known_flags, windows_nt, dll) = (0xFEEF_04BD, 0x1_0000, 0x3F, 0x4_0004, 2);
    let words = [signature, format, high, low, high, low, known_flags, flags, windows_nt, dll, 0, 0, 0];
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// They sort as releases do. A date such as 20260211 takes two, since each has 16 bits.
fn four_numbers(release: &Release) -> [u16; 4] {
    let semver::Version { major, minor, patch, .. } = *release.upstream.semver();
    let split =
        |number: u64| if number > u16::MAX.into() { vec![number / 10_000, number % 10_000] } else { vec![number] };
    let mut numbers = [major, minor, patch].map(split).concat();
    numbers.resize(4, 0);
    numbers[3] = numbers[3] * 100 + u64::from(release.revision);
    std::array::from_fn(|index| numbers[index].try_into().unwrap_or(u16::MAX))
}

fn text_block(key: &str, text: &str) -> Vec<u8> {
    let value = wide(&String::from_iter(text.chars().take(MAX_LETTERS)));
    let mut bytes = block(key, &value, &[]);
    // A text's length is counted in letters, and its type is 1.
    bytes[2..6].copy_from_slice([value.len() as u16 / 2, 1].map(u16::to_le_bytes).as_flattened());
    bytes
}

/// Its length, its value's length, its type and its key; then the value and the children, each at a multiple of 4.
fn block(key: &str, value: &[u8], children: &[Vec<u8>]) -> Vec<u8> {
    let header = [0, value.len() as u16, value.is_empty().into()].map(u16::to_le_bytes);
    let mut bytes = [header.as_flattened(), &wide(key)].concat();
    for part in [value].into_iter().chain(children.iter().map(Vec::as_slice)) {
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes.extend(part);
    }
    let length = bytes.len() as u16;
    bytes[..2].copy_from_slice(&length.to_le_bytes());
    bytes
}

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_release_has_four_numbers_of_16_bits() {
        let numbers = ["2.19.1-p3", "0.20260211.1-p2", "20250814.1"].map(|it| four_numbers(&it.parse().unwrap()));
        assert_eq!(numbers, [[2, 19, 1, 3], [0, 2026, 211, 102], [2025, 814, 1, 0]]);
    }
}
