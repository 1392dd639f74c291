//! Dataflow on the kernels that real compilers made.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use wavetap_codeobj::CodeObject;
use wavetap_core::{Generation, Pc};
use wavetap_isa::flow::{Code, Dataflow, Graph, Loosest, Node, register_use_of_text};
use wavetap_isa::{Class, Instruction, instructions};

/// Of the libraries with hundreds of kernels, these stand for the rest.
const MOST_KERNELS_OF_AN_OBJECT: usize = 40;

struct Kernel {
    name: String,
    generation: Generation,
    lanes: u32,
    code: BTreeMap<Pc, Instruction>,
}

/// The kernels of the corpus and of the debugger's reference data that name a compiler, each once.
fn kernels() -> Vec<Kernel> {
    let cases = wavetap_testkit::cases("gfx");
    let Some(reference) = wavetap_testkit::shared("reference/dbgapi/kernels").filter(|_| !cases.is_empty())
    else {
        return Vec::new();
    };
    let in_cases =
        cases.iter().flat_map(|case| case.code_objects.iter().map(|code| case.folder.join(&code.file)));
    let in_reference = fs::read_dir(reference).unwrap().map(|entry| entry.unwrap().path());
    let (mut kernels, mut seen) = (Vec::new(), BTreeSet::new());
    for path in in_cases.chain(in_reference) {
        let Ok(object) = CodeObject::open(&path, None) else { continue };
        let has = |text: &[u8]| object.bytes().windows(text.len()).any(|bytes| bytes == text);
        if !seen.insert(object.bytes().to_vec()) || !(has(b"clang version") || has(b"Linker: ")) {
            continue;
        }
        for function in object.kernels().take(MOST_KERNELS_OF_AN_OBJECT) {
            let Some(metadata) = object.kernel_metadata(&function.name) else { continue };
            let bytes = &object.code_at(function.address).unwrap()[..function.size as usize];
            let decoded = instructions(object.target(), bytes);
            kernels.push(Kernel {
                name: format!("{} of {}", function.name, path.display()),
                generation: object.target().generation(),
                lanes: metadata.wave_size,
                code: decoded
                    .filter_map(|(at, it)| Some((Pc::new(1, function.address + at as u64), it.ok()?)))
                    .collect(),
            });
        }
    }
    kernels
}

/// The least that a test must see: of the whole corpus, or of the reference data where code objects were skipped.
fn least(of_all: usize, of_reference: usize) -> usize {
    let has_all_code =
        wavetap_testkit::cases("gfx").len() == wavetap_testkit::cases_with_or_without_code("gfx").len();
    if has_all_code { of_all } else { of_reference }
}

#[test]
fn a_compilers_waits_are_never_looser_than_ours_and_mostly_equal() {
    let (mut tally, mut looser) = (BTreeMap::<_, usize>::new(), Vec::new());
    let kernels = kernels();
    for Kernel { name, generation, lanes, code } in &kernels {
        let graph = Graph::of_listing(code.iter().map(|(&pc, instruction)| (pc, Node::of(instruction, pc))));
        let dataflow =
            Dataflow::new(Arc::new(graph), *generation, *lanes, |pc| Some(Code::Encoded(code[&pc])));
        for (&pc, _) in code.iter().filter(|(_, instruction)| instruction.class() == Class::Wait) {
            for need in dataflow.wait_needs(pc) {
                let kind = match need.loosest {
                    Loosest::Count { count, .. } if count < need.written => {
                        looser.push(format!("{name} at {pc}: {need:?}"));
                        "looser"
                    }
                    Loosest::Count { count, .. } if count == need.written => "equal",
                    Loosest::Count { .. } => "stricter",
                    Loosest::Unneeded => "unneeded",
                    Loosest::IntoLds => "into LDS",
                    _ => "unknown",
                };
                *tally.entry(kind).or_default() += 1;
            }
        }
    }
    if kernels.is_empty() {
        return;
    }
    println!("{} kernels: {tally:?}", kernels.len());
    assert!(looser.is_empty(), "{looser:#?}");
    let all: usize = tally.values().sum();
    assert!(all > least(1500, 100) && tally["equal"] * 100 > all * 95, "{tally:?}");
}

#[test]
fn text_gives_the_registers_that_bytes_give() {
    let (mut compared, mut differences) = (BTreeSet::new(), BTreeMap::new());
    let kernels = kernels();
    // Text shows the masks of the usual wave size.
    for Kernel { generation, lanes, code, .. } in
        kernels.iter().filter(|it| it.lanes == it.generation.usual_wave_size())
    {
        for instruction in
            code.values().filter(|it| it.is_known() && compared.insert((*generation, *lanes, it.words())))
        {
            let text = instruction.text().unwrap().to_string();
            let (of_text, of_bytes) =
                (register_use_of_text(*generation, &text, *lanes), instruction.register_use(*lanes));
            if of_text != of_bytes {
                differences.insert(
                    (generation, instruction.mnemonic()),
                    format!("{text}: {of_text:?}, not {of_bytes:?}"),
                );
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(
        kernels.is_empty() || compared.len() > least(10_000, 500),
        "only {} instructions",
        compared.len()
    );
}
