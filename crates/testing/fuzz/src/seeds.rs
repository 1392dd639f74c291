//! First inputs, from the project's samples and from the corpus where it is restored.

use std::fs;
use std::path::Path;

use wavetap_testkit::{cases, read};

use crate::folder;

/// Short inputs run often, and a cut trace is still a trace.
const TRACE_BYTES: usize = 1500;

/// Fills `fuzz/corpus/TARGET`, unless an earlier run has.
pub fn plant<I: IntoIterator<Item = Vec<u8>>>(target: &str, seeds: impl FnOnce() -> I) {
    // Coverage is only repeatable on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    if fs::read_dir(&corpus).unwrap().next().is_none() {
        for (number, seed) in seeds().into_iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

/// The start of the demo's trace, and of two traces of each corpus case.
pub fn traces() -> impl Iterator<Item = Vec<u8>> {
    let paths = cases("").into_iter().flat_map(|case| {
        let wanted = if case.name.starts_with("synthetic") { usize::MAX } else { 2 };
        case.traces.into_iter().take(wanted).map(move |name| case.folder.join(name))
    });
    paths.map(read).chain([wavetap_demo::trace()]).map(shortened)
}

/// The start of a trace.
pub fn shortened(mut trace: Vec<u8>) -> Vec<u8> {
    trace.truncate(TRACE_BYTES);
    trace
}

/// The demo's capture, with a short trace.
pub fn demo_capture() -> Vec<u8> {
    let trace = shortened(wavetap_demo::trace());
    folder::pack([
        ("1_code_object_id_1.out", wavetap_demo::CODE_OBJECT),
        ("1_1_shader_engine_0_1.att", &trace),
    ])
}

/// The demo's capture with code that no name ties to it, so that it must be searched for.
pub fn demo_with_spare_code() -> Vec<u8> {
    let trace = shortened(wavetap_demo::trace());
    folder::pack([("gemm.hsaco", &bundle(wavetap_demo::CODE_OBJECT)), ("se0.att", &trace)])
}

/// An offload bundle of one code object for gfx942.
pub fn bundle(object: &[u8]) -> Vec<u8> {
    const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
    const ID: &[u8] = b"hipv4-amdgcn-amd-amdhsa--gfx942";
    let start = MAGIC.len() + size_of::<[u64; 4]>() + ID.len();
    let index = [1, start, object.len(), ID.len()].map(|number| (number as u64).to_le_bytes());
    [MAGIC, index.as_flattened(), ID, object].concat()
}

/// A zstd frame that stores fewer than 128 KiB as they are, so that a change to it is a change to them.
pub fn stored_zstd(bytes: &[u8]) -> Vec<u8> {
    let size = bytes.len() as u32;
    let last_raw_block = (size << 3 | 1).to_le_bytes();
    [&b"\x28\xb5\x2f\xfd\xa0"[..], &size.to_le_bytes(), &last_raw_block[..3], bytes].concat()
}

/// A folder for each trace of the synthetic tours, which cover every family and record.
pub fn tours() -> impl Iterator<Item = Vec<u8>> {
    cases("synthetic").into_iter().filter(|case| case.name.ends_with("tour")).flat_map(|case| {
        let code = case.code_objects.iter().filter_map(|code| {
            Some((format!("1_code_object_id_{}.out", code.id?), read(case.folder.join(&code.file))))
        });
        let code = folder::pack(code);
        let trace =
            |name| folder::pack([("1_1_shader_engine_0_1.att", shortened(read(case.folder.join(name))))]);
        Vec::from_iter(case.traces.iter().map(|name| [code.clone(), trace(name)].concat()))
    })
}

/// The `ui_output_*` directory of a capture.
pub fn decoded(capture: &[u8]) -> Vec<u8> {
    let (input, output) = (folder::unpack(capture), tempfile::tempdir().unwrap());
    let capture = wavetap::open(input).unwrap();
    let exported = wavetap::report::export::write_rocprof(&capture.dispatches, output.path(), false).unwrap();
    let files = folder::files_in(exported.paths.iter().find(|path| path.is_dir()).unwrap());
    let is_wanted =
        |name: &str| !name.starts_with("wstates") && (!name.contains("_wv") || name.contains("_sl0_wv0"));
    folder::pack(files.into_iter().filter(|(name, _)| is_wanted(name)))
}
