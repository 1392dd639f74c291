//! Tries capture, traps and faults on one GPU.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use wavetap_capture::EngineStatus;
use wavetap_codeobj::CodeObject;
use wavetap_core::Pc;
use wavetap_decode::{Decoder, Line, Listing, Sink, WavePiece};

use super::probe::{self, Ending, Gpu, Launcher, Probe, UNMAPPED};
use super::{Check, Topic, kernels};
use crate::Plugins;
use crate::record::{Outcome, Settings, record};

const REPORT_IT: &str = "please send this report to wavetap's maintainers";

pub fn run(launcher: &Launcher, plugins: &Plugins, gpu: &Gpu) -> [Check; 3] {
    let provoke = |topic: Topic, kernel, expected: Ending, success: &str| {
        let problem = match launcher.ask(Probe::launch(kernel, gpu.index)) {
            Ok(ending) if expected == ending => return topic.ok(format!("GPU {}: {success}", gpu.index)),
            Ok(ending) => format!("expected that {expected}, but found: {ending}"),
            Err(problem) => problem,
        };
        failure(topic, gpu, &problem, REPORT_IT.to_owned())
    };
    let trapped = "s_trap reached the queue's callback, and the completion signal stayed unfired";
    let faulted = format!("a store to {UNMAPPED} reached the system handler with its address");
    [
        trace(launcher, plugins, gpu),
        provoke(Topic::Trap, kernels::TRAP, Ending::Trapped, trapped),
        provoke(Topic::Fault, kernels::STORE, Ending::Faulted(UNMAPPED), &faulted),
    ]
}

fn failure(topic: Topic, gpu: &Gpu, problem: &str, remedy: String) -> Check {
    let mut lines = problem.lines();
    topic
        .failed(format!("GPU {}: {}", gpu.index, lines.next().unwrap_or_default()), remedy)
        .with_details(lines)
}

/// Goes the whole way that a user's capture goes: the plug-in, the files, the decoder.
fn trace(launcher: &Launcher, plugins: &Plugins, gpu: &Gpu) -> Check {
    let folder = match probe::scratch_folder() {
        Ok(folder) => folder,
        Err(problem) => {
            return failure(Topic::Trace, gpu, &problem, "set TMPDIR to a folder of your own".to_owned());
        }
    };
    match capture(launcher, plugins, gpu, folder.path()).and_then(|outcome| verify(&outcome)) {
        Ok(Tally { waves, instructions, .. }) => Topic::Trace.ok(format!(
            "GPU {}: all {instructions} instructions of {waves} traced waves decode to the right PCs",
            gpu.index
        )),
        Err(problem) => {
            let remedy = format!(
                "mend what is listed above; if it still fails, {REPORT_IT}, with the folder {}",
                folder.keep().display()
            );
            failure(Topic::Trace, gpu, &problem, remedy)
        }
    }
}

fn capture(launcher: &Launcher, plugins: &Plugins, gpu: &Gpu, folder: &Path) -> Result<Outcome, String> {
    let mut settings = Settings::new(folder.join("capture"));
    settings.options.buffer_size = 16 << 20;
    let program = launcher.program(Probe::launch(kernels::LOOP, gpu.index), folder)?;
    let outcome = record(program, &settings, plugins).map_err(|error| error.to_string())?;

    let manifests = || outcome.folders.iter().map(|folder| &folder.manifest);
    let dispatches = || manifests().flat_map(|manifest| &manifest.dispatches);
    let problems = manifests().flat_map(|manifest| &manifest.problems);
    let failures = dispatches().filter_map(|dispatch| dispatch.failure.as_ref());
    let said: String = problems.chain(failures).flat_map(|line| ["\n", line]).collect();
    let engines = dispatches().flat_map(|dispatch| &dispatch.engines);
    let unfinished = engines.map(|engine| engine.status).find(|&status| status != EngineStatus::Complete);
    match (probe::answer(folder, outcome.ended)?, unfinished, &outcome.failure) {
        (Ending::Finished, None, None) => Ok(outcome),
        (Ending::Finished, Some(status), _) => {
            Err(format!("the trace ended with the status {status:?}{said}"))
        }
        (Ending::Finished, None, Some(failure)) => Err(format!("{failure}{said}")),
        (ending, ..) => Err(format!("{ending}{said}")),
    }
}

