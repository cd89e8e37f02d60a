//! What dyld, `codesign` and the App Store look at in a Mach-O file's load commands.

use anyhow::Result;
use object::{
    Endianness, ReadRef, macho,
    read::macho::{Section, Segment},
};

use super::seal;
use crate::formats::{
    binary::{text, within},
    version::Dotted,
};

#[derive(Debug, Clone, Default)]
pub struct Image {
    /// The version of the SDK that it was built with, by which dyld decides how strict to be.
    pub sdk: Option<Dotted>,
    pub segments: Vec<SegmentHeader>,
    /// The file offset after the load commands.
    pub(super) commands_end: u64,
    /// The file offset of the first section.
    pub(super) content_start: Option<u64>,
    /// It was linked with `-flat_namespace`, so no import names its library.
    pub is_flat: bool,
    pub signature: Option<seal::Place>,
}

#[derive(Debug, Clone)]
pub struct SegmentHeader {
    pub name: String,
    /// As in `r-x`.
    pub access: String,
    /// dyld makes it read-only once it is bound.
    pub becomes_read_only: bool,
}

impl Image {
    /// By how many bytes the load commands can grow.
    pub fn header_room(&self) -> Option<u64> {
        Some(self.content_start?.saturating_sub(self.commands_end))
    }

    pub fn segment(&self, name: &str) -> Option<&SegmentHeader> {
        self.segments.iter().find(|segment| segment.name == name)
    }

    pub(super) fn add_segment<'a>(
        &mut self,
        data: impl ReadRef<'a>,
        endian: Endianness,
        segment: &impl Segment<Endian = Endianness>,
        section_headers: &[u8],
    ) -> Result<()> {
        within(data, segment.file_range(endian), "a segment")?;
        let sections = segment.sections(endian, section_headers)?;
        let offsets = sections.iter().map(|section| u64::from(section.offset(endian))).filter(|offset| *offset > 0);
        self.content_start = offsets.chain(self.content_start).min();

        let rights = [(macho::VM_PROT_READ, 'r'), (macho::VM_PROT_WRITE, 'w'), (macho::VM_PROT_EXECUTE, 'x')];
        let letter = |(right, letter): (macho::VmProt, char)| {
            if segment.initprot(endian).0 & right.0 == 0 { '-' } else { letter }
        };
        self.segments.push(SegmentHeader {
            name: text(segment.name()),
            access: rights.into_iter().map(letter).collect(),
            becomes_read_only: segment.flags(endian).0 & macho::SG_READ_ONLY.0 != 0,
        });
        Ok(())
    }
}
