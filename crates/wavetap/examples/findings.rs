//! Prints what holds each kernel of a capture back: `cargo run --example findings -- PATH`.

use std::error::Error;
use std::path::Path;

use wavetap::analyze::explain::explain;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("expected the path of a capture")?;
    print!("{}", findings(path.as_ref())?);
    Ok(())
}

pub(crate) fn findings(path: &Path) -> Result<String, Box<dyn Error>> {
    let mut text = String::new();
    for dispatch in wavetap::open(path)?.dispatches {
        let explanation = explain(&dispatch);
        text += &format!("{}\n", dispatch.origin());
        for doubt in &explanation.verdict.doubts {
            text += &format!("  in doubt: {doubt}\n");
        }
        for finding in &explanation.findings {
            text += &format!("  up to {:.0}%: {}\n", 100.0 * finding.max_saving, finding.title);
        }
    }
    Ok(text)
}
