//! The sink that writes one engine's wave files, and collects its share of the common files.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use wavetap_analyze::explain::{Awaited, LineFacts, WaveReplay};
use wavetap_core::{Cycle, Pc, WavePlace};
use wavetap_decode::{
    Category, CounterSample, LineId, Listing, Occupancy, OtherSimdInstruction, RealtimeSample, ShaderData,
    Sink, Wave, WaveEnd, WavePiece,
};
use wavetap_store::Program;

use super::list::{List, create};
use super::states::States;
use crate::export::FirstError;

/// `[file name, begin, end]`
pub(super) type IndexEntry = (String, Cycle, Cycle);

/// The numbers by which files refer to instructions and kernels. 0 stands for an unknown one.
#[derive(Debug)]
pub(super) struct Numbering {
    pub lines: HashMap<Pc, usize>,
    pub kernels: BTreeMap<Pc, usize>,
}

struct LiveWave<'a> {
    replay: WaveReplay,
    timeline_end: Cycle,
    instructions: List<'a>,
    timeline: List<'a>,
    waits: List<'a>,
}

/// Records that go into a file of their own, which the index lists with its span of time.
pub(super) struct TimedList<'a> {
    list: List<'a>,
    span: Option<(Cycle, Cycle)>,
}

impl TimedList<'_> {
    fn push(&mut self, time: Cycle, rest: std::fmt::Arguments<'_>) -> io::Result<()> {
        self.span = Some(self.span.map_or((time, time), |(begin, end)| (begin.min(time), end.max(time))));
        self.list.push(format_args!("[{time},{rest}]"))
    }

    fn write(
        &self,
        folder: &Path,
        name: String,
        kind: &str,
        key: &str,
        schema: &str,
    ) -> io::Result<Option<IndexEntry>> {
        let Some((begin, end)) = self.span else { return Ok(None) };
        create(&folder.join(&name), |out| {
            write!(out, r#"{{"type":"{kind}","begin_time":{begin},"end_time":{end},"#)?;
            write!(out, r#""{key}_schema":{schema},"{key}_count":{},"#, self.list.len)?;
            self.list.write(out, format_args!(r#""{key}":"#))?;
            write!(out, "}}")
        })?;
        Ok(Some((name, begin, end)))
    }
}

pub(super) struct EngineSink<'a> {
    pub error: FirstError,
    pub files: EngineFiles<'a>,
}

pub(super) struct EngineFiles<'a> {
    pub number: u32,
    /// By SIMD, slot and count.
    pub waves: BTreeMap<u8, BTreeMap<u8, BTreeMap<usize, IndexEntry>>>,
    pub states: States<'a>,
    /// How many counters the samples have room for.
    pub sampled_counters: usize,
    pub occupancy: List<'a>,
    pub realtime: List<'a>,
    counters: List<'a>,
    shader_data: TimedList<'a>,
    other_simd: TimedList<'a>,
    folder: &'a Path,
    numbering: &'a Numbering,
    /// By the index of a line in the decoder's listing.
    line_numbers: Vec<usize>,
    facts: LineFacts<'a>,
    live: BTreeMap<u64, LiveWave<'a>>,
}

impl<'a> EngineSink<'a> {
    pub fn new(number: u32, folder: &'a Path, numbering: &'a Numbering, program: &'a Program) -> Self {
        let files = EngineFiles {
            number,
            waves: BTreeMap::new(),
            states: States::new(folder),
            sampled_counters: 0,
            occupancy: List::new(folder),
            realtime: List::new(folder),
            counters: List::new(folder),
            shader_data: TimedList { list: List::new(folder), span: None },
            other_simd: TimedList { list: List::new(folder), span: None },
            folder,
            numbering,
            line_numbers: vec![0],
            facts: LineFacts::new(program),
            live: BTreeMap::new(),
        };
        Self { error: FirstError::default(), files }
    }

    fn each<T>(&mut self, records: &[T], write: impl Fn(&mut EngineFiles<'a>, &T) -> io::Result<()>) {
        self.error.attempt(|| records.iter().try_for_each(|record| write(&mut self.files, record)));
    }
}

impl Sink for EngineSink<'_> {
    fn wants_timelines(&self) -> bool {
        true
    }

    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.error.attempt(|| self.files.add_piece(piece, listing));
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        self.each(
            records,
            |files, &Occupancy { time, place: WavePlace { cu, simd, slot }, start, entry, .. }| {
                let kernel = entry.and_then(|entry| files.numbering.kernels.get(&entry)).unwrap_or(&0);
                files.occupancy.push(format_args!("[{time},{cu},{simd},{slot},{},{kernel}]", u8::from(start)))
            },
        );
    }

    fn counters(&mut self, records: &[CounterSample]) {
        self.each(records, |files, &CounterSample { time, cu, bank, counts }| {
            let [a, b, c, d] = counts;
            files.sampled_counters = files.sampled_counters.max((usize::from(bank) + 1) * counts.len());
            files.counters.push(format_args!("[{time},{a},{b},{c},{d},{cu},{bank}]"))
        });
    }

    fn realtime(&mut self, records: &[RealtimeSample]) {
        self.each(records, |files, sample| {
            files.realtime.push(format_args!("[{},{}]", sample.time, sample.ticks))
        });
    }

    fn shader_data(&mut self, records: &[ShaderData]) {
        self.each(records, |files, record| {
            let WavePlace { cu, simd, slot } = record.place;
            let flags = u8::from(record.immediate) | u8::from(record.privileged) << 1;
            files.shader_data.push(record.time, format_args!("{},{cu},{simd},{slot},{flags}", record.value))
        });
    }

    fn other_simd(&mut self, records: &[OtherSimdInstruction]) {
        self.each(records, |files, record| {
            files.other_simd.push(record.time, format_args!("{},{}", record.cycles, record.category as u8))
        });
    }
}

