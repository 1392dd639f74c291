//! Writes traces of small listings, one wave at a time.

use wavetap_analyze::explain::{Cause, Explanation, InstructionCost, explain};
use wavetap_core::{Cycle, Generation, GpuAddress, Pc, Target, WavePlace};
use wavetap_decode::{self as decode, Category, Header, LoadedCode, TraceWriter};
use wavetap_isa::Class;
use wavetap_store::{Dispatch, Program};

const CODE_OBJECT: u64 = 1;
const LOAD_ADDRESS: u64 = 0x10_0000;
const ENTRY: u64 = 0x100;
/// The first wave can begin here, after the markers and the launch.
const ORIGIN: i64 = 1000;

/// One target of each generation.
pub const TARGETS: [&str; 5] = ["gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"];

/// The PC of a listing's instruction. Every instruction takes four bytes.
pub fn pc(index: usize) -> Pc {
    Pc::new(CODE_OBJECT, ENTRY + 4 * index as u64)
}

pub fn at(explanation: &Explanation, index: usize) -> &InstructionCost {
    explanation.instructions.iter().find(|found| found.site.pc == pc(index)).expect("the instruction ran")
}

/// The causes that took any cycles, in the order of their declaration.
pub fn causes(explanation: &Explanation) -> Vec<(Cause, u64)> {
    let all = Cause::ALL.iter().map(|&cause| (cause, explanation.causes[cause].total));
    all.filter(|&(_, cycles)| cycles > 0).collect()
}

pub struct Planted {
    target: Target,
    code: Vec<String>,
    pub writer: TraceWriter,
}

impl Planted {
    /// A branch names its target as `@INDEX`.
    pub fn new(target: &str, code: &[&str]) -> Self {
        let mut launch = decode::Dispatch::default();
        (launch.threads, launch.vgprs, launch.sgprs) = ([256, 1, 1], 16, 16);
        Self::launched(target, code, &launch)
    }

    pub fn launched(target: &str, code: &[&str], launch: &decode::Dispatch) -> Self {
        let target: Target = target.parse().unwrap();
        let mut writer = TraceWriter::new(Header::new(target.generation(), 0, Some(0)));
        writer.load_code(
            Cycle(100),
            LoadedCode { id: CODE_OBJECT, address: GpuAddress(LOAD_ADDRESS), size: 1 << 20 },
        );
        writer.dispatch(Cycle(500), GpuAddress(LOAD_ADDRESS + ENTRY), launch);
        Self { target, code: code.iter().map(|&text| text.to_owned()).collect(), writer }
    }

    /// The cycles that one issue takes.
    pub fn quantum(&self) -> u64 {
        if self.target.generation() == Generation::Gfx9 { 4 } else { 1 }
    }

    pub fn time(cycles: u64) -> Cycle {
        Cycle(ORIGIN + cycles as i64)
    }

    /// Starts a wave on the traced compute unit.
    pub fn wave(&mut self, simd: u8, slot: u8, begin: u64) -> Runner<'_> {
        let place = WavePlace { cu: 0, simd, slot };
        self.writer.wave_start(Self::time(begin), place, 0);
        Runner { planted: self, place, now: begin, next: 0 }
    }

    /// A wave elsewhere on the engine, of which only the start and the end are seen.
    pub fn untraced_wave(&mut self, place: WavePlace, begin: u64, end: u64) {
        self.writer.wave_start(Self::time(begin), place, 0);
        self.writer.wave_end(Self::time(end), place);
    }

    pub fn explain(self) -> Explanation {
        let text = |(index, text): (usize, &String)| match text.split_once('@') {
            Some((branch, target)) => {
                format!("{branch}{}", (target.parse::<isize>().unwrap() - index as isize - 1) as u16)
            }
            None => text.clone(),
        };
        let rows = (0..).map(pc).zip(self.code.iter().enumerate().map(text));
        let rows = [(pc(0), "; planted".to_owned())].into_iter().chain(rows);
        let program = Program::from_listing(self.target.generation(), Some(self.target), rows);
        let explanation = explain(&Dispatch::in_memory(vec![self.writer.finish()], program));
        assert_eq!(explanation.causes.sum().total, explanation.wave_cycles);
        explanation
    }
}

