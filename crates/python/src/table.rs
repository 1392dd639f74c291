//! Tables as Arrow C streams.

use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::{io, mem};

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, Schema, SchemaRef};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use wavetap::report::tables::{self, Batch, Kind, Name};

use crate::arrow;
use crate::dispatch::Dispatch;
use crate::errors::{UsageError, raise};
use crate::work::{Job, PANICKED, Stop};

/// None follows the last batch.
type Message = Option<Result<RecordBatch, ArrowError>>;

#[pyclass(frozen, module = "wavetap._native")]
#[derive(Clone)]
pub struct Table {
    dispatches: Arc<[Dispatch]>,
    name: Name,
    /// The place and kind of each chosen column among all.
    chosen: Vec<(usize, Kind)>,
    schema: SchemaRef,
}

#[pymethods]
impl Table {
    #[new]
    fn new(dispatches: Vec<Dispatch>, name: &str, columns: Option<Vec<String>>) -> PyResult<Self> {
        let name: Name = name.parse().map_err(raise::<UsageError>)?;
        let all = name.columns();
        let names = Vec::from_iter(all.iter().map(|column| column.name));
        let place_of = |wanted: &String| {
            let unknown = || format!("{name} has no column {wanted:?}; its columns are {}", names.join(", "));
            names.iter().position(|name| name == wanted).ok_or_else(|| UsageError::new_err(unknown()))
        };
        let places: Vec<usize> = match &columns {
            Some(columns) => columns.iter().map(place_of).collect::<PyResult<_>>()?,
            None => (0..all.len()).collect(),
        };
        if places.is_empty() || (1..places.len()).any(|later| places[..later].contains(&places[later])) {
            return Err(UsageError::new_err("expected at least one column, and each only once"));
        }
        Ok(Self {
            dispatches: dispatches.into(),
            name,
            chosen: places.iter().map(|&place| (place, all[place].kind)).collect(),
            schema: Schema::new(Vec::from_iter(places.iter().map(|&place| arrow::field(all[place])))).into(),
        })
    }

    fn columns(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&*self.schema).map_err(io::Error::other)?;
        PyCapsule::new_with_value(py, schema, c"arrow_schema")
    }

    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let reader = Reader { table: self.clone(), asker: thread::current().id(), state: State::Unread };
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), c"arrow_array_stream")
    }
}

impl Table {
    fn start(&self) -> io::Result<Job<Message>> {
        let table = self.clone();
        Job::start(self.dispatches.first().map_or(0, |first| first.threads), move |stop, sender| {
            let send = |message| sender.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into());
            // The work fails only once the reader is gone, and then there is nobody to tell.
            if table.each_batch(stop, |batch| send(Some(table.convert(batch)))).is_ok() {
                drop(send(None));
            }
        })
    }

    fn each_batch(&self, stop: &Stop, deliver: impl Fn(Batch) -> io::Result<()>) -> PyResult<()> {
        let explain =
            if self.dispatches.len() == 1 { Dispatch::explanation } else { Dispatch::passing_explanation };
        self.dispatches.iter().try_for_each(|dispatch| {
            let explanation = explain(dispatch, stop)?;
            Ok(tables::stream(&dispatch.until(stop), &explanation, &[self.name], |_, batch| deliver(batch))?)
        })
    }

    fn convert(&self, mut batch: Batch) -> Result<RecordBatch, ArrowError> {
        let array = |&(place, kind): &(usize, Kind)| arrow::array(kind, mem::take(&mut batch.columns[place]));
        RecordBatch::try_new(self.schema.clone(), self.chosen.iter().map(array).collect::<Result<_, _>>()?)
    }
}

struct Reader {
    table: Table,
    /// The thread that asked for the stream. It may hold the GIL while it waits for any other that reads.
    asker: ThreadId,
    state: State,
}

/// Some readers ask for a stream only to see its schema, so decoding waits for the first read.
enum State {
    Unread,
    Running(Job<Message>),
    Ended,
    Interrupted,
}

impl Reader {
    fn receive(&mut self) -> Result<Message, ArrowError> {
        let job = match &mut self.state {
            State::Running(job) => job,
            State::Ended => return Ok(None),
            State::Interrupted => return Err(failure("the stream was interrupted")),
            State::Unread => {
                self.state = State::Running(self.table.start()?);
                return self.receive();
            }
        };
        let wait = |py: Python<'_>| match job.wait(py) {
            Err(error) if error.is_instance_of::<PyKeyboardInterrupt>(py) => None,
            received => Some(received.map_err(failure)),
        };
        let message = match (thread::current().id() == self.asker).then(|| Python::try_attach(wait)).flatten()
        {
            None => job.wait_apart().ok_or_else(|| failure(PANICKED))?,
            Some(Some(received)) => received?,
            Some(None) => return Ok(self.interrupt()),
        };
        if message.is_none() {
            self.state = State::Ended;
        }
        Ok(message)
    }

    /// A reader would turn a failure into an exception of its own. So the stream ends, with Ctrl-C pending
    /// again, and Python raises `KeyboardInterrupt` in place of the reader's result.
    #[allow(unsafe_code)]
    fn interrupt(&mut self) -> Message {
        self.state = State::Interrupted;
        // SAFETY: it may be called at any time, without the GIL.
        unsafe { pyo3::ffi::PyErr_SetInterrupt() };
        None
    }
}

fn failure(message: impl ToString) -> ArrowError {
    ArrowError::ExternalError(message.to_string().into())
}

impl Iterator for Reader {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Message {
        self.receive().unwrap_or_else(|error| Some(Err(error)))
    }
}

impl RecordBatchReader for Reader {
    fn schema(&self) -> SchemaRef {
        self.table.schema.clone()
    }
}
