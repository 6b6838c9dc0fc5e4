import datetime
import json
import pickle
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import optnoise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FAINT = 500  # An epsilon at which the noise is far below the tolerances here.
ROWS = {
    "id": ["Ann", " Ann", "bob", "cy", "dee"],
    "town": ["x", "x", "x", "y", "elsewhere"],
    "pay": [4, 4, 99, None, 1],
}
BY_TOWN = {"person": "id", "group_by": "town", "groups": ["y", "x", "z"], "count": True}
ONE_ROW = {"groups_per_person": 1, "rows_per_group": 1}


def pieces(frame):
    return (frame[i : i + 1] for i in range(len(frame)))


@pytest.mark.parametrize(
    "form",
    [
        dict,
        pd.DataFrame,
        pa.table,
        pl.DataFrame,
        lambda rows: {name: pd.array(cells) for name, cells in rows.items()},
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: pd.DataFrame(rows, index=[9, 7, 7, 1, 0]).astype("category"),
        lambda rows: pieces(pd.DataFrame(rows)),
        lambda rows: {**rows, "pay": np.ma.array([4, 4, 99, 7, 1], mask=[0, 0, 0, 1, 0])},
        lambda rows: {**rows, "pay": [Decimal(4), Fraction(4), 10**400, pd.NA, np.True_]},
    ],
)
def test_people_are_bounded_in_every_form_of_table(form):
    table = optnoise.release(form(ROWS), **BY_TOWN, **ONE_ROW, sum={"pay": (0, 10)}, epsilon=FAINT)
    figures = ["count", "count_low", "count_high", "sum_pay", "sum_pay_low", "sum_pay_high"]
    assert list(getattr(table, "columns", table)) == ["town", *figures]
    assert list(table["town"]) == ["y", "x", "z"]
    assert list(table["count"]) == pytest.approx([1, 2, 0], abs=0.3)
    assert list(table["sum_pay"]) == pytest.approx([0, 14, 0], abs=1.5)


def test_one_person_is_bounded_across_batches():
    table = pd.DataFrame({"id": np.arange(200_000) % 3})
    for options, count in (({"person": "id", **ONE_ROW}, 3), ({"row_is_person": True}, 200_000)):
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


def test_whether_a_cell_is_read_does_not_depend_on_the_bounds():
    for high in (1, 2**54):
        query = optnoise.Query(row_is_person=True, sum={"n": (0, high)}, epsilon=1)
        assert query.check({"n": np.array([2**53 + 1])}).used == 1


VISITS = pd.DataFrame(
    {"id": range(600), "town": ["x", "y", "x"] * 200, "year": [1, 2] * 300, "age": range(600)}
)


def counts(**options):
    table = optnoise.release(VISITS, row_is_person=True, count=True, epsilon=FAINT, **options)
    table = table.drop(columns=["count_low", "count_high"]).round()
    return list(table.itertuples(index=False, name=None))


def test_groups_as_a_frame_a_dict_tuples_or_a_file(tmp_path):
    listed = {"year": [2, 1], "town": ["y", "x"]}
    (tmp_path / "groups.csv").write_text("year,town\n2,y\n1,x\n")
    by = ["town", "year"]
    for groups in (
        pd.DataFrame(listed),
        pl.DataFrame(listed),
        pa.table(listed),
        [("y", 2), ("x", 1)],
    ):
        assert counts(group_by=by, groups=groups) == [("y", 2, 100), ("x", 1, 200)]
    assert counts(group_by=by, groups=tmp_path / "groups.csv") == [("y", "2", 100), ("x", "1", 200)]
    grid = [(2, "y", 100), (2, "x", 200), (1, "y", 100), (1, "x", 200)]
    assert counts(groups=listed) == counts(group_by=["year", "town"], values=listed) == grid
    assert counts(groups=pd.DataFrame({"town": [" y "]})) == [(" y ", 200)]


def test_bins_and_filters_beside_selected_groups():
    found = counts(
        group_by=["age", "town"],
        bins={"age": [0, 300, np.inf]},
        where=["year=1", "age >= 60"],
        delta=1e-6,
    )
    ages = ["[0, 300)", "[300, inf)"]
    assert found == [
        (ages[0], "x", 80),
        (ages[0], "y", 40),
        (ages[1], "x", 100),
        (ages[1], "y", 50),
    ]


def test_every_statistic_and_a_pickle_of_them():
    ages = {"age": (0, 600)}
    query = optnoise.Query(
        epsilon=FAINT,
        row_is_person=True,
        people=True,
        count=True,
        sum={"year": (0, 2)},
        mean=ages,
        median=ages,
        quantile={0.9: ages},
        variance=ages,
        stddev=ages,
        group_by=["town", "year"],
        groups=[("x", 1), ("x", 2), ("y", 1), ("y", 2)],
        intervals=False,
    )
    table = pickle.loads(pickle.dumps(query)).release(VISITS).set_index(["town", "year"])
    rows = VISITS.groupby(["town", "year"])
    expected = {
        "people": rows.size(),
        "count": rows.size(),
        "sum_year": rows.year.sum(),
        "mean_age": rows.age.mean(),
        "median_age": rows.age.median(),
        "p90_age": rows.age.quantile(0.9),
        "variance_age": rows.age.var(ddof=0),
        "stddev_age": rows.age.std(ddof=0),
    }
    assert list(table) == list(expected)
    for name, figures in expected.items():
        assert table[name].tolist() == pytest.approx(figures.tolist(), rel=0.2), name


