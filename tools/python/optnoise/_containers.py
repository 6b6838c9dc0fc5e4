"""Unpacks arrays of values that get noise for the extension module, without rounding one.

pandas and Arrow are recognised if the caller has imported them, and are never imported here.
"""

import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Number: TypeAlias = float | Decimal | Fraction | str
Cells: TypeAlias = NDArray[Any] | list[Any]

_WIDEST = {"b": np.int64, "i": np.int64, "u": np.uint64, "f": np.float64}


def is_a(value: object, library: str, *types: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, t) for t in types))


def is_sequence(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


def _is_arrow_column(values: object) -> bool:
    return is_a(values, "pyarrow", "Array", "ChunkedArray")


def _is_arrow_number(values: Any) -> bool:
    types, kind = sys.modules["pyarrow"].types, values.type
    return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind))


def _decoded(values: Any) -> Any:
    """An Arrow column without its dictionary or its runs, which hide nulls from null_count."""
    types = sys.modules["pyarrow"].types
    encoded = types.is_dictionary(values.type) or types.is_run_end_encoded(values.type)
    if (values.type.value_type if encoded else values.type).num_fields:
        raise ValueError("a column must hold single values, not lists, maps or structs")
    if types.is_run_end_encoded(values.type):
        return import_module("pyarrow.compute").run_end_decode(values)
    return values.cast(values.type.value_type) if encoded else values


def _arrow_objects(values: Any) -> list[Any]:
    arrow, kind = sys.modules["pyarrow"], values.type
    if kind in (arrow.string(), arrow.large_string(), arrow.binary(), arrow.large_binary()):
        # The same objects, with or without nulls, and far faster than to_pylist in older Arrow.
        return list(np.asarray(values).tolist())
    if getattr(kind, "unit", None) == "ns":  # Without pandas, Arrow's error would quote the cell.
        if arrow.types.is_timestamp(kind):
            values = values.cast(arrow.timestamp("us", kind.tz), safe=False)
        else:
            coarser = arrow.duration if arrow.types.is_duration(kind) else arrow.time64
            values = values.cast(coarser("us"), safe=False)
    return list(values.to_pylist())


def to_array(values: Any) -> NDArray[Any]:
    """Uses objects wherever a common type could round: left alone, NumPy, pandas and Arrow all turn
    integers into floats when they stand beside a float or a missing value."""
    if isinstance(values, np.ndarray | np.generic):
        if np.ma.is_masked(values):
            return np.array(values.tolist(), dtype=object)
        return np.asarray(values)
    if is_a(values, "pandas", "Series", "Index", "DataFrame"):
        types = set(values.dtypes) if values.ndim == 2 else {values.dtype}
        plain = len(types) == 1 and isinstance(types.pop(), np.dtype)
        return np.asarray(values if plain else values.astype(object))
    if _is_arrow_column(values):
        values = _decoded(values)
        plain = _is_arrow_number(values) and not values.null_count
        return np.asarray(values) if plain else np.array(_arrow_objects(values), object)
    if is_sequence(values):
        array = np.array(values, dtype=object)
        if array.ndim == 1 or (array.ndim == 2 and set(map(type, values)) <= {list, tuple}):
            return array
        return np.array([to_array(row) for row in values], dtype=object)
    raise ValueError(
        f"expected a NumPy array, a pandas Series or a list, not a {type(values).__name__}"
    )


def to_values(array: NDArray[Any]) -> Cells:
    """A contiguous array of a 64-bit type if one holds every value, and else a flat list."""
    if array.dtype.kind in _WIDEST and array.dtype.itemsize <= 8:
        return np.require(array, _WIDEST[array.dtype.kind], ["C", "A"])
    if array.dtype.kind not in "Of":
        raise ValueError(f"values must be real numbers, not of type {array.dtype.name}")
    return list(array.astype(object, copy=False).ravel().tolist())


def shaped_like(original: Any, result: Any) -> Any:
    """Gives a result the labels of a pandas object that it was made from."""
    if is_a(original, "pandas", "Series"):
        return sys.modules["pandas"].Series(result, original.index, name=original.name, copy=False)
    if is_a(original, "pandas", "DataFrame"):
        return sys.modules["pandas"].DataFrame(result, original.index, original.columns, copy=False)
    return result
