"""A table's reports leave in an order that says nothing of the table's."""

import pandas as pd
import pyarrow as pa
import pytest

import optnoise

ROWS = {"id": list(range(2000)), "secret": ["x"] * 2000, "smokes": ["no"] * 1000 + ["yes"] * 1000}
SURVEY = optnoise.RandomizedResponse(epsilon=100, categories=["yes", "no"])


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pa.table])
def test_a_sorted_table_is_shuffled_row_by_row(kind):
    result = SURVEY.respond_table(kind(ROWS), column="smokes", keep="id")
    assert list(result) == ["id", "smokes"]
    assert sorted(zip(result["id"], result["smokes"], strict=True)) == list(
        enumerate(ROWS["smokes"])
    )
    assert abs(list(result["smokes"])[:1000].count("no") - 500) < 80  # 7 standard deviations.
    if kind is pd.DataFrame:
        assert list(result.index) == ROWS["id"]


@pytest.mark.parametrize("protocol", ["direct", "subset", "unary"])
def test_numbered_reports_can_still_be_estimated(protocol):
    survey = optnoise.RandomizedResponse(epsilon=1, categories=9, protocol=protocol)
    reports = survey.respond_table(pd.DataFrame({"a": [3] * 5000}), column="a")["a"]
    estimate = survey.estimate(list(reports), confidence=1 - 1e-9)[3]
    assert estimate.low < 1 < estimate.high


@pytest.mark.parametrize(("keep", "cause"), [("smokes", "true answers"), ("age", "no column")])
def test_a_bad_kept_column_is_refused(keep, cause):
    with pytest.raises(ValueError, match=cause):
        SURVEY.respond_table(ROWS, column="smokes", keep=[keep])
