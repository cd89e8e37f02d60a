//! Writes an edited copy of a PE file without holding it in memory.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
};

use anyhow::Result;

/// The copy is the input up to `insert_at`, then `inserted`, then the input on to `end`.
#[derive(Default)]
pub struct Splice {
    pub insert_at: u64,
    pub inserted: Vec<u8>,
    pub end: u64,
    /// Bytes to overwrite, by their offset in the copy.
    pub writes: Vec<(u64, Vec<u8>)>,
    /// The offset of the header's checksum.
    pub checksum_offset: u64,
}

impl Splice {
    pub fn put(&mut self, offset: u64, value: u32) {
        self.writes.push((offset, value.to_le_bytes().into()));
    }

    pub fn write(&self, input: &mut File, output: &mut File) -> Result<()> {
        input.rewind()?;
        io::copy(&mut input.take(self.insert_at), output)?;
        output.write_all(&self.inserted)?;
        io::copy(&mut input.take(self.end - self.insert_at), output)?;
        for (offset, bytes) in &self.writes {
            write_at(output, *offset, bytes)?;
        }
        // The checksum is taken with zeros in its own place.
        write_at(output, self.checksum_offset, &[0; 4])?;
        let checksum = checksum(output)?;
        write_at(output, self.checksum_offset, &checksum.to_le_bytes())
    }
}

fn write_at(file: &mut File, offset: u64, bytes: &[u8]) -> Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    Ok(file.write_all(bytes)?)
}

/// The sum of the file's 16-bit words, carries added back in, plus its length.
fn checksum(file: &mut (impl Read + Seek)) -> Result<u32> {
    const BLOCK: u64 = 1 << 20;
    file.rewind()?;
    let (mut sum, mut length, mut block) = (0u64, 0u64, Vec::new());
    while file.by_ref().take(BLOCK).read_to_end(&mut block)? > 0 {
        length += block.len() as u64;
        // Summing 32 bits at a time comes to the same once the carries are folded.
        block.resize(block.len().next_multiple_of(4), 0);
        sum += block.as_chunks::<4>().0.iter().map(|word| u64::from(u32::from_le_bytes(*word))).sum::<u64>();
        while sum > 0xffff {
            sum = (sum & 0xffff) + (sum >> 16);
        }
        block.clear();
    }
    Ok((sum + length) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_folds_carries_pads_an_odd_byte_and_adds_the_length() {
        let mut file = io::Cursor::new([0xff, 0xff, 0x02, 0x00, 0x05]);
        assert_eq!(checksum(&mut file).unwrap(), 2 + 5 + 5);
    }
}
