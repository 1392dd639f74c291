"""The `wavetap` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Undo what Python did, for the command's sake and for the programs that it starts.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    return _native.run_command(os.path.abspath(sys.argv[0]), sys.argv[1:])
