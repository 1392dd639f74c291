//! The real captures.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use serde_json::Value;
use wavetap_analyze::diff::diff;
use wavetap_analyze::explain::{Cause, Explanation, FindingKind, Resource, explain};
use wavetap_core::{GpuAddress, Pc};
use wavetap_decode::{Instruction, Listing, Sink, WavePiece};
use wavetap_store::{Capture, Dispatch, Options};
use wavetap_testkit::{Case, case, cases, read};

fn explain_case(case: &Case) -> Explanation {
    explain(&open_case(case))
}

fn open_case(case: &Case) -> Dispatch {
    let mut options = Options::default();
    options.arch = case.arch.parse().ok();
    for code in &case.code_objects {
        let file = case.folder.join(&code.file);
        options.code.extend(code.id.map(|id| (id, file.clone())));
        options.code_at.extend(code.load_address.map(|address| (GpuAddress(address), file)));
    }
    only_dispatch(&Vec::from_iter(case.traces.iter().map(|trace| case.folder.join(trace))), &options)
}

fn only_dispatch(paths: &[PathBuf], options: &Options) -> Dispatch {
    let mut capture = Capture::open(paths, options).unwrap();
    assert_eq!(capture.dispatches.len(), 1, "{paths:?}");
    capture.dispatches.remove(0)
}

fn json(path: &Path) -> Value {
    serde_json::from_slice(&read(path)).unwrap()
}

fn files_in(folder: &Path, prefix: &str, part: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_wanted = |name: &str| name.starts_with(prefix) && name.contains(part);
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_wanted))
        .map(|entry| entry.path())
        .collect()
}

/// The published directory, if it has wave files.
fn published(case: &Case) -> Option<PathBuf> {
    files_in(&case.folder.join("published"), "ui_output", "")
        .pop()
        .filter(|folder| !files_in(folder, "se", "_wv").is_empty())
}

/// The sum of end minus begin over the reference's waves.
fn reference_wave_cycles(case: &Case) -> u64 {
    let lifetime = |record: &str| {
        let field = |name: &str| record.split_once(name)?.1.split(',').next()?.trim().parse::<u64>().ok();
        Some(field("\"end\":")? - field("\"begin\":")?)
    };
    let of_trace = |path| String::from_utf8(read(path)).unwrap().lines().filter_map(lifetime).sum::<u64>();
    files_in(&case.folder.join("expected"), "", ".jsonl").into_iter().map(of_trace).sum()
}

pub fn assert_consistent(name: &str, found: &Explanation) {
    assert_eq!(found.causes.sum().total, found.wave_cycles, "{name}");
    let of_instructions: u64 = found.instructions.iter().map(|instruction| instruction.cycles.total).sum();
    assert_eq!(of_instructions + found.unmatched_cycles, found.traced_cycles(), "{name}");
    assert!(found.causes.ranked().iter().all(|cost| cost.exposed_cycles <= cost.cycles), "{name}");
    let remedies: BTreeSet<_> = found.findings.iter().map(|finding| finding.remedy).collect();
    assert_eq!(remedies.len(), found.findings.len(), "{name}");
    assert!(found.findings.is_sorted_by(|one, next| one.expected_saving >= next.expected_saving), "{name}");
    let mut shares: Vec<_> = found.findings.iter().map(|finding| finding.max_saving).collect();
    for measures in found.loops.iter().map(|inner| &inner.measures).chain([&found.measures]) {
        shares.extend(
            measures
                .bound
                .iter()
                .flat_map(|bound| [bound.busiest(), bound.latency, bound.least_cycles / bound.cycles]),
        );
        shares.extend(
            measures.memory.iter().flat_map(|memory| [memory.no_load_in_flight, memory.wave_without_load]),
        );
    }
    shares.extend(
        found
            .simds
            .iter()
            .map(|simd| simd.matrix_cycles as f64 / simd.resident_cycles.max(1) as f64)
            .filter(|_| found.verdict.is_clean()),
    );
    assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "{name}: {shares:?}");
    assert!(found.barriers.iter().all(|barrier| barrier.root_causes.sum() == barrier.cycles), "{name}");
}

#[test]
fn causes_add_up_to_the_lifetimes_of_the_references_waves() {
    for case in cases("gfx") {
        let found = explain_case(&case);
        assert_consistent(&case.name, &found);
        assert_eq!(found.wave_cycles, reference_wave_cycles(&case), "{}", case.name);
        for inner in &found.loops {
            assert!(inner.iterations > 0, "{}", case.name);
            assert_eq!(inner.phases.inside, inner.causes.sum().total, "{}", case.name);
        }

        let same = diff(slice::from_ref(&found), slice::from_ref(&found));
        let pair = &same.dispatches[0];
        let changes = pair.causes.len() + pair.loops.len() + pair.lines.len() + pair.instructions.len();
        assert_eq!(changes + pair.added_instructions + pair.removed_instructions, 0, "{}", case.name);
        assert!(!same.is_slower_by_more_than(0.0), "{}", case.name);
    }
}

