//! The registers that an instruction reads and writes, where only its text is at hand.

use wavetap_core::Generation;

use crate::{Access, Class, RegisterSet, RegisterUse, Registers, mnemonic_of, starts_with_any};

#[rustfmt::skip]
mod scalar {
    //! Starts of mnemonics, after `s_`.
    pub const HAS_NO_RESULT: &[&str] = &["cmp", "bitcmp", "setreg", "set_gpr_idx", "setvskip", "alloc_vgpr", "sleep_var"];
    pub const READS_RESULT: &[&str] = &["addk", "mulk", "bitset", "fmac"];
    pub const READS_SCC: &[&str] = &["addc", "subb", "add_co_ci", "sub_co_ci", "cselect", "cmov", "cbranch_scc"];
    pub const WRITES_SCC: &[&str] = &["cmp", "bitcmp", "add", "sub", "min", "max", "and", "or", "xor", "nand", "nor",
        "xnor", "not", "lsh", "ashr", "bfe", "abs", "wqm", "bcnt", "quadmask", "alloc_vgpr"];
}

/// Starts of the vector mnemonics, after `v_` or `v_dual_`, that add to their destination.
#[rustfmt::skip]
const ACCUMULATES: &[&str] = &["fmac", "mac_", "pk_fmac", "dot2c", "dot4c", "dot8c", "dot2acc", "smfmac", "swmmac",
    "cvt_pkaccum", "interp_p2_f32"];

/// The registers of an instruction as LLVM prints it, in a wave of this many lanes.
///
/// It answers as [`Instruction::register_use`](crate::Instruction::register_use) does, from the shape of the
/// mnemonic, but a mask is as wide as it is printed. `None` for indexed registers, and for text that is no instruction or lacks its operands.
pub fn register_use_of_text(generation: Generation, text: &str, lanes: u32) -> Option<RegisterUse> {
    // LLVM remarks in this way on a register that is invalid, or that stands for a higher one.
    if text.contains("/*") {
        return None;
    }
    let text = text.split([';', '/', '<', '#']).next()?;
    let mut all = RegisterUse::default();
    for half in text.split("::") {
        let one = Line::new(half, generation, lanes)?.register_use();
        all.reads |= one.reads;
        all.writes |= one.writes;
        all.partial |= one.partial;
    }
    Some(all)
}

