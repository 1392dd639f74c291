"""Why an AMD GPU kernel is slow, and why it crashed.

`open` reads a capture, `diff` compares two, `crash` reads core files, and
`trace` chooses what `wavetap record --paused` captures.
"""

from . import results
from ._capture import Capture, Dispatch, diff, open
from ._crash import crash
from ._errors import (
    CrashError,
    DoubtWarning,
    Error,
    NotRecordingWarning,
    OpenError,
    UsageError,
    WriteError,
)
from ._native import VERSION as __version__
from ._record import Record
from ._table import Table, TableName
from ._trace import trace

__all__ = [
    "Capture",
    "CrashError",
    "Dispatch",
    "DoubtWarning",
    "Error",
    "NotRecordingWarning",
    "OpenError",
    "Record",
    "Table",
    "TableName",
    "UsageError",
    "WriteError",
    "__version__",
    "crash",
    "diff",
    "open",
    "results",
    "trace",
]
