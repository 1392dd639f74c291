//! A trace and its code.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wavetap_codeobj::CodeObject;
use wavetap_core::Pc;
use wavetap_decode::{Decoder, NoCode};

use crate::stage::Discard;
use crate::synthetic;

/// Name, case and trace.
pub const REAL: [[&str; 3]; 4] = [
    ["gfx950 hipkittens-copy", "gfx950/hipkittens-copy-d5", "382_26423_shader_engine_0_5.att"],
    [
        "gfx950 triton-skinny",
        "gfx950/aiter-triton-fp4gemm-skinny-hack5",
        "62448_50282_shader_engine_0_20.att",
    ],
    ["gfx942 mla (no code)", "gfx942/aiter-rocprofv2-mla-large", "flash_fwd_splitkv_mla_kernel_v1_se3.att"],
    ["gfx1200 biggemm", "gfx1200/tinygrad-biggemm-20251201-adaf-k2", "se1.att"],
];

/// Its arguments are those of `wavetap stats`.
#[derive(Clone, Default, clap::Args)]
pub struct Workload {
    #[arg(skip)]
    pub name: String,
    pub trace: PathBuf,
    /// `ID=FILE`
    #[arg(long)]
    pub code: Vec<String>,
    /// `ADDRESS=FILE`
    #[arg(long)]
    pub code_at: Vec<String>,
}

impl Workload {
    pub fn all(scratch: &Path, wanted: &str) -> Result<Vec<Self>> {
        let real = REAL.into_iter().filter(|[name, ..]| name.contains(wanted)).filter_map(Self::real).map(Ok);
        let targets =
            synthetic::TARGETS.into_iter().filter(|target| format!("{target} synthetic").contains(wanted));
        real.chain(targets.map(|target| synthetic::workload(target, scratch))).collect()
    }

    pub fn real([name, case, trace]: [&str; 3]) -> Option<Self> {
        let case = wavetap_testkit::case(case)?;
        let mut workload = Self { name: name.to_owned(), trace: case.folder.join(trace), ..Self::default() };
        for code in &case.code_objects {
            let list = if code.id.is_some() { &mut workload.code } else { &mut workload.code_at };
            list.push(format!(
                "{}={}",
                code.id.or(code.load_address)?,
                case.folder.join(&code.file).display()
            ));
        }
        Some(workload)
    }

    pub fn arguments(&self) -> impl Iterator<Item = OsString> {
        let flags = [("--code", &self.code), ("--code-at", &self.code_at)].into_iter();
        let code =
            flags.flat_map(|(flag, values)| values.iter().map(move |value| format!("{flag}={value}").into()));
        code.chain([self.trace.clone().into()])
    }

    /// Bytes and instructions.
    pub fn size(&self) -> Result<(u64, u64)> {
        let summary = Decoder::new(NoCode).decode(File::open(&self.trace)?, &mut Discard)?;
        Ok((summary.bytes, summary.instructions))
    }

    pub fn program(&self) -> Result<Program> {
        let open = |argument: &String, by_id: bool| {
            let (number, file) = argument.split_once('=').context("expected NUMBER=FILE")?;
            let (number, object) = (number.parse()?, CodeObject::parse(fs::read(file)?, None)?);
            Ok((if by_id { Pc::new(number, 0) } else { Pc::new(0, number) }, object))
        };
        let objects = self
            .code
            .iter()
            .map(|code| open(code, true))
            .chain(self.code_at.iter().map(|code| open(code, false)));
        objects.collect::<Result<_>>().map(Program)
    }
}

/// Code objects, each with the PC of its ELF address 0.
pub struct Program(Vec<(Pc, CodeObject)>);

impl Program {
    pub fn code_at(&self, pc: Pc) -> Option<(wavetap_core::Target, &[u8])> {
        let (base, object) = self.0.iter().find(|(base, _)| base.code_object == pc.code_object)?;
        Some((object.target(), object.code_at(pc.address.checked_sub(base.address)?)?))
    }
}
