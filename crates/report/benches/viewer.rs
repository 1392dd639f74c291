//! The size of the million-instruction page, and how fast it is made, opened and panned; and how fast
//! a page of 10,000 loops opens.

#[path = "../tests/viewer/browser.rs"]
mod browser;
#[path = "../tests/viewer/many_loops.rs"]
mod many_loops;

use std::time::Instant;

use wavetap_report::atomic::write_file;
use wavetap_report::number::grouped;

fn main() {
    let Some(case) = wavetap_testkit::case("gfx1200/tinygrad-biggemm-20251201-adaf-k2") else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("biggemm.html");

    let started = Instant::now();
    let page = browser::page_of_case(&case);
    write_file(&path, |out| page.write(out)).unwrap();
    println!("{} bytes, made in {:.2?}", grouped(path.metadata().unwrap().len()), started.elapsed());

    let loops = folder.path().join("loops.html");
    write_file(&loops, |out| many_loops::page().write(out)).unwrap();

    if let Some(mut script) = browser::script("speed") {
        assert!(script.args([path, loops]).status().unwrap().success());
    }
}
