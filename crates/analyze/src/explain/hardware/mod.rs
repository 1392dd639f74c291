//! Facts about the GPUs that a trace does not carry.

pub mod access;
mod gpu;
pub mod limits;
pub mod matrix;

use wavetap_core::Generation;

pub use self::gpu::{Clues, Gpu};

/// What the GPUs of one generation have in common.
#[derive(Debug)]
pub struct Family {
    /// Whether a trace shows every SIMD of a compute unit, or only one.
    pub traces_whole_unit: bool,
    pub simds_per_unit: u32,
    /// The compute units behind one number in a trace: two make a WGP.
    pub units_per_place: u32,
    /// The cycles that one issue takes.
    pub issue_cycles: u64,
    /// Whether a barrier shows as a message, which is the arrival, and then a wait.
    pub barrier_has_message: bool,
    /// Whether the delay of `s_sleep` shows on the instruction after it.
    pub sleep_delays_next: bool,
    /// Whether a SIMD can run out of scalar registers.
    pub shares_sgprs: bool,
    pub address_path: access::AddressPath,
    matrix: matrix::Unit,
}

const GFX9: Family = Family {
    traces_whole_unit: true,
    simds_per_unit: 4,
    units_per_place: 1,
    issue_cycles: 4,
    barrier_has_message: true,
    sleep_delays_next: false,
    shares_sgprs: true,
    address_path: access::AddressPath::ByLanes,
    matrix: matrix::MFMA,
};
const GFX10: Family = Family {
    traces_whole_unit: false,
    simds_per_unit: 2,
    units_per_place: 2,
    issue_cycles: 1,
    barrier_has_message: false,
    sleep_delays_next: true,
    shares_sgprs: false,
    address_path: access::AddressPath::ByBytes,
    matrix: matrix::NONE,
};
const GFX11: Family = Family { matrix: matrix::GFX11_WMMA, ..GFX10 };
const GFX12: Family = Family { matrix: matrix::GFX12_WMMA, ..GFX10 };
const GFX1250: Family = Family { matrix: matrix::GFX1250_WMMA, ..GFX10 };

impl Family {
    pub fn has_matrix_unit(&self) -> bool {
        self.matrix.exists()
    }

    /// The one way to a generation's facts. Without them, `explain` gives costs and draws no conclusion.
    pub fn of(generation: Generation) -> Option<&'static Self> {
        match generation {
            Generation::Gfx9 => Some(&GFX9),
            Generation::Gfx10 => Some(&GFX10),
            Generation::Gfx11 => Some(&GFX11),
            Generation::Gfx12 => Some(&GFX12),
            Generation::Gfx1250 => Some(&GFX1250),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_chip_has_a_family() {
        for target in wavetap_core::Target::all() {
            assert!(super::Family::of(target.generation()).is_some(), "{target}");
        }
    }
}
