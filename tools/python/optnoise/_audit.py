"""Tests a privacy claim on draws. A bound above the claimed epsilon shows that it is false."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._containers import Number
from ._mechanisms import Mechanism
from ._stored import Stored

Table = TypeVar("Table")


@dataclass(frozen=True)
class AuditFinding(Stored):
    """The most telling event of one kind, and the share of each side's draws that fell in it."""

    kind: str
    event: str
    share_a: float
    share_b: float
    epsilon_lower_bound: float


@dataclass(frozen=True)
class Audit(Stored):
    """The real epsilon is at least epsilon_lower_bound. A low bound is evidence, not proof."""

    epsilon_lower_bound: float
    epsilon_ceiling: float  # The most that so many draws can show.
    confidence: float
    draws: int  # On each input.
    findings: list[AuditFinding]


def _audit_from(fields: dict[str, Any]) -> Audit:
    findings = [AuditFinding(*finding) for finding in fields.pop("findings")]
    return Audit(**fields, findings=findings)


def audit(mechanism: Mechanism, *, draws: int | None = None) -> Audit:
    """Audits our own noise on the furthest neighbours. By default it draws 10**7 values on each."""
    return _audit_from(_core.audit_mechanism(mechanism, draws))


def audit_samples(a: ArrayLike, b: ArrayLike, *, delta: Number = 0) -> Audit:
    """Audits independent draws on two neighbouring inputs. A draw is a number, or a row of them."""
    first, second = (np.ascontiguousarray(side, np.float64) for side in (a, b))
    if first.shape != second.shape or first.ndim > 2:
        raise ValueError(
            "a and b must have one shape: a number, or a row of numbers, for each draw"
        )
    width = first.shape[1] if first.ndim == 2 else 1
    return _audit_from(_core.audit_samples(first, second, width, delta))


def audit_release(
    release: Callable[[Table], ArrayLike],
    table: Table,
    neighbour: Table,
    *,
    delta: Number = 0,
    draws: int = 10_000,
) -> Audit:
    """Audits any release on two made-up tables that differ in one person.

    `release` gives equally many numbers in every call, with NaN for any that it leaves out.
    """

    def numbers(rows: Table) -> list[float]:
        return list(np.asarray(release(rows), np.float64).ravel().tolist())

    return _audit_from(_core.audit_release(numbers, table, neighbour, delta, draws))
