use std::io::Write;

use wavetap_core::GpuAddress;
use wavetap_pm4::AqlPacket;

use crate::memory::Allocation;
use crate::{Addresses, Buffer, EngineTrace, Error, Memory, Plan, Role, control};

const STREAM_ALIGNMENT: u64 = 256;
/// Bounds the host memory that copying a trace takes.
const COPY_CHUNK: u64 = 4 << 20;

/// The buffers and packets that trace one GPU. It serves any number of dispatches, one after another.
///
/// Dropping it frees the buffers, so keep it until the GPU has run every packet taken from it.
#[derive(Debug)]
pub struct Trace<B> {
    plan: Plan,
    start: AqlPacket,
    stop: AqlPacket,
    halt: AqlPacket,
    drain: AqlPacket,
    control: Allocation<B>,
    data: Allocation<B>,
    _commands: Allocation<B>,
}

impl<B: Buffer> Trace<B> {
    /// Allocates the control, data and command buffers, and writes the streams.
    pub fn new(memory: &impl Memory<Buffer = B>, plan: Plan) -> Result<Self, Error> {
        let mut control = Allocation::new(memory, Role::Control, plan.control().buffer_size())?;
        control.write(0, &vec![0; plan.control().buffer_size() as usize])?;
        let data = Allocation::new(memory, Role::Data, plan.options().buffer_size)?;

        let streams = plan.streams(Addresses { control: control.address(), data: data.address() })?;
        let (start, stop) = (streams.start.dwords(), streams.stop.dwords());
        let padded = |dwords: &[u32]| (size_of_val(dwords) as u64).next_multiple_of(STREAM_ALIGNMENT);
        let mut commands = Allocation::new(memory, Role::Commands, padded(&start) + padded(&stop))?;
        let family = plan.gpu().family();
        let (halt, drain) = stop.split_at(streams.drain_offset);
        Ok(Self {
            plan,
            start: commands.store(0, family, &start)?,
            stop: commands.store(padded(&start), family, &stop)?,
            halt: commands.packet(padded(&start), family, halt.len())?,
            drain: commands.packet(padded(&start) + size_of_val(halt) as u64, family, drain.len())?,
            control,
            data,
            _commands: commands,
        })
    }

    /// The plan that it carries out.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The packet that starts a trace, overwriting the last one. It needs [`AqlPacket::with_barrier`].
    pub fn start_packet(&self) -> AqlPacket {
        self.start
    }

    /// The packet that stops the trace. It needs a barrier, and a signal to tell when it has run.
    pub fn stop_packet(&self) -> AqlPacket {
        self.stop
    }

    /// The first part of the stop stream, which ends the recording. It belongs on the traced queue.
    pub fn halt_packet(&self) -> AqlPacket {
        self.halt
    }

    /// The rest of the stop stream, which polls the engines and so never completes if one hangs.
    ///
    /// It can run on another queue of the GPU, once the halt packet has completed.
    pub fn drain_packet(&self) -> AqlPacket {
        self.drain
    }

    /// What each selected engine recorded, in engine order. Call it once the stop packet has completed.
    pub fn read_back(&self) -> Result<Vec<EngineTrace>, Error> {
        let mut records = vec![0; self.plan.control().records_size() as usize];
        self.control.read(0, &mut records)?;
        let interpret = |slice| control::interpret(&self.plan, self.data.address(), &records, slice);
        Ok(self.plan.selected().map(interpret).collect())
    }

    /// Where an engine's bytes lie, for callers that fetch them with a [`Transfer`](crate::Transfer).
    pub fn address_of(&self, engine: &EngineTrace) -> GpuAddress {
        GpuAddress(self.data.address().0.saturating_add(engine.offset))
    }

    /// Writes an engine's trace in the form of an `.att` file, a few megabytes at a time.
    pub fn copy_to(&self, engine: &EngineTrace, mut writer: impl Write) -> Result<(), Error> {
        if let Some(header) = engine.header {
            writer.write_all(&header)?;
        }
        // The caller can change `engine`, and a `Buffer` is promised accesses within its size.
        let end = engine.offset.saturating_add(engine.size).min(self.plan.options().buffer_size);
        let mut chunk = vec![0; engine.size.min(COPY_CHUNK) as usize];
        for offset in (engine.offset..end).step_by(COPY_CHUNK as usize) {
            let chunk = &mut chunk[..(end - offset).min(COPY_CHUNK) as usize];
            self.data.read(offset, chunk)?;
            writer.write_all(chunk)?;
        }
        Ok(())
    }
}
