import datetime
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import optnoise

FAINT = 500  # An epsilon at which the noise is far below the tolerances here.
ROWS = {
    "id": ["Ann", " Ann", "bob", "cy", "dee"],
    "town": ["x", "x", "x", "y", "elsewhere"],
    "pay": [4, 4, 99, None, 1],
}
BY_TOWN = {"person": "id", "group_by": "town", "groups": ["y", "x", "z"], "count": True}


def pieces(frame):
    return (frame[i : i + 1] for i in range(len(frame)))


@pytest.mark.parametrize(
    "form",
    [
        dict,
        pd.DataFrame,
        pa.table,
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: pd.DataFrame(rows, index=[9, 7, 7, 1, 0]).astype("category"),
        lambda rows: pieces(pd.DataFrame(rows)),
        lambda rows: {**rows, "pay": np.ma.array([4, 4, 99, 7, 1], mask=[0, 0, 0, 1, 0])},
        lambda rows: {**rows, "pay": [Decimal(4), Fraction(4), 10**400, pd.NA, np.True_]},
    ],
)
def test_people_are_bounded_in_every_form_of_table(form):
    table = optnoise.release(form(ROWS), **BY_TOWN, sum={"pay": (0, 10)}, epsilon=FAINT)
    figures = ["count", "count_low", "count_high", "sum_pay", "sum_pay_low", "sum_pay_high"]
    assert list(table) == ["town", *figures]
    assert list(table["town"]) == ["y", "x", "z"]
    assert list(table["count"]) == pytest.approx([1, 2, 0], abs=0.3)
    assert list(table["sum_pay"]) == pytest.approx([0, 14, 0], abs=1.5)


def test_one_person_is_bounded_across_batches():
    table = pd.DataFrame({"id": np.arange(200_000) % 3})
    for options, count in (({"person": "id"}, 3), ({"row_is_person": True}, 200_000)):
        released = optnoise.release(table, count=True, epsilon=FAINT, **options)
        assert released["count"].item() == pytest.approx(count, abs=0.3)


def test_a_used_iterator_is_not_an_empty_table():
    query, rows = optnoise.Query(epsilon=1, **BY_TOWN), pieces(pd.DataFrame(ROWS))
    query.release(rows)
    with pytest.raises(ValueError, match="only once"):
        query.release(rows)


def selected(column):
    table = optnoise.release(
        {"g": column}, row_is_person=True, group_by="g", epsilon=50, delta=1e-12
    )
    return table["g"]


def test_a_missing_cell_does_not_change_the_name_of_a_group():
    assert selected(pd.Series([7] * 50)) == selected(pd.Series([7] * 50 + [None])) == ["7"]
    big = [2**60 + 1] * 50 + [None]
    for column in (pa.array(big), pd.Series(big, dtype="Int64")):
        assert selected(column) == [str(2**60 + 1)]
    days = [datetime.date(2020, 1, 2)] * 50
    assert selected(days) == selected(pd.to_datetime(pd.Series(days))) == ["2020-01-02"]


def test_an_integer_that_would_round_within_its_bounds_is_refused():
    with pytest.raises(ValueError, match="no double holds"):
        optnoise.release(
            {"n": np.array([2**53 + 1])}, row_is_person=True, sum={"n": (0, 2**54)}, epsilon=1
        )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ({"pay": [1, 2, "secret", 4, 5]}, {}, "'pay', row 2"),
        ({"pay": [1, 2, 3j, 4, 5]}, {}, "'pay', row 2"),
        ({"id": ["secret", None, "b", "c", "d"]}, {}, "'id', row 1.*missing"),
        ({"id": np.array([1, 2, 3, np.nan, 5])}, {}, "'id', row 3.*missing"),
        ({"id": ["secret", "a", "SECRET", "c", "d"]}, {}, "'id', row 2.*person_keys merged"),
        ({}, {"person_keys": "loose"}, "checked, exact or merged"),
        ({"pay": [1]}, {}, "differ in length"),
        ({}, {"person": "name"}, "no column named 'name'"),
        ({}, {"person": None}, "who is protected"),
        ({}, {"row_is_person": True}, "who is protected"),
        ({}, {"groups": None}, "public list"),
        ({}, {"mean": {"pay": 5}}, "bounds of pay"),
        ({}, {"mean": "pay"}, "dicts such as"),
    ],
)
def test_bad_input_is_named_and_costs_nothing(tmp_path, rows, options, message):
    ledger = optnoise.Ledger.create(tmp_path / "budget.db", epsilon=1)
    options = {**BY_TOWN, "mean": {"pay": (0, 10)}, **options}
    with pytest.raises(ValueError, match=message) as raised:
        optnoise.release({**ROWS, **rows}, epsilon=1, ledger=ledger, **options)
    assert "secret" not in str(raised.value)
    assert ledger.read().entries == []


def test_the_ledger_is_exact_and_shared_with_the_command(tmp_path, command):
    ledger = optnoise.Ledger.create(tmp_path / "budget.db", epsilon=1)
    ledger.charge(epsilon=0.1, label="first")
    optnoise.release(ROWS, **BY_TOWN, epsilon=0.9, ledger=ledger, label="second")
    with pytest.raises(optnoise.BudgetExceededError):
        ledger.charge(epsilon=1e-30)
    with pytest.raises(optnoise.BudgetExceededError):
        optnoise.release(ROWS, **BY_TOWN, epsilon=0.1, ledger=ledger)
    entries = [(entry.label, entry.epsilon) for entry in ledger.read().entries]
    assert entries == [("first", Fraction(1, 10)), ("second", Fraction(9, 10))]
    assert json.loads(command("ledger", "show", "budget.db", "--json"))["epsilon_left"] == 0


def test_a_ledger_is_never_made_by_accident(tmp_path):
    with pytest.raises(ValueError) as raised:
        optnoise.Ledger(tmp_path / "none.db")
    assert not isinstance(raised.value, optnoise.BudgetExceededError)
    assert list(tmp_path.iterdir()) == []
