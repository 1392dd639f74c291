//! Duration, waves, occupancy, resources, the matrix unit, counters and markers.

use std::collections::BTreeSet;
use std::io;

use wavetap_analyze::explain::{
    Explanation, Limit, Matrix, MatrixOpcode, Occupancy, Resource, Resources, WaveCost,
};

use super::screen::Rank;
use super::{Page, Rows, mean, mean_of, percent};
use crate::number::{self, counted, grouped};
use crate::{Column, Table};

const SPARK_LEVELS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SPARK_WIDTH: usize = 40;

impl Page<'_> {
    pub(super) fn machine(&mut self) -> io::Result<()> {
        let explanation = self.explanation;
        let occupancy = explanation.occupancy.as_ref();
        self.fact("Seen", seen(explanation), Rank::Fact)?;
        self.fact("Duration", occupancy.map(|occupancy| duration(explanation, occupancy)), Rank::Fact)?;
        self.fact("Waves", waves(explanation), Rank::Rest)?;
        self.fact("Matrix", explanation.matrix.as_ref().map(|found| matrix(explanation, found)), Rank::Rest)?;
        self.fact("Occupancy", occupancy.map(residency), Rank::Detail)?;
        self.fact("Resources", resources(&explanation.resources), Rank::Detail)
    }

    pub(super) fn counters(&mut self) -> io::Result<()> {
        let mut table =
            Table::new([Column::right("total"), Column::right("largest sample"), Column::left("counter")]);
        for counter in &self.explanation.counters {
            let name = counter
                .name
                .clone()
                .unwrap_or_else(|| format!("number {} of the capture", counter.index + 1));
            table.row([grouped(counter.total), grouped(counter.peak), name]);
        }
        self.section("Counters", "all compute units of the traced engines", table, Rows::default())
    }

    pub(super) fn markers(&mut self) -> io::Result<()> {
        let markers = &self.explanation.markers;
        let mut table = Table::new([
            Column::right("value"),
            Column::right("count"),
            Column::right("mean cycles to the next"),
        ]);
        for marker in markers.iter().take(self.top) {
            let value = marker.value.map_or_else(|| "others".to_owned(), |value| format!("{value:#x}"));
            table.row([
                value,
                grouped(marker.count),
                marker.mean_cycles_to_next.map(mean).unwrap_or_default(),
            ]);
        }
        self.section(
            "Markers",
            "written with s_ttracedata",
            table,
            Rows { shown: self.top, of: markers.len() },
        )
    }
}

fn duration(explanation: &Explanation, occupancy: &Occupancy) -> String {
    let at_least = if occupancy.unfinished_waves > 0 { "at least " } else { "" };
    let time = explanation.clock.map(|clock| {
        let microseconds = clock.microseconds(occupancy.duration_cycles as f64);
        format!(" = {microseconds:.2} µs at {} MHz", mean(clock.cycles_per_microsecond))
    });
    let cycles = grouped(occupancy.duration_cycles);
    format!(
        "{at_least}{cycles} cycles{}, from the first wave's start to the last one's end",
        time.unwrap_or_default()
    )
}

fn waves(explanation: &Explanation) -> Option<String> {
    let waves = &explanation.waves;
    let (fastest, slowest) = (waves.fastest.as_ref()?, waves.slowest.as_ref()?);
    let instructions = mean_of(explanation.per_wave(waves.instructions), "instruction");
    let typical = format!("mean {} cycles, {instructions}", mean(waves.cycles.mean));
    if fastest.cycles == slowest.cycles {
        return Some(typical);
    }
    let WaveCost { engine, place, cycles, .. } = slowest;
    let work = if slowest.instructions == fastest.instructions {
        String::new()
    } else {
        format!(
            ", with {} instructions against {}",
            grouped(slowest.instructions),
            grouped(fastest.instructions)
        )
    };
    let (fastest, slowest) = (grouped(fastest.cycles), grouped(*cycles));
    Some(format!(
        "{typical}; fastest {fastest} cycles, slowest {slowest} (engine {engine}, SIMD {}){work}",
        place.simd
    ))
}

