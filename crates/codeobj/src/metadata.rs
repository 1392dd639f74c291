//! What the compiler says of each kernel, in the MessagePack note of HSA and PAL objects.

use std::collections::HashMap;

use object::LittleEndian as Le;
use object::elf::{FileHeader64, SHT_NOTE};
use object::read::elf::NoteIterator;
use serde::Deserialize;

use crate::Damage;
use crate::elf::{Elf, Section};

const NT_AMDGPU_METADATA: u32 = 32;
/// Real metadata nests five deep.
const MAX_DEPTH: usize = 32;

/// A kernel's resources and arguments. A number that the compiler left out is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct KernelMetadata {
    #[serde(rename = ".symbol", alias = ".entry_point")]
    symbol: String,
    /// Vector registers per lane. On MI200 and later this includes the accumulation registers.
    #[serde(rename = ".vgpr_count")]
    pub vgprs: u32,
    /// Accumulation registers per lane.
    #[serde(rename = ".agpr_count")]
    pub agprs: u32,
    /// Scalar registers per wave.
    #[serde(rename = ".sgpr_count")]
    pub sgprs: u32,
    /// Vector registers that were spilled.
    #[serde(rename = ".vgpr_spill_count")]
    pub vgpr_spills: u32,
    /// Scalar registers that were spilled.
    #[serde(rename = ".sgpr_spill_count")]
    pub sgpr_spills: u32,
    /// Bytes of LDS per workgroup, without what the launch adds.
    #[serde(rename = ".group_segment_fixed_size", alias = ".lds_size")]
    pub lds_bytes: u32,
    /// Bytes of scratch memory per lane, without a dynamic stack.
    #[serde(rename = ".private_segment_fixed_size", alias = ".scratch_memory_size")]
    pub scratch_bytes: u32,
    /// Whether it needs a stack of unknown size, for recursion or indirect calls.
    #[serde(rename = ".uses_dynamic_stack")]
    pub uses_dynamic_stack: bool,
    /// Lanes per wave: 32 or 64.
    #[serde(rename = ".wavefront_size")]
    pub wave_size: u32,
    /// The most threads that a workgroup may have.
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_workgroup_size: u32,
    /// The size of its argument block.
    #[serde(rename = ".kernarg_segment_size")]
    pub argument_bytes: u32,
    /// Its arguments, hidden ones included.
    #[serde(rename = ".args")]
    pub arguments: Vec<Argument>,
}

/// One argument of a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Argument {
    /// Its name in the source, which few compilers record.
    #[serde(rename = ".name")]
    pub name: Option<String>,
    /// Its type in the source, which few compilers record.
    #[serde(rename = ".type_name")]
    pub type_name: Option<String>,
    /// Where it starts in the argument block.
    #[serde(rename = ".offset")]
    pub offset: u32,
    /// Its length in bytes.
    #[serde(rename = ".size")]
    pub size: u32,
    /// Such as `by_value`, `global_buffer` or `hidden_block_count_x`.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Note {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelMetadata>,
    #[serde(rename = "amdpal.pipelines")]
    pipelines: Vec<Pipeline>,
}

#[derive(Deserialize)]
struct Pipeline {
    #[serde(default, rename = ".hardware_stages")]
    stages: HashMap<String, KernelMetadata>,
    #[serde(default, rename = ".internal_pipeline_hash")]
    hash: Option<[u64; 2]>,
}

/// What all the readable notes say.
#[derive(Default)]
pub(crate) struct Metadata {
    /// By the name of their function.
    pub kernels: HashMap<String, KernelMetadata>,
    pub pipeline_hash: Option<[u64; 2]>,
    /// The first fault.
    pub damage: Option<Damage>,
}

impl Metadata {
    pub fn read(elf: &Elf, file: &[u8]) -> Self {
        let mut metadata = Self::default();
        let section = elf.sections.iter().find(|section| section.kind == SHT_NOTE);
        if let Some(Err(error)) = section.map(|section| metadata.add_section(section, file)) {
            metadata.add_damage(error);
        }
        metadata
    }

    /// An object that was linked from several has a note for each.
    fn add_section(&mut self, section: &Section, file: &[u8]) -> Result<(), Box<dyn std::error::Error>> {
        let bytes = &file[section.whole_range(file, "its notes")?];
        let mut notes = NoteIterator::<FileHeader64<Le>>::new(Le, 4, bytes)?;
        while let Some(note) = notes.next()? {
            if note.n_type(Le) == NT_AMDGPU_METADATA {
                let mut reader = rmp_serde::Deserializer::from_read_ref(note.desc());
                reader.set_max_depth(MAX_DEPTH);
                match Note::deserialize(&mut reader) {
                    Ok(note) => self.add_note(note),
                    Err(error) => self.add_damage(error),
                }
            }
        }
        Ok(())
    }

    fn add_note(&mut self, note: Note) {
        self.pipeline_hash = self.pipeline_hash.or_else(|| note.pipelines.first()?.hash);
        let stages = note.pipelines.into_iter().flat_map(|pipeline| pipeline.stages.into_values());
        for kernel in note.kernels.into_iter().chain(stages) {
            let name = kernel.symbol.strip_suffix(".kd").unwrap_or(&kernel.symbol);
            self.kernels.insert(name.to_owned(), kernel);
        }
    }

    fn add_damage(&mut self, cause: impl ToString) {
        self.damage.get_or_insert_with(|| Damage::Metadata(cause.to_string()));
    }
}
