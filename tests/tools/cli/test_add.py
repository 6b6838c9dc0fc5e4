"""Statistical checks here allow 7 standard errors or more: under 1e-9 false alarms each."""

import os
import statistics
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[3] / "tools/examples/synthetic-payroll.csv"
ONE_VALUE = ["--epsilon", 1, "--sensitivity", 1, "--values-per-person", 1]


def add(*options):
    return ["add", "-", "--column", "x", *options]


def noisy(optnoise, cell, count, *options):
    return [row["x"] for row in optnoise.rows(*add(*options), stdin="x\n" + f"{cell}\n" * count)]


def test_writes_only_the_named_columns_in_the_files_order(optnoise):
    done = optnoise("add", EXAMPLE, "--column", "payroll", "--keep", "department", *ONE_VALUE)
    written = [line.split(",") for line in done.stdout.splitlines()]
    given = [line.split(",") for line in EXAMPLE.read_text().splitlines()]
    assert written[0] == ["department", "payroll"]
    assert [row[0] for row in written] == [row[0] for row in given]
    for (_, value), (_, _, truth) in zip(written[1:], given[1:], strict=True):
        assert abs(float(value) - float(truth)) < 40
    assert [row[1] for row in written[1:]] != [row[2] for row in given[1:]]
    assert "8 values" in done.stderr


@pytest.mark.parametrize("count", [60_000, 200_000])
@pytest.mark.parametrize("cell", ["7", "0.1"])
def test_noise_has_the_planned_variance_on_one_grid(optnoise, count, cell):
    options = [*ONE_VALUE, "--mechanism", "plain-staircase"]
    texts = noisy(optnoise, cell, count, *options)
    values = [float(text) for text in texts]
    grid = optnoise.json("optimize", *options)["grid"]
    assert len(values) == count
    assert statistics.fmean(values) == pytest.approx(float(cell), abs=0.05)
    assert statistics.fmean((v - float(cell)) ** 2 for v in values) == pytest.approx(
        1.918, rel=0.08
    )
    assert all(value % grid == 0 for value in values)
    assert all(text == repr(float(text)).removesuffix(".0") for text in texts)
    assert len(set(texts)) > 0.9 * count  # No batch repeats another's noise.


@pytest.mark.parametrize("count", [2_000, 70_000])
def test_cells_reach_the_sampler_unrounded(optnoise, count):
    # This lies halfway between two doubles. Rounding it first would always give the lower one.
    options = ["--epsilon", 1, "--sensitivity", 0.001, "--values-per-person", 1]
    values = [float(text) for text in noisy(optnoise, 2**53 + 1, count, *options)]
    assert set(values) == {2**53, 2**53 + 2}
    assert values.count(2**53) / count == pytest.approx(0.5, abs=0.08)


def test_integers_never_pass_through_a_double(optnoise):
    value = 2**60 + 128
    texts = noisy(optnoise, value, 70_000, *ONE_VALUE, "--integer")
    assert texts.count(str(value)) / len(texts) == pytest.approx(0.462, abs=0.015)
    assert all(int(text) > 0 for text in noisy(optnoise, 2**63 - 1, 200, *ONE_VALUE, "--integer"))
    assert abs(int(noisy(optnoise, "1.0e+05", 1, *ONE_VALUE, "--integer")[0]) - 10**5) < 40


@pytest.mark.parametrize("cell", ["2.5", "1e-1", str(2**63)])
def test_integer_refuses_other_numbers(optnoise, cell):
    assert "line 3" in optnoise.error(*add(*ONE_VALUE, "--integer"), stdin=f"x\n1\n{cell}\n")


def test_dimension_is_rows_times_columns(optnoise):
    arguments = add("--column", "y", "--epsilon", 1, "--sensitivity", 1, "--values-per-person", 4)
    table = "x,y\n1,2\n3,4\n"
    assert "joint-staircase noise to 4 values" in optnoise(*arguments, stdin=table).stderr
    optnoise(*arguments, "--dimension", 4, stdin=table)
    assert "4 values" in optnoise.error(*arguments, "--dimension", 2, stdin=table)


