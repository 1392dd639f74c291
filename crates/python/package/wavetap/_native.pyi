from collections.abc import Mapping
from typing import TypeAlias, final

from ._arguments import StrPath

__all__ = ["VERSION", "Capture", "Dispatch", "Table", "crash", "diff", "run_command"]

# A result's JSON, and its text.
_Document: TypeAlias = tuple[str, str]

VERSION: str

@final
class Capture:
    def __new__(cls, request: Mapping[str, object]) -> Capture: ...
    @property
    def dispatches(self) -> list[Dispatch]: ...
    @property
    def problems(self) -> list[str]: ...
    def view(
        self,
        path: StrPath,
        only: Dispatch | None,
        source: bool,
        source_maps: list[str],
        max_instructions: int | None,
    ) -> _Document: ...

@final
class Dispatch:
    def origin(self) -> _Document: ...
    def verdict(self) -> _Document: ...
    def explain(self) -> _Document: ...
    def stats(self, by: str, top: int | None) -> _Document: ...
    def listing(
        self, in_loop: int | None, line: str | None, function: str | None, fold: bool
    ) -> _Document: ...

@final
class Table:
    def __new__(
        cls, dispatches: list[Dispatch], name: str, columns: list[str] | None
    ) -> Table: ...
    def columns(self) -> list[str]: ...
    def schema(self) -> object: ...
    def stream(self) -> object: ...

def diff(before: list[list[Dispatch]], after: list[list[Dispatch]]) -> _Document: ...
def crash(
    cores: list[StrPath],
    fault_addresses: list[int],
    code_folders: list[StrPath],
    force: bool,
) -> _Document: ...
def run_command(program: str, arguments: list[str]) -> int: ...
