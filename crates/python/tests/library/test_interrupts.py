"""Other threads run during decoding, and Ctrl-C or a closed stream ends it."""

import os
import shutil
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest
import wavetap

pytestmark = pytest.mark.filterwarnings("ignore::wavetap.DoubtWarning")

HEADER_BYTES = 8
TRACE_BYTES = 16 << 20
PATIENCE_SECONDS = 300


def repeated(demo, scratch, size):
    folder = shutil.copytree(demo, scratch / "capture")
    [trace] = folder.glob("*.att")
    data = trace.read_bytes()
    trace.write_bytes(data + data[HEADER_BYTES:] * (size // len(data)))
    return folder


@pytest.fixture(scope="module")
def long_capture(demo, tmp_path_factory):
    return repeated(demo, tmp_path_factory.mktemp("long"), TRACE_BYTES)


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def has_workers():
    for task in Path("/proc/self/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            if (task / "comm").read_text() == "wavetap\n":
                return True
    return False


def wait_for_workers():
    deadline = time.monotonic() + PATIENCE_SECONDS
    while has_workers():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def interrupt(call):
    """Presses Ctrl-C from a thread, which can only run if the GIL is released."""
    start = bytes_read()

    def press():
        while bytes_read() < start + TRACE_BYTES // 16:
            time.sleep(0.005)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    wait_for_workers()
    assert bytes_read() - start < TRACE_BYTES * 0.9


@pytest.mark.parametrize("method", ["explain", "stats", "listing"])
def test_ctrl_c_stops_decoding(long_capture, method):
    interrupt(getattr(wavetap.open(long_capture).dispatches[0], method))


def test_nothing_partial_is_kept_or_written(long_capture, tmp_path):
    [dispatch] = wavetap.open(long_capture).dispatches
    interrupt(dispatch.explain)
    interrupt(lambda: dispatch.view(tmp_path / "page.html"))
    assert not list(tmp_path.iterdir())
    assert dispatch.verdict == wavetap.open(long_capture).dispatches[0].verdict


@pytest.fixture(scope="module")
def long_table(long_capture):
    return wavetap.open(long_capture).table("instructions", ["cycles"])


@pytest.mark.parametrize("read", [pl.DataFrame, pa.table])
def test_ctrl_c_stops_a_reader_of_a_table(long_table, read):
    interrupt(lambda: read(long_table))


def test_a_reader_that_leaves_early_leaves_no_thread(demo, tmp_path):
    table = wavetap.open(repeated(demo, tmp_path, 1 << 18)).table("instructions")
    with pa.RecordBatchReader.from_stream(table) as reader:
        assert reader.read_next_batch().num_rows > 0
        assert has_workers()
    wait_for_workers()
