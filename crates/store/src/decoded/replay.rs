//! Feeds one engine's files into a sink, as the decoder would have.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use wavetap_core::{Cycle, Pc, WavePlace};
use wavetap_decode::{
    Category, CounterSample, Instruction, Occupancy, OtherSimdInstruction, RealtimeSample, ShaderData, Sink,
    Span, Wave, WaveEnd, WavePiece, WaveState,
};

use super::files::{self, Row};
use super::index::{Contents, EngineFiles};
use super::{Directory, read_if_present};
use crate::dispatch::Outcome;
use crate::{Doubt, Error, Extent, Progress, text};

impl Directory {
    pub fn replay(
        &self,
        contents: &Contents,
        engine: u32,
        sink: &mut dyn Sink,
        progress: &Progress,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        let Some(files) = contents.engines.get(&engine) else { return outcome };
        outcome.occupancy(&files.occupancy, sink);
        self.replay_samples(&contents.realtime, engine, &mut outcome, sink);
        outcome.neighbours(files, sink);

        let starts = files.occupancy.iter().filter(|record| record.start);
        let entries: BTreeMap<_, _> = starts.map(|start| ((start.place, start.time), start.entry)).collect();
        for path in &files.waves {
            if let Err(stopped) = progress.check_not_stopped() {
                outcome.doubts.push(Doubt::from(&Error::unreadable(path.path())(stopped)));
                outcome.has_failed = true;
                break;
            }
            match text::read_json::<files::WaveFile>(path) {
                Ok(file) => self.replay_wave(&file.wave, &entries, &mut outcome, sink),
                Err(error) => outcome.doubts.push(Doubt::from(&error)),
            }
            progress.advance(path.size());
        }
        outcome.summary.waves_seen = outcome.summary.waves_seen.max(outcome.summary.waves_traced);
        outcome
    }

    fn replay_samples(
        &self,
        realtime: &files::Realtime,
        engine: u32,
        outcome: &mut Outcome,
        sink: &mut dyn Sink,
    ) {
        outcome.summary.realtime_hz = Some(realtime.metadata.frequency).filter(|&hz| hz != 0);
        let rows = realtime.engines.get(&format!("SE{engine}")).into_iter().flatten().flatten();
        let sample = |&Row([time, ticks]): &Row<2>| RealtimeSample { time: Cycle(time), ticks: ticks as u64 };
        sink.realtime(&rows.map(sample).collect::<Vec<_>>());

        let file =
            self.output.folder().and_then(|folder| folder.file(format!("se{engine}_perfcounter.json")));
        let counters: files::Counters = outcome.read(file);
        let sample = |Row([time, counts @ .., cu, bank]): Row<7>| CounterSample {
            time: Cycle(time),
            cu: cu as u8,
            bank: bank as u8,
            counts: counts.map(|count| count as u16),
        };
        sink.counters(&counters.data.into_iter().map(sample).collect::<Vec<_>>());
    }

    fn replay_wave(
        &self,
        file: &files::Wave,
        entries: &BTreeMap<(WavePlace, Cycle), Option<Pc>>,
        Outcome { listing, summary, .. }: &mut Outcome,
        sink: &mut dyn Sink,
    ) {
        let mut wave = Wave::default();
        wave.id = summary.waves_traced;
        wave.place = place(file, entries);
        wave.begin = Cycle(file.begin);
        wave.dispatcher = file.dispatcher;
        wave.workgroup = file.workgroup_id;
        let starts_in_slot = (wave.place, Cycle(i64::MIN))..=(wave.place, wave.begin);
        wave.entry = entries.range(starts_in_slot).next_back().and_then(|(_, &entry)| entry);

        let pc_of = |line_number| self.listed.pcs_by_line_number.get(&line_number).copied();
        let is_trusted = !self.is_rocprofv2 || self.is_its_code(file);
        if entries.is_empty() {
            let first = file.instructions.first().and_then(|&Row([.., line_number])| pc_of(line_number));
            wave.entry = first.and_then(|pc| self.listed.text.function(pc)).map(|function| function.start);
        }

        let instruction = |&Row([time, category, stall, duration, line_number]): &Row<5>| {
            let category = Category::from_number(category as u8).unwrap_or_default();
            // Line number 0 is also what an instruction without a PC gets.
            let pc = pc_of(line_number).filter(|_| is_trusted && category != Category::Context);
            let line = pc.filter(|&pc| pc != Pc::default()).map(|pc| listing.insert(pc));
            // rocprofv2 gives no stalls, but all of a wait's time is one.
            let stall = if self.is_rocprofv2 && category == Category::Immediate { duration } else { stall };
            Instruction { time: Cycle(time), duration: duration as i32, stall: stall as u32, line, category }
        };
        let instructions: Vec<_> = file.instructions.iter().map(instruction).collect();
        let timeline: Vec<_> = file.timeline.iter().filter(|_| sink.wants_timelines()).map(span).collect();

        let is_unmatched =
            |executed: &&Instruction| executed.line.is_none() && executed.category != Category::Context;
        let mut end = WaveEnd::default();
        end.time = Cycle(file.end);
        end.complete = true;
        end.unmatched = instructions.iter().filter(is_unmatched).count() as u64;

        summary.waves_traced += 1;
        summary.instructions += instructions.len() as u64;
        summary.unmatched += end.unmatched;
        summary.end = summary.end.max(end.time);
        sink.settled(wave.begin);
        sink.wave(&WavePiece::new(&wave, &instructions, &timeline, Some(end)), listing);
    }

