"""Error against the true figures on real tables, with public groups.

optnoise is given no limits. Everyone else gets the best limit and noise with hindsight. Both peers
can scale a person's vector of totals to a norm, so they get the better of that and dropping.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from statistics import NormalDist, geometric_mean
from typing import Any

import numpy as np
import opendp.prelude as dp
import pipeline_dp
from opendp.extras.numpy._make_np_sum import then_np_sum
from pipeline_dp.aggregate_params import NormKind
from pipeline_dp.dp_computations import compute_sigma

import hindsight
import real_tables
from hindsight import Limit, Variances
from real_tables import Job
from releasing import DELTA, EPSILON, RELEASES, releases

FEW_PEOPLE = 300
PEER_RELEASES = 20
RNG = np.random.default_rng(4)


def variances(gaussian_sigma: Callable[[], float]) -> Variances:
    return {1: 2 / EPSILON**2} | ({2: gaussian_sigma() ** 2} if DELTA else {})


def least_sigma(fits: Callable[[float], bool]) -> float:
    return float(dp.binary_search(fits, (0.5 / EPSILON, 50 / EPSILON)))


def exact_sigma() -> float:
    def fits(sigma: float) -> bool:
        middle, half, cdf = -EPSILON * sigma, 0.5 / sigma, NormalDist().cdf
        return cdf(middle + half) - math.exp(EPSILON) * cdf(middle - half) <= DELTA

    return least_sigma(fits)


@cache
def opendp_sigma(delta: float = DELTA) -> float:
    space = dp.atom_domain(T=float, nan=False), dp.absolute_distance(T=float)

    def fits(sigma: float) -> bool:
        noise = dp.c.make_zCDP_to_approxDP(dp.m.make_gaussian(*space, sigma))
        return bool(noise.map(1.0).epsilon(delta) <= EPSILON)

    return least_sigma(fits)


def opendp(contributions: Any, limit: Limit, noise: Variances) -> Any:
    domain = dp.numpy.array2_domain(num_columns=contributions.shape[1], nan=False, T=float)
    clamp = dp.numpy.make_np_clamp(domain, dp.symmetric_distance(), limit.sensitivity, limit.norm)
    deviation = math.sqrt(noise[limit.norm]) * limit.sensitivity
    if limit.norm == 1:
        add_noise = dp.m.then_laplace(deviation / math.sqrt(2))
    else:
        add_noise = dp.m.then_gaussian(deviation)
    return (clamp >> then_np_sum() >> add_noise)(contributions)


def pipeline(contributions: Any, limit: Limit, _: Variances) -> Any:
    laplace = limit.norm == 1
    budget = pipeline_dp.NaiveBudgetAccountant(EPSILON, 0 if laplace else DELTA)
    parameters = pipeline_dp.AggregateParams(
        metrics=[pipeline_dp.Metrics.VECTOR_SUM],
        noise_kind=pipeline_dp.NoiseKind.LAPLACE if laplace else pipeline_dp.NoiseKind.GAUSSIAN,
        vector_norm_kind=NormKind.L1 if laplace else NormKind.L2,
        vector_max_norm=limit.sensitivity,
        vector_size=contributions.shape[1],
        max_partitions_contributed=1,
        max_contributions_per_partition=1,
        contribution_bounds_already_enforced=True,  # One row a person. Its norm is still clipped.
        public_partitions_already_filtered=True,
    )
    extractors = pipeline_dp.DataExtractors(
        partition_extractor=lambda _: 0, value_extractor=lambda vector: vector
    )
    engine = pipeline_dp.DPEngine(budget, pipeline_dp.LocalBackend())
    # The list of partitions is empty because a vector sum fails on padding a listed one.
    lazy = engine.aggregate(list(contributions.copy()), parameters, extractors, [])
    budget.compute_budgets()
    return next(iter(lazy))[1].vector_sum


def rmse(figures: Any, truth: Any) -> float:
    return math.sqrt(np.mean((np.asarray(figures) - truth) ** 2))


def ours(job: Job, truth: Any) -> tuple[float, str]:
    """The RMSE, in which a blank counts as 0, and a line on its precision and the intervals."""
    tables = releases(
        job.rows,
        person=job.person,
        group_by=job.by,
        values=job.values,
        bins=job.bins,
        count=job.summed is None,
        sum=job.summed,
    )
    name = f"sum_{job.summed}" if job.summed else "count"
    figures, low, high = (
        np.array([table[name + end] for table in tables]) for end in ("", "_low", "_high")
    )
    squares = ((np.nan_to_num(figures) - truth) ** 2).mean(axis=1)
    error = math.sqrt(squares.mean())
    closed = np.isfinite(high - low)
    half_width = np.mean((high - low)[closed]) / 2 if closed.any() else math.inf
    return error, (
        f"+- {squares.std(ddof=1) / math.sqrt(RELEASES) / (2 * squares.mean()):.1%}, "
        f"intervals hold {np.mean((low <= truth) & (truth <= high)):.1%}, "
        f"half-width {half_width / error:.2f} x RMSE, "
        f"{1 - closed.mean():.0%} open, {np.isnan(figures).mean():.0%} blank"
    )


def measure(job: Job, noises: dict[str, Variances]) -> dict[str, float]:
    """Prints each contender's RMSE, and returns it over ours."""
    contributions = job.contributions()
    truth = contributions.sum(axis=0)
    our_error, remarks = ours(job, truth)
    print(f"\n{job.name} ({len(contributions)} people, {len(truth)} cells)")
    print(f"  {'optnoise':<13}{our_error:>11.4g}{1:>7.2f}  {remarks}")
    dropping = list(hindsight.dropping(contributions))
    either = [*dropping, *hindsight.scaling(contributions)]
    peers = {"OpenDP": opendp, "pipeline-dp": pipeline}
    ratios = {}
    for name, noise in noises.items():
        limit = hindsight.best(either if name in peers else dropping, noise)
        error, remarks = limit.rmse(noise), str(limit)
        if name in peers:
            runs = [
                peers[name](hindsight.dropped(contributions, limit, RNG), limit, noise)
                for _ in range(PEER_RELEASES)
            ]
            remarks += f"; {PEER_RELEASES} runs gave {rmse(runs, truth):.4g}"
        ratios[name] = error / our_error
        print(f"  {name:<13}{error:>11.4g}{ratios[name]:>7.2f}  {remarks}", flush=True)
    return ratios


