//! The names of tokens and of their fields.

macro_rules! named_enum {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that `wavetap tokens` prints.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    };
}

named_enum! {
    /// What a token reports. Each generation has its own subset.
    TokenKind {
        /// An instruction issued; on gfx9, what an earlier [`Issue`](Self::Issue) was.
        Inst = "INST",
        /// A plain vector ALU instruction issued.
        Valu = "VALU",
        /// One wave finished a wait or no-op.
        Immediate = "IMMED",
        /// Several waves did.
        ImmediateMask = "IMMED_MASK",
        /// Waves have an instruction that cannot issue.
        Ready = "READY",
        /// Which waves of a gfx9 SIMD stalled, issued or finished a wait.
        Issue = "ISSUE",
        /// Where a wave goes on after it wrote its PC.
        NewPc = "NEW_PC",
        /// A wave started, or was saved or restored.
        WaveStart = "WAVE_START",
        /// The same, with its workgroup.
        WaveStartExtended = "WAVE_START_EXT",
        /// One more byte of an extended start.
        WaveStartMore = "WAVE_START_MORE",
        /// A wave's resources were set aside.
        WaveAlloc = "WAVE_ALLOC",
        /// A wave ended.
        WaveEnd = "WAVE_END",
        /// A word from `s_ttracedata`.
        Data = "DATA",
        /// A byte from `s_ttracedata_imm`.
        DataShort = "DATA_SHORT",
        /// Stalls of the trace unit, context saves and the like; on gfx9 also the passing of time.
        Misc = "MISC",
        /// A pipeline event.
        Event = "EVENT",
        /// A pipeline event that synchronises.
        EventSync = "EVENT_SYNC",
        /// A register access.
        Register = "REG",
        /// A gfx9 compute register write.
        ComputeRegister = "REG_CS",
        /// A draw or dispatch began.
        RegisterInit = "REG_INIT",
        /// The trace's settings.
        Header = "HEADER",
        /// A few cycles passed.
        Time = "TIME",
        /// Up to 255 cycles passed.
        TimeMedium = "TIME_MEDIUM",
        /// A long gap, the absolute clock, or the constant-rate clock.
        Stamp = "STAMP",
        /// Padding.
        Nop = "NOP",
        /// Hardware counters.
        Perf = "PERF",
        /// Utilisation counters.
        Utilisation = "UTIL",
        /// The active lanes of one instruction.
        Popcount1 = "POPCOUNT1",
        /// The active lanes of three.
        Popcount3 = "POPCOUNT3",
        /// The layout of the local data share.
        LdsConfig = "LDS_CONFIG",
        /// An ALU executed an instruction.
        AluExec = "ALU_EXEC",
        /// A memory unit executed an instruction.
        MemExec = "MEM_EXEC",
        /// A prefix that has no known meaning.
        Unassigned = "UNASSIGNED",
    }
}

named_enum! {
    /// A field of a token.
    Field {
        /// The shader array.
        Array = "sa",
        /// The compute unit, or the WGP on gfx10 and later.
        Cu = "cu",
        /// The SIMD.
        Simd = "simd",
        /// The wave slot.
        Slot = "slot",
        /// One bit per slot; two in an `ISSUE`: 1 stalled, 2 issued, 3 finished a wait.
        Slots = "slots",
        /// The kind of instruction.
        Opcode = "opcode",
        /// On gfx1250, a recently used slot together with a time delta.
        Code = "code",
        /// The PC, divided by 4.
        Pc = "pc",
        /// The micro engine.
        Me = "me",
        /// The pipe.
        Pipe = "pipe",
        /// Up to 64, the wave's threads; above, a step of a context switch.
        Count = "count",
        /// The workgroup's slot.
        Workgroup = "workgroup",
        /// The extension holds something other than a workgroup.
        NoWorkgroup = "no_workgroup",
        /// A register's address.
        Address = "address",
        /// The payload.
        Value = "value",
        /// The access is a write.
        Write = "write",
        /// The register is a compute register.
        Compute = "compute",
        /// Which variant of the token this is.
        Type = "type",
        /// One bit per thing that happened.
        Flags = "flags",
        /// The event came from the bottom of the pipe.
        BottomOfPipe = "bottom_of_pipe",
        /// The token is to be dropped.
        Void = "void",
        /// A trap handler wrote it.
        Privileged = "privileged",
        /// Tokens were lost.
        Lost = "lost",
        /// The value is the constant-rate clock.
        Realtime = "realtime",
        /// Which four counters.
        Bank = "bank",
        /// The cluster.
        Cluster = "cluster",
        /// The cluster's waves begin to start.
        ClusterFirst = "cluster_first",
        /// The cluster's last wave starts next.
        ClusterLast = "cluster_last",
        /// The format's number.
        Version = "version",
        /// How slow double precision is.
        DoubleRate = "double_rate",
        /// How much more it is slowed.
        Derate = "derate",
        /// The capture switches between two buffers.
        DoubleBuffered = "double_buffered",
        /// `s_barrier_wait` may leave no token.
        HidesBarrierWaits = "hides_barrier_waits",
        /// Transcendentals take two cycles.
        FastTranscendentals = "fast_transcendentals",
    }
}
