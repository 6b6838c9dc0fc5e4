"""How the cells that name people and groups are spelled."""

import datetime as dt
import io
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import optnoise
from optnoise._containers import to_cells

BY_GROUP = optnoise.Query(epsilon=1, delta=1e-6, row_is_person=True, group_by="g")
BIG = [2**60 + 1, 2**60 + 2, -7]
REALS = [0.1, 7.0, -2.5]
TICKS = [0, 86_400 * 10**6, 1_000_000_001]
TEXTS = ["a", "07", "é"]
TIMES = [dt.datetime(2020, 1, 2), dt.datetime(2020, 1, 3, 3, 4, 5, 6), dt.datetime(1960, 1, 1, 1)]
ARROW = [
    *(pa.array([0, 7, 100], kind) for kind in ("int8", "uint16", "int32", "date32")),
    *(pa.array(np.array(REALS, kind)) for kind in ("f2", "f4", "f8")),
    *(pa.array(TEXTS, kind) for kind in ("string", "large_string", "binary")),
    *(pa.array(TICKS, pa.timestamp(u, zone)) for u in ("us", "ns") for zone in (None, "UTC")),
    *(pa.array(TICKS, kind) for kind in (pa.duration("ns"), pa.duration("us"), pa.time64("ns"))),
    pa.array(BIG),
    pa.array([2**64 - 1, 2**64 - 2, 0], "uint64"),
    pa.array([True, False, True]),
    pa.array([Decimal(7), Decimal("0.00000010"), Decimal(0)]),
    pa.array([bytes([i]) * 16 for i in range(3)], pa.uuid()),
]
ENCODED = [pa.array(cells) for cells in (BIG, TEXTS, TIMES, np.array(REALS, "f4"))]
NUMPY = [
    *(np.array(TIMES, f"M8[{unit}]") for unit in ("D", "s", "ns")),
    *(np.array(REALS, kind) for kind in ("f2", "f4", ">f4", "f8")),
    *map(np.array, (BIG, TEXTS, [True, False, True])),
    np.array(TICKS, "m8[ns]"),
]
PANDAS = [
    *(pd.array(BIG, kind) for kind in ("Int64", "int64[pyarrow]", object)),
    *(pd.array(REALS, kind) for kind in ("Float32", "Float64", "float32[pyarrow]")),
    *(pd.Categorical(cells) for cells in (BIG, TEXTS, TIMES, np.array(REALS, "f4"))),
    pd.array(TEXTS, "string"),
    pd.array([True, False, True]),
    pd.array(TIMES),
    pd.array(TIMES).tz_localize("UTC"),
    pd.array(TIMES).to_period("D"),
    pd.arrays.SparseArray(np.array(REALS, "f4")),
    pd.arrays.ArrowExtensionArray(pa.array(BIG).dictionary_encode()),
    pd.arrays.IntervalArray.from_breaks([0, 1, 2, 3]),
    pd.cut([1, 2, 3], [0, 1, 2, 3]),
]


def take(cells, rows):
    return cells.take(pa.array(rows, mask=rows < 0))


# Each makes a column of the chosen rows of three cells, where row -1 is a missing cell.
FORMS = {
    "arrow": (ARROW, take),
    "chunked": (ARROW, lambda c, rows: pa.chunked_array([take(c, rows[:1]), take(c, rows[1:])])),
    "dictionary": (ENCODED, lambda c, rows: take(c, rows).dictionary_encode("encode")),
    "runs": (ENCODED, lambda c, rows: pc.run_end_encode(take(c, rows))),
    "masked": (NUMPY, lambda c, rows: np.ma.array(c[rows], mask=rows < 0)),
    "scalars": (NUMPY, lambda c, rows: [None if row < 0 else c[row] for row in rows]),
    "pandas": (PANDAS, lambda c, rows: pd.Series(c.take(rows, allow_fill=True))),
}


def keys(column):
    cells = to_cells(column)
    return [BY_GROUP._group_key(cell) for cell in cells]


