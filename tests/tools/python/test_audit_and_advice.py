"""The audit and the comparison as libraries. Each check errs in under one run in a billion."""

import math
import pickle

import numpy as np
import pytest

import optnoise


def test_our_own_noise_comes_near_its_epsilon():
    mechanism = optnoise.staircase(epsilon=1, sensitivity=1, values_per_person=1)
    result = optnoise.audit(mechanism, draws=100_000)
    assert 0.8 < result.epsilon_lower_bound < 1.03
    assert pickle.loads(pickle.dumps(result)) == result


def test_noise_added_in_doubles_is_caught():
    noise = np.random.default_rng(1).laplace(size=(2, 20_000))
    result = optnoise.audit_samples(noise[0], noise[1] + 1)
    assert max(result.findings, key=lambda one: one.epsilon_lower_bound).kind == "low-bits"
    assert result.epsilon_lower_bound > 3
    with pytest.raises(ValueError, match="one shape"):
        optnoise.audit_samples(noise[0], noise)


def test_a_release_that_shows_which_groups_exist_is_caught():
    noise = optnoise.best(epsilon=1, sensitivity=1, values_per_person=1, integer=True)

    def listed(rows):
        return [noise.add_noise(rows.count(group)) for group in "ab"]

    def present(rows):
        return [
            n if group in rows else math.nan for n, group in zip(listed(rows), "ab", strict=True)
        ]

    assert optnoise.audit_release(listed, "aaa", "aaab", draws=2000).epsilon_lower_bound < 1.1
    assert optnoise.audit_release(present, "aaa", "aaab", draws=2000).epsilon_lower_bound > 3
    with pytest.raises(ValueError, match="NaN for each"):
        optnoise.audit_release(lambda rows: [0] * len(rows), "aaa", "aaab")
    with pytest.raises(ZeroDivisionError):
        optnoise.audit_release(lambda rows: 1 / len(rows), "", "a")


def test_the_advice_names_the_attackers_power_in_words_and_on_the_page():
    comparison = optnoise.compare(epsilon=4, title="<b>Pay</b>")
    for text in (comparison.recommendations[0], comparison.html):
        assert "96% of the time under staircase noise, and 77% under Laplace" in text
    assert "<b>" not in comparison.html and comparison.svg.startswith("<svg")


def test_equal_power_gives_each_family_its_own_epsilon():
    comparison = optnoise.compare(epsilon=4, equal_power=True, trials=200_000)
    laplace, staircase = comparison.rows
    assert staircase.epsilon < laplace.epsilon == 4
    assert staircase.attacker_power == pytest.approx(laplace.attacker_power, abs=1e-3)
    assert staircase.measured["variance"] == pytest.approx(staircase.variance, rel=0.1)
    assert "Power at 2% false alarms" in comparison.html


def test_a_plan_says_whether_it_is_proven_optimal():
    assert optnoise.optimize(epsilon=4).proven_optimal
    plan = optnoise.optimize(epsilon=4, delta=1e-3)
    assert not plan.proven_optimal and "pure epsilon" in plan.optimality
