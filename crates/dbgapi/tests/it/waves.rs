//! Changing a wave, as a live debugger would, with a buffer standing in for the process.

use wavetap_core::{Generation, GpuAddress};
use wavetap_dbgapi::{
    AddressSpace, Architecture, Error, Memory, MemoryMut, Register, ScratchRing, StopReasons, Traps, Wave,
    WaveContext, WaveRecord, WaveState,
};

const PARK_ADDRESS: GpuAddress = GpuAddress(0x7000);
const SCRATCH_ADDRESS: u64 = 0x4000;

/// A save area with one wave of few VGPRs, 48 SGPR slots on gfx9, and 512 bytes of LDS.
pub struct LoneWave {
    pub memory: Vec<u8>,
    record: WaveRecord,
    context: WaveContext,
}

impl LoneWave {
    pub fn new(architecture: Architecture, lanes: u32) -> Self {
        let (stack, size): (&[u32], u32) = match architecture.target().version() {
            (9, 0, 8) => (&[0x8000_02c0, 0x0003_0000], 2944),
            (9, 0, 10) | (9, 4, _) => (&[0x8100_02c0, 0x0003_0000], 2944),
            (9, 5, _) => (&[0x8100_02c0, 0x0003_0000], 3712),
            (9, ..) => (&[0x8000_02c1, 0x0003_0000], 2944),
            _ if lanes == 32 => (&[0x8100_0400, 0, 0x2000_1000], 2176),
            _ => (&[0x8000_0400, 0, 0x2000_1000], 2176),
        };
        let stack_size = 8 + 4 * stack.len() as u32;
        let header = [16, stack_size, 16 + stack_size + size, size, 0, 0];
        let mut memory: Vec<u8> = header.iter().chain(stack).flat_map(|word| word.to_le_bytes()).collect();
        memory.resize(0x8000, 0);
        let area = architecture.read_save_area(&memory[..], GpuAddress(0), 0);
        assert_eq!(area.flaws, []);
        let mut context = WaveContext::new(10, true);
        context.park_address = PARK_ADDRESS;
        context.lds = area.records[0].lds();
        context.scratch = Some(ScratchRing {
            address: GpuAddress(SCRATCH_ADDRESS),
            tmpring_size: 4 << 12 | 1,
            shader_engines: 1,
        });
        Self { memory, record: area.records[0], context }
    }

    pub fn open(&mut self) -> Wave<&mut [u8]> {
        Wave::new(self.record, self.context, &mut self.memory[..])
    }

    pub fn address(&self, register: Register) -> GpuAddress {
        self.record.register_address(register).unwrap()
    }

    pub fn hardware_slot(&self, slot: u64) -> GpuAddress {
        GpuAddress(self.address(Register::M0).0 + 4 * slot)
    }

    fn saved_pc(&self) -> GpuAddress {
        let mut bytes = [0; 8];
        self.memory.read(self.address(Register::PC), &mut bytes).unwrap();
        GpuAddress(u64::from_le_bytes(bytes))
    }
}

fn lone_waves() -> impl Iterator<Item = (Architecture, LoneWave)> {
    Architecture::all().map(|architecture| (architecture, LoneWave::new(architecture, 64)))
}

fn is_gfx12(architecture: Architecture) -> bool {
    architecture.target().generation() == Generation::Gfx12
}

#[test]
fn stopping_parks_a_wave_and_resuming_brings_it_back() {
    for (architecture, mut lone) in lone_waves() {
        lone.open().set_scalar(Register::PC, 0x7f00_0000_1007).unwrap();
        lone.open().set_state(WaveState::Stop).unwrap();
        let pc = GpuAddress(0x7f00_0000_1004);
        assert_eq!((lone.open().state(), lone.open().pc()), (Ok(WaveState::Stop), Ok(pc)));
        let parks = !matches!(architecture.target().version(), (9, 4.., _) | (10, 3, _));
        assert_eq!(lone.saved_pc(), if parks { PARK_ADDRESS } else { pc }, "{architecture}");

        lone.open().set_scalar(Register::PC, 0x2000).unwrap();
        for state in [WaveState::SingleStep, WaveState::Run] {
            lone.open().set_state(state).unwrap();
            assert_eq!((lone.open().state(), lone.saved_pc()), (Ok(state), GpuAddress(0x2000)));
            assert_eq!(lone.open().is_halted(), Ok(false));
        }
    }
}

#[test]
fn a_halt_outlasts_a_stop() {
    for (architecture, mut lone) in lone_waves() {
        let (status, halt) = if is_gfx12(architecture) {
            (Register::STATE_PRIV, 1 << 14)
        } else {
            (Register::STATUS, 1 << 13)
        };
        let mut wave = lone.open();
        wave.set_state(WaveState::Stop).unwrap();
        assert_eq!((wave.is_halted(), wave.scalar(status)), (Ok(false), Ok(0)));
        wave.set_halted(true).unwrap();
        assert_eq!(wave.scalar(status), Ok(halt));
        wave.set_state(WaveState::Run).unwrap();
        assert_eq!((wave.is_halted(), wave.scalar(status)), (Ok(true), Ok(halt)));

        wave.set_state(WaveState::Stop).unwrap();
        wave.set_scalar(status, 0).unwrap();
        let is_read_only = architecture.target().generation() == Generation::Gfx11;
        assert_eq!((wave.state(), wave.is_halted()), (Ok(WaveState::Stop), Ok(is_read_only)));
    }
}

