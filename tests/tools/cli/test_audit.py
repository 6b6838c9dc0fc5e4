"""All samples are synthetic, and files are seeded. An audit of our own noise is not, but each limit
is over 6.5 standard errors from its bound, so a false alarm has a chance below 1e-9."""

import math
import random

import pytest


def laplace(rng, scale=1.0):
    return rng.choice([-1, 1]) * rng.expovariate(1 / scale)


def staircase(rng, gamma=0.4):
    """At epsilon 1 and sensitivity 1."""
    outer = rng.random() * (gamma + (1 - gamma) / math.e) > gamma
    place = rng.uniform(gamma, 1) if outer else rng.uniform(0, gamma)
    return rng.choice([-1, 1]) * (int(rng.expovariate(1)) + place)


def table(draw, count, header="a,b"):
    rng = random.Random(1)
    return "\n".join([header, *(",".join(map(repr, draw(rng))) for _ in range(count))]) + "\n"


def rounded(scale):
    return lambda rng: (
        round(laplace(rng, scale), 4),
        round(1 + laplace(rng, scale), 4),
    )


def bounds_by_kind(report):
    return {row["kind"]: row["epsilon_lower_bound"] for row in report["rows"]}


def test_ten_million_draws_come_close_to_our_epsilon(optnoise):
    report = optnoise.json("audit", "--mechanism", "staircase", "--epsilon", 1)
    assert report["passed"] is True
    assert report["draws"] == 10**7
    assert 0.95 < report["epsilon_lower_bound"] <= 1


@pytest.mark.parametrize(
    "options",
    [
        "--integer --sensitivity 3",
        "--mechanism gaussian --delta 1e-3",
        "--l1 1 --dimension 2",
        "--l2 3 --integer --dimension 3",
        "--values-per-person 2 --releases 2",
    ],
)
def test_the_noise_options_lead_to_real_neighbours(optnoise, options):
    report = optnoise.json("audit", "--epsilon", 3, "--count", "3e4", *options.split(), status=None)
    assert 1 < report["epsilon_lower_bound"] < 3.2
    assert report["passed"] == (report["epsilon_lower_bound"] <= 3)


def test_a_sum_in_doubles_fails_by_its_low_bits(optnoise):
    draws = table(lambda rng: (0 + laplace(rng), 1 + laplace(rng)), 10_000)
    report = optnoise.json("audit", "--input", "-", "--epsilon", 1, stdin=draws, status=1)
    assert report["passed"] is False
    assert bounds_by_kind(report)["low-bits"] > 3
    assert bounds_by_kind(report)["threshold"] <= 1


def test_the_last_bit_of_a_double_survives_the_file(optnoise):
    draws = table(lambda _: (0.1, math.nextafter(0.1, 1)), 1000)
    report = optnoise.json("audit", "--input", "-", "--epsilon", 1, stdin=draws, status=1)
    assert bounds_by_kind(report)["low-bits"] == report["epsilon_ceiling"]


@pytest.mark.parametrize(("scale", "status"), [(1, 0), (0.9, 1)])
def test_laplace_noise_a_tenth_too_small_fails(optnoise, scale, status):
    draws = optnoise.write("draws.csv", table(rounded(scale), 100_000))
    done = optnoise("audit", "--input", draws, "--epsilon", 1, status=status)
    assert "epsilon" in done.stdout
    assert ("claim of epsilon 1 is false" in done.stderr) == (status == 1)


def test_independent_staircase_noise_fails_under_an_l1_sensitivity(optnoise):
    draws = table(
        lambda rng: [round(x + staircase(rng), 4) for x in (0, 0, 0.5, 0.5)],
        30_000,
        "a1,a2,b1,b2",
    )
    options = ["--input", "-", "--epsilon", 1, "--dimension", 2]
    report = optnoise.json("audit", *options, stdin=draws, status=1)
    assert 1.3 < bounds_by_kind(report)["likelihood-ratio"] <= 2


def test_delta_excuses_a_rare_leak(optnoise):
    options = ["audit", "--epsilon", 1, "--input", "-"]
    draws = table(lambda rng: (0, int(rng.random() < 0.05)), 10_000)
    optnoise(*options, stdin=draws, status=1)
    optnoise(*options, "--delta", 0.05, stdin=draws)


def test_too_few_draws_to_fail_are_pointed_out(optnoise):
    assert "says nothing" in optnoise("audit", "--epsilon", 10, "--count", 1000).stderr


@pytest.mark.parametrize(
    ("options", "draws", "cause"),
    [
        ("--input -", "a,b\n1,2\n", "at least 100 draws"),
        ("--input -", "a,c\n1,2\n", "no column named 'b'"),
        ("--input -", "a,b\n1,\n", "line 2, column 'b'"),
        ("--input -", "a,b\ninf,1\n", "infinite"),
        ("--input - --dimension 2", "a,b\n1,2\n", "no column named 'a1'"),
        ("--input - --count 500", "", "--count"),
        ("--input absent.csv", "", "absent.csv"),
        ("--count 5", "", "--count"),
        ("--count 1e12", "", "100000000 draws"),
        ("--releases 1e6", "", "at most 1000 values"),
    ],
)
def test_bad_input_is_named(optnoise, options, draws, cause):
    assert cause in optnoise.error("audit", "--epsilon", 1, *options.split(), stdin=draws)
