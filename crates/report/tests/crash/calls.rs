//! Where waves in a device function were called from.

use wavetap_corekit::{OUT, Process, Stop, Wave};

use crate::{examine, verdict};

/// The lines of the calls behind the one group of these waves, with how many came from each.
fn callers(process: &mut Process, waves: &[Wave]) -> Vec<(Option<u32>, usize)> {
    process.waves = waves.to_vec();
    let crash = examine(process, None);
    assert_eq!(crash.groups.len(), 1);
    crash.groups[0].called_from.iter().map(|site| (site.source[0].line, site.waves)).collect()
}

#[test]
fn the_return_address_gives_the_call() {
    for chip in ["gfx942", "gfx1201"] {
        let mut process = Process::with_calls(chip);
        let ([in_outer, in_kernel], trap) = (process.after_calls(), process.after_trap());
        let from = |address| Wave::new(trap, Stop::Assert).with_sgprs(30, address);
        let waves = [from(in_kernel), from(in_outer), from(in_outer)];
        assert_eq!(callers(&mut process, &waves), [(Some(10), 2), (Some(13), 1)]);
        assert_eq!(callers(&mut process, &[from(OUT), from(in_outer + 4), from(0)]), [], "no call is there");

        process.waves = vec![from(in_outer)];
        let text = verdict(&examine(&process, None));
        assert!(text.contains("stopped at calls.hip:6, called from calls.hip:10:"), "{text}");
    }
}

#[test]
fn a_function_that_has_made_a_call_has_its_own_return_address_in_a_vgpr() {
    for chip in ["gfx942", "gfx1201"] {
        let mut process = Process::with_calls(chip);
        let [in_outer, in_kernel] = process.after_calls();
        let wave = Wave::new(in_outer, Stop::PageFault).with_sgprs(30, in_outer);
        let wave = wave.with_vgpr(2, |lane| if lane == 0 { in_kernel } else { in_kernel >> 32 });
        assert_eq!(callers(&mut process, &[wave]), [(Some(13), 1)]);
    }
}

#[test]
fn a_call_through_a_null_pointer_is_found_but_a_kernel_has_no_caller() {
    let mut process = Process::with_calls("gfx942");
    let [in_outer, in_kernel] = process.after_calls();
    assert_eq!(
        callers(&mut process, &[Wave::new(0, Stop::PageFault).with_sgprs(30, in_kernel)]),
        [(Some(13), 1)]
    );
    assert_eq!(callers(&mut process, &[Wave::new(in_kernel, Stop::PageFault).with_sgprs(30, in_outer)]), []);
}
