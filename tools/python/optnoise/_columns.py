"""Describes a column of keys or numbers so that the library can read it where it lies.

No cell's value or precision may depend on another cell, so nothing here lets NumPy or pandas pick a
common type: they turn integers into floats beside a missing value.
"""

import datetime
import sys
import zoneinfo
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._containers import is_a, is_sequence

# Arrow's names for NumPy's types.
_FORMATS = dict(
    zip(
        ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"],
        "csilCSILefg",
        strict=True,
    )
)
_FAR_TICKS = 10**10  # Out of range in minutes, and no overflow when years become seconds.


@dataclass(frozen=True)
class Column:
    """`cells` is a sequence of objects, a contiguous array, an Arrow stream or a Column."""

    kind: Literal["objects", "buffer", "arrow", "codes"]
    rows: int
    cells: Any
    format: str = ""  # Of a buffer: Arrow's name for its type.
    valid: NDArray[np.uint8] | None = None  # Of a buffer: a bit for each cell that has a value.
    entries: "Column | None" = None  # What the codes stand for. A negative code is no value.


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.packbits(flags, bitorder="little")


def _from_times(array: NDArray[Any], missing: NDArray[np.bool_] | None) -> Column:
    kind, (unit, step) = array.dtype.kind, np.datetime_data(array.dtype)
    missing = np.isnat(array) if missing is None else np.isnat(array) | missing
    if unit in ("Y", "M", "W", "D", "h", "m", "generic"):
        ticks = np.clip(array.view(np.int64), -_FAR_TICKS // step, _FAR_TICKS // step)
        array, unit = ticks.view(array.dtype), "s"
    elif unit not in ("s", "ms", "us"):
        unit = "ns"
    ticks = array.astype(f"{kind}8[{unit}]", copy=False).view(np.int64)
    name = f"ts{unit[0]}:" if kind == "M" else f"tD{unit[0]}"
    return Column("buffer", len(ticks), ticks, name, _bits(~missing) if missing.any() else None)


def _from_numpy(array: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> Column:
    if array.ndim != 1:
        raise ValueError(f"a column must have one dimension, not {array.ndim}")
    kind = array.dtype.kind
    name = "b" if kind == "b" else _FORMATS.get(f"{kind}{array.itemsize}")
    if name is None and kind not in "Mm":
        return Column(
            "objects",
            len(array),
            np.ma.array(array, mask=missing) if missing is not None else array,
        )
    array = np.require(array, array.dtype.newbyteorder("="), ["C", "A"])
    if name is None:
        return _from_times(array, missing)
    cells = _bits(array) if kind == "b" else array.view(np.uint8)
    valid = _bits(~missing) if missing is not None and missing.any() else None
    return Column("buffer", len(array), cells, name, valid)


def _zone_name(zone: object) -> str | None:
    """As Arrow names it."""
    if isinstance(zone, datetime.timezone):
        return datetime.time(tzinfo=zone).isoformat().removeprefix("00:00:00")
    return zone.key if isinstance(zone, zoneinfo.ZoneInfo) else None


def _encoded(codes: NDArray[Any], entries: Column) -> Column:
    return Column("codes", len(codes), _from_numpy(codes), entries=entries)


def _from_pandas(column: Any) -> Column:
    pandas, kind, array = sys.modules["pandas"], column.dtype, column.array
    if isinstance(kind, np.dtype):
        return _from_numpy(np.asarray(column))
    if isinstance(kind, pandas.CategoricalDtype):
        return _encoded(array.codes, to_column(kind.categories))
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        return to_column(array.__arrow_array__())
    if isinstance(kind, pandas.DatetimeTZDtype) and (zone := _zone_name(kind.tz)):
        in_utc = _from_numpy(np.asarray(array.tz_convert(None)))
        return replace(in_utc, format=in_utc.format + zone)
    if isinstance(kind, pandas.DatetimeTZDtype | pandas.PeriodDtype | pandas.IntervalDtype):
        codes, entries = array.factorize()
        return _encoded(codes, Column("objects", len(entries), np.asarray(entries.astype(object))))
    plain = getattr(kind, "numpy_dtype", getattr(kind, "subtype", None))
    if isinstance(plain, np.dtype) and plain.kind in "biufMm":  # Nullable or sparse.
        missing = np.asarray(column.isna())
        cells = np.zeros(len(array), plain)
        cells[~missing] = np.asarray(array[~missing], plain)
        return _from_numpy(cells, missing)
    return _from_numpy(np.asarray(array, dtype=object))


def to_column(cells: Any) -> Column:
    if is_sequence(cells):
        return Column("objects", len(cells), cells)
    if is_a(cells, "pandas", "Series", "Index"):
        return _from_pandas(cells)
    if is_a(cells, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas(sys.modules["pandas"].Series(cells))
    if isinstance(cells, np.ma.MaskedArray) and not cells.dtype.names:
        return _from_numpy(cells.data, np.ma.getmaskarray(cells))
    if isinstance(cells, np.ndarray):
        return _from_numpy(np.asarray(cells))
    if is_a(cells, "polars", "Series") and cells.dtype == sys.modules["polars"].Object:
        return to_column(cells.to_list())
    if is_a(cells, "pyarrow", "Array"):
        cells = sys.modules["pyarrow"].chunked_array([cells])
    if hasattr(cells, "__arrow_c_stream__") and hasattr(cells, "__len__"):
        return Column("arrow", len(cells), cells)
    raise ValueError(f"a column must be an array or a list, not a {type(cells).__name__}")
