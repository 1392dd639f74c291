use std::fs;
use std::path::PathBuf;

fn published(command: &str) -> PathBuf {
    wavetap_testkit::workspace().join(format!("docs/schemas/{command}.json"))
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    for (command, schema) in wavetap::report::schema::all() {
        let fresh = format!("{schema:#}\n");
        if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
            fs::write(published(command), &fresh).unwrap();
        }
        assert!(
            fs::read_to_string(published(command)).unwrap() == fresh,
            "renew {command}.json with INSTA_UPDATE=always"
        );
    }
}

mod suite_exports {
    use std::path::Path;
    use std::process::Command;

    use wavetap_corekit::{OUT, Process, Stop, Wave};

    use super::*;
    use crate::Capture;

    fn fits(python: &Path, command: &str, result: &str) -> wavetap_testkit::Run {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, result).unwrap();
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/closer/validate.py");
        wavetap_testkit::run(Command::new(python).arg(script).arg(published(command)).arg(file.path()))
    }

    #[test]
    fn results_fit_their_schemas() {
        let Some(python) = wavetap_testkit::tool("exports").map(|tools| tools.join("bin/python")) else {
            return;
        };
        let (sample, without_code) =
            (Capture::sample(), Capture::of_case("gfx942/aiter-rocprofv2-mla-small"));
        let real = Capture::of_case("gfx950/aiter-triton-fp4gemm-bn64-ns2-orig");
        let other = format!("{}", real.as_ref().unwrap_or(&sample).0.path().display());
        let runs = [
            ("stats", "stats".to_owned()),
            ("explain", "explain".to_owned()),
            ("explain-brief", "explain --brief".to_owned()),
            ("wave", "wave".to_owned()),
            ("diff", format!("diff {other}")),
            ("diff-brief", format!("diff --brief {other}")),
            ("listing", "listing --top 400".to_owned()),
            ("wave", "wave --wave slowest --iteration 1".to_owned()),
        ];
        for (capture, count) in [(Some(sample), runs.len()), (without_code, 4)] {
            for (capture, (command, words)) in
                capture.iter().flat_map(|capture| runs[..count].iter().map(move |run| (capture, run)))
            {
                fits(&python, command, &capture.run(&format!("{words} --format json")).ok()).ok();
            }
        }
        let cores = Capture(tempfile::tempdir().unwrap());
        let mut process = Process::new("gfx942");
        process.waves.push(Wave::new(process.after_stores(), Stop::PageFault).with_addresses(12, |_| OUT));
        process.write(cores.0.path());
        fits(&python, "crash", &cores.run("crash --format json").ok()).ok();
        fits(&python, "explain", r#"{"schema": 1, "dispatches": [{}]}"#)
            .fails_with(1, &["required property"]);
    }
}
