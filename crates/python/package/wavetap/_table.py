"""Tables, for libraries that read Arrow."""

from collections.abc import Iterable
from typing import Literal

from . import _native
from ._arguments import listed

TableName = Literal[
    "instructions",
    "waves",
    "code",
    "dispatches",
    "loops",
    "findings",
    "occupancy",
    "counters",
]


class Table:
    """One of the tables of the Parquet export, as an Arrow C stream.

    Give it to `polars.DataFrame`, `pandas.DataFrame.from_arrow` or
    `pyarrow.table`, or name it in a DuckDB query. It holds no rows: each
    reader decodes the trace afresh.
    """

    def __init__(
        self,
        dispatches: list[_native.Dispatch],
        name: TableName,
        columns: Iterable[str] | None,
    ) -> None:
        chosen = None if columns is None else listed(columns)
        self._native = _native.Table(dispatches, name, chosen)
        self.name = name
        self.columns = self._native.columns()

    def __arrow_c_schema__(self) -> object:
        return self._native.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # The protocol leaves it to the reader to cast.
        return self._native.stream()

    def __repr__(self) -> str:
        return f"<wavetap.Table {self.name}: {', '.join(self.columns)}>"
