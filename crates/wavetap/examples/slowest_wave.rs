//! Compares the slowest wave of each dispatch with the median: `cargo run --example slowest_wave -- PATH`.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("expected the path of a capture")?;
    print!("{}", slowest_waves(path.as_ref())?);
    Ok(())
}

pub(crate) fn slowest_waves(path: &Path) -> Result<String, Box<dyn Error>> {
    let mut text = String::new();
    for dispatch in wavetap::open(path)?.dispatches {
        let mut waves = Vec::from_iter(dispatch.waves());
        waves.sort_by_key(|wave| wave.cycles());
        for (name, wave) in [("median", waves.get(waves.len() / 2)), ("slowest", waves.last())] {
            let Some(wave) = wave else { continue };
            let (cycles, executed) = (wave.cycles(), wave.executions.len());
            text += &format!(
                "{}: the {name} wave took {cycles} cycles for {executed} instructions\n",
                dispatch.origin()
            );
        }
    }
    Ok(text)
}
