"""On a real local Spark with two workers, and Arrow batches that split a person's rows."""

import io
import sys
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import optnoise
from optnoise._tables import Table

pytestmark = pytest.mark.spark

RNG = np.random.default_rng(1)
PEOPLE = np.repeat(np.arange(300), 3)
TABLE = pd.DataFrame(
    {
        "id": [("p{}", "P{}", " p{} ")[i % 3].format(person) for i, person in enumerate(PEOPLE)],
        "home.town": np.array(["x", "y", "z"])[PEOPLE % 3],
        "pay": RNG.integers(0, 40, len(PEOPLE)) / 4,
    }
).sample(frac=1, random_state=1)
OPTIONS = {
    "person": "id",
    "person_keys": "merged",
    "group_by": "home.town",
    "groups": ["x", "y", "z"],
    "count": True,
    "groups_per_person": 1,
    "sum": {"pay": (0, 10)},
}


@pytest.fixture(scope="module")
def spark():
    sql = pytest.importorskip("pyspark.sql")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {
            "spark.master": "local[2,2]",  # Two workers, and two attempts for each task.
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "4",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "16",
        }
        with sql.SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def on_spark(spark):
    import optnoise.spark

    return optnoise.spark


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(TABLE.values.tolist(), list(TABLE))


def test_spark_and_the_command_agree_before_noise(on_spark, frame, command, tmp_path):
    query = optnoise.Query(epsilon=1, rows_per_group=3, **OPTIONS)
    totals = on_spark._collect_totals(query, frame)._insecure_totals()
    assert totals == query._read(Table(TABLE))._insecure_totals()
    sums = TABLE.groupby("home.town").pay.sum()
    assert totals == {town: (100, 300, [Fraction(sums[town])]) for town in "xyz"}

    # The command shows no true total, so its noise is made far smaller than a step of the data.
    TABLE.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "towns.csv").write_text("home.town\nx\ny\nz\n")
    common = (
        "release rows.csv --person id --person-keys merged --group-by home.town --groups towns.csv"
    )
    for index, option in enumerate(["--count", "--sum pay=0:10"]):
        limits = "--groups-per-person 1 --rows-per-group 3"
        text = command(*f"{common} {limits} --epsilon 500 {option}".split())
        figures = pd.read_csv(io.StringIO(text)).iloc[:, 1]
        expected = [(rows, total)[index] for _, rows, (total,) in totals.values()]
        assert (round(figures * 4) / 4).tolist() == expected


def test_a_failed_task_counts_nobody_twice(on_spark, frame, tmp_path):
    def fail_once(query, rows):
        from pyspark import TaskContext

        from optnoise.spark import _add_up_partition

        task = TaskContext.get()
        (tmp_path / f"{task.partitionId()}.{task.attemptNumber()}").touch()
        yield from _add_up_partition(query, rows)
        if (task.partitionId(), task.attemptNumber()) == (1, 0):
            raise OSError("this task fails on purpose, after giving its totals")

    query = optnoise.Query(epsilon=1, rows_per_group=1, **OPTIONS)
    totals = on_spark._collect_totals(query, frame, add_up=fail_once)._insecure_totals()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0.0", "1.0", "1.1", "2.0", "3.0"]
    # Each person has three spellings and three rows, of which one may count.
    assert [total[:2] for total in totals.values()] == [(100, 100)] * 3


def test_noise_is_drawn_and_charged_once(on_spark, frame, tmp_path):
    ledger = optnoise.Ledger.create(tmp_path / "budget.db", epsilon=1)
    released = on_spark.release(frame, share=1, ledger=ledger, rows_per_group=1, **OPTIONS)
    assert released.attrs["limits"] == {}
    rows = released.collect()
    assert released.collect() == rows
    assert [row["home.town"] for row in rows] == ["x", "y", "z"]
    assert [row["count"] for row in rows] == pytest.approx([100] * 3, abs=60)
    assert len(ledger.read().entries) == 1
    with pytest.raises(optnoise.BudgetExceededError):
        on_spark.release(frame, epsilon=1, ledger=ledger, **OPTIONS)


def test_bad_rows_are_a_value_error(on_spark, spark):
    rows = spark.range(1).selectExpr("string(unhex('34373131FF')) AS id")
    with pytest.raises(ValueError, match="not UTF-8") as raised:
        on_spark.release(rows, person="id", count=True, epsilon=1, partitions=1)
    assert "4711" not in str(raised.value)
    with pytest.raises(ValueError, match="no column named 'name'"):
        on_spark.release(rows, person="name", count=True, epsilon=1)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("array(id)", "single values"),
        ("struct(id)", "single values"),
        ("map(id, id)", "single values"),
        ("float(id + 16777216)", r"2\^24"),
    ],
)
def test_unsafe_keys_are_a_value_error(on_spark, spark, key, message):
    rows = spark.range(2, numPartitions=1).selectExpr(f"{key} AS key")
    with pytest.raises(ValueError, match=message):
        on_spark.release(rows, person="key", count=True, epsilon=1, partitions=1)


def test_a_bare_count_and_an_empty_table(on_spark, spark):
    rows = spark.range(50)
    for table, who, count in (
        (rows, {"row_is_person": True}, 50),
        (rows.limit(0), {"person": "id", "rows_per_group": 1}, 0),
    ):
        (row,) = on_spark.release(table, count=True, epsilon=500, **who).collect()
        assert row["count"] == pytest.approx(count, abs=0.3)


def test_a_check_over_partitions_is_that_of_the_whole_table(on_spark, spark):
    rows = spark.range(200).selectExpr("nullif(id % 50, 7) AS id", "id % 3 AS a", "id AS b")
    options = {
        "epsilon": 1,
        "person": "id",
        "count": True,
        "values": {"a": [0]},
        "bins": {"b": [0, 50, 150]},
        "where": "b!=3",
        "check": True,
    }
    reading = on_spark.release(rows, partitions=2, **options)
    assert reading == optnoise.release(rows.toPandas(), **options)
    assert (reading.without_person, reading.filtered, len(reading.notices)) == (4, 1, 2)


def test_partitions_set_to_auto(on_spark):
    for setting, partitions in (("auto", 200), ("12", 12)):
        session = SimpleNamespace(conf={"spark.sql.shuffle.partitions": setting})
        assert on_spark._shuffle_partitions(session) == partitions


def test_publish_bounds_each_person_once_and_its_tables_add_up(spark):
    from optnoise.spark import publish

    plan = {
        "epsilon": 500,
        "person": "id",
        "person_keys": "merged",
        "rows_per_person": 2,
        "columns": {"home.town": {"values": ["x", "y", "z"]}},
        "tables": [
            {"name": "towns", "group_by": ["home.town"], "count": True, "people": True},
            {"name": "all", "count": True},
        ],
    }
    tables = publish(spark.createDataFrame(TABLE), plan)
    towns, (whole,) = tables["towns"].collect(), tables["all"].collect()
    assert [row["count"] for row in towns] == pytest.approx([200] * 3, abs=1)
    assert [row["people"] for row in towns] == pytest.approx([100] * 3, abs=2)
    assert whole["count"] == pytest.approx(sum(row["count"] for row in towns))
