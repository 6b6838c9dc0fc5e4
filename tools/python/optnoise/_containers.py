"""Unpacks arrays, columns and tables for the extension module, without rounding a value.

pandas and Arrow are recognised if the caller has imported them, and are never imported here.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Number: TypeAlias = float | Decimal | Fraction | str
Cells: TypeAlias = NDArray[Any] | list[Any]

BATCH_ROWS = 1 << 16  # Bounds the memory for a table's text, and the wait after Ctrl-C.
_WIDEST = {"b": np.int64, "i": np.int64, "u": np.uint64, "f": np.float64}


def is_a(value: object, library: str, *types: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, t) for t in types))


def is_sequence(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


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
    if is_a(values, "pyarrow", "Array", "ChunkedArray"):
        return np.array(values.to_pylist(), object) if values.null_count else np.asarray(values)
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


def to_cells(column: Any) -> Cells:
    """A column of keys or numbers, as a list or a contiguous array of int64 or float64."""
    if is_sequence(column):
        return list(column)
    array = to_array(column)
    if array.ndim != 1:
        raise ValueError(f"a column must have one dimension, not {array.ndim}")
    if array.dtype.kind in "if":
        return to_values(array)
    if array.dtype.kind in "Mm":  # Finer units would come out as integers.
        array = array.astype(f"{array.dtype.kind}8[us]")
    return list(array.tolist())


def shaped_like(original: Any, result: Any) -> Any:
    """Gives a result the labels of a pandas object that it was made from."""
    if is_a(original, "pandas", "Series"):
        return sys.modules["pandas"].Series(result, original.index, name=original.name, copy=False)
    if is_a(original, "pandas", "DataFrame"):
        return sys.modules["pandas"].DataFrame(result, original.index, original.columns, copy=False)
    return result


def check_columns(available: Iterable[Any], wanted: Iterable[Any]) -> None:
    names = list(available)
    for name in wanted:
        if names.count(name) != 1:
            problem = "more than one column" if name in names else "no column"
            raise ValueError(f"the table has {problem} named {name!r}")


def _is_arrow_table(table: object) -> bool:
    return is_a(table, "pyarrow", "Table", "RecordBatch")


def _is_table(table: object) -> bool:
    return (
        is_a(table, "pandas", "DataFrame") or _is_arrow_table(table) or isinstance(table, Mapping)
    )


def _table_batches(table: Any, names: Sequence[str]) -> Iterator[list[Cells]]:
    check_columns(table.schema.names if _is_arrow_table(table) else table, names)
    columns = [table[name] for name in names]
    # A bare count reads no column, but still needs the number of rows.
    measured = columns or (table.values() if isinstance(table, Mapping) else [table])
    if any(
        isinstance(c, str | bytes | Mapping | set) or not hasattr(c, "__len__") for c in measured
    ):
        raise ValueError("each column of a table must be an array or a list")
    lengths = {len(column) for column in measured}
    if len(lengths) > 1:
        raise ValueError("the table's columns differ in length")
    rows = range(max(lengths, default=0))
    by_position = [c.iloc if is_a(c, "pandas", "Series") else c for c in columns]
    for start in rows[::BATCH_ROWS]:
        part = slice(start, start + BATCH_ROWS)
        yield [to_cells(column[part]) for column in by_position] or [[None] * len(rows[part])]


def batches(table: Any, names: Sequence[str]) -> Iterator[list[Cells]]:
    """The named columns, some rows at a time, of a table or of an iterable of its pieces."""
    in_pieces = not _is_table(table) and isinstance(table, Iterable)
    piece = None
    for piece in table if in_pieces else [table]:
        if not _is_table(piece):
            raise ValueError(
                "a table is a pandas DataFrame, an Arrow table, a dict of columns, or an iterable "
                "of those. For a Spark DataFrame, use optnoise.spark.release"
            )
        yield from _table_batches(piece, names)
    if piece is None:
        raise ValueError("the table has no pieces: an iterator can be read only once")
