//! What the environment asks to have simulated.

use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use crate::chip::{Chip, Gpu};

pub struct Config {
    chips: Vec<&'static Chip>,
    /// Where the simulated sysfs and the journal go.
    pub folder: PathBuf,
    injections: Vec<(Failure, String)>,
    /// Report the very address of a memory fault. The real driver gives only its page.
    pub exact_faults: bool,
    pub power_level: String,
    /// On every GPU: an engine, and the one CU or WGP of its first array that is missing, if not all are.
    fused_off: Vec<(u32, Option<u32>)>,
}

/// Something that goes wrong whenever a chosen kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    FullBuffer,
    MemoryError,
    /// The trace hardware stays busy for this long after it is turned off.
    Stall(Duration),
    /// The kernel runs for this long.
    Slow(Duration),
    Trap,
    Fault,
    Reset,
}

impl Config {
    /// `None` leaves the process alone.
    pub fn get() -> Option<&'static Self> {
        static CONFIG: OnceLock<Option<Config>> = OnceLock::new();
        CONFIG.get_or_init(Self::from_environment).as_ref()
    }

    fn from_environment() -> Option<Self> {
        let chip = |name| Chip::named(name).unwrap_or_else(|| panic!("cannot simulate {name:?}"));
        let injections = env::var("WAVETAP_SIM_INJECT").unwrap_or_default();
        Some(Self {
            chips: env::var("WAVETAP_SIM_GPUS").ok()?.split(',').map(chip).collect(),
            folder: env::var_os("WAVETAP_SIM_FOLDER").expect("WAVETAP_SIM_FOLDER is set").into(),
            injections: injections.split_terminator(',').map(injection).collect(),
            exact_faults: env::var_os("WAVETAP_SIM_EXACT_FAULTS").is_some(),
            fused_off: env::var("WAVETAP_SIM_FUSED_OFF")
                .unwrap_or_default()
                .split_terminator(',')
                .map(place)
                .collect(),
            power_level: env::var("WAVETAP_SIM_POWER_LEVEL")
                .unwrap_or_else(|_| "profile_standard".to_owned()),
        })
    }

    pub fn gpus(&self) -> impl ExactSizeIterator<Item = Gpu> + use<> {
        (0..self.chips.len()).map(Gpu)
    }

    pub fn gpu_with_id(&self, id: u32) -> Option<Gpu> {
        self.gpus().find(|gpu| gpu.id() == id)
    }

    pub fn chip(&self, gpu: Gpu) -> &'static Chip {
        self.chips[gpu.0]
    }

    /// One bit for each CU, or from gfx10 on each WGP, that works in an array.
    pub fn live_units(&self, chip: &Chip, engine: u32, array: u32) -> u32 {
        let is_live = |&unit: &u32| {
            !self.fused_off.contains(&(engine, None))
                && (array > 0 || !self.fused_off.contains(&(engine, Some(unit))))
        };
        (0..chip.cus_per_array() / chip.cus_per_traced_unit()).filter(is_live).map(|unit| 1 << unit).sum()
    }

    pub fn failure_of(&self, kernel: &str) -> Option<Failure> {
        self.injections.iter().find(|(_, name)| name == kernel).map(|(failure, _)| *failure)
    }
}

/// Reads `ENGINE` or `ENGINE:CU`.
fn place(text: &str) -> (u32, Option<u32>) {
    let mut numbers = text.split(':').map(|number| number.parse().expect("a place is ENGINE or ENGINE:CU"));
    (numbers.next().expect("a split gives at least one part"), numbers.next())
}

/// Reads `FAILURE@KERNEL`.
fn injection(text: &str) -> (Failure, String) {
    const FOR_GOOD: Duration = Duration::from_secs(365 * 24 * 3600);
    let (failure, kernel) = text.split_once('@').expect("an injection is FAILURE@KERNEL");
    let lasting = |prefix| failure.strip_prefix(prefix)?.parse().ok().map(Duration::from_millis);
    let failure = match (failure, lasting("stall-"), lasting("slow-")) {
        ("full", ..) => Failure::FullBuffer,
        ("memory-error", ..) => Failure::MemoryError,
        ("hang", ..) => Failure::Stall(FOR_GOOD),
        ("trap", ..) => Failure::Trap,
        ("fault", ..) => Failure::Fault,
        ("reset", ..) => Failure::Reset,
        (_, Some(duration), _) => Failure::Stall(duration),
        (_, _, Some(duration)) => Failure::Slow(duration),
        _ => panic!("cannot inject {failure:?}"),
    };
    (failure, kernel.to_owned())
}
