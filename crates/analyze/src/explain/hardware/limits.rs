//! How many waves fit on a SIMD.

use wavetap_core::Target;

use super::Family;
use crate::explain::{Limit, Resource, Resources};

/// A workgroup spreads over the four SIMDs of a gfx9 compute unit or of a later WGP, which share an LDS.
const SIMDS_PER_WORKGROUP: u32 = 4;
/// The most scalar registers that allow 10, 9 and 8 waves on gfx9. Later GPUs have enough for every slot.
const SGPR_STEPS: [(u32, u32); 3] = [(80, 10), (88, 9), (100, 8)];
const WAVES_WITH_ALL_SGPRS: u32 = 7;

/// A stock that is handed out in whole granules.
#[derive(Clone, Copy)]
struct Pool {
    size: u32,
    granule: u32,
}

impl Pool {
    fn takers(self, need: u32) -> u32 {
        self.size / self.granule / need.div_ceil(self.granule).max(1)
    }

    fn largest_need_of(self, takers: u32) -> u32 {
        self.size / self.granule / takers.max(1) * self.granule
    }
}

/// The waves per SIMD that each known need allows, the tightest first.
pub fn of(target: Target, needs: &Resources) -> Vec<Limit> {
    let capacity = target.capacity();
    let slots = capacity.wave_slots;
    let mut vgprs = Pool { size: capacity.vgprs, granule: capacity.vgpr_granule };
    let lds = Pool { size: capacity.lds_bytes, granule: capacity.lds_granule };
    let usual_wave_size = target.generation().usual_wave_size();
    let wave_size = needs.wave_size.unwrap_or(usual_wave_size).max(usual_wave_size);
    if wave_size > usual_wave_size {
        vgprs = Pool { size: vgprs.size / 2, granule: vgprs.granule / 2 };
    }
    let group = Workgroup {
        waves: needs.workgroup_size.map_or(1, |threads| threads.div_ceil(wave_size).clamp(1, 32)),
    };
    let most_workgroups = group.fitting(slots);
    let limit = |resource, workgroups: u32, next_step| Limit {
        resource,
        waves_per_simd: group.waves_per_simd(workgroups.clamp(1, most_workgroups)),
        next_step_at: Some(next_step).filter(|_| workgroups < most_workgroups),
    };
    // Registers must make room for a whole further workgroup.
    let by_registers = |resource, waves, largest_need_of: &dyn Fn(u32) -> u32| {
        limit(resource, group.fitting(waves), largest_need_of(group.waves_per_simd(group.fitting(waves) + 1)))
    };

    let mut limits = vec![limit(Resource::WaveSlots, most_workgroups, 0)];
    if let Some(need) = needs.vgprs {
        limits.push(by_registers(Resource::Vgprs, vgprs.takers(need), &|waves| vgprs.largest_need_of(waves)));
    }
    if let (Some(need @ 1..), Some(_)) = (needs.lds_bytes, needs.workgroup_size) {
        let workgroups = lds.takers(need);
        let more = group.fitting(group.waves_per_simd(workgroups)) + 1;
        limits.push(limit(Resource::Lds, workgroups, lds.largest_need_of(more)));
    }
    let shares_sgprs = Family::of(target.generation()).is_some_and(|family| family.shares_sgprs);
    if let Some(need) = needs.sgprs.filter(|_| shares_sgprs) {
        limits.push(by_registers(Resource::Sgprs, waves_with_sgprs(need), &most_sgprs_of));
    }
    limits.sort_by_key(|limit| limit.waves_per_simd);
    limits
}

/// Whether one workgroup with these needs can be launched at all, and this many waves fit on a SIMD.
pub fn allows(target: Target, needs: &Resources, waves: u32) -> bool {
    let (capacity, family) = (target.capacity(), Family::of(target.generation()));
    let units = family.map_or(1, |family| family.units_per_place);
    // Where a SIMD has 512 registers a lane, a wave can have them all. Elsewhere it can name 256.
    let most_vgprs = if capacity.vgprs == 512 { 512 } else { 256 };
    needs.lds_bytes.is_none_or(|bytes| bytes <= capacity.lds_bytes / units)
        && needs
            .vgprs
            .is_none_or(|vgprs| vgprs <= most_vgprs && vgprs.saturating_mul(waves) <= capacity.vgprs)
        && of(target, needs).first().is_some_and(|limit| limit.waves_per_simd >= waves)
}

/// A workgroup is resident whole or not at all.
#[derive(Clone, Copy)]
struct Workgroup {
    waves: u32,
}

impl Workgroup {
    fn fitting(self, waves_per_simd: u32) -> u32 {
        (waves_per_simd * SIMDS_PER_WORKGROUP / self.waves).max(1)
    }

    fn waves_per_simd(self, workgroups: u32) -> u32 {
        (workgroups * self.waves).div_ceil(SIMDS_PER_WORKGROUP)
    }
}

fn waves_with_sgprs(need: u32) -> u32 {
    SGPR_STEPS.iter().find(|&&(most, _)| need <= most).map_or(WAVES_WITH_ALL_SGPRS, |&(_, waves)| waves)
}

fn most_sgprs_of(waves: u32) -> u32 {
    SGPR_STEPS.iter().rfind(|&&(_, allowed)| allowed >= waves).map_or(0, |&(most, _)| most)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tightest(target: &str, needs: Resources) -> (Resource, u32, Option<u32>) {
        let limit = of(target.parse().unwrap(), &needs)[0];
        (limit.resource, limit.waves_per_simd, limit.next_step_at)
    }

    #[test]
    fn registers_limit_waves_as_llvm_reports() {
        for (target, waves) in [
            ("gfx908", [4, 2, 1]),
            ("gfx942", [8, 4, 2]),
            ("gfx1010", [18, 9, 4]),
            ("gfx1030", [16, 9, 4]),
            ("gfx1100", [16, 12, 7]),
            ("gfx1150", [16, 9, 4]),
            ("gfx1200", [16, 12, 7]),
            ("gfx1250", [16, 9, 4]),
        ] {
            let allowed =
                |vgprs| tightest(target, Resources { vgprs: Some(vgprs), ..Resources::default() }).1;
            assert_eq!([50, 98, 201].map(allowed), waves, "{target}");
        }
        let needs = Resources { sgprs: Some(106), ..Resources::default() };
        assert_eq!(tightest("gfx942", needs), (Resource::Sgprs, 7, Some(100)));
    }

    #[test]
    fn registers_must_make_room_for_a_whole_workgroup() {
        let needs =
            |vgprs| Resources { vgprs: Some(vgprs), workgroup_size: Some(512), ..Resources::default() };
        assert_eq!(tightest("gfx950", needs(168)), (Resource::Vgprs, 2, Some(128)));
        assert_eq!(tightest("gfx950", needs(128)), (Resource::Vgprs, 4, Some(80)));
    }

    #[test]
    fn lds_limits_whole_workgroups() {
        let needs = Resources { lds_bytes: Some(32_768), workgroup_size: Some(256), ..Resources::default() };
        assert_eq!(tightest("gfx942", needs.clone()), (Resource::Lds, 2, Some(21_504)));
        assert_eq!(tightest("gfx1100", needs.clone()), (Resource::Lds, 8, Some(26_112)));
        assert_eq!(tightest("gfx1250", needs), (Resource::WaveSlots, 16, None));
    }
}
