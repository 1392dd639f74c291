//! rocprofv3's `stats_*.csv`, as it was written or as a spreadsheet saved it again.

use std::str::FromStr;

use csv::{ReaderBuilder, StringRecord, Trim};
use wavetap_core::Pc;

use super::RecordedTotals;
use super::listing::Rows;
use crate::program::TextRow;
use crate::{Error, Extent, text};

const NEEDED: [&str; 5] = ["CodeObj", "Vaddr", "Instruction", "Hitcount", "Latency"];
/// The header lies within this, also below a title.
const OPENING_BYTES: u64 = 4096;

/// One that cannot be read counts, so that it is reported.
pub(crate) fn is_totals_table(file: &Extent) -> bool {
    text::read_start(file, OPENING_BYTES).map_or(true, |start| start.lines().any(is_header))
}

fn is_header(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    NEEDED.iter().all(|name| line.contains(&name.to_ascii_lowercase()))
}

pub(super) fn read(file: &Extent) -> Result<Rows, Error> {
    let malformed = |cause: String| Error::malformed(file.path(), cause);
    let text = text::read(file)?;
    let no_header = || malformed(format!("expected a table with the columns {}", NEEDED.join(", ")));
    let header = text.split(['\n', '\r']).find(|line| is_header(line)).ok_or_else(no_header)?;
    let delimiter = header.bytes().find(|byte| b",;\t|".contains(byte)).ok_or_else(no_header)?;

    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let (mut names, mut rows) = (None, Vec::new());
    for record in reader.from_reader(text.as_bytes()).into_records() {
        let record = record.map_err(|error| malformed(error.to_string()))?;
        match &names {
            _ if record.iter().all(str::is_empty) => {}
            _ if record.iter().any(|field| field.eq_ignore_ascii_case(NEEDED[0])) => names = Some(record),
            None => {}
            Some(names) => {
                let line = record.position().map_or(0, csv::Position::line);
                let row = Fields { names, values: &record }.row();
                let (row, totals) = row.map_err(|cause| malformed(format!("line {line}: {cause}")))?;
                // No wave refers to a row, so rows need no numbers.
                rows.push((0, row, totals));
            }
        }
    }
    names.map(|_| rows.into_iter().collect()).ok_or_else(no_header)
}

struct Fields<'a> {
    names: &'a StringRecord,
    values: &'a StringRecord,
}

impl Fields<'_> {
    fn row(&self) -> Result<(TextRow, RecordedTotals), String> {
        let pc = Pc::new(self.number("CodeObj")?, self.number("Vaddr")?);
        // The early form lacks these.
        let [stall, idle] =
            ["Stall", "Idle"].map(|name| self.text(name).map_or(Ok(0), |_| self.number(name)));
        let (hits, latency) = (self.number("Hitcount")?, self.number("Latency")?);
        let [text, source] =
            ["Instruction", "Source"].map(|name| self.text(name).unwrap_or_default().to_owned());
        Ok((TextRow { pc, text, source }, RecordedTotals { pc, hits, latency, stall: stall?, idle: idle? }))
    }

    /// Nothing if the table has no such column.
    fn text(&self, name: &str) -> Option<&str> {
        let column = self.names.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(self.values.get(column).unwrap_or_default())
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<T, String> {
        let text = self.text(name).unwrap_or_default();
        // A data frame writes whole numbers so. Three zeros might be a thousand.
        let digits = text.strip_suffix(".0").or(text.strip_suffix(".00")).unwrap_or(text);
        digits.parse().map_err(|_| format!("expected {name} as plain digits, found {text:?}"))
    }
}
