"""The forms that arguments may take."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

StrPath = str | PathLike[str]


def listed(one_or_many: object) -> list[Any]:
    """What stands for a flag that may be repeated."""
    if isinstance(one_or_many, Iterable) and not isinstance(one_or_many, str):
        return list(one_or_many)
    return [one_or_many]
