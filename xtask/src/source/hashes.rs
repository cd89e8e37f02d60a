//! Hashes files on one core while another writes them.

use std::{
    sync::mpsc::{SyncSender, sync_channel},
    thread::JoinHandle,
};

use sha2::Digest as _;

use crate::digest::Sha256;

/// Many files go over at once, so that neither thread is woken for each.
const BATCH_BYTES: usize = 1 << 19;
const BATCHES_AHEAD: usize = 16;

/// Takes the bytes of one file after another.
pub struct Hashes {
    batch: Batch,
    files: usize,
    sender: SyncSender<Batch>,
    worker: JoinHandle<Vec<Sha256>>,
}

#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    /// Where files end in `bytes`. What follows the last belongs to a file that goes on in the next batch.
    ends: Vec<usize>,
}

impl Hashes {
    pub fn start() -> Self {
        let (sender, batches) = sync_channel(BATCHES_AHEAD);
        let worker = std::thread::spawn(|| {
            let (mut hashes, mut hasher) = (Vec::new(), sha2::Sha256::new());
            for Batch { bytes, ends } in batches {
                let mut start = 0;
                for end in ends {
                    hasher.update(&bytes[std::mem::replace(&mut start, end)..end]);
                    hashes.push(Sha256(hasher.finalize_reset().into()));
                }
                hasher.update(&bytes[start..]);
            }
            hashes
        });
        Self { batch: Batch::default(), files: 0, sender, worker }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        if self.batch.bytes.len() + bytes.len() > BATCH_BYTES {
            self.send();
        }
        self.batch.bytes.extend_from_slice(bytes);
    }

    /// Returns the place of the file's hash in what [`Self::finish`] gives.
    pub fn end_file(&mut self) -> usize {
        self.batch.ends.push(self.batch.bytes.len());
        self.files += 1;
        self.files - 1
    }

    pub fn finish(mut self) -> Vec<Sha256> {
        self.send();
        drop(self.sender);
        self.worker.join().expect("hashing does not panic")
    }

    fn send(&mut self) {
        let next = Batch { bytes: Vec::with_capacity(BATCH_BYTES), ends: Vec::new() };
        self.sender.send(std::mem::replace(&mut self.batch, next)).expect("the worker outlives the sender");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_may_be_empty_or_span_batches() {
        let files =
            [0, 1, BATCH_BYTES - 1, 0, 3 * BATCH_BYTES + 7, 0].map(|size| Vec::from_iter((0..size).map(|n| n as u8)));
        let mut hashes = Hashes::start();
        for (place, file) in files.iter().enumerate() {
            file.chunks(100_001).for_each(|chunk| hashes.add(chunk));
            assert_eq!(hashes.end_file(), place);
        }
        assert_eq!(hashes.finish(), files.map(Sha256::of));
    }
}
