"""optnoise account."""

import math
import re

import pytest


def test_answers_every_question_at_once(optnoise):
    asked = ["--delta", 1e-18, "--epsilon", 0, "--false-alarm", 0.05]
    asked += ["--renyi", 3, "--divergences"]
    found = optnoise.json("account", "gaussian:sigma=10,count=100", *asked)
    expected = {
        "epsilon": 8.997181734,
        "epsilon_lower": 8.997181734,
        "delta": 0.3829249225,
        "attacker_power": 0.2595110228,
        "renyi": 1.5,
        "total_variation": 0.3829249225,
        "kl": 0.5,
        "gdp_mu": 1,
        "zcdp_rho": 0.5,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-9)


def test_says_the_risk_in_words(optnoise):
    text = optnoise("account", "gdp:mu=1").stdout
    assert "At 5% false alarms" in text
    assert "more than 26% of the time" in text
    assert "no protection" in optnoise("account", "gdp:mu=40").stdout


def test_infinity_is_text(optnoise):
    assert optnoise.json("account", "gdp:mu=1", "--delta", 0)["epsilon"] == "inf"


def test_an_events_own_delta_is_enough(optnoise):
    assert optnoise.json("account", "dp:epsilon=1,delta=1e-6", "--delta", "1e-6")["epsilon"] == 1


@pytest.mark.parametrize(
    ("event", "epsilon"),
    [
        ("dp:epsilon=1,delta=1e-5,sample=0.1", math.log1p(0.1 * math.expm1(1))),
        ("dp:epsilon=1,delta=1e-7,count=10", 10),
    ],
)
def test_a_delta_that_is_enough_in_decimals_is_enough(optnoise, event, epsilon):
    found = optnoise.json("account", event, "--delta", "1e-6")
    assert found["epsilon"] == pytest.approx(epsilon, rel=1e-9)
    assert 1e-6 <= found["at_delta"] <= 1e-6 * (1 + 1e-14)
    assert optnoise.json("account", event, "--delta", "0.99999e-6")["epsilon"] == "inf"


def test_readable_bounds_are_rounded_outward(optnoise):
    words = optnoise("account", "gdp:mu=1").stdout.split()
    assert words[words.index("epsilon") + 1] == "4.886554118"  # The truth is 4.88655411746.
    assert words[words.index("epsilon_lower") + 1] == "4.886554117"


def test_reads_a_file_as_people_save_it(optnoise):
    lines = "\ufeff# March\r\n\r\n Laplace: Scale = 10, count=60 # daily\r\n"
    lines += '"laplace:scale=10,count=39"'
    optnoise.write("events.txt", lines)
    found = optnoise.json("account", "laplace:scale=10", "--events", "events.txt")
    assert found == optnoise.json("account", "laplace:scale=10,count=100")


def test_neighbours_are_never_mixed(optnoise):
    events = ["response:epsilon=1,categories=4", "laplace:scale=1"]
    assert optnoise.json("account", events[0])["neighbours"] == "replace"
    assert "--neighbours replace" in optnoise.error("account", *events)
    assert (
        optnoise.json("account", *events, "--neighbours", "replace", "--delta", 0)["epsilon"] == 2
    )


@pytest.mark.parametrize(
    "event",
    [
        "cauchy:scale=1",
        "laplace",
        "laplace:scale=-1",
        "laplace:scale=nan",
        "gaussian:sigma=1,sample=2",
        "gaussian:sigma=1,count=0",
        "staircase:epsilon=1",
        "response:epsilon=1,categories=1",
    ],
)
def test_names_a_malformed_event(optnoise, event):
    assert f"'{event}'" in optnoise.error("account", "gdp:mu=1", event)
    assert "line 2" in optnoise.error("account", "--events", "-", stdin=f"gdp:mu=1\n{event}\n")


def test_refuses_bad_questions(optnoise):
    assert "event" in optnoise.error("account", "--delta", 1e-6)
    assert "delta" in optnoise.error("account", "gdp:mu=1", "--delta", 2)
    assert "order" in optnoise.error("account", "gdp:mu=1", "--renyi", 0)


def test_bounds_hold_at_the_ends_of_their_range(optnoise):
    # 1 - power is the normal tail at 6, which is 9.865876450377e-10.
    power = optnoise.json("account", "gdp:mu=6", "--false-alarm", 0.5)["attacker_power"]
    assert 0 < 1 - power < 9.865876450e-10
    assert optnoise.json("account", "gdp:mu=1e-200", "--epsilon", 0)["delta_lower"] < 4e-201
    certain = optnoise.json("account", "dp:epsilon=1,delta=1", "--delta", "0.999999999999999")
    assert certain["epsilon"] == "inf"
    # These two are subnormal: 1.4647687e-318 and 1.636173e-319.
    tiny = optnoise.json("account", "gdp:mu=0.01", "--false-alarm", "1e-318")
    assert tiny["attacker_power"] > 1.464771e-318
    assert optnoise.json("account", "gdp:mu=1", "--epsilon", 38.6)["delta_lower"] < 1.63615e-319


def test_the_lower_bound_is_for_the_delta_that_is_shown(optnoise):
    events = ["account", "dp:epsilon=1,delta=1e-5,sample=0.1", "laplace:scale=1,count=200"]
    text = optnoise(*events, "--delta", 1e-6).stdout
    shown = dict(re.findall(r"(at_delta|epsilon_lower) +(\S+)", text))
    truth_at_most = optnoise.json(*events, "--delta", shown["at_delta"])["epsilon"]
    assert 150 < float(shown["epsilon_lower"]) <= truth_at_most


def test_takes_zcdp_compositions_and_empty_samples(optnoise):
    def epsilon(*events):
        return optnoise.json("account", *events, "--delta", 1e-10)["epsilon"]

    # Between Gaussian noise with that rho and the formula rho + 2 sqrt(rho log(1 / delta)).
    assert 16.7 < epsilon("zcdp:rho=2.63") < 17.5
    assert epsilon("zcdp:rho=2.5 + zcdp:rho=0.125") == epsilon("zcdp:rho=2.625")
    assert epsilon("laplace:scale=1", "gaussian:sigma=1,sample=0") == epsilon("laplace:scale=1")
