//! `diff` for a terminal, and as Markdown. Its JSON is the [`Diff`] itself.

pub(crate) mod facts;
mod form;
mod markdown;
mod tables;

use std::borrow::Borrow;
use std::io::{self, Write};

use wavetap_analyze::diff::{Diff, DispatchDiff, Side};

use self::form::{Form, Terminal};
use self::markdown::Markdown;
use self::tables::OverviewRow;
use crate::Style;
use crate::explain::kernel_name;
use crate::number::grouped;
use crate::overview::{self, Leaders, ShownNotes};

/// Writes each pair of dispatches, with at most `top` rows in a table. Unless `top` is [`usize::MAX`], of
/// many pairs only those that changed most are shown in full.
pub fn write(out: &mut (impl Write + ?Sized), diff: &Diff, top: usize, style: Style) -> io::Result<()> {
    Report::new(diff.dispatches.iter(), &diff.only_before, &diff.only_after).write(out, top, style)
}

/// A [`Diff`] whose pairs are taken one at a time and then dropped, so that thousands need little memory.
#[derive(Debug)]
pub struct Report<'a, P> {
    pairs: P,
    only_before: &'a [Side],
    only_after: &'a [Side],
}

impl<'a, P: ExactSizeIterator<Item: Borrow<DispatchDiff>>> Report<'a, P> {
    /// From the pairs, and the dispatches that have no partner.
    pub fn new(pairs: P, only_before: &'a [Side], only_after: &'a [Side]) -> Self {
        Self { pairs, only_before, only_after }
    }

    /// For a terminal, as [`write()`] does.
    pub fn write(self, out: &mut (impl Write + ?Sized), top: usize, style: Style) -> io::Result<()> {
        self.write_in(&mut Terminal::new(out, style), top)
    }

    /// The same as GitHub's Markdown. No text from a capture becomes markup, a link or a mention.
    pub fn write_markdown(self, out: &mut (impl Write + ?Sized), top: usize) -> io::Result<()> {
        self.write_in(&mut Markdown(out), top)
    }

    fn write_in(mut self, form: &mut dyn Form, top: usize) -> io::Result<()> {
        let (listed, mut notes) = (top.max(overview::FEWEST_ROWS), ShownNotes::default());
        if overview::is_needed(self.pairs.len(), top) {
            let (mut rows, mut most_changed) = (Vec::new(), Leaders::default());
            for pair in self.pairs {
                let row = OverviewRow::of(pair.borrow());
                if !facts::is_unchanged(pair.borrow()) {
                    most_changed.offer(row.rank(), pair);
                }
                rows.push(row);
            }
            tables::overview(form, rows, listed)?;
            most_changed.iter().try_for_each(|pair| write_pair(form, pair.borrow(), top, &mut notes))?;
        } else {
            self.pairs.try_for_each(|pair| write_pair(form, pair.borrow(), top, &mut notes))?;
        }
        let mut unpaired = Vec::new();
        for (label, sides) in [("Only before", self.only_before), ("Only after", self.only_after)] {
            let name = |side: &Side| format!("{}, {}", kernel_name(side.kernel.as_deref()), side.origin);
            unpaired.extend(sides.iter().take(listed).map(|side| (label, name(side))));
            unpaired.extend(
                (sides.len() > listed).then(|| (label, format!("{} more", grouped(sides.len() - listed)))),
            );
        }
        form.facts(&unpaired)
    }
}

fn write_pair(
    form: &mut dyn Form,
    pair: &DispatchDiff,
    top: usize,
    notes: &mut ShownNotes,
) -> io::Result<()> {
    let (tone, outcome) = facts::outcome(pair);
    form.title(&facts::title(pair), tone, &outcome)?;
    for (label, side) in [("Before", &pair.before), ("After", &pair.after)] {
        form.side(label, &side.origin, &notes.without_repeats(&side.verdict))?;
    }
    form.facts(&facts::of(pair))?;
    tables::write(form, pair, top)
}