#[test]
fn only_enabled_traps_are_reasons_and_resuming_clears_those() {
    for (architecture, mut lone) in lone_waves() {
        let mut wave = lone.open();
        // Division by zero, overflow, and watchpoints 0 and 2.
        let arithmetic = if is_gfx12(architecture) {
            wave.set_scalar(Register::EXCP_FLAG_PRIV, 0b101).unwrap();
            wave.set_scalar(Register::EXCP_FLAG_USER, 0b1100).unwrap();
            Register::EXCP_FLAG_USER
        } else {
            wave.set_scalar(Register::TRAPSTS, 1 << 13 | 1 << 7 | 0b1100).unwrap();
            Register::TRAPSTS
        };
        wave.set_state(WaveState::Stop).unwrap();
        assert_eq!(wave.stop_reasons(), Ok(StopReasons::empty()));
        wave.enable_traps(Traps::FP_DIVIDE_BY_0 | Traps::FP_OVERFLOW | Traps::ADDRESS_WATCH).unwrap();
        wave.disable_traps(Traps::FP_OVERFLOW).unwrap();
        assert_eq!(wave.stop_reasons(), Ok(StopReasons::FP_DIVIDE_BY_0 | StopReasons::WATCHPOINT));
        assert_eq!(wave.triggered_watchpoints(), Ok(vec![0, 2]));

        wave.set_state(WaveState::Run).unwrap();
        wave.set_state(WaveState::Stop).unwrap();
        assert_eq!((wave.stop_reasons(), wave.scalar(arithmetic)), (Ok(StopReasons::empty()), Ok(0b1000)));
    }
}

#[test]
fn pseudo_registers_write_through() {
    for (_, mut lone) in lone_waves() {
        let mut wave = lone.open();
        wave.set_scalar(Register::EXEC_64, 0).unwrap();
        wave.write_register(Register::VCC_64, &(5_u64 << 32).to_le_bytes()).unwrap();
        assert_eq!((wave.scalar(Register::STATUS), wave.scalar(Register::VCC_HI)), (Ok(1 << 9), Ok(5)));
        wave.set_scalar(Register::WAVE_ID, 3 << 32 | 2).unwrap();
        assert_eq!([4, 5].map(|index| wave.scalar(Register::ttmp(index))), [Ok(2), Ok(3)]);
        wave.set_scalar(Register::NULL, 7).unwrap();
        assert_eq!(wave.scalar(Register::NULL), Ok(0));
        assert_eq!(wave.scalar(Register::EXEC_32), Err(Error::UnavailableRegister(Register::EXEC_32)));
        assert_eq!(
            wave.write_register(Register::M0, &[0]),
            Err(Error::RegisterSize { expected: 4, found: 1 })
        );
    }
}

#[test]
fn adopting_clears_garbage_and_gives_an_id() {
    for (architecture, mut lone) in lone_waves() {
        lone.context.ttmp_setup = false;
        let mut wave = lone.open();
        for index in 4..12 {
            wave.set_scalar(Register::ttmp(index), 0x7fff_ffff).unwrap();
        }
        assert_eq!(wave.launch_info(), Ok(None));
        wave.adopt(9).unwrap();
        assert_eq!((wave.id(), wave.state()), (Ok(Some(9)), Ok(WaveState::Run)), "{architecture}");
        assert_eq!((wave.are_handler_ttmps_initialized(), wave.scalar(Register::ttmp(9))), (Ok(true), Ok(0)));
    }
}

#[test]
fn scratch_is_interleaved_and_converts_both_ways() {
    use AddressSpace::{Generic, Global, Local, PrivateLane, PrivateWave};
    for (_, mut lone) in lone_waves() {
        let mut wave = lone.open();
        wave.set_scalar(Register::FLAT_SCRATCH, SCRATCH_ADDRESS).unwrap();
        wave.write_memory(Generic, Some(3), 2 << 48 | 2, &[1, 2, 3, 4]).unwrap();
        let convert =
            |lane, from, address, to| wave.convert_address(lane, from, address, to).map(|to| to.address);
        assert_eq!(convert(Some(3), PrivateLane, 5, PrivateWave), Ok(256 + 12 + 1));
        assert_eq!(convert(Some(3), Global, SCRATCH_ADDRESS + 269, PrivateLane), Ok(5));
        assert!(convert(Some(4), Global, SCRATCH_ADDRESS + 269, PrivateLane).is_err());
        assert_eq!(convert(None, PrivateLane, 5, Global), Err(Error::InvalidLane { lane_count: 64 }));
        assert_eq!(convert(None, Generic, 0, Local), Ok(0xffff_ffff));
        assert!(convert(None, Local, 8, Global).is_err());
        let scratch = &lone.memory[SCRATCH_ADDRESS as usize..];
        assert_eq!((&scratch[14..16], &scratch[268..270]), (&[1, 2][..], &[3, 4][..]));
    }
}

#[test]
fn a_control_stack_without_state_is_named() {
    let gfx942 = Architecture::from_name("gfx942").unwrap();
    let mut lone = LoneWave::new(gfx942, 64);
    lone.memory.write(GpuAddress(24), &[0; 4]).unwrap();
    let area = gfx942.read_save_area(&lone.memory[..], GpuAddress(0), 0);
    assert_eq!(
        area.flaws[0].to_string(),
        "control stack word 2 is a wave, but no valid state word precedes it"
    );
}
