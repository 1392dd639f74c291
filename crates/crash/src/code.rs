//! The code that waves were running: their code objects, functions and source lines.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use wavetap_codeobj::{CodeObject, Function};
use wavetap_core::{GpuAddress, Target};
use wavetap_dbgapi::{CodeLocation, Core, LoadedCode, Memory};
use wavetap_disasm::Disassembler;
use wavetap_isa::{Instruction, MAX_INSTRUCTION_SIZE, instructions};

use super::{CodeLine, Options, SourceFrame};

const LARGEST_CODE_OBJECT: u64 = 2 << 30;
const LARGEST_FUNCTION: u64 = 8 << 20;
const LARGEST_SOURCE_FILE: u64 = 16 << 20;
/// How much to decode beyond the PC when no symbol tells where the function ends.
const UNNAMED_TAIL: u64 = 4096;

/// The instructions of the function that a PC is in, as far as they can be found.
pub(super) struct Listing {
    pub target: Target,
    pub start: GpuAddress,
    pub name: Option<String>,
    pub is_kernel: bool,
    /// Tells apart the functions that share a name.
    pub fingerprint: u64,
    /// Each instruction with its offset; `None` for a dword that is none.
    pub instructions: Vec<(u32, Option<Instruction>)>,
    bytes: Vec<u8>,
    origin: Option<Origin>,
}

/// A code object and what is added to its addresses.
#[derive(Clone)]
pub(super) struct Origin {
    pub object: Rc<CodeObject>,
    bias: u64,
}

impl Origin {
    pub fn function_at(&self, address: GpuAddress) -> Option<&Function> {
        self.object.function_at(address.0.wrapping_sub(self.bias))
    }
}

impl Listing {
    /// The index of the instruction that starts at an address.
    pub fn index_of(&self, address: GpuAddress) -> Option<usize> {
        let offset = u32::try_from(address.0.checked_sub(self.start.0)?).ok()?;
        self.instructions.binary_search_by_key(&offset, |(offset, _)| *offset).ok()
    }

    pub fn address_of(&self, index: usize) -> GpuAddress {
        GpuAddress(self.start.0.wrapping_add(self.instructions[index].0.into()))
    }

    pub fn frames(&self, address: GpuAddress) -> Vec<wavetap_codeobj::Frame> {
        self.origin
            .as_ref()
            .map_or(Vec::new(), |origin| origin.object.frames(address.0.wrapping_sub(origin.bias)))
    }
}

/// The code of one process. Code objects are read when a wave first needs them.
pub(super) struct CodeMap<'a> {
    core: &'a Core,
    options: &'a Options,
    by_address: Vec<&'a LoadedCode>,
    objects: HashMap<u32, Option<Origin>>,
    listings: HashMap<GpuAddress, Rc<Listing>>,
    pub missing: Vec<String>,
    pub lacks_files: bool,
}

impl<'a> CodeMap<'a> {
    pub fn new(core: &'a Core, loaded: &'a [LoadedCode], options: &'a Options) -> Self {
        let mut by_address: Vec<_> = loaded.iter().collect();
        by_address.sort_by_key(|code| code.load_address);
        Self {
            core,
            options,
            by_address,
            objects: HashMap::new(),
            listings: HashMap::new(),
            missing: Vec::new(),
            lacks_files: false,
        }
    }

    /// The code object that is loaded closest below an address.
    pub fn origin(&mut self, address: GpuAddress) -> Option<Origin> {
        let code = *self.by_address[..self.by_address.partition_point(|code| code.load_address <= address)]
            .last()?;
        if !self.objects.contains_key(&code.id) {
            let origin = self.load(code).map_err(|why| self.missing.push(format!("{}: {why}", code.uri)));
            self.lacks_files |= origin.is_err() && matches!(code.location(), Some(CodeLocation::File { .. }));
            self.objects.insert(code.id, origin.ok());
        }
        self.objects[&code.id].clone()
    }

    /// What was found broken in the code objects that were read. Ask last: line info is read as it is needed.
    pub fn damage(&self) -> Vec<String> {
        let objects = self
            .by_address
            .iter()
            .filter_map(|code| Some((code, &self.objects.get(&code.id)?.as_ref()?.object)));
        let damage = objects.flat_map(|(code, object)| {
            let found = [object.metadata_damage(), object.line_info_damage()].into_iter().flatten();
            found.map(|damage| format!("{}: {damage}", code.uri))
        });
        damage.collect()
    }

    /// Without a symbol, decoding starts at the kernel's `entry` if that leads to the PC, or else at the PC.
    pub fn listing(&mut self, target: Target, pc: GpuAddress, entry: Option<GpuAddress>) -> Rc<Listing> {
        let origin = self.origin(pc);
        let named = origin.as_ref().and_then(|origin| {
            let function = origin.function_at(pc)?;
            let start = GpuAddress(function.address.wrapping_add(origin.bias));
            Some((start, function.size, Some(function.demangled().into_owned())))
        });
        let unnamed = entry
            .and_then(|entry| Some((entry, pc.0.checked_sub(entry.0)?.saturating_add(UNNAMED_TAIL), None)));
        for (start, size, name) in
            named.into_iter().chain(unnamed).filter(|(_, size, _)| *size <= LARGEST_FUNCTION)
        {
            let known = self.listings.get(&start).filter(|known| known.index_of(pc).is_some()).cloned();
            let listing =
                known.unwrap_or_else(|| Rc::new(self.decode(target, start, size, name, origin.clone())));
            if listing.index_of(pc).is_some() {
                self.listings.insert(start, listing.clone());
                return listing;
            }
        }
        tracing::debug!("no function or kernel leads to {pc}, so decoding starts there");
        Rc::new(self.decode(target, pc, 4 * MAX_INSTRUCTION_SIZE as u64, None, origin))
    }

