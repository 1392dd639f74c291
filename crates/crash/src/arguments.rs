//! The arguments of a dispatch.

use wavetap_codeobj::Function;
use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Core, Dispatch, KernelDescriptor, Memory};

use super::Argument;
use super::addresses::accessible_mapping;
use super::code::Origin;

/// More than a kernel's arguments can take.
const LARGEST_ARGUMENT: u32 = 4096;
const MOST_UNNAMED_WORDS: u32 = 8;

pub(super) fn read(
    core: &Core,
    dispatch: &Dispatch,
    origin: Option<&Origin>,
    kernel: Option<&Function>,
) -> Vec<Argument> {
    let reader = Reader { core, start: dispatch.packet.kernarg_address };
    let described = origin.zip(kernel).and_then(|(origin, kernel)| {
        Some((origin.object.kernel_metadata(&kernel.name)?, parameter_types(&kernel.demangled())))
    });
    let Some((metadata, types)) = described else {
        let descriptor = KernelDescriptor::read(core, dispatch.packet.kernel_descriptor_address);
        let words = descriptor.map_or(0, |descriptor| descriptor.kernarg_size / 8).min(MOST_UNNAMED_WORDS);
        return (0..words).map(|word| reader.unnamed(word * 8)).collect();
    };
    let declared: Vec<_> =
        metadata.arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_")).collect();
    let types = Some(types).filter(|types| types.len() == declared.len()).unwrap_or_default();
    let arguments = declared.into_iter().enumerate().map(|(index, argument)| Argument {
        name: argument.name.clone().unwrap_or_else(|| format!("arg{index}")),
        type_name: argument.type_name.clone().or_else(|| types.get(index).cloned()),
        ..reader.read(argument.offset, argument.size, argument.kind == "global_buffer")
    });
    arguments.collect()
}

struct Reader<'a> {
    core: &'a Core,
    start: GpuAddress,
}

impl Reader<'_> {
    fn read(&self, offset: u32, size: u32, is_pointer: bool) -> Argument {
        let mut bytes = vec![0; size.min(LARGEST_ARGUMENT) as usize];
        let address = GpuAddress(self.start.0.wrapping_add(offset.into()));
        let bytes = self.core.read(address, &mut bytes).ok().map(|()| bytes);
        let word = bytes.as_deref().filter(|_| is_pointer).and_then(|bytes| bytes.try_into().ok());
        let pointer = word.map(|word| GpuAddress(u64::from_le_bytes(word)));
        let mapped_bytes = pointer.and_then(|pointer| match accessible_mapping(self.core, pointer) {
            Some(mapping) => Some(mapping.region.end().0 - pointer.0),
            None => self.core.is_unmapped(pointer).then_some(0),
        });
        Argument { name: format!("+{offset}"), type_name: None, bytes, pointer, mapped_bytes }
    }

    /// Without metadata, a word is taken for a pointer if it points at memory.
    fn unnamed(&self, offset: u32) -> Argument {
        let as_pointer = self.read(offset, 8, true);
        if as_pointer.mapped_bytes > Some(0) { as_pointer } else { self.read(offset, 8, false) }
    }
}

/// The parameter types in a demangled name such as `scale<2>(float*, Pair<int, int>)`.
fn parameter_types(signature: &str) -> Vec<String> {
    let Some(inner) = signature.strip_suffix(')') else { return Vec::new() };
    let (mut types, mut depth, mut end) = (Vec::new(), 0, inner.len());
    for (index, character) in inner.char_indices().rev() {
        match character {
            ',' | '(' if depth == 0 => {
                types.push(inner[index + 1..end].trim().to_owned());
                end = index;
                if character == '(' {
                    break;
                }
            }
            ')' | '>' => depth += 1,
            '(' | '<' => depth -= 1,
            _ => {}
        }
    }
    types.reverse();
    types
}

#[cfg(test)]
mod tests {
    use super::parameter_types;

    #[test]
    fn commas_inside_types_do_not_split_them() {
        let signature = "void (anonymous namespace)::f<1, 2>(P<int, int>, void (*)(int, int), float*)";
        assert_eq!(parameter_types(signature), ["P<int, int>", "void (*)(int, int)", "float*"]);
        assert!(parameter_types("plain_c_kernel").is_empty());
    }
}
