"""leakage and funnel, on synthetic tables, against SciPy's integrals and linear programs."""

import itertools
import math

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

PAD = "s,r,z,w\n" + "".join(f"{s},{r},{s ^ r},1\n" for s in (0, 1) for r in (0, 1))
FUNNEL = ["funnel", "-", "--secret", "s", "--data", "x", "--useful", "y", "--weight", "w"]


def entropy(masses, axis=None):
    return special.entr(masses).sum(axis=axis) / math.log(2)


def information(joint):
    return entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint)


def test_flipped_bit_as_a_table_and_as_an_event(optnoise):
    table = "s,z,w\n0,0,3\n0,1,1\n1,0,1\n1,1,3\n"
    columns = ["--secret", "s", "--observed", "z", "--weight", "w"]
    for result in (
        optnoise.json("leakage", "-", *columns, stdin=table),
        optnoise.json("leakage", "--event", f"response:epsilon={math.log(3)},categories=2"),
    ):
        assert result["mutual_information"] == pytest.approx(0.18872187554086717, abs=1e-14)
        assert result["best_guess_success"] == pytest.approx(0.75)
        assert result["fano_error"] == pytest.approx(0.25)
        assert (result["private"], result["estimate"]) == (False, False)


def test_one_time_pad(optnoise):
    def leakage(*options):
        return optnoise.json("leakage", "-", "--weight", "w", *options, stdin=PAD)

    assert leakage("--secret", "s", "--observed", "z")["mutual_information"] == 0
    assert leakage("--secret", "s", "--observed", "z", "--known", "r")["mutual_information"] == 1
    assert leakage("--secret", "s", "--observed", "r,z")["steps"] == [0, 1]
    assert leakage("--secret", "s,r", "--observed", "z")["remaining_entropy"] == 1


def test_rows_without_weights_are_labelled_an_estimate(optnoise):
    command = ["leakage", "-", "--secret", "s", "--observed", "z"]
    table = "s,z\n" + "0,0\n0,1\n1,0\n1,1\n" * 250
    result = optnoise.json(*command, stdin=table)
    assert result["estimate"]
    assert result["mutual_information_bias"] == pytest.approx(1 / (2000 * math.log(2)), rel=0.01)
    unseen = entropy(np.array([0.003, 0.997]))  # A third secret this rare is often missed.
    assert result["mutual_information_low"] == 0 < result["mutual_information_high"] - unseen < 0.01
    assert "not private" in optnoise(*command, stdin=table).stdout


def test_letter_case_is_ignored_aloud_or_matched(optnoise):
    command = ["leakage", "-", "--secret", "s", "--observed", "z"]
    table = "s,z\n0,Aa\n1,AA\n"
    assert "--match-case" in optnoise(*command, stdin=table).stderr
    assert optnoise.json(*command, stdin=table)["mutual_information"] == 0
    assert optnoise.json(*command, "--match-case", stdin=table)["mutual_information"] == 1


def test_two_encodings_of_an_accent_are_one_value(optnoise):
    command = ["leakage", "-", "--secret", "s", "--observed", "\u017dena"]
    table = "s,z\u030cena\n0,Jos\u00e9\n1,Jose\u0301\n"
    for options in ([], ["--match-case"]):
        assert optnoise.json(*command, *options, stdin=table)["mutual_information"] == 0


@pytest.mark.parametrize(("scale", "count"), [(1e3, 10**6), (1e4, 10**9), (3e4, 2**29 - 1)])
def test_pooled_repeats_state_their_accuracy(optnoise, scale, count):
    pooled = optnoise.json(
        "leakage", "--event", f"staircase:epsilon={1 / scale},gamma=0.5,count={count}"
    )
    # So many weak releases add up to a Gaussian one.
    limit = optnoise.json("leakage", "--event", f"gaussian:sigma={scale},count={count}")
    assert pooled["mutual_information_is_lower_bound"]
    shortfall = limit["mutual_information"] - pooled["mutual_information"]
    assert 0 < shortfall < pooled["mutual_information_accuracy"] <= 1e-4
    assert "mutual_information_accuracy" not in limit


def test_a_row_of_totals_is_refused_and_empty_cells_are_noted(optnoise):
    command = ["leakage", "-", "--secret", "s", "--observed", "z", "--weight", "w"]
    assert "total" in optnoise.error(*command, stdin=PAD + "Total,,,4\n")
    assert "Empty cells of 'z'" in optnoise(*command, stdin=PAD + "1,1,,3\n").stderr
    assert optnoise(*command, stdin=PAD + "1,1,0,4\n").stderr == ""


