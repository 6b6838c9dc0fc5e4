"""How the cells that name people and groups are spelled."""

import datetime as dt
import io
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import optnoise
from optnoise._columns import to_column

EXACT = optnoise.Query(epsilon=1, person="id", count=True, person_keys="exact")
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
    return [key.decode("latin-1") for key in EXACT._person_keys(to_column(column))]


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
    series = pd.Series(array)
    forms = [list(array), series, list(series), pa.array(array), pa.array(array).to_pylist()]
    for form in forms:
        assert keys(form) == keys(array)


ZONES = (None, "UTC", "+05:45", "America/St_Johns")
MORE_ARROW = [
    *(pa.array([*TEXTS, "longer than a view holds"], k) for k in ("string_view", "binary_view")),
    pa.array([b"ab", b"cd"], pa.binary(2)),
    pa.array([None, None]),
    pa.array([1, 0, 2], "int8").cast(pa.bool8()),
    *(pa.array([0, -(10**9), 1_720_000_000], pa.timestamp("s", zone)) for zone in ZONES),
    pa.array([-1, 86_400_000, -86_400_000 * 3, 36_000_001], pa.duration("ms")),
    pa.array([0, 86_399_999], pa.time32("ms")),
    pa.array([0, -86_400_000], pa.date64()),
    *(
        pa.array(map(Decimal, ["-1.50", "0.01", "100", "0"]), kind(9, 2))
        for kind in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)
    ),
    pa.array([Decimal("-" + "123456789" * 8 + ".5"), Decimal(2**63), Decimal(-(2**63))]),
]


@pytest.mark.parametrize("cells", ARROW + MORE_ARROW, ids=lambda cells: str(cells.type))
def test_an_arrow_value_has_the_key_of_its_python_value(cells):
    objects = list(np.asarray(cells)) if pa.types.is_floating(cells.type) else cells.to_pylist()
    assert keys(cells) == keys(objects)
    assert keys(cells[1:]) == keys(objects[1:])
    if pa.types.is_timestamp(cells.type):
        assert keys(cells.to_pandas()) == keys(objects)


def test_polars_own_types():
    assert keys(pl.Series([2**100, None, -1], dtype=pl.Int128)) == [str(2**100), "", "-1"]
    assert keys(pl.Series(["b", None, "a"], dtype=pl.Enum(["a", "b"]))) == ["b", "", "a"]
    # Exported, such a column would hold the objects' addresses.
    assert keys(pl.Series([uuid.UUID(int=1)], dtype=pl.Object)) == [str(uuid.UUID(int=1))]


FAR = np.array([0, 4711 * 10**11], "M8[s]")
LONG = np.array([0, 4711 * 10**11], "m8[s]")


@pytest.mark.parametrize(
    ("message", "column"),
    [
        *(("1 to 9999", form(FAR)) for form in (np.array, list, pd.Series, pa.array)),
        ("1 to 9999", list(pd.Series(FAR))),
        ("1 to 9999", pd.Series(FAR).dt.tz_localize("UTC")),
        ("1 to 9999", np.array([0, 2**62 + 4711], "M8[Y]")),
        ("1 to 9999", pl.Series([0, 4711 * 10**5], dtype=pl.Int32).cast(pl.Date)),
        *(("3650000 days", form(LONG)) for form in (np.array, list, pd.Series, pa.array)),
        ("3650000 days", [dt.timedelta(0), dt.timedelta(4711 * 10**4)]),
        ("not UTF-8", pa.array([b"a", b"4711\xff"]).view(pa.string())),
        ("not UTF-8", pa.array([b"a", b"4711\xff"]).view(pa.string()).dictionary_encode()),
        ("not UTF-8", pd.Series([b"a", b"4711\xff"], dtype="category")),
        ("not UTF-8", ["a", "4711\udcff"]),
        ("not UTF-8", ["a", "4711\ud800"]),
        (r"2\^53", pl.Series([1.0, np.inf])),
    ],
)
def test_every_container_has_one_rule_for_an_odd_value(message, column):
    for who in ({"person": "id"}, {"row_is_person": True, "group_by": "id", "delta": 1e-6}):
        query = {"epsilon": 1, "count": True, "check": True, **who}
        with pytest.raises(ValueError, match=f"'id', row 1 .*{message}") as raised:
            optnoise.release({"id": column}, **query)
        assert "4711" not in str(raised.value) and raised.value.__context__ is None
        reading = optnoise.release({"id": column}, bad_cells="skip", **query)
        assert (reading.used, reading.bad) == (1, 1)


@pytest.mark.parametrize(
    ("column", "groups", "message"),
    [
        (pd.to_datetime(["2024-01-05"], utc=True), [dt.date(2024, 1, 5)], "with a zone"),
        (np.array([True]), [0, 1], "booleans"),
        ([True], [0, 1], "booleans"),
        (pa.array([1]), [True, False], "integers"),
        (np.array([250.1]), ["250.1", "250.10"], "are the same"),
        (["a"], [None, "a", ""], "repeat"),
        (["a"], pd.Series(["a", "b", "a"]), "must not come from the rows"),
        (["05/01/2024"], [dt.date(2024, 1, 5)], "ambiguous"),
    ],
)
def test_a_list_that_cannot_match_is_refused(column, groups, message):
    with pytest.raises(ValueError, match=message):
        optnoise.release(
            {"g": column}, row_is_person=True, group_by="g", groups=groups, count=True, epsilon=1
        )


def test_a_moment_matches_in_any_zone():
    noon = pd.Timestamp("2024-01-05 12:00", tz="UTC")
    query = optnoise.Query(epsilon=1, row_is_person=True, groups={"g": [noon]}, count=True)
    assert query.check({"g": pd.Series([noon]).dt.tz_convert("Asia/Tokyo")}).used == 1


def test_known_spellings():
    cells = [Decimal("7.00"), Decimal("1E+3"), Decimal("1.50"), 10**20, bytearray(b"a"), np.True_]
    assert keys(cells) == ["7", "1000", "1.5", "1" + "0" * 20, "a", "True"]
    assert keys([uuid.UUID(int=0), pd.Interval(0.0, 1.5)]) == [str(uuid.UUID(int=0)), "(0, 1.5]"]
    missing = [np.datetime64("NaT", "s"), np.timedelta64("NaT", "s"), pd.NaT, np.float32("nan")]
    assert keys([*missing, Decimal("NaN")]) == [""] * 5


def count_people(table):
    return optnoise.release(table, person="id", count=True, epsilon=1, check=True).people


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
