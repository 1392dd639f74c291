use crate::{Capture, GEMM, items, sum};

#[test]
fn the_slowest_wave_of_the_sample() {
    let sample = Capture::sample();
    let texts = ["wave --top 3", "wave --wave slowest --top 4", "wave --wave 0 --iteration 2 --top 12"];
    insta::assert_snapshot!(texts.map(|words| sample.run(words).ok()).join("\n"));
}

#[test]
fn the_list_adds_up_to_explain_and_can_be_sorted() {
    let Some(copy) = Capture::of_case("gfx950/hipkittens-copy-d5") else { return };
    let (explained, waves) = (copy.json("explain"), copy.json("wave")["waves"].take());
    assert_eq!(items(&waves).count(), 514);
    assert_eq!(explained["wave_cycles"], sum(&waves, "cycles"));
    assert_eq!([&waves[0]["cycles"], &waves[513]["cycles"]], [47_052, 17_840]);
    assert!(items(&copy.json("wave --sort begin")["waves"]).is_sorted_by_key(|row| row["begin"].as_i64()));
    assert_eq!(copy.run("wave --format csv").ok().lines().count(), 515);
}

#[test]
fn differences_add_up_to_that_of_the_lifetimes() {
    let sample = Capture::sample();
    let slowest = sample.json("wave --wave slowest");
    let difference =
        slowest["wave"]["cycles"].as_i64().unwrap() - slowest["median"]["cycles"].as_i64().unwrap();
    assert!(difference > 0);
    assert_eq!(
        [sum(&slowest["causes"], "difference"), sum(&slowest["instructions"], "difference")],
        [difference; 2]
    );
    assert_eq!(sample.json(&format!("wave --wave {}", slowest["wave"]["id"])), slowest);
}

#[test]
fn an_iteration_has_each_instruction_once_and_its_wait_names_the_very_load() {
    let Some(gemm) = Capture::of_case(GEMM) else { return };
    let [third, fourth] =
        [3, 4].map(|number| gemm.json(&format!("wave --wave 0 --iteration {number}"))["stretch"].take());
    assert_eq!((items(&fourth["executions"]).count(), &third["to"]), (269, &fourth["from"]));
    assert!(items(&fourth["executions"]).all(|execution| execution["iteration"] == 4));

    let wait = items(&fourth["executions"]).find(|execution| execution["pc"]["address"] == "0x22c4").unwrap();
    let load =
        items(&third["executions"]).find(|load| load["position"] == wait["producer"]["position"]).unwrap();
    assert_eq!(load["pc"]["address"], wait["producer"]["address"]);
    let by_cycles = gemm.json(&format!("wave --wave 0 --from {} --to {}", fourth["from"], fourth["to"]));
    assert_eq!(by_cycles["stretch"], fourth);
}

#[test]
fn what_is_not_there_is_named_with_what_is() {
    let sample = Capture::sample();
    sample.run("wave --wave 9999").fails_with(1, &["no wave 9999", "run from 0 to"]);
    sample.run("wave --iteration 9999").fails_with(1, &["no iteration 9999", "run from 0 to"]);
    sample.run("wave --iteration 0 --loop 9").fails_with(1, &["did not run such a loop"]);
    sample.run("wave --from 999999999").fails_with(1, &["did not run then", "from cycle"]);
    sample.run("wave --from 9 --to 9").fails_with(2, &["--from must be less"]);
}
