"""Information leakage in bits. These figures analyse a release: they are not private themselves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, Unpack

from . import _core
from ._stored import Stored
from ._tables import CsvOptions, Table, warn_holder

Prior: TypeAlias = Sequence[float] | None
ColumnNames: TypeAlias = str | Sequence[str]


@dataclass(frozen=True)
class Leakage(Stored):
    """What releases Z tell about a secret S, beyond what the attacker knew from A."""

    entropy: float  # H(S | A)
    remaining_entropy: float  # H(S | A, Z)
    mutual_information: float  # I(S; Z | A)
    steps: list[float]  # What each release adds to those before it.
    prior_guess_success: float
    best_guess_success: float
    min_entropy_leakage: float
    fano_error: float
    simple_fano_error: float
    # Above 0 where outputs were pooled: the truth is up to about this many bits higher.
    pooling_error: float
    # Where rows are a sample: the mutual information's bias, and an approximate 95% interval.
    bias: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Funnel(Stored):
    """The least leaky channel that was found. It is not differentially private."""

    leaked_bits: float
    useful_bits: float
    channel: dict[str, list[float]]  # For each value of the data, the chance of each output.
    data_leaked_bits: float  # These two are for releasing the data itself.
    data_useful_bits: float


def _listed(names: ColumnNames | None) -> list[str]:
    if names is None:
        return []
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return [str(name) for name in names] if several else [str(names)]


def _open(
    table: Any, weight: str | None, match_case: bool, totals_are_rows: bool, csv: CsvOptions
) -> tuple[Table, dict[str, Any]]:
    how = {
        "weight": None if weight is None else str(weight),
        "match_case": match_case,
        "totals_are_rows": totals_are_rows,
        "warn": warn_holder,
    }
    return Table(table, totals_are_rows=totals_are_rows, **csv), how


def leakage(
    table: Any,
    *,
    secret: ColumnNames,
    observed: ColumnNames,
    known: ColumnNames | None = None,
    weight: str | None = None,
    match_case: bool = False,
    totals_are_rows: bool = False,
    **csv: Unpack[CsvOptions],
) -> Leakage:
    """What the observed columns tell about the secret one, given the known ones.

    With a weight column the table is the exact distribution. Without, its rows are a sample.
    The table is any that release() takes. Several secret columns are one secret.
    """
    rows, how = _open(table, weight, match_case, totals_are_rows, csv)
    variables = [_listed(secret), *([name] for name in _listed(known) + _listed(observed))]
    return Leakage(**_core.table_leakage(rows, variables, len(_listed(known)), how))


def event_leakage(event: str, prior: Prior = None) -> Leakage:
    """What a mechanism such as "laplace:scale=2" tells about a secret 0 or 1, or a category."""
    return Leakage(**_core.event_leakage(event, prior))


def channel_leakage(channel: Sequence[Sequence[float]], prior: Prior = None) -> Leakage:
    """What a channel, with a row of output probabilities for each input, tells about its input."""
    return Leakage(**_core.channel_leakage(channel, prior))


def noise_leakage(
    mechanism: _core.Mechanism, values: Sequence[float], prior: Prior = None
) -> Leakage:
    """What the mechanism's output tells about which of these is the true value."""
    return Leakage(**_core.noise_leakage(mechanism.error(), values, prior))


def funnel(
    table: Any,
    *,
    secret: ColumnNames,
    data: ColumnNames,
    useful: ColumnNames,
    keep_bits: float,
    weight: str | None = None,
    match_case: bool = False,
    totals_are_rows: bool = False,
    **csv: Unpack[CsvOptions],
) -> Funnel:
    """A channel from `data` that keeps so many bits about `useful`, and few about `secret`."""
    rows, how = _open(table, weight, match_case, totals_are_rows, csv)
    variables = [_listed(secret), _listed(data), _listed(useful)]
    return Funnel(**_core.FunnelRows(rows, variables, how).solve(keep_bits))


def funnel_curve(
    table: Any,
    *,
    secret: ColumnNames,
    data: ColumnNames,
    useful: ColumnNames,
    points: int = 11,
    weight: str | None = None,
    match_case: bool = False,
    totals_are_rows: bool = False,
    **csv: Unpack[CsvOptions],
) -> list[tuple[float, float]]:
    """The funnel's (useful bits, leaked bits), from keeping nothing to keeping all."""
    rows, how = _open(table, weight, match_case, totals_are_rows, csv)
    variables = [_listed(secret), _listed(data), _listed(useful)]
    return _core.FunnelRows(rows, variables, how).curve(points)