/// Takes a wave through the listing.
pub struct Runner<'a> {
    planted: &'a mut Planted,
    place: WavePlace,
    now: u64,
    next: usize,
}

impl Runner<'_> {
    /// Issues the next instructions back to back. Branches fall through, and waits do not block.
    pub fn run(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            let text = &self.planted.code[self.next];
            let category = match Class::of_mnemonic(text) {
                Class::VectorAlu | Class::Matrix => Category::Valu,
                Class::ScalarAlu => Category::Salu,
                Class::ScalarMemory => Category::Smem,
                Class::VectorMemory => Category::Vmem,
                Class::Flat => Category::Flat,
                Class::Bvh => Category::Bvh,
                Class::Lds => Category::Lds,
                Class::Message => Category::Message,
                Class::ConditionalBranch => Category::Next,
                _ => Category::Immediate,
            };
            match category {
                Category::Immediate => self.wait(self.planted.quantum()),
                _ => self.issue(category),
            };
        }
        self
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Passes the next instruction, which leaves no token.
    pub fn skip(&mut self) -> &mut Self {
        self.next += 1;
        self
    }

    pub fn idle(&mut self, cycles: u64) -> &mut Self {
        self.now += cycles;
        self
    }

    /// Issues the next instruction after it has stalled.
    pub fn stall(&mut self, cycles: u64) -> &mut Self {
        self.planted.writer.stall(Planted::time(self.now), self.place);
        self.idle(cycles).run(1)
    }

    /// Spends this many cycles in the next instruction, a wait or an `s_nop`.
    pub fn wait(&mut self, cycles: u64) -> &mut Self {
        self.now += cycles;
        self.planted.writer.wait_until(Planted::time(self.now - self.planted.quantum()), self.place);
        self.next += 1;
        self
    }

    /// Stays at the next instruction, a barrier, until this time.
    pub fn barrier_until(&mut self, release: u64) -> &mut Self {
        self.planted.writer.barrier(Planted::time(self.now), Planted::time(release), self.place);
        self.next += if self.planted.code[self.next].starts_with("s_barrier_signal") { 2 } else { 1 };
        self.now = release + self.planted.quantum();
        self
    }

    /// Takes the next instruction, a branch.
    pub fn branch(&mut self) -> &mut Self {
        let target = self.planted.code[self.next].split_once('@').unwrap().1.parse().unwrap();
        self.issue(Category::Jump).next = target;
        self
    }

    /// Takes the next instruction, a call or a return, to this index.
    pub fn jump_to(&mut self, index: usize) -> &mut Self {
        self.planted.writer.jump_to(
            Planted::time(self.now),
            self.place,
            GpuAddress(LOAD_ADDRESS + pc(index).address),
        );
        self.now += self.planted.quantum();
        self.next = index;
        self
    }

    /// Runs a loop whose body ends in its branch.
    pub fn repeat(&mut self, iterations: u64, mut body: impl FnMut(&mut Self, u64)) -> &mut Self {
        for iteration in 0..iterations {
            body(self, iteration);
            if iteration + 1 < iterations {
                self.branch()
            } else {
                self.run(1)
            };
        }
        self
    }

    /// Runs `s_endpgm`, which takes one issue.
    pub fn end(&mut self) {
        if self.planted.target.generation() == Generation::Gfx9 {
            self.planted.writer.issue(Planted::time(self.now), self.place, Category::Message);
        } else {
            self.now += 1;
        }
        self.planted.writer.wave_end(Planted::time(self.now), self.place);
    }

    fn issue(&mut self, category: Category) -> &mut Self {
        self.planted.writer.issue(Planted::time(self.now), self.place, category);
        self.now += self.planted.quantum();
        self.next += 1;
        self
    }
}
