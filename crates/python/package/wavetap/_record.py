"""JSON objects whose fields are also attributes."""

import json
from collections.abc import Iterable
from functools import cache
from types import NoneType
from typing import Any, TypeVar, get_args, get_type_hints

R = TypeVar("R", bound="Record")


class Record(dict[str, Any]):
    """An object of the command's JSON: `record.name` is `record["name"]`.

    A whole result prints as the command's text. Subclasses declare the types of
    the commonest fields; all others are there too.
    """

    _text: str | None = None

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        # The JSON leaves some fields out where they would be null.
        if NoneType in get_args(_hints(type(self)).get(name)):
            return None
        raise AttributeError(f"{type(self).__name__} has no field {name!r}")

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return super().__repr__() if self._text is None else self._text


def record(kind: type[R], fields: dict[str, Any], text: str | None = None) -> R:
    kinds = _field_kinds(kind)
    made = kind((name, _typed(kinds.get(name), item)) for name, item in fields.items())
    if text is not None:
        made._text = text
    return made


def parse(kind: type[R], document: tuple[str, str]) -> R:
    """A result from the JSON and the text that the native module gives."""
    return record(kind, json.loads(document[0]), document[1])


def _typed(kind: type[Record] | None, value: Any) -> Any:
    if isinstance(value, dict):
        return record(kind or Record, value)
    if isinstance(value, list):
        return [_typed(kind, item) for item in value]
    return value


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


@cache
def _field_kinds(kind: type) -> dict[str, type[Record]]:
    """The class in each field that is declared as `X`, `list[X]` or `X | None`."""
    return {
        name: inner
        for name, hint in _hints(kind).items()
        for inner in get_args(hint) or [hint]
        if isinstance(inner, type) and issubclass(inner, Record)
    }
