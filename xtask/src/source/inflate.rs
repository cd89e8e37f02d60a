//! Inflates gzip on one core while another uses the bytes.

use std::{
    io::{self, BufReader, Cursor, Read},
    sync::mpsc::{Receiver, sync_channel},
};

/// Far more than a pipe holds, so that neither thread often waits for the other.
const BLOCK_BYTES: usize = 1 << 19;
const BLOCKS_AHEAD: usize = 16;

pub fn inflated<T>(gzip: impl Read + Send, consume: impl FnOnce(Inflated) -> T) -> T {
    let (sender, blocks) = sync_channel(BLOCKS_AHEAD);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut decoder = flate2::bufread::MultiGzDecoder::new(BufReader::with_capacity(BLOCK_BYTES, gzip));
            loop {
                let mut block = Vec::with_capacity(BLOCK_BYTES);
                let outcome = (&mut decoder).take(BLOCK_BYTES as u64).read_to_end(&mut block);
                // What came before a fault still counts: there may be padding after the archive's end.
                if sender.send(Ok(block)).is_err() {
                    return;
                }
                match outcome {
                    Ok(BLOCK_BYTES) => {}
                    Ok(_) => return,
                    Err(error) => return drop(sender.send(Err(error))),
                }
            }
        });
        consume(Inflated { blocks, current: Cursor::default() })
    })
}

pub struct Inflated {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Inflated {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(block) = self.blocks.recv() else { break };
            self.current =
                Cursor::new(block.map_err(|why| io::Error::other(format!("its gzip data is damaged: {why}")))?);
        }
        self.current.read(buffer)
    }
}
