//! The bound, the notes beside it, and the findings.

use std::io::{self, Write};

use wavetap_analyze::explain::{Finding, Remedy};

use super::Page;
use super::screen::Rank;
use crate::Tone;

/// However few rows tables have, this many findings are given in full.
const FEWEST_FINDINGS: usize = 3;

impl Page<'_> {
    pub(super) fn bound(&mut self) -> io::Result<()> {
        let headline = self.explanation.headline();
        if headline.is_some() || !self.explanation.notes.is_empty() {
            writeln!(self.out)?;
        }
        if let Some(headline) = headline {
            self.style.paragraph(&mut self.out, "", &headline)?;
        }
        self.explanation
            .notes
            .iter()
            .try_for_each(|note| self.style.paragraph(&mut self.out, "  - ", &note.text))
    }

    pub(super) fn findings(&mut self) -> io::Result<()> {
        let findings = &self.explanation.findings;
        if self.explanation.waves.traced == 0 {
            return Ok(());
        }
        let remark = match findings.first() {
            None => "none: no remedy that fits the evidence could save 3% of the time",
            Some(first) if first.remedy == Remedy::TraceElsewhere => "",
            Some(_) => "savings are shares of the time, and overlap",
        };
        self.heading("Findings", remark)?;
        let (in_full, others) = findings.split_at(findings.len().min(self.top.max(FEWEST_FINDINGS)));
        for (finding, rank) in in_full.iter().zip(1..) {
            self.finding(rank, finding)?;
            self.end_part(if rank == 1 { Rank::Always } else { Rank::Finding });
        }
        self.end_part(Rank::Always);
        if !others.is_empty() {
            let names: Vec<_> = others
                .iter()
                .map(|finding| format!("{} ({})", finding.remedy, whole(finding.expected_saving)))
                .collect();
            self.style.paragraph(&mut self.out, "Also: ", &names.join(", "))?;
            self.end_part(Rank::Finding);
        }
        Ok(())
    }

    fn finding(&mut self, rank: usize, finding: &Finding) -> io::Result<()> {
        let title = self.style.paint(Tone::Heading, &finding.title);
        if finding.max_saving > 0.0 {
            let saving =
                format!("about {}, at most {}", whole(finding.expected_saving), whole(finding.max_saving));
            writeln!(self.out, "{rank}. {title}: {}", self.style.paint(Tone::Warning, &saving))?;
        } else {
            writeln!(self.out, "{rank}. {title}")?;
        }
        self.style.paragraph(&mut self.out, "   ", &finding.evidence)?;
        let advice = format!("{} [{}, {}]", finding.advice, finding.remedy, finding.confidence);
        self.style.paragraph(&mut self.out, "   Try: ", &advice)
    }
}

fn whole(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
