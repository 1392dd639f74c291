use wavetap_core::{Generation, Gfx9Header, Target};

use crate::Error;
use crate::token::{Bits, Field, Format, TokenKind};

const VERSION: Bits = Bits::range(7, 12);

/// The first eight bytes of a trace: which GPUs write it, and where instructions were traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The token format.
    pub generation: Generation,
    /// On gfx9: 4 up to MI200, 5 for MI300, 6 for MI350. Later, the hardware's format number.
    pub version: u8,
    /// The compute unit whose instructions are traced, numbered as in [`WavePlace`](wavetap_core::WavePlace).
    pub traced_cu: u8,
    /// The traced SIMD. gfx9 traces all four.
    pub traced_simd: Option<u8>,
    /// The capture switched between two buffers.
    pub double_buffered: bool,
    /// `s_barrier_wait` may leave no token (gfx12).
    pub hides_barrier_waits: bool,
    /// How many times slower double precision is than single.
    pub(crate) double_factor: u16,
    /// A further factor, for some double-precision instructions.
    pub(crate) derate_factor: u16,
    pub(crate) fast_transcendentals: bool,
}

impl Header {
    /// A header to write a trace with. gfx9 ignores `traced_simd`.
    pub fn new(generation: Generation, traced_cu: u8, traced_simd: Option<u8>) -> Self {
        let chips = || Target::all().filter(|target| target.generation() == generation);
        // Of the gfx9 chips, MI300 has been traced most.
        let version = chips()
            .find(|target| target.name() == "gfx942")
            .or_else(|| chips().next())
            .map_or(0, Target::trace_version);
        Self {
            generation,
            version,
            traced_cu,
            traced_simd: (generation != Generation::Gfx9).then_some(traced_simd.unwrap_or(0)),
            double_buffered: false,
            hides_barrier_waits: false,
            double_factor: 1,
            derate_factor: 1,
            fast_transcendentals: false,
        }
    }

    /// Reads the header at the start of a trace.
    pub fn parse(trace: &[u8]) -> Result<Self, Error> {
        let word = u64::from_le_bytes(*trace.first_chunk().ok_or(Error::TooShort(trace.len()))?);
        Self::from_gfx9_word(word).or_else(|| Self::from_token(word)).ok_or(Error::UnknownHeader(word))
    }

    fn from_gfx9_word(word: u64) -> Option<Self> {
        Gfx9Header::from_word(word).map(|Gfx9Header { version, cu, double_buffered, .. }| Self {
            version,
            double_buffered,
            ..Self::new(Generation::Gfx9, cu, None)
        })
    }

    /// Older tools, and the first wavetap, wrote one gfx9 version for every chip. So a known GPU overrules it.
    pub(crate) fn corrected_for(self, target: Option<Target>) -> Self {
        let is_gfx9 = |target: &Target| [target.generation(), self.generation] == [Generation::Gfx9; 2];
        Self { version: target.filter(is_gfx9).map_or(self.version, Target::trace_version), ..self }
    }

    pub(crate) fn from_token(word: u64) -> Option<Self> {
        let version = VERSION.of(word) as u8;
        // Version 1 is an early form of gfx10's, which no chip in the table has.
        let wanted = if version == 1 { 2 } else { version };
        let has_it =
            |target: &Target| target.generation() != Generation::Gfx9 && target.trace_version() == wanted;
        let generation = Target::all().find(has_it)?.generation();
        // One file in thirteen would pass on its version bits alone.
        let token =
            Some(Format::of(generation)?.fields(word)).filter(|token| token.kind() == TokenKind::Header)?;
        let place = token.place();
        Some(Self {
            version,
            double_buffered: token.flag(Field::DoubleBuffered),
            hides_barrier_waits: token.flag(Field::HidesBarrierWaits),
            double_factor: 1 << token.get(Field::DoubleRate).saturating_sub(1),
            derate_factor: 1 << token.get(Field::Derate),
            fast_transcendentals: token.flag(Field::FastTranscendentals),
            ..Self::new(generation, place.cu, Some(place.simd))
        })
    }

    pub(crate) fn to_word(self) -> u64 {
        let (version, cu) = (u64::from(self.version), u64::from(self.traced_cu));
        if self.generation == Generation::Gfx9 {
            let mut header = Gfx9Header::new(self.version, self.traced_cu);
            header.double_buffered = self.double_buffered;
            return header.to_word();
        }
        let fields = [
            (Field::Version, version),
            (Field::Simd, self.traced_simd.unwrap_or(0).into()),
            (Field::Cu, cu % 128),
            (Field::Array, cu / 128),
            (Field::DoubleBuffered, self.double_buffered.into()),
            (Field::HidesBarrierWaits, self.hides_barrier_waits.into()),
            (Field::DoubleRate, u64::from(self.double_factor.ilog2()) + 1),
            (Field::Derate, self.derate_factor.ilog2().into()),
            (Field::FastTranscendentals, self.fast_transcendentals.into()),
        ];
        Format::of(self.generation)
            .and_then(|format| format.find(TokenKind::Header))
            .map_or(0, |layout| layout.encode(&fields) as u64)
    }
}
