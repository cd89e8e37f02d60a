//! Where the fields of a little-endian ELF library are, so that they can be changed in place.

use anyhow::{Context, Result, ensure};

use crate::formats::binary::edit::{DAMAGED, Field, c_string, span};

const PT_LOAD: usize = 1;
const PT_DYNAMIC: usize = 2;
const PT_GNU_RELRO: usize = 0x6474_e552;
const DT_NULL: usize = 0;
pub(super) const DT_NEEDED: usize = 1;
pub(super) const DT_STRTAB: usize = 5;
pub(super) const DT_STRSZ: usize = 10;
pub(super) const DT_SONAME: usize = 14;
const DT_VERNEED: usize = 0x6fff_fffe;
const DT_VERNEEDNUM: usize = 0x6fff_ffff;

/// Where the file header's fields begin to differ between 32-bit and 64-bit files.
const ENTRY_POINT_OFFSET: usize = 24;

pub(super) struct Layout<'a> {
    pub file: &'a [u8],
    /// The size of an address: 4 or 8 bytes.
    word: usize,
    pub segments: Vec<Segment>,
    dynamic: Vec<DynamicEntry>,
    /// Holds the file offset of the section headers.
    pub section_table: Field,
    section_count: Field,
}

/// A program header.
pub(super) struct Segment {
    kind: usize,
    pub offset: usize,
    pub address: usize,
    pub file_size: usize,
    pub memory_size: usize,
    pub file_size_field: Field,
    pub memory_size_field: Field,
}

/// The fields of a section header.
pub(super) struct Section {
    pub kind: Field,
    pub flags: Field,
    pub address: Field,
    pub offset: Field,
    pub size: Field,
}

struct DynamicEntry {
    tag: usize,
    value: Field,
}

impl<'a> Layout<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        ensure!(matches!(file, [0x7f, b'E', b'L', b'F', 1 | 2, 1, ..]), "it is not a little-endian ELF file");
        let word = if file[4] == 1 { 4 } else { 8 };
        let [_entry_point, segment_table, section_table, _flags, _sizes, segment_count, _section_size, section_count] =
            Field::consecutive(ENTRY_POINT_OFFSET, [word, word, word, 4, 4, 2, 2, 2]);

        let first_header = segment_table.get(file)?;
        let header_size = 8 + 6 * word;
        let mut segments = Vec::new();
        for index in 0..segment_count.get(file)? {
            segments.push(Segment::parse(file, first_header + index * header_size, word)?);
        }
        let dynamic = segments.iter().find(|segment| segment.kind == PT_DYNAMIC);
        let dynamic = dynamic_entries(file, dynamic.context("it is not a shared library")?, word)?;
        Ok(Self { file, word, segments, dynamic, section_table, section_count })
    }

    pub fn sections(&self) -> Result<impl Iterator<Item = Section>> {
        let word = self.word;
        let first_header = self.section_table.get(self.file)?;
        let header_size = 16 + 6 * word;
        Ok((0..self.section_count.get(self.file)?).map(move |index| {
            let [_name, kind, flags, address, offset, size] =
                Field::consecutive(first_header + index * header_size, [4, 4, word, word, word, word]);
            Section { kind, flags, address, offset, size }
        }))
    }

    pub fn loaded_segments(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(|segment| segment.kind == PT_LOAD)
    }

    /// The range that the loader makes read-only once it has relocated it.
    pub fn relro(&self) -> Option<&Segment> {
        self.segments.iter().find(|segment| segment.kind == PT_GNU_RELRO)
    }

    /// The value field of each dynamic entry that has this tag.
    pub fn dynamic_fields(&self, tag: usize) -> impl Iterator<Item = Field> {
        self.dynamic.iter().filter(move |entry| entry.tag == tag).map(|entry| entry.value)
    }

    /// The value of the first dynamic entry that has this tag.
    pub fn dynamic_value(&self, tag: usize) -> Result<usize> {
        self.dynamic_fields(tag).next().context(DAMAGED)?.get(self.file)
    }

    /// As [`Self::dynamic_fields`], for a tag whose value is a 32-bit index into the string table.
    pub fn name_fields(&self, tag: usize) -> impl Iterator<Item = Field> {
        self.dynamic_fields(tag).map(|value| Field::new(value.offset, 4))
    }

    /// The fields that name each library whose symbol versions are needed.
    pub fn version_need_name_fields(&self) -> Result<Vec<Field>> {
        let Ok(address) = self.dynamic_value(DT_VERNEED) else { return Ok(Vec::new()) };
        let mut entry = self.offset_of(address)?;
        // Each library also has a dynamic entry, which bounds the count in a damaged file.
        let count = self.dynamic_value(DT_VERNEEDNUM)?.min(self.dynamic.len());
        let mut names = Vec::new();
        for _ in 0..count {
            let [_version, _count, name, _first_version, distance_to_next] = Field::consecutive(entry, [2, 2, 4, 4, 4]);
            names.push(name);
            entry += distance_to_next.get(self.file)?;
        }
        Ok(names)
    }

    /// The string whose index is in `field`.
    pub fn name_in(&self, field: Field) -> Result<String> {
        c_string(self.file, self.string_table_offset()? + field.get(self.file)?)
    }

    pub fn string_table(&self) -> Result<&'a [u8]> {
        span(self.file, self.string_table_offset()?, self.dynamic_value(DT_STRSZ)?)
    }

    fn string_table_offset(&self) -> Result<usize> {
        self.offset_of(self.dynamic_value(DT_STRTAB)?)
    }

    /// Where in the file the byte that is loaded at `address` is.
    fn offset_of(&self, address: usize) -> Result<usize> {
        let holds_it = |segment: &&Segment| (segment.address..segment.address + segment.file_size).contains(&address);
        let segment = self.loaded_segments().find(holds_it).context(DAMAGED)?;
        Ok(segment.offset + address - segment.address)
    }
}

impl Segment {
    fn parse(file: &[u8], header: usize, word: usize) -> Result<Self> {
        // A 64-bit header has its flags after the kind, so in both forms the offset is the second word.
        let [offset, address, _physical_address, file_size, memory_size] = Field::consecutive(header + word, [word; 5]);
        Ok(Self {
            kind: Field::new(header, 4).get(file)?,
            offset: offset.get(file)?,
            address: address.get(file)?,
            file_size: file_size.get(file)?,
            memory_size: memory_size.get(file)?,
            file_size_field: file_size,
            memory_size_field: memory_size,
        })
    }

    /// The file offset after its last byte.
    pub fn file_end(&self) -> usize {
        self.offset + self.file_size
    }
}

fn dynamic_entries(file: &[u8], table: &Segment, word: usize) -> Result<Vec<DynamicEntry>> {
    let mut entries = Vec::new();
    for entry in (table.offset..table.file_end()).step_by(2 * word) {
        let [tag, value] = Field::consecutive(entry, [word, word]);
        match tag.get(file)? {
            DT_NULL => break,
            tag => entries.push(DynamicEntry { tag, value }),
        }
    }
    Ok(entries)
}
