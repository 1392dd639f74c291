use wavetap_core::{Shape, Target};
use wavetap_pm4::Family;

use crate::Error;
use crate::sequence::Sequence;

/// The gfx9 trace header numbers engines in 6 bits.
pub(crate) const MAX_ENGINES: u32 = 64;
const MAX_XCCS: u32 = 8;
/// The CU and WGP selectors reach no further.
pub(crate) const MAX_TARGET_CUS: u32 = 16;
const USUAL_CLOCK_HZ: u64 = 100_000_000;

/// A GPU that can be traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gpu {
    target: Target,
    family: Family,
    sequence: Sequence,
    shape: Shape,
    clock_hz: u64,
}

impl Gpu {
    /// A GPU with this shape, whose constant-rate clock runs at the usual 100 MHz.
    pub fn new(target: Target, shape: Shape) -> Result<Self, Error> {
        let (family, sequence) = traceable_family(target)?;
        let max_xccs = if family == Family::Gfx9 { MAX_XCCS } else { 1 };
        let is_possible = (1..=MAX_ENGINES).contains(&shape.engines)
            && (1..=max_xccs).contains(&shape.xccs)
            && shape.engines.is_multiple_of(shape.xccs)
            && (1..=shape.compute_units / shape.engines).contains(&shape.arrays_per_engine);
        if !is_possible {
            return Err(Error::ImpossibleShape { target, shape });
        }
        Ok(Self { target, family, sequence, shape, clock_hz: USUAL_CLOCK_HZ })
    }

    /// The best-known product with this target, such as the MI300X for gfx942.
    pub fn usual(target: Target) -> Result<Self, Error> {
        traceable_family(target)?;
        Self::new(target, target.usual_shape().ok_or(Error::NoUsualShape(target))?)
    }

    /// Sets the rate of the constant-rate clock, which clock markers pass on to the decoder.
    #[must_use]
    pub fn with_clock_hz(self, clock_hz: u64) -> Self {
        Self { clock_hz, ..self }
    }

    /// Its target.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The family of its registers.
    pub fn family(&self) -> Family {
        self.family
    }

    /// Its shape.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub(crate) fn sequence(&self) -> Sequence {
        self.sequence
    }

    pub(crate) fn clock_hz(&self) -> u64 {
        self.clock_hz
    }

    /// How many CUs (WGPs from gfx10 on) an engine's first array has room for.
    ///
    /// CUs keep their numbers when others are fused off: an MI355X has 8 an engine, numbered 0 to 8.
    pub(crate) fn target_cus(&self) -> u32 {
        let Shape { engines, compute_units, arrays_per_engine, .. } = self.shape;
        let in_array = compute_units.div_ceil(engines * arrays_per_engine);
        let places = match (self.sequence, self.target.version()) {
            (Sequence::Gfx9, (_, 0, 0 | 6 | 8)) => 16,
            (Sequence::Gfx9, (_, 0, 10)) => 14,
            (Sequence::Gfx9, (_, 4, _)) => 10,
            (Sequence::Gfx9, (_, 5, _)) => 9,
            (Sequence::Gfx9, _) => in_array,
            (Sequence::Gfx10 | Sequence::Gfx11 | Sequence::Gfx12, _) => in_array.div_ceil(2),
        };
        places.min(MAX_TARGET_CUS)
    }

    /// On gfx11.0 alone, the write pointer counts from address 0 instead of from the buffer.
    pub(crate) fn write_pointer_is_absolute(&self) -> bool {
        matches!(self.target.version(), (11, 0, _))
    }

    /// The XCC of an engine, and the engine's number within it.
    pub(crate) fn locate(&self, engine: u32) -> (u32, u32) {
        let per_xcc = self.shape.engines / self.shape.xccs;
        (engine / per_xcc, engine % per_xcc)
    }
}

fn traceable_family(target: Target) -> Result<(Family, Sequence), Error> {
    let has_no_known_sequence = target.is_generic() || matches!(target.version(), (9, 0, 4 | 9 | 12));
    let family = Family::of(target).filter(|_| !has_no_known_sequence);
    family.zip(family.and_then(Sequence::of)).ok_or(Error::UnsupportedGpu(target))
}
