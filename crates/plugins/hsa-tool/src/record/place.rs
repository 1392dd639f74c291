//! Fits the options to what the kernel driver knows of a GPU and the runtime does not say.

use std::env;
use std::path::Path;

use wavetap_att::{Options, Plan, Shape};
use wavetap_capture::Pinned;
use wavetap_core::{Generation, Target};
use wavetap_sys::driver::{CuMap, Node};

use crate::message::explain;
use crate::runtime::Gpu;

const ROOT: &str = "/";
/// The CU and WGP selectors reach no further.
const UNITS: u32 = 16;

/// The plan for a GPU, and a sentence for each thing that may spoil its traces.
pub fn plan(gpu: &Gpu, options: &Options, pinned: Pinned) -> Result<(Plan, Vec<String>), String> {
    let root = Path::new(ROOT);
    let node = Node::all(root).into_iter().find(|node| node.id.is_some() && node.id == gpu.driver_id);
    let target = node.as_ref().and_then(true_chip).map_or_else(|| gpu.target.clone(), Ok).map_err(explain)?;
    let mut traced = wavetap_att::Gpu::new(target, gpu.shape).map_err(explain)?;
    if let Some(clock_hz) = gpu.clock_hz.filter(|&clock_hz| clock_hz != 0) {
        traced = traced.with_clock_hz(clock_hz);
    }

    let (mut options, mut cautions) = (options.clone(), Vec::new());
    // Without the map the options stand, and the verdict says if the trace has no waves.
    if let Some(map) = node.as_ref().and_then(|node| node.cu_map(root).ok()) {
        let live = Live::new(&map, target, gpu.shape);
        live.move_options(&mut options, pinned);
        cautions.extend(live.caution(&options));
    }
    cautions.extend(node.as_ref().and_then(power_caution));
    let plan = Plan::new(&traced, &options).map_err(explain)?;
    cautions.extend(plan.cautions());
    Ok((plan, cautions))
}

/// An override changes what code the runtime loads, but not the trace hardware.
fn true_chip(node: &Node) -> Option<Target> {
    let is_override = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with("HSA_OVERRIDE_GFX_VERSION");
    Target::from_version(node.version).filter(|_| env::vars_os().any(|(name, _)| is_override(&name)))
}

fn power_caution(node: &Node) -> Option<String> {
    let root = Path::new(ROOT);
    let level =
        node.power_level(root).ok().filter(|level| node.needs_steady_power() && !level.is_steady())?;
    Some(format!(
        "the power level is {:?}, where traces may be empty or hang; write profile_standard to {} while you record",
        level.name,
        node.power_level_file(root).display()
    ))
}

/// For each engine of the first XCC, one bit for each CU or WGP that works and can be traced.
struct Live {
    engines: Vec<u32>,
    unit: &'static str,
}

impl Live {
    fn new(map: &CuMap, target: Target, shape: Shape) -> Self {
        let (unit, cus) = if target.generation() == Generation::Gfx9 { ("CU", 1) } else { ("WGP", 2) };
        let whole = (1 << cus) - 1;
        let units = |bits: u32| {
            (0..UNITS).filter(|unit| bits >> (unit * cus) & whole == whole).map(|unit| 1 << unit).sum()
        };
        let known = (0..shape.engines / shape.xccs)
            .map_while(|engine| map.first_array(engine, shape.arrays_per_engine));
        let mut engines: Vec<u32> = known.map(units).collect();
        // A map with no CU at all says nothing.
        if engines.iter().all(|&units| units == 0) {
            engines.clear();
        }
        Self { engines, unit }
    }

    fn selected(&self, options: &Options) -> impl Iterator<Item = (usize, u32)> {
        let mask = options.engine_mask;
        self.engines.iter().copied().enumerate().filter(move |(engine, _)| mask >> engine & 1 == 1)
    }

