//! GitHub's Markdown, for a pull request.
//!
//! Backslashes do not stop a site from making links, mentions and emoji of text. Only code spans do, so whatever
//! is not a plain word or number goes into one.

use std::io::{self, Write};

use wavetap_core::printable;
use wavetap_store::{Origin, Verdict};

use super::form::{Field, Form};
use crate::number::{counted, grouped};
use crate::{Tone, verdict};

pub struct Markdown<W>(pub W);

impl<W: Write> Form for Markdown<W> {
    fn title(&mut self, kernel: &str, _: Tone, outcome: &str) -> io::Result<()> {
        writeln!(self.0, "### {}: {}\n", code(kernel), words(outcome))
    }

    fn side(&mut self, label: &str, origin: &Origin, verdict: &Verdict) -> io::Result<()> {
        let (traced, seen) = (grouped(verdict.waves_traced), counted(verdict.waves_seen, "wave"));
        let (origin, headline) = (code(&origin.to_string()), verdict::headline(verdict));
        let synthetic = if verdict.synthetic { ", synthetic" } else { "" };
        writeln!(
            self.0,
            "- **{label}:** {origin}; {headline}{synthetic}; {traced} of {seen} traced in detail"
        )?;
        for doubt in &verdict.doubts {
            writeln!(self.0, "  - Doubt: {}; {}", words(&doubt.to_string()), words(&verdict.advice(doubt)))?;
        }
        verdict.notes.iter().try_for_each(|note| writeln!(self.0, "  - Note: {}", words(&note.to_string())))
    }

    fn facts(&mut self, facts: &[(&str, String)]) -> io::Result<()> {
        facts.iter().try_for_each(|(label, text)| writeln!(self.0, "- **{label}:** {}", words(text)))?;
        writeln!(self.0)
    }

    fn heading(&mut self, title: &str, remark: &str) -> io::Result<()> {
        writeln!(self.0, "**{title}** ({})\n", words(remark))
    }

    fn table(&mut self, fields: &[Field], rows: Vec<Vec<String>>) -> io::Result<()> {
        let is_used = |&(index, _): &(usize, &Field)| rows.iter().any(|row| !row[index].is_empty());
        let used: Vec<_> = fields.iter().enumerate().filter(is_used).collect();
        let mut line = |cell: &dyn Fn(usize, Field) -> String| {
            // A table is split into cells before its code spans are read.
            let cells = used.iter().map(|&(index, &field)| cell(index, field).replace('|', "\\|"));
            writeln!(self.0, "| {} |", Vec::from_iter(cells).join(" | "))
        };
        line(&|_, (Field::Number(name) | Field::Words(name) | Field::Name(name) | Field::Path(name))| {
            name.into()
        })?;
        line(&|_, field| if matches!(field, Field::Number(_)) { "--:" } else { "---" }.into())?;
        for row in &rows {
            line(&|index, field| match field {
                Field::Number(_) | Field::Words(_) => words(&row[index]),
                Field::Name(_) | Field::Path(_) => code(&row[index]),
            })?;
        }
        writeln!(self.0)
    }

    fn remark(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.0, "{}\n", words(text))
    }
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = printable(text);
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// For the middle of a line.
fn words(text: &str) -> String {
    let word = |word: &str| if is_plain(word) { word.to_owned() } else { code(word) };
    Vec::from_iter(text.split(' ').map(word)).join(" ")
}

fn is_plain(word: &str) -> bool {
    let core = word.trim_start_matches(['(', '+', '±']).trim_end_matches([')', ',', '.', ';', ':', '%']);
    let is_number = core.chars().all(|letter| letter.is_ascii_digit() || "-,.".contains(letter));
    let is_word = core.chars().all(|letter| letter.is_alphanumeric() || "-'/".contains(letter));
    is_number || is_word || ["→", "~"].contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_but_plain_words_and_numbers_become_code() {
        let plain = "1,200 → 900.5 cycles (-25.0%, a wave's noise of ±1.2%); ~ instr/wave";
        assert_eq!(words(plain), plain);
        for word in
            ["@team", "#12", "<b>", "*a*", "a_b_", "[x](y)", "www.a.org", ":tada:", "&lt;", "$x$", "~~a~~"]
        {
            assert_eq!(words(&format!("in {word}")), format!("in `{word}`"));
        }
        assert_eq!(words("``a`\n# b"), "``` ``a`\\n# ``` b");
    }

    #[test]
    fn a_bar_stays_in_its_cell_and_empty_columns_vanish() {
        let mut text = Markdown(Vec::new());
        let fields = [Field::Number("n"), Field::Path("unused"), Field::Name("instruction")];
        text.table(&fields, vec![["1", "", "v_add_f32 v0, |v1|"].map(String::from).into()]).unwrap();
        let expected = "| n | instruction |\n| --: | --- |\n| 1 | `v_add_f32 v0, \\|v1\\|` |\n\n";
        assert_eq!(String::from_utf8(text.0).unwrap(), expected);
    }
}
