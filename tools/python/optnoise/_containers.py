"""Unpacks arrays, columns and tables for the extension module, without rounding a value.

pandas and Arrow are recognised if the caller has imported them, and are never imported here.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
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


def _with_gaps(cells: Cells, present: NDArray[np.bool_]) -> NDArray[Any]:
    """Puts missing cells back among the others, which were converted without them."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        column = np.full(len(present), np.nan, cells.dtype)
        column[present] = cells
    else:
        column = np.full(len(present), None, object)
        column[present] = cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object)
    return column


def _from_pandas(column: Any) -> Any:
    """Unpacks the types for which astype(object) would round an integer or widen a float."""
    pandas, kind = sys.modules["pandas"], column.dtype
    if isinstance(kind, pandas.CategoricalDtype):
        places, codes = pandas.factorize(column.array.codes)
        used = to_cells(kind.categories.take(codes[codes >= 0]))
        return _with_gaps(used, codes >= 0)[places]
    if isinstance(kind, pandas.ArrowDtype):
        return column.array.__arrow_array__()
    if isinstance(kind, pandas.SparseDtype):
        present = np.asarray(column.notna())
        return _with_gaps(to_cells(np.asarray(column.array[present], kind.subtype)), present)
    if kind.kind == "f" and not isinstance(kind, np.dtype):
        return column.to_numpy(kind.numpy_dtype, na_value=np.nan)
    return column


def to_cells(column: Any) -> Cells:
    """A column of keys or numbers, as a list or a contiguous array of int64, float32 or float64.

    No cell's value or precision may depend on another cell: see bindings/keys.h.
    """
    if is_sequence(column):
        return list(column)
    if is_a(column, "pandas", "Series", "Index"):
        column = _from_pandas(column)
    if _is_arrow_column(column):
        column = _decoded(column)
        if not _is_arrow_number(column):
            return _arrow_objects(column)
        if column.null_count:
            column = _with_gaps(to_cells(column.drop_null()), np.asarray(column.is_valid()))
    elif isinstance(column, np.ma.MaskedArray) and column.ndim == 1 and not column.dtype.names:
        present = ~np.ma.getmaskarray(column)
        column = _with_gaps(to_cells(column.data[present]), present)
    array = to_array(column)
    if array.ndim != 1:
        raise ValueError(f"a column must have one dimension, not {array.ndim}")
    if array.dtype.kind == "f" and array.itemsize < 8:  # The type says which keys may be rounded.
        return np.require(array, np.float32, ["C", "A"]) if array.itemsize == 4 else list(array)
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
