use std::collections::BTreeMap;

use serde_json::{Value, json};
use wavetap_dbgapi::{Architecture, Memory, MemoryMut, Register, Step, Wave};

use crate::reference::{self, bytes, number, register_value};
use crate::waves::LoneWave;

#[test]
fn every_step_changes_the_registers_that_amd_changes() {
    let Some(folder) = reference::folder("simulation") else { return };
    let (mut compared, mut corrected) = (0, 0);
    for (architecture, lines) in reference::per_target(&folder) {
        for mut line in lines {
            let ours = step(architecture, &line);
            if line["outcome"] == "FATAL" {
                continue;
            }
            let mut ignored = vec!["lane_count", "bytes", "text", "before"];
            if let Some(pc) = correct_pc(&line).filter(|pc| line["changed"]["pc"] != *pc) {
                assert_eq!(ours["changed"]["pc"], pc, "{architecture} {}", line["text"]);
                let mut changed = [ours["changed"].clone(), line["changed"].take()];
                for name in ["pc", "ttmp7", "ttmp10", "ttmp11"] {
                    changed.iter_mut().for_each(|changed| changed[name] = Value::Null);
                }
                assert_eq!(changed[0], changed[1]);
                ignored.push("changed");
                corrected += 1;
            }
            reference::assert_fields(&ours, &line, &ignored, &format!("{architecture} {}", line["text"]));
            compared += 1;
        }
    }
    assert_eq!((compared, corrected), (1478, 28));
}

/// Where the instruction manuals send the two instructions that AMD's library gets wrong.
fn correct_pc(line: &Value) -> Option<String> {
    let word = u32::from_le_bytes(bytes(&line["bytes"])[..4].try_into().unwrap());
    let sgpr = |index: u64| line["before"].get(format!("s{index}")).map(number);
    let pair = |index: u64| Some(format!("{:#x}", (sgpr(index + 1)? << 32 | sgpr(index)?) & !3));
    match line["text"].as_str().filter(|_| line["outcome"] == "simulated")?.split(' ').next()? {
        // The library overwrites the source before it reads it.
        "s_swappc_b64" => pair((word & 0xff).into()),
        // It takes `exec` from the top of the stack, but the PC from the entry below.
        "s_cbranch_join" => {
            let depth = number(&line["before"]["mode"]) >> 29;
            pair(depth.checked_sub(1).filter(|_| Some(depth) != sgpr((word & 0xff).into()))? * 4 + 2)
        }
        _ => None,
    }
}

fn step(architecture: Architecture, line: &Value) -> Value {
    let mut lone = LoneWave::new(architecture, number(&line["lane_count"]) as u32);
    restore(&mut lone, &line["before"]);
    let mut wave = lone.open();
    let before = registers(&wave);
    assert_eq!(json!(before), line["before"]);
    let pc = wave.pc().unwrap();
    let Ok(instruction) = architecture.instruction(pc, &bytes(&line["bytes"])) else {
        return json!({ "outcome": "not_simulated" });
    };
    match wave.step(&instruction).unwrap() {
        Step::Terminated => json!({ "outcome": "terminated" }),
        Step::LeftToHardware => json!({ "outcome": "not_simulated" }),
        Step::Simulated => {
            let mut changed = registers(&wave);
            changed.retain(|name, value| before[name] != *value);
            json!({
                "outcome": "simulated",
                "changed": changed,
                "stop_reasons": wave.stop_reasons_after_step(&instruction).unwrap(),
                "vgprs_released": !wave.has_register(wave.vgpr(0)),
            })
        }
    }
}

/// Writes the saved bytes directly, as many of the bits are read-only.
fn restore(lone: &mut LoneWave, before: &Value) {
    let listed: Vec<_> = lone.open().registers().filter(|info| info.size() <= 8).collect();
    for info in listed {
        let address = match info.register() {
            Register::STATUS if before.get("state_priv").is_some() => lone.hardware_slot(13),
            Register::STATUS | Register::STATE_PRIV => lone.hardware_slot(5),
            Register::EXEC_32 | Register::EXEC_64 => lone.hardware_slot(3),
            Register::VCC_32 | Register::VCC_64 => lone.address(Register::VCC_LO),
            register => lone.address(register),
        };
        let value = number(&before[info.name()]).to_le_bytes();
        lone.memory.write(address, &value[..info.size()]).unwrap();
    }
    if lone.open().lane_count() == 32 {
        // A wave32 does not show its upper halves. The reference's held the fill pattern of slot s107.
        let vcc_high = lone.address(Register::VCC_HI);
        lone.memory.write(vcc_high, &0x0130_006b_u32.to_le_bytes()).unwrap();
    }
}

fn registers(wave: &Wave<impl Memory>) -> BTreeMap<String, String> {
    let scalars = wave.registers().filter(|info| info.size() <= 8);
    scalars.map(|info| (info.name(), register_value(wave, info.register()))).collect()
}
