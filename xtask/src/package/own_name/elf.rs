//! Gives an ELF library a new soname, and new names for the libraries that it needs.
//!
//! The string table has no room to grow, so a longer copy goes into a new segment at the end of the
//! file, with the program headers. Code and symbols stay where they are, so debug symbols still fit.

use anyhow::{Context, Result, ensure};

use super::{DAMAGED, Renames, c_string, number, set_number, span};

const PT_LOAD: usize = 1;
const PT_DYNAMIC: usize = 2;
const PT_PHDR: usize = 6;
const PF_R: usize = 4;
const SHT_STRTAB: usize = 3;
const DT_NEEDED: usize = 1;
const DT_STRTAB: usize = 5;
const DT_STRSZ: usize = 10;
const DT_SONAME: usize = 14;
const DT_VERNEED: usize = 0x6fff_fffe;
const DT_VERNEEDNUM: usize = 0x6fff_ffff;
const MAX_PADDING: usize = 1 << 30;

pub fn soname(file: &[u8]) -> Result<Option<String>> {
    let elf = Elf::parse(file)?;
    elf.slots(DT_SONAME).next().map(|slot| elf.string(slot)).transpose()
}

/// `None` if there is nothing to change. A library that has no soname goes by its file name already.
pub fn rename(file: &[u8], own: &str, needed: &Renames) -> Result<Option<Vec<u8>>> {
    let elf = Elf::parse(file)?;
    let mut changes = Vec::new();
    for slot in elf.slots(DT_SONAME) {
        changes.push((slot, own));
    }
    for slot in elf.slots(DT_NEEDED).chain(elf.version_needs()?) {
        changes.extend(needed.get(&elf.string(slot)?).map(|new| (slot, new.as_str())));
    }
    changes.retain(|(slot, new)| !elf.string(*slot).is_ok_and(|old| old == *new));
    if changes.is_empty() {
        return Ok(None);
    }
    let mut out = file.to_vec();
    let mut strings = span(file, elf.offset_of(elf.value(DT_STRTAB)?)?, elf.value(DT_STRSZ)?)?.to_vec();
    for (slot, new) in changes {
        set_number(&mut out, slot, 4, strings.len())?;
        strings.extend(new.bytes().chain([0]));
    }
    elf.append_strings(&mut out, &strings)?;
    Ok(Some(out))
}

struct Elf<'a> {
    file: &'a [u8],
    /// The size of an address: 4 or 8. Most fields' places follow from it.
    word: usize,
    segments: Vec<Segment<'a>>,
    /// Each dynamic entry's tag, and the offset of its value.
    dynamic: Vec<(usize, usize)>,
}

struct Segment<'a> {
    header: &'a [u8],
    kind: usize,
    offset: usize,
    address: usize,
    file_size: usize,
    memory_size: usize,
    align: usize,
}