#[test]
fn causes_add_up_on_traps_losses_and_noise() {
    let mut traps = 0;
    for case in cases("synthetic") {
        for trace in &case.traces {
            let found = explain_case(&Case { traces: vec![trace.clone()], ..case.clone() });
            assert_consistent(&case.name, &found);
            traps += found.causes[Cause::Trap].total;
        }
    }
    assert!(traps > 0 || cases("synthetic").is_empty());
}

/// How often each wait retired each instruction.
type Edges = BTreeMap<(Pc, Pc), u64>;

fn published_edges(folder: &Path) -> Edges {
    let number = |value: &Value| value.as_u64().unwrap();
    let code = json(&folder.join("code.json"));
    let rows = code["code"].as_array().unwrap();
    let pcs: BTreeMap<u64, Pc> =
        rows.iter().map(|row| (number(&row[2]), Pc::new(number(&row[4]), number(&row[5])))).collect();
    let mut edges = Edges::new();
    for file in files_in(folder, "se", "_wv") {
        for wait in json(&file)["wave"]["waitcnt"].as_array().into_iter().flatten() {
            for producer in wait[1].as_array().unwrap() {
                *edges.entry((pcs[&number(&wait[0])], pcs[&number(&producer[0])])).or_default() += 1;
            }
        }
    }
    edges
}

/// The one difference is left out: AMD's lists do not have `s_endpgm`, which waits for what is left.
fn edges(found: &Explanation) -> Edges {
    let waits = found.waits.iter().filter(|wait| wait.site.mnemonic() != "s_endpgm");
    let all = waits.flat_map(|wait| {
        wait.producers.iter().map(|producer| ((wait.site.pc, producer.site.pc), producer.retired))
    });
    all.filter(|&(_, retired)| retired > 0).collect()
}

#[test]
fn producers_equal_the_published_lists_from_the_trace_and_from_the_directory_alone() {
    for case in cases("gfx9") {
        let Some(folder) = published(&case) else { continue };
        let expected = published_edges(&folder);
        let (raw, decoded) = (explain_case(&case), explain(&only_dispatch(&[folder], &Options::default())));
        assert!(!expected.is_empty(), "{}", case.name);
        assert_eq!(edges(&raw), expected, "{}", case.name);
        assert_eq!(edges(&decoded), expected, "{}", case.name);

        assert_consistent(&case.name, &decoded);
        assert_eq!(decoded.causes.main(), raw.causes.main(), "{}", case.name);
        let iterations =
            |found: &Explanation| Vec::from_iter(found.loops.iter().map(|inner| inner.iterations));
        assert_eq!(iterations(&decoded), iterations(&raw), "{}", case.name);
    }
}

#[test]
fn checked_mfma_cycles_fit_the_least_spacing() {
    // The second kernel never has two MFMAs back to back, so it only bounds the figure.
    for (name, spacing) in
        [("gfx950/aiter-triton-fp4gemm-bn128-vmcnt-swizzle", 16), ("gfx950/iree-wave-gemm-perfcounters", 20)]
    {
        let Some(case) = case(name) else { return };
        let [opcode] = &explain_case(&case).matrix.unwrap().opcodes[..] else {
            panic!("{name} has one opcode")
        };
        assert_eq!(
            (opcode.checked, opcode.cycles, opcode.least_spacing),
            (true, 16, Some(spacing)),
            "{opcode:?}"
        );
    }
}

/// The cycles that gfx12's tokens give to the instructions on each line.
#[derive(Default)]
struct TokenCycles(BTreeSet<(Pc, i64)>);

impl Sink for TokenCycles {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        let cycles = |executed: &Instruction| {
            Some((listing.pc(executed.line?), i64::from(executed.duration) - i64::from(executed.stall)))
        };
        self.0.extend(piece.instructions.iter().filter_map(cycles));
    }
}

/// WMMA issues into a queue, so its least spacing is 1. What counts is the pace once the queue is full.
#[test]
fn checked_wmma_cycles_are_the_sustained_spacing_and_what_the_tokens_say() {
    let [Some(steady), Some(mixed)] =
        ["gfx1201/tinygrad-wmma-20260428-5dea", "gfx1201/tinygrad-handwritten-20260507-592c"].map(case)
    else {
        return;
    };
    let found = explain_case(&steady);
    let busy_per_iteration = found.loops[0].matrix.unwrap().busy_cycles / found.loops[0].iterations;
    assert_eq!((found.loops[0].cycles_per_iteration.median, busy_per_iteration), (160, 160));

    let dispatch = open_case(&mixed);
    let tokens =
        dispatch.decode(|_| TokenCycles::default()).engines.into_iter().flat_map(|engine| engine.sink.0);
    let named = tokens
        .map(|(pc, cycles)| (dispatch.program().instruction(pc).unwrap().mnemonic.into_owned(), cycles));
    let measured: BTreeSet<_> = named.filter(|(mnemonic, _)| mnemonic.contains("wmma")).collect();
    let checked = explain(&dispatch).matrix.unwrap().opcodes.into_iter().filter(|opcode| opcode.checked);
    assert_eq!(measured.len(), 2);
    assert_eq!(
        checked.map(|opcode| (opcode.mnemonic, opcode.cycles.into())).collect::<BTreeSet<_>>(),
        measured
    );
}

