//! Reading a manifest: a header line, then one entry per line in the order that things happened.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{CodeObject, Dispatch, Error, Gpu, INCOMPLETE_FILE, Kernel, MANIFEST_FILE, Process, SCHEMA};

/// Room for some 100,000 traced dispatches.
const MAX_BYTES: u64 = 256 << 20;
const MAX_DAMAGED_LINES: usize = 100;

#[derive(Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "snake_case")]
pub(crate) enum Entry {
    Gpu(Gpu),
    Kernel(Kernel),
    CodeObject(CodeObject),
    /// Written when it is chosen and again when it is done. The later one counts.
    Dispatch(Dispatch),
    Problem {
        message: String,
    },
    Caution {
        message: String,
    },
    Queue,
    Resume,
    #[serde(other)]
    Unknown,
}

/// What one process's folder holds. File names in it are plain names, which cannot lead out of the folder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// Who wrote it, and with which options.
    pub process: Process,
    /// The GPUs that the process saw.
    pub gpus: Vec<Gpu>,
    /// Every kernel that it launched.
    pub kernels: Vec<Kernel>,
    /// The code objects that were saved.
    pub code_objects: Vec<CodeObject>,
    /// The dispatches that were chosen, by id.
    pub dispatches: Vec<Dispatch>,
    /// What went wrong in the process, in the plug-in's words.
    pub problems: Vec<String>,
    /// Each line of the manifest that was skipped, and why.
    pub damage: Vec<String>,
    /// Whether entries are missing because they could not be written.
    pub is_incomplete: bool,
    /// What may have spoilt its traces, in the plug-in's words.
    pub cautions: Vec<String>,
    /// Whether any of its queues was watched. Manifests of wavetap 0.1.0 do not say.
    pub has_queue: bool,
    /// How many resumes were followed by a launch.
    pub resumes: u32,
}

impl Manifest {
    /// Reads the manifest in a process's folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(MANIFEST_FILE);
        let manifest = Self::parse(&read_bounded(&path).map_err(Error::io("read", &path))?, &path)?;
        Ok(Self { is_incomplete: folder.join(INCOMPLETE_FILE).exists(), ..manifest })
    }

    /// Parses the contents of a manifest. `path` is only named in errors.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let process = parse_header(lines.next().unwrap_or_default(), path)?;
        let (gpus, kernels, code_objects, dispatches, problems, damage) = Default::default();
        let (is_incomplete, cautions, has_queue, resumes) = Default::default();
        let mut manifest = Self {
            process,
            gpus,
            kernels,
            code_objects,
            dispatches,
            problems,
            damage,
            is_incomplete,
            cautions,
            has_queue,
            resumes,
        };
        let mut dispatches = BTreeMap::new();
        for (line, number) in lines.zip(2_u64..).filter(|(line, _)| !line.trim_ascii().is_empty()) {
            match parse_entry(line) {
                Ok(Entry::Gpu(gpu)) => manifest.gpus.push(gpu),
                Ok(Entry::Kernel(kernel)) => manifest.kernels.push(kernel),
                Ok(Entry::CodeObject(code_object)) => manifest.code_objects.push(code_object),
                Ok(Entry::Dispatch(dispatch)) => drop(dispatches.insert(dispatch.id, dispatch)),
                Ok(Entry::Problem { message }) => manifest.problems.push(message),
                Ok(Entry::Caution { message }) => manifest.cautions.push(message),
                Ok(Entry::Queue) => manifest.has_queue = true,
                Ok(Entry::Resume) => manifest.resumes += 1,
                Ok(Entry::Unknown) => {}
                Err(_) if manifest.damage.len() == MAX_DAMAGED_LINES => {
                    manifest.damage.push(format!("line {number}: too much damage; the rest was not read"));
                    break;
                }
                Err(problem) => manifest.damage.push(format!("line {number}: {problem}")),
            }
        }
        manifest.dispatches = dispatches.into_values().collect();
        Ok(manifest)
    }

    /// The GPU of this index.
    pub fn gpu(&self, index: u32) -> Option<&Gpu> {
        self.gpus.iter().find(|gpu| gpu.index == index)
    }
}

impl Process {
    /// Reads no more of the manifest in a folder than who wrote it.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let (path, mut line) = (folder.join(MANIFEST_FILE), Vec::new());
        let read = |file: File| BufReader::new(file.take(MAX_BYTES)).read_until(b'\n', &mut line);
        File::open(&path).and_then(read).map_err(Error::io("read", &path))?;
        parse_header(&line, &path)
    }
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Err(io::Error::other(format!("a manifest may have at most {MAX_BYTES} bytes")));
    }
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse_header(line: &[u8], path: &Path) -> Result<Process, Error> {
    /// Read alone first, as a later schema may have changed all else.
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }
    let not_a_manifest = |error| Error::NotAManifest { path: path.to_owned(), problem: describe(error) };
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    match serde_json::from_slice(line).map_err(not_a_manifest)? {
        Versioned { schema: SCHEMA } => serde_json::from_slice(line).map_err(not_a_manifest),
        Versioned { schema: found } => Err(Error::Schema { path: path.to_owned(), found }),
    }
}

fn parse_entry(line: &[u8]) -> Result<Entry, String> {
    let entry = serde_json::from_slice(line).map_err(describe)?;
    let files = match &entry {
        Entry::CodeObject(code_object) => vec![&code_object.file],
        Entry::Dispatch(dispatch) => dispatch.engines.iter().flat_map(|engine| &engine.file).collect(),
        _ => vec![],
    };
    match files.iter().find(|file| !is_plain_name(file)) {
        Some(file) => Err(format!("expected the name of a file in the folder, found {file:?}")),
        None => Ok(entry),
    }
}

fn is_plain_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '\\', ':'])
}

/// The parser saw one line alone, so only its column means anything.
fn describe(error: serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column ", " at column ")
}
