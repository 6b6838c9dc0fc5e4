"""Guarantees as values, and the kinds that state only a promise."""

import math
import pickle

import pytest

import optnoise
from optnoise import Guarantee


def test_a_delta_that_equals_the_events_total_has_an_epsilon():
    assert optnoise.account("dp:epsilon=1,delta=0.1", "dp:epsilon=2,delta=0.2").epsilon(0.28) == 3
    sampled = optnoise.account("dp:epsilon=1,delta=1e-5,sample=0.1")
    assert sampled.epsilon(1e-6) == pytest.approx(math.log1p(0.1 * math.expm1(1)))
    assert sampled.epsilon(0.999999e-6) == math.inf


def test_guarantees_add_compare_and_pickle():
    both = Guarantee("gdp:mu=0.3") + Guarantee("bounded-range:epsilon=0.1").repeated(2)
    assert str(both) == "gdp:mu=0.3 + bounded-range:epsilon=0.1,count=2"
    assert pickle.loads(pickle.dumps(both.sampled(0.3))) == both.sampled(0.3) != both
    assert len({both, Guarantee(str(both))}) == 1
    assert both != str(both)
    with pytest.raises(ValueError, match="neighbours"):
        both + Guarantee("response:epsilon=1,categories=2")


def test_the_risk_is_said_in_words():
    assert "more than 2.8% of the time" in Guarantee("dp:epsilon=1").describe_risk()


def test_zcdp_costs_more_than_gaussian_noise_and_less_than_the_usual_formula():
    total = optnoise.account("zcdp:rho=2.56", "zcdp:rho=0.07")
    gaussian = optnoise.account(f"gdp:mu={math.sqrt(2 * 2.63)}")
    usual = 2.63 + 2 * math.sqrt(2.63 * math.log(1e10))
    assert gaussian.epsilon(1e-10) < total.epsilon(1e-10) < usual - 0.5
    assert total.zcdp_rho() == pytest.approx(2.63)


def test_a_sample_of_nobody_costs_nothing():
    nobody = Guarantee("gaussian:sigma=1").sampled(0)
    assert optnoise.account(nobody, "laplace:scale=1,sample=0,count=9").epsilon(0) == 0
