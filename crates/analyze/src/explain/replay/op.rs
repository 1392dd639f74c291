//! What the replay needs to know of an instruction, worked out once per line.

use wavetap_decode::Category;
use wavetap_isa::Class;
use wavetap_isa::flow::{self, Request};
use wavetap_store::{Operation, Program};

use super::queues::Limits;
use crate::explain::Cause;
use crate::explain::hardware::access::Traffic;
use crate::explain::hardware::{Family, matrix};

/// `s_sleep N` lasts up to N + 1 times this many cycles.
const SLEEP_QUANTUM: u16 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub role: Role,
    pub stall: Cause,
    pub issue: Cause,
    pub matrix_cycles: u8,
    pub traffic: Traffic,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Plain,
    Memory([Option<Request>; 2]),
    Wait(Limits),
    /// The hardware waits for all counters before it ends a wave.
    End,
    /// Holds the wave until its workgroup has arrived.
    Barrier,
    /// Announces the arrival at a barrier, and goes on.
    BarrierSignal,
    /// Its delay shows on the next instruction, and lasts at most this long.
    Sleep(u16),
    Call,
    Return,
    /// It has no line, so its effect on the counters is not known.
    Unmatched,
}

const MATRIX: (Cause, Cause) = (Cause::StallMatrix, Cause::IssueMatrix);
const VALU: (Cause, Cause) = (Cause::StallValu, Cause::IssueValu);
const SALU: (Cause, Cause) = (Cause::StallSalu, Cause::IssueSalu);
const VMEM: (Cause, Cause) = (Cause::StallVmem, Cause::IssueVmem);
const LDS: (Cause, Cause) = (Cause::StallLds, Cause::IssueLds);
const SMEM: (Cause, Cause) = (Cause::StallSmem, Cause::IssueSmem);
const CONTROL: (Cause, Cause) = (Cause::StallControl, Cause::IssueControl);

impl Op {
    pub fn of(program: &Program, operation: &Operation) -> Self {
        let mnemonic = &*operation.mnemonic;
        let requests = flow::requests(program.generation(), mnemonic, operation.access);
        let plain = if requests[0].is_some() { Role::Memory(requests) } else { Role::Plain };
        let op = match operation.class {
            Class::Matrix => Self::on_unit(plain, MATRIX),
            Class::VectorAlu => Self::on_unit(plain, VALU),
            Class::ScalarAlu => Self::on_unit(plain, SALU),
            Class::VectorMemory | Class::Flat | Class::Bvh | Class::Export => Self::on_unit(plain, VMEM),
            Class::Lds => Self::on_unit(plain, LDS),
            Class::ScalarMemory => Self::on_unit(plain, SMEM),
            Class::Call => Self::on_unit(Role::Call, CONTROL),
            Class::Jump => Self::on_unit(Role::Return, CONTROL),
            Class::Wait => {
                Self::holding(Role::Wait(operation.wait_counts.iter().collect()), Cause::WaitOther)
            }
            Class::EndProgram => Self::on_unit(Role::End, CONTROL),
            Class::Nop => Self::holding(plain, Cause::Nop),
            Class::Barrier => Self::at_barrier(mnemonic, plain),
            _ if mnemonic == "s_sleep" => Self::holding(sleep(program, operation), Cause::WaitOther),
            // With no unit to be busy, a late hint is a wave that had nothing to issue.
            Class::Hint | Class::Control => Self::on_unit(plain, (Cause::Idle, Cause::IssueControl)),
            _ => Self::on_unit(plain, CONTROL),
        };
        Self { matrix_cycles: matrix::busy_cycles(program, operation), traffic: Traffic::of(operation), ..op }
    }

    /// For an instruction of which only the trace tells.
    pub fn of_category(category: Category) -> Self {
        let on_unit = |unit| Self::on_unit(Role::Unmatched, unit);
        match category {
            Category::Valu => on_unit(VALU),
            Category::Salu => on_unit(SALU),
            Category::Vmem | Category::Flat | Category::Bvh => on_unit(VMEM),
            Category::Lds => on_unit(LDS),
            Category::Smem => on_unit(SMEM),
            Category::Jump | Category::Next => on_unit(CONTROL),
            Category::Immediate | Category::Message => Self::holding(Role::Unmatched, Cause::WaitOther),
            Category::Context => Self::holding(Role::Plain, Cause::Trap),
            _ => Self::holding(Role::Unmatched, Cause::Idle),
        }
    }

    fn at_barrier(mnemonic: &str, otherwise: Role) -> Self {
        match mnemonic {
            "s_barrier" | "s_barrier_wait" => Self::holding(Role::Barrier, Cause::Barrier),
            "s_barrier_signal" => Self::holding(Role::BarrierSignal, Cause::Barrier),
            _ => Self::on_unit(otherwise, CONTROL),
        }
    }

    fn on_unit(role: Role, (stall, issue): (Cause, Cause)) -> Self {
        Self { role, stall, issue, matrix_cycles: 0, traffic: Traffic::None }
    }

    /// An instruction that does no work: all its cycles have one cause.
    fn holding(role: Role, cause: Cause) -> Self {
        Self { role, stall: cause, issue: cause, matrix_cycles: 0, traffic: Traffic::None }
    }
}

fn sleep(program: &Program, operation: &Operation) -> Role {
    if !Family::of(program.generation()).is_some_and(|family| family.sleep_delays_next) {
        return Role::Plain;
    }
    let from_text = || program.text(operation.pc)?.rsplit(' ').next()?.parse().ok();
    let quanta = operation.encoded.map(|instruction| instruction.bits(0, 7)).or_else(from_text).unwrap_or(0);
    Role::Sleep((quanta.min(127) as u16 + 1) * SLEEP_QUANTUM)
}
