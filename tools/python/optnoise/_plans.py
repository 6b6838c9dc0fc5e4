"""The optimizer: which noise a request would get. It reads no data and draws nothing."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

from . import _core
from ._containers import Number
from ._stored import Stored


class NoiseOptions(TypedDict, total=False):
    """The keywords that describe a request for noise, beside epsilon.

    delta: in total, like epsilon. The default is 0.
    sensitivity, values_per_person: one person changes so many values, each by at most so much.
    l1, l2: instead of those two, the most that one person changes all values, in that norm.
    only_adds: adding a person lowers no value. With a dimension, some noise is then shared.
    loss: what to minimise. "squared" (the default), "absolute", "power:P", "huber:K", "exceeds:T",
        "quantile:Q", a function of the size of the error, or a list of (error, loss) points.
    integer: the values and the noise are whole numbers. It is never guessed from the data.
    dimension: the number of values in every call, which allows joint noise with less error.
    releases: how many calls share epsilon and delta. The mechanism does not count them.
    gamma: a fixed shape for the staircase.
    scales: a unit for each value, if they differ.
    """

    delta: Number
    sensitivity: Number
    values_per_person: int
    l1: Number
    l2: Number
    only_adds: bool
    loss: str | Callable[[float], float] | Sequence[tuple[float, float]]
    integer: bool
    dimension: int
    releases: int
    gamma: Number
    scales: Sequence[Number]


_OPTIONS = NoiseOptions.__annotations__.keys()


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that the caller's later changes do not reach."""
    if not options.keys() <= _OPTIONS:
        unknown = min(options.keys() - _OPTIONS)
        raise TypeError(f"unknown option {unknown!r}: the options are {', '.join(_OPTIONS)}")
    given = {name: value for name, value in options.items() if value is not None}
    for name in ("loss", "scales"):  # The rest are immutable.
        if name in given and not callable(given[name]):
            given[name] = copy.deepcopy(given[name])
    return given


def planning_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Where no private data is read, the sensitivity defaults to one value that moves by 1."""
    given = checked_options(options)
    if given.keys() & {"l1", "l2"}:
        return given
    return {"sensitivity": 1, "values_per_person": 1, **given}


@dataclass(frozen=True)
class Plan(Stored):
    """A choice of noise. Epsilon and delta are totals, and the errors are those of one value.

    With scales, the errors are those of the value at value_index, and Mechanism.error(index) gives
    the others'. The expected loss is then the mean over all values, each in units of its scale.
    """

    mechanism: str
    epsilon: float
    delta: float
    expected_loss: float
    variance: float
    mean_absolute_error: float
    error_95: float
    error_bound: float  # Infinite unless the noise is truncated.
    grid: float
    parameters: dict[str, float]  # Such as "gamma" or "scale".
    shared_variance: float = field(default=0.0, kw_only=True)  # The covariance of two values.
    value_index: int | None = field(default=None, kw_only=True)  # None if all values are alike.
    # Whether a theorem says that no mechanism does better, and why or why not.
    proven_optimal: bool = field(default=False, kw_only=True)
    optimality: str = field(default="", kw_only=True)


def optimize(*, epsilon: Number, mechanism: str = "best", **options: Unpack[NoiseOptions]) -> Plan:
    """The noise with the least expected loss, overall or in one family. See NoiseOptions."""
    return Plan(**_core.optimize(mechanism, {"epsilon": epsilon, **planning_options(options)}))


def least_epsilon(
    target_loss: Number, *, mechanism: str = "best", **options: Unpack[NoiseOptions]
) -> Plan:
    """The plan with the least epsilon whose expected loss is within the target."""
    return Plan(**_core.least_epsilon(mechanism, planning_options(options), target_loss))
