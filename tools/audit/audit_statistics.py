"""Audits quantiles, spreads and chosen bounds from end to end, on tables that differ by a person.

The exit status is 1 if a claim fails.
"""

import argparse
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import optnoise

EPSILON = 1
BOUNDS = {"x": (0, 10)}
QUARTILES = (0.25, 0.5, 0.75)
SPREAD = np.linspace(1, 9, 300).tolist()


@dataclass
class Case:
    name: str
    options: dict[str, Any]
    rows: Sequence[float]  # One for each person.
    added: list[float]  # The rows of one more person.
    has_bounds: bool = True


CASES = [
    Case("median", {"median": BOUNDS, "intervals": False}, [0.123] * 9, [9.9]),
    Case("median of ties", {"median": BOUNDS, "intervals": False}, [5] * 6, [5]),
    Case("median and interval", {"median": BOUNDS}, [4] * 20 + [6] * 20, [4]),
    Case("p90", {"quantile": {0.9: BOUNDS}, "intervals": False}, [0.123] * 100, [9.9]),
    Case(
        "quartiles",
        {"quantile": dict.fromkeys(QUARTILES, BOUNDS), "intervals": False},
        [0.123] * 18,
        [9.9],
    ),
    Case(
        "median, scaled",
        {"median": BOUNDS, "rows_per_person": 2, "intervals": False},
        [0.123] * 18,
        [9.9] * 7,
    ),
    Case("variance", {"variance": BOUNDS}, [0] * 30, [10]),
    Case("shared", {"stddev": BOUNDS, "mean": BOUNDS, "count": True}, [5] * 10, [0]),
    Case("variance, scaled", {"variance": BOUNDS, "rows_per_person": 2}, [0] * 40, [10] * 7),
    Case("median, no bounds", {"median": "x"}, [3, 7] * 15, [3], False),
    Case("p90, no bounds", {"quantile": {0.9: "x"}}, SPREAD, [40], False),
    Case("mean, no bounds", {"mean": "x"}, SPREAD, [20], False),
    Case("mean, no limits", {"mean": "x", "rows_per_group": None}, SPREAD, [9] * 3, False),
    Case("stddev, no bounds", {"stddev": "x"}, SPREAD, [20], False),
]


def release(case: Case, added: list[float], copies: int) -> Any:
    """One row of outputs for each copy of the table, each in a group of its own."""
    people = np.r_[np.arange(len(case.rows)), np.full(len(added), len(case.rows))]
    group = np.repeat(np.arange(copies), len(people))
    table = {
        "person": np.tile(people, copies) + group * (len(case.rows) + 1),
        "group": group,
        "x": np.tile(np.array([*case.rows, *added], float), copies),
    }
    limits = (
        {} if "rows_per_person" in case.options else {"groups_per_person": 1, "rows_per_group": 1}
    )
    options: dict[str, Any] = {**limits, **case.options}
    released = optnoise.release(
        table, person="person", group_by="group", groups=range(copies), epsilon=EPSILON, **options
    )
    return np.transpose([column for name, column in released.items() if name != "group"])


def draws(case: Case, added: list[float], count: int) -> Any:
    if case.has_bounds:
        outputs = release(case, added, count)
    else:  # Bounds are chosen for a whole table, so each draw is a release.
        outputs = np.vstack([release(case, added, 1) for _ in range(count // 10)])
    return np.nan_to_num(outputs, nan=-1e9, posinf=1e9, neginf=-2e9)


def passes(case: Case, count: int) -> bool:
    audit = optnoise.audit_samples(draws(case, [], count), draws(case, case.added, count))
    print(f"{case.name:<22}{audit.draws:>8} draws  epsilon >= {audit.epsilon_lower_bound:.3f}")
    return audit.epsilon_lower_bound <= EPSILON


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50_000, help="draws on each table")
    count = parser.parse_args().count
    warnings.simplefilter("ignore")
    passed = [passes(case, count) for case in CASES]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
