//! Feeds one engine's files into a sink, as the decoder would have.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use wavetap_core::{Cycle, Pc, WavePlace};
use wavetap_decode::{
    Category, CounterSample, Instruction, Occupancy, OtherSimdInstruction, RealtimeSample, ShaderData, Sink,
    Span, Wave, WaveEnd, WavePiece, WaveState,
};

use super::files::{self, Row};
use super::{Directory, EngineFiles, read_if_present};
use crate::dispatch::Outcome;
use crate::{Doubt, Extent, Progress, text};

impl Directory {
    pub fn replay(&self, engine: u32, sink: &mut dyn Sink, progress: &Progress) -> Outcome {
        let mut outcome = Outcome::default();
        let Some(files) = self.engines.get(&engine) else { return outcome };
        outcome.occupancy(&files.occupancy, sink);
        self.replay_samples(engine, &mut outcome, sink);
        outcome.neighbours(files, sink);

        let starts = files.occupancy.iter().filter(|record| record.start);
        let entries: BTreeMap<_, _> = starts.map(|start| ((start.place, start.time), start.entry)).collect();
        for path in &files.waves {
            match text::read_json::<files::WaveFile>(path) {
                Ok(file) => self.replay_wave(&file.wave, &entries, &mut outcome, sink),
                Err(error) => outcome.doubts.push(Doubt::from(&error)),
            }
            progress.advance(Extent::file(path).size());
        }
        outcome.summary.waves_seen = outcome.summary.waves_seen.max(outcome.summary.waves_traced);
        outcome
    }

    fn replay_samples(&self, engine: u32, outcome: &mut Outcome, sink: &mut dyn Sink) {
        outcome.summary.realtime_hz = Some(self.realtime.metadata.frequency).filter(|&hz| hz != 0);
        let rows = self.realtime.engines.get(&format!("SE{engine}")).into_iter().flatten().flatten();
        let sample = |&Row([time, ticks]): &Row<2>| RealtimeSample { time: Cycle(time), ticks: ticks as u64 };
        sink.realtime(&rows.map(sample).collect::<Vec<_>>());

        let counters: files::Counters = outcome.read(&self.path.join(format!("se{engine}_perfcounter.json")));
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
        wave.place = WavePlace { cu: file.cu, simd: file.simd, slot: file.slot };
        wave.begin = Cycle(file.begin);
        wave.dispatcher = file.dispatcher;
        wave.workgroup = file.workgroup_id;
        let starts_in_slot = (wave.place, Cycle(i64::MIN))..=(wave.place, wave.begin);
        wave.entry = entries.range(starts_in_slot).next_back().and_then(|(_, &entry)| entry);

        let instruction = |&Row([time, category, stall, duration, line_number]): &Row<5>| {
            let category = Category::from_number(category as u8).unwrap_or_default();
            // Line number 0 is also what an instruction without a PC gets.
            let pc = self.pcs_by_line_number.get(&line_number).filter(|_| category != Category::Context);
            let line = pc.filter(|&&pc| pc != Pc::default()).map(|&pc| listing.insert(pc));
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
}

impl Outcome {
    fn read<T: DeserializeOwned + Default>(&mut self, path: &Path) -> T {
        read_if_present(path).unwrap_or_else(|error| {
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
            let file: files::ShaderData = self.read(path);
            sink.shader_data(&file.records.into_iter().map(shader_data).collect::<Vec<_>>());
        }
        for path in &files.other_simd {
            sink.other_simd(&other_simd(&self.read(path)));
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
