"""Choice, quantiles, variance and mean. Every library gets the same bounds and epsilon."""

import warnings
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import opendp.prelude as dp
import pipeline_dp
from diffprivlib import tools as diffprivlib

import optnoise
from measuring import Table, mean_with_error, timed

ROWS = 1000
TABLES = 300
CANDIDATES = 1_000_000
RNG = np.random.default_rng(4)

Bounds = tuple[float, float]
# From tables, one in each row of an array, to their figures, also in rows.
Release = Callable[[Any], Any]


def ours(tables: Any, **statistic: Any) -> Any:
    groups = np.repeat(np.arange(len(tables)), tables.shape[1])
    released = optnoise.release(
        {"group": groups, "x": tables.ravel()},
        row_is_person=True,
        group_by="group",
        groups=range(len(tables)),
        intervals=False,
        epsilon=1,
        **statistic,
    )
    return np.transpose([column for name, column in released.items() if name != "group"])


def ours_alone(name: str, values: Any) -> Any:
    """Bounds are chosen for a whole release, so each table needs its own."""
    return ours(values[None], **{name: "x"})[0]


def pipeline(metrics: list[Any], bounds: Bounds, tables: Any) -> Any:
    budget = pipeline_dp.NaiveBudgetAccountant(total_epsilon=1, total_delta=0)
    parameters = pipeline_dp.AggregateParams(
        metrics=metrics,
        max_partitions_contributed=1,
        max_contributions_per_partition=1,
        min_value=bounds[0],
        max_value=bounds[1],
    )
    rows = [(i, i // ROWS, value) for i, value in enumerate(tables.ravel().tolist())]
    extractors = pipeline_dp.DataExtractors(*map(itemgetter, range(3)))
    engine = pipeline_dp.DPEngine(budget, pipeline_dp.LocalBackend())
    lazy = engine.aggregate(rows, parameters, extractors, list(range(len(tables))))
    budget.compute_budgets()
    return np.array([figures[: len(metrics)] for _, figures in sorted(lazy, key=itemgetter(0))])


def each(release: Callable[[Any], Any]) -> Release:
    return lambda tables: np.array([np.atleast_1d(release(table)) for table in tables])


def opendp_quantiles(ranks: list[float], bounds: Bounds, points: int = 4001) -> Release:
    space = dp.vector_domain(dp.atom_domain(T=float, nan=False)), dp.symmetric_distance()
    candidates = np.linspace(*bounds, points).tolist()

    def calibrated(rank: float) -> Any:
        make = partial(dp.m.make_private_quantile, *space, dp.max_divergence(), candidates, rank)
        return dp.binary_search_chain(make, d_in=1, d_out=1 / len(ranks))

    measurements = [calibrated(rank) for rank in ranks]
    return each(lambda table: [measure(table.tolist()) for measure in measurements])


def compare(
    title: str, heading: str, tables: Any, error: Callable[[Any], Any], ways: dict[str, Release]
) -> None:
    table = Table(f"{title}, epsilon 1", "a table", heading)
    for name, release in ways.items():
        some = tables[: TABLES // 2] if name == "pipeline-dp" else tables
        seconds, figures = timed(partial(release, some))
        table.add(name, len(some), seconds / len(some), mean_with_error(error(figures)))


def measure_quantiles(count: int) -> None:
    ranks, bounds = [(i + 1) / (count + 1) for i in range(count)], (-5.0, 5.0)
    tables = RNG.normal(size=(5 * TABLES, ROWS))

    def error(figures: Any) -> Any:
        below = (tables[: len(figures), :, None] < figures[:, None, :]).sum(axis=1)
        return np.abs(below - ROWS * np.array(ranks)).mean(axis=1)

    percentiles = [pipeline_dp.Metrics.PERCENTILE(100 * rank) for rank in ranks]
    ways: dict[str, Release] = {
        "optnoise": partial(ours, quantile={rank: {"x": bounds} for rank in ranks}),
        "OpenDP, 4,001 candidates": opendp_quantiles(ranks, bounds),
        "diffprivlib": each(partial(diffprivlib.quantile, quant=ranks, bounds=bounds)),
        "pipeline-dp": partial(pipeline, percentiles, bounds),
    }
    if count == 1:  # Its error depends on how the candidates happen to fit the rows.
        for points in (1001, 40_001):
            ways[f"OpenDP, {points:,} candidates"] = opendp_quantiles(ranks, bounds, points)
    compare(f"{count} quantiles of {ROWS} normal values", "error in rank", tables, error, ways)


def measure_moment(name: str, a: float, b: float) -> None:
    tables, bounds = RNG.beta(a, b, (30 * TABLES, ROWS)), (0.0, 1.0)
    truth = tables.var(axis=1) if name == "variance" else tables.mean(axis=1)
    metric = pipeline_dp.Metrics.VARIANCE if name == "variance" else pipeline_dp.Metrics.MEAN
    tool = diffprivlib.var if name == "variance" else diffprivlib.mean
    ways: dict[str, Release] = {
        "optnoise": partial(ours, **{name: {"x": bounds}}),
        "diffprivlib, which reveals n": each(partial(tool, bounds=bounds)),
        "pipeline-dp": partial(pipeline, [metric], bounds),
    }

    def error(figures: Any) -> Any:
        return (ROWS * (figures[:, 0] - truth[: len(figures)])) ** 2

    compare(f"The {name} of {ROWS} Beta({a}, {b}) values", "n^2 squared error", tables, error, ways)


def measure_chosen_bounds(title: str, values: Any) -> None:
    """Against bounds from the least value to the best of some high ones, seen in hindsight."""
    for name, truth in (("mean", values.mean()), ("median", np.median(values))):
        table = Table(f"The {name} of {title}, epsilon 1", "a table", "absolute error")
        alone = each(partial(ours_alone, name))
        seconds, chosen = timed(partial(alone, np.tile(values, (TABLES, 1))))
        table.add("no bounds", TABLES, seconds / TABLES, mean_with_error(abs(chosen - truth)))
        given = []
        for high in np.quantile(values, [0.95, 0.99, 0.997, 0.999, 1]):
            bounds = {name: {"x": (values.min(), high)}}
            seconds, figures = timed(partial(ours, np.tile(values, (TABLES, 1)), **bounds))
            given.append((mean_with_error(abs(figures - truth)), seconds))
        table.add("best bounds in hindsight", TABLES, min(given)[1] / TABLES, min(given)[0])


def measure_choice() -> None:
    scores = RNG.normal(0, 10, CANDIDATES)
    space = dp.vector_domain(dp.atom_domain(T=float, nan=False)), dp.linf_distance(T=float)
    noisy_max = dp.m.make_noisy_max(*space, dp.max_divergence(), scale=2.0)
    ways: dict[str, Callable[[], Any]] = {
        "optnoise, array": partial(optnoise.choose, scores, epsilon=1, sensitivity=1),
        "optnoise, list": partial(optnoise.choose, scores.tolist(), epsilon=1, sensitivity=1),
        "OpenDP, array": partial(noisy_max, scores),
    }
    table = Table("Choosing by permute-and-flip, epsilon 1", "in all")
    for name, choose in ways.items():
        table.add(name, CANDIDATES, timed(choose)[0])


def run() -> None:
    dp.enable_features("contrib")
    warnings.simplefilter("ignore")
    measure_choice()
    for count in (1, 3, 9):
        measure_quantiles(count)
    measure_moment("variance", 1, 1)
    measure_moment("variance", 1.4, 5.6)
    measure_moment("mean", 1.4, 5.6)
    measure_chosen_bounds("5,000 log-normal values", RNG.lognormal(size=5000))
    measure_chosen_bounds("5,000 uniform values", RNG.uniform(1990, 2020, 5000))
