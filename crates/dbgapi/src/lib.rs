//! What a debugger has to know about AMD GPUs, and a reader for their core files.
//!
//! - An [`Architecture`] describes one target's instructions and registers, and walks its save areas.
//! - A [`Wave`] reads and changes one saved wave through a [`Memory`], behind which there may be a core
//!   file, a test's buffer or a live process.
//! - A [`Core`] maps the core files of a process, and finds the [`Process`]'s queues and waves in them.
//!
//! Only [`Core`] and [`find_cores`] do I/O, and they map files, so that a core of 100 GB costs no more than
//! a small one; a `.gz` or `.zst` is first unpacked into a temporary file. No input makes anything here panic:
//! damage is listed, and all that is sound is kept.
//!
//! Attaching to a process, suspending its queues, setting watchpoints and providing memory for parked and
//! displaced instructions are left to a live debugger. The answers are checked against AMD's amd-dbgapi
//! 0.77.4 on synthetic cores; no core from real hardware has been tried.
//!
//! ```
//! use wavetap_core::GpuAddress;
//! use wavetap_dbgapi::{Architecture, InstructionKind};
//!
//! let gfx942 = Architecture::from_name("gfx942").unwrap();
//! let branch = gfx942.instruction(GpuAddress(0x1000), &[0x04, 0x00, 0x82, 0xbf])?;
//! assert_eq!(branch.kind(), InstructionKind::DirectBranch { target: GpuAddress(0x1014) });
//! assert_eq!(gfx942.register_from_dwarf(17).unwrap().name(), "exec");
//! # Ok::<(), wavetap_dbgapi::Error>(())
//! ```
//!
//! ```no_run
//! use wavetap_dbgapi::{Core, ReadOptions};
//!
//! let core = Core::open(&["core.4104", "gpucore.4104"])?;
//! for saved in core.read_process(ReadOptions::default()).waves {
//!     let wave = saved.open(&core)?;
//!     println!("{:?} at {}, v0 = {:x?}", saved.stop_reasons, saved.pc, wave.lanes(wave.vgpr(0))?);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(unsafe_code)]

mod address_space;
mod architecture;
mod corefile;
mod cwsr;
mod dispatch;
mod error;
mod family;
mod field;
mod instruction;
mod memory;
mod process;
mod register;
mod scratch;
mod wave;

pub use address_space::{AddressClass, AddressDependence, AddressSpace};
pub use architecture::{Architecture, ArchitectureId};
pub use corefile::{Core, CoreError, CoreKind, Mapping, MappingKind, NoteError, find_cores, is_core_file};
pub use cwsr::{Allocation, SaveArea, SaveAreaFlaw, WaveRecord};
pub use dispatch::{DispatchPacket, FenceScope, KernelDescriptor};
pub use error::Error;
pub use instruction::{Disassembly, Instruction, InstructionKind, InstructionProperties, Step};
pub use memory::{Memory, MemoryMut, Overlay};
pub use process::{
    Agent, AgentId, CodeLocation, Damage, Dispatch, DispatchId, Exceptions, LoadedCode, Process, Queue,
    QueueId, QueueKind, ReadOptions, SavedWave, WaveId, Workgroup, WorkgroupId,
};
pub use register::{Register, RegisterClass, RegisterId, RegisterInfo, RegisterProperties};
pub use scratch::{Region, ScratchRing};
pub use wave::{Converted, LaunchInfo, StopReasons, Traps, Wave, WaveContext, WaveState};
