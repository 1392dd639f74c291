//! Items that have moved to another crate since they were released keep their old paths.
//!
//! `ci/moved_items.py` reads this list, so these are the only items that the API check looks for elsewhere.

macro_rules! moved {
    ($($kind:tt $($old:ident)::+ => $($new:ident)::+;)*) => {
        $(moved!(@ $kind $($old)::+, $($new)::+);)*
    };
    (@ type $old:path, $new:path) => {
        assert_eq!(std::any::TypeId::of::<$old>(), std::any::TypeId::of::<$new>(), stringify!($old));
    };
    // A generic function has no type before it is called, which the second test does.
    (@ fn $old:path, $new:path) => {{
        #[allow(unused_imports)]
        use {$new as _, $old as _};
    }};
}

#[test]
fn each_old_path_names_the_moved_item() {
    moved! {
        type wavetap::analyze::crash::Argument => wavetap_crash::Argument;
        type wavetap::analyze::crash::Cause => wavetap_crash::Cause;
        type wavetap::analyze::crash::CodeLine => wavetap_crash::CodeLine;
        type wavetap::analyze::crash::Confidence => wavetap_crash::Confidence;
        type wavetap::analyze::crash::CoreFile => wavetap_crash::CoreFile;
        type wavetap::analyze::crash::Crash => wavetap_crash::Crash;
        type wavetap::analyze::crash::CrashError => wavetap_crash::CrashError;
        type wavetap::analyze::crash::Evidence => wavetap_crash::Evidence;
        type wavetap::analyze::crash::Group => wavetap_crash::Group;
        type wavetap::analyze::crash::InFlight => wavetap_crash::InFlight;
        type wavetap::analyze::crash::LaneAddress => wavetap_crash::LaneAddress;
        type wavetap::analyze::crash::Launch => wavetap_crash::Launch;
        type wavetap::analyze::crash::NearestArgument => wavetap_crash::NearestArgument;
        type wavetap::analyze::crash::Options => wavetap_crash::Options;
        type wavetap::analyze::crash::Rank => wavetap_crash::Rank;
        type wavetap::analyze::crash::RegisterValue => wavetap_crash::RegisterValue;
        type wavetap::analyze::crash::SourceFrame => wavetap_crash::SourceFrame;
        type wavetap::analyze::crash::Standing => wavetap_crash::Standing;
        type wavetap::analyze::crash::Trust => wavetap_crash::Trust;
        type wavetap::analyze::crash::WaveContents => wavetap_crash::WaveContents;
        type wavetap::analyze::crash::WaveError => wavetap_crash::WaveError;
        type wavetap::analyze::crash::WaveName => wavetap_crash::WaveName;
        type wavetap::analyze::crash::WaveSummary => wavetap_crash::WaveSummary;
        type wavetap::analyze::catch::Address => wavetap_crash::catch::Address;
        type wavetap::analyze::catch::CoreFiles => wavetap_crash::catch::CoreFiles;
        type wavetap::analyze::catch::Incident => wavetap_crash::catch::Incident;
        type wavetap::analyze::catch::Kind => wavetap_crash::catch::Kind;
        type wavetap::analyze::catch::Obstacle => wavetap_crash::catch::Obstacle;
        type wavetap::analyze::catch::Place => wavetap_crash::catch::Place;
        type wavetap::analyze::catch::Buffer => wavetap_crash::catch::Buffer;
        type wavetap::analyze::catch::Home => wavetap_crash::catch::Home;
        type wavetap::analyze::catch::Launch => wavetap_crash::catch::Launch;
        type wavetap::analyze::catch::LaunchState => wavetap_crash::catch::LaunchState;
        type wavetap::att::Shape => wavetap_core::Shape;
        type wavetap::store::KernelPattern => wavetap_capture::KernelPattern;
        fn wavetap::codeobj::demangle => wavetap_demangle::demangle;
        fn wavetap::codeobj::short_name => wavetap_demangle::short_name;
        fn wavetap::report::number::counted => wavetap_core::number::counted;
        fn wavetap::report::number::grouped => wavetap_core::number::grouped;
        fn wavetap::report::number::percent => wavetap_core::number::percent;
    }
}

#[test]
fn moved_functions_work_by_their_old_paths() {
    use wavetap::codeobj::{demangle, short_name};
    use wavetap::report::number::{counted, grouped, percent};

    assert_eq!(short_name(&demangle("_Z4axpyIfEvPT_")), "axpy");
    assert_eq!([counted(2, "wave"), grouped(1000), percent(1.0, 8.0)], ["2 waves", "1,000", "12.5%"]);
}
