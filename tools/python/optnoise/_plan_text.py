"""Writes a plan that is a dict as TOML, so that the library checks it as it does a file."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from . import _core
from ._containers import is_a

_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x20), 0x7F, ord('"'), ord("\\"))}
_AMOUNTS = ("epsilon", "delta", "mu_squared")
_MOST_DEPTH = 8


def as_list(items: Any) -> list[Any]:
    if is_a(items, "pyarrow", "Array", "ChunkedArray"):
        return list(items.to_pylist())
    return list(items)


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def _value(key: str, value: Any, depth: int) -> str:
    if depth > _MOST_DEPTH:
        raise ValueError(f"the plan's {key!r} is nested too deeply")
    if isinstance(value, Mapping):
        return "{" + ", ".join(_pairs(value, depth + 1)) + "}"
    if is_list(value):
        items = _core.cell_texts(as_list(value)) if key == "values" else as_list(value)
        return "[" + ", ".join(_value(key, item, depth + 1) for item in items) + "]"
    if isinstance(value, str | os.PathLike):
        return _quoted(os.fsdecode(value))
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if key in _AMOUNTS and isinstance(value, Real | Decimal):
        return _quoted(str(value))
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return str(int(value))
    if isinstance(value, Real | Decimal):
        with contextlib.suppress(OverflowError):
            return repr(float(value))
    raise ValueError(f"the plan's {key!r} cannot be this {type(value).__name__}")


def _pairs(section: Mapping[Any, Any], depth: int) -> list[str]:
    return [
        f"{_quoted(str(key))} = {_value(str(key), value, depth)}"
        for key, value in section.items()
        if value is not None
    ]


def to_toml(plan: Mapping[Any, Any]) -> bytes:
    return "\n".join(_pairs(plan, 0)).encode(errors="replace")
