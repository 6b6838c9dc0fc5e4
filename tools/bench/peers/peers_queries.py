"""A count and a mean by group, from raw rows in memory. Nobody exceeds the limits."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import pipeline_dp

import optnoise
from measuring import Table, mean_with_error, timed

GROUPS = 1000
ROWS = 300_000
RNG = np.random.default_rng(3)


def ours(columns: dict[str, Any], epsilon: float, per_person: int) -> tuple[Any, Any]:
    released = optnoise.release(
        columns,
        person="person",
        group_by="group",
        groups=range(GROUPS),
        groups_per_person=per_person,
        rows_per_group=1,
        count=True,
        mean={"value": (0, 100)},
        epsilon=epsilon,
    )
    return released["count"], released["mean_value"]


def pipeline(rows: list[Any], epsilon: float, per_person: int) -> tuple[Any, Any]:
    budget = pipeline_dp.NaiveBudgetAccountant(total_epsilon=epsilon, total_delta=0)
    parameters = pipeline_dp.AggregateParams(
        metrics=[pipeline_dp.Metrics.COUNT, pipeline_dp.Metrics.MEAN],
        max_partitions_contributed=per_person,
        max_contributions_per_partition=1,
        min_value=0,
        max_value=100,
    )
    extractors = pipeline_dp.DataExtractors(
        privacy_id_extractor=itemgetter(0),
        partition_extractor=itemgetter(1),
        value_extractor=itemgetter(2),
    )
    engine = pipeline_dp.DPEngine(budget, pipeline_dp.LocalBackend())
    lazy = engine.aggregate(rows, parameters, extractors, list(range(GROUPS)))
    budget.compute_budgets()
    released = [figures for _, figures in sorted(lazy, key=itemgetter(0))]
    return np.array([one.count for one in released]), np.array([one.mean for one in released])


def measure(epsilon: float, per_person: int) -> None:
    people = ROWS // per_person
    person = RNG.permutation(ROWS)
    group = (RNG.integers(0, GROUPS, people)[person % people] + person // people) % GROUPS
    columns = {"person": person % people, "group": group, "value": RNG.uniform(0, 100, ROWS)}
    counts = np.bincount(group, minlength=GROUPS)
    means = np.bincount(group, columns["value"], GROUPS) / counts
    lists = {name: column.tolist() for name, column in columns.items()}
    contenders: dict[str, Callable[[float, int], tuple[Any, Any]]] = {
        "optnoise, arrays": partial(ours, columns),
        "optnoise, lists": partial(ours, lists),
        "pipeline-dp, local": partial(pipeline, list(zip(*lists.values(), strict=True))),
    }
    title = f"Count and mean in {GROUPS} groups, {per_person} a person, epsilon {epsilon}"
    table = Table(title, "in all", "count's squared error", "mean's squared error")
    for name, release in contenders.items():
        seconds, (count, mean) = timed(partial(release, epsilon, per_person))
        errors = (count - counts) ** 2, (mean - means) ** 2
        table.add(name, ROWS, seconds, *map(mean_with_error, errors))


def run() -> None:
    measure(epsilon=1, per_person=3)
    measure(epsilon=4, per_person=1)