fn verify(outcome: &Outcome) -> Result<Tally, String> {
    let folder = outcome.folders.first().ok_or("no capture was written")?;
    let dispatch = folder.manifest.dispatches.first().ok_or("no dispatch was traced")?;
    let saved = folder.manifest.code_objects.first().ok_or("the code object was not saved")?;
    let code = CodeObject::open(folder.path.join(&saved.file), None).map_err(|error| error.to_string())?;
    let path = kernels::path_of_a_wave(&code).ok_or("the saved code object is not the built-in one")?;
    let mut tally = Tally::new(path.into_iter().map(|address| Pc::new(saved.id, address)).collect());

    for name in dispatch.engines.iter().filter_map(|engine| engine.file.as_ref()) {
        let line = |pc: Pc| {
            Line::from_bytes(code.target(), code.code_at(pc.address).filter(|_| pc.code_object == saved.id)?)
        };
        let trace =
            File::open(folder.path.join(name)).map_err(|error| format!("cannot read {name}: {error}"))?;
        Decoder::new(line)
            .decode(trace, &mut tally)
            .map_err(|error| format!("cannot decode {name}: {error}"))?;
    }
    match tally.mistake {
        Some(mistake) => Err(mistake),
        None if tally.waves == 0 => Err("the trace holds no wave".to_owned()),
        None => Ok(tally),
    }
}

/// Compares every wave with the one path that the kernel has.
struct Tally {
    path: Vec<Pc>,
    /// How far along it each live wave is.
    progress: HashMap<u64, usize>,
    waves: u64,
    instructions: u64,
    mistake: Option<String>,
}

impl Tally {
    fn new(path: Vec<Pc>) -> Self {
        Self { path, progress: HashMap::new(), waves: 0, instructions: 0, mistake: None }
    }

    fn follow(
        &mut self,
        wave: u64,
        pcs: impl Iterator<Item = Option<Pc>>,
        has_ended: bool,
    ) -> Result<(), String> {
        let name = |pc: Option<Pc>| pc.map_or_else(|| "none".to_owned(), |pc| pc.to_string());
        let done = self.progress.entry(wave).or_default();
        for found in pcs {
            let expected = self.path.get(*done).copied();
            if found.is_none() || found != expected {
                return Err(format!(
                    "instruction {done} of a wave has the PC {}, not {}",
                    name(found),
                    name(expected)
                ));
            }
            *done += 1;
            self.instructions += 1;
        }
        if has_ended {
            // From gfx10 on, `s_endpgm` may leave no record.
            let (done, least) = (self.progress.remove(&wave).unwrap_or(0), self.path.len() - 1);
            if done < least {
                return Err(format!("a wave ends after {done} instructions, not {least}"));
            }
            self.waves += 1;
        }
        Ok(())
    }
}

impl Sink for Tally {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        if self.mistake.is_none() {
            let pcs =
                piece.instructions.iter().map(|instruction| instruction.line.map(|line| listing.pc(line)));
            self.mistake = self.follow(piece.wave.id, pcs, piece.end.is_some()).err();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wave_must_follow_the_whole_path() {
        let follow = |addresses: &[Option<u64>]| {
            let mut tally = Tally::new([0, 4, 8].map(|address| Pc::new(1, address)).to_vec());
            tally.follow(0, addresses.iter().map(|address| address.map(|address| Pc::new(1, address))), true)
        };
        assert_eq!(follow(&[Some(0), Some(4)]), Ok(()));
        assert_eq!(follow(&[Some(0), Some(4), Some(8)]), Ok(()));
        assert_eq!(follow(&[Some(0)]).unwrap_err(), "a wave ends after 1 instructions, not 2");
        assert_eq!(
            follow(&[Some(0), Some(8)]).unwrap_err(),
            "instruction 1 of a wave has the PC 1:0x8, not 1:0x4"
        );
        assert!(follow(&[Some(0), Some(4), Some(8), None]).is_err());
    }
}
