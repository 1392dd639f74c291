"""Choosing what is captured, from inside the traced program."""

import ctypes
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import NotRecordingWarning

_PLUGIN_VARIABLE = "WAVETAP_HSA_TOOL"
# Past this function and contextlib's.
_CALLER = 3

_lock = threading.Lock()
_open_blocks = 0


@contextmanager
def trace() -> Iterator[None]:
    """Traces the kernels launched inside the block, under `wavetap record --paused`.

    Elsewhere it only warns. Blocks may nest or overlap: capture pauses when the
    last one ends.
    """
    global _open_blocks
    path = os.environ.get(_PLUGIN_VARIABLE)
    if not path:
        advice = "nothing is traced; start the program with `wavetap record --paused`"
        warnings.warn(advice, NotRecordingWarning, stacklevel=_CALLER)
        yield
        return
    plugin = ctypes.CDLL(path)
    with _lock:
        _open_blocks += 1
        if _open_blocks == 1:
            plugin.wavetap_resume()
    try:
        yield
    finally:
        with _lock:
            _open_blocks -= 1
            if _open_blocks == 0:
                plugin.wavetap_pause()
