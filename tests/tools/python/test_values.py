"""What add_noise takes, and that it rounds nothing before the noise."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import optnoise

ONE = {"sensitivity": 1, "values_per_person": 1}
FAINT = optnoise.laplace(epsilon=100, **ONE)  # Its error exceeds 0.5 with a chance of e^-50.
WHOLE = optnoise.laplace(epsilon=100, integer=True, **ONE)
GRID = np.arange(24.0).reshape(2, 3, 4)
N = 2000


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "array",
    [
        GRID,
        GRID.T,
        GRID[:, ::2, ::-1],
        np.broadcast_to(3.0, (4, 5)),
        read_only(GRID.copy()),
        np.frombuffer(b"\0" + GRID.tobytes(), offset=1),
        np.array(7.0),
        np.empty((0, 3)),
        np.ma.array(GRID),
        GRID > 5,
        *(GRID.astype(t) for t in (">f8", "f2", "f4", "g", "i1", "u1", ">i4", "q", "Q", "O")),
    ],
)
def test_arrays_keep_their_shape_and_stay_unchanged(array):
    before = array.copy()
    noisy, whole = FAINT.add_noise(array), WHOLE.add_noise(array)
    assert (noisy.dtype, whole.dtype) == (np.float64, np.int64)
    assert noisy.shape == whole.shape == array.shape
    assert np.all(np.abs(noisy - array.astype(float)) < 0.5)
    assert array.size < 9 or np.any(noisy != array)
    assert np.array_equal(whole, array)
    assert np.array_equal(array, before)


@pytest.mark.parametrize(
    "value",
    [1, 1.0, True, np.True_, np.int8(1), np.uint64(1), np.float32(1), np.longdouble(1)]
    + [Decimal("1.0"), Fraction(1)],
)
def test_the_mechanism_alone_decides_the_type(value):
    assert type(FAINT.add_noise(value)) is float
    assert FAINT.add_noise(value) == pytest.approx(1, abs=0.5)
    assert type(WHOLE.add_noise(value)) is int
    assert WHOLE.add_noise(value) == 1


def test_lists_and_pandas_come_back_as_they_went():
    assert WHOLE.add_noise([[1, 2], [3, 4]]) == [[1, 2], [3, 4]]
    assert WHOLE.add_noise([]) == []
    for dtype in ("int64", "Int64", "Float64", "int64[pyarrow]", "category", object):
        series = pd.Series([4, 5], index=["a", "b"], name="n", dtype=dtype)
        pd.testing.assert_series_equal(WHOLE.add_noise(series), series.astype("int64"))
    frame = pd.DataFrame({"a": [2**60 + 1], "b": [2.0]}, index=["x"])
    pd.testing.assert_frame_equal(WHOLE.add_noise(frame), frame.astype("int64"))


BIG = 2**53 + 1  # Halfway between two doubles.


@pytest.mark.parametrize(
    "draw",
    [
        lambda: [FAINT.add_noise(BIG) for _ in range(N)],
        lambda: [FAINT.add_noise(np.int64(BIG)) for _ in range(N)],
        lambda: FAINT.add_noise(np.full(N, BIG)),
        lambda: FAINT.add_noise(np.full(N, BIG, np.uint64)),
        lambda: FAINT.add_noise([0.5] + [BIG] * N)[1:],
        lambda: FAINT.add_noise([Decimal(BIG)] * N),
        lambda: FAINT.add_noise([Fraction(BIG)] * N),
        lambda: FAINT.add_noise(pd.Series([BIG] * N, dtype="Int64")),
        lambda: FAINT.add_noise(pd.DataFrame({"a": [BIG] * N, "b": 0.5}))["a"],
        lambda: np.array(FAINT.add_noise([pd.DataFrame({"a": [BIG] * N, "b": 0.5})]))[0, :, 0],
        lambda: -FAINT.add_noise(np.full(N, -BIG)),
    ],
)
def test_a_value_between_two_doubles_falls_to_either_side(draw):
    # Rounded first, it would always be 2^53.
    assert np.mean(np.asarray(draw()) > 2.0**53) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    ("middle", "dtype"), [(2**63 + 2**10, np.uint64), (2**80 + 2**27, object), (BIG, np.longdouble)]
)
def test_wider_values_are_exact_too(middle, dtype):
    values = np.array([middle] * N, dtype)
    if int(values[0]) != middle:
        pytest.skip("long double is no wider than double here")
    assert np.mean(FAINT.add_noise(values) > float(middle)) == pytest.approx(0.5, abs=0.08)


def test_integer_noise_keeps_all_64_bits():
    assert WHOLE.add_noise(2**63 - 5) == 2**63 - 5
    assert WHOLE.add_noise(np.array([BIG], np.uint64)).tolist() == [BIG]


@pytest.mark.parametrize("value", [0.5, 2**63, Fraction(1, 3), np.array([2**63], "u8"), [1, 1.5]])
def test_integer_noise_refuses_the_rest(value):
    with pytest.raises(ValueError, match="whole numbers"):
        WHOLE.add_noise(value)


@pytest.mark.parametrize("mechanism", [FAINT, WHOLE])
@pytest.mark.parametrize(
    "value",
    [
        *(float("nan"), float("inf"), None, "4711", b"4711", 4711j, {4711: 1}, np.ma.masked, pd.NA),
        *(Decimal("NaN"), Decimal("4711e999999999"), np.float32("inf"), np.datetime64(4711, "ns")),
        np.timedelta64(4711, "ns"),
        [4711, None],
        [[4711], [1, 2]],
        [1 << 100_000],
        np.array([4711, np.nan]),
        np.array([4711j]),
        np.array(["4711"]),
        np.array([4711], "M8[ns]"),
        np.ma.array([4711, 2], mask=[True, False]),
        [np.ma.array([4711, 2], mask=[True, False])],
        pd.Series([4711, None], dtype="Int64"),
        pd.Series(["4711"]),
    ],
)
def test_bad_values_are_refused_without_being_quoted(mechanism, value):
    with pytest.raises(ValueError) as raised:
        mechanism.add_noise(value)
    assert "4711" not in str(raised.value)


def test_a_dimension_refuses_other_sizes():
    joint = optnoise.staircase(epsilon=4, l1=1, dimension=2)
    assert joint.add_noise(np.zeros((2, 1))).shape == (2, 1)
    for values in (1.0, [], np.zeros((2, 2))):
        with pytest.raises(ValueError, match="dimension of 2"):
            joint.add_noise(values)
