"""Noise for arrays and for single values, where one person moves one value by 1."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import opendp.prelude as dp
from diffprivlib import mechanisms as diffprivlib
from pydp.algorithms import numerical_mechanisms as pydp

import optnoise
from measuring import Table, mean_with_error, timed

AddNoise = Callable[[Any], Any]
ARRAY = 1_000_000
CALLS = 200_000
SLOW = 30_000  # For peers whose time is linear in n, and too long at the full size.
DELTA = 1e-6
RNG = np.random.default_rng(1)


def ours(family: str, epsilon: float, **options: Any) -> AddNoise:
    mechanism = optnoise.Mechanism(
        family, epsilon=epsilon, sensitivity=1, values_per_person=1, **options
    )
    return mechanism.add_noise


def one_by_one(add_noise: AddNoise) -> AddNoise:
    """For peers that take no array."""
    return lambda values: list(map(add_noise, values.tolist()))


def opendp_on_arrays(make: Any, metric: Any, scale: float, kind: type = float) -> AddNoise:
    atoms = dp.atom_domain(T=float, nan=False) if kind is float else dp.atom_domain(T=int)
    measurement = make(dp.vector_domain(atoms), metric(T=kind), scale)
    return lambda values: measurement(values.tolist())


def measure(
    title: str, values: Any, contenders: list[tuple[str, int, AddNoise]], unit: str = "a value"
) -> None:
    table = Table(title, unit, "mean squared error")
    for name, n, add_noise in contenders:
        seconds, noisy = timed(partial(add_noise, values[:n]))
        table.add(name, n, seconds / n, mean_with_error((np.asarray(noisy) - values[:n]) ** 2))


def pure_arrays(values: Any, epsilon: float) -> None:
    scale = 1 / epsilon
    laplace = diffprivlib.Laplace(epsilon=epsilon, sensitivity=1)
    staircase = diffprivlib.Staircase(epsilon=epsilon, sensitivity=1)
    contenders: list[tuple[str, int, AddNoise]] = [
        ("optnoise staircase", ARRAY, ours("staircase", epsilon)),
        ("optnoise laplace", ARRAY, ours("laplace", epsilon)),
        ("numpy laplace (insecure)", ARRAY, lambda x: x + RNG.laplace(0, scale, len(x))),
        ("python-dp laplace", ARRAY, one_by_one(pydp.LaplaceMechanism(epsilon, 1).add_noise)),
        ("diffprivlib laplace", SLOW, one_by_one(laplace.randomise)),
        ("diffprivlib staircase (insecure)", SLOW, one_by_one(staircase.randomise)),
        ("opendp laplace", SLOW, opendp_on_arrays(dp.m.make_laplace, dp.l1_distance, scale)),
    ]
    measure(f"Arrays, epsilon {epsilon}", values, contenders)


def gaussian_arrays(values: Any) -> None:
    plan = optnoise.optimize(mechanism="gaussian", epsilon=1, delta=DELTA)
    sigma = plan.parameters["scale"]
    analytic = diffprivlib.GaussianAnalytic(epsilon=1, delta=DELTA, sensitivity=1)
    opendp = opendp_on_arrays(dp.m.make_gaussian, dp.l2_distance, sigma)
    contenders: list[tuple[str, int, AddNoise]] = [
        ("optnoise gaussian", ARRAY, ours("gaussian", 1, delta=DELTA)),
        ("optnoise best", ARRAY, ours("best", 1, delta=DELTA)),
        ("numpy, our sigma (insecure)", ARRAY, lambda x: x + RNG.normal(0, sigma, len(x))),
        ("python-dp gaussian", SLOW, one_by_one(pydp.GaussianMechanism(1, DELTA, 1).add_noise)),
        ("diffprivlib analytic", SLOW, one_by_one(analytic.randomise)),
        ("opendp, our sigma", SLOW, opendp),
    ]
    measure(f"Arrays, epsilon 1, delta {DELTA}", values, contenders)


def integer_arrays() -> None:
    geometric = diffprivlib.Geometric(epsilon=1, sensitivity=1)
    contenders: list[tuple[str, int, AddNoise]] = [
        ("optnoise best", ARRAY, ours("best", 1, integer=True)),
        ("python-dp laplace", SLOW, one_by_one(pydp.LaplaceMechanism(1, 1).add_noise)),
        ("diffprivlib geometric", SLOW, one_by_one(geometric.randomise)),
        ("opendp laplace", SLOW, opendp_on_arrays(dp.m.make_laplace, dp.l1_distance, 1, int)),
    ]
    measure("Integer arrays, epsilon 1", RNG.integers(0, 1000, ARRAY), contenders)


def in_a_loop(add_noise: AddNoise) -> AddNoise:
    return lambda values: [add_noise(value) for value in values]


def single_calls(values: Any) -> None:
    space = dp.atom_domain(T=float, nan=False), dp.absolute_distance(T=float)
    contenders: list[tuple[str, int, AddNoise]] = [
        ("optnoise staircase", CALLS, ours("staircase", 1)),
        ("optnoise laplace", CALLS, ours("laplace", 1)),
        ("numpy laplace (insecure)", CALLS, RNG.laplace),
        ("python-dp laplace", CALLS, pydp.LaplaceMechanism(1, 1).add_noise),
        ("diffprivlib laplace", SLOW, diffprivlib.Laplace(epsilon=1, sensitivity=1).randomise),
        ("opendp laplace", SLOW // 10, dp.m.make_laplace(*space, 1.0)),
    ]
    looped = [(name, n, in_a_loop(add_noise)) for name, n, add_noise in contenders]
    measure("Single calls in a Python loop, epsilon 1", values[:CALLS].tolist(), looped, "a call")


def first_calls() -> None:
    table = Table("Making a mechanism and calling it once, epsilon 1", "in all")
    contenders: dict[str, Callable[[], object]] = {
        "optnoise laplace": lambda: ours("laplace", 1)(0.5),
        "optnoise staircase": lambda: ours("staircase", 1)(0.5),
        "python-dp laplace": lambda: pydp.LaplaceMechanism(1, 1).add_noise(0.5),
        "diffprivlib laplace": lambda: diffprivlib.Laplace(epsilon=1, sensitivity=1).randomise(0.5),
    }
    for name, work in contenders.items():
        table.add(name, 1, timed(work)[0])


def run() -> None:
    dp.enable_features("contrib")
    values = RNG.uniform(0, 1000, ARRAY)
    pure_arrays(values, 1)
    pure_arrays(values, 4)
    gaussian_arrays(values)
    integer_arrays()
    single_calls(values)
    first_calls()
