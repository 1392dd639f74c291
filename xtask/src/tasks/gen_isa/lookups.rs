//! The numbered lines of a syntax file, and the tables in it that lead from a field's value to text.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::bits::each_bit;
use super::words::Numbered;

/// A table of more bytes than this may be shorter as two, of the even and the odd values.
const LONG_TABLE: usize = 1000;

/// Lines of one kind. Equal lines have one number.
#[derive(Default)]
pub struct Section(HashMap<String, usize>);

impl Section {
    pub fn add(&mut self, line: String) -> usize {
        let next = self.0.len();
        *self.0.entry(line).or_insert(next)
    }
}

#[derive(Default)]
pub struct Lines {
    pub shapes: Section,
    pub templates: Section,
    pub slots: Section,
    tables: Section,
}

impl fmt::Display for Lines {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shapes, templates, slots, tables } = self;
        for (kind, section) in
            [("shape", shapes), ("template", templates), ("slot", slots), ("table", tables)]
        {
            let mut lines: Vec<_> = section.0.iter().map(|(line, number)| (number, line)).collect();
            lines.sort();
            lines.iter().try_for_each(|(number, line)| writeln!(formatter, "{kind} {number}\t{line}"))?;
        }
        Ok(())
    }
}

/// A field, and the number of the table for its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookup(u128, usize);

impl fmt::Display for Lookup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:x}:{}", self.0, self.1)
    }
}

/// What some values of a field stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Invalid,
    /// LLVM accepts them, but its text follows no rule that was found.
    Unknown,
    Text(String),
    /// A way to print a field, as the file spells it.
    Format(String),
    Nested(Lookup),
}

impl From<Option<String>> for Entry {
    fn from(text: Option<String>) -> Self {
        text.map_or(Self::Invalid, Self::Text)
    }
}

impl Lines {
    /// A table in which each entry holds from its value up to the next one's.
    pub fn sparse(&mut self, field: u128, entries: Vec<(u64, Entry)>) -> Lookup {
        Lookup(field, self.tables.add(table(entries)))
    }

    /// A table that is the same for all bits.
    pub fn constant(&mut self, entry: Entry) -> Lookup {
        self.sparse(0, vec![(0, entry)])
    }

    /// A table with an entry for every value.
    pub fn dense(&mut self, field: u128, entries: &[Entry]) -> Lookup {
        let every =
            |start, step| table((0..).zip(entries.iter().skip(start).step_by(step).cloned()).collect());
        let whole = every(0, 1);
        if let Some(lowest) = each_bit(field).next().filter(|_| whole.len() > LONG_TABLE) {
            let halves = [every(0, 2), every(1, 2)];
            if halves.concat().len() < whole.len() / 2 {
                let halves = halves.map(|half| Entry::Nested(Lookup(field ^ lowest, self.tables.add(half))));
                return self.dense(lowest, &halves);
            }
        }
        Lookup(field, self.tables.add(whole))
    }
}

fn table(mut entries: Vec<(u64, Entry)>) -> String {
    entries.dedup_by(|later, earlier| later.1 == earlier.1);
    let mut line = String::new();
    let mut rest = entries.as_slice();
    while let [(start, entry), ..] = rest {
        let (length, text) = progression(rest).unwrap_or_else(|| {
            let text = match entry {
                Entry::Invalid => "!".to_owned(),
                Entry::Unknown => "?".to_owned(),
                Entry::Text(text) => format!("={text}"),
                Entry::Format(format) => format!("%{format}"),
                Entry::Nested(lookup) => format!(">{lookup}"),
            };
            (1, text)
        });
        let _ = write!(line, "{}{start}{text}", if line.is_empty() { "" } else { "\t" });
        rest = &rest[length..];
    }
    line
}

/// How many entries from the first on differ only by a number that grows evenly, and one entry for them all.
fn progression(entries: &[(u64, Entry)]) -> Option<(usize, String)> {
    let numbered = |index: usize| match entries.get(index)? {
        (start, Entry::Text(text)) => Some((*start, Numbered::of(text)?)),
        _ => None,
    };
    let ((start, first), (next, second)) = (numbered(0)?, numbered(1)?);
    let (period, step) = (next - start, second.first.checked_sub(first.first)?);
    let fits = |&index: &usize| {
        let count = index as u64;
        let expected = (start + count * period, Numbered { first: first.first + count * step, ..first });
        let ends_in_time = entries[index + 1].0 <= expected.0.saturating_add(period);
        numbered(index) == Some(expected) && ends_in_time
    };
    // The last entry of all holds to the end of the field, which only a single word is sure to do.
    let length = (0..entries.len() - 1).take_while(fits).count();
    let Numbered { before, first, span, after } = first;
    let last = span.map(|span| format!(":{}", first + span)).unwrap_or_default();
    (length > 2).then(|| (length, format!("+{step}/{period}={before}{{{first}{last}}}{after}")))
}
