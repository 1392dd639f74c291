//! The program as a flat array of lines, linked as waves reach them.

use wavetap_core::{Generation, Pc};

use super::line::{Categories, Code, Kind, Line};
use crate::{Category, Header, LineId, Listing};

/// No program has so many silent instructions in a row, and a caller's code might never end.
const LONGEST_SILENCE: usize = 1 << 12;

/// All that the fast loop reads of a line.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// The categories that match this line with no more ado. Empty until the line is linked.
    pub plain: Categories,
    linked: bool,
    /// Where a wave goes on: after any other token, and after a taken branch.
    pub links: [Option<LineId>; 2],
}

pub struct Graph<C> {
    code: C,
    pub listing: Listing,
    /// These three are indexed like the listing. A line is `None` where there is no code.
    pub steps: Vec<Step>,
    /// Each line, with its plain categories if it leads on to the next in the array.
    pub straight: Vec<(Categories, Option<LineId>)>,
    lines: Vec<Option<Line>>,
    rules: Rules,
}

/// The ways in which a trace's tokens stray from one per instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Rules {
    pub gfx9: bool,
    pub slow_move64: bool,
    pub hides_barrier_waits: bool,
}

impl Rules {
    fn need_care(self, kind: Kind) -> bool {
        match kind {
            Kind::Barrier | Kind::ScaledMatrix => self.gfx9,
            Kind::Move64 => self.slow_move64,
            Kind::BarrierWait => self.hides_barrier_waits,
            _ => false,
        }
    }
}

impl<C: Code> Graph<C> {
    pub fn new(code: C) -> Self {
        Self {
            code,
            listing: Listing::default(),
            steps: vec![Step::default()],
            straight: vec![Default::default()],
            lines: vec![None],
            rules: Rules::default(),
        }
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub fn begin_trace(&mut self, header: Header) {
        let rules = Rules {
            gfx9: header.generation == Generation::Gfx9,
            slow_move64: header.generation >= Generation::Gfx12,
            hides_barrier_waits: header.hides_barrier_waits,
        };
        if std::mem::replace(&mut self.rules, rules) != rules {
            self.steps.fill(Step::default());
            self.straight.iter_mut().for_each(|(categories, _)| *categories = Categories::default());
        }
    }

    /// `None` where there is no code.
    pub fn kind(&self, id: LineId) -> Option<Kind> {
        self.lines[id.index()].map(|line| line.kind)
    }

    /// The first line from `pc` on that leaves a token, or that has no code.
    pub fn line_from(&mut self, mut pc: Pc) -> Option<LineId> {
        for _ in 0..LONGEST_SILENCE {
            if let Some(id) = self.listing.find(pc) {
                return Some(id);
            }
            match self.code.line(pc) {
                Some(Line { kind: Kind::Silent, size, .. }) => pc = pc.offset(size.into()),
                line => {
                    self.lines.push(line);
                    self.steps.push(Step::default());
                    let id = Some(self.listing.insert(pc));
                    self.straight.push((Categories::default(), id));
                    return id;
                }
            }
        }
        None
    }

    /// The line behind this one in memory.
    pub fn following(&mut self, id: LineId) -> Option<LineId> {
        let size = self.lines[id.index()]?.size;
        self.line_from(self.listing.pc(id).offset(size.into()))
    }

    /// Where a wave goes after this line has left a token of this category.
    #[inline]
    pub fn successor(&mut self, id: LineId, category: Category) -> Option<LineId> {
        self.link(id);
        self.steps[id.index()].links[usize::from(category == Category::Jump)]
    }

    /// Returns whether the line was not linked before.
    #[inline]
    pub fn link(&mut self, id: LineId) -> bool {
        !self.steps[id.index()].linked && self.link_first_time(id)
    }

    #[cold]
    fn link_first_time(&mut self, id: LineId) -> bool {
        let Some(line) = self.lines[id.index()] else { return false };
        let next = if matches!(line.kind, Kind::End | Kind::WritesPc) { None } else { self.following(id) };
        let taken = match line.kind {
            Kind::Branch => self.line_from(self.listing.pc(id).offset(line.distance.into())),
            _ => next,
        };
        let plain =
            Categories::of(if self.rules.need_care(line.kind) { &[] } else { line.kind.categories() });
        if next == taken && next.is_some_and(|next| next.index() == id.index() + 1) {
            self.straight[id.index()].0 = plain;
        }
        self.steps[id.index()] = Step { plain, linked: true, links: [next, taken] };
        true
    }
}
