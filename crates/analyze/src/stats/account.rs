use wavetap_core::Cycle;
use wavetap_decode::{Category, Instruction, LineId, Wave};

use super::{Cost, InstructionCost};

/// Works out the cost of each instruction of one wave, which depends on those before it.
#[derive(Clone, Copy, Debug)]
pub struct WaveAccount {
    /// The latest end of an instruction that has a PC.
    reached: Cycle,
    /// The latest end of one that has none. rocprofv3 passes over those.
    reached_unmatched: Cycle,
    /// The line of the previous instruction, if that was a message: the first record of a barrier.
    message: Option<LineId>,
}

impl WaveAccount {
    /// An account from the wave's begin.
    pub fn new(wave: &Wave) -> Self {
        Self { reached: wave.begin, reached_unmatched: wave.begin, message: None }
    }

    /// The cost of the wave's next instruction. Time in a trap costs nothing here: it shows as idle time
    /// before the instruction after it.
    #[inline]
    pub fn charge(&mut self, instruction: &Instruction) -> InstructionCost {
        if instruction.line.is_none() {
            return InstructionCost { cost: self.charge_unmatched(instruction), repeats: 0 };
        }
        let is_repeat = self.message == instruction.line;
        let cost = Cost { hits: u64::from(!is_repeat), ..cost_after(self.reached, instruction) };
        self.reached = self.reached.max(instruction.end());
        self.message = instruction.line.filter(|_| instruction.category == Category::Message && !is_repeat);
        InstructionCost { cost, repeats: u64::from(is_repeat) }
    }

    #[inline]
    fn charge_unmatched(&mut self, instruction: &Instruction) -> Cost {
        if instruction.category == Category::Context {
            return Cost::default();
        }
        let cost = cost_after(self.reached.max(self.reached_unmatched), instruction);
        self.reached_unmatched = self.reached_unmatched.max(instruction.end());
        cost
    }
}

#[inline]
fn cost_after(reached: Cycle, instruction: &Instruction) -> Cost {
    Cost {
        hits: 1,
        latency: instruction.duration.into(),
        stall: instruction.stall.into(),
        idle: (instruction.time - reached).max(0),
    }
}
