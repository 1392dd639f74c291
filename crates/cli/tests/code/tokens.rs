use crate::wavetap;

#[test]
fn tokens_are_selected_listed_and_counted() {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(folder.path()).unwrap();
    let tokens = |arguments: &[&str]| wavetap(folder.path(), &[&["tokens", "."], arguments].concat());

    let table = tokens(&["--top", "3"]).ok();
    assert!(table.lines().count() == 2 + 3 + 2 && table.contains("(synthetic)"), "{table}");
    assert!(table.ends_with("There are more.\n--top 0 shows all.\n"), "{table}");
    let ends = tokens(&["--kind", "wave_end", "--format", "csv"]).ok();
    assert_eq!(ends.lines().count(), 1 + 180);
    let counts = tokens(&["--kind", "WAVE_START", "--count", "--format", "json"]).json();
    assert_eq!(counts["traces"][0]["counts"][0]["tokens"], 180);
    let window = tokens(&["--from", "500", "--to", "600", "--format", "json"]).json();
    let listed = window["traces"][0]["tokens"].as_array().unwrap();
    assert!(
        !listed.is_empty() && listed.iter().all(|it| (500..=600).contains(&it["cycle"].as_i64().unwrap()))
    );

    assert_eq!(tokens(&["--engine", "9"]).status, 1);
    assert_eq!(tokens(&["--kind", "nonsense"]).status, 2);
}
