"""Captures and their dispatches."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Literal

from . import _native, _summary
from ._arguments import StrPath, listed
from ._errors import DoubtWarning, UsageError
from ._record import parse, record
from ._table import Table, TableName
from .results import Diff, Explanation, Listing, Origin, Page, Stats, Verdict

# Past the function that warns, and the public one that called it.
_CALLER = 3
_MOST_WARNINGS = 20


class _Dispatches:
    """What works alike on one dispatch and on all of a capture."""

    _capture: _native.Capture
    _only: _native.Dispatch | None = None

    def _members(self) -> list["Dispatch"]:
        raise NotImplementedError

    def table(self, name: TableName, columns: Iterable[str] | None = None) -> Table:
        """A table of the Parquet export, with all columns or with those named."""
        table = Table([member._native for member in self._members()], name, columns)
        self._warn_of_doubts()
        return table

    def view(
        self,
        path: StrPath = "report.html",
        *,
        source: bool = True,
        source_map: Mapping[str, StrPath] | None = None,
        max_instructions: int | None = None,
    ) -> Page:
        """Writes the HTML page of `wavetap view`, and says what it holds."""
        maps = [f"{old}={os.fspath(new)}" for old, new in (source_map or {}).items()]
        written = self._capture.view(path, self._only, source, maps, max_instructions)
        self._warn_of_doubts()
        return parse(Page, written)

    def _warn_of_doubts(self) -> None:
        doubts = [
            f"{member.origin}: {doubt.message}\n{doubt.advice}"
            for member in self._members()
            for doubt in member.verdict.doubts
        ]
        _warn(doubts, _CALLER + 1)

    def _repr_html_(self) -> str:
        members = self._members()
        shown = [member.explain() for member in members[: _summary.MOST_ROWS]]
        return _summary.html([m.origin for m in members], shown)


class Dispatch(_Dispatches):
    """One traced launch. Its traces are decoded when a result is asked for."""

    def __init__(self, capture: _native.Capture, native: _native.Dispatch) -> None:
        self._capture = capture
        self._native = self._only = native
        self.origin: Origin = parse(Origin, native.origin())

    def _members(self) -> list["Dispatch"]:
        return [self]

    @cached_property
    def verdict(self) -> Verdict:
        """How far its results can be trusted."""
        return parse(Verdict, self._native.verdict())

    def stats(
        self,
        by: Literal["instruction", "line", "kernel", "opcode"] = "instruction",
        top: int | None = None,
    ) -> Stats:
        """The cycles of each instruction, line, kernel or opcode, dearest first."""
        document, text = self._native.stats(by, top or None)
        return record(Stats, json.loads(document)["dispatches"][0], text)

    def explain(self) -> Explanation:
        """Where its time went, what is to blame, and what to try."""
        return parse(Explanation, self._native.explain())

    def listing(
        self,
        *,
        loop: int | None = None,
        line: str | None = None,
        function: str | None = None,
        fold: bool = False,
    ) -> Listing:
        """The code in program order with its costs: all of it, or one part.

        `loop` counts from 0, as in `finding.loop`, and `line` is `"FILE:LINE"`.
        With `fold`, runs of cheap instructions share a row.
        """
        if [loop, line, function].count(None) < 2:
            raise UsageError("give only one of loop, line and function")
        listing = parse(Listing, self._native.listing(loop, line, function, fold))
        self._warn_of_doubts()
        return listing

    def __repr__(self) -> str:
        return f"<wavetap.Dispatch: {self.origin}>"


class Capture(_Dispatches):
    """What `open` found: `dispatches`, and the `problems` of files that it left out."""

    def __init__(self, native: _native.Capture) -> None:
        self._capture = native
        self.dispatches = [Dispatch(native, found) for found in native.dispatches]
        self.problems: list[str] = native.problems

    def _members(self) -> list[Dispatch]:
        return self.dispatches

    def __repr__(self) -> str:
        count = len(self.dispatches)
        return (
            f"<wavetap.Capture: {count} {'dispatch' if count == 1 else 'dispatches'}>"
        )


def open(
    path: StrPath,
    *more: StrPath,
    kernel: str | None = None,
    dispatch: int | Iterable[int] = (),
    code: Mapping[int, StrPath] | None = None,
    code_at: Mapping[int, StrPath] | None = None,
    arch: str | None = None,
    threads: int | None = None,
) -> Capture:
    """Finds the dispatches in traces, folders and archives, without decoding them.

    The keywords are the command's flags. `code` gives code objects by the id
    of their load marker, and `code_at` by their load address.
    """
    request = {
        "paths": [path, *more],
        "kernel": kernel,
        "dispatches": listed(dispatch),
        "code": list((code or {}).items()),
        "code_at": list((code_at or {}).items()),
        "arch": arch,
        "threads": threads or 0,
    }
    capture = Capture(_native.Capture(request))
    _warn(capture.problems, _CALLER)
    return capture


Run = StrPath | Capture | Dispatch


def diff(before: Run | Iterable[Run], after: Run | Iterable[Run]) -> Diff:
    """What changed between two paths, captures or dispatches.

    A list on a side is several runs of it, whose scatter tells what is noise.
    """
    return parse(Diff, _native.diff(_runs(before), _runs(after)))


def _runs(side: Run | Iterable[Run]) -> list[list[_native.Dispatch]]:
    # A run that counted twice would make the scatter seem smaller.
    distinct = dict.fromkeys(
        run if isinstance(run, _Dispatches) else os.path.normpath(run)
        for run in listed(side)
    )
    opened = [run if isinstance(run, _Dispatches) else open(run) for run in distinct]
    return [[member._native for member in run._members()] for run in opened]


def _warn(messages: list[str], stacklevel: int) -> None:
    more = len(messages) - _MOST_WARNINGS
    for message in messages[:_MOST_WARNINGS] + [f"and {more} more"] * (more > 0):
        warnings.warn(message, DoubtWarning, stacklevel=stacklevel)
