"""optimize, compare and sample. Statistical checks have false-alarm rates under 1e-9."""

import math
import re
import shlex
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[3] / "tools/examples/synthetic-payroll.csv"


@pytest.mark.parametrize("command", ["add", "optimize", "compare", "sample"])
def test_the_examples_in_the_help_run(optnoise, command):
    shutil.copy(EXAMPLE, optnoise.folder / "payroll.csv")
    text = optnoise(command, "--help").stdout.replace("\\\n", "")
    examples = re.findall(r"^  optnoise (.*)", text, re.MULTILINE)
    assert examples
    for example in examples:
        assert optnoise(*shlex.split(example)).stdout


def test_usage_errors_exit_with_2(optnoise):
    assert "optimize" in optnoise.error()
    assert "optimise" in optnoise.error("optimise")
    assert "--epsilon" in optnoise.error("optimize", "--epsilon", 1, "--epsilon", 2)


@pytest.mark.parametrize(
    ("epsilon", "loss", "gamma", "expected"),
    [
        (1, "absolute", 0.3775406688, 0.9595173757),
        (10, "squared", 0.02827077933, 0.000847210177),
        (4, "huber:0.25", 0.1653850974, 0.01827488825),
        (4, "quantile:0.95", 0.3544898469, 0.3544898469),
        (1, "table:loss.csv", 0.3775406688, 2 * 0.9595173757),
    ],
)
def test_optimize_finds_the_best_staircase(optnoise, epsilon, loss, gamma, expected):
    optnoise.write("loss.csv", "Loss;Error\n0;0\n1;0,5\n")
    plan = optnoise.json("optimize", "--epsilon", epsilon, "--loss", loss)
    assert plan["mechanism"] == "staircase"
    assert plan["gamma"] == pytest.approx(gamma, rel=1e-6)
    assert plan["expected_loss"] == pytest.approx(expected, rel=1e-6)


def test_optimize_reports_laplace_in_both_forms(optnoise):
    arguments = ["optimize", "--epsilon", "1/2", "--mechanism", "Laplace"]
    expected = {"scale": 2, "variance": 8, "mean_absolute_error": 2, "error_95": 2 * math.log(20)}
    plan = optnoise.json(*arguments)
    lines = dict(line.split(maxsplit=1) for line in optnoise(*arguments).stdout.splitlines())
    for key, value in expected.items():
        assert plan[key] == pytest.approx(value, rel=1e-5)
        assert float(lines[key]) == pytest.approx(plan[key], rel=1e-9)


def test_optimize_says_whether_its_choice_is_proven_optimal(optnoise):
    assert optnoise.json("optimize", "--epsilon", 4)["proven_optimal"]
    assert "Not proven" in optnoise("optimize", "--epsilon", 4, "--releases", 2).stdout


def test_compare_at_equal_power(optnoise):
    options = ["compare", "--epsilon", 4, "--false-alarm", 0.02]
    powers = {row["mechanism"]: row["attacker_power"] for row in optnoise.json(*options)["rows"]}
    assert powers["laplace"] == pytest.approx(1 - math.exp(-4) / 0.08, abs=1e-3)
    assert powers["staircase"] > 0.95
    for row in optnoise.json(*options, "--equal-power")["rows"]:
        assert row["attacker_power"] == pytest.approx(powers["laplace"], abs=1e-3)


def test_the_manual_lists_every_command(optnoise):
    listed = optnoise("--help").stdout.split("Commands:")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\w+) ", listed, re.MULTILINE)
    table = (EXAMPLE.parents[2] / "docs/cli.md").read_text().split("## Conventions")[0]
    assert "optimize" in commands
    assert [name for name in commands if f"`{name}`" not in table] == []


def test_parsing_rounds_toward_more_noise(optnoise):
    # The nearest double is above 0.1 and below 0.3.
    plan = optnoise.json("optimize", "--epsilon", 0.1, "--delta", 0.1, "--mechanism", "gaussian")
    assert Fraction(plan["epsilon"]) < Fraction(1, 10) > Fraction(plan["delta"])
    plan = optnoise.json("optimize", "--epsilon", 1, "--sensitivity", 0.3, "--mechanism", "laplace")
    assert Fraction(plan["scale"]) > Fraction(3, 10)


