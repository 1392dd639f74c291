use crate::{Capture, GEMM, items};

#[test]
fn a_brief_has_the_conclusions_of_the_whole_json_in_under_12_kb() {
    for capture in [Some(Capture::sample()), Capture::of_case(GEMM)].into_iter().flatten() {
        let (whole, run) = (capture.json("explain"), capture.run("explain --brief"));
        let brief = &run.json()["dispatches"][0];
        assert!(run.stdout.len() < 12_000, "{}", run.stdout.len());
        assert_eq!(brief["verdict"], whole["verdict"]);
        assert_eq!(brief["bound"], whole["loops"][0]["measures"]["bound"]);
        assert_eq!(items(&brief["loops"]).count(), items(&whole["loops"]).count());
        let advice = |findings| {
            Vec::from_iter(items(findings).map(|finding| (&finding["remedy"], &finding["advice"])))
        };
        assert!(!advice(&whole["findings"]).is_empty());
        assert_eq!(advice(&brief["findings"]), advice(&whole["findings"]));
        assert_eq!(*brief, capture.json("explain --brief"));
    }
}

#[test]
fn a_brief_diff_has_the_change_in_time() {
    let (Some(before), Some(after)) =
        (Capture::of_case(GEMM), Capture::of_case("gfx950/aiter-triton-fp4gemm-bn128-vmcnt-swizzle"))
    else {
        return;
    };
    let words = format!("diff {}", before.0.path().display());
    let (whole, run) = (after.json(&words), after.run(&format!("{words} --brief")));
    assert!(run.stdout.len() < 12_000, "{}", run.stdout.len());
    for field in ["duration", "wave", "loops"] {
        assert_eq!(run.json()["dispatches"][0][field], whole[field]);
    }
}
