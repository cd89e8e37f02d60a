//! The load commands of a 64-bit, little-endian Mach-O file, as its editors need them.

use anyhow::{Context, Result, ensure};

use crate::formats::binary::edit::{DAMAGED, Field, span};

pub(super) const MAGIC_64: &[u8] = b"\xcf\xfa\xed\xfe";
pub(super) const LC_SEGMENT_64: usize = 0x19;

// The file's header, which the load commands follow.
pub(super) const COMMAND_COUNT: Field = Field::new(16, 4);
pub(super) const COMMANDS_SIZE: Field = Field::new(20, 4);
pub(super) const HEADER_SIZE: usize = 32;

// Every load command.
pub(super) const COMMAND_KIND: Field = Field::new(0, 4);
pub(super) const COMMAND_SIZE: Field = Field::new(4, 4);
const MIN_COMMAND_SIZE: usize = 8;

// `LC_SEGMENT_64`, which ends with the headers of its sections.
pub(super) const SEGMENT_FILE_OFFSET: Field = Field::new(40, 8);
const SECTION_COUNT: Field = Field::new(64, 4);
const FIRST_SECTION_HEADER: usize = 72;
const SECTION_HEADER_SIZE: usize = 80;
const FILE_OFFSET_IN_SECTION_HEADER: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Command<'a> {
    /// In the file.
    pub offset: usize,
    pub kind: usize,
    pub bytes: &'a [u8],
}

pub(super) fn list(slice: &[u8]) -> Result<Vec<Command<'_>>> {
    ensure!(slice.starts_with(MAGIC_64), "it is not a 64-bit Mach-O file");
    let mut rest = span(slice, HEADER_SIZE, COMMANDS_SIZE.get(slice)?)?;
    let (mut commands, mut offset) = (Vec::new(), HEADER_SIZE);
    while !rest.is_empty() {
        let (kind, size) = (COMMAND_KIND.get(rest)?, COMMAND_SIZE.get(rest)?);
        ensure!(size >= MIN_COMMAND_SIZE, DAMAGED);
        commands.push(Command { offset, kind, bytes: rest.split_off(..size).context(DAMAGED)? });
        offset += size;
    }
    Ok(commands)
}

/// Where the padding after the commands ends. They can grow up to there.
pub(super) fn content_start(slice: &[u8]) -> Result<usize> {
    let mut offsets = vec![slice.len()];
    for segment in list(slice)?.iter().filter(|command| command.kind == LC_SEGMENT_64) {
        offsets.push(SEGMENT_FILE_OFFSET.get(segment.bytes)?);
        for index in 0..SECTION_COUNT.get(segment.bytes)? {
            let header = FIRST_SECTION_HEADER + index * SECTION_HEADER_SIZE;
            offsets.push(Field::new(header + FILE_OFFSET_IN_SECTION_HEADER, 4).get(segment.bytes)?);
        }
    }
    // An offset of 0 is the header's, or means that there are no bytes.
    offsets.into_iter().filter(|offset| *offset > 0).min().context(DAMAGED)
}
