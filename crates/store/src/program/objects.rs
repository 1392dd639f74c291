use std::collections::BTreeMap;
use std::sync::Arc;

use wavetap_codeobj::{CodeObject, Frame, KernelMetadata};
use wavetap_core::{Generation, GpuAddress, Pc, Target};
use wavetap_decode::Line;
use wavetap_isa::Instruction;

use super::files::{CodeFile, Opened};
use super::{Function, Operation, demangled};
use crate::Extent;
use crate::dispatch::Role;

/// The code objects of one dispatch.
#[derive(Clone, Debug)]
pub(crate) struct Objects {
    pub generation: Generation,
    pub by_id: BTreeMap<u64, Arc<CodeFile>>,
    /// By load address, for PCs that no load marker covers.
    pub by_address: BTreeMap<GpuAddress, Arc<CodeFile>>,
}

impl Objects {
    pub fn insert(&mut self, role: Role, file: Arc<CodeFile>) {
        match role {
            Role::Id(id) => self.by_id.insert(id, file),
            Role::LoadedAt(address) => self.by_address.insert(address, file),
        };
    }

    /// The file that should hold `pc`, and the ELF address there.
    pub fn file(&self, pc: Pc) -> Option<(&CodeFile, u64)> {
        if pc.code_object != 0 {
            return self.by_id.get(&pc.code_object).map(|file| (&**file, pc.address));
        }
        let (load_address, file) = self.by_address.range(..=GpuAddress(pc.address)).next_back()?;
        Some((file, pc.address - load_address.0))
    }

    fn object(&self, pc: Pc) -> Option<(&CodeObject, u64)> {
        let (file, address) = self.file(pc)?;
        Some((&file.opened(self.generation).ok()?.object, address))
    }

    pub fn target(&self, pc: Pc) -> Option<Target> {
        self.object(pc).map(|(object, _)| object.target())
    }

    pub fn line(&self, pc: Pc) -> Option<Line> {
        let (object, address) = self.object(pc)?;
        Line::from_bytes(object.target(), object.code_at(address)?)
    }

    pub fn instruction(&self, pc: Pc) -> Option<Operation> {
        let (object, address) = self.object(pc)?;
        Some(operation(pc, wavetap_isa::decode(object.target(), object.code_at(address)?).ok()?))
    }

    pub fn instructions(&self, function: &Function) -> Vec<Operation> {
        let Some((object, address)) = self.object(function.start) else { return Vec::new() };
        wavetap_isa::instructions(object.target(), object.code_at(address).unwrap_or_default())
            .take_while(|&(offset, _)| (offset as u64) < function.size)
            .filter_map(|(offset, decoded)| {
                Some(operation(function.start.offset(offset as i64), decoded.ok()?))
            })
            .collect()
    }

    pub fn text(&self, pc: Pc) -> Option<String> {
        let (file, address) = self.file(pc)?;
        let Opened { object, disassembler } = file.opened(self.generation).ok()?;
        Some(disassembler.text(object.code_at(address)?))
    }

    pub fn prepare_text(&self) {
        let files = self.by_id.values().chain(self.by_address.values());
        if let Some(opened) = files.into_iter().find_map(|file| file.opened_so_far()) {
            opened.disassembler.library();
        }
    }

    pub fn function(&self, pc: Pc) -> Option<Function> {
        let (object, address) = self.object(pc)?;
        let function = object.function_at(address)?;
        Some(Function {
            start: pc.offset(function.address.wrapping_sub(address) as i64),
            size: function.size,
            symbol: function.name.to_owned(),
            name: demangled(&function.name),
        })
    }

    pub fn kernel(&self, pc: Pc) -> Option<&KernelMetadata> {
        let (object, address) = self.object(pc)?;
        object.kernel_metadata(&object.function_at(address)?.name)
    }

    /// What is wrong with the metadata of the code object at `pc`, and with its line info there.
    pub fn damage(&self, pc: Pc) -> Vec<(&Extent, String)> {
        let Some(((file, _), (object, address))) = self.file(pc).zip(self.object(pc)) else {
            return Vec::new();
        };
        object.frames(address);
        let faults = [object.metadata_damage(), object.line_info_damage()];
        faults.into_iter().flatten().map(|fault| (&file.extent, fault.to_string())).collect()
    }

    pub fn frames(&self, pc: Pc) -> Vec<Frame> {
        self.object(pc).map(|(object, address)| object.frames(address)).unwrap_or_default()
    }
}

fn operation(pc: Pc, instruction: Instruction) -> Operation {
    Operation {
        pc,
        size: instruction.size() as u64,
        mnemonic: instruction.mnemonic().into(),
        class: instruction.class(),
        access: instruction.access(),
        wait_counts: instruction.wait_counts(),
        branch_target: instruction.branch_target(pc.address).map(|address| Pc::new(pc.code_object, address)),
        encoded: Some(instruction),
    }
}
