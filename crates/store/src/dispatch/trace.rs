//! One engine's raw trace, and reading it.

use std::io::{self, Read};

use wavetap_decode::Header;

use crate::{Doubt, Error, Extent, Progress};

/// Enough for a header and the first token.
const HEADER_BYTES: u64 = 16;
/// Below this, waking other threads costs more than they save.
const LEAST_SHARED_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct Trace {
    pub extent: Extent,
    /// Stands in for the file.
    pub in_memory: Option<Vec<u8>>,
    /// As it is stored.
    pub size: u64,
    /// What a manifest says that it has.
    pub recorded_size: Option<u64>,
    /// The size of all the traces that compete for threads, once that is known.
    pub capture_size: Option<u64>,
}

impl Trace {
    /// Whether it is well over one thread's share of the capture.
    pub fn leaves_a_thread_idle(&self) -> bool {
        let share = self.capture_size.map(|size| size / rayon::current_num_threads() as u64);
        self.size >= LEAST_SHARED_BYTES && share.is_some_and(|share| self.size > share + share / 2)
    }

    pub fn reader<'a>(&'a self, progress: &'a Progress) -> Reader<'a> {
        let (source, error): (Box<dyn Read + Send>, _) = match &self.in_memory {
            Some(bytes) => (Box::new(bytes.as_slice()), None),
            None => match self.extent.stream() {
                Ok(stream) => (stream, None),
                Err(error) => (Box::new(io::empty()), Some(error)),
            },
        };
        Reader { trace: self, source, progress, bytes_read: 0, error }
    }

    pub fn header(&self) -> Result<Header, Error> {
        let (unwatched, mut bytes) = (Progress::default(), Vec::new());
        let mut reader = self.reader(&unwatched);
        let read = reader.by_ref().take(HEADER_BYTES).read_to_end(&mut bytes);
        read.map_err(Error::unreadable(self.extent.path()))?;
        reader.error().map_or(Ok(()), Err)?;
        Header::parse(&bytes).map_err(|cause| match (cause, self.recorded_size) {
            (wavetap_decode::Error::TooShort(found), Some(expected)) if found as u64 != expected => {
                let cause = format_args!("it has {found} bytes, but its manifest says {expected}");
                Error::malformed(self.extent.path(), cause)
            }
            (cause, _) => Error::Trace { file: self.extent.clone(), cause },
        })
    }
}

/// Ends at the first error and keeps it, so that all before the error is decoded and counted.
pub(super) struct Reader<'a> {
    trace: &'a Trace,
    source: Box<dyn Read + Send + 'a>,
    progress: &'a Progress,
    bytes_read: u64,
    error: Option<io::Error>,
}

impl Reader<'_> {
    pub fn error(&mut self) -> Option<Error> {
        self.error.take().map(Error::unreadable(self.trace.extent.path()))
    }

    /// Once all is read: whether that was not what the manifest says.
    pub fn wrong_size(&self) -> Option<Doubt> {
        let expected = self.trace.recorded_size.filter(|&size| size != self.bytes_read)?;
        Some(Doubt::WrongSize { file: self.trace.extent.clone(), expected, found: self.bytes_read })
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.progress.check_not_stopped().and_then(|()| self.source.read(buffer)) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                (self.source, self.error) = (Box::new(io::empty()), Some(error));
                0
            }
            read => read?,
        };
        // Progress counts stored bytes, and a compressed trace gives more.
        self.progress.advance((count as u64).min(self.trace.size.saturating_sub(self.bytes_read)));
        self.bytes_read += count as u64;
        Ok(count)
    }
}
