use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};
use wavetap_core::printable;

use crate::{Style, Tone};

const GAP: &str = "  ";
const NARROWEST_SHRUNK_COLUMN: usize = 12;

/// One column of a [`Table`].
#[derive(Clone, Debug)]
pub struct Column {
    heading: String,
    right_aligned: bool,
    cut: Option<Cut>,
}

#[derive(Clone, Copy, Debug)]
enum Cut {
    Start,
    End,
}

impl Column {
    /// A column of text.
    pub fn left(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), right_aligned: false, cut: None }
    }

    /// A column of numbers.
    pub fn right(heading: impl Into<String>) -> Self {
        Self { right_aligned: true, ..Self::left(heading) }
    }

    /// Lets cells lose their end when the table is too wide.
    pub fn shrinking(self) -> Self {
        Self { cut: Some(Cut::End), ..self }
    }

    /// Lets cells lose their start when the table is too wide, which suits paths.
    pub fn shrinking_from_start(self) -> Self {
        Self { cut: Some(Cut::Start), ..self }
    }

    fn fit(&self, text: &str, width: usize) -> String {
        let text = match self.cut {
            Some(Cut::End) if text.width() > width => fitting(text.chars(), width - 1).chain(['…']).collect(),
            Some(Cut::Start) if text.width() > width => {
                let reversed: String = fitting(text.chars().rev(), width - 1).chain(['…']).collect();
                reversed.chars().rev().collect()
            }
            _ => text.to_owned(),
        };
        let padding = " ".repeat(width.saturating_sub(text.width()));
        if self.right_aligned { padding + &text } else { text + &padding }
    }
}

fn fitting(characters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    characters.scan(width, |room, character| {
        *room = room.checked_sub(character.width().unwrap_or(0))?;
        Some(character)
    })
}

/// Aligned columns that fit a terminal. Cells are escaped, and a column whose cells are all empty is
/// left out.
#[derive(Clone, Debug)]
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<String>>,
    indent: usize,
}

impl Table {
    /// An empty table.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new(), indent: 0 }
    }

    /// Starts each line with this many spaces.
    pub fn indented(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    /// Adds a row. Missing cells are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut row: Vec<String> = cells.into_iter().map(|cell| printable(cell.as_ref()).into()).collect();
        row.resize(self.columns.len(), String::new());
        self.rows.push(row);
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Writes the headings, unless all are empty, and the rows. A table without rows writes nothing.
    pub fn write(&self, out: &mut (impl Write + ?Sized), style: Style) -> io::Result<()> {
        let widths = self.widths(style.width.saturating_sub(self.indent));
        let headings: Vec<String> = self.columns.iter().map(|column| column.heading.clone()).collect();
        let headings = self.line(&headings, &widths);
        if !headings.is_empty() {
            writeln!(out, "{:indent$}{}", "", style.paint(Tone::Heading, &headings), indent = self.indent)?;
        }
        for row in &self.rows {
            writeln!(out, "{:indent$}{}", "", self.line(row, &widths), indent = self.indent)?;
        }
        Ok(())
    }

    fn line(&self, cells: &[String], widths: &[usize]) -> String {
        let shown = self.columns.iter().zip(cells).zip(widths).filter(|&(_, &width)| width > 0);
        let cells: Vec<String> = shown.map(|((column, cell), &width)| column.fit(cell, width)).collect();
        cells.join(GAP).trim_end().to_owned()
    }

    fn widths(&self, room: usize) -> Vec<usize> {
        let mut widths: Vec<usize> = (0..self.columns.len()).map(|index| self.full_width(index)).collect();
        let gaps = widths.iter().filter(|&&width| width > 0).count().saturating_sub(1) * GAP.len();
        for _ in room..widths.iter().sum::<usize>() + gaps {
            let shrinkable = widths.iter_mut().zip(&self.columns).filter(|(_, column)| column.cut.is_some());
            match shrinkable.map(|(width, _)| width).max() {
                Some(widest) if *widest > NARROWEST_SHRUNK_COLUMN => *widest -= 1,
                _ => break,
            }
        }
        widths
    }

    fn full_width(&self, index: usize) -> usize {
        match self.rows.iter().map(|row| row[index].width()).max() {
            None | Some(0) => 0,
            Some(widest) => widest.max(self.columns[index].heading.width()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(table: &Table, width: usize) -> String {
        let mut text = Vec::new();
        table.write(&mut text, Style::new(width, false)).unwrap();
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn wide_cells_shrink_and_numbers_do_not() {
        let mut table = Table::new([
            Column::right("n"),
            Column::left("name").shrinking(),
            Column::left("path").shrinking_from_start(),
        ]);
        table.row(["1,000", "a_very_long_kernel_name", "/home/me/project/gemm.hip:7"]);
        assert_eq!(render(&table, 33), "    n  name          path\n1,000  a_very_long…  …/gemm.hip:7\n");
    }

    #[test]
    fn other_scripts_line_up_and_empty_columns_vanish() {
        let mut table = Table::new([Column::left("name"), Column::left("unused"), Column::right("n")]);
        table.row(["行列積", "", "1"]);
        table.row(["a\n", "", "22"]);
        assert_eq!(render(&table, 80), "name     n\n行列積   1\na\\n     22\n");
    }
}
