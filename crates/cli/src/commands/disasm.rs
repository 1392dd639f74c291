//! The code of a code object.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use wavetap::codeobj::{CodeObject, Error, OpenError};
use wavetap::core::Target;
use wavetap::disasm::{Disassembler, LIBRARY_VARIABLE};
use wavetap::report::listing::{self, Listing};
use wavetap::store::KernelPattern;

use crate::output::{self, TableFormat};
use crate::status::{self, Advise};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the kernels and instructions of code objects
    Disasm(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Code objects: .hsaco, .co, or rocprofv3's .out files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The GPU, for a code object that does not say, or to pick from an offload bundle
    #[arg(long, value_name = "gfxNNN")]
    arch: Option<Target>,
    /// Only the functions whose name holds this text or regular expression
    #[arg(long, value_name = "PATTERN")]
    kernel: Option<String>,
    /// List the functions with their registers, LDS and scratch, but not their code
    #[arg(long)]
    list: bool,
    /// Show only the first N instructions of each function, or N functions of a list; 0 shows all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Disasm(arguments) = self;
        if arguments.list && arguments.format == TableFormat::Csv {
            return Err(status::usage("--list comes as a table or as JSON, not as CSV"));
        }
        let objects = arguments.open_files();
        if !objects.is_empty() {
            arguments.print(&arguments.listings(&objects)?)?;
        }
        Ok(if objects.len() == arguments.files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Arguments {
    /// A file that cannot be opened is reported, and the others are still shown.
    fn open_files(&self) -> Vec<(&PathBuf, CodeObject)> {
        let open = |file| Some((file, CodeObject::open(file, self.arch).inspect_err(report).ok()?));
        let objects: Vec<_> = self.files.iter().filter_map(open).collect();
        for (file, object) in
            objects.iter().filter(|(_, it)| self.arch.is_some_and(|arch| arch != it.target()))
        {
            output::warn(format_args!("{} is for {}, so --arch is ignored", file.display(), object.target()));
        }
        objects
    }

    fn listings<'a>(&self, objects: &'a [(&PathBuf, CodeObject)]) -> anyhow::Result<Vec<Listing<'a>>> {
        let limit =
            if self.list && self.format == TableFormat::Json { Some(0) } else { output::row_limit(self.top) };
        let all = objects.iter().map(|(file, object)| {
            Listing::new(file, object, Disassembler::new(object.target())).top(limit.unwrap_or(usize::MAX))
        });
        let Some(pattern) = self.kernel.as_deref().map(KernelPattern::new) else { return Ok(all.collect()) };
        let chosen = all.map(|listing| listing.only(|name| pattern.matches(name)));
        let listings: Vec<_> = chosen.filter(|listing| !listing.is_empty()).collect();
        if listings.is_empty() {
            return Err(anyhow!("no function matches `{pattern}`")).advise("--list shows the functions");
        }
        Ok(listings)
    }

    fn print(&self, listings: &[Listing]) -> anyhow::Result<()> {
        if !self.list && !listings.iter().all(Listing::has_operands) {
            output::note(
                "operands are shown as raw dwords: no comgr or libLLVM that knows this GPU was loaded",
            );
            output::help(format_args!(
                "install LLVM 22, or set {LIBRARY_VARIABLE} to the path of such a library"
            ));
        }
        output::print(|out, style| match self.format {
            TableFormat::Table if self.list => listing::write_functions(out, listings, style),
            TableFormat::Table => listing::write_text(out, listings, style),
            TableFormat::Json => listing::write_json(out, listings),
            TableFormat::Csv => listing::write_csv(out, listings),
        })
    }
}

fn report(error: &OpenError) {
    output::error(error);
    output::help(match error.cause {
        _ if error.cause.needs_target() => "name the GPU with --arch gfxNNN",
        Error::Io(_) => "give the path of a readable code object file",
        Error::NotForGpu { .. } => {
            "for a host program, extract its GPU code first: llvm-objdump --offloading FILE"
        }
        Error::CutOff { .. } | Error::Empty => "copy the file again from where it was made",
        _ => "give an AMD GPU code object, such as a .hsaco file or one of rocprofv3's .out files",
    });
}
