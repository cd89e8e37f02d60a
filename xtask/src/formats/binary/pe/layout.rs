//! A PE file's layout, and how to find room in it for more bytes. No existing address changes.

use std::{fs::File, mem::offset_of};

use anyhow::{Context, Result, anyhow, ensure};
use object::{
    LittleEndian as LE, ReadCache, ReadRef, pe,
    read::pe::{ImageNtHeaders, ImageOptionalHeader, optional_header_magic},
};

use super::splice::Splice;

const SECTION_NAME: &[u8; 8] = b".names\0\0";
const SECTION_HEADER_SIZE: u64 = pe::IMAGE_SIZEOF_SECTION_HEADER as u64;
const FLAGS: u64 = offset_of!(pe::ImageSectionHeader, characteristics) as u64;
const VIRTUAL_SIZE: u64 = offset_of!(pe::ImageSectionHeader, virtual_size) as u64;
const RAW_SIZE: u64 = offset_of!(pe::ImageSectionHeader, size_of_raw_data) as u64;
const READABLE_DATA: u32 = pe::IMAGE_SCN_MEM_READ.0 | pe::IMAGE_SCN_CNT_INITIALIZED_DATA.0;
/// The most zeros that may be written out to reach the end of the last section.
const MAX_ZERO_FILL: u64 = 1 << 26;

pub struct Image<'a> {
    pub data: &'a ReadCache<&'a File>,
    file_header: u64,
    /// The file offset of the table of data directories.
    directory_table: u64,
    /// The address and size of each data directory.
    directories: Vec<(u32, u32)>,
    sections: Vec<Section>,
    header_size: u64,
    section_alignment: u64,
    file_alignment: u64,
}

#[derive(Clone, Copy)]
struct Section {
    name: [u8; 8],
    header: u64,
    address: u64,
    size: u64,
    offset: u64,
    raw_size: u64,
    flags: u32,
}

/// A place for new bytes.
pub struct Room {
    pub address: u32,
    pub offset: u64,
}

impl<'a> Image<'a> {
    /// `None` for any other kind of file.
    pub fn parse(data: &'a ReadCache<&'a File>) -> Result<Option<Self>> {
        let Ok(start) = pe::ImageDosHeader::parse(data).map(|dos| u64::from(dos.nt_headers_offset())) else {
            return Ok(None);
        };
        if data.read_bytes_at(start, 4) != Ok(b"PE\0\0") {
            return Ok(None);
        }
        match optional_header_magic(data)? {
            pe::IMAGE_NT_OPTIONAL_HDR32_MAGIC => Self::parse_as::<pe::ImageNtHeaders32>(data, start).map(Some),
            _ => Self::parse_as::<pe::ImageNtHeaders64>(data, start).map(Some),
        }
    }

    fn parse_as<Pe: ImageNtHeaders>(data: &'a ReadCache<&'a File>, start: u64) -> Result<Self> {
        let mut table = start;
        let (headers, directories) = Pe::parse(data, &mut table)?;
        let optional = headers.optional_header();
        let section = |(section, index): (&pe::ImageSectionHeader, u64)| Section {
            name: section.name,
            header: table + index * SECTION_HEADER_SIZE,
            address: section.virtual_address.get(LE).into(),
            size: section.virtual_size.get(LE).into(),
            offset: section.pointer_to_raw_data.get(LE).into(),
            raw_size: section.size_of_raw_data.get(LE).into(),
            flags: section.characteristics.get(LE).0,
        };
        let image = Self {
            data,
            file_header: start + 4,
            directory_table: start + size_of::<Pe>() as u64,
            directories: directories.iter().map(|directory| directory.address_range()).collect(),
            sections: headers.sections(data, table)?.iter().zip(0..).map(section).collect(),
            header_size: optional.size_of_headers().into(),
            section_alignment: optional.section_alignment().into(),
            file_alignment: optional.file_alignment().into(),
        };
        let is_aligned = image.section_alignment.is_power_of_two() && image.file_alignment.is_power_of_two();
        ensure!(is_aligned && image.file_alignment <= 1 << 16, "its header has an impossible alignment");
        ensure!(image.sections_end() <= image.length()?, "it is cut short; copy it again");
        Ok(image)
    }