fn seen(explanation: &Explanation) -> Option<String> {
    let simds = &explanation.simds;
    let engines = simds.iter().map(|simd| simd.engine).collect::<BTreeSet<_>>().len();
    let unit = if explanation.traces_whole_units() { "one CU" } else { "one SIMD" };
    let empty = if explanation.traces_whole_units() && simds.len() == engines {
        ", whose other SIMDs were empty"
    } else {
        ""
    };
    let extent = match engines {
        0 => return None,
        1 => format!("only {unit}"),
        _ => format!("only {unit} on each of {engines} engines"),
    };
    let all = explanation.all_simds();
    let busy = number::percent(all.busy_cycles as f64, all.resident_cycles as f64);
    Some(format!("{extent} in detail{empty}; a SIMD works {busy} of the time in which it holds a wave"))
}

fn matrix(explanation: &Explanation, matrix: &Matrix) -> String {
    let of_simds = || {
        explanation.simds.iter().map(|simd| {
            simd.matrix_cycles as f64 / simd.resident_cycles.max(simd.matrix_cycles).max(1) as f64
        })
    };
    let simd_range = (of_simds().fold(f64::MAX, f64::min), of_simds().fold(0.0, f64::max));
    let efficiency = |share: f64, (low, high): (f64, f64)| match (percent(low), percent(high)) {
        (low, high) if low == high => percent(share),
        (low, high) => format!("{} ({low}-{high})", percent(share)),
    };
    let opcode = |opcode: &MatrixOpcode| {
        format!(
            "{}: {} cycles{}",
            opcode.mnemonic,
            opcode.cycles,
            if opcode.checked { "" } else { " (unchecked)" }
        )
    };
    format!(
        "busy {} per SIMD, {} per wave; {}",
        efficiency(matrix.total.efficiency_per_simd, simd_range),
        efficiency(matrix.total.efficiency_per_wave, matrix.wave_efficiency_range),
        matrix.opcodes.iter().map(opcode).collect::<Vec<_>>().join(", "),
    )
}

fn residency(occupancy: &Occupancy) -> String {
    let over_time = &occupancy.waves_per_simd_over_time;
    let highest = over_time.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let level = |steps: &[f64]| {
        let share = steps.iter().sum::<f64>() / steps.len() as f64 / highest;
        SPARK_LEVELS[((share * 8.0).round() as usize).clamp(usize::from(share > 0.0), 8)]
    };
    let spark: String = over_time.chunks(over_time.len().div_ceil(SPARK_WIDTH).max(1)).map(level).collect();
    let tail = number::percent(occupancy.tail.cycles as f64, occupancy.duration_cycles as f64);
    format!(
        "{spark} waves per SIMD: mean {:.1}, peak {}; tail {tail} of the time",
        occupancy.mean_waves_per_simd, occupancy.peak_waves_per_simd
    )
}

pub(crate) fn needs(resources: &Resources) -> Vec<String> {
    let scratch = match (resources.scratch_bytes, resources.scratch_instructions) {
        (Some(0), 0) => Some("no scratch".to_owned()),
        (Some(bytes @ 1..), _) => Some(format!("{} B scratch per lane", grouped(bytes))),
        (_, count @ 1..) => Some(counted(count, "scratch instruction")),
        (None, 0) => None,
    };
    let needs = [
        resources.vgprs.map(|count| format!("{count} VGPRs")),
        resources.sgprs.map(|count| format!("{count} SGPRs")),
        resources
            .lds_bytes
            .map(|bytes| if bytes == 0 { "no LDS".to_owned() } else { format!("{} B LDS", grouped(bytes)) }),
        resources.workgroup_size.map(|threads| counted(threads, "thread")),
        scratch,
    ];
    needs.into_iter().flatten().collect()
}

fn resources(resources: &Resources) -> Option<String> {
    let needs = Some(needs(resources).join(", ")).filter(|needs| !needs.is_empty())?;
    let Some(tightest) = resources.limits.first() else { return Some(needs) };
    let is_tightest = |limit: &&Limit| limit.waves_per_simd == tightest.waves_per_simd;
    let reason = match tightest.resource {
        Resource::WaveSlots => "all its slots".to_owned(),
        _ => {
            let names: Vec<_> =
                resources.limits.iter().filter(is_tightest).map(|limit| limit.resource.to_string()).collect();
            format!("limited by {}", names.join(" and "))
        }
    };
    Some(format!("{needs}: room for {} per SIMD, {reason}", counted(tightest.waves_per_simd, "wave")))
}