impl<'a> EngineFiles<'a> {
    fn add_piece(&mut self, piece: &WavePiece<'_>, listing: &Listing) -> io::Result<()> {
        let new_lines = listing.lines_from(self.line_numbers.len());
        self.line_numbers
            .extend(new_lines.map(|(_, pc)| self.numbering.lines.get(&pc).copied().unwrap_or(0)));
        let mut wave = self.live.remove(&piece.wave.id).unwrap_or_else(|| LiveWave {
            replay: WaveReplay::new(piece.wave),
            timeline_end: piece.wave.begin,
            instructions: List::new(self.folder),
            timeline: List::new(self.folder),
            waits: List::new(self.folder),
        });
        for executed in piece.instructions {
            let (category, line) =
                (executed.category as u8, self.line_numbers[executed.line.map_or(0, LineId::index)]);
            let (time, stall, duration) = (executed.time, executed.stall, executed.duration);
            wave.instructions.push(format_args!("[{time},{category},{stall},{duration},{line}]"))?;
        }
        for span in piece.timeline {
            let from = wave.timeline_end;
            wave.timeline_end += span.duration.into();
            self.states.add(span.state, from, wave.timeline_end)?;
            wave.timeline.push(format_args!("[{},{}]", span.state as u8, span.duration))?;
        }
        self.add_waits(&mut wave, piece, listing)?;
        match piece.end {
            Some(end) => self.write_wave(piece.wave, end, &wave),
            None => {
                self.live.insert(piece.wave.id, wave);
                Ok(())
            }
        }
    }

    /// One row per executed wait and counter. The end of the program waits too, but rocprofv3 omits it.
    fn add_waits(
        &mut self,
        wave: &mut LiveWave<'a>,
        piece: &WavePiece<'_>,
        listing: &Listing,
    ) -> io::Result<()> {
        let mut error = FirstError::default();
        let number = |line: LineId| self.line_numbers[line.index()];
        wave.replay.feed(piece, listing, &mut self.facts, |step| {
            let Some(wait) = step.line.filter(|_| step.category != Category::Message) else { return };
            for retired in step.retired.chunk_by(|left, right| left.counter == right.counter) {
                let producer = |awaited: &Awaited| format!("[{},0]", number(awaited.line));
                let producers: Vec<String> = retired.iter().map(producer).collect();
                error.attempt(|| {
                    wave.waits.push(format_args!("[{},[{}]]", number(wait), producers.join(",")))
                });
            }
        });
        error.into_result()
    }

    fn write_wave(&mut self, wave: &Wave, end: WaveEnd, lists: &LiveWave<'_>) -> io::Result<()> {
        let count = lists.instructions.len;
        if count == 0 && lists.timeline.len < 3 {
            return Ok(());
        }
        let (engine, WavePlace { cu, simd, slot }, begin, end) =
            (self.number, wave.place, wave.begin, end.time);
        let in_slot = self.waves.entry(simd).or_default().entry(slot).or_default();
        let id = in_slot.len();
        let name = format!("se{engine}_sm{simd}_sl{slot}_wv{id}.json");
        create(&self.folder.join(&name), |out| {
            write!(
                out,
                r#"{{"duration":{},"name":"SE{engine}","num_insts":{count},"num_stitched":{count},"#,
                end - begin
            )?;
            write!(out, r#""wave":{{"begin":{begin},"cu":{cu},"end":{end},"id":{id},"#)?;
            lists.instructions.write(out, format_args!(r#""instructions":"#))?;
            lists.timeline.write(out, format_args!(r#","simd":{simd},"slot":{slot},"timeline":"#))?;
            lists.waits.write(out, format_args!(r#","waitcnt":"#))?;
            write!(out, "}}}}")
        })?;
        in_slot.insert(id, (name, begin, end));
        Ok(())
    }

    pub fn write_counters(&self) -> io::Result<()> {
        if self.counters.len == 0 {
            return Ok(());
        }
        create(&self.folder.join(format!("se{}_perfcounter.json", self.number)), |out| {
            self.counters.write(out, format_args!(r#"{{"data":"#))?;
            write!(out, "}}")
        })
    }

    pub fn write_shader_data(&self) -> io::Result<Option<IndexEntry>> {
        let schema = r#"["time","value","cu","simd","wave_id","flags"]"#;
        self.shader_data.write(
            self.folder,
            format!("shaderdata_{}_0.json", self.number),
            "shaderdata",
            "records",
            schema,
        )
    }

    pub fn write_other_simd(&self) -> io::Result<Option<IndexEntry>> {
        let (name, schema) =
            (format!("other_simd_se{}_0.json", self.number), r#"["time","duration","category"]"#);
        self.other_simd.write(self.folder, name, "other_simd", "instructions", schema)
    }
}