    /// rocprofv2 pins the waves of other kernels on the listed code too. Their vector instructions then fall
    /// on scalar ones.
    fn is_its_code(&self, wave: &files::Wave) -> bool {
        let vector =
            wave.instructions.iter().filter(|Row([_, category, ..])| *category == Category::Valu as i64);
        let pcs = vector.filter_map(|Row([.., line_number])| self.listed.pcs_by_line_number.get(line_number));
        pcs.filter_map(|&pc| self.listed.text.text(pc)).all(|text| text.starts_with("v_"))
    }
}

/// If its file does not name the CU, it is the first on which a wave began in its slot at its time.
fn place(wave: &files::Wave, starts: &BTreeMap<(WavePlace, Cycle), Option<Pc>>) -> WavePlace {
    /// rocprofv2's occupancy has four bits for the CU, and counts in steps of eight cycles.
    const CUS: u8 = 16;
    const TIME_STEP: i64 = 8;
    let on = |cu| WavePlace { cu, simd: wave.simd, slot: wave.slot };
    let began_on = |&cu: &u8| starts.contains_key(&(on(cu), Cycle(wave.begin / TIME_STEP * TIME_STEP)));
    on(wave.cu.or_else(|| (0..CUS).find(began_on)).unwrap_or(0))
}

impl Outcome {
    fn read<T: DeserializeOwned + Default>(&mut self, file: Option<Extent>) -> T {
        read_if_present(file).unwrap_or_else(|error| {
            self.doubts.push(Doubt::from(&error));
            T::default()
        })
    }

    fn occupancy(&mut self, records: &[Occupancy], sink: &mut dyn Sink) {
        let ends = records.iter().filter(|record| !record.start).count() as u64;
        self.summary.waves_seen =
            records.iter().filter(|record| record.start || record.unpaired).count() as u64;
        self.summary.waves_unfinished = self.summary.waves_seen.saturating_sub(ends);
        self.summary.end = records.iter().map(|record| record.time).max().unwrap_or_default();
        sink.occupancy(records);
    }

    fn neighbours(&mut self, files: &EngineFiles, sink: &mut dyn Sink) {
        for path in &files.shader_data {
            let file: files::ShaderData = self.read(Some(path.clone()));
            sink.shader_data(&file.records.into_iter().map(shader_data).collect::<Vec<_>>());
        }
        for path in &files.other_simd {
            sink.other_simd(&other_simd(&self.read(Some(path.clone()))));
        }
    }
}

fn span(&Row([state, duration]): &Row<2>) -> Span {
    let states = [WaveState::Idle, WaveState::Executing, WaveState::Waiting, WaveState::Stalled];
    let state = states.into_iter().find(|&known| known as i64 == state).unwrap_or(WaveState::Empty);
    Span { state, duration: duration as i32 }
}

fn shader_data(Row([time, value, cu, simd, slot, flags]): Row<6>) -> ShaderData {
    let mut record = ShaderData::default();
    record.time = Cycle(time);
    record.place = WavePlace { cu: cu as u8, simd: simd as u8, slot: slot as u8 };
    record.value = value as u32;
    record.immediate = flags & 1 != 0;
    record.privileged = flags & 2 != 0;
    record
}

fn other_simd(file: &files::OtherSimd) -> Vec<OtherSimdInstruction> {
    let columns = match &file.instructions_schema {
        Some(names) => {
            ["time", "duration", "category"].map(|name| names.iter().position(|column| column == name))
        }
        None => [Some(0), Some(1), None],
    };
    let instruction = |row: &Vec<i64>| {
        let [time, cycles, category] = columns.map(|column| row.get(column?).copied());
        let category =
            category.and_then(|number| Category::from_number(number as u8)).unwrap_or(Category::Vmem);
        Some(OtherSimdInstruction { time: Cycle(time?), cycles: cycles? as u16, category })
    };
    file.instructions.iter().filter_map(instruction).collect()
}
