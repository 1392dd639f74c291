//! What all waves' walks share. They read it side by side, and change it in turn.

use wavetap_core::Pc;

use super::graph::{Graph, Learner};
use super::line::Code;
use super::resync::{Horizon, Outcome, Search};
use crate::{Category, Gap, Instruction, LineId, Summary};

const MOST_GAPS: usize = 256;
const MOST_MISSING_OBJECTS: usize = 256;

pub struct Known {
    pub graph: Graph,
    /// Whether lost waves look for their place again.
    pub resynchronises: bool,
    pub search: Search,
    /// Only the counts and PCs of matching are kept here.
    pub summary: Summary,
}

impl Known {
    pub fn search(
        &mut self,
        code: &mut dyn Code,
        entry: LineId,
        ahead: &[Instruction],
        horizon: Horizon,
    ) -> Outcome {
        let learner = &mut Learner { graph: &mut self.graph, code };
        self.search.find(learner, entry, ahead, horizon, self.summary.instructions)
    }

    pub fn note_gap(&mut self, gap: Gap) {
        self.summary.gap_count += 1;
        if self.summary.gaps.len() < MOST_GAPS {
            self.summary.gaps.push(gap);
        }
    }
}

/// A walk has to change what is known, and must wait for [`Access::Sole`].
pub struct NeedsTurn;

pub enum Access<'a> {
    Shared(&'a Known),
    Sole(&'a mut Known, &'a mut dyn Code),
}

impl Access<'_> {
    #[inline]
    fn known(&self) -> &Known {
        match self {
            Self::Shared(known) => known,
            Self::Sole(known, _) => known,
        }
    }

    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.known().graph
    }

    pub fn resynchronises(&self) -> bool {
        self.known().resynchronises
    }

    pub fn turn(&mut self) -> Result<(&mut Known, &mut dyn Code), NeedsTurn> {
        match self {
            Self::Shared(_) => Err(NeedsTurn),
            Self::Sole(known, code) => Ok((known, *code)),
        }
    }

    pub fn learner(&mut self) -> Result<Learner<'_>, NeedsTurn> {
        self.turn().map(|(known, code)| Learner { graph: &mut known.graph, code })
    }

    pub fn line_from(&mut self, pc: Pc) -> Result<Option<LineId>, NeedsTurn> {
        match self.graph().known_line_from(pc) {
            None => Ok(self.learner()?.line_from(pc)),
            known => Ok(known),
        }
    }

    #[inline]
    pub fn successor(&mut self, line: LineId, category: Category) -> Result<Option<LineId>, NeedsTurn> {
        if !self.graph().is_linked(line) {
            self.learner()?.link(line);
        }
        Ok(self.graph().successor(line, category))
    }

    /// A wave has left its code at this line.
    pub fn note_misfit(&mut self, line: LineId) -> Result<(), NeedsTurn> {
        if self.known().summary.first_unmatched.is_none() {
            self.turn()?.0.summary.first_unmatched = Some(self.graph().listing.pc(line));
        }
        Ok(())
    }

    pub fn note_missing_code(&mut self, line: LineId) -> Result<(), NeedsTurn> {
        let (pc, noted) = (self.graph().listing.pc(line), &self.known().summary.missing_code);
        if noted.len() < MOST_MISSING_OBJECTS && noted.iter().all(|other| other.code_object != pc.code_object)
        {
            self.turn()?.0.summary.missing_code.push(pc);
        }
        self.note_misfit(line)
    }
}
