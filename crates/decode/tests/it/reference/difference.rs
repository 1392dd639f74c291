//! Names the exact records in which two decoders differ.

use std::collections::BTreeMap;

use super::rows::{COLUMNS, Row, Rows, WaveRow};

/// One line per kind of record, and per wave. `-` is the reference's alone, and `+` ours.
pub fn differences(ours: &Rows, theirs: &Rows) -> Vec<String> {
    let mut lines = Vec::new();
    for (kind, _) in COLUMNS {
        let mut surplus: BTreeMap<&Row, i64> = BTreeMap::new();
        for (rows, sign) in [(ours, 1), (theirs, -1)] {
            rows.others
                .get(kind)
                .into_iter()
                .flatten()
                .for_each(|row| *surplus.entry(row).or_default() += sign);
        }
        let times = |sign: i64| {
            surplus.iter().filter(move |(_, count)| count.signum() == sign).map(|(row, _)| row[0])
        };
        let parts: Vec<_> =
            [("-", -1), ("+", 1)].iter().filter_map(|&(mark, sign)| times_text(mark, times(sign))).collect();
        lines.extend((!parts.is_empty()).then(|| format!("{kind} {}", parts.join(" "))));
    }

    let mut pairs: BTreeMap<_, [Option<&WaveRow>; 2]> = BTreeMap::new();
    for (side, rows) in [ours, theirs].into_iter().enumerate() {
        for wave in &rows.waves {
            assert!(
                pairs.entry((wave.begin, wave.cu, wave.simd, wave.slot)).or_default()[side]
                    .replace(wave)
                    .is_none()
            );
        }
    }
    for ((begin, _, simd, slot), pair) in pairs {
        let difference = match pair {
            [Some(ours), Some(theirs)] if ours == theirs => continue,
            [Some(ours), Some(theirs)] => wave_difference(ours, theirs),
            [Some(_), None] => "+".to_owned(),
            _ => "-".to_owned(),
        };
        lines.push(format!("wave {simd}.{slot}@{begin} {difference}"));
    }
    lines
}

fn times_text(mark: &str, times: impl Iterator<Item = i64>) -> Option<String> {
    match times.collect::<Vec<_>>()[..] {
        [] => None,
        [only] => Some(format!("{mark}@{only}")),
        ref all @ [first, .., last] => Some(format!("{mark}{}@{first}..{last}", all.len())),
    }
}

fn wave_difference(ours: &WaveRow, theirs: &WaveRow) -> String {
    let mut parts = Vec::new();
    if ours.instructions.len() != theirs.instructions.len() {
        parts.push(format!("count {} for {}", ours.instructions.len(), theirs.instructions.len()));
    }
    for (name, columns) in [("times", 0..4), ("pcs", 4..6)] {
        let pairs = ours.instructions.iter().zip(&theirs.instructions).enumerate();
        let differing = pairs.filter(|(_, (ours, theirs))| ours[columns.clone()] != theirs[columns.clone()]);
        parts.extend(
            times_text("", differing.map(|(index, _)| index as i64))
                .map(|text| format!("{name} {}", text.replace('@', "#"))),
        );
    }
    let launch = |wave: &WaveRow| (wave.contexts, wave.dispatcher, wave.cluster);
    let rest = [
        ("timeline", ours.timeline != theirs.timeline),
        ("end", ours.end != theirs.end),
        ("launch", launch(ours) != launch(theirs)),
    ];
    parts.extend(rest.iter().filter(|(_, differs)| *differs).map(|(name, _)| (*name).to_owned()));
    parts.join(", ")
}