impl<'a> Elf<'a> {
    fn parse(file: &'a [u8]) -> Result<Self> {
        ensure!(matches!(file, [0x7f, b'E', b'L', b'F', 1 | 2, 1, ..]), "it is not a little-endian ELF file");
        let word = usize::from(file[4]) * 4;
        let size = 8 + 6 * word;
        let table = span(file, number(file, 24 + word, word)?, number(file, 32 + 3 * word, 2)? * size)?;
        let segment = |header: &'a [u8]| {
            let field = |index: usize| number(header, index * word, word);
            Ok(Segment {
                header,
                kind: number(header, 0, 4)?,
                offset: field(1)?,
                address: field(2)?,
                file_size: field(4)?,
                memory_size: field(5)?,
                align: number(header, size - word, word)?,
            })
        };
        let segments = table.chunks(size).map(segment).collect::<Result<Vec<_>>>()?;
        let table = segments.iter().find(|segment| segment.kind == PT_DYNAMIC).context("it is not a shared library")?;
        let mut dynamic = Vec::new();
        for entry in (table.offset..table.offset + table.file_size).step_by(2 * word) {
            match number(file, entry, word)? {
                0 => break,
                tag => dynamic.push((tag, entry + word)),
            }
        }
        Ok(Self { file, word, segments, dynamic })
    }

    fn slots(&self, tag: usize) -> impl Iterator<Item = usize> {
        self.dynamic.iter().filter(move |entry| entry.0 == tag).map(|entry| entry.1)
    }

    fn value(&self, tag: usize) -> Result<usize> {
        number(self.file, self.slots(tag).next().context(DAMAGED)?, self.word)
    }

    fn loads(&self) -> impl Iterator<Item = &Segment<'a>> {
        self.segments.iter().filter(|segment| segment.kind == PT_LOAD)
    }

    fn offset_of(&self, address: usize) -> Result<usize> {
        let load = self.loads().find(|load| (load.address..load.address + load.file_size).contains(&address));
        load.map(|load| load.offset + address - load.address).context(DAMAGED)
    }

    /// The string whose index is at `slot`.
    fn string(&self, slot: usize) -> Result<String> {
        c_string(self.file, self.offset_of(self.value(DT_STRTAB)?)? + number(self.file, slot, 4)?)
    }

    /// The slots that name each library whose symbol versions are needed. The loader wants them to agree.
    fn version_needs(&self) -> Result<Vec<usize>> {
        let Ok(address) = self.value(DT_VERNEED) else { return Ok(Vec::new()) };
        let (mut entry, mut slots) = (self.offset_of(address)?, Vec::new());
        for _ in 0..self.value(DT_VERNEEDNUM)?.min(self.dynamic.len()) {
            slots.push(entry + 4);
            entry += number(self.file, entry + 12, 4)?;
        }
        Ok(slots)
    }

    fn append_strings(&self, out: &mut Vec<u8>, strings: &[u8]) -> Result<()> {
        let word = self.word;
        let align = self.loads().map(|load| load.align).max().unwrap_or(0).max(4096);
        let end = self.loads().map(|load| load.address + load.memory_size).max().unwrap_or(0);
        // The offset is the address too, which is how Android's loader finds the program headers.
        let start = end.max(out.len()).next_multiple_of(align);
        ensure!(start - out.len() <= MAX_PADDING, "its segments lie too far apart to add another");
        let table_size = (self.segments.len() + 1) * (8 + 6 * word);
        let strings_at = start + table_size;

        let mut headers = Vec::new();
        for segment in &self.segments {
            headers.push(match segment.kind {
                PT_PHDR => self.read_only_segment(PT_PHDR, start, table_size, word)?,
                _ => segment.header.to_vec(),
            });
        }
        let last_load = self.segments.iter().rposition(|segment| segment.kind == PT_LOAD).context(DAMAGED)?;
        headers.insert(last_load + 1, self.read_only_segment(PT_LOAD, start, table_size + strings.len(), align)?);
        set_number(out, 24 + word, word, start)?;
        set_number(out, 32 + 3 * word, 2, headers.len())?;

        for (tag, value) in [(DT_STRTAB, strings_at), (DT_STRSZ, strings.len())] {
            self.slots(tag).try_for_each(|slot| set_number(out, slot, word, value))?;
        }
        if let Some(section) = self.string_section()? {
            for (field, value) in [(1, strings_at), (2, strings_at), (3, strings.len())] {
                set_number(out, section + 8 + field * word, word, value)?;
            }
        }
        out.resize(start, 0);
        out.extend(headers.concat());
        out.extend(strings);
        Ok(())
    }

    fn read_only_segment(&self, kind: usize, start: usize, size: usize, align: usize) -> Result<Vec<u8>> {
        let word = self.word;
        let mut header = vec![0; 8 + 6 * word];
        set_number(&mut header, 0, 4, kind)?;
        set_number(&mut header, if word == 8 { 4 } else { 24 }, 4, PF_R)?;
        for (index, value) in [start, start, start, size, size].into_iter().enumerate() {
            set_number(&mut header, (index + 1) * word, word, value)?;
        }
        set_number(&mut header, 8 + 5 * word, word, align)?;
        Ok(header)
    }

    /// The offset of the section header of the dynamic strings, which is what linkers read.
    fn string_section(&self) -> Result<Option<usize>> {
        let (file, word) = (self.file, self.word);
        let (table, count) = (number(file, 24 + 2 * word, word)?, number(file, 36 + 3 * word, 2)?);
        for header in (0..count).map(|index| table + index * (16 + 6 * word)) {
            if number(file, header + 4, 4)? == SHT_STRTAB
                && number(file, header + 8 + word, word)? == self.value(DT_STRTAB)?
            {
                return Ok(Some(header));
            }
        }
        Ok(None)
    }
}
