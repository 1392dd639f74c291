use serde_json::{Value, json};
use wavetap_core::GpuAddress;
use wavetap_dbgapi::{
    AddressSpace, Core, Error, Memory, Process, Queue, ReadOptions, SavedWave, Wave, WaveState, find_cores,
};

use crate::architectures::space_named;
use crate::reference::{self, assert_fields, hex, list, number, register_value};

#[test]
fn every_form_of_every_core_reads_as_with_amd() {
    let Some(folder) = reference::folder("cores") else { return };
    let (mut forms, mut waves) = (0, 0);
    for case in list(&reference::json(folder.join("index.json"))) {
        let name = case["name"].as_str().unwrap();
        let theirs = reference::json(folder.join(name).join("expected.json.zst"));
        if theirs["status"] != "SUCCESS" {
            continue;
        }
        let files = reference::unpack(&folder.join(name));
        for paths in find_cores(&[files.path()]) {
            match Core::open(&paths) {
                Ok(core) => compare(&core, &theirs, &format!("{name} {paths:?}")),
                Err(error) => assert!(list(&theirs["agents"]).is_empty(), "{name}: {error}"),
            }
            forms += 1;
        }
        waves += list(&theirs["waves"]).len();
    }
    assert_eq!((forms, waves), (63, 844));
}

fn compare(core: &Core, theirs: &Value, context: &str) {
    let process = core.read_process(ReadOptions::default());
    let mut ours = describe(core, &process, theirs);
    let mut theirs = theirs.clone();
    leave_out_gfx1103(&mut ours, &mut theirs);
    for (key, ours) in ours.as_object().unwrap() {
        assert_eq!(list(ours).len(), list(&theirs[key]).len(), "{context}: {key}");
        for (ours, theirs) in list(ours).iter().zip(list(&theirs[key])) {
            // An agent's name comes from the reader's machine, not from the core.
            assert_fields(ours, theirs, &["name"], context);
        }
    }
    for query in list(&theirs["global_memory"]) {
        let mut bytes = vec![0; number(&query["size"]) as usize];
        let size = core.read_some(GpuAddress(number(&query["address"])), &mut bytes);
        assert_eq!(hex(&bytes[..size]), query["bytes"].as_str().unwrap_or_default(), "{context}");
    }
}

/// AMD's library does not know gfx1103, so it leaves out the queue on it, which is the first.
fn leave_out_gfx1103(ours: &mut Value, theirs: &mut Value) {
    if ours["agents"][0]["architecture"] != "gfx1103" {
        return;
    }
    theirs["agents"][0]["architecture"] = "gfx1103".into();
    theirs["agents"][0]["state"] = "SUPPORTED".into();
    assert_eq!(ours["queues"].as_array_mut().unwrap().remove(0)["agent"], 1);
    for (key, field) in
        [("queues", "id"), ("dispatches", "queue"), ("workgroups", "queue"), ("waves", "queue")]
    {
        for item in ours[key].as_array_mut().unwrap() {
            item[field] = (number(&item[field]) - 1).into();
        }
    }
}

fn describe(core: &Core, process: &Process, theirs: &Value) -> Value {
    let agents = process.agents.iter().map(|agent| {
        let mut value = json!(agent);
        value["state"] = if agent.can_be_debugged { "SUPPORTED" } else { "NOT_SUPPORTED" }.into();
        value["pci_domain"] = 0.into();
        value
    });
    let waves = process.waves.iter().enumerate();
    json!({
        "agents": Value::from_iter(agents),
        "queues": Value::from_iter(process.queues.iter().map(|queue| describe_queue(core, queue))),
        "code_objects": process.code_objects,
        "dispatches": process.dispatches,
        "workgroups": process.workgroups,
        "waves": Value::from_iter(waves.map(|(index, saved)| describe_wave(core, saved, &theirs["waves"][index]))),
    })
}