struct Line<'a> {
    /// The mnemonic without its unit: `add_f32_e32`.
    operation: &'a str,
    mnemonic: &'a str,
    /// All after the mnemonic.
    rest: &'a str,
    class: Class,
    access: Option<Access>,
    generation: Generation,
    lanes: u32,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, generation: Generation, lanes: u32) -> Option<Self> {
        let mnemonic = mnemonic_of(text);
        let rest = text.trim_ascii_start()[mnemonic.len()..].trim();
        let operation = mnemonic.split_once('_').map_or("", |(_, operation)| operation);
        let operation = operation.strip_prefix("dual_").unwrap_or(operation);
        let (class, access) = (Class::of_mnemonic(text), Access::of_text(text));
        let line = Self { operation, mnemonic, rest, class, access, generation, lanes };
        // Without a disassembler, an instruction is its mnemonic and its words in brackets.
        let lacks_operands = rest.starts_with("[0x") || (rest.is_empty() && line.results() > 0);
        let is_indexed = line.starts(&["movrel", "swaprel"]);
        (class != Class::Unknown && !lacks_operands && !is_indexed && !line.has(&["unknown"])).then_some(line)
    }

    fn register_use(&self) -> RegisterUse {
        let mut found = self.implicit();
        let mut depth = 0;
        let operands = self.rest.split(|letter| {
            depth += i32::from(letter == '[') - i32::from(letter == ']');
            letter == ',' && depth == 0
        });
        let results = self.results();
        for (position, operand) in operands.enumerate() {
            let registers = registers_in(operand);
            if position >= results || self.reads_results() {
                found.reads |= registers;
            }
            if position < results {
                found.writes |= registers;
            }
            if position == 0 && results > 0 && self.keeps_part_of(operand) {
                found.partial |= registers;
            }
        }
        found
    }

    /// How many of its first operands it writes.
    fn results(&self) -> usize {
        match self.class {
            Class::VectorAlu | Class::Matrix => match () {
                () if self.starts(&["nop", "clrexcp", "pipeflush", "illegal"]) || self.has(&["ld_scale"]) => {
                    0
                }
                () if self.starts(&["cmpx"]) => usize::from(self.generation == Generation::Gfx9),
                () if self.has(&["_co_", "div_scale", "mad_u64", "mad_i64", "swap"]) => 2,
                () => 1,
            },
            Class::ScalarAlu => usize::from(!self.starts(scalar::HAS_NO_RESULT)),
            Class::Call => 1,
            Class::Message => usize::from(self.has(&["_rtn"])),
            _ => usize::from(matches!(self.access, Some(Access::Load | Access::AtomicReturn))),
        }
    }

    fn reads_results(&self) -> bool {
        match self.class {
            Class::VectorAlu | Class::Matrix => self.starts(ACCUMULATES) || self.has(&["swap"]),
            Class::ScalarAlu => self.starts(scalar::READS_RESULT),
            // These return the old value in the place of their data.
            _ => {
                self.access == Some(Access::AtomicReturn)
                    && starts_with_any(self.mnemonic, &["buffer", "image", "s_"])
            }
        }
    }

    fn keeps_part_of(&self, result: &str) -> bool {
        let is_masked = self.has(&["_dpp"]) && !self.starts(&["cmp"]);
        is_masked
            || (self.class.is_memory() && self.has(&["_d16"]))
            || self.has(&["writelane", "s_cmov", "fma_mixlo", "fma_mixhi", "mad_mixlo", "mad_mixhi"])
            || self.rest.contains("UNUSED_PRESERVE")
            || self.has_short_result()
            || result.ends_with(".l")
            || result.ends_with(".h")
    }

    /// The first type in a mnemonic is that of its result. gfx9's short encodings clear the other half.
    fn has_short_result(&self) -> bool {
        let width = |word: &str| word.trim_start_matches(['b', 'f', 'i', 'u']).parse::<u32>().ok();
        self.class == Class::VectorAlu
            && self.mnemonic.split('_').find_map(width) == Some(16)
            && !self.has(&["_pk", "pack", "v_cmp", "_sdwa"])
            && (self.generation != Generation::Gfx9 || !self.has(&["_e32"]))
    }

    fn implicit(&self) -> RegisterUse {
        let when = |holds: bool, registers| if holds { registers } else { RegisterSet::NONE };
        let unused = when(self.lanes != 64, RegisterSet::UPPER_MASKS);
        let (vcc, exec) = (RegisterSet::VCC - unused, RegisterSet::EXEC - unused);
        let mut found = RegisterUse::default();
        if self.mnemonic.starts_with("s_") {
            let sets_exec = self.has(&["saveexec", "wrexec"]);
            let is_float_arithmetic = self.has(&["_f16", "_f32"]) && !self.starts(&["cmp"]);
            let sets_scc =
                self.starts(scalar::WRITES_SCC) && !is_float_arithmetic && !self.has(&["_nc_", "_pc_"]);
            let is_message = self.class == Class::Message && !self.has(&["_rtn"]);
            found.reads = when(self.starts(scalar::READS_SCC), RegisterSet::SCC)
                | when(self.starts(&["cbranch_vcc"]), vcc)
                | when(sets_exec || is_message || self.starts(&["cbranch_exec"]), exec)
                | when(is_message || self.mnemonic == "s_ttracedata", RegisterSet::M0);
            found.writes = when(sets_scc, RegisterSet::SCC) | when(sets_exec, exec);
        } else {
            let takes_m0 = self.access == Some(Access::LoadToLds) && self.generation < Generation::Gfx12
                || self.has(&["addtid", "ds_append", "ds_consume", "ds_gws"])
                || self.rest.ends_with(" gds");
            found.reads = when(!self.has(&["readlane", "writelane", "tensor_"]), exec)
                | when(
                    self.starts(&["div_fmas"])
                        || self.mnemonic.starts_with("v_dual_cndmask") && self.rest.matches(',').count() < 3,
                    vcc,
                )
                | when(takes_m0, RegisterSet::M0);
            found.writes = when(self.starts(&["cmpx"]), exec);
        }
        found
    }

    fn starts(&self, prefixes: &[&str]) -> bool {
        starts_with_any(self.operation, prefixes)
    }

    fn has(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.mnemonic.contains(part))
    }
}

/// The registers that one operand names, with whatever modifiers are around it.
fn registers_in(operand: &str) -> RegisterSet {
    let words = operand.split([' ', '\t', ',', '(', ')', '|', '-']);
    // An image's address may be a list, as in `[v4, v[6:7]]`.
    let words = words.map(|word| word.trim_start_matches('['));
    let parse = |word: &str| Registers::parse(word).or_else(|| Registers::parse(word.strip_suffix(']')?));
    words.filter_map(parse).map(RegisterSet::from).collect()
}
