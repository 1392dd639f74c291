//! The program as a flat array of lines, linked as waves reach them.

use std::collections::HashMap;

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

pub struct Graph {
    pub listing: Listing,
    /// These three are indexed like the listing. A line is `None` where there is no code.
    pub steps: Vec<Step>,
    /// Each line, with its plain categories if it leads on to the next in the array.
    pub straight: Vec<(Categories, Option<LineId>)>,
    lines: Vec<Option<Line>>,
    /// Whether a line of `straight` is a scaled matrix instruction, whose times must be corrected.
    pub has_scaled_matrix: bool,
    /// For a silent instruction, the line that it leads to.
    behind_silence: HashMap<Pc, LineId>,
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

impl Graph {
    pub fn new() -> Self {
        Self {
            listing: Listing::default(),
            steps: vec![Step::default()],
            straight: vec![Default::default()],
            lines: vec![None],
            has_scaled_matrix: false,
            behind_silence: HashMap::new(),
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

    /// The line from `pc` on that [`Learner::line_from`] has found, if it has been asked.
    pub fn known_line_from(&self, pc: Pc) -> Option<LineId> {
        self.listing.find(pc).or_else(|| self.behind_silence.get(&pc).copied())
    }

    pub fn is_linked(&self, id: LineId) -> bool {
        self.steps[id.index()].linked || self.lines[id.index()].is_none()
    }

    /// Where a wave goes after a linked line has left a token of this category.
    #[inline]
    pub fn successor(&self, id: LineId, category: Category) -> Option<LineId> {
        self.steps[id.index()].links[usize::from(category == Category::Jump)]
    }
}

/// Adds to a graph from the code.
pub struct Learner<'a> {
    pub graph: &'a mut Graph,
    pub code: &'a mut dyn Code,
}

impl Learner<'_> {
    /// The first line from `pc` on that leaves a token, or that has no code.
    pub fn line_from(&mut self, first: Pc) -> Option<LineId> {
        let (graph, mut pc) = (&mut *self.graph, first);
        let id = (0..LONGEST_SILENCE).find_map(|_| {
            graph.known_line_from(pc).or_else(|| match self.code.line(pc) {
                Some(Line { kind: Kind::Silent, size, .. }) => {
                    pc = pc.offset(size.into());
                    None
                }
                line => {
                    graph.lines.push(line);
                    graph.steps.push(Step::default());
                    let id = Some(graph.listing.insert(pc));
                    graph.straight.push((Categories::default(), id));
                    id
                }
            })
        })?;
        graph.behind_silence.extend((pc != first).then_some((first, id)));
        Some(id)
    }

    /// The line behind this one in memory.
    pub fn following(&mut self, id: LineId) -> Option<LineId> {
        let size = self.graph.lines[id.index()]?.size;
        self.line_from(self.graph.listing.pc(id).offset(size.into()))
    }

    /// As [`Graph::successor`], for any line.
    #[inline]
    pub fn successor(&mut self, id: LineId, category: Category) -> Option<LineId> {
        if !self.graph.is_linked(id) {
            self.link(id);
        }
        self.graph.successor(id, category)
    }

    #[cold]
    pub fn link(&mut self, id: LineId) {
        let Some(line) = self.graph.lines[id.index()] else { return };
        let next = if matches!(line.kind, Kind::End | Kind::WritesPc) { None } else { self.following(id) };
        let taken = match line.kind {
            Kind::Branch => self.line_from(self.graph.listing.pc(id).offset(line.distance.into())),
            _ => next,
        };
        let Graph { steps, straight, rules, has_scaled_matrix, .. } = self.graph;
        let plain = Categories::of(if rules.need_care(line.kind) { &[] } else { line.kind.categories() });
        if next == taken && next.is_some_and(|next| next.index() == id.index() + 1) {
            let is_scaled = line.kind == Kind::ScaledMatrix && rules.gfx9;
            straight[id.index()].0 =
                if is_scaled { Categories::of(line.kind.categories()).scaled() } else { plain };
            *has_scaled_matrix |= is_scaled;
        }
        steps[id.index()] = Step { plain, linked: true, links: [next, taken] };
    }
}