fn describe_queue(core: &Core, queue: &Queue) -> Value {
    let mut value = json!(queue);
    value["packets"] = match queue.packets.clone() {
        None => json!({ "status": "ERROR_NOT_SUPPORTED" }),
        Some(ids) => {
            let read = |id| {
                let mut packet = [0; 64];
                core.read(queue.packet_address(id).unwrap(), &mut packet).unwrap();
                hex(&packet)
            };
            // AMD's library cannot tell a full ring from an empty one.
            let is_full = (ids.end - ids.start) * 64 == queue.ring().size;
            let bytes = (!is_full).then(|| ids.clone().map(read).collect::<String>());
            json!({ "status": "SUCCESS", "read_id": ids.start, "write_id": ids.end, "bytes": bytes })
        }
    };
    value
}

fn describe_wave(core: &Core, saved: &SavedWave, theirs: &Value) -> Value {
    let wave = saved.open(core).unwrap();
    assert_eq!((wave.state(), wave.pc()), (Ok(WaveState::Stop), Ok(saved.pc)));
    let registers = wave.registers().map(|info| {
        let value = register_value(&wave, info.register());
        json!({ "regnum": info.register().number(), "name": info.name(), "size": info.size(), "value": value })
    });
    let readable = |space| wave.read_memory(space, None, 0, &mut vec![0; 1 << 18]).unwrap_or(0);
    let bounds = saved.record.bounds();
    json!({
        "id": saved.id,
        "agent": saved.agent,
        "queue": saved.queue,
        "dispatch": saved.dispatch,
        "workgroup": saved.workgroup,
        "architecture": wave.architecture(),
        "workgroup_coord": saved.launch.map(|launch| launch.workgroup),
        "wave_number_in_workgroup": saved.launch.map(|launch| launch.position),
        "lane_count": wave.lane_count(),
        "state": "STOP",
        "stop_reason_bits": saved.stop_reasons.bits(),
        "stop_reasons": saved.stop_reasons,
        "pc": saved.pc,
        "exec": format!("{:#x}", saved.exec),
        "save_area": [bounds.address, bounds.end()],
        "instruction_at_pc": describe_instruction(&wave, &theirs["instruction_at_pc"]),
        "registers": Value::from_iter(registers),
        "readable_lds_bytes": readable(AddressSpace::Local),
        "readable_scratch_bytes": readable(AddressSpace::PrivateWave),
        "memory": Value::from_iter(list(&theirs["memory"]).iter().map(|query| answer(&wave, query))),
        "private_lane5_offset6_as_global":
            match wave.convert_address(Some(5), AddressSpace::PrivateLane, 6, AddressSpace::Global) {
                Ok(to) => json!({
                    "status": "SUCCESS",
                    "address": GpuAddress(to.address),
                    "contiguous_bytes": to.contiguous_bytes,
                }),
                Err(_) => json!({ "status": "ERROR_INVALID_ADDRESS_SPACE_CONVERSION" }),
            },
    })
}

fn describe_instruction(wave: &Wave<impl Memory>, theirs: &Value) -> Value {
    match wave.instruction() {
        Ok(instruction) => {
            let mut bytes = vec![0; instruction.size()];
            wave.memory().read(instruction.address(), &mut bytes).unwrap();
            assert!(theirs["text"].as_str().unwrap().starts_with(instruction.decoded().mnemonic()));
            json!({ "status": "SUCCESS", "bytes": hex(&bytes), "text": theirs["text"] })
        }
        Err(Error::IllegalInstruction) => json!({ "status": "ERROR_ILLEGAL_INSTRUCTION" }),
        Err(_) => json!({ "status": "ERROR_MEMORY_ACCESS" }),
    }
}

fn answer(wave: &Wave<impl Memory>, query: &Value) -> Value {
    let mut answer = json!({});
    for key in ["space", "lane", "address", "size"] {
        answer[key] = query[key].clone();
    }
    let mut bytes = vec![0; number(&query["size"]) as usize];
    let lane = query["lane"].as_u64().map(|lane| lane as u32);
    match wave.read_memory(space_named(&query["space"]), lane, number(&query["address"]), &mut bytes) {
        Ok(size) => (answer["status"], answer["bytes"]) = ("SUCCESS".into(), hex(&bytes[..size]).into()),
        Err(_) => answer["status"] = "ERROR_MEMORY_ACCESS".into(),
    }
    answer
}
