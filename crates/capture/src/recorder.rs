//! Writing one process's folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use wavetap_streams::Registry;
use wavetap_streams::log::FileSink;

use crate::manifest::Entry;
use crate::{CodeObject, Dispatch, Engine, EngineStatus, Error, Gpu, Kernel, Process, Request, Tool};
use crate::{EVENTS_FILE, INCOMPLETE_FILE, MANIFEST_FILE};

/// Writes one process's folder, from any thread.
///
/// A file appears under its name only when it is whole, and in the manifest only after that.
#[derive(Debug)]
pub struct Recorder {
    folder: PathBuf,
    pid: u32,
    skip_events: bool,
    manifest: Mutex<File>,
}

impl Recorder {
    /// Makes a folder that did not exist before, and starts its manifest.
    pub fn create(request: &Request, tool: Tool) -> Result<Self, Error> {
        let process = Process::current(request, tool);
        let folder = create_new_folder(&request.output, &process.folder_name())?;
        // Other ranks' launchers may look at the folder now, and must not find a manifest with no header.
        let path = folder.join(MANIFEST_FILE);
        let header = json_line(&process).map_err(Error::io("write", &path))?;
        write_whole(&path, &header)?;
        let manifest = File::options().append(true).open(&path).map_err(Error::io("open", &path))?;
        if process.paused {
            // The lock shows that the process still runs. Without locks, triggers go by who answers.
            let _ = manifest.try_lock();
        }
        Ok(Self {
            folder,
            pid: process.pid,
            skip_events: request.skip_events,
            manifest: Mutex::new(manifest),
        })
    }

    /// The process's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Saves the events of all of a registry's streams from now on, unless the request declines them.
    pub fn save_events(&self, registry: &Registry) -> Result<(), Error> {
        if self.skip_events {
            return Ok(());
        }
        let path = self.folder.join(EVENTS_FILE);
        registry.subscribe(FileSink::create(&path).map_err(Error::io("write", &path))?);
        Ok(())
    }

    /// Lists a GPU.
    pub fn add_gpu(&self, gpu: &Gpu) -> Result<(), Error> {
        self.append(&Entry::Gpu(gpu.clone()))
    }

    /// Lists a kernel at its first dispatch on a GPU, traced or not, and says whether its name `matched`.
    pub fn add_kernel(&self, name: &str, gpu: &Gpu, matched: bool) -> Result<(), Error> {
        self.append(&Entry::Kernel(Kernel { name: name.to_owned(), gpu: gpu.index, matched }))
    }

    /// Saves a code object's ELF file under rocprofv3's name for it.
    pub fn save_code_object(&self, mut code_object: CodeObject, elf: &[u8]) -> Result<(), Error> {
        code_object.file =
            format!("{}_{}_code_object_id_{}.out", self.pid, code_object.target, code_object.id);
        write_whole(&self.folder.join(&code_object.file), elf)?;
        self.append(&Entry::CodeObject(code_object))
    }

    /// Notes that a dispatch is being traced, in case the program does not outlive it.
    pub fn begin_dispatch(&self, dispatch: &Dispatch) -> Result<(), Error> {
        self.append(&Entry::Dispatch(dispatch.clone()))
    }

    /// Saves each engine's index, status and raw trace, under rocprofv3's names.
    ///
    /// A trace that cannot be written does not stop the others. It is listed as not saved, and the first
    /// such error is returned.
    pub fn finish_dispatch<'a>(
        &self,
        mut dispatch: Dispatch,
        traces: impl IntoIterator<Item = (u32, EngineStatus, &'a [u8])>,
    ) -> Result<(), Error> {
        let mut saved = Ok(());
        for (index, status, trace) in traces {
            let file = format!("{}_{}_shader_engine_{index}_{}.att", self.pid, dispatch.gpu, dispatch.id);
            let written = write_whole(&self.folder.join(&file), trace);
            let (status, file) =
                if written.is_ok() { (status, Some(file)) } else { (EngineStatus::NotSaved, None) };
            dispatch.engines.push(Engine { index, status, bytes: trace.len() as u64, file });
            saved = saved.and(written);
        }
        if let Err(error) = &saved {
            dispatch.failure.get_or_insert_with(|| error.to_string());
        }
        saved.and(self.append(&Entry::Dispatch(dispatch)))
    }

    /// Notes that a chosen dispatch has no trace, and why.
    pub fn fail_dispatch(&self, mut dispatch: Dispatch, reason: impl Into<String>) -> Result<(), Error> {
        dispatch.failure = Some(reason.into());
        self.append(&Entry::Dispatch(dispatch))
    }

    /// Notes a problem that concerns no single dispatch. `wavetap record` shows it at the end.
    pub fn note_problem(&self, message: impl Into<String>) -> Result<(), Error> {
        self.append(&Entry::Problem { message: message.into() })
    }

    /// Notes something that may spoil traces without preventing them. `wavetap record` shows it at the end.
    pub fn note_caution(&self, message: impl Into<String>) -> Result<(), Error> {
        self.append(&Entry::Caution { message: message.into() })
    }

    /// Notes that the process's first queue is being watched.
    pub fn note_queue(&self) -> Result<(), Error> {
        self.append(&Entry::Queue)
    }

    /// Notes that a kernel was launched after tracing had been resumed.
    pub fn note_resume(&self) -> Result<(), Error> {
        self.append(&Entry::Resume)
    }

    fn append(&self, entry: &Entry) -> Result<(), Error> {
        let mut file = self.manifest.lock().unwrap_or_else(PoisonError::into_inner);
        let appended = json_line(entry).and_then(|line| {
            let length = file.metadata()?.len();
            // Half a line would spoil the next one too.
            file.write_all(&line).inspect_err(|_| drop(file.set_len(length)))
        });
        if appended.is_err() {
            let _ = File::create(self.folder.join(INCOMPLETE_FILE));
        }
        appended.map_err(Error::io("write", &self.folder.join(MANIFEST_FILE)))
    }
}

fn json_line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

/// Process ids repeat, in containers at every run, so a name that is taken gets a number.
fn create_new_folder(parent: &Path, name: &str) -> Result<PathBuf, Error> {
    fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
    let (mut folder, mut number) = (parent.join(name), 1_u64);
    while let Err(error) = fs::create_dir(&folder) {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return Err(Error::io("create", &folder)(error));
        }
        number += 1;
        folder = parent.join(format!("{name}.{number}"));
    }
    Ok(folder)
}

fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let partial = path.with_extension("partial");
    let written = fs::write(&partial, bytes).and_then(|()| fs::rename(&partial, path));
    written.inspect_err(|_| drop(fs::remove_file(&partial))).map_err(Error::io("write", path))
}