def run() -> None:
    dp.enable_features("contrib", "honest-but-curious", "idealized-numerics")
    noises = {
        "dropping": variances(exact_sigma),
        "OpenDP": variances(opendp_sigma),
        "pipeline-dp": variances(lambda: compute_sigma(EPSILON, DELTA, 1)),
    }
    jobs = real_tables.jobs()
    # A generator of their own keeps the samples the same at every budget.
    sampler = np.random.default_rng(5)
    totals = {(job.table, job.summed): replace(job, by=(), values={}, bins={}) for job in jobs}
    sets = {
        "Whole tables": jobs,
        "Ungrouped totals": list(totals.values()),
        f"Tables of {FEW_PEOPLE} people": [job.of_some(FEW_PEOPLE, sampler) for job in jobs],
    }
    print(
        f"\nRMSE of a cell at ({EPSILON:g}, {DELTA:g}), and that over ours. Ours is of {RELEASES}"
    )
    print("releases. The others' is expected, from the limit and their noise's variance.")
    for title, chosen in sets.items():
        print(f"\n== {title}")
        ratios = [measure(job, noises) for job in chosen]
        means = (f"{name} {geometric_mean([one[name] for one in ratios]):.2f}" for name in noises)
        print(f"\n{title}, geometric mean over ours: {', '.join(means)}")
