//! A code object, as `wavetap disasm` shows it.
#![no_main]

use std::io;
use std::path::Path;

use libfuzzer_sys::fuzz_target;
use wavetap::codeobj::CodeObject;
use wavetap::disasm::Disassembler;
use wavetap::report::Style;
use wavetap::report::listing::{self, Listing};
use wavetap_corekit::{CHIPS, Process};
use wavetap_fuzz::{seeds, terminal::show};
use wavetap_testkit::{cases, read};

const SEED_BYTES: usize = 12_000;

fn objects() -> impl Iterator<Item = Vec<u8>> {
    let own =
        CHIPS.into_iter().map(|chip| Process::new(chip).code_object()).chain([wavetap_demo::CODE_OBJECT]);
    let real = cases("")
        .into_iter()
        .filter_map(|case| Some(read(case.folder.join(&case.code_objects.first()?.file))));
    own.map(Vec::from).chain(real.filter(|bytes| bytes.len() <= SEED_BYTES))
}

fuzz_target!(init: seeds::plant("code_object", objects), |bytes: &[u8]| {
    let Ok(object) = CodeObject::parse(bytes.to_vec(), "gfx1100".parse().ok()) else { return };
    object.pipeline_hash();
    object.loaded_size();
    let listings = [Listing::new(Path::new("code"), &object, Disassembler::new(object.target())).top(24)];
    show(|out| listing::write_functions(out, &listings, Style::PLAIN));
    show(|out| listing::write_text(out, &listings, Style::PLAIN));
    listing::write_json(&mut io::sink(), &listings).unwrap();
});
