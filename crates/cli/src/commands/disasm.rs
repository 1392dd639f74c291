//! The code of a code object.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::anyhow;
use wavetap::codeobj::{CodeObject, Container, Error, OpenError};
use wavetap::core::{Target, printable};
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
    /// Code objects: .hsaco, .co or rocprofv3's .out files, offload bundles, or host programs and libraries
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
        // A file that cannot be opened is reported, and the others are still shown.
        let (mut objects, mut status) = (Vec::new(), ExitCode::SUCCESS);
        for file in &arguments.files {
            match arguments.open(file) {
                Ok(found) => objects.extend(found.into_iter().map(|object| (file, object))),
                Err(error) => {
                    report(file, &error);
                    status = ExitCode::FAILURE;
                }
            }
        }
        if !objects.is_empty() {
            arguments.print(&arguments.listings(&objects)?)?;
        }
        for (file, object) in &objects {
            for damage in [object.metadata_damage(), object.line_info_damage()].into_iter().flatten() {
                output::warn(format_args!("{}: {damage}", file.display()));
            }
        }
        Ok(status)
    }
}

impl Arguments {
    /// The file's code objects for one GPU. A host program has one for each of its source files.
    fn open(&self, file: &Path) -> Result<Vec<CodeObject>, Error> {
        let object = match CodeObject::open(file, self.arch) {
            Err(OpenError { cause: Error::SeveralObjects { .. }, .. }) => {
                let container = Container::open(file).map_err(|error| error.cause)?;
                let is_for_other =
                    |object: &CodeObject| self.arch.is_some_and(|arch| arch != object.target());
                return container
                    .objects(self.arch)
                    .filter(|it| !it.as_ref().is_ok_and(is_for_other))
                    .collect();
            }
            opened => opened.map_err(|error| error.cause)?,
        };
        if self.arch.is_some_and(|arch| arch != object.target()) {
            output::warn(format_args!("{} is for {}, so --arch is ignored", file.display(), object.target()));
        }
        Ok(vec![object])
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
        if !self.list {
            let problems = listings.iter().filter_map(|listing| listing.disassembler().problem());
            BTreeSet::from_iter(problems.map(ToString::to_string)).into_iter().for_each(output::warn);
            if !listings.iter().all(Listing::has_operands) {
                output::note(format_args!(
                    "operands are shown as raw dwords, as {LIBRARY_VARIABLE} is `none`"
                ));
            }
        }
        output::print(|out, style| match self.format {
            TableFormat::Table => {
                let is_cut = if self.list {
                    listing::write_functions(out, listings, style)?;
                    listings.iter().any(Listing::omits_functions)
                } else {
                    listing::write_text(out, listings, style)?;
                    listings.iter().any(Listing::omits_instructions)
                };
                if is_cut { output::hint(out, style, "--top 0 shows all") } else { Ok(()) }
            }
            TableFormat::Json => listing::write_json(out, listings),
            TableFormat::Csv => listing::write_csv(out, listings),
        })
    }
}

fn report(file: &Path, error: &Error) {
    output::error(format_args!("{}: {error}", printable(&file.to_string_lossy())));
    output::help(if error.needs_target() { "name the GPU with --arch gfxNNN" } else { error.advice() });
}
