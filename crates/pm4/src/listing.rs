use std::borrow::Cow;
use std::fmt;

use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;

use crate::describe::{self, Action};
use crate::{Family, Packet, Parsed, parse};

const WIDTH: usize = 100;
/// The offset, the predication bar and the packet's name.
const MARGIN: usize = 24;

/// Prints a stream: each packet's dword offset, its name, what it does, and the fields that are not zero.
///
/// A bar marks packets that run under `PRED_EXEC`. Damage ends the listing with a line that describes it.
#[derive(Clone, Debug)]
pub struct Listing<'a> {
    family: Family,
    dwords: Cow<'a, [u32]>,
    comments: &'a [(usize, String)],
}

impl<'a> Listing<'a> {
    /// The listing of any dwords, with the register names of `family`.
    pub fn new(family: Family, dwords: &'a [u32]) -> Self {
        Self::with_comments(family, dwords.into(), &[])
    }

    pub(crate) fn with_comments(
        family: Family,
        dwords: Cow<'a, [u32]>,
        comments: &'a [(usize, String)],
    ) -> Self {
        Self { family, dwords, comments }
    }

    fn write_packet(&self, out: &mut fmt::Formatter<'_>, parsed: &Parsed<'_>, bar: char) -> fmt::Result {
        let mut lead = format!("{:04x} {bar} {}", parsed.offset, describe::name(parsed));
        let continuation = format!("     {bar}");
        for Action { summary, details } in describe::actions(self.family, parsed) {
            writeln!(out, "{lead:MARGIN$}{summary}")?;
            for line in wrap(&details) {
                writeln!(out, "{continuation:MARGIN$}  {line}")?;
            }
            lead.clone_from(&continuation);
        }
        Ok(())
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut comments = self.comments.iter().peekable();
        let mut predicated_until = 0;
        for (index, parsed) in parse(&self.dwords).enumerate() {
            while let Some((_, text)) = comments.next_if(|(before, _)| *before <= index) {
                writeln!(out, "; {text}")?;
            }
            let parsed = match parsed {
                Ok(parsed) => parsed,
                Err(error) => return writeln!(out, "error: {error}"),
            };
            self.write_packet(out, &parsed, if parsed.offset < predicated_until { '|' } else { ' ' })?;
            if let Packet::PredExec { dwords, .. } = parsed.packet {
                predicated_until =
                    predicated_until.max(parsed.offset + parsed.dwords.len() + dwords as usize);
            }
        }
        Ok(())
    }
}

/// Fills lines with whole details, which may hold spaces.
fn wrap(details: &[String]) -> Vec<String> {
    let words: Vec<String> = details.iter().map(|detail| format!("{detail} ")).collect();
    let words: Vec<_> = words.iter().map(|word| Word::from(word)).collect();
    let lines =
        wrap_first_fit(&words, &[(WIDTH - MARGIN - 2) as f64]).into_iter().filter(|line| !line.is_empty());
    lines.map(|line| line.iter().map(|word| word.word).collect::<Vec<_>>().join(" ")).collect()
}