def test_laplace_under_l2_uses_the_true_dimension(optnoise):
    texts = noisy(optnoise, 0, 250_000, "--epsilon", 1, "--l2", 1, "--mechanism", "laplace")
    assert statistics.fmean(abs(float(text)) for text in texts) == pytest.approx(500, rel=0.02)


def test_a_table_without_rows_gives_its_header(optnoise):
    assert optnoise(*add(*ONE_VALUE), stdin="x\n").stdout == "x\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (ONE_VALUE[2:], "--epsilon"),
        (ONE_VALUE[:2], "--sensitivity"),
        (ONE_VALUE[:4], "--values-per-person"),
        ([*ONE_VALUE, "--l1", 1], "one sensitivity"),
        ([*ONE_VALUE, "--keep", "X"], "without noise"),
        ([*ONE_VALUE, "--column", " x"], "twice"),
    ],
)
def test_unsafe_options_are_refused(optnoise, options, cause):
    assert cause in optnoise.error(*add(*options), stdin="x\n1\n")


def test_a_total_row_contradicts_one_value_a_person(optnoise):
    table = "k,x\na,1\nb,2\nTotal,3\n"
    assert "line 4" in optnoise.error(*add(*ONE_VALUE, "--keep", "k"), stdin=table)
    optnoise(*add(*ONE_VALUE[:-1], 2, "--keep", "k"), stdin=table)


@pytest.mark.parametrize("label", ["All", "SUM:", "Total (2024)", "\u0418\u0442\u043e\u0433\u043e"])
def test_a_total_is_found_anywhere_and_in_a_column_that_is_not_kept(optnoise, label):
    table = f"k,x\na,1\n{label},9\nb,2\n"
    assert "line 3" in optnoise.error(*add("--epsilon", 1, "--l1", 1), stdin=table)


@pytest.mark.parametrize(("rows", "line"), [(",3\na,1\nb,2", 2), ("a,0.1\nb,0.2\nc,0.3", 4)])
def test_a_row_that_only_adds_up_gets_a_notice(optnoise, rows, line):
    assert f"line {line}: the row equals" in optnoise(*add(*ONE_VALUE), stdin="k,x\n" + rows).stderr
    assert "equals" not in optnoise(*add(*ONE_VALUE), stdin=f"k,x\n{rows}\nd,7").stderr


@pytest.mark.parametrize("table", ["x\n1\n\n5\n", "k,x\na,1\n,\nb,5\n"])
def test_an_empty_row_may_not_shift_results_without_labels(optnoise, table):
    assert "line 3: the row is empty" in optnoise.error(*add(*ONE_VALUE), stdin=table)
    assert len(optnoise.rows(*add(*ONE_VALUE), stdin="k,x\na,1\nb,5\n,\n\n")) == 2


def test_a_late_error_releases_nothing(optnoise):
    table = "x\n" + "123456\n" * 1_000_000 + "oops\n"
    assert "line 1000002" in optnoise.error(*add(*ONE_VALUE), stdin=table)
    old = optnoise.write("out.csv", "old")
    optnoise.error(*add(*ONE_VALUE, "-o", old), stdin=table)
    assert old.read_text() == "old"
    assert os.listdir(optnoise.folder) == ["out.csv"]


def test_large_tables_keep_their_order(optnoise):
    count = 800_000  # Past what the spools hold in memory.
    table = "k,x\n" + "".join(f"row{i},{i}00\n" for i in range(count))
    lines = optnoise(*add(*ONE_VALUE, "--keep", "k", "--integer"), stdin=table).stdout.split()[1:]
    assert len(lines) == count
    for i, line in enumerate(lines):
        key, value = line.split(",")
        assert key == f"row{i}" and abs(int(value) - 100 * i) < 50
