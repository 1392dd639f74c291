//! The page of a comparison.

use std::io::{self, Write};

use wavetap_analyze::diff::{self, Change, DispatchDiff, InstructionChange, Side};
use wavetap_analyze::explain::{Cause, Causes, Explanation, Site};
use wavetap_isa::text_with_branch_target;

use super::document::{self, Blob, Blobs};
use super::{causes, facts, model};
use crate::Tone;
use crate::diff::facts as words;
use crate::diff::facts::MATRIX_LABEL;
use crate::explain::kernel_name;

/// One pair of dispatches, packed for a [`DiffPage`].
#[derive(Debug)]
pub struct DiffPair {
    entry: model::PairEntry,
    details: Blob,
}

impl DiffPair {
    /// From the runs of each side, and what [`diff::compare`] made of them.
    pub fn new(changes: &DispatchDiff, before: &[&Explanation], after: &[&Explanation]) -> Self {
        let mut paints = causes::painted(&Causes::default());
        paints[Cause::IssueMatrix as usize].label = MATRIX_LABEL;
        let details = model::Pair {
            facts: words::of(changes),
            before: side(&changes.before),
            after: side(&changes.after),
            paints,
            causes: changed_causes(changes),
            rows: diff::listing(before, after).iter().map(row).collect(),
        };
        let (tone, outcome) = words::outcome(changes);
        let sides = [&changes.before, &changes.after];
        let [kernel_before, kernel_after] = sides.map(|side| side.kernel.clone().unwrap_or_default());
        let [origin_before, origin_after] = sides.map(|side| side.origin.to_string());
        let entry = model::PairEntry {
            name: words::title(changes),
            kernel: words::arrow(kernel_before, kernel_after),
            label: words::arrow(origin_before, origin_after),
            outcome,
            tone: match tone {
                Tone::Good => "good",
                Tone::Bad => "bad",
                _ => "partial",
            },
            time: changes.time().map(change),
            details: 0,
        };
        Self { entry, details: Blob::of_json(&details) }
    }
}

/// A page with the causes and the paired listings of two captures side by side. It holds no source text.
#[derive(Debug)]
pub struct DiffPage {
    index: model::Index,
    blobs: Blobs,
}

impl DiffPage {
    /// From the pairs, and the dispatches that have no partner.
    pub fn new(pairs: impl IntoIterator<Item = DiffPair>, only_before: &[Side], only_after: &[Side]) -> Self {
        let mut blobs = Blobs::default();
        let entry = |pair: DiffPair| model::PairEntry { details: blobs.add(pair.details), ..pair.entry };
        let pairs = pairs.into_iter().map(entry).collect();
        let name = |side: &Side| format!("{}, {}", kernel_name(side.kernel.as_deref()), side.origin);
        let unpaired = [("Only before", only_before), ("Only after", only_after)]
            .into_iter()
            .flat_map(|(label, sides)| sides.iter().map(move |side| (label, name(side))));
        let diff = Some(model::Diff { pairs, unpaired: unpaired.collect() });
        Self {
            index: model::Index { version: env!("CARGO_PKG_VERSION"), diff, ..model::Index::default() },
            blobs,
        }
    }

    /// Writes the HTML.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        document::write(out, &Blob::of_json(&self.index), &self.blobs)
    }
}

/// As in the report, the matrix unit's issue and stall are one. Changes beyond noise and large ones come first.
fn changed_causes(changes: &DispatchDiff) -> Vec<(usize, model::Change)> {
    // Without code, waits and matrix instructions fall under other causes.
    if changes.before.has_code != changes.after.has_code {
        return Vec::new();
    }
    let is_apart = |cause| !matches!(cause, Cause::IssueMatrix | Cause::StallMatrix | Cause::Untraced);
    let apart =
        changes.causes.iter().filter(|found| is_apart(found.cause)).map(|found| (found.cause, found.cycles));
    let mut causes = Vec::from_iter(apart.chain(changes.matrix.map(|cycles| (Cause::IssueMatrix, cycles))));
    causes.sort_by(|(_, one), (_, other)| other.change.abs().total_cmp(&one.change.abs()));
    causes.sort_by_key(|(_, cycles)| cycles.is_within_noise());
    causes.into_iter().map(|(cause, cycles)| (cause as usize, change(cycles))).collect()
}

fn side(side: &Side) -> model::Side {
    model::Side { origin: side.origin.to_string(), verdict: facts::verdict(&side.verdict) }
}

fn change(cycles: Change) -> model::Change {
    let Change { before, after, change, noise, noise_known, .. } = cycles;
    model::Change {
        before,
        after,
        change,
        noise: noise_known.then_some(noise),
        is_within_noise: cycles.is_within_noise(),
    }
}

fn row(found: &InstructionChange) -> model::PairedRow {
    let site = |site: &Site| model::Site {
        address: format!("{:#x}", site.pc.address),
        text: text_with_branch_target(&site.text, site.pc.address).into(),
        place: site.source.as_ref().map(ToString::to_string),
    };
    model::PairedRow {
        before: found.before.as_ref().map(site),
        after: found.after.as_ref().map(site),
        cycles: change(found.cycles),
    }
}
