//! For commands that look closely at one dispatch.

use anyhow::anyhow;

use crate::input::Input;
use crate::output;
use crate::status::Advise;

/// Keeps the dispatch with the largest trace, which has the most to show, and says so if there were others.
pub fn choose(mut input: Input) -> anyhow::Result<Input> {
    let dispatches = &mut input.capture.dispatches;
    let largest = (0..dispatches.len()).rev().max_by_key(|&index| dispatches[index].size());
    let largest = largest
        .ok_or(anyhow!("the capture has no traces"))
        .advise("`wavetap stats` shows its host events")?;
    if dispatches.len() > 1 {
        let (count, origin) = (dispatches.len(), dispatches[largest].origin());
        output::note(format_args!("of {count} dispatches this shows {origin}, whose trace is the largest"));
        output::help("choose another with --dispatch or --kernel, or by its folder");
    }
    dispatches.swap(0, largest);
    dispatches.truncate(1);
    Ok(input)
}
