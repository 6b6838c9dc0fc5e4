"""Limits on a person, picked by looking at the true data and at no cost in privacy.

`contributions` has a row for each person and a column for each cell, and is never negative.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

# The noise's variance at a sensitivity of 1: Laplace's under norm 1, and Gaussian's under norm 2.
Variances = dict[int, float]


@dataclass(frozen=True)
class Limit:
    norm: int
    sensitivity: float
    squared_error: float  # Expected, of a cell and before noise.
    caps: tuple[int, float] | None = None  # On groups and on each one's total. None for scaling.

    def rmse(self, variances: Variances) -> float:
        return math.sqrt(self.squared_error + variances[self.norm] * self.sensitivity**2)

    def __str__(self) -> str:
        if self.caps is None:
            return f"L{self.norm} {self.sensitivity:.4g}"
        return f"{self.caps[0]} x {self.caps[1]:.4g}, {('Laplace', 'Gaussian')[self.norm - 1]}"


def best(limits: list[Limit], variances: Variances) -> Limit:
    usable = (limit for limit in limits if limit.norm in variances)
    return min(usable, key=lambda limit: limit.rmse(variances))


def _grid(sizes: Any, steps: int) -> Any:
    return np.geomspace(np.quantile(sizes[sizes > 0], 0.05), sizes.max(), steps)


def dropping(contributions: Any) -> Iterator[Limit]:
    """Each person keeps so many of their groups, evenly at random, with a cap on each total."""
    truth = contributions.sum(axis=0)
    # People in equally many groups are thinned alike, so their totals can be added first.
    person, cell = np.nonzero(contributions)
    totals = contributions[person, cell]
    spreads, kind = np.unique(np.bincount(person)[person], return_inverse=True)
    slot, shape = kind * len(truth) + cell, (len(spreads), len(truth))
    groups = np.arange(1, spreads.max() + 1)
    kept = np.minimum(1, groups[:, None] / spreads)
    caps = _grid(totals, 120)
    for cap in np.unique(caps.round() if np.all(totals % 1 == 0) else caps):
        capped = np.minimum(totals, cap)
        sums, squares = (
            np.bincount(slot, capped**power, math.prod(shape)).reshape(shape) for power in (1, 2)
        )
        errors = ((kept @ sums - truth) ** 2 + (kept * (1 - kept)) @ squares).mean(axis=1)
        for most, error in zip(groups.tolist(), errors, strict=True):
            for norm in (1, 2):
                yield Limit(norm, float(most ** (1 / norm) * cap), error, (most, cap))


def scaling(contributions: Any) -> Iterator[Limit]:
    """Each person is scaled down to a norm."""
    for norm in (1, 2):
        sizes = np.linalg.norm(contributions, norm, axis=1)
        for limit in _grid(sizes, 200):
            lost = (1 - limit / np.maximum(sizes, limit)) @ contributions
            yield Limit(norm, float(limit), np.mean(lost**2))


def random_ranks(contributions: Any, rng: np.random.Generator) -> Any:
    """Each person's groups numbered from 0 in a random order, with the empty ones last."""
    keys = rng.random(contributions.shape) + (contributions == 0)
    return keys.argsort(axis=1).argsort(axis=1)


def dropped(contributions: Any, limit: Limit, rng: np.random.Generator) -> Any:
    """What is left under the limit's caps, if it has any."""
    if limit.caps is None:
        return contributions
    groups, total = limit.caps
    return np.minimum(contributions, total) * (random_ranks(contributions, rng) < groups)
