//! Which accesses are in flight, and what their registers are worth, on bare gfx942 instructions.

use wavetap_corekit::{BUFFER_SIZE, OUT, Process, SCRATCH, Stop, Wave};
use wavetap_crash::{Cause, Confidence, Group, Trust};

use crate::{BAD_ADDRESS, examine};

const STORE_TO_V0: &[u32] = &[0xdc70_8000, 0x007f_0900];
const STORE_TO_V2_LESS_8: &[u32] = &[0xdc70_9ff8, 0x007f_0902];
const LOAD_V2_FROM_V2: &[u32] = &[0xdc50_8000, 0x027f_0002];
const LOAD_FROM_S4_PLUS_V4_PLUS_16: &[u32] = &[0xdc50_8010, 0x0804_0004];
const STORE_TO_BUFFER_S8_AT_V4: &[u32] = &[0xe070_1000, 0x8002_0904];
const SCALAR_LOAD_FROM_S4_PLUS_32: &[u32] = &[0xc002_0002, 0x20];
const STORE_TO_SCRATCH_AT_V4: &[u32] = &[0xdc70_6000, 0x007f_0904];
const FLAT_STORE_TO_V0: &[u32] = &[0xdc70_0000, 0x0900];
const WAIT_FOR_ALL: &[u32] = &[0xbf8c_0f70];
const WAIT_FOR_ALL_BUT_ONE: &[u32] = &[0xbf8c_0f71];
const CLEAR_V0: &[u32] = &[0x7e00_0280];
const SET_EXEC: &[u32] = &[0xbefe_0102];
const MAYBE_SKIP_ONE: &[u32] = &[0xbf85_0001];
const MAYBE_BACK_FOUR: &[u32] = &[0xbf85_fffc];
const NOP: &[u32] = &[0xbf80_0000];
const END: &[u32] = &[0xbf81_0000];

/// The group of a wave that faulted between the two runs of instructions.
fn fault(
    before: &[&[u32]],
    after: &[&[u32]],
    fault_address: Option<u64>,
    plant: impl Fn(Wave) -> Wave,
) -> Group {
    let mut process = Process::new("gfx942");
    let start = process.replace_code(&[&before.concat(), &after.concat(), END].concat());
    process.waves.push(plant(Wave::new(start + 4 * before.concat().len() as u64, Stop::PageFault)));
    examine(&process, fault_address).groups.remove(0)
}

fn trust(before: &[&[u32]], after: &[&[u32]]) -> Vec<Trust> {
    fault(before, after, None, |wave| wave).in_flight.iter().map(|access| access.registers).collect()
}

fn addresses(access: &[u32], plant: impl Fn(Wave) -> Wave) -> Vec<(Option<u32>, u64)> {
    let evidence = fault(&[access], &[], None, plant).in_flight.remove(0).evidence.unwrap();
    evidence.lanes.iter().map(|lane| (lane.lane, lane.address.0)).collect()
}

#[test]
fn a_wait_covers_the_older_accesses() {
    let stores = [STORE_TO_V0, STORE_TO_V2_LESS_8];
    let count = |between: &[&[u32]]| trust(&[&stores[..], between].concat(), &[]).len();
    assert_eq!(count(&[NOP]), 2);
    assert_eq!(count(&[WAIT_FOR_ALL_BUT_ONE, NOP]), 1);
    assert_eq!(count(&[WAIT_FOR_ALL, NOP]), 0);
    assert_eq!(count(&[WAIT_FOR_ALL]), 2, "the fault may have ended that wait");
    assert_eq!(count(&[MAYBE_SKIP_ONE, WAIT_FOR_ALL, NOP]), 2);
}

#[test]
fn only_a_wait_for_zero_covers_a_flat_access() {
    assert_eq!(trust(&[FLAT_STORE_TO_V0, STORE_TO_V0, WAIT_FOR_ALL_BUT_ONE, NOP], &[]).len(), 2);
    assert_eq!(trust(&[FLAT_STORE_TO_V0, WAIT_FOR_ALL, NOP], &[]), []);
}

