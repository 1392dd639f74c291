//! PCs that the reference gives no answer for are checked against the program itself.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use wavetap_core::{Generation, Pc};
use wavetap_decode::Category;
use wavetap_isa::{Class, Instruction};
use wavetap_testkit::{case, cases, read};

use crate::recording::{CaseProgram, Recording, WholeWave};

fn leaves_no_token(instruction: &Instruction) -> bool {
    ["s_delay_alu", "s_wait_alu", "buffer_nop"].contains(&instruction.mnemonic())
}

fn fits(category: Category, instruction: &Instruction) -> bool {
    use Category::*;
    let skipped = category == Immediate && instruction.generation() != Generation::Gfx9;
    match instruction.class() {
        Class::VectorAlu | Class::Matrix => category == Valu || skipped,
        Class::VectorMemory => category == Vmem || category == Flat || skipped,
        Class::Lds => category == Lds || skipped,
        Class::Flat => category == Flat || skipped,
        Class::Bvh => category == Bvh || category == Lds,
        Class::ScalarMemory if instruction.mnemonic().starts_with("s_prefetch") => {
            category == Smem || skipped
        }
        Class::ScalarMemory => category == Smem,
        Class::ScalarAlu | Class::Call | Class::Jump => category == Salu,
        Class::Branch => category == Jump,
        Class::ConditionalBranch => category == Jump || category == Next,
        Class::Control | Class::Wait => category == Immediate || category == Salu,
        _ => category == Immediate || category == Message,
    }
}

fn follow(wave: &WholeWave, program: &CaseProgram) -> Result<(), String> {
    let mut expected = wave.wave.entry;
    let mut last = None;
    for (index, (executed, pc)) in wave.instructions.iter().zip(&wave.pcs).enumerate() {
        while let Some(silent) = expected.and_then(|pc| program.instruction(pc)).filter(leaves_no_token) {
            expected = expected.map(|pc| pc.offset(silent.size() as i64));
        }
        let pc = pc.ok_or_else(|| {
            format!(
                "#{index} {executed:?} has no PC; next is {:?}",
                expected.and_then(|pc| program.instruction(pc))
            )
        })?;
        let instruction = program.instruction(pc).unwrap();
        let second_token = instruction.mnemonic() == "s_barrier" && last.is_some_and(|(last, _)| last == pc);
        if !second_token && expected.is_some_and(|expected| expected != pc) {
            return Err(format!("#{index} is at {pc}, but control flow leads to {expected:?}"));
        }
        if !fits(executed.category, &instruction) {
            return Err(format!(
                "#{index} is {:?}, but {pc} holds {}",
                executed.category,
                instruction.mnemonic()
            ));
        }
        expected = match (executed.category, instruction.class()) {
            (_, Class::Call | Class::Jump) => None,
            (Category::Jump, _) => Some(Pc { address: instruction.branch_target(pc.address).unwrap(), ..pc }),
            _ => Some(pc.offset(instruction.size() as i64)),
        };
        last = Some((pc, instruction));
    }
    match last {
        Some((_, instruction)) if instruction.mnemonic() == "s_endpgm" => Ok(()),
        _ => Err(format!("it ends at {last:?}")),
    }
}

