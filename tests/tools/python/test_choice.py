"""choose, Chooser and AboveThreshold."""

import copy
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import optnoise

BIG = 2**62


@pytest.mark.parametrize(
    "scores",
    [
        [4, 2],
        (4.0, 2),
        np.array([4, 2], np.float32),
        np.array([BIG + 2, BIG]),
        np.array([3 * BIG + 2, 3 * BIG], np.uint64),
        [Decimal("2.1"), Fraction(1, 10)],
    ],
)
def test_every_kind_of_score_is_exact(scores):
    chooser = optnoise.Chooser(epsilon=1, sensitivity=1)
    lower = np.mean([chooser.choose(scores) for _ in range(3000)])
    assert lower == pytest.approx(0.1839, abs=0.05)  # Seven standard errors.


def test_gives_positions():
    votes = pd.Series([0, 3000, 1000, 2000], index=[9, 8, 7, 6])
    assert optnoise.choose(votes, epsilon=1, sensitivity=1) == 1
    assert optnoise.choose(votes, epsilon=1, sensitivity=1, k=1) == [1]
    assert optnoise.choose(votes, epsilon=1, sensitivity=1, k=3, rule="exponential") == [1, 3, 2]


def test_many_exponential_choices_cost_less():
    def cost(rule):
        chooser = optnoise.Chooser(epsilon=5, sensitivity=1, k=100, rule=rule)
        return optnoise.account(pickle.loads(pickle.dumps(chooser)).guarantee).epsilon(1e-6)

    assert cost("exponential") < 0.55 * cost("permute-and-flip") < 0.55 * 5


@pytest.mark.parametrize(
    ("scores", "options", "words"),
    [
        ([1, float("nan")], {}, "NaN"),
        ([1, None], {}, "missing"),
        ([], {}, "no candidates"),
        (np.array([]), {}, "no candidates"),
        ([1, 2], {"k": 3}, "above the number of candidates"),
        (np.eye(2), {}, "one dimension"),
        ({"a": 1}, {}, "not a dict"),
        ([1], {"rule": "gumbel"}, "rule"),
        ([1], {"monotone": "no"}, "True or False"),
    ],
)
def test_bad_input_is_named(scores, options, words):
    with pytest.raises(ValueError, match=words):
        optnoise.choose(scores, epsilon=1, sensitivity=1, **options)


def test_above_threshold():
    alarm = optnoise.AboveThreshold(epsilon=1, sensitivity=1, threshold=500)
    with pytest.raises(TypeError, match="copied"):
        copy.copy(alarm)
    assert [alarm.test(value) for value in (0, np.int8(3), 1e3)] == [False, False, True]
    assert alarm.left == 0
    with pytest.raises(ValueError, match="spent"):
        alarm.test(0)
