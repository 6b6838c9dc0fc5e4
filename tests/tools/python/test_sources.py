"""One table gives the same exact totals wherever it lives."""

import datetime as dt
import io
import subprocess
import sys
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import optnoise
from optnoise._tables import Table

RNG = np.random.default_rng(1)
SIZE = 20_000  # More than one batch.
DAYS = [dt.date(2024, 1, day) for day in (1, 2, 3)]
ARROW = pa.table(
    {
        "name": [f"Zoë of the long name {i}" if i else None for i in RNG.integers(0, 900, SIZE)],
        "town": RNG.choice(["0102", "102", "Zürich", "unlisted"], SIZE),
        "day": pa.array(RNG.choice(DAYS, SIZE)),
        "age": RNG.integers(0, 90, SIZE),
        "pay": pa.array(RNG.integers(0, 40, SIZE) / 4, mask=RNG.random(SIZE) < 0.1),
    }
)
TOWNS = ["0102", "102", "Zürich"]
QUERY = optnoise.Query(
    epsilon=1,
    person="name",
    values={"town": TOWNS, "day": DAYS},
    where="age>=18",
    count=True,
    sum={"pay": (0, 10)},
    groups_per_person=9,
    rows_per_group=50,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    pq.write_table(ARROW, folder / "rows.parquet", row_group_size=7000)
    pq.write_table(ARROW, folder / "no_suffix")
    ARROW.to_pandas().to_csv(folder / "rows.csv", index=False)
    ARROW.to_pandas().to_csv(folder / "german.csv", index=False, sep=";", decimal=",")
    return folder


@pytest.fixture(scope="module")
def expected():
    rows = ARROW.to_pandas().dropna(subset="name").query("age >= 18 and town != 'unlisted'")
    return {
        f"{town},{day}": (group.name.nunique(), len(group), [Fraction(group.pay.sum())])
        for (town, day), group in rows.groupby(["town", "day"])
    }


class AnyStream:
    def __arrow_c_stream__(self, requested_schema=None):
        return ARROW.__arrow_c_stream__()


def categorical(frame):
    return frame.with_columns(pl.col("name", "town").cast(pl.Categorical))


SOURCES = {
    "lists": lambda _: ARROW.to_pydict(),
    "numpy": lambda _: {name: ARROW[name].to_numpy() for name in ARROW.column_names},
    "pandas": lambda _: ARROW.to_pandas(date_as_object=False),
    "pandas objects": lambda _: ARROW.to_pandas().astype(object),
    "pandas categories": lambda _: ARROW.to_pandas().astype(object).astype("category"),
    "pandas nullable": lambda _: ARROW.to_pandas().convert_dtypes(),
    "pandas arrow": lambda _: ARROW.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas pieces": lambda f: pd.read_csv(f / "rows.csv", chunksize=7000, dtype={"town": str}),
    "polars": lambda _: pl.from_arrow(ARROW),
    "polars categorical": lambda _: categorical(pl.from_arrow(ARROW)),
    "polars lazy": lambda f: categorical(pl.scan_parquet(f / "rows.parquet")),
    "duckdb": lambda f: duckdb.read_parquet(str(f / "rows.parquet")),
    "duckdb types": lambda f: duckdb.read_parquet(str(f / "rows.parquet")).project(
        "name, town::ENUM('0102', '102', 'Zürich', 'unlisted') AS town, day::TIMESTAMP AS day, "
        "age::HUGEINT AS age, pay::DECIMAL(9, 3) AS pay"
    ),
    "arrow": lambda _: ARROW,
    "arrow batches": lambda _: ARROW.to_batches(777),
    "arrow reader": lambda _: ARROW.to_reader(777),
    "arrow dataset": lambda f: ds.dataset(f / "rows.parquet"),
    "arrow scanner": lambda f: ds.dataset(f / "rows.parquet").scanner(),
    "any stream": lambda _: AnyStream(),
    "csv": lambda f: str(f / "rows.csv"),
    "german csv": lambda f: f / "german.csv",
    "parquet": lambda f: f / "rows.parquet",
    "parquet by content": lambda f: f / "no_suffix",
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_gives_the_same_totals(name, folder, expected):
    assert QUERY._read(Table(SOURCES[name](folder)))._insecure_totals() == expected
    bare_count = optnoise.Query(epsilon=1, row_is_person=True, count=True)
    assert bare_count.check(SOURCES[name](folder)).rows == SIZE
    with pytest.raises(ValueError, match="column named 'id'"):
        optnoise.release(SOURCES[name](folder), person="id", count=True, epsilon=1)


def test_the_command_gives_them_too(command, folder, expected):
    # It shows no true total, so its noise is made faint, under limits that nobody reaches.
    arguments = (
        f"--person name --group-by town,day --values town={','.join(TOWNS)} --where age>=18 "
        f"--values day={','.join(map(str, DAYS))}"
    )
    for index, figure in enumerate(
        ["--count --rows-per-person 40", "--sum pay --total-per-person pay=200"]
    ):
        text = command(
            "release", folder / "rows.csv", *f"{arguments} {figure} --epsilon 500".split()
        )
        figures = pd.read_csv(io.StringIO(text)).iloc[:, 2]
        true = [(rows, total)[index] for _, rows, (total,) in expected.values()]
        assert figures.tolist() == pytest.approx(true, abs=10 if index else 2)


def test_a_csv_path_takes_the_commands_options(tmp_path):
    (tmp_path / "rows.csv").write_text("pay;note\n1.500;a\n2,5;b\n")
    query = optnoise.Query(epsilon=1, row_is_person=True, sum={"pay": (0, 2000)})
    table = Table(tmp_path / "rows.csv", separator=";", decimal="comma", header_line=1)
    assert query._read(table)._insecure_totals()[""][2] == [1502.5]
    with pytest.raises(ValueError, match="rows.csv, line 2"):
        query.check(tmp_path / "rows.csv")
    for name in ("none.csv", "none.parquet"):
        with pytest.raises(ValueError, match=f"(?i){name}.*no such file"):
            query.check(tmp_path / name)


def failing_batches():
    yield pa.record_batch({"id": [1]})
    raise KeyError("secret")


@pytest.mark.parametrize(
    "make",
    [
        lambda: duckdb.sql("SELECT id::INT AS id FROM (VALUES ('1'), ('secret')) AS t(id)"),
        lambda: pl.LazyFrame({"id": ["1", "secret"]}).cast(pl.Int64),
        lambda: pa.RecordBatchReader.from_batches(pa.schema({"id": "int64"}), failing_batches()),
    ],
)
def test_an_engines_error_quotes_no_cell(make):
    with pytest.raises(ValueError, match="the engine that makes the table failed") as raised:
        optnoise.release(make(), person="id", count=True, epsilon=1)
    assert "secret" not in str(raised.value) and raised.value.__context__ is None


def test_a_used_stream_is_not_an_empty_table():
    reader = ARROW.to_reader()
    QUERY.check(reader)
    with pytest.raises(ValueError, match="only once"):
        QUERY.check(reader)


def test_numpy_alone_is_enough(folder):
    script = f"""
import sys
sys.modules.update(pandas=None, pyarrow=None, polars=None, duckdb=None)
import numpy as np, optnoise
query = optnoise.Query(epsilon=1, person="name", count=True)
assert query.check({str(folder / "rows.csv")!r}).people == 899
assert query.check({{"name": np.arange(5).astype("M8[D]")}}).people == 5
query.check({str(folder / "rows.parquet")!r})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.endswith("read through pyarrow: pip install pyarrow\n")
