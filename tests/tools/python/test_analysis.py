"""Accounting, randomized response and leakage."""

import math

import numpy as np
import pandas as pd
import pytest

import optnoise


def test_the_accountant_gives_known_figures():
    total = optnoise.account("gaussian:sigma=10,count=1000")
    assert total.epsilon(delta=1e-6) == pytest.approx(19.42365647)
    assert total.delta(epsilon=19.42365647) == pytest.approx(1e-6, rel=1e-3)
    assert total.gdp_mu() == pytest.approx(math.sqrt(10))
    assert (total.renyi(2), total.renyi(math.inf)) == (pytest.approx(10), math.inf)
    one = optnoise.account("gdp:mu=1")
    assert one.attacker_power(0.05) == pytest.approx(0.2595, abs=1e-3)
    assert one.trade_off().compare(total.trade_off()) == "more private"
    assert one.trade_off().for_group(3).power(0.05) == pytest.approx(0.912, abs=2e-3)


def test_a_mechanism_describes_itself():
    mechanism = optnoise.staircase(epsilon=1, gamma=0.25, sensitivity=1, values_per_person=1)
    lower, upper = optnoise.account(mechanism.guarantee.repeated(50)).epsilon_bounds(1e-6)
    assert lower - 1e-7 <= 44.5608033 <= upper + 1e-7 < 44.61


@pytest.mark.parametrize(
    ("events", "options", "message"),
    [
        ([], {}, "at least one"),
        (["laplace:scale=x"], {}, "laplace:scale=x"),
        ([3], {}, "an event is"),
        (["gdp:mu=1"], {"neighbours": "swap"}, "neighbours must"),
        (["gdp:mu=1", "response:epsilon=1,categories=2"], {}, "neighbour"),
        (["response:epsilon=1,categories=2"], {"neighbours": "add-remove"}, "replace"),
    ],
)
def test_bad_events_are_named(events, options, message):
    with pytest.raises(ValueError, match=message):
        optnoise.account(*events, **options)


def test_calibration():
    mu = optnoise.calibrate(lambda mu: f"gdp:mu={mu},count=100", epsilon=1, delta=1e-6)
    assert 0.999 < mu * 42.24679 <= 1 + 1e-6
    mu = optnoise.calibrate_to_attacker(lambda mu: f"gdp:mu={mu}", power=0.2595, false_alarm=0.05)
    assert mu == pytest.approx(1, abs=2e-3)
    with pytest.raises(ZeroDivisionError):
        optnoise.calibrate(lambda mu: 1 / 0, epsilon=1)


@pytest.mark.parametrize("protocol", ["direct", "subset", "unary"])
@pytest.mark.parametrize("named", [False, True])
def test_a_survey_recovers_the_shares(protocol, named):
    names = np.array(list("abcdefgh"))
    survey = optnoise.RandomizedResponse(
        epsilon=1, categories=names if named else 8, protocol=protocol
    )
    answers = np.repeat([0, 7], [30_000, 10_000])
    reports = survey.respond(pd.Series(names[answers] if named else answers))
    rows = survey.estimate(reports)
    assert [row.category for row in rows] == list(names if named else range(8))
    for row, truth in zip(rows, [0.75, 0, 0, 0, 0, 0, 0, 0.25], strict=True):
        assert row.share == pytest.approx(truth, abs=0.1)  # Its standard error is under 0.014.
        assert row.low <= row.high < row.low + 0.06
    singles = [survey.respond("a" if named else 0) for _ in range(5)]
    assert len(survey.estimate(singles)) == 8


def test_reports_use_the_spelling_of_the_list():
    survey = optnoise.RandomizedResponse(epsilon=50, categories=["Yes", "No"])
    assert survey.respond([" yes", "NO"]) == ["Yes", "No"]
    with pytest.raises(ValueError, match="row 1") as raised:
        survey.respond(["yes", "secret"])
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("answers", [4, -1, 2**32, 2**70, 0.5, "a", [2**32], np.array([0, 2**32])])
def test_an_answer_outside_the_categories_is_refused(answers):
    with pytest.raises(ValueError):
        optnoise.RandomizedResponse(epsilon=3, categories=4).respond(answers)


def test_reports_of_another_protocol_are_noticed():
    survey = optnoise.RandomizedResponse(epsilon=0.5, categories=4, protocol="direct")
    with pytest.raises(ValueError, match="one number"):
        survey.estimate([[0, 1]])
    with pytest.warns(UserWarning, match="unlikely"):
        survey.estimate([0] * 5000)


def test_leakage_of_channels_events_and_noise():
    flip = np.array([[0.75, 0.25], [0.25, 0.75]])
    assert optnoise.channel_leakage(flip).mutual_information == pytest.approx(0.18872187554086717)
    assert optnoise.channel_capacity(flip) == pytest.approx(0.18872187554086717)
    assert optnoise.channel_epsilon(flip) == pytest.approx(math.log(3))
    assert (optnoise.entropy([0.5, 0.5]), optnoise.kl_divergence([1, 0], [0, 1])) == (1, math.inf)
    guess = 1 - math.exp(-0.5) / 2
    by_noise = optnoise.noise_leakage(optnoise.laplace(epsilon=1, l1=1), [0, 1])
    for leakage in (by_noise, optnoise.event_leakage("laplace:scale=1")):
        assert leakage.best_guess_success == pytest.approx(guess, abs=1e-5)


def test_leakage_and_funnel_of_a_table():
    table = {"s": [0, 0, 1, 1], "r": [0, 1, 0, 1], "z": [0, 1, 1, 0], "w": [1] * 4, "x": [*"abcd"]}
    assert optnoise.leakage(table, secret="s", observed=["r", "z"], weight="w").steps == [0, 1]
    sample = optnoise.leakage(pd.DataFrame(table), secret="s", observed="z", known="r")
    assert sample.low <= sample.mutual_information == 1
    found = optnoise.funnel(table, secret="s", data="x", useful="r", keep_bits=1)
    assert (found.leaked_bits, found.useful_bits) == pytest.approx((0, 1), abs=1e-6)
    assert list(found.channel) == table["x"]
    curve = optnoise.funnel_curve(table, secret="s", data="x", useful="s", points=3)
    assert np.allclose(curve, [(0, 0), (0.5, 0.5), (1, 1)], atol=1e-6)


def test_leakage_reads_any_table_with_the_notices_of_the_command(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("s;r;z;w\n0;0;a;1\n0;1;b;1\n1;0;B;1\n1;1;a;1\n")
    for table in (path, pd.read_csv(path, sep=";")):
        with pytest.warns(optnoise.HolderNotice, match="match_case"):
            found = optnoise.leakage(table, secret=["s", "r"], observed="z", weight="w")
        assert (found.entropy, found.mutual_information) == (2, 1)
    totalled = {"s": ["x", "Total", "y"], "z": [0, 1, 1], "w": [1, 5, 2]}
    with pytest.raises(ValueError, match="totals_are_rows"):
        optnoise.leakage(totalled, secret="s", observed="z", weight="w")
    assert (
        optnoise.leakage(
            totalled, secret="s", observed="z", weight="w", totals_are_rows=True
        ).entropy
        > 1
    )