def test_target_loss_gives_the_least_epsilon(optnoise):
    plan = optnoise.json("optimize", "--target-loss", 0.5, "--mechanism", "laplace")
    assert plan["epsilon"] == pytest.approx(2, rel=1e-8) and plan["expected_loss"] <= 0.5


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *[("epsilon", value) for value in ["nan", "inf", "0", "-1", "501", "1,5", ""]],
        *[("sensitivity", value) for value in ["0", "1e101", "1e999"]],
        *[("dimension", value) for value in ["0", "1.5", "1e30"]],
        ("delta", "1"),
        ("gamma", "2"),
        ("loss", "cubic"),
        ("mechanism", "uniform"),
        ("target-loss", "1"),
    ],
)
def test_bad_parameters_are_named(optnoise, option, value):
    options = {"--epsilon": "1", f"--{option}": value}
    assert option in optnoise.error(
        "optimize", *[word for pair in options.items() for word in pair]
    )


def test_compare_says_what_it_leaves_out(optnoise):
    report = optnoise.json("compare", "--epsilon", "1,10")
    rows = {(row["epsilon"], row["mechanism"]): row for row in report["rows"]}
    assert (1, "gaussian") not in rows
    assert rows[10, "staircase"]["best"] and not rows[10, "laplace"]["best"]
    assert rows[10, "staircase"]["gain"] == pytest.approx(0.02 / 0.000847210177)
    reasons = {row["mechanism"]: row["reason"] for row in report["left_out"]}
    assert "delta" in reasons["gaussian"]
    assert reasons["gaussian"] in optnoise("compare", "--epsilon", 1).stdout


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--epsilon 1", "staircase barely helps"),
        ("--epsilon 10", "23.6 times lower"),
        ("--epsilon 4 --integer", "use geometric"),
        ("--epsilon 1 --delta 1e-6 --dimension 2000 --l2 1", "Gaussian wins"),
        ("--epsilon 1 --delta 1e-6 --l2 1", "Laplace cannot serve"),
    ],
)
def test_compare_recommends(optnoise, options, advice):
    assert advice in optnoise("compare", *options.split()).stdout


@pytest.mark.parametrize(
    "options",
    [
        "--epsilon 1 --delta 0.01",
        "--epsilon 2 --dimension 3 --values-per-person 3 --loss quantile:0.9",
        "--epsilon 1 --integer --sensitivity 50 --loss absolute",
    ],
)
def test_trials_confirm_each_prediction(optnoise, options):
    rows = optnoise.json("compare", *options.split(), "--trials", "1e6")["rows"]
    assert len(rows) >= 2
    for row in rows:
        assert row["measured_variance"] != row["variance"]
        for key in ["expected_loss", "variance", "mean_absolute_error", "error_95"]:
            assert row[f"measured_{key}"] == pytest.approx(row[key], rel=0.03)


@pytest.mark.parametrize("value", ["-500", "500.1"])
@pytest.mark.parametrize(("count", "dimension"), [(70_000, None), (30_000, 3), (2, 70_000)])
def test_sample_prints_a_line_for_each_release(optnoise, count, dimension, value):
    options = ["--dimension", dimension] if dimension else []
    done = optnoise("sample", "--epsilon", 1, "--count", count, "--value", value, *options)
    lines = [line.split(",") for line in done.stdout.splitlines()]
    assert len(lines) == count and {len(line) for line in lines} == {dimension or 1}
    errors = [abs(float(cell) - float(value)) for line in lines for cell in line]
    planned = optnoise.json("optimize", "--epsilon", 1, *options)["mean_absolute_error"]
    assert sum(errors) / len(errors) == pytest.approx(planned, rel=0.05)


def test_integer_samples_need_a_whole_value(optnoise):
    assert "--value" in optnoise.error("sample", "--epsilon", 1, "--integer", "--value", 0.5)
    assert abs(int(optnoise("sample", "--epsilon", 1, "--integer", "--value", 99).stdout) - 99) < 40


def test_only_adds_shares_noise_and_says_so(optnoise):
    counts = ["--epsilon", 1, "--sensitivity", 1, "--values-per-person", 50]
    plain = optnoise.json("optimize", *counts, "--dimension", 50)
    shared = optnoise.json("optimize", *counts, "--dimension", 50, "--only-adds")
    assert "shared_variance" not in plain
    assert shared["variance"] == pytest.approx(319.9, rel=1e-3)
    assert 30 < shared["shared_variance"] < 45
    optnoise.write("counts.csv", "n\n" + "".join(f"{1000 + i * i}\n" for i in range(50)))
    done = optnoise("add", "counts.csv", "--column", "n", *counts, "--only-adds", "--integer")
    assert "shared-cube" in done.stderr
    assert len([int(line) for line in done.stdout.split()[1:]]) == 50
