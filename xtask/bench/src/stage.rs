//! One stage of decoding, timed on a trace in memory.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use wavetap_decode::{Decoder, Line, NoCode, Sink, Tokens};

use crate::library::Library;
use crate::workload::Workload;

const REPEATS: usize = 4;

pub struct Discard;

impl Sink for Discard {}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Stage {
    /// Hops from token to token and does nothing else: the floor for a decoder that reads one at a time.
    Lengths,
    Tokens,
    Waves,
    Pcs,
    Library,
}

#[derive(clap::Subcommand)]
pub enum Child {
    /// Prints the least time in seconds.
    #[command(hide = true)]
    Stage {
        stage: Stage,
        threads: usize,
        #[command(flatten)]
        workload: Workload,
        #[arg(long)]
        library: Option<PathBuf>,
    },
}

impl Child {
    pub fn run(self) -> Result<()> {
        let Self::Stage { stage, threads, workload, library } = self;
        let (trace, program) = (&std::fs::read(&workload.trace)?[..], workload.program()?);
        let code = |pc| program.code_at(pc).and_then(|(target, bytes)| Line::from_bytes(target, bytes));
        let seconds = match stage {
            Stage::Lengths => {
                let lengths = Lengths::learn(trace)?;
                least_time(|| Ok(lengths.count_tokens(trace)))
            }
            Stage::Tokens => least_time(|| Ok(Tokens::new(trace)?.map(black_box).count())),
            Stage::Waves => {
                least_time(|| Ok(Decoder::new(NoCode).pipelined(threads > 1).decode(trace, &mut Discard)?))
            }
            Stage::Pcs => {
                least_time(|| Ok(Decoder::new(code).pipelined(threads > 1).decode(trace, &mut Discard)?))
            }
            Stage::Library => {
                let library = Library::open(&library.context("--library is missing")?)?;
                least_time(|| library.parse(trace, &program))
            }
        };
        println!("{}", seconds?);
        Ok(())
    }
}

fn least_time<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    (0..REPEATS).try_fold(f64::INFINITY, |least, _| {
        let started = Instant::now();
        black_box(work()?);
        Ok(least.min(started.elapsed().as_secs_f64()))
    })
}

struct Lengths {
    /// In bits, by a token's low byte.
    table: [u8; 256],
    first_bit: usize,
}

impl Lengths {
    fn learn(trace: &[u8]) -> Result<Self> {
        let mut lengths = Self { table: [4; 256], first_bit: usize::MAX };
        for token in Tokens::new(trace)? {
            let token = token?;
            let bit = token.bit_offset() as usize;
            lengths.first_bit = lengths.first_bit.min(bit);
            if let Some(byte) = byte_at(trace, bit) {
                lengths.table[byte] = token.bit_length() as u8;
            }
        }
        Ok(lengths)
    }

    fn count_tokens(&self, trace: &[u8]) -> usize {
        let (mut bit, mut count) = (self.first_bit, 0);
        while let Some(byte) = byte_at(trace, bit) {
            (bit, count) = (bit + usize::from(self.table[byte]), count + 1);
        }
        count
    }
}

fn byte_at(trace: &[u8], bit: usize) -> Option<usize> {
    let pair = trace.get(bit / 8..)?.first_chunk()?;
    Some(usize::from(u16::from_le_bytes(*pair) >> (bit % 8)) % 256)
}
