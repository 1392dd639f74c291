//! Disassembles many probes with one run of llvm-mc.

use std::fmt::Write;
use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// `s_nop 0`. Those that are left over after a probe tell how many dwords it took as literals.
const FILLER: u32 = 0xbf80_0000;
const FILLERS: usize = 2;
/// An instruction that every GPU has and no probe is, to part the answers.
const SEPARATOR: (u32, &str) = (0xb000_7e57, "s_movk_i32 s0, 0x7e57");

/// The bits of a candidate instruction, first dword lowest.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub bits: u128,
    pub dwords: usize,
}

/// What llvm-mc made of a probe.
pub struct Answer {
    pub text: String,
    /// How many dwords the instruction has beyond those of the probe; negative if it has fewer.
    pub extra_dwords: isize,
}

/// One answer for each probe; `None` where it is no instruction.
pub fn disassemble(chip: &str, probes: &[Probe]) -> Result<Vec<Option<Answer>>> {
    let input = tempfile::NamedTempFile::new()?;
    fs::write(&input, source(probes))?;
    let output = Command::new("llvm-mc-22")
        .args(["--disassemble", "--triple=amdgcn-amd-amdhsa", &format!("--mcpu={chip}")])
        .arg(input.path())
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stderr(Stdio::null())
        .output()
        .context("cannot start llvm-mc-22; install Debian's llvm-22")?;
    if output.status.code().is_none() {
        return around_crash(chip, probes);
    }
    let listing = String::from_utf8(output.stdout)?;
    let mut answers: Vec<_> = listing.split(SEPARATOR.1).map(answer).collect();
    answers.pop();
    ensure!(answers.len() == probes.len(), "{chip}: {} answers to {} probes", answers.len(), probes.len());
    Ok(answers)
}

/// LLVM crashes on a few malformed instructions. They are found by halving, and count as invalid.
fn around_crash(chip: &str, probes: &[Probe]) -> Result<Vec<Option<Answer>>> {
    if probes.len() <= 1 {
        return Ok(probes.iter().map(|_| None).collect());
    }
    let (first, second) = probes.split_at(probes.len() / 2);
    let mut answers = disassemble(chip, first)?;
    answers.extend(disassemble(chip, second)?);
    Ok(answers)
}

/// llvm-mc gives up on a bracketed block at its first invalid instruction.
fn source(probes: &[Probe]) -> String {
    let mut source = String::new();
    let mut block = |dwords: &mut dyn Iterator<Item = u32>| {
        source.push('[');
        for byte in dwords.flat_map(u32::to_le_bytes) {
            let _ = write!(source, "{byte} ");
        }
        source.push_str("]\n");
    };
    for probe in probes {
        let dwords = (0..probe.dwords).map(|index| (probe.bits >> (32 * index)) as u32);
        block(&mut dwords.chain([FILLER; FILLERS]));
        block(&mut [SEPARATOR.0].into_iter());
    }
    source
}

fn answer(listing: &str) -> Option<Answer> {
    let mut lines =
        listing.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['.', ';']));
    let text = lines.next()?.to_owned();
    Some(Answer { text, extra_dwords: FILLERS as isize - lines.count() as isize })
}