#[test]
fn the_triton_gemm_waits_for_its_prefetch_and_is_limited_by_lds() {
    let Some(case) = case("gfx950/aiter-triton-fp4gemm-bn128-orig") else { return };
    let found = explain_case(&case);
    let wait = found.findings.iter().find(|finding| finding.kind == FindingKind::Wait).unwrap();
    assert_eq!(wait.sites.iter().map(|site| site.pc.address).collect::<Vec<_>>(), [0x22c4, 0x26cc]);
    assert_eq!(
        (found.loops.len(), found.loops[0].iterations, found.loops[0].matrix.unwrap().busy_cycles),
        (1, 372, 372 * 256)
    );
    let limit = found.resources.limits[0];
    assert_eq!(
        (limit.resource, limit.waves_per_simd),
        (Resource::Lds, found.occupancy.unwrap().peak_waves_per_simd)
    );
}

#[test]
fn the_triton_pairs_pair_their_loops_and_got_faster() {
    for names in [["bn128-orig", "bn128-vmcnt-swizzle"], ["skinny-hack0", "skinny-hack5"]] {
        let [Some(before), Some(after)] =
            names.map(|name| case(&format!("gfx950/aiter-triton-fp4gemm-{name}")))
        else {
            return;
        };
        let (before, after) = ([explain_case(&before)], [explain_case(&after)]);
        let pair = &diff(&before, &after).dispatches[0];
        assert!(pair.loops.iter().any(|found| found.before.is_some() && found.after.is_some()), "{names:?}");
        assert!(!pair.lines.is_empty() && pair.paired_instructions > pair.removed_instructions, "{names:?}");
        assert!(
            diff(&after, &before).is_slower_by_more_than(0.01) && !pair.is_slower_by_more_than(0.0),
            "{names:?}"
        );
    }
}

#[test]
fn a_real_loop_whose_header_leaves_no_token_has_its_iterations() {
    let Some(case) = case("gfx1151/tinygrad-gemm-20251115-0466-k2") else { return };
    let found = &explain_case(&case).loops[0];
    assert_eq!(found.iterations, 16 * found.waves);
}

#[test]
fn raw_and_decoded_forms_agree_on_meetings_lines_and_findings() {
    let Some(case) = case("gfx950/aiter-triton-fp4gemm-bn128-orig") else { return };
    let (raw, decoded) =
        (explain_case(&case), explain(&only_dispatch(&[published(&case).unwrap()], &Options::default())));
    let meetings = |found: &Explanation| {
        BTreeMap::from_iter(found.barriers.iter().map(|at| (at.site.pc, (at.meetings, at.last.clone()))))
    };
    assert_eq!(meetings(&raw), meetings(&decoded));
    for line in &raw.lines {
        let other = decoded
            .lines
            .iter()
            .find(|other| other.source == line.source)
            .map_or(0, |other| other.self_cycles);
        assert!((raw.share(line.self_cycles) - decoded.share(other)).abs() < 0.001, "{line:?}: {other}");
    }
    assert_eq!(raw.findings[0].remedy, decoded.findings[0].remedy);
}

#[test]
fn code_placed_by_its_load_address_is_shown_at_its_address_in_the_file() {
    let Some(case) = case("gfx1201/tinygrad-gemm-20260314-9620") else { return };
    let (found, loaded_at) = (explain_case(&case), case.code_objects[0].load_address.unwrap());
    let site = &found.findings[0].sites[0];
    assert_eq!(site.address(), site.pc.address - loaded_at);
    assert!(
        found.findings[0].evidence.contains(&format!(" at {:#x}.", site.address())),
        "{:?}",
        found.findings[0]
    );
}

#[test]
fn inferred_barrier_waits_are_counted_at_their_instruction() {
    let mut inferred = 0;
    for case in cases("gfx1201") {
        let dispatch = open_case(&case);
        let by_decoder: u64 = dispatch
            .decode(|_| TokenCycles::default())
            .engines
            .iter()
            .map(|engine| engine.summary.inferred_waits)
            .sum();
        if by_decoder > 0 {
            assert_eq!(
                explain(&dispatch).instructions.iter().map(|at| at.inferred_hits).sum::<u64>(),
                by_decoder,
                "{}",
                case.name
            );
        }
        inferred += by_decoder;
    }
    assert!(inferred > 0 || cases("gfx1201").is_empty());
}

#[test]
fn one_large_trace_is_explained_alike_on_any_number_of_threads() {
    let large = [
        "gfx950/hipkittens-copy-d5",
        "gfx950/aiter-triton-fp4gemm-skinny-hack5",
        "gfx1200/tinygrad-biggemm-20251201-adaf-k2",
    ];
    for mut case in large.into_iter().filter_map(case) {
        case.traces.truncate(1);
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            serde_json::to_string(&pool.install(|| explain_case(&case))).unwrap()
        });
        assert!(one == five, "{}", case.name);
    }
}
