import math
import random
from fractions import Fraction

import numpy as np
import pytest

import optnoise


def readings(number):
    return Fraction(str(number)), Fraction(*number.as_integer_ratio())


def test_a_float_rounds_as_its_printed_decimal_does():
    rng = random.Random(1)
    for _ in range(1000):
        epsilon, bound = (float(f"{10 ** rng.uniform(-3, 2):.{rng.randrange(17)}e}") for _ in "ab")
        plan = optnoise.laplace(epsilon=epsilon, l1=bound).plan
        assert plan == optnoise.laplace(epsilon=repr(epsilon), l1=repr(bound)).plan
        assert plan.epsilon <= Fraction(repr(epsilon)) < math.nextafter(plan.epsilon, math.inf)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.longdouble])
@pytest.mark.parametrize("text", ["0.1", "0.3", "0.7"])
def test_numpy_floats_are_safe_under_both_readings(tmp_path, kind, text):
    number = kind(text)
    low, high = sorted(readings(number))
    assert low < high
    assert (
        optnoise.laplace(epsilon=number, l1=number).plan
        == optnoise.laplace(epsilon=low, l1=high).plan
    )
    assert optnoise.Ledger.create(tmp_path / "a.db", epsilon=number).read().epsilon_left == low

    ledger = optnoise.Ledger.create(tmp_path / "b.db", epsilon=2)
    ledger.charge(epsilon=number)
    optnoise.release({"x": [1]}, row_is_person=True, count=True, epsilon=number, ledger=ledger)
    assert [entry.epsilon for entry in ledger.read().entries] == [high, low]


def test_later_changes_to_an_option_do_not_reach_a_copy():
    scales = [1, 2]
    mechanism = optnoise.laplace(epsilon=1, l1=1, scales=scales)
    scales[0] = 5
    assert mechanism._arguments()["scales"] == [1, 2]
