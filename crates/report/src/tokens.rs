//! The tokens of raw traces, one by one or counted by kind. Traces are streamed, never held whole.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use wavetap_decode::{Field, Token, TokenKind, Tokens};
use wavetap_store::Extent;

use crate::number::grouped;
use crate::{Column, Style, Table, Tone, csv, json};

/// Which tokens to show. The default is all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection {
    /// The kinds; none means every kind.
    pub kinds: Vec<TokenKind>,
    /// The times, in cycles.
    pub cycles: RangeInclusive<i64>,
    /// The most tokens of each trace to list. Counts cover all.
    pub top: usize,
    /// Give the tokens and bytes of each kind instead of the tokens.
    pub count: bool,
}

impl Default for Selection {
    fn default() -> Self {
        Self { kinds: Vec::new(), cycles: i64::MIN..=i64::MAX, top: usize::MAX, count: false }
    }
}

/// One shader engine's trace, with what went wrong while it was written out.
#[derive(Debug)]
pub struct Trace<'a> {
    engine: u32,
    file: &'a Extent,
    synthetic: bool,
    selection: &'a Selection,
    has_more: Cell<bool>,
    problem: RefCell<Option<String>>,
}

#[derive(Serialize)]
struct Count {
    kind: &'static str,
    tokens: u64,
    bytes: f64,
}

impl<'a> Trace<'a> {
    /// The selected tokens of a file, which is not read yet.
    pub fn new(engine: u32, file: &'a Extent, synthetic: bool, selection: &'a Selection) -> Self {
        Self { engine, file, synthetic, selection, has_more: Cell::default(), problem: RefCell::default() }
    }

    /// Whether it had more selected tokens than were written.
    pub fn has_more(&self) -> bool {
        self.has_more.get()
    }

    /// Why the output of this trace ended early, if it did.
    pub fn problem(&self) -> Option<String> {
        self.problem.borrow().clone()
    }

    fn or_note<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|cause| self.problem.replace(Some(format!("{}: {cause}", self.file)))).ok()
    }

    fn selected(&self) -> impl Iterator<Item = Token> {
        let Selection { kinds, cycles, .. } = self.selection;
        let tokens = self.or_note(self.file.stream()).and_then(|file| self.or_note(Tokens::new(file)));
        let tokens = tokens.into_iter().flatten().map_while(|token| self.or_note(token));
        tokens.filter(|it| (kinds.is_empty() || kinds.contains(&it.kind())) && cycles.contains(&it.time().0))
    }

    fn listed(&self) -> impl Iterator<Item = Token> {
        self.selected().enumerate().map_while(|(index, token)| {
            self.has_more.set(index >= self.selection.top);
            (!self.has_more.get()).then_some(token)
        })
    }

    /// The commonest kind first.
    fn counts(&self) -> Vec<Count> {
        let mut by_kind = BTreeMap::new();
        for token in self.selected() {
            let kind = token.kind();
            let count = by_kind.entry(kind).or_insert(Count { kind: kind.name(), tokens: 0, bytes: 0.0 });
            count.tokens += 1;
            count.bytes += f64::from(token.bit_length()) / 8.0;
        }
        let mut counts: Vec<_> = by_kind.into_values().collect();
        counts.sort_by_key(|count| std::cmp::Reverse(count.tokens));
        counts
    }
}

/// In bytes; a token may begin in the middle of one.
fn offset(token: &Token) -> f64 {
    token.bit_offset() as f64 / 8.0
}

fn is_hexadecimal(field: Field) -> bool {
    matches!(field, Field::Address | Field::Value | Field::Pc | Field::Slots | Field::Flags)
}

fn fields(token: &Token) -> String {
    let show = |(field, value): (Field, u64)| match field.name() {
        name if is_hexadecimal(field) => format!("{name}={value:#x}"),
        name => format!("{name}={value}"),
    };
    token.fields().map(show).collect::<Vec<_>>().join(" ")
}

