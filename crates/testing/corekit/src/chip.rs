/// The chips that cores can be written for: one of each layout of saved state.
pub const CHIPS: [&str; 5] = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Chip {
    Gfx90a,
    Gfx942,
    Gfx1030,
    Gfx1100,
    Gfx1201,
}

impl Chip {
    pub fn named(name: &str) -> Self {
        let all = [Self::Gfx90a, Self::Gfx942, Self::Gfx1030, Self::Gfx1100, Self::Gfx1201];
        all[CHIPS.iter().position(|known| *known == name).expect("one of CHIPS")]
    }

    pub fn is_rdna(self) -> bool {
        self >= Self::Gfx1030
    }

    pub fn lanes(self) -> u64 {
        if self.is_rdna() { 32 } else { 64 }
    }

    pub fn version(self) -> u32 {
        [90_010, 90_402, 100_300, 110_000, 120_001][self as usize]
    }

    /// `kernels/kernels.hip`, as `kernels/build.sh` compiles it.
    pub fn code_object(self) -> &'static [u8] {
        match self {
            Self::Gfx90a => include_bytes!("../kernels/gfx90a.co"),
            Self::Gfx942 => include_bytes!("../kernels/gfx942.co"),
            Self::Gfx1030 => include_bytes!("../kernels/gfx1030.co"),
            Self::Gfx1100 => include_bytes!("../kernels/gfx1100.co"),
            Self::Gfx1201 => include_bytes!("../kernels/gfx1201.co"),
        }
    }

    /// `kernels/calls.hip`, and its `s_swappc_b64 s[30:31], s[0:1]`.
    pub fn calls(self) -> (&'static [u8], u32) {
        match self {
            Self::Gfx942 => (include_bytes!("../kernels/calls-gfx942.co"), 0xbe9e_1e00),
            Self::Gfx1201 => (include_bytes!("../kernels/calls-gfx1201.co"), 0xbe9e_4900),
            _ => panic!("calls.hip is built for gfx942 and gfx1201"),
        }
    }

    /// `s_sleep 1` and `s_trap 2`.
    pub fn sleep_and_trap(self) -> [u32; 2] {
        if self >= Self::Gfx1100 { [0xbf83_0001, 0xbf90_0002] } else { [0xbf8e_0001, 0xbf92_0002] }
    }
}
