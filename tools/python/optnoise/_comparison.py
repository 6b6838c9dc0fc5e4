"""The families of noise side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

from . import _core
from ._containers import Number
from ._plans import NoiseOptions, Plan, planning_options
from ._stored import Stored


@dataclass(frozen=True)
class ComparedPlan(Plan):
    """A row of a comparison."""

    gain: float  # Laplace's expected loss over this one's.
    best: bool  # Among the rows of its epsilon.


class Comparison(Stored):
    """What compare() gives. It prints as a table, and a notebook shows its plots.

    rows: a ComparedPlan for each epsilon and family, which pandas.DataFrame accepts.
    left_out: why each other family cannot serve.
    recommendations: advice in words, for each epsilon.
    """

    def __init__(
        self, *, epsilon: Number | Iterable[Number], **options: Unpack[NoiseOptions]
    ) -> None:
        several = isinstance(epsilon, Iterable) and not isinstance(epsilon, str)
        self._epsilons = list(epsilon) if several else [epsilon]  # type: ignore[arg-type]
        self._options = planning_options(options)
        self.rows: list[ComparedPlan] = []
        self.left_out: dict[str, str] = {}
        self.recommendations: list[str] = []
        for rows, left_out, advice in _core.compare(self._epsilons, self._options):
            self.rows += [ComparedPlan(**row) for row in rows]
            self.left_out |= left_out
            self.recommendations.append(advice)

    @cached_property
    def html(self) -> str:
        """A page with the plots, which loads nothing and runs no script."""
        return _core.comparison_page(self._epsilons, self._options)

    def _repr_html_(self) -> str:
        return self.html

    def _arguments(self) -> dict[str, Any]:
        return {"epsilon": self._epsilons, **self._options}

    def __repr__(self) -> str:
        figures = ["expected_loss", "variance", "error_95", "gain"]
        lines = [f"{'epsilon':>8}  {'mechanism':<22}" + "".join(f"{f:>15}" for f in figures)]
        for row in self.rows:
            name = row.mechanism + (" *" if row.best else "")
            numbers = "".join(f"{getattr(row, figure):>15.6g}" for figure in figures)
            lines.append(f"{row.epsilon:>8.6g}  {name:<22}{numbers}")
        return "\n".join([*lines, "", *self.recommendations])


def compare(*, epsilon: Number | Iterable[Number], **options: Unpack[NoiseOptions]) -> Comparison:
    """Every family at one epsilon or at several. It reads no data. See NoiseOptions."""
    return Comparison(epsilon=epsilon, **options)
