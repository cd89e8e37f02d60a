//! Compares a code signature's page hashes with the pages, as the kernel does when it maps them.

use std::io::{BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use object::{
    BigEndian as BE, macho,
    read::macho::{CodeDirectory, CodeSignature},
};
use ring::digest;

use crate::formats::binary::Seal;

/// Where a slice's signature is. The signature covers all of the slice before it.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// In the file.
    pub slice_offset: u64,
    /// In the slice.
    pub offset: u64,
    pub size: u64,
}

/// From the weakest to the strongest. The kernel uses the strongest that a signature has.
static HASHES: [(macho::CsHashType, &digest::Algorithm); 4] = [
    (macho::CS_HASHTYPE_SHA1, &digest::SHA1_FOR_LEGACY_USE_ONLY),
    (macho::CS_HASHTYPE_SHA256_TRUNCATED, &digest::SHA256),
    (macho::CS_HASHTYPE_SHA256, &digest::SHA256),
    (macho::CS_HASHTYPE_SHA384, &digest::SHA384),
];

/// Reads the slice once, a page at a time.
pub fn check(file: &mut (impl Read + Seek), place: Place) -> Seal {
    compare(file, place).unwrap_or_else(|error| Seal::Broken(format!("its code signature is damaged ({error:#})")))
}

fn compare(file: &mut (impl Read + Seek), place: Place) -> Result<Seal> {
    let mut signature = Vec::new();
    file.seek(SeekFrom::Start(place.slice_offset + place.offset))?;
    file.take(place.size).read_to_end(&mut signature)?;
    ensure!(signature.len() as u64 == place.size, "it ends after the file does");
    let (directory, algorithm) = strongest_directory(&signature)?;

    let (header, signed_length) = (directory.header(), directory.code_limit());
    ensure!(signed_length == place.offset, "it covers {signed_length} bytes of {}", place.offset);
    ensure!((9..=24).contains(&header.page_size), "its pages are of 2^{} bytes", header.page_size);
    ensure!(header.hash_size >= 20, "its hashes are of {} bytes", header.hash_size);
    let page_size = 1 << header.page_size;
    let pages = header.n_code_slots.get(BE);
    ensure!(u64::from(pages) == signed_length.div_ceil(page_size), "it has {pages} hashes for {signed_length} bytes");

    file.seek(SeekFrom::Start(place.slice_offset))?;
    let mut code = BufReader::with_capacity(1 << 17, file.take(signed_length));
    let mut page = Vec::new();
    let mut changed = Vec::new();
    for index in 0..pages {
        page.clear();
        code.by_ref().take(page_size).read_to_end(&mut page)?;
        if !digest::digest(algorithm, &page).as_ref().starts_with(directory.code_hash(index)?) {
            changed.push(u64::from(index) * page_size);
        }
    }
    Ok(match changed.first() {
        None => Seal::Intact,
        Some(first) => Seal::Broken(format!(
            "its code signature does not match {} of its {pages} pages, the first at byte {first}",
            changed.len()
        )),
    })
}

fn strongest_directory(signature: &[u8]) -> Result<(CodeDirectory<'_>, &'static digest::Algorithm)> {
    let mut directories = Vec::new();
    for blob in CodeSignature::parse(signature)?.blobs() {
        directories.extend(blob?.code_directory()?);
    }
    let with_hash = |(kind, algorithm): &(macho::CsHashType, &'static digest::Algorithm)| {
        Some((*directories.iter().find(|directory| directory.header().hash_type == *kind)?, *algorithm))
    };
    HASHES.iter().rev().find_map(with_hash).context("it has no page hashes")
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    const CODE: [u8; 700] = [7; 700];

    /// `CODE` in pages of 512 bytes, and then its signature.
    fn signed((kind, algorithm): (macho::CsHashType, &'static digest::Algorithm)) -> Vec<u8> {
        let hash_size = algorithm.output_len() as u8;
        let settings = u32::from_be_bytes([hash_size, kind.0, 0, 9]);
        let index = [0xfade_0cc0, 0, 1, 0, 20];
        let directory = [0xfade_0c02, 44 + 2 * u32::from(hash_size), 0x20001, 2, 44, 0, 0, 2, 700, settings, 0];
        let mut file = CODE.to_vec();
        file.extend(index.into_iter().chain(directory).flat_map(u32::to_be_bytes));
        CODE.chunks(512).for_each(|page| file.extend(digest::digest(algorithm, page).as_ref()));
        file
    }

    fn seal_of(file: &[u8]) -> Seal {
        check(&mut Cursor::new(file), Place { slice_offset: 0, offset: 700, size: file.len() as u64 - 700 })
    }

    #[test]
    fn a_change_in_the_short_last_page_shows_with_every_hash() {
        for hash in HASHES {
            let mut file = signed(hash);
            assert_eq!(seal_of(&file), Seal::Intact);
            file[699] ^= 1;
            let why = "its code signature does not match 1 of its 2 pages, the first at byte 512";
            assert_eq!(seal_of(&file), Seal::Broken(why.to_owned()));
        }
    }

    #[test]
    fn a_signature_that_is_cut_anywhere_is_broken() {
        let file = signed(HASHES[2]);
        for length in CODE.len()..file.len() {
            assert!(matches!(seal_of(&file[..length]), Seal::Broken(_)), "{length}");
        }
    }
}
