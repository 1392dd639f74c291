//! Opening event logs, and pairing each begin with its end.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use wavetap_capture::{EVENTS_FILE, find_folders};
use wavetap_store::Extent;
use wavetap_streams::log::{Entry, Header, ReadError, Reader, Record};
use wavetap_streams::{EventId, Phase, Span};

use super::activity::Paired;

pub(super) struct Log {
    pub(super) folder: PathBuf,
    reader: Reader<BufReader<Box<dyn Read + Send>>>,
}

/// The logs at or below these paths.
pub(super) fn find_logs(paths: &[impl AsRef<Path>]) -> Vec<Extent> {
    let logs = find_folders(paths).into_iter().map(|folder| folder.join(EVENTS_FILE));
    logs.filter(|path| path.is_file()).map(Extent::file).collect()
}

/// Opens the logs one at a time, as a large job has more of them than a process may have files.
pub(super) fn for_each_log(logs: &[Extent], mut read: impl FnMut(Log) -> Vec<String>) -> Vec<String> {
    let mut warnings = Vec::new();
    for file in logs {
        let folder = file.path().parent().map(Path::to_owned).unwrap_or_default();
        let reader = file.stream().map_err(ReadError::from).map(BufReader::new).and_then(Reader::new);
        let problems =
            reader.map_or_else(|error| vec![error.to_string()], |reader| read(Log { folder, reader }));
        warnings.extend(problems.iter().map(|problem| format!("{file}: {problem}")));
    }
    warnings
}

impl Log {
    pub(super) fn header(&self) -> &Header {
        self.reader.header()
    }

    /// Gives each activity to `sink` as it ends, and returns what was wrong with the log.
    pub(super) fn pair(self, mut sink: impl FnMut(Paired)) -> Vec<String> {
        let (mut open, mut damage, mut problems) = (OpenSpans::default(), Damage::default(), Vec::new());
        for entry in self.reader {
            match entry {
                Ok(Entry::Event(record)) => open.add(record).into_iter().for_each(&mut sink),
                Ok(Entry::OutOfSpace) => {
                    problems.push("the disk filled, so later events are lost".to_owned())
                }
                Ok(_) => {}
                Err(error) => damage.add(error),
            }
        }
        open.into_unfinished().for_each(sink);
        problems.extend(damage.describe());
        problems
    }
}

#[derive(Default)]
struct OpenSpans {
    /// A stack each, as a runtime may give nested spans the same id and instance.
    begins: HashMap<(String, Span, EventId, u64), Vec<Record<'static>>>,
    last_ns: u64,
}

impl OpenSpans {
    fn add(&mut self, record: Record<'static>) -> Option<Paired> {
        self.last_ns = self.last_ns.max(record.time_ns);
        let key = |span| (record.stream.to_string(), span, record.id, record.instance);
        match record.kind.phase() {
            Phase::Point => Some(Paired::point(record)),
            Phase::Begin(span) => {
                self.begins.entry(key(span)).or_default().push(record);
                None
            }
            Phase::End(span) => Some(match self.take_begin(key(span), record.thread) {
                Some(begin) => Paired::span(begin, record),
                None => Paired::point(record),
            }),
        }
    }

    /// The innermost begin of the same thread, else the latest of any.
    fn take_begin(&mut self, key: (String, Span, EventId, u64), thread: u32) -> Option<Record<'static>> {
        /// Keeps a hostile log from making the search quadratic.
        const MAX_SEARCHED: usize = 1024;
        let stack = self.begins.get_mut(&key)?;
        let depth = stack.iter().rev().take(MAX_SEARCHED).position(|begin| begin.thread == thread);
        let begin = stack.remove(stack.len() - 1 - depth.unwrap_or(0));
        if stack.is_empty() {
            self.begins.remove(&key);
        }
        Some(begin)
    }

    fn into_unfinished(self) -> impl Iterator<Item = Paired> {
        let mut begins: Vec<_> = self.begins.into_values().flatten().collect();
        begins.sort_by_key(|begin| (begin.time_ns, begin.thread));
        begins.into_iter().map(move |begin| Paired::unfinished(begin, self.last_ns))
    }
}

#[derive(Default)]
struct Damage {
    first: Option<String>,
    lines: u64,
}

impl Damage {
    fn add(&mut self, error: impl Display) {
        self.first.get_or_insert_with(|| error.to_string());
        self.lines += 1;
    }

    fn describe(self) -> Option<String> {
        self.first.map(|first| match self.lines {
            1 => format!("{first}; the line was skipped"),
            lines => format!("{first}; {lines} damaged lines were skipped"),
        })
    }
}
