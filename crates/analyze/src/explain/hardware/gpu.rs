//! The rates of the chip that ran a trace. Where the chip is not named, they hold for every chip that it can be.

use wavetap_core::{Generation, Target};

use super::Family;

/// The peak memory bandwidth in GB/s and the peak clock in MHz of the product whose shape the chip table has.
const MEMORY: &[(&str, f64, f64)] = &[
    ("gfx908", 1229.0, 1502.0),
    ("gfx90a", 1638.0, 1700.0),
    ("gfx942", 5300.0, 2100.0),
    ("gfx950", 8000.0, 2400.0),
    ("gfx1030", 512.0, 2250.0),
    ("gfx1100", 960.0, 2500.0),
    ("gfx1101", 624.0, 2430.0),
    ("gfx1102", 288.0, 2655.0),
    ("gfx1151", 256.0, 2900.0),
    ("gfx1200", 320.0, 3130.0),
    ("gfx1201", 640.0, 2970.0),
];

/// LDS has 32 banks of four bytes, and twice as many on these chips.
const LDS_BYTES_PER_CYCLE: u32 = 128;
const WIDE_LDS: [&str; 3] = ["gfx950", "gfx1250", "gfx1251"];

/// Parts of mnemonics that, of the gfx9 chips, only gfx950 has.
const ONLY_GFX950: [&str; 9] = [
    "f8f6f4",
    "mfma_f32_16x16x32_f16",
    "mfma_f32_16x16x32_bf16",
    "mfma_f32_32x32x16_f16",
    "mfma_f32_32x32x16_bf16",
    "_tr_b",
    "_swap_b32_e",
    "v_cvt_pk_bf16_f32",
    "v_bitop3",
];

/// What a trace gives away about its chip.
#[derive(Debug, Default)]
pub struct Clues<'a> {
    /// The most compute units, or WGPs, that held waves on one engine.
    pub places_per_engine: u32,
    pub mnemonics: Vec<&'a str>,
    pub clock_mhz: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Gpu {
    pub family: &'static Family,
    pub lanes: u32,
    /// One compute unit's even share of the peak memory bandwidth, in bytes a cycle, on the fastest chip.
    pub memory_share: Option<f64>,
    /// The compute units, or WGPs, of an engine, on the smallest chip.
    pub places_per_engine: Option<u32>,
    /// The bytes that LDS reads in a cycle, on the slowest and on the fastest chip.
    pub lds_width: (u32, u32),
}

impl Gpu {
    pub fn of(
        generation: Generation,
        target: Option<Target>,
        lanes: Option<u32>,
        clues: &Clues<'_>,
    ) -> Option<Self> {
        let family = Family::of(generation)?;
        let chips = match target.filter(|target| !target.is_generic()) {
            Some(target) => vec![target],
            None => possible_chips(generation, family, clues),
        };
        let lds_width = |chip: &Target| LDS_BYTES_PER_CYCLE << u32::from(WIDE_LDS.contains(&chip.name()));
        let places = |chip: &Target| Some(places_per_engine(*chip, family)? as u32);
        Some(Self {
            family,
            lanes: lanes.unwrap_or(generation.usual_wave_size()),
            memory_share: chips
                .iter()
                .filter_map(|&chip| memory_share(chip, clues.clock_mhz))
                .reduce(f64::max),
            places_per_engine: chips.iter().filter_map(places).min(),
            lds_width: (chips.iter().map(lds_width).min()?, chips.iter().map(lds_width).max()?),
        })
    }
}

fn possible_chips(generation: Generation, family: &Family, clues: &Clues<'_>) -> Vec<Target> {
    let is_only_gfx950 = |mnemonic: &&str| {
        ONLY_GFX950.iter().any(|part| mnemonic.contains(part)) && !mnemonic.starts_with("v_swap")
    };
    let needs_gfx950 = generation == Generation::Gfx9 && clues.mnemonics.iter().any(is_only_gfx950);
    let of_generation = || Target::all().filter(|chip| chip.generation() == generation && !chip.is_generic());
    let fits = |chip: &Target| {
        let is_large_enough = |places: f64| places.ceil() >= clues.places_per_engine.into();
        places_per_engine(*chip, family).is_some_and(is_large_enough)
            && (!needs_gfx950 || chip.name() == "gfx950")
    };
    let fitting: Vec<_> = of_generation().filter(fits).collect();
    tracing::debug!(
        ?fitting,
        "no file names the GPU, so rates are those that hold for all that fit the trace"
    );
    if fitting.is_empty() { of_generation().collect() } else { fitting }
}

fn places_per_engine(chip: Target, family: &Family) -> Option<f64> {
    let shape = chip.usual_shape()?;
    Some(f64::from(shape.compute_units) / f64::from(shape.engines * family.units_per_place))
}

fn memory_share(chip: Target, clock_mhz: Option<f64>) -> Option<f64> {
    let &(_, gigabytes, peak_mhz) = MEMORY.iter().find(|(name, ..)| *name == chip.name())?;
    Some(1000.0 * gigabytes / clock_mhz.unwrap_or(peak_mhz) / f64::from(chip.usual_shape()?.compute_units))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unnamed(places_per_engine: u32, mnemonic: &str) -> (f64, Option<u32>, (u32, u32)) {
        let clues = Clues { places_per_engine, mnemonics: vec![mnemonic], clock_mhz: None };
        let gpu = Gpu::of(Generation::Gfx9, None, None, &clues).unwrap();
        (gpu.memory_share.unwrap().round(), gpu.places_per_engine, gpu.lds_width)
    }

    #[test]
    fn clues_rule_chips_out() {
        assert_eq!(unnamed(8, "v_mov_b32"), (13.0, Some(8), (128, 256)));
        assert_eq!(unnamed(8, "v_mfma_f32_16x16x32_bf16"), (13.0, Some(8), (256, 256)));
        assert_eq!(unnamed(10, "v_mov_b32"), (9.0, Some(9), (128, 128)));
    }
}
