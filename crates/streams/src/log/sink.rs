//! The subscriber that writes a log.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, io, process};

use serde::Serialize;

use super::fork::Owner;
use super::mapped::MappedFile;
use super::{Entry, Header, Record, SCHEMA};
use crate::{Event, Kinds, Location, StreamInfo, Subscriber};

/// A subscriber that appends every event to a file.
///
/// A record is safe from an abort or SIGKILL as soon as its callback returns. If the disk fills, the log
/// ends with [`Entry::OutOfSpace`] and the program goes on. A forked child writes nothing to it.
pub struct FileSink {
    owner: Owner,
    started: Instant,
    output: Mutex<Output>,
}

struct Output {
    file: MappedFile,
    line: Vec<u8>,
    is_full: bool,
}

impl FileSink {
    /// Starts a log in a file that must not exist yet.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let file = MappedFile::new(File::create_new(path)?);
        let mut output = Output { file, line: Vec::new(), is_full: false };
        let started = Instant::now();
        let started_unix_ns = nanoseconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        output.append(&Header { schema: SCHEMA, pid: process::id(), started_unix_ns })?;
        Ok(Self { owner: Owner::this_process(), started, output: Mutex::new(output) })
    }

    /// None in a forked child, which shares the mapping but not the position, and may find the lock taken.
    fn output(&self) -> Option<MutexGuard<'_, Output>> {
        self.owner.is_this_process().then(|| self.output.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn write(&self, entry: &Entry<'_>) {
        let Some(mut output) = self.output().filter(|output| !output.is_full) else { return };
        if output.append(entry).is_err() {
            output.is_full = true;
            output.file.append_last(b"\"out_of_space\"\n");
        }
    }

    fn trim(&self) {
        // Readers skip the blanks that a failure would leave.
        let _ = self.output().map(|mut output| output.file.trim());
    }
}

impl Output {
    fn append(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, value)?;
        self.line.push(b'\n');
        self.file.append(&self.line)
    }
}

impl Subscriber for FileSink {
    fn stream_started(&self, stream: &StreamInfo) -> Kinds {
        self.write(&Entry::StreamStarted(stream.clone()));
        Kinds::ALL
    }

    fn event(&self, event: &Event<'_>) {
        self.write(&Entry::Event(Record {
            time_ns: nanoseconds(self.started.elapsed()),
            thread: thread_number(),
            stream: Cow::Borrowed(&event.stream.name),
            kind: event.kind,
            id: event.id,
            instance: event.instance,
            parent: event.parent,
            name: Cow::Borrowed(event.name),
            location: event.location.map(|Location { file, line, column }| Location {
                file: file.into(),
                line,
                column,
            }),
            detail: event.detail.map(Cow::Borrowed),
            metadata: Cow::Borrowed(event.metadata),
        }));
    }

    fn stream_finished(&self, stream: &StreamInfo) {
        self.write(&Entry::StreamFinished(stream.clone()));
        self.trim();
    }
}

impl Drop for FileSink {
    fn drop(&mut self) {
        self.trim();
    }
}

impl fmt::Debug for FileSink {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("FileSink").finish_non_exhaustive()
    }
}

fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

fn thread_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    thread_local! {
        static NUMBER: u32 = NEXT.fetch_add(1, Ordering::Relaxed);
    }
    NUMBER.with(|number| *number)
}