/// A table for each trace.
pub fn write_table(out: &mut impl Write, traces: &[Trace], style: Style) -> io::Result<()> {
    for (index, trace) in traces.iter().enumerate() {
        let gap = if index > 0 { "\n" } else { "" };
        let label = if trace.synthetic { " (synthetic)" } else { "" };
        let title = format!("shader engine {}: {}{label}", trace.engine, trace.file);
        writeln!(out, "{gap}{}", style.paint(Tone::Heading, &title))?;
        if trace.selection.count { write_counts(out, trace, style)? } else { write_rows(out, trace, style)? }
    }
    Ok(())
}

fn write_counts(out: &mut impl Write, trace: &Trace, style: Style) -> io::Result<()> {
    let mut table = Table::new([Column::left("kind"), Column::right("tokens"), Column::right("bytes")]);
    for count in trace.counts() {
        table.row([count.kind.to_owned(), grouped(count.tokens), grouped(count.bytes.ceil() as u64)]);
    }
    table.write(out, style)
}

fn write_rows(out: &mut impl Write, trace: &Trace, style: Style) -> io::Result<()> {
    let heading = format!("{:>10}  {:>10}  {:<15}  fields", "offset", "cycle", "kind");
    writeln!(out, "{}", style.paint(Tone::Heading, &heading))?;
    for token in trace.listed() {
        let (cycle, kind) = (token.time().0, token.kind().name());
        let row = format!("{:>10}  {cycle:>10}  {kind:<15}  {}", offset(&token), fields(&token));
        writeln!(out, "{}", row.trim_end())?;
    }
    if trace.has_more.get() {
        writeln!(out, "{}", style.paint(Tone::Dim, "There are more."))?;
    }
    Ok(())
}

/// One table for all the traces.
pub fn write_csv(out: &mut impl Write, traces: &[Trace]) -> io::Result<()> {
    let is_count = traces.iter().any(|trace| trace.selection.count);
    writeln!(out, "file,engine,{}", if is_count { "kind,tokens,bytes" } else { "offset,cycle,kind,fields" })?;
    for trace in traces {
        let place = format!("{},{}", csv::Text(&trace.file.to_string()), trace.engine);
        if is_count {
            for Count { kind, tokens, bytes } in trace.counts() {
                writeln!(out, "{place},{kind},{tokens},{bytes}")?;
            }
        } else {
            for token in trace.listed() {
                let (cycle, kind) = (token.time().0, token.kind().name());
                writeln!(out, "{place},{},{cycle},{kind},{}", offset(&token), fields(&token))?;
            }
        }
    }
    Ok(())
}

/// One JSON document for all the traces.
pub fn write_json(out: &mut impl Write, traces: &[Trace]) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        traces: &'a [Trace<'a>],
    }
    json::write(out, &Document { traces })
}

impl Serialize for Trace<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("file", self.file)?;
        map.serialize_entry("engine", &self.engine)?;
        map.serialize_entry("synthetic", &self.synthetic)?;
        if self.selection.count {
            map.serialize_entry("counts", &self.counts())?;
        } else {
            map.serialize_entry("tokens", &Rows(self))?;
            map.serialize_entry("has_more", &self.has_more.get())?;
        }
        map.serialize_entry("problem", &self.problem())?;
        map.end()
    }
}

struct Rows<'a>(&'a Trace<'a>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.listed().map(Row::from))
    }
}

#[derive(Serialize)]
struct Row {
    offset: f64,
    cycle: i64,
    kind: &'static str,
    fields: BTreeMap<&'static str, serde_json::Value>,
}

impl From<Token> for Row {
    fn from(token: Token) -> Self {
        let entry = |(field, value): (Field, u64)| {
            (field.name(), if is_hexadecimal(field) { format!("{value:#x}").into() } else { value.into() })
        };
        let fields = token.fields().map(entry).collect();
        Self { offset: offset(&token), cycle: token.time().0, kind: token.kind().name(), fields }
    }
}