#[test]
fn overwritten_registers_are_not_trusted() {
    assert_eq!(trust(&[STORE_TO_V0, NOP], &[CLEAR_V0]), [Trust::Intact]);
    assert_eq!(trust(&[STORE_TO_V0, CLEAR_V0], &[]), [Trust::Overwritten]);
    assert_eq!(trust(&[STORE_TO_V0, MAYBE_SKIP_ONE, CLEAR_V0, NOP], &[]), [Trust::MaybeOverwritten]);
    assert_eq!(trust(&[LOAD_V2_FROM_V2], &[]), [Trust::MaybeOverwritten]);
}

#[test]
fn a_loop_brings_back_the_accesses_after_the_pc() {
    assert_eq!(trust(&[NOP], &[STORE_TO_V0, MAYBE_BACK_FOUR]), [Trust::Intact]);
    assert_eq!(trust(&[CLEAR_V0], &[STORE_TO_V0, MAYBE_BACK_FOUR]), [Trust::Overwritten]);
    assert_eq!(trust(&[CLEAR_V0, STORE_TO_V0], &[MAYBE_BACK_FOUR]), [Trust::Intact]);
}

#[test]
fn a_lane_that_was_switched_off_since_is_blamed_with_less_confidence() {
    let group = fault(&[STORE_TO_V0, SET_EXEC], &[], Some(BAD_ADDRESS), |mut wave| {
        wave.exec = 1;
        wave.with_addresses(0, |lane| if lane == 9 { BAD_ADDRESS } else { OUT })
    });
    let culprit = group.culprit().unwrap();
    assert_eq!(culprit.confidence, Some(Confidence::Medium));
    assert_eq!(culprit.evidence.as_ref().unwrap().worst_lane().unwrap().lane, Some(9));
}

#[test]
fn each_kind_of_access_has_its_address() {
    let lane_3 = |access, plant: &dyn Fn(Wave) -> Wave| addresses(access, plant)[3].1;
    assert_eq!(lane_3(STORE_TO_V2_LESS_8, &|wave| wave.with_addresses(2, |lane| OUT + 16 * lane)), OUT + 40);
    let with_base = |wave: Wave| wave.with_sgprs(4, OUT).with_vgpr(4, |lane| 0x8000_0000 + lane);
    assert_eq!(lane_3(LOAD_FROM_S4_PLUS_V4_PLUS_16, &with_base), OUT + 0x8000_0013);
    assert_eq!(addresses(SCALAR_LOAD_FROM_S4_PLUS_32, with_base), [(None, OUT + 32)]);
    assert_eq!(lane_3(STORE_TO_SCRATCH_AT_V4, &|wave| wave.with_vgpr(4, |_| 8)), SCRATCH + 2 * 256 + 12);
}

#[test]
fn lanes_that_cannot_fault_are_left_out() {
    let range_checked = |wave: Wave| {
        wave.with_sgprs(8, OUT).with_sgprs(10, 2 * BUFFER_SIZE).with_vgpr(4, |lane| lane * BUFFER_SIZE)
    };
    assert_eq!(
        addresses(STORE_TO_BUFFER_S8_AT_V4, range_checked),
        [(Some(0), OUT), (Some(1), OUT + BUFFER_SIZE)]
    );
    let mostly_lds = |wave: Wave| wave.with_addresses(0, |lane| if lane == 5 { OUT } else { 1 << 48 });
    assert_eq!(addresses(FLAT_STORE_TO_V0, mostly_lds), [(Some(5), OUT)]);
}

#[test]
fn a_scratch_access_far_out_is_an_overflow() {
    let group = fault(&[STORE_TO_SCRATCH_AT_V4], &[], None, |wave| wave.with_vgpr(4, |_| 4096));
    assert_eq!(group.culprit().unwrap().evidence.as_ref().unwrap().cause, Some(Cause::ScratchOverflow));
}
