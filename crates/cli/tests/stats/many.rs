//! Many dispatches and many ranks.

use crate::support::{Folder, assert_says, code_object, trace};

#[test]
fn ranks_share_identical_code_objects() {
    let folder = Folder::new();
    for rank in ["a", "b"] {
        folder.run(&format!("demo -o {rank}")).ok();
    }
    let dispatches = wavetap::store::open(folder.path()).unwrap().dispatches;
    let entry = dispatches[0].waves()[0].wave.entry.unwrap();
    let [first, second] = [0, 1].map(|rank| dispatches[rank].program().kernel(entry).unwrap());
    assert!(std::ptr::eq(first, second));
}

#[test]
fn more_dispatches_than_are_held_at_once_are_all_counted_and_the_costliest_ranked() {
    const DISPATCHES: i64 = 70;
    let folder = Folder::new();
    folder.write("add.hsaco", code_object("gfx942", "add"));
    for number in 1..=DISPATCHES {
        folder.write(format!("7_11_shader_engine_0_{number}.att"), trace(number));
    }
    let hits = folder.dispatches(". --strict").into_iter().map(|it| it["rows"][0]["hits"].as_i64().unwrap());
    assert!(hits.eq(1..=DISPATCHES));

    let table = folder.run("stats . --strict").ok();
    assert_says(&table, &["70 dispatches", "dispatch 70,", "dispatch 63,"]);
    assert_eq!(table.matches("s_barrier").count(), 8);
}

#[test]
fn a_note_is_printed_once() {
    let folder = Folder::new();
    folder.write("add.hsaco", code_object("gfx942", "add")).write("7_11_shader_engine_0_1.att", trace(1));
    folder.write("7_11_shader_engine_0_2.att", trace(1));
    for command in ["stats .", "stats . --by opcode --format csv", "explain .", "view . -o a.html"] {
        let run = folder.run(command);
        assert_eq!((run.stdout + &run.stderr).matches("as code object 4").count(), 1, "{command}");
    }
}
