//! The package's exceptions, which are defined in Python.

use std::error::Error;
use std::iter;

use pyo3::{PyErr, PyTypeInfo, import_exception};

import_exception!(wavetap, CrashError);
import_exception!(wavetap, OpenError);
import_exception!(wavetap, UsageError);
import_exception!(wavetap, WriteError);

/// The exception `T`, with the message that the command gives for `error`.
pub fn raise<T: PyTypeInfo>(error: impl Error) -> PyErr {
    let causes = iter::successors(error.source(), |&cause| cause.source());
    PyErr::new::<T, _>(causes.fold(error.to_string(), |message, cause| format!("{message}: {cause}")))
}