    /// The address and size of a data directory that is present.
    pub fn directory(&self, index: usize) -> Option<(u32, u32)> {
        self.directories.get(index).copied().filter(|(address, _)| *address != 0)
    }

    pub fn set_directory(&self, index: usize, (address, size): (u32, u32), splice: &mut Splice) {
        let entry = self.directory_table + 8 * index as u64;
        splice.put(entry, address);
        splice.put(entry + 4, size);
    }

    pub fn offset_of(&self, address: u32) -> Result<u64> {
        let address = u64::from(address);
        let section = self.sections.iter().find(|s| (s.address..s.address + s.raw_size).contains(&address));
        section.map(|s| s.offset + address - s.address).with_context(|| format!("{address:#x} is in no section"))
    }

    pub fn bytes(&self, offset: u64, size: u64) -> Result<&'a [u8]> {
        self.data.read_bytes_at(offset, size).map_err(|()| anyhow!("a table runs past the end of the file"))
    }

    pub fn number(&self, offset: u64) -> Result<u32> {
        Ok(u32::from_le_bytes(self.bytes(offset, 4)?.try_into()?))
    }

    pub fn string(&self, address: u32) -> Result<String> {
        let bytes = self.data.read_bytes_at_until(self.offset_of(address)?..self.length()?, 0);
        Ok(String::from_utf8_lossy(bytes.map_err(|()| anyhow!("the name at {address:#x} has no end"))?).into_owned())
    }

    /// Begins a copy that leaves out the signature, and says whether there was one.
    pub fn unsigned_copy(&self) -> Result<(Splice, bool)> {
        let checksum_offset = self.optional_header() + offset_of!(pe::ImageOptionalHeader64, check_sum) as u64;
        let mut splice =
            Splice { insert_at: self.sections_end(), end: self.length()?, checksum_offset, ..Splice::default() };
        // This one directory has an offset in place of an address.
        let signature = self.directory(pe::IMAGE_DIRECTORY_ENTRY_SECURITY);
        if let Some((offset, size)) = signature.map(|(offset, size)| (u64::from(offset), u64::from(size))) {
            self.set_directory(pe::IMAGE_DIRECTORY_ENTRY_SECURITY, (0, 0), &mut splice);
            if (splice.insert_at..splice.end).contains(&offset) && offset + size >= splice.end {
                splice.end = offset;
            }
        }
        Ok((splice, signature.is_some()))
    }

    /// Finds room in a section's padding, or else in a new section, or else by growing the last one.
    pub fn make_room(&self, size: usize, splice: &mut Splice) -> Result<Room> {
        let size = size as u64;
        if let Some(section) = self.sections.iter().find(|section| self.has_padding(section, size)) {
            let start = section.size.next_multiple_of(4);
            splice.put(section.header + VIRTUAL_SIZE, to_u32(start + size)?);
            return Ok(Room { address: to_u32(section.address + start)?, offset: section.offset + start });
        }
        self.append(SECTION_NAME, size, splice)
    }

    /// Makes room in a new section of this name, or else by growing the last one.
    pub fn append(&self, name: &[u8; 8], size: u64, splice: &mut Splice) -> Result<Room> {
        let last = self.sections.last().context("it has no sections")?;
        let next_header = last.header + SECTION_HEADER_SIZE;
        let fits_another_header = next_header + SECTION_HEADER_SIZE <= self.header_size
            && self.is_all_zeros(next_header, SECTION_HEADER_SIZE);
        let room = if fits_another_header {
            self.add_section(name, last, size, splice)?
        } else {
            self.grow_section(last, size, splice)?
        };
        let image_size = (u64::from(room.address) + size).next_multiple_of(self.section_alignment);
        let field = self.optional_header() + offset_of!(pe::ImageOptionalHeader64, size_of_image) as u64;
        splice.put(field, to_u32(image_size)?);
        self.update_trailing_offsets(splice)?;
        Ok(room)
    }

    /// Whether `size` bytes are free at the end of a section of constants.
    ///
    /// Other sections will not do: tools rebuild those such as `.rsrc`, and would drop the names.
    fn has_padding(&self, section: &Section, size: u64) -> bool {
        let start = section.size.next_multiple_of(4);
        [b".rdata\0\0", SECTION_NAME].contains(&&section.name)
            && start + size <= section.raw_size.min(section.size.next_multiple_of(self.section_alignment))
            && self.is_all_zeros(section.offset + start, size)
    }

    fn add_section(&self, name: &[u8; 8], last: &Section, size: u64, splice: &mut Splice) -> Result<Room> {
        let last_size = if last.size == 0 { last.raw_size } else { last.size };
        let address = (last.address + last_size).next_multiple_of(self.section_alignment);
        let (offset, raw_size) = (splice.insert_at.next_multiple_of(self.file_alignment), self.raw_size(size));
        splice.inserted = vec![0; (offset + raw_size - splice.insert_at) as usize];
        let mut header = name.to_vec();
        // The zeros say that it has no relocations or line numbers.
        for field in [size, address, raw_size, offset, 0, 0, 0, READABLE_DATA.into()] {
            header.extend(to_u32(field)?.to_le_bytes());
        }
        splice.writes.push((last.header + SECTION_HEADER_SIZE, header));
        let count = self.file_header + offset_of!(pe::ImageFileHeader, number_of_sections) as u64;
        splice.writes.push((count, u16::try_from(self.sections.len() + 1)?.to_le_bytes().into()));
        Ok(Room { address: to_u32(address)?, offset })
    }

    fn grow_section(&self, last: &Section, size: u64, splice: &mut Splice) -> Result<Room> {
        let start = last.size.max(last.raw_size).next_multiple_of(4);
        ensure!(
            last.offset + last.raw_size == splice.insert_at && start - last.raw_size <= MAX_ZERO_FILL,
            "it has no room for a longer name; choose one that is no longer than the old"
        );
        let raw_size = self.raw_size(start + size);
        splice.inserted = vec![0; (raw_size - last.raw_size) as usize];
        splice.put(last.header + VIRTUAL_SIZE, to_u32(start + size)?);
        splice.put(last.header + RAW_SIZE, to_u32(raw_size)?);
        splice.put(last.header + FLAGS, (last.flags | READABLE_DATA) & !pe::IMAGE_SCN_MEM_DISCARDABLE.0);
        Ok(Room { address: to_u32(last.address + start)?, offset: last.offset + start })
    }

    /// The symbol table and some debug data lie after the sections, so inserted bytes change their file offsets.
    fn update_trailing_offsets(&self, splice: &mut Splice) -> Result<()> {
        let mut pointers = vec![self.file_header + offset_of!(pe::ImageFileHeader, pointer_to_symbol_table) as u64];
        if let Some((address, size)) = self.directory(pe::IMAGE_DIRECTORY_ENTRY_DEBUG) {
            let first = self.offset_of(address)? + offset_of!(pe::ImageDebugDirectory, pointer_to_raw_data) as u64;
            let entries = (first..first + u64::from(size)).step_by(size_of::<pe::ImageDebugDirectory>());
            pointers.extend(entries.take(100));
        }
        for pointer in pointers {
            let offset = u64::from(self.number(pointer)?);
            if offset >= splice.insert_at {
                splice.put(pointer, to_u32(offset + splice.inserted.len() as u64)?);
            }
        }
        Ok(())
    }

    fn is_all_zeros(&self, offset: u64, size: u64) -> bool {
        self.bytes(offset, size).is_ok_and(|bytes| bytes.iter().all(|byte| *byte == 0))
    }

    fn raw_size(&self, size: u64) -> u64 {
        size.next_multiple_of(self.file_alignment)
    }

    /// The optional header's file offset. The fields used here have the same places in its 32-bit and 64-bit forms.
    fn optional_header(&self) -> u64 {
        self.file_header + pe::IMAGE_SIZEOF_FILE_HEADER as u64
    }

    fn sections_end(&self) -> u64 {
        self.sections.iter().map(|section| section.offset + section.raw_size).fold(self.header_size, u64::max)
    }

    fn length(&self) -> Result<u64> {
        self.data.len().map_err(|()| anyhow!("its length cannot be read"))
    }
}

fn to_u32(value: u64) -> Result<u32> {
    u32::try_from(value).context("it would outgrow the 4 GB that a PE file can have")
}
