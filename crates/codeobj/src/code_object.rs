use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use wavetap_core::Target;

use crate::elf::Elf;
use crate::lines::Lines;
use crate::metadata::Metadata;
use crate::{Container, Damage, Error, Frame, Function, KernelMetadata, OpenError, functions};

pub(crate) type Source = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Compiled GPU code. It can be shared between threads.
pub struct CodeObject {
    source: Source,
    /// The part of the source that is the ELF file.
    extent: Range<usize>,
    elf: Elf,
    target: Target,
    functions: OnceLock<Vec<Function>>,
    metadata: OnceLock<Metadata>,
    lines: OnceLock<Result<Option<Lines>, Damage>>,
}

/// A run of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CodeSection<'a> {
    /// The address of its first byte.
    pub address: u64,
    /// Its bytes.
    pub bytes: &'a [u8],
}

impl CodeObject {
    /// Takes a code object's bytes: a `Vec`, a static slice or a mapping.
    ///
    /// `fallback` is the GPU to assume if the object names none that we know. It also picks from a
    /// [`Container`], which must have just one object for that GPU.
    pub fn parse(
        source: impl AsRef<[u8]> + Send + Sync + 'static,
        fallback: Option<Target>,
    ) -> Result<Self, Error> {
        Container::parse(source)?.only_object(fallback)
    }

    pub(crate) fn within(
        source: Source,
        extent: Range<usize>,
        fallback: Option<Target>,
    ) -> Result<Self, Error> {
        let elf = Elf::parse(&(*source).as_ref()[extent.clone()])?;
        Ok(Self {
            target: elf.target(fallback)?,
            source,
            extent,
            elf,
            functions: OnceLock::new(),
            metadata: OnceLock::new(),
            lines: OnceLock::new(),
        })
    }

    /// Reads a file, which may be compressed with gzip or zstd, and [parses](Self::parse) it.
    pub fn open(path: impl AsRef<Path>, fallback: Option<Target>) -> Result<Self, OpenError> {
        let path = path.as_ref();
        Container::open(path)?
            .only_object(fallback)
            .map_err(|cause| OpenError { path: path.to_owned(), cause })
    }

    /// The GPU that it was compiled for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The whole ELF file.
    pub fn bytes(&self) -> &[u8] {
        (*self.source).as_ref().get(self.extent.clone()).unwrap_or_default()
    }

    /// How many bytes it spans once loaded, from its load address on.
    pub fn loaded_size(&self) -> u64 {
        let loaded =
            self.elf.sections.iter().filter(|it| it.is_code() || it.has_flag(object::elf::SHF_ALLOC));
        loaded.filter_map(|section| section.end()).max().unwrap_or(0)
    }

    /// Its executable sections.
    pub fn code_sections(&self) -> impl Iterator<Item = CodeSection<'_>> {
        let code = self.elf.sections.iter().filter(|section| section.is_code());
        code.map(|section| CodeSection { address: section.address, bytes: section.bytes(self.bytes()) })
    }

    /// The code from `address` to the end of its section.
    pub fn code_at(&self, address: u64) -> Option<&[u8]> {
        self.code_sections().find_map(|section| {
            let offset = usize::try_from(address.checked_sub(section.address)?).ok()?;
            section.bytes.get(offset..).filter(|rest| !rest.is_empty())
        })
    }

    /// Its kernels and device functions, by address. A hand-packed object has none.
    pub fn functions(&self) -> &[Function] {
        self.functions.get_or_init(|| functions::read(&self.elf, self.bytes()))
    }

    /// The functions that can be dispatched.
    pub fn kernels(&self) -> impl Iterator<Item = &Function> {
        self.functions().iter().filter(|function| function.is_kernel)
    }

    /// The function that holds `address`.
    pub fn function_at(&self, address: u64) -> Option<&Function> {
        let functions = self.functions();
        let nearest =
            functions[..functions.partition_point(|function| function.address <= address)].last()?;
        nearest.addresses().contains(&address).then_some(nearest)
    }

    /// What the compiler recorded of the kernel with this [`Function::name`].
    pub fn kernel_metadata(&self, name: &str) -> Option<&KernelMetadata> {
        self.metadata().kernels.get(name)
    }

    /// What is wrong with the metadata, some or all of which is then missing.
    pub fn metadata_damage(&self) -> Option<Damage> {
        self.metadata().damage.clone()
    }

    /// The hash by which a graphics driver's loader knows a PAL object.
    pub fn pipeline_hash(&self) -> Option<[u64; 2]> {
        self.metadata().pipeline_hash
    }

    /// Whether it has the DWARF sections that [`frames`](Self::frames) needs. They are not parsed.
    pub fn has_line_info(&self) -> bool {
        Lines::are_present(&self.elf, self.bytes())
    }

    /// The source of the instruction at `address`: its own line first, then each call that was inlined.
    ///
    /// It is empty where DWARF is missing or [damaged](Self::line_info_damage).
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        match self.lines.get_or_init(|| Lines::load(&self.elf, self.bytes())) {
            Ok(Some(lines)) => lines.frames(address),
            Ok(None) | Err(_) => Vec::new(),
        }
    }

    /// The first fault in the DWARF that [`frames`](Self::frames) has met so far.
    pub fn line_info_damage(&self) -> Option<Damage> {
        match self.lines.get()? {
            Ok(lines) => lines.as_ref()?.damage(),
            Err(damage) => Some(damage.clone()),
        }
    }

    fn metadata(&self) -> &Metadata {
        self.metadata.get_or_init(|| Metadata::read(&self.elf, self.bytes()))
    }
}

impl fmt::Debug for CodeObject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("CodeObject");
        fields.field("target", &self.target).field("size", &self.extent.len()).finish_non_exhaustive()
    }
}
