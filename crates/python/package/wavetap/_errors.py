"""Exceptions and warnings. Their messages are those of the command."""


class Error(Exception):
    """The base of wavetap's exceptions."""


class OpenError(Error):
    """The paths hold no usable capture, or not the kernel or dispatch asked for."""


class CrashError(Error):
    """The paths hold no usable core file."""


class UsageError(Error, ValueError):
    """An argument names something that does not exist, such as a table or a loop."""


class WriteError(Error, OSError):
    """A file cannot be written, or must not be replaced."""


class DoubtWarning(UserWarning):
    """A file was left out, or a result with no verdict of its own rests on doubt."""


class NotRecordingWarning(UserWarning):
    """`trace` was used in a program that `wavetap record` did not start."""
