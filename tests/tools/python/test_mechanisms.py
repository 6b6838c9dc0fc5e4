import gc
import json
import math
import sys
import threading
import weakref
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import optnoise

ONE = {"sensitivity": 1, "values_per_person": 1}


@pytest.mark.parametrize(
    ("make", "options", "variance"),
    [
        (optnoise.laplace, {"epsilon": 2}, 0.5),
        (optnoise.laplace, {"epsilon": 1, "integer": True}, 2 * math.e / (math.e - 1) ** 2),
        (optnoise.staircase, {"epsilon": 4}, 0.064979),
        (optnoise.best, {"epsilon": 1}, 1.9181),
        (optnoise.gaussian, {"epsilon": 1, "delta": 1e-6}, 4.224679**2),
    ],
)
def test_noise_has_the_known_variance(make, options, variance):
    mechanism = make(**options, **ONE)
    assert mechanism.plan.variance == pytest.approx(variance, rel=1e-4)
    squares = (mechanism.add_noise(np.full(400_000, 5)) - 5) ** 2
    assert abs(squares.mean() - variance) < 7 * squares.std() / math.sqrt(squares.size)


def test_epsilon_and_sensitivity_have_no_default():
    with pytest.raises(TypeError, match="epsilon"):
        optnoise.staircase(**ONE)
    with pytest.raises(TypeError, match="'sensitivty'"):
        optnoise.staircase(epsilon=1, sensitivty=2, **ONE)
    for options in ({}, {"sensitivity": 1}, {"l1": 1, "l2": 1}, {"l1": 1, **ONE}):
        with pytest.raises(ValueError, match="what a person can change"):
            optnoise.staircase(epsilon=1, **options)


@pytest.mark.parametrize(
    ("name", "value"),
    [("epsilon", bad) for bad in (0, -1, None, True, math.nan, math.inf, "one", [1], 10**400)]
    + [("delta", 1), ("sensitivity", 0), ("values_per_person", 1.5), ("integer", "False")]
    + [("loss", "cubic"), ("loss", 3), ("dimension", 2**70)],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        optnoise.laplace(**{"epsilon": 1, **ONE, name: value})


@pytest.mark.parametrize("tenth", [0.1, "0.1", "1/10", Decimal("0.1"), Fraction(1, 10)])
def test_epsilon_and_delta_round_down(tenth):
    plan = optnoise.gaussian(epsilon=tenth, delta=tenth, **ONE).plan
    assert plan.epsilon == plan.delta == math.nextafter(0.1, 0)


@pytest.mark.parametrize("bound", [2**53 + 1, "0.3", Decimal("0.3"), Fraction(1, 3)])
def test_sensitivity_rounds_up(bound):
    assert float(bound) < Fraction(bound)
    scale = optnoise.laplace(epsilon=1, l1=bound).plan.parameters["scale"]
    assert Fraction(bound) <= scale < float(bound) * (1 + 1e-12)


def test_a_function_or_a_table_serves_as_a_loss():
    named = optnoise.optimize(epsilon=2, loss="absolute")
    assert named.parameters["gamma"] == pytest.approx(1 / (1 + math.e))
    for loss in (abs, lambda error: np.float32(1) * np.float64(error), [(0, 0), (1, 1)]):
        plan = optnoise.optimize(epsilon=2, loss=loss)
        assert plan.expected_loss == pytest.approx(named.expected_loss, rel=1e-6)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), ZeroDivisionError("mine"), SystemExit(3)])
@pytest.mark.parametrize("use", [optnoise.best, optnoise.optimize, optnoise.compare])
def test_an_exception_in_a_loss_comes_back_as_itself(use, error):
    calls = []

    def loss(size):
        calls.append(size)
        if len(calls) == 20:
            raise error
        return size

    with pytest.raises(type(error)) as raised:
        use(epsilon=1, loss=loss, **ONE)
    assert raised.value is error
    assert len(calls) == 20


def test_a_loss_that_refers_to_its_mechanism_is_collected():
    def make():
        held = []
        held.append(optnoise.laplace(epsilon=1, loss=lambda e: e + len(held), **ONE))
        return weakref.ref(held[0])

    reference = make()
    gc.collect()
    assert reference() is None


def test_other_threads_run_during_a_long_call():
    mechanism, values = optnoise.laplace(epsilon=1, **ONE), np.zeros(4_000_000)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a call that gives the GIL up lets the other thread run.
    try:
        go.set()
        assert any(mechanism.add_noise(values) is not None and ran for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_optimizer_agrees_with_the_command(command):
    expected = json.loads(command("optimize", "--epsilon", "0.7", "--delta", "1e-3", "--json"))
    plan = optnoise.optimize(epsilon=0.7, delta=1e-3)
    for name in ("mechanism", "epsilon", "delta", "variance", "error_95", "grid"):
        assert getattr(plan, name) == expected[name]


def test_error_distribution_and_least_epsilon():
    error = optnoise.laplace(epsilon=1, **ONE).error()
    assert error.tail(2) == pytest.approx(math.exp(-2), rel=1e-5)
    assert error.error_bar(0.99) == pytest.approx(math.log(100), rel=1e-5)
    with pytest.raises(ValueError, match="confidence"):
        error.error_bar(95)
    assert optnoise.least_epsilon(0.5, mechanism="laplace").epsilon == pytest.approx(2)


def test_a_comparison_has_rows_and_plots():
    comparison = optnoise.compare(epsilon=[1, 4])
    best = pd.DataFrame(comparison.rows).query("best")
    assert best.gain.tolist() == pytest.approx([2 / 1.9181, 0.125 / 0.064979], rel=1e-4)
    assert "gaussian" in comparison.left_out
    assert "staircase *" in repr(comparison)
    assert comparison._repr_html_().count("<svg") >= 4


def test_only_adds_shares_noise_and_says_so():
    options = {"sensitivity": 1, "values_per_person": 1000, "dimension": 1000, "delta": 1e-6}
    mechanism = optnoise.best(epsilon=1, only_adds=True, **options)
    error = mechanism.error()
    assert mechanism.plan.variance == error.variance == pytest.approx(4749, rel=1e-3)
    assert mechanism.plan.shared_variance == error.shared_variance
    assert error.variance_of_sum(1000) > 30 * 1000 * error.variance
    own = error.variance - error.shared_variance
    assert np.var(mechanism.add_noise(np.zeros(1000))) == pytest.approx(own, rel=0.33)


def test_a_plan_with_scales_says_which_value_it_describes():
    mechanism = optnoise.best(epsilon=8, scales=[1, 100], integer=True, loss="exceeds:0.7", **ONE)
    assert mechanism.plan.value_index == 0
    assert mechanism.plan.variance == mechanism.error(0).variance
    tails = mechanism.error(0).tail(0.7), mechanism.error(1).tail(70)
    assert mechanism.plan.expected_loss == pytest.approx(sum(tails) / 2)
    assert optnoise.optimize(epsilon=8).value_index is None
