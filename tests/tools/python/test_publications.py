"""optnoise.publish."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import optnoise

ROWS = pd.DataFrame(
    {"who": np.arange(3000) % 1500, "month": np.arange(3000) % 3 + 1, "pay": np.arange(3000) % 5}
)
TOML = """epsilon = 500
person = "who"
columns.month.values = [3, 1, 2]
columns.pay.bounds = [0, 4]
[[tables]]
name = "so_far"
group_by = ["month"]
running = "month"
count = true
[[tables]]
name = "all"
count = true
mean = ["pay"]
"""


def plan(**changes):
    return {
        "epsilon": 500,
        "person": "who",
        "columns": {"month": {"values": iter([3, 1, 2])}, "pay": {"bounds": (0, np.int64(4))}},
        "tables": [
            {"name": "so_far", "group_by": ["month"], "running": "month", "count": True},
            {"name": "all", "count": True, "mean": ["pay"]},
        ],
        **changes,
    }


def test_a_dict_and_a_file_give_the_same_tables(tmp_path):
    (tmp_path / "plan.toml").write_text(TOML)
    for given in (plan(), tmp_path / "plan.toml", str(tmp_path / "plan.toml")):
        tables = optnoise.publish(ROWS, given)
        assert list(tables) == ["so_far", "all"]
        assert list(tables["so_far"]) == ["month", "count", "count_low", "count_high"]
        assert tables["so_far"]["month"].tolist() == [3, 1, 2]
        assert tables["so_far"]["count"].tolist() == pytest.approx([1000, 2000, 3000], abs=5)
        assert tables["all"]["mean_pay"][0] == pytest.approx(2, abs=0.05)
        assert "count" in tables.attrs["limits"]
        assert tables.report.startswith("<!DOCTYPE html>")


def test_a_pickle_keeps_the_plan():
    publication = optnoise.Publication(plan(epsilon=Fraction(1, 3), intervals=False))
    again = pickle.loads(pickle.dumps(publication))
    assert again.dry_run() == publication.dry_run()
    assert again.release(ROWS)["so_far"].columns.tolist() == ["month", "count"]


def test_only_a_release_is_charged(tmp_path):
    ledger = optnoise.Ledger.create(tmp_path / "budget.db", epsilon=4)
    assert optnoise.publish(plan=plan(), dry_run=True, ledger=ledger, share="1/4").loss > 0
    assert optnoise.publish(ROWS, plan(), check=True, ledger=ledger).people == 1500
    optnoise.publish(ROWS, plan(epsilon=None), ledger=ledger, share="3/4")
    with pytest.raises(optnoise.BudgetExceededError):
        optnoise.publish(ROWS, plan(epsilon=2), ledger=ledger)
    assert [entry.epsilon for entry in ledger.read().entries] == [3]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"epsilno": 1}, "^unknown key 'epsilno'"),
        ({"epsilon": float("nan")}, "'epsilon' must be a finite number"),
        ({"person": object()}, "'person' cannot be"),
        ({"person": "nobody"}, "no column named 'nobody'"),
        ({"tables": [{"name": "a/b", "count": True}]}, "cannot be a path"),
        ({"tables": [{"name": "a", "count": True, "group_by": ["x"]}]}, "unknown column 'x'"),
    ],
)
def test_a_dict_meets_the_checks_of_a_file(changes, words):
    with pytest.raises(ValueError, match=words):
        optnoise.publish(ROWS, plan(**changes))
