//! Gives an ELF library a new soname, and new names for the libraries that it needs.
//!
//! The string table has no room to grow, so a longer copy goes at the end of the last segment.
//! No address changes, so debug symbols still fit. A new segment would move the program headers,
//! and GNU `strip` breaks such a file.

use anyhow::{Context, Result, ensure};

use super::layout::{DT_NEEDED, DT_SONAME, DT_STRSZ, DT_STRTAB, Layout, Segment};
use crate::formats::binary::edit::{DAMAGED, Field, Renames};

const SHT_PROGBITS: usize = 1;
const SHT_STRTAB: usize = 3;
const SHT_NOBITS: usize = 8;
const SHF_ALLOC: usize = 2;
const SHF_TLS: usize = 0x400;
const MAX_ZEROED_BYTES: usize = 1 << 30;
/// Sections that are not loaded move by a multiple of this, which keeps them aligned.
const SECTION_ALIGN: usize = 64;

pub fn soname(file: &[u8]) -> Result<Option<String>> {
    let elf = Layout::parse(file)?;
    elf.name_fields(DT_SONAME).next().map(|field| elf.name_in(field)).transpose()
}

/// Sets the soname to `own`, and renames the needed libraries that `needed` lists.
///
/// `None` if there is nothing to change. A library that has no soname gets none, as it goes by its file name.
pub fn rename(file: &[u8], own: &str, needed: &Renames) -> Result<Option<Vec<u8>>> {
    let elf = Layout::parse(file)?;
    let changes = names_to_change(&elf, own, needed)?;
    if changes.is_empty() {
        return Ok(None);
    }
    let mut out = file.to_vec();
    let mut strings = elf.string_table()?.to_vec();
    for (field, new_name) in changes {
        field.set(&mut out, strings.len())?;
        strings.extend(new_name.bytes());
        strings.push(0);
    }
    append_string_table(&elf, &strings, &mut out)?;
    Ok(Some(out))
}

/// Each field that holds an old name, with its new one.
fn names_to_change<'a>(elf: &Layout<'_>, own: &'a str, needed: &'a Renames) -> Result<Vec<(Field, &'a str)>> {
    let mut changes: Vec<_> = elf.name_fields(DT_SONAME).map(|field| (field, own)).collect();
    // The version table names the needed libraries again, and the loader wants the two to agree.
    for field in elf.name_fields(DT_NEEDED).chain(elf.version_need_name_fields()?) {
        if let Some(new_name) = needed.get(&elf.name_in(field)?) {
            changes.push((field, new_name));
        }
    }
    changes.retain(|(field, new_name)| !elf.name_in(*field).is_ok_and(|old_name| old_name == *new_name));
    Ok(changes)
}

/// Where the new string table is.
struct NewTable {
    address: usize,
    offset: usize,
    size: usize,
}

/// Grows the last segment to hold `strings`, and makes that the string table.
fn append_string_table(elf: &Layout<'_>, strings: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let last = elf.loaded_segments().max_by_key(|segment| segment.address).context(DAMAGED)?;
    let insert_at = last.file_end();
    let is_last_in_file = elf.segments.iter().all(|segment| segment.file_end() <= insert_at);
    ensure!(is_last_in_file && insert_at <= out.len(), "its segments are in an unusual order");

    let inserted = segment_extension(last, strings)?;
    let table = NewTable {
        address: last.address + last.memory_size,
        offset: last.offset + last.memory_size,
        size: strings.len(),
    };
    last.file_size_field.set(out, last.memory_size + table.size)?;
    last.memory_size_field.set(out, last.memory_size + table.size)?;
    // A library with no variables ends in RELRO. The strings join that, or they would pass for variables in its page.
    let end = table.address + table.size;
    if let Some(relro) =
        elf.relro().filter(|it| (table.address..end).contains(&it.address.saturating_add(it.memory_size)))
    {
        relro.file_size_field.set(out, end - relro.address)?;
        relro.memory_size_field.set(out, end - relro.address)?;
    }
    for field in elf.dynamic_fields(DT_STRTAB) {
        field.set(out, table.address)?;
    }
    for field in elf.dynamic_fields(DT_STRSZ) {
        field.set(out, table.size)?;
    }
    update_section_headers(elf, last, &table, inserted.len(), out)?;
    out.splice(insert_at..insert_at, inserted);
    Ok(())
}

