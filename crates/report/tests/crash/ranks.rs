//! Several processes, copies of one, and cores that lack a part.

use std::fs;
use std::path::Path;

use wavetap_core::GpuAddress;
use wavetap_corekit::{BUFFER_SIZE, LOG, OUT, Process, Stop};
use wavetap_crash::{Cause, Confidence, Crash, Standing};
use wavetap_dbgapi::Damage;

use crate::{BAD_ADDRESS, BAD_PAGE, examine, options, planted, storing, verdict};

fn faulting_at(pid: u32, first: u64, second: u64) -> Process {
    let mut process = Process::new("gfx942");
    process.pid = pid;
    process.waves.push(storing(&process, Stop::PageFault, |_| first).with_addresses(12, |_| second));
    process
}

fn examine_folder(folder: &Path, addresses: &[u64]) -> Crash {
    let mut options = options(None);
    options.more_fault_addresses = addresses.iter().copied().map(GpuAddress).collect();
    Crash::examine(&[folder.to_owned()], &options).unwrap()
}

fn examine_all(processes: &[Process], addresses: &[u64]) -> Crash {
    let folder = tempfile::tempdir().unwrap();
    processes.iter().for_each(|process| drop(process.write(folder.path())));
    examine_folder(folder.path(), addresses)
}

fn addresses_of_ranks(crash: &Crash) -> Vec<Option<u64>> {
    crash.ranks.iter().map(|rank| rank.fault_address.map(|address| address.0)).collect()
}

#[test]
fn each_address_goes_to_the_rank_that_it_fits() {
    let (past_out, past_log) = (OUT + BUFFER_SIZE, LOG + BUFFER_SIZE);
    let crash =
        examine_all(&[faulting_at(1, past_out, LOG), faulting_at(2, OUT, past_log)], &[past_log, past_out]);
    assert_eq!(addresses_of_ranks(&crash), [Some(past_out), Some(past_log)]);
    let confidences: Vec<_> = crash.groups[0].in_flight.iter().map(|access| access.confidence).collect();
    assert_eq!(confidences, [Some(Confidence::High); 2]);
    let text = verdict(&crash);
    assert!(
        text.contains("0x7f0020010000 fits lane 0 of rank 1's wave 1: the store at kernels.hip:19"),
        "{text}"
    );
}

#[test]
fn an_address_that_is_sound_in_a_rank_with_a_fault_of_its_own_is_not_given_to_it() {
    let in_the_model = 0x7e00_0000_8000;
    let mut large = faulting_at(2, BAD_ADDRESS, in_the_model);
    large.model_bytes = 1 << 20;
    let crash = examine_all(&[faulting_at(1, in_the_model, LOG), large], &[in_the_model, BAD_PAGE]);
    assert_eq!(addresses_of_ranks(&crash), [Some(in_the_model), Some(BAD_PAGE)]);
    assert_eq!(crash.fault_addresses[0].matches.len(), 1);
}

#[test]
fn the_report_leads_with_an_address_that_no_access_goes_to() {
    let text = verdict(&examine(&planted("gfx942"), Some(0xdead_0000)));
    assert!(
        text.starts_with("No match: no access in flight goes to the fault address 0xdead0000."),
        "{text}"
    );
    assert!(text.contains("Other fault: the store at kernels.hip:12"), "{text}");
    assert!(verdict(&examine(&planted("gfx942"), Some(BAD_PAGE))).starts_with("Likely cause:"));
}

#[test]
fn an_address_without_an_access_goes_by_the_ranks_memory() {
    let mut large = faulting_at(2, BAD_ADDRESS, LOG);
    large.model_bytes = 1 << 20;
    let text =
        verdict(&examine_all(&[faulting_at(1, BAD_ADDRESS, LOG), large], &[BAD_PAGE, 0x7e00_0010_0000]));
    assert!(
        text.starts_with("No match: no access in flight goes to the fault address 0x7e0000100000."),
        "{text}"
    );
    assert!(
        text.contains("in scatter; also rank 1. 0x7e0000100000 is in or just past the memory of rank 1."),
        "{text}"
    );
}

#[test]
fn copies_count_once_but_processes_that_only_share_an_id_do_not() {
    let root = tempfile::tempdir().unwrap();
    let folders = ["run", "backup", "other-node"].map(|name| root.path().join(name));
    for (folder, address) in folders.iter().zip([BAD_ADDRESS, BAD_ADDRESS, BAD_ADDRESS + 4]) {
        fs::create_dir(folder).unwrap();
        faulting_at(7, address, LOG).write(folder);
    }
    let crash = Crash::examine(&folders, &options(None)).unwrap();
    assert_eq!(crash.ranks.iter().map(|rank| rank.copies.len()).collect::<Vec<_>>(), [2, 0]);
    assert_eq!(crash.waves.len(), 2);
}

#[test]
fn buffers_that_a_lightweight_core_leaves_out_are_still_mapped() {
    let mut process = planted("gfx942");
    process.is_lightweight = true;
    let crash = examine(&process, None);
    assert_eq!(crash.ranks[0].damage, [Damage::DeviceMemoryLeftOut { bytes: 2 * BUFFER_SIZE + 4096 }]);
    let [sound, bad] = [0, 1].map(|access| crash.groups[0].in_flight[access].evidence.as_ref().unwrap());
    assert_eq!(sound.worst_lane().unwrap().standing, Standing::Mapped);
    assert_eq!(bad.cause, Some(Cause::PastTheEnd { distance: 0x1230 }));
}

#[test]
fn without_the_queues_pointers_there_is_one_warning_and_still_a_dispatch() {
    let mut process = planted("gfx1201");
    process.has_queue_pointers = false;
    let crash = examine(&process, None);
    assert!(matches!(crash.ranks[0].damage[..], [Damage::NoQueuePointers { .. }]));
    assert!(crash.ranks[0].dispatches[0].packet_id_is_slot);
    assert_eq!(crash.groups[0].launches[0].arguments[0].pointer, Some(GpuAddress(OUT)));
}

#[test]
fn a_null_pointer_reaches_as_far_as_in_a_caught_fault() {
    let cause = |address| {
        let crash = examine(&faulting_at(1, address, LOG), None);
        crash.groups[0].culprit().unwrap().evidence.as_ref().unwrap().cause
    };
    assert_eq!([cause(0x2e_7000), cause(4 << 20)], [Some(Cause::NullPointer), Some(Cause::WildPointer)]);
}

#[test]
fn broken_line_info_is_named() {
    let mut process = planted("gfx942");
    // The version, address size and instruction length of the line table, around the header's length.
    let is_header = |bytes: &[u8]| bytes[..4] == [5, 0, 8, 0] && bytes[8..12] == [4, 1, 1, 0xfb];
    let header = process.code_file.windows(12).position(is_header).unwrap();
    process.code_file[header] = 99;
    let crash = examine(&process, None);
    assert!(
        matches!(&crash.ranks[0].code_damage[..], [damage] if damage.contains("DWARF")),
        "{:?}",
        crash.ranks[0]
    );
    assert_eq!(crash.groups[0].kernel.as_deref().map(|name| name.starts_with("scatter")), Some(true));
}

#[test]
fn broken_metadata_is_named() {
    let mut process = planted("gfx942");
    let key = process.code_file.windows(14).position(|bytes| bytes == b"amdhsa.kernels").unwrap();
    process.code_file[key - 2..key + 16].fill(0xc1);
    let crash = examine(&process, None);
    assert!(
        matches!(&crash.ranks[0].code_damage[..], [damage] if damage.contains("metadata")),
        "{:?}",
        crash.ranks[0]
    );
}
