//! A trace and its code.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wavetap_codeobj::CodeObject;
use wavetap_core::{GpuAddress, Pc};
use wavetap_decode::{Decoder, NoCode};
use wavetap_store::Options;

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

    /// For the library, what [`arguments`](Self::arguments) are for the command.
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        for (id, file) in numbered(&self.code)? {
            options = options.with_code(id, file);
        }
        for (address, file) in numbered(&self.code_at)? {
            options = options.with_code_at(GpuAddress(address), file);
        }
        Ok(options)
    }

    /// Bytes and instructions.
    pub fn size(&self) -> Result<(u64, u64)> {
        let summary = Decoder::new(NoCode).decode(File::open(&self.trace)?, &mut Discard)?;
        Ok((summary.bytes, summary.instructions))
    }

    pub fn program(&self) -> Result<Program> {
        let by_id = numbered(&self.code)?.into_iter().map(|(id, file)| (Pc::new(id, 0), file));
        let by_address =
            numbered(&self.code_at)?.into_iter().map(|(address, file)| (Pc::new(0, address), file));
        let open = |(base, file)| Ok((base, CodeObject::parse(fs::read(file)?, None)?));
        by_id.chain(by_address).map(open).collect::<Result<_>>().map(Program)
    }
}

fn numbered(arguments: &[String]) -> Result<Vec<(u64, &str)>> {
    let pairs = arguments.iter().map(|argument| argument.split_once('=').context("expected NUMBER=FILE"));
    pairs.map(|pair| pair.and_then(|(number, file)| Ok((number.parse()?, file)))).collect()
}

/// Code objects, each with the PC of its ELF address 0.
pub struct Program(Vec<(Pc, CodeObject)>);

impl Program {
    pub fn code_at(&self, pc: Pc) -> Option<(wavetap_core::Target, &[u8])> {
        let (base, object) = self.0.iter().find(|(base, _)| base.code_object == pc.code_object)?;
        Some((object.target(), object.code_at(pc.address.checked_sub(base.address)?)?))
    }
}