    /// Moves whatever the user has not chosen, if it is fused off.
    fn move_options(&self, options: &mut Options, pinned: Pinned) {
        let wanted = if pinned.cu { 1_u32.unbounded_shl(options.target_cu) } else { u32::MAX };
        let is_dead = self.selected(options).map(|(_, units)| units & wanted).max() == Some(0);
        if let Some(engine) = self.engines.iter().position(|units| units & wanted != 0)
            && is_dead
            && !pinned.engines
        {
            options.engine_mask = 1 << engine;
        }

        let engines_with = |unit: u32| {
            self.selected(options).filter(|(_, units)| units.unbounded_shr(unit) & 1 == 1).count()
        };
        // Of equals the last counts: the one asked for, or else the lowest.
        let best = (0..UNITS).rev().chain([options.target_cu]).max_by_key(|&unit| engines_with(unit));
        if let Some(best) = best.filter(|_| !pinned.cu && options.legacy.is_none()) {
            if options.counter_cu_mask == 1_u32.unbounded_shl(options.target_cu) {
                options.counter_cu_mask = 1 << best;
            }
            options.target_cu = best;
        }
    }

    fn caution(&self, options: &Options) -> Option<String> {
        let (unit, number) = (self.unit, options.target_cu);
        let (engine, units) =
            self.selected(options).find(|(_, units)| units.unbounded_shr(number) & 1 == 0)?;
        let live =
            Vec::from_iter((0..UNITS).filter(|unit| units >> unit & 1 == 1).map(|unit| unit.to_string()));
        Some(match live.is_empty() {
            true => format!("shader engine {engine} is fused off, so it gives no trace"),
            false => format!(
                "{unit} {number} of shader engine {engine} is fused off, so it gives no instructions; these work: {}",
                live.join(", ")
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(gpu: &str, rows: [[u32; 4]; 4], engine_mask: u64, pins: [bool; 2]) -> (u64, u32, bool) {
        let target: Target = gpu.parse().unwrap();
        let live = Live::new(&CuMap(rows), target, target.usual_shape().unwrap());
        let (mut options, mut pinned) = (Options::default(), Pinned::default());
        options.engine_mask = engine_mask;
        [pinned.engines, pinned.cu] = pins;
        live.move_options(&mut options, pinned);
        (options.engine_mask, options.target_cu, live.caution(&options).is_some())
    }

    #[test]
    fn only_what_is_fused_off_and_not_pinned_moves() {
        let rows = [[0x1fd, 0, 0, 0], [0x1fe, 0, 0, 0], [0x1ff, 0, 0, 0], [0x1ff, 0, 0, 0]];
        assert_eq!(placed("gfx950", rows, 0b1, [false, false]), (0b1, 0, false));
        assert_eq!(placed("gfx950", rows, 0b1, [false, true]), (0b10, 1, false));
        assert_eq!(placed("gfx950", rows, 0b1, [true, true]), (0b1, 1, true));
        assert_eq!(placed("gfx950", rows, 0b11, [true, false]), (0b11, 2, false));
        assert_eq!(placed("gfx950", rows, 0b100, [true, false]), (0b100, 1, false));
    }

    #[test]
    fn what_the_map_does_not_show_stands() {
        assert_eq!(placed("gfx942", [[0x3fd, 0, 0, 0]; 4], 0x10, [true, false]), (0x10, 1, false));
        assert_eq!(placed("gfx942", [[0; 4]; 4], 0x1, [false, false]), (0x1, 1, false));
    }

    #[test]
    fn a_wgp_takes_two_bits_and_engines_past_the_fourth_take_later_columns() {
        let rows = [[0, 0, 0xf3, 0xff], [0xff; 4], [0xff, 0xff, 0, 0], [0xff, 0xff, 0, 0]];
        assert_eq!(placed("gfx1100", rows, 0x1, [false, false]), (0x2, 1, false));
        assert_eq!(placed("gfx1100", rows, 0x10, [true, false]), (0x10, 0, false));
        assert_eq!(
            placed("gfx1100", [[0, 0xff, 0xff, 0], [0xff; 4], [0; 4], [0; 4]], 0x1, [true, false]),
            (0x1, 1, true)
        );
    }
}