@pytest.mark.parametrize(
    ("cells", "make"),
    [
        pytest.param(cells, make, id=f"{name}-{i}")
        for name, (samples, make) in FORMS.items()
        for i, cells in enumerate(samples)
    ],
)
def test_a_key_ignores_the_other_cells(cells, make):
    alone = [keys(make(cells, np.array([row])))[0] for row in range(3)]
    assert all(alone) and alone[0] != alone[1]
    rng = np.random.default_rng(1)
    for _ in range(20):
        rows = rng.integers(-1, 3, rng.integers(1, 7))
        assert keys(make(cells, rows)) == ["" if row < 0 else alone[row] for row in rows]


@pytest.mark.parametrize("array", NUMPY, ids=lambda array: array.dtype.str)
def test_every_container_spells_a_value_alike(array):
    array = array.astype(array.dtype.newbyteorder("="))
    query = optnoise.Query(epsilon=1, person="id", count=True)
    series = pd.Series(array)
    forms = [list(array), series, list(series), pa.array(array), pa.array(array).to_pylist()]
    for form in forms:
        assert keys(form) == keys(array)
        assert query._person_keys(to_cells(form)) == query._person_keys(to_cells(array))


def test_known_spellings():
    cells = [Decimal("7.00"), Decimal("1E+3"), Decimal("1.50"), 10**20, bytearray(b"a"), np.True_]
    assert keys(cells) == ["7", "1000", "1.5", "1" + "0" * 20, "a", "True"]
    assert keys([uuid.UUID(int=0), pd.Interval(0.0, 1.5)]) == [str(uuid.UUID(int=0)), "(0, 1.5]"]
    missing = [np.datetime64("NaT", "s"), np.timedelta64("NaT", "s"), pd.NaT, np.float32("nan")]
    assert keys([*missing, Decimal("NaN")]) == [""] * 5


def count_people(table):
    return round(optnoise.release(table, person="id", count=True, epsilon=500)["count"][0])


NARROW = np.array([2**24], "f4")


@pytest.mark.parametrize(
    ("column", "message"),
    [
        *(([cell], "not of type") for cell in (object(), (4711,), {"a": 4711}, pa.scalar(4711))),
        (np.zeros(1, "i4,i4"), "not of type"),
        (pa.array([[4711]]), "single values"),
        (pa.array([{"a": 4711}]), "single values"),
        ([Decimal("4711e999999999")], "exponent"),
        ([-(2.0**53)], r"2\^53.*dtype=str"),
        (np.array([2.0**53]), r"2\^53"),
        (np.array([2048], "f2"), r"2\^11"),
        (NARROW, r"2\^24"),
        (list(NARROW), r"2\^24"),
        (np.ma.array([2**24, 0], "f4", mask=[0, 1]), r"2\^24"),
        (pa.array([2**24, None], "float32"), r"2\^24"),
        (pa.array(NARROW).dictionary_encode(), r"2\^24"),
        *(
            (pd.Series(NARROW).astype(kind), r"2\^24")
            for kind in ("Float32", "category", "float32[pyarrow]", "Sparse[float32]")
        ),
        (pd.Series([4711, "04711"]), "dtype=str"),
    ],
)
def test_unsafe_keys_are_refused(column, message):
    for options in ({"person": "id"}, {"row_is_person": True, "group_by": "id", "groups": [1]}):
        with pytest.raises(ValueError, match=message) as raised:
            optnoise.release({"id": column}, count=True, epsilon=1, **options)
        assert "4711" not in str(raised.value)


def test_the_largest_exact_floats_are_keys():
    assert count_people({"id": np.array([2**24 - 1, 2**24 - 2], "f4")}) == 2
    assert count_people({"id": np.array([2**53 - 1, 2**53 - 2], "f8")}) == 2


@pytest.mark.parametrize(
    "cells", ["1234567890123456789 5 1234567890123456789 7.5", "1e3 5 1e3 x", "true x true false"]
)
def test_pieces_with_guessed_types_are_refused(cells):
    def read(**options):
        return pd.read_csv(io.StringIO("\n".join(["id", *cells.split()])), chunksize=2, **options)

    with pytest.raises(ValueError, match="'id', row 2.*dtype=str"):
        count_people(read())
    assert count_people(read(dtype=str)) == 3


def test_a_piece_of_missing_groups_has_no_type():
    pieces = [{"g": ["a"]}, {"g": np.array([np.nan])}, {"g": ["a"]}]
    table = optnoise.release(
        pieces, row_is_person=True, group_by="g", groups=["a"], count=True, epsilon=500
    )
    assert round(table["count"][0]) == 2
