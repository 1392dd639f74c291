/// A kernel of the test program: a loop around one instruction that no other kernel has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// Its symbol, without `.kd`.
    pub name: &'static str,
    /// How the text of its instruction begins.
    pub mnemonic: &'static str,
    /// How often a wave runs that instruction.
    pub trips: u64,
}

impl Kernel {
    /// How often the instruction is in one engine's trace of a dispatch.
    ///
    /// The simulator puts one wave for each workgroup, but at most eight, on every traced compute unit.
    pub fn hits(self, workgroups: u64) -> u64 {
        self.trips * workgroups.min(8)
    }
}

/// The step `alpha`.
pub const ALPHA: Kernel = Kernel { name: "alpha", mnemonic: "v_not_b32", trips: 5 };
/// The step `beta`.
pub const BETA: Kernel = Kernel { name: "beta", mnemonic: "v_bfrev_b32", trips: 7 };
/// The step `gamma`.
pub const GAMMA: Kernel = Kernel { name: "gamma", mnemonic: "v_xor_b32", trips: 3 };
/// The step `scale`, which is `void scale<float>(float*)`.
pub const SCALE: Kernel = Kernel { name: "_Z5scaleIfEvPT_", mnemonic: "v_min_u32", trips: 13 };
/// The step `plugin`, whose code object is loaded at run time.
pub const PLUGIN: Kernel = Kernel { name: "plugin", mnemonic: "v_max_u32", trips: 11 };
