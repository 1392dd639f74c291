use serde_json::{Value, json};
use wavetap_dbgapi::{
    AddressClass, AddressSpace, Architecture, Register, RegisterClass, RegisterId, RegisterInfo,
};

use crate::reference::{self, assert_fields, hex, list, number};

#[test]
fn every_target_has_the_registers_and_spaces_that_amd_gives() {
    let Some(folder) = reference::folder("arch") else { return };
    let mut targets = 0;
    for (architecture, values) in reference::per_target(&folder) {
        let theirs = &values[0];
        // AMD's library calls all six generic targets "generic".
        let ignored: &[_] = if architecture.target().is_generic() { &["name"] } else { &[] };
        assert_fields(&describe(architecture, theirs), theirs, ignored, architecture.name());
        targets += 1;
    }
    assert_eq!(targets, 25);
}

fn describe(architecture: Architecture, theirs: &Value) -> Value {
    json!({
        "library_version": theirs["library_version"],
        "target": architecture.name(),
        "name": architecture.name(),
        "elf_amdgpu_machine": architecture.elf_machine(),
        "largest_instruction_size": architecture.largest_instruction_size(),
        "minimum_instruction_alignment": architecture.instruction_alignment(),
        "breakpoint_instruction": hex(&architecture.breakpoint_instruction()),
        "breakpoint_instruction_pc_adjust": architecture.breakpoint_pc_adjust(),
        "pc_register": Register::PC.number(),
        "register_count": architecture.registers().count(),
        "registers": Value::from_iter(architecture.registers().map(describe_register)),
        "dwarf_to_regnum": dwarf_runs(architecture),
        "register_classes": Value::from_iter(RegisterClass::ALL.iter().map(|class| class.name())),
        "address_spaces": Value::from_iter(architecture.address_spaces().iter().map(|space| json!({
            "name": space.name(),
            "address_size": space.address_bits(),
            "null_address": format!("{:#x}", space.null_address()),
            "access": "ALL",
            "dwarf": space.dwarf(),
        }))),
        "address_classes": Value::from_iter(architecture.address_classes().iter().map(|class| {
            json!({ "name": class.name(), "address_space": class.address_space().name(), "dwarf": class.dwarf() })
        })),
        "address_dependency": Value::from_iter(list(&theirs["address_dependency"]).iter().map(|query| {
            let dependence = space_named(&query["address_space"]).dependence(number(&query["address"]));
            let mut answer = query.clone();
            answer["dependence"] = format!("{dependence:?}").to_uppercase().into();
            answer
        })),
    })
}

pub fn space_named(name: &Value) -> AddressSpace {
    *AddressSpace::ALL.iter().find(|space| name == space.name()).unwrap()
}

fn describe_register(info: RegisterInfo) -> Value {
    json!({
        "regnum": info.register().number(),
        "name": info.name(),
        "size": info.size(),
        "type": info.type_name(),
        "dwarf": info.dwarf(),
        "properties": Value::from_iter(info.properties().iter_names().map(|(name, _)| name)),
        "classes": Value::from_iter(info.classes().iter().map(|class| class.name())),
    })
}

fn dwarf_runs(architecture: Architecture) -> Value {
    let known = |dwarf| Some((dwarf, architecture.register_from_dwarf(dwarf)?.register().number()));
    let pairs: Vec<_> = (0..4096).filter_map(known).collect();
    let runs = pairs.chunk_by(|before, after| (before.0 + 1, before.1 + 1) == *after);
    runs.map(|run| json!({ "dwarf": run[0].0, "regnum": run[0].1, "count": run.len() })).collect()
}

#[test]
fn each_is_found_by_id_name_and_machine() {
    for architecture in Architecture::all() {
        assert_eq!(Architecture::from_id(architecture.id()), Some(architecture));
        assert_eq!(Architecture::from_name(architecture.name()), Some(architecture));
        assert_eq!(Architecture::from_elf_machine(architecture.elf_machine()), Some(architecture));
        assert_eq!(
            architecture.target_triple().strip_prefix("amdgcn-amd-amdhsa--"),
            Some(architecture.name())
        );
        assert!(architecture.supports_address_space(AddressSpace::PrivateWave));
        assert!(architecture.supports_address_class(AddressClass::Constant));
        assert_eq!(architecture.largest_queue_size(), 1 << 25);
        let id = RegisterId::new(architecture, Register::PC);
        assert_eq!(id.0, u64::from(architecture.id().0) << 32 | 1314);
        assert_eq!((id.architecture(), id.register()), (Some(architecture), Register::PC));
    }
    assert_eq!(Architecture::from_name("gfx1250"), None);
    assert_eq!(RegisterId(1314).architecture(), None);
}

#[test]
fn siblings_differ_only_in_name() {
    let registers =
        |name| Architecture::from_name(name).unwrap().registers().map(describe_register).collect::<Vec<_>>();
    let pairs = [("gfx90c", "gfx900"), ("gfx940", "gfx942"), ("gfx1036", "gfx1030"), ("gfx1103", "gfx1100")];
    for (sibling, known) in pairs {
        assert_eq!(registers(sibling), registers(known));
    }
}

#[test]
fn a_pointer_class_contains_the_addresses_that_it_can_reach() {
    let lds_window = AddressSpace::Local.to_generic(0x10).unwrap();
    assert_eq!(lds_window, 0x1_0000_0000_0010);
    assert!(AddressClass::Group.contains(AddressSpace::Generic, lds_window));
    assert!(!AddressClass::Global.contains(AddressSpace::Generic, lds_window));
    assert!(AddressClass::None.contains(AddressSpace::PrivateLane, 4));
    assert!(!AddressClass::None.contains(AddressSpace::PrivateWave, 4));
    assert_eq!(AddressSpace::Local.to_generic(0xffff_ffff), Some(0));
}
