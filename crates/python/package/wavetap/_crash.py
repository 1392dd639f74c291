"""Core files."""

from collections.abc import Iterable

from . import _native
from ._arguments import StrPath, listed
from ._record import parse
from .results import Crash


def crash(
    core: StrPath,
    *more: StrPath,
    fault_address: int | Iterable[int] = (),
    code_dir: StrPath | Iterable[StrPath] = (),
    force: bool = False,
) -> Crash:
    """Says which kernel and line crashed, from core files or their folder.

    The keywords are the flags of `wavetap crash`.
    """
    folders = listed(code_dir)
    return parse(
        Crash, _native.crash([core, *more], listed(fault_address), folders, force)
    )
