//! The two tables that grow with the trace: executed instructions and waves.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use wavetap_analyze::stats::{InstructionCost, WaveAccount, category_name};
use wavetap_core::Pc;
use wavetap_decode::{Category, Listing, Sink, Wave, WaveEnd, WavePiece};
use wavetap_store::Dispatch;

use super::table::{Cell, Kind, Table};
use super::{Key, create};
use crate::export::FirstError;

const INSTRUCTION_COLUMNS: &[(&str, Kind)] = &[
    ("engine", Kind::Signed),
    ("wave", Kind::Signed),
    ("position", Kind::Rising),
    ("time", Kind::Rising),
    ("duration", Kind::Signed),
    ("stall", Kind::Signed),
    ("idle", Kind::Signed),
    ("is_hit", Kind::Flag),
    ("category", Kind::Text),
    ("code_object", Kind::Unsigned),
    ("address", Kind::Unsigned),
];

const WAVE_COLUMNS: &[(&str, Kind)] = &[
    ("engine", Kind::Signed),
    ("wave", Kind::Signed),
    ("cu", Kind::Signed),
    ("simd", Kind::Signed),
    ("slot", Kind::Signed),
    ("begin_time", Kind::Rising),
    ("end_time", Kind::Rising),
    ("complete", Kind::Flag),
    ("instructions", Kind::Signed),
    ("unmatched", Kind::Signed),
    ("kernel", Kind::Text),
];

pub(super) struct Executions {
    instructions: Table,
    waves: Table,
    error: FirstError,
}

impl Executions {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let instructions = create(folder, "instructions", INSTRUCTION_COLUMNS)?;
        Ok(Self { instructions, waves: create(folder, "waves", WAVE_COLUMNS)?, error: FirstError::default() })
    }

    pub fn check(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.error).into_result()
    }

    pub fn finish(self) -> io::Result<()> {
        self.instructions.finish()?;
        self.waves.finish()
    }
}

struct LiveWave {
    account: WaveAccount,
    records: u64,
}

pub(super) struct EngineSink<'a> {
    tables: &'a RefCell<Executions>,
    key: &'a Key,
    engine: u32,
    dispatch: &'a Dispatch,
    live: BTreeMap<u64, LiveWave>,
    category_names: BTreeMap<Category, Cell>,
    /// The kernel of the latest wave, which is nearly always that of the next.
    kernel: (Option<Pc>, Cell),
}

impl<'a> EngineSink<'a> {
    pub fn new(tables: &'a RefCell<Executions>, key: &'a Key, engine: u32, dispatch: &'a Dispatch) -> Self {
        let (live, category_names) = Default::default();
        Self { tables, key, engine, dispatch, live, category_names, kernel: (None, Cell::Null) }
    }

    fn row_start(&self, wave: &Wave) -> impl Iterator<Item = Cell> + use<'a> {
        self.key.iter().cloned().chain([i64::from(self.engine).into(), wave.id.into()])
    }

    fn write_instructions(
        &mut self,
        table: &mut Table,
        live: &mut LiveWave,
        piece: &WavePiece<'_>,
        listing: &Listing,
    ) -> io::Result<()> {
        for instruction in piece.instructions {
            let InstructionCost { cost, .. } = live.account.charge(instruction);
            let pc = instruction.line.map(|line| listing.pc(line));
            let category = instruction.category;
            let cells = [
                live.records.into(),
                instruction.time.0.into(),
                i64::from(instruction.duration).into(),
                i64::from(instruction.stall).into(),
                cost.idle.into(),
                (cost.hits > 0).into(),
                self.category_names.entry(category).or_insert_with(|| category_name(category).into()).clone(),
                pc.map(|pc| pc.code_object).into(),
                pc.map(|pc| pc.address).into(),
            ];
            table.push(self.row_start(piece.wave).chain(cells))?;
            live.records += 1;
        }
        Ok(())
    }

    fn write_wave(&mut self, table: &mut Table, wave: &Wave, end: WaveEnd, records: u64) -> io::Result<()> {
        if self.kernel.0 != wave.entry {
            let function = wave.entry.and_then(|entry| self.dispatch.program().function(entry));
            self.kernel = (wave.entry, function.as_ref().map(|function| function.name.as_str()).into());
        }
        let place = [wave.place.cu, wave.place.simd, wave.place.slot].map(|number| i64::from(number).into());
        let rest = [
            wave.begin.0.into(),
            end.time.0.into(),
            end.complete.into(),
            records.into(),
            end.unmatched.into(),
            self.kernel.1.clone(),
        ];
        table.push(self.row_start(wave).chain(place).chain(rest))
    }
}

impl Sink for EngineSink<'_> {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        let wave = piece.wave;
        let mut live =
            self.live.remove(&wave.id).unwrap_or(LiveWave { account: WaveAccount::new(wave), records: 0 });
        let Executions { instructions, waves, error } = &mut *self.tables.borrow_mut();
        error.attempt(|| self.write_instructions(instructions, &mut live, piece, listing));
        match piece.end {
            Some(end) => error.attempt(|| self.write_wave(waves, wave, end, live.records)),
            None => drop(self.live.insert(wave.id, live)),
        }
    }
}