    fn decode(
        &self,
        target: Target,
        start: GpuAddress,
        size: u64,
        name: Option<String>,
        origin: Option<Origin>,
    ) -> Listing {
        let mut bytes = vec![0; size as usize];
        let in_core = self.core.read_some(start, &mut bytes);
        bytes.truncate(in_core);
        let in_file =
            origin.as_ref().and_then(|origin| origin.object.code_at(start.0.wrapping_sub(origin.bias)));
        if let Some(code) = in_file.filter(|_| (in_core as u64) < size) {
            bytes = code[..code.len().min(size as usize)].to_vec();
        }
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let instructions =
            instructions(target, &bytes).map(|(offset, decoded)| (offset as u32, decoded.ok())).collect();
        let function = origin.as_ref().and_then(|origin| origin.function_at(start));
        let is_kernel = function.is_some_and(|function| function.is_kernel);
        Listing { target, start, name, is_kernel, fingerprint: hasher.finish(), instructions, bytes, origin }
    }

    fn load(&self, code: &LoadedCode) -> Result<Origin, String> {
        let parse = |bytes: Vec<u8>| {
            let object = CodeObject::parse(bytes, None).map_err(|error| error.to_string())?;
            Ok(Origin { object: Rc::new(object), bias: code.load_address.0 })
        };
        match code.location() {
            Some(CodeLocation::Memory(region)) if region.size <= LARGEST_CODE_OBJECT => {
                parse(self.core.bytes(region).ok_or("its bytes are not in the core")?.into_owned())
            }
            Some(CodeLocation::File { path, offset, size }) => {
                let mut why = "the file is not on this machine".to_owned();
                for path in self.places_of(&path).filter(|path| path.is_file()) {
                    tracing::debug!("looking for {} in {}", code.uri, path.display());
                    match read_part(&path, offset, size).map_err(|error| error.to_string()).and_then(parse) {
                        Ok(origin) if self.is_what_ran(&origin) => return Ok(origin),
                        Ok(_) => why = format!("{} holds other code than the process had", path.display()),
                        Err(error) => why = format!("{}: {error}", path.display()),
                    }
                }
                Err(why)
            }
            _ => Err("expected a file:// or memory:// URI of at most 2 GiB".to_owned()),
        }
    }

    fn places_of(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        let beside_core = self.core.files().filter_map(|(file, _)| file.parent());
        let folders = self.options.code_folders.iter().map(PathBuf::as_path).chain(beside_core);
        [path.to_owned()]
            .into_iter()
            .chain(folders.filter_map(move |folder| Some(folder.join(path.file_name()?))))
    }

    /// A program that was rebuilt since would give wrong source lines.
    fn is_what_ran(&self, origin: &Origin) -> bool {
        origin.object.code_sections().all(|section| {
            let mut loaded = vec![0; section.bytes.len()];
            let size =
                self.core.read_some(GpuAddress(section.address.wrapping_add(origin.bias)), &mut loaded);
            loaded[..size] == section.bytes[..size]
        })
    }
}

fn read_part(path: &Path, offset: u64, size: Option<u64>) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::new();
    file.take(size.unwrap_or(u64::MAX).min(LARGEST_CODE_OBJECT)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Turns places in listings into text.
pub(super) struct Printer {
    mnemonics_only: bool,
    disassemblers: HashMap<Target, Disassembler>,
    sources: HashMap<String, Vec<String>>,
}

impl Printer {
    pub fn new(options: &Options) -> Self {
        Self {
            mnemonics_only: options.mnemonics_only,
            disassemblers: HashMap::new(),
            sources: HashMap::new(),
        }
    }

    pub fn line(&mut self, listing: &Listing, index: usize) -> CodeLine {
        let (offset, instruction) = listing.instructions[index];
        let bytes = &listing.bytes[offset as usize..];
        let text = match instruction.filter(Instruction::is_known) {
            Some(instruction) if self.mnemonics_only => instruction.mnemonic().to_owned(),
            Some(instruction) => {
                let target = listing.target;
                let disassembler =
                    self.disassemblers.entry(target).or_insert_with(|| Disassembler::new(target));
                disassembler.text(&bytes[..instruction.size()])
            }
            None => format!(".long {:#010x}", bytes.first_chunk().copied().map_or(0, u32::from_le_bytes)),
        };
        let address = listing.address_of(index);
        CodeLine { address, text, line: listing.frames(address).first().and_then(|frame| frame.line) }
    }

    /// Why the library that was asked for did not print the lines so far.
    pub fn problem(&self) -> Option<String> {
        self.disassemblers.values().filter_map(|it| Some(it.problem()?.to_string())).min()
    }

    pub fn source(&mut self, listing: &Listing, address: GpuAddress) -> Vec<SourceFrame> {
        let frames = listing.frames(address).into_iter();
        frames
            .map(|frame| SourceFrame {
                text: frame.file.as_deref().zip(frame.line).and_then(|(file, line)| self.text_of(file, line)),
                function: frame.function,
                file: frame.file,
                line: frame.line,
            })
            .collect()
    }

    fn text_of(&mut self, file: &str, line: u32) -> Option<String> {
        let lines = self.sources.entry(file.to_owned()).or_insert_with(|| {
            let is_source = fs::metadata(file)
                .is_ok_and(|it| it.is_file() && (1..LARGEST_SOURCE_FILE).contains(&it.len()));
            let text = is_source.then(|| fs::read_to_string(file).ok()).flatten().unwrap_or_default();
            text.lines().map(|line| line.trim().replace('\t', " ")).collect()
        });
        lines.get(line.checked_sub(1)? as usize).cloned()
    }
}