@pytest.mark.parametrize(
    ("event", "noise", "rate"),
    [
        ("laplace:scale=0.5", stats.laplace(scale=0.5), 1),
        ("gaussian:sigma=2", stats.norm(scale=2), 1),
        ("gaussian:sigma=2,count=16", stats.norm(scale=0.5), 1),
        ("gaussian:sigma=0.5,sample=0.2", stats.norm(scale=0.5), 0.2),
    ],
)
def test_events_match_the_integral(optnoise, event, noise, rate):
    def remaining(z):
        joint = np.array([0.7, 0.3 * (1 - rate)]) * noise.pdf(z) + [
            0,
            0.3 * rate * noise.pdf(z - 1),
        ]
        return entropy(joint) - entropy(joint.sum())

    expected = integrate.quad(remaining, -18, 19, points=[0, 1], epsabs=1e-11, limit=200)[0]
    result = optnoise.json("leakage", "--event", event, "--prior", "0.7,0.3")
    assert result["remaining_entropy"] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("epsilon", "count"), [(1, 3), (0.1, 100), (0.003, 100_000)])
def test_repeats_of_a_half_staircase_leak_as_repeated_responses_do(optnoise, epsilon, count):
    results = [
        optnoise.json("leakage", "--event", f"{name},epsilon={epsilon},count={count}")
        for name in ("staircase:gamma=0.5", "response:categories=2")
    ]
    for key in ("mutual_information", "best_guess_success"):
        assert results[0][key] == pytest.approx(results[1][key], abs=2e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--event", "laplace:scale=1", "--prior", "0.5,0.4"], "sum to 1"),
        (["--event", "laplace:scale=1", "--prior", "1.5,-0.5"], "negative"),
        (["--event", "response:epsilon=1,categories=3", "--prior", "1/2,1/2"], "3 values"),
        (["--event", "gdp:mu=1"], "gdp"),
        (["--event", "dp:epsilon=1,delta=0"], "dp"),
        (["-", "--event", "laplace:scale=1"], "no table"),
        (["-", "--secret", "s"], "--observed"),
        (["-", "--secret", "s", "--observed", "q"], "'q'"),
        (["-", "--secret", "s", "--observed", "z", "--weight", "w"], "negative"),
    ],
)
def test_bad_input_is_named(optnoise, options, cause):
    assert cause in optnoise.error("leakage", *options, stdin="s,z,w\n0,0,1\n1,1,-1\n")


def test_funnel_keeps_an_independent_bit_for_free(optnoise):
    command = ["funnel", "-", "--secret", "s", "--data", "s,r", "--useful", "r", "--keep-bits"]
    result = optnoise.json(*command, 1, stdin=PAD)
    assert (result["leaked_bits"], result["useful_bits"]) == (0, 1)
    assert result["channel"] == {"0,0": [1, 0], "0,1": [0, 1], "1,0": [1, 0], "1,1": [0, 1]}
    assert (result["private"], result["optimality"]) == (False, "best found")
    assert "I(X;Y) = 1" in optnoise.error(*command, 1.01, stdin=PAD)


def test_funnel_curve_of_the_secret_itself_is_the_diagonal(optnoise):
    curve = optnoise.json(*FUNNEL, "--curve", 5, stdin="s,x,y,w\n0,0,0,1\n1,1,1,1\n")["curve"]
    assert [row["useful_bits"] for row in curve] == [0, 0.25, 0.5, 0.75, 1]
    assert [row["leaked_bits"] for row in curve] == pytest.approx([0, 0.25, 0.5, 0.75, 1])


def least_leakage_on_a_grid(joint, bits, steps=24):
    """A channel is a mixture of posteriors over X, so on a grid of them the funnel is linear."""
    size = joint.shape[1]
    bars = np.array(list(itertools.combinations(range(steps + size - 1), size - 1)))
    posteriors = (np.diff(bars, prepend=-1, append=steps + size - 1) - 1) / steps
    data = joint.sum((0, 2))
    secret, useful = (
        entropy(pair.sum(0)) - entropy(posteriors @ (pair / data[:, None]), axis=1)
        for pair in (joint.sum(2).T, joint.sum(0))
    )
    return optimize.linprog(secret, [-useful], [-bits], posteriors.T, data).fun


@pytest.mark.parametrize("seed", range(6))
def test_funnel_is_no_worse_than_a_global_search(optnoise, seed):
    joint = np.random.default_rng(seed).dirichlet([0.5] * 36).reshape(3, 4, 3)
    table = "s,x,y,w\n" + "".join(f"{s},{x},{y},{w}\n" for (s, x, y), w in np.ndenumerate(joint))
    bits = information(joint.sum(0)) * (seed + 1) / 7
    result = optnoise.json(*FUNNEL, "--keep-bits", bits, stdin=table)
    channel = np.array([result["channel"][str(x)] for x in range(4)])
    assert information(joint.sum(2) @ channel) == pytest.approx(result["leaked_bits"], abs=1e-12)
    assert information(joint.sum(0).T @ channel) == pytest.approx(result["useful_bits"], abs=1e-12)
    assert result["useful_bits"] >= bits
    assert result["leaked_bits"] <= least_leakage_on_a_grid(joint, bits) + 1e-7
