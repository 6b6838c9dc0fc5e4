"""The number of planes that fly to each destination, with no public list of destinations.

Each peer thresholds the noisy count itself, with the cap on groups and the noise that prove best.
Its own mechanism runs on counts that NumPy has capped. optnoise runs without a cap, and with one.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import opendp.prelude as dp
import pandas as pd
from pipeline_dp import PartitionSelectionStrategy
from pipeline_dp.partition_selection import create_partition_selection_strategy

import hindsight
import real_tables
from peers_tables import opendp_sigma
from releasing import DELTA, EPSILON, RELEASES, releases

Counts = dict[str, Any]
Threshold = Callable[[Counts], Counts]
CAPS = (1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 21, 24, 28, 32, 36, 40, 47)
STATED_CAP = 40  # The peers' best at (1, 1e-6).
PEER_RELEASES = 100
RNG = np.random.default_rng(6)


def opendp(cap: int) -> Iterator[tuple[str, Threshold]]:
    domain = dp.map_domain(dp.atom_domain(T=str), dp.atom_domain(T=int))

    def least_threshold(make: Callable[[int], Any], change: Any, delta: float) -> Any:
        bounds = 2, math.ceil(100 * cap / EPSILON)
        return make(dp.binary_search(lambda t: make(t).map(change)[1] <= delta, bounds))

    laplace = partial(
        dp.m.make_laplace_threshold, domain, dp.l01inf_distance(dp.absolute_distance(T=int))
    )
    yield "Laplace", least_threshold(partial(laplace, cap / EPSILON), (cap, cap, 1), DELTA)

    gaussian = partial(
        dp.m.make_gaussian_threshold, domain, dp.l02inf_distance(dp.absolute_distance(T=float))
    )
    change = cap, math.sqrt(cap), 1.0
    for share in (0.1, 0.5):
        sigma = math.sqrt(cap) * opendp_sigma((1 - share) * DELTA)
        noise = least_threshold(partial(gaussian, sigma), change, share * DELTA)
        yield f"Gaussian, {share} of delta for the threshold", noise


def pipeline(cap: int) -> Iterator[tuple[str, Threshold]]:
    def release(strategy: Any, counts: Counts) -> Counts:
        noisy = {group: strategy.noised_value_if_should_keep(n) for group, n in counts.items()}
        return {group: n for group, n in noisy.items() if n is not None}

    for kind in (
        PartitionSelectionStrategy.LAPLACE_THRESHOLDING,
        PartitionSelectionStrategy.GAUSSIAN_THRESHOLDING,
    ):
        strategy = create_partition_selection_strategy(kind, EPSILON, DELTA, cap, None)
        yield kind.value, partial(release, strategy)


def score(tables: list[Counts], truth: Counts) -> tuple[float, float]:
    """The mean number of groups shown, and their RMSE."""
    errors = [count - truth[group] for table in tables for group, count in table.items()]
    return len(errors) / len(tables), math.sqrt(np.mean(np.square(errors))) if errors else math.inf


def show(name: str, shown: float, error: float, remarks: str) -> None:
    print(f"  {name:<28}{shown:>7.1f}{error:>9.1f}  {remarks}", flush=True)


def ours(name: str, rows: Any, truth: Counts, **limits: int) -> None:
    tables = releases(rows, person="tailnum", group_by="dest", people=True, **limits)
    held = [
        low <= truth[group] <= high
        for table in tables
        for group, low, high in zip(
            table["dest"], table["people_low"], table["people_high"], strict=True
        )
    ]
    counts = [dict(zip(table["dest"], table["people"], strict=True)) for table in tables]
    show(name, *score(counts, truth), f"{RELEASES} runs, intervals hold {np.mean(held):.1%}")


def run() -> None:
    if not DELTA:
        print("\nUnknown groups need a delta.")
        return
    dp.enable_features("contrib")
    rows = real_tables.flights()
    visited = pd.crosstab(rows["tailnum"], rows["dest"]) > 0
    truth, present = visited.sum().to_dict(), visited.to_numpy()
    print(f"\nPlanes by {len(truth)} unknown destinations at ({EPSILON:g}, {DELTA:g})")
    print(f"  {'':<28}{'shown':>7}{'RMSE':>9}")

    ours("optnoise", rows, truth)
    ours(f"optnoise, {STATED_CAP} groups stated", rows, truth, groups_per_person=STATED_CAP)

    capped: dict[int, list[Counts]] = {cap: [] for cap in CAPS}
    for _ in range(PEER_RELEASES):
        ranks = hindsight.random_ranks(present, RNG)
        for cap in CAPS:
            counts = (present & (ranks < cap)).sum(axis=0).tolist()
            capped[cap].append({group: n for group, n in zip(truth, counts, strict=True) if n})
    for name, thresholds in (("OpenDP", opendp), ("pipeline-dp", pipeline)):
        results = [
            (*score(list(map(release, capped[cap])), truth), f"{cap} groups a plane, {noise}")
            for cap in CAPS
            for noise, release in thresholds(cap)
        ]
        show(f"{name}, least RMSE", *min(results, key=lambda result: result[1]))
        show(f"{name}, most groups", *max(results))
