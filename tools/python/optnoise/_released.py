"""What a query forecasts and releases, from the fields that bindings/released.h gives."""

import contextlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._tables import warn_holder


class FigureForecast(NamedTuple):
    """The noise stays within error_bar 95% of the time. A unit says how to read the two numbers."""

    figure: str
    noise: str
    standard_deviation: float
    error_bar: float
    unit: str


@dataclass(frozen=True)
class Forecast:
    """What a query will do, told from its public parameters alone. Print it for the words.

    The numbers of people are those that give a selected group an even or a 99% chance of being
    shown, and that a table needs for closed intervals if limits are chosen.
    """

    figures: list[FigureForecast]
    people_for_even_chance: float | None
    people_for_near_certainty: float | None
    people_for_closed_intervals: float | None
    notes: list[str]

    def __str__(self) -> str:
        lines = [
            f"{one.figure}: {one.noise} noise with a standard deviation of "
            f"{one.standard_deviation:.3g} and a 95% error bar of {one.error_bar:.3g}"
            + (f", {one.unit}." if one.unit else ".")
            for one in self.figures
        ]
        return "\n".join(lines + self.notes)


def to_columns(
    group_by: list[Any],
    figure_names: list[str],
    groups: list[list[Any]],
    numbers: NDArray[np.float64],
    intervals: bool = True,
) -> dict[Any, Any]:
    columns: dict[Any, Any] = dict(zip(group_by, groups, strict=True))
    figures = numbers.reshape(len(figure_names), 3, len(groups[0]) if groups else 1)
    for name, (value, low, high) in zip(figure_names, figures, strict=True):
        columns[name] = value
        if intervals:
            columns[f"{name}_low"], columns[f"{name}_high"] = low, high
    return columns


def explain_gaps(columns: dict[Any, Any], notes: list[str]) -> None:
    """Warns why a figure is blank or an interval open. The table is paid for, so never raises."""
    if not all(np.isfinite(c).all() for c in columns.values() if isinstance(c, np.ndarray)):
        with contextlib.suppress(UserWarning):
            warn_holder(notes, UserWarning)
