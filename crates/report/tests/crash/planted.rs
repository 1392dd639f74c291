use std::fs;

use wavetap_corekit::{BUFFER_SIZE, CHIPS, CODE, OUT, Process, Stop};
use wavetap_crash::{Cause, Confidence, Crash, Standing};

use crate::{BAD_ADDRESS, BAD_PAGE, examine, options, planted, storing};

#[test]
fn an_out_of_bounds_store_is_traced_to_its_instruction_lane_and_line() {
    let cases = [
        (None, Confidence::Medium),
        (Some(BAD_PAGE), Confidence::High),
        (Some(BAD_ADDRESS), Confidence::High),
    ];
    for (chip, (fault_address, confidence)) in CHIPS.iter().flat_map(|chip| cases.map(|case| (chip, case))) {
        let crash = examine(&planted(chip), fault_address);
        let group = &crash.groups[0];
        let culprit = group.culprit().unwrap();
        let lines: Vec<_> = culprit.source.iter().map(|frame| frame.line.unwrap()).collect();
        assert_eq!(
            (lines, culprit.access, culprit.confidence),
            (vec![12, 18], "store", Some(confidence)),
            "{chip}"
        );
        assert!(culprit.instruction.text.starts_with("global_store"));
        assert_eq!(group.in_flight.iter().map(|access| access.bad_lanes).collect::<Vec<_>>(), [0, 1]);

        let evidence = culprit.evidence.as_ref().unwrap();
        let lane = evidence.worst_lane().unwrap();
        assert_eq!((evidence.wave.id.0, lane.lane, lane.address.0), (3, Some(17), BAD_ADDRESS));
        assert_eq!((evidence.workgroup_coord, evidence.lanes.len()), (Some([42, 0, 0]), 24));
        assert_eq!(evidence.cause, Some(Cause::PastTheEnd { distance: 0x1230 }));
        assert_eq!(evidence.nearest_argument.as_ref().unwrap().name, "arg0");
    }
}

#[test]
fn the_cause_follows_from_the_arguments() {
    let (freed, host) = (0x7f00_1800_0000, 0x5500_0000_0000);
    let cases = [
        (0, 64, Cause::NullPointer),
        (OUT, OUT - 8, Cause::BeforeTheStart { distance: 8 }),
        (OUT, OUT + BUFFER_SIZE - 2, Cause::PastTheEnd { distance: 0 }),
        (freed, freed + 4, Cause::DanglingArgument),
        (OUT, 0x1234_5678_9000, Cause::WildPointer),
        (host, host + 8, Cause::HostMemory),
        (OUT, OUT + 8, Cause::NoAccess),
    ];
    for (out, address, cause) in cases {
        let mut process = Process::new("gfx1100");
        process.out = out;
        process.waves.push(storing(&process, Stop::PageFault, |_| address));
        let crash = examine(&process, Some((address + 3) & !0xfff));
        assert_eq!(crash.groups[0].culprit().unwrap().evidence.as_ref().unwrap().cause, Some(cause));
    }
}

#[test]
fn a_wave_that_had_not_trapped_yet_is_found_by_the_fault_address() {
    let mut process = planted("gfx942");
    process.waves.iter_mut().for_each(|wave| wave.stop = Stop::Running);
    assert!(examine(&process, None).groups.iter().all(|group| group.in_flight.is_empty()));
    let crash = examine(&process, Some(BAD_PAGE));
    let culprit = crash.groups[0].culprit().unwrap();
    assert_eq!(
        (culprit.confidence, culprit.evidence.as_ref().unwrap().wave.id.0),
        (Some(Confidence::Medium), 3)
    );
}

#[test]
fn ranks_that_loaded_the_code_elsewhere_share_groups() {
    let folder = tempfile::tempdir().unwrap();
    for rank in 0..3 {
        let mut process = Process::new("gfx90a");
        (process.pid, process.load_address) = (100 + rank, CODE + u64::from(rank) * 0x10_0000);
        let address = if rank == 2 { BAD_ADDRESS } else { BAD_ADDRESS + 0x1000 };
        process.waves.push(storing(&process, Stop::PageFault, |_| address));
        process.write(folder.path());
    }
    let other = folder.path().join("notes.txt");
    fs::write(&other, "not a core").unwrap();
    let crash = Crash::examine(&[folder.path().to_owned(), other], &options(Some(BAD_PAGE))).unwrap();
    assert_eq!((crash.ranks.len(), crash.groups.len(), crash.unreadable.len()), (3, 1, 1));
    let culprit = crash.groups[0].culprit().unwrap();
    assert_eq!((culprit.bad_waves, culprit.evidence.as_ref().unwrap().wave.rank), (3, 2));
}

#[test]
fn code_in_a_file_is_found_beside_the_core_unless_it_was_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let mut process = planted("gfx942");
    process.uri = Some(format!("file:///gone/my%20app#offset=16&size={}", process.code_object().len()));
    let cores = process.write(folder.path());
    let with_program = |code: &[u8]| {
        fs::write(folder.path().join("my app"), [&[0; 16], code].concat()).unwrap();
        Crash::examine(&cores, &options(None)).unwrap()
    };
    assert_eq!(with_program(process.code_object()).groups[0].culprit().unwrap().source[0].line, Some(12));

    let mut rebuilt = process.code_object().to_vec();
    let sleep = rebuilt.windows(4).position(|word| word == [1, 0, 0x8e, 0xbf]).unwrap();
    rebuilt[sleep] = 2;
    let crash = with_program(&rebuilt);
    assert!(crash.ranks[0].missing_code[0].ends_with("holds other code than the process had"));
    let culprit = crash.groups[0].culprit().unwrap();
    assert_eq!((culprit.source.len(), culprit.bad_lanes), (0, 1));
}

#[test]
fn without_device_memory_the_code_comes_from_the_code_object() {
    let folder = tempfile::tempdir().unwrap();
    let cores = planted("gfx1201").write(folder.path());
    fs::OpenOptions::new().write(true).open(&cores[1]).unwrap().set_len(1000).unwrap();
    let crash = Crash::examine(&cores, &options(None)).unwrap();
    assert!(crash.ranks[0].damage[0].to_string().contains("is cut short"));
    let culprit = crash.groups[0].culprit().unwrap();
    assert_eq!(culprit.source[0].line, Some(12));
    assert_eq!(culprit.evidence.as_ref().unwrap().worst_lane().unwrap().standing, Standing::Unmapped);
}

#[test]
fn without_waves_the_unfinished_kernel_is_named() {
    let crash = examine(&Process::new("gfx1030"), None);
    assert_eq!(crash.ranks[0].unfinished_kernels, ["scatter(int*, int*, int const*, float)"]);
}
