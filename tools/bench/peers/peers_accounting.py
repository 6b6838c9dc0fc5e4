"""Epsilon of many releases. Both sides give upper bounds, so a lower one is tighter."""

from functools import partial
from typing import Any

import dp_accounting as google
import numpy as np

import optnoise
from measuring import Table, timed

DELTA = 1e-6


def our_epsilon(events: list[str]) -> float:
    return optnoise.account(*events).epsilon(DELTA)


def google_epsilon(event: Any, **options: float) -> float:
    return float(google.pld.PLDAccountant(**options).compose(event).get_epsilon(DELTA))


def measure(title: str, count: int, events: list[str], event: Any) -> None:
    table = Table(f"{title}, delta {DELTA}", "in all", "epsilon")
    contenders = {
        "optnoise": partial(our_epsilon, events),
        "dp-accounting": partial(google_epsilon, event),
        "dp-accounting, grid 1e-3": partial(
            google_epsilon, event, value_discretization_interval=1e-3
        ),
    }
    for name, work in contenders.items():
        seconds, epsilon = timed(work)
        table.add(name, count, seconds, (epsilon, None))


def run() -> None:
    measure(
        "Laplace releases of scale 10",
        100,
        ["laplace:scale=10,count=100"],
        google.SelfComposedDpEvent(google.LaplaceDpEvent(10), 100),
    )
    sampled = google.PoissonSampledDpEvent(0.01, google.GaussianDpEvent(1))
    measure(
        "Gaussian releases of sigma 1 on 1% samples",
        10_000,
        ["gaussian:sigma=1,sample=0.01,count=10000"],
        google.SelfComposedDpEvent(sampled, 10_000),
    )
    scales = np.linspace(20, 60, 200).tolist()
    measure(
        "Different Laplace and Gaussian releases, of scales from 20 to 60",
        400,
        [f"{family}={scale}" for family in ("laplace:scale", "gaussian:sigma") for scale in scales],
        google.ComposedDpEvent(
            [*map(google.LaplaceDpEvent, scales), *map(google.GaussianDpEvent, scales)]
        ),
    )
