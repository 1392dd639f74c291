//! Registers that are the same from gfx9 to gfx12.

use crate::Register;
use crate::register::registers;

registers! {
    /// Chooses the shader engines and arrays that later register accesses reach.
    struct GrbmGfxIndex = GRBM_GFX_INDEX at 0xc200 {
        INSTANCE_INDEX 7:0, SA_INDEX 15:8, SE_INDEX 23:16,
        SA_BROADCAST_WRITES 29:29, INSTANCE_BROADCAST_WRITES 30:30, SE_BROADCAST_WRITES 31:31,
    }
    /// What is written here appears in the trace. It carries markers.
    struct Userdata2 = SQ_THREAD_TRACE_USERDATA_2 at 0xc342 {}
    /// What is written here appears in the trace. It carries clock samples.
    struct Userdata3 = SQ_THREAD_TRACE_USERDATA_3 at 0xc343 {}
    /// Lets a compute queue's waves be traced, from gfx10 on.
    struct ComputeThreadTraceEnable = COMPUTE_THREAD_TRACE_ENABLE at 0x2e1e { THREAD_TRACE_ENABLE 0:0 }
    /// Lets a compute queue's waves be counted.
    struct ComputePerfcountEnable = COMPUTE_PERFCOUNT_ENABLE at 0x2e0b { PERFCOUNT_ENABLE 0:0 }
}

impl GrbmGfxIndex {
    /// Writes reach every shader engine.
    pub fn broadcast() -> Self {
        Self::default()
            .set(Self::SA_BROADCAST_WRITES)
            .set(Self::INSTANCE_BROADCAST_WRITES)
            .set(Self::SE_BROADCAST_WRITES)
    }

    /// Reads and writes reach the first array of one shader engine, numbered within its XCC.
    pub fn engine(index: u32) -> Self {
        Self::default().set(Self::INSTANCE_BROADCAST_WRITES).with(Self::SE_INDEX, index)
    }
}
