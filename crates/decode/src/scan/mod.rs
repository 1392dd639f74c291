//! Finds the tokens that matter, and deals them out by wave slot.
//!
//! A trace is read a round at a time, and the chunks of a round are scanned side by side. Where a chunk's first
//! token begins is a guess: a reader that starts a little earlier nearly always falls into step. The chunk before
//! then confirms the guess, or the chunk is scanned again.

mod chunk;
mod gfx9;
mod nibbles;
mod rdna;
mod recent;
mod round;
mod skim;
mod words;

use std::io::Read;

use wavetap_core::{Cycle, Generation};

use self::chunk::{Chunk, Place, Task};
pub use self::gfx9::{INSTS, issue_code};
pub use self::rdna::{OTHER_SIMD, new_pc, wait_code};
pub use self::round::{Deal, Feed, Rare, Round, Turn};
pub use self::skim::Skim;
use crate::token::{Bytes, Clock, Format, LOOK_AHEAD, Reader, Window, holds_no_tokens};
use crate::{Error, Header, Summary, Threads, TokenKind};

/// What one thread scans at a time: one chunk on gfx9, and later two, which the fast loop takes at once.
const JOB_BYTES: u64 = 1 << 16;
const MOST_JOBS: u64 = 8;
/// A round gains a job for each so many bytes behind it, so a short trace touches little memory.
const BYTES_PER_GROWTH: u64 = 1 << 22;

/// How far the scan has come.
#[derive(Clone, Copy, Default)]
pub struct Reached {
    pub clock: Cycle,
    pub bytes: u64,
    pub is_end: bool,
    pub cut_off: Option<TokenKind>,
}

/// Where a fast loop is.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// In bits from the start of its bytes.
    position: usize,
    clock: Cycle,
}

impl Cursor {
    fn of(reader: &Reader, bytes: Bytes<'_>, clock: Cycle) -> Self {
        Self { position: (reader.position - 8 * bytes.start) as usize, clock }
    }

    fn move_reader(self, reader: &mut Reader, bytes: Bytes<'_>) {
        reader.position = 8 * bytes.start + self.position as u64;
    }
}

pub struct Scanner<R> {
    window: Window<R>,
    header: Header,
    place: Place,
    clock: Clock,
    /// The offset at which the next round's first chunk begins.
    next_chunk: u64,
    failure: Option<Error>,
}

/// The header of a trace that begins with these bytes, and the place of its first token.
fn open(bytes: &[u8]) -> Result<(Header, Reader), Error> {
    let header = Header::parse(bytes)?;
    let reader = Reader::of_trace(header.generation)?;
    let start = Bytes { held: bytes, start: 0 }.before(JOB_BYTES).held;
    if header.generation == Generation::Gfx9 && holds_no_tokens(&start[reader.position as usize / 8..]) {
        return Err(Error::NotTokens);
    }
    Ok((header, reader))
}

impl<R: Read> Scanner<R> {
    pub fn new(input: R) -> Result<Self, Error> {
        let mut window = Window::new(input);
        window.move_to(0..JOB_BYTES + LOOK_AHEAD)?;
        let (header, reader) = open(window.bytes().held)?;
        let (place, clock) = (Place::new(reader), Clock::default());
        Ok(Self { window, header, place, clock, next_chunk: 0, failure: None })
    }

    pub fn header(&self) -> Header {
        self.header
    }

    pub fn format(&self) -> &'static Format {
        self.place.reader.format
    }

    /// Scans the next round. Rounds do not depend on the threads.
    pub fn fill(&mut self, round: &mut Round, threads: Threads) {
        let (first, jobs) = (self.next_chunk, (1 + self.next_chunk / BYTES_PER_GROWTH).min(MOST_JOBS));
        self.next_chunk += jobs * JOB_BYTES;
        if let Err(error) = self.window.move_to(first..self.next_chunk + LOOK_AHEAD) {
            self.failure = Some(error);
        }
        let (bytes, place) = (self.window.bytes(), &mut self.place);
        let together = if self.header.generation == Generation::Gfx9 { 1 } else { 2 };
        let chunk_bytes = JOB_BYTES / together as u64;
        let count = (jobs as usize * together).min(((bytes.end() - first) / chunk_bytes) as usize + 1);
        let bytes = Bytes { held: &bytes.held[(first - bytes.start) as usize..], start: first };
        let start_of = |index: usize| first + index as u64 * chunk_bytes;
        round.begin(count);

        // A gfx1250 token depends on a list of recent waves, which cannot be guessed.
        let guessed = if self.header.generation == Generation::Gfx1250 { 0 } else { count };
        threads.each(round.chunks[..guessed].chunks_mut(together).enumerate().collect(), |(job, chunks)| {
            let task = |(index, chunk)| {
                let place = if index == 0 { *place } else { place.guess(bytes, start_of(index)) };
                Task { chunk, place, boundary: start_of(index + 1) }
            };
            chunk::scan(bytes, &mut Vec::from_iter((job * together..).zip(chunks).map(task)));
        });
        let mut is_end = false;
        for index in 0..count {
            let chunk: &mut Chunk = &mut round.chunks[index];
            if index >= guessed || chunk.start != Some(*place) {
                chunk::scan(bytes, &mut [Task { chunk, place: *place, boundary: start_of(index + 1) }]);
            }
            (*place, is_end) = (chunk.end.unwrap_or(*place), chunk.ends_trace);
            round.append(index, &mut self.clock);
            if is_end {
                break;
            }
        }
        round.reached = Reached {
            clock: self.clock.now,
            bytes: if is_end { bytes.end() } else { self.next_chunk },
            is_end,
            cut_off: place.reader.cut_off(bytes).filter(|_| is_end),
        };
    }

    /// Adds what the scan has found out, unless an error ended it early.
    pub fn finish(self, summary: Summary) -> Result<Summary, Error> {
        let (base_time, zeros) = (self.clock.base_time, self.window.blank());
        self.failure.map_or(Ok(Summary { base_time, zeros, ..summary }), Err)
    }
}