def test_no_selected_group_still_gives_a_column_of_text():
    table = optnoise.release(
        pl.DataFrame(ROWS), person="id", group_by="town", epsilon=1, delta=1e-12
    )
    assert table.shape == (0, 1) and table["town"].dtype == pl.String


def test_stated_limits_scale_people_down():
    rows = {"id": np.arange(3000) // 10, "pay": np.full(3000, 7)}
    limits = {"rows_per_person": 4, "total_per_person": {"pay": 35}}
    table = optnoise.release(rows, person="id", count=True, sum="pay", epsilon=FAINT, **limits)
    assert (table["count"][0], table["sum_pay"][0]) == pytest.approx((1200, 10_500), rel=0.25)


@pytest.mark.parametrize("form", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_the_result_says_which_limits_were_chosen(form):
    table = optnoise.release(
        form({"id": np.arange(30_000) // 10}), person="id", count=True, epsilon=5
    )
    assert isinstance(table, pl.DataFrame if form is pl.LazyFrame else form)
    assert table.attrs["limits"]["count"]["limit"] >= 5 and table.attrs["notes"]
    assert table["count"][0] == pytest.approx(30_000, rel=0.1)


def test_a_dry_run_and_a_check_charge_nothing_and_a_share_does(tmp_path):
    ledger = optnoise.Ledger.create(tmp_path / "budget.db", epsilon=1)
    options = {**BY_TOWN, **ONE_ROW, "ledger": ledger, "share": "1/4"}
    forecast = optnoise.release(dry_run=True, **options)
    assert forecast.figures[0].standard_deviation == pytest.approx(2**0.5 * 4, rel=0.01)
    assert "attacker" in str(forecast) and str(forecast).startswith("count: ")
    reading = optnoise.release(ROWS, check=True, **options)
    assert (reading.rows, reading.people, reading.used, reading.unlisted) == (5, 3, 4, 1)
    assert ledger.read().entries == []
    optnoise.release(ROWS, **options)
    assert ledger.read().epsilon_left == Fraction(3, 4)


@pytest.mark.parametrize(
    ("rows", "notice"),
    [
        ({"id": ["a", None, "b", "c", "d"]}, "1 of 5 rows was left out: the person is missing"),
        ({"id": np.array([1, 2, 3, np.nan, 5])}, "the person is missing"),
        ({"town": ["q"] * 5}, "no row matched"),
        ({"pay": [1, 2, "text", 4, 5]}, "could not be read"),
    ],
)
def test_a_notice_is_a_warning_that_comes_before_the_charge(tmp_path, rows, notice):
    ledger = optnoise.Ledger.create(tmp_path / "budget.db", epsilon=1)
    query = optnoise.Query(epsilon=1, **BY_TOWN, **ONE_ROW, sum={"pay": (0, 9)}, bad_cells="skip")
    with (
        warnings.catch_warnings(action="error"),
        pytest.raises(optnoise.HolderNotice, match=notice),
    ):
        query.release({**ROWS, **rows}, ledger=ledger)
    assert ledger.read().entries == []
    with pytest.warns(optnoise.HolderNotice) as caught:
        query.release({**ROWS, **rows})
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ({"pay": [1, 2, "secret", 4, 5]}, {}, "'pay', row 2"),
        ({"pay": [1, 2, 3j, 4, 5]}, {}, "'pay', row 2"),
        ({"pay": pa.array(["secret"] * 5)}, {}, "'pay', row 0"),
        ({"id": ["a", "b", "c", "d", "Total"]}, {}, "'id', row 4.*totals_are_rows"),
        ({"id": ["secret", "a", "SECRET", "c", "d"]}, {}, "'id', row 2.*person_keys merged"),
        ({}, {"person_keys": "loose"}, "checked, exact or merged"),
        ({"pay": [1]}, {}, "differ in length"),
        ({}, {"person": "name"}, "no column named 'name'"),
        ({}, {"person": None}, "who is protected"),
        ({}, {"row_is_person": True}, "who is protected"),
        ({}, {"groups": None}, "public list"),
        ({}, {"mean": {"pay": 5}}, "bounds of pay"),
        ({}, {"mean": {"pay": (0, 0)}}, "must be below"),
        ({}, {"mean": 5}, "dicts such as"),
        ({}, {"groups": pd.DataFrame(ROWS)}, "and no others"),
        ({}, {"groups": {"y": "Why"}}, "list of the groups"),
        ({}, {"groups": None, "group_by": "id", "delta": 0.05}, "names the person"),
        ({}, {"groups": ["Ann", "bob"], "group_by": "id"}, "names the person"),
        ({}, {"group_by": ["town", "pay"]}, "each of 2"),
        ({}, {"bins": {"pay": [0, 5]}}, "not in group_by"),
        ({}, {"groups": None, "group_by": "pay", "bins": {"pay": [5, 0]}}, "must rise"),
        ({}, {"where": "age>0"}, "no column named 'age'"),
        ({}, {"where": "age"}, "a filter is"),
        ({}, {"bad_cells": "ignore"}, "stop or skip"),
        ({}, {"separator": ";"}, "path of a CSV file"),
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
