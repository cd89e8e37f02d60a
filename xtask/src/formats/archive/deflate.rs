//! Deflate on every core, in bounded memory.
//!
//! A stream is cut into blocks of a fixed size. Each is compressed alone, with the end of the one before as its
//! dictionary, and ends on a byte boundary. So the blocks join into one ordinary stream, whose bytes do not
//! depend on the number of threads.

use std::{
    collections::VecDeque,
    io::{self, Write},
    mem,
    sync::{
        Mutex,
        mpsc::{self, Receiver, Sender, SyncSender},
    },
    thread,
};

use anyhow::Result;
use flate2::{Compress, Compression, FlushCompress, Status};

const BLOCK: usize = 512 << 10;
const WINDOW: usize = 32 << 10;
/// The lowest level that stays within 3% of gzip's size on libraries.
const LEVEL: u32 = 6;
const MAX_THREADS: usize = 16;
const QUEUED_PER_THREAD: usize = 4;

/// What the container receives, in the order in which it was given.
pub enum Piece<M> {
    /// The container's own note, such as the name of a file.
    Mark(M),
    Deflated(Vec<u8>),
    /// A stream has ended. The checksum and size are those of its plain bytes.
    End {
        crc: u32,
        size: u64,
    },
}

/// Runs `produce`, which writes streams, and hands their compressed pieces to `consume`.
pub fn run<M>(
    produce: impl FnOnce(&mut Deflater<'_, M>) -> Result<()>,
    mut consume: impl FnMut(Piece<M>) -> io::Result<()>,
) -> Result<()> {
    // Threads of its own, because a caller on one of rayon's would wait for work that cannot start.
    let threads = rayon::current_num_threads().min(MAX_THREADS);
    let (jobs, inbox) = mpsc::channel::<Job>();
    let inbox = Mutex::new(inbox);
    let next_job = || inbox.lock().ok()?.recv().ok();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some(job) = next_job() {
                    // The receiver is gone if writing the archive has failed.
                    let _ = job.done.send(job.block.compress());
                }
            });
        }
        let mut deflater = Deflater {
            jobs,
            queue: VecDeque::new(),
            blocks_queued: 0,
            max_blocks: threads * QUEUED_PER_THREAD,
            consume: &mut consume,
            block: Block::default(),
            crc: crc32fast::Hasher::new(),
            size: 0,
        };
        produce(&mut deflater)?;
        while !deflater.queue.is_empty() {
            deflater.deliver_one()?;
        }
        Ok(())
    })
}

pub struct Deflater<'a, M> {
    jobs: Sender<Job>,
    queue: VecDeque<Queued<M>>,
    blocks_queued: usize,
    max_blocks: usize,
    consume: &'a mut dyn FnMut(Piece<M>) -> io::Result<()>,
    block: Block,
    crc: crc32fast::Hasher,
    size: u64,
}

enum Queued<M> {
    Ready(Piece<M>),
    Compressing(Receiver<io::Result<Vec<u8>>>),
}

struct Job {
    block: Block,
    done: SyncSender<io::Result<Vec<u8>>>,
}

impl<M> Deflater<'_, M> {
    /// Passes `mark` to the consumer after all that was written so far. Call it only between streams.
    pub fn mark(&mut self, mark: M) {
        self.queue.push_back(Queued::Ready(Piece::Mark(mark)));
    }

    /// Ends the stream. The next write begins another.
    pub fn end(&mut self) -> io::Result<()> {
        let block = Block { last: true, ..mem::take(&mut self.block) };
        self.submit(block)?;
        let (crc, size) = (mem::take(&mut self.crc).finalize(), mem::take(&mut self.size));
        self.queue.push_back(Queued::Ready(Piece::End { crc, size }));
        Ok(())
    }

    fn submit(&mut self, block: Block) -> io::Result<()> {
        while self.blocks_queued >= self.max_blocks {
            self.deliver_one()?;
        }
        let (done, result) = mpsc::sync_channel(1);
        self.jobs.send(Job { block, done }).map_err(io::Error::other)?;
        self.queue.push_back(Queued::Compressing(result));
        self.blocks_queued += 1;
        Ok(())
    }

    fn deliver_one(&mut self) -> io::Result<()> {
        match self.queue.pop_front() {
            None => Ok(()),
            Some(Queued::Ready(piece)) => (self.consume)(piece),
            Some(Queued::Compressing(result)) => {
                self.blocks_queued -= 1;
                (self.consume)(Piece::Deflated(result.recv().map_err(io::Error::other)??))
            }
        }
    }
}

impl<M> Write for Deflater<'_, M> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.plain.len() == BLOCK && !bytes.is_empty() {
            let dictionary = self.block.plain[BLOCK - WINDOW..].to_vec();
            let full =
                mem::replace(&mut self.block, Block { dictionary, plain: Vec::with_capacity(BLOCK), last: false });
            self.submit(full)?;
        }
        let taken = &bytes[..bytes.len().min(BLOCK - self.block.plain.len())];
        self.block.plain.extend_from_slice(taken);
        self.crc.update(taken);
        self.size += taken.len() as u64;
        Ok(taken.len())
    }

    /// Does nothing: where blocks end must not depend on the caller.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
struct Block {
    dictionary: Vec<u8>,
    plain: Vec<u8>,
    last: bool,
}

impl Block {
    fn compress(&self) -> io::Result<Vec<u8>> {
        // A fresh compressor each time: a reused one keeps bytes of whichever block it had before.
        let mut compressor = Compress::new(Compression::new(LEVEL), false);
        if !self.dictionary.is_empty() {
            compressor.set_dictionary(&self.dictionary)?;
        }
        let mut deflated = Vec::with_capacity(self.plain.len() + self.plain.len() / 8 + 1024);
        let flush = if self.last { FlushCompress::Finish } else { FlushCompress::Sync };
        let status = compressor.compress_vec(&self.plain, &mut deflated, flush)?;
        let whole = compressor.total_in() == self.plain.len() as u64 && deflated.len() < deflated.capacity();
        if whole && self.last == (status == Status::StreamEnd) {
            Ok(deflated)
        } else {
            Err(io::Error::other("deflate outgrew its worst case"))
        }
    }
}