#[test]
fn real_waves_follow_their_program_to_its_end() {
    let mut faults = Vec::new();
    for case in cases("gfx").into_iter().filter(|case| !case.code_objects.is_empty()) {
        let program = CaseProgram::of(&case);
        for name in &case.traces {
            for wave in Recording::of(&read(case.folder.join(name)), &program).waves.values() {
                if wave.instructions.is_empty() {
                    continue; // An engine that traced occupancy alone.
                }
                faults.extend(
                    follow(wave, &program).err().map(|fault| format!("{}/{name}: {fault}", case.name)),
                );
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn markers_without_the_enable_word_give_the_published_pcs() {
    let Some(case) = case("gfx950/iree-wave-gemm-perfcounters") else { return };
    let json = |path| serde_json::from_slice::<Value>(&read(path)).unwrap();
    let mut folders =
        std::fs::read_dir(case.folder.join("published")).unwrap().map(|entry| entry.unwrap().path());
    let published = folders.find(|folder| folder.is_dir()).unwrap();
    let code = json(published.join("code.json"));
    let number = |value: &Value| value.as_u64().unwrap();
    let rows = code["code"].as_array().unwrap().iter();
    let pc_of_line: BTreeMap<_, _> =
        rows.map(|row| (number(&row[2]), Pc::new(number(&row[4]), number(&row[5])))).collect();

    let (program, mut compared) = (CaseProgram::of(&case), 0);
    for name in &case.traces {
        let engine = name.rsplit('_').nth(1).unwrap();
        let mut earlier_in_slot = BTreeMap::new();
        for mut wave in Recording::of(&read(case.folder.join(name)), &program).waves.into_values() {
            let place = wave.wave.place;
            let earlier = earlier_in_slot.entry(place).and_modify(|count| *count += 1).or_insert(0);
            let theirs = json(
                published.join(format!("se{engine}_sm{}_sl{}_wv{earlier}.json", place.simd, place.slot)),
            );
            let rows = theirs["wave"]["instructions"].as_array().unwrap().iter();
            // The published version gave `s_barrier` one record, not two.
            wave.pcs.dedup();
            assert_eq!(
                wave.pcs,
                rows.map(|row| Some(pc_of_line[&number(&row[4])])).collect::<Vec<_>>(),
                "{name}"
            );
            compared += 1;
        }
    }
    let is_wave_file = |name: &str| name.contains("_wv");
    let files = std::fs::read_dir(published)
        .unwrap()
        .filter(|entry| is_wave_file(entry.as_ref().unwrap().file_name().to_str().unwrap()));
    assert_eq!(compared, files.count());
}

#[derive(Deserialize)]
struct Truth {
    slot: u8,
    begin: i64,
    pcs: Vec<(u64, u64)>,
}

/// The instructions of a tour's wave whose PC its stream does not give.
fn unknowable(trace: &str, wave: usize, truth: &[Pc]) -> Vec<usize> {
    let (main, all) = (truth[0].code_object, 0..truth.len());
    let in_library = |index: &usize| truth[*index].code_object != main;
    let first_call = || truth.windows(2).position(|pair| pair[1].address > pair[0].address + 64).unwrap() + 1;
    match (trace, wave) {
        // Its start was lost, so nothing is known until it calls a function.
        ("loss.att", 2) => (0..first_call()).collect(),
        // It calls into an object that has been unloaded.
        ("markers.att", 1) => all.filter(in_library).collect(),
        // A marker has put another object in the place of its own.
        ("markers.att", 3) => all.filter(|index| !in_library(index)).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn tours_have_their_true_pcs_wherever_the_stream_allows() {
    for case in cases("synthetic").into_iter().filter(|case| case.name.ends_with("tour")) {
        let program = CaseProgram::of(&case);
        let truths: BTreeMap<String, Vec<Truth>> =
            serde_json::from_slice(&read(case.folder.join("truth.json"))).unwrap();
        for (name, truths) in truths {
            let recording = Recording::of(&read(case.folder.join(&name)), &program);
            for (number, truth) in truths.iter().enumerate() {
                let same_slot = recording.waves.values().filter(|whole| whole.wave.place.slot == truth.slot);
                let wave = same_slot.min_by_key(|whole| (whole.wave.begin.0 - truth.begin).abs()).unwrap();
                let mut executed: Vec<_> =
                    wave.instructions.iter().map(|record| record.category).zip(&wave.pcs).collect();
                executed.retain(|(category, _)| *category != Category::Context);
                if case.arch == "gfx950" {
                    executed.dedup_by(|second, first| {
                        (first.0, second.0) == (Category::Message, Category::Immediate)
                    });
                }

                let truth: Vec<_> = truth.pcs.iter().map(|&(id, address)| Pc::new(id, address)).collect();
                let mut expected: Vec<_> = truth.iter().copied().map(Some).collect();
                unknowable(&name, number, &truth).into_iter().for_each(|index| expected[index] = None);
                if (&*case.arch, &*name, number) == ("gfx950", "loss.att", 2) {
                    expected.remove(0); // Without a start, its first `ISSUE` came before there was a wave.
                }
                let ours: Vec<_> = executed.into_iter().map(|(_, pc)| *pc).collect();
                assert_eq!(ours, expected, "{}/{name}, wave {number}", case.name);
            }
        }
    }
}