/// The bytes that go after the last segment's own.
///
/// The segment may end in data that the loader fills with zeros (`.bss`). The strings come after that, so the file
/// must now hold those zeros.
fn segment_extension(last: &Segment, strings: &[u8]) -> Result<Vec<u8>> {
    let zeroed = last.memory_size.checked_sub(last.file_size).filter(|size| *size <= MAX_ZEROED_BYTES);
    let mut bytes = vec![0; zeroed.context("it has more than 1 GiB of zeroed data")?];
    bytes.extend(strings);
    bytes.resize(bytes.len().next_multiple_of(SECTION_ALIGN), 0);
    Ok(bytes)
}

/// The loader ignores section headers, but linkers and `strip` read them.
fn update_section_headers(
    elf: &Layout<'_>,
    last: &Segment,
    table: &NewTable,
    inserted_size: usize,
    out: &mut [u8],
) -> Result<()> {
    let file = elf.file;
    for section in elf.sections()? {
        let kind = section.kind.get(file)?;
        let flags = section.flags.get(file)?;
        let is_loaded = flags & SHF_ALLOC != 0;
        let is_zeroed_data = kind == SHT_NOBITS && flags & SHF_TLS == 0;

        if !is_loaded && section.offset.get(file)? >= last.file_end() {
            // It lies after the inserted bytes.
            section.offset.set(out, section.offset.get(file)? + inserted_size)?;
        } else if kind == SHT_STRTAB && section.address.get(file)? == elf.dynamic_value(DT_STRTAB)? {
            section.address.set(out, table.address)?;
            section.offset.set(out, table.offset)?;
            section.size.set(out, table.size)?;
        } else if is_zeroed_data && section.address.get(file)? >= last.address {
            // Its zeros are now in the file.
            section.kind.set(out, SHT_PROGBITS)?;
            section.offset.set(out, last.offset + section.address.get(file)? - last.address)?;
        }
    }
    let headers_offset = elf.section_table.get(file)?;
    if headers_offset >= last.file_end() {
        elf.section_table.set(out, headers_offset + inserted_size)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::binary::elf::read;

    /// A 64-bit `libold.so` that needs `libdep.so`. Its one segment ends in 100 bytes of zeroed data.
    fn library() -> Vec<u8> {
        let strings = b"\0libold.so\0libdep.so\0";
        let (dynamic_at, strings_at) = (176, 256);
        let length = strings_at + strings.len() as u64;
        let type_and_machine = 3 | 62 << 16 | 1 << 32;
        let header = [type_and_machine, 0, 64, 0, 64 << 32 | 56 << 48, 2];
        let load = [1, 0, 0, 0, length, length + 100, 4096];
        let dynamic = [2, dynamic_at, dynamic_at, 0, 80, 80, 8];
        let entries = [14, 1, 1, 11, 5, strings_at, 10, strings.len() as u64, 0, 0];

        let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
        file.extend([&header[..], &load, &dynamic, &entries].concat().into_iter().flat_map(u64::to_le_bytes));
        file.extend(strings);
        file
    }

    #[test]
    fn longer_names_go_after_the_zeroed_data() {
        let old = library();
        let needed = Renames::from([("libdep.so".into(), "libdependency.so".into())]);
        let new = rename(&old, "libmuch_longer.so", &needed).unwrap().unwrap();
        let slice = read(new.as_slice()).unwrap();
        assert_eq!(slice.soname.as_deref(), Some("libmuch_longer.so"));
        assert_eq!(slice.needed, ["libdependency.so"]);
        assert_eq!(new[old.len()..][..100], [0; 100]);
    }

    #[test]
    fn the_same_names_change_nothing() {
        assert_eq!(soname(&library()).unwrap().as_deref(), Some("libold.so"));
        assert_eq!(rename(&library(), "libold.so", &Renames::new()).unwrap(), None);
    }

    #[test]
    fn a_library_cut_anywhere_is_an_error() {
        let whole = library();
        for length in 0..whole.len() {
            assert!(rename(&whole[..length], "libnew.so", &Renames::new()).is_err(), "{length}");
        }
    }
}
