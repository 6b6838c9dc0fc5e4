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
    false_alarm: float | None = None  # These two are set if false_alarm or equal_power is.
    attacker_power: float | None = None
    measured: dict[str, float] | None = None  # The errors found in the trials.


class Comparison(Stored):
    """What compare() gives. It prints as a table, and a notebook shows its plots.

    rows: a ComparedPlan for each epsilon and family, which pandas.DataFrame accepts.
    left_out: why each other family cannot serve.
    recommendations: advice in words, for each epsilon.
    """

    def __init__(
        self,
        *,
        epsilon: Number | Iterable[Number],
        mechanism: str = "best",
        false_alarm: Number | None = None,
        equal_power: bool = False,
        trials: int | None = None,
        title: str | None = None,
        **options: Unpack[NoiseOptions],
    ) -> None:
        several = isinstance(epsilon, Iterable) and not isinstance(epsilon, str)
        self._epsilons = list(epsilon) if several else [epsilon]  # type: ignore[arg-type]
        self._options = planning_options(options)
        self._how: dict[str, Any] = {
            "mechanism": mechanism,
            "false_alarm": false_alarm,
            "equal_power": equal_power,
            "trials": trials,
            "title": title,
        }
        self.rows: list[ComparedPlan] = []
        self.left_out: dict[str, str] = {}
        self.recommendations: list[str] = []
        for rows, left_out, advice in _core.compare(self._epsilons, self._options, self._how):
            self.rows += [ComparedPlan(**row) for row in rows]
            self.left_out |= left_out
            self.recommendations.append(advice)

    @cached_property
    def _page(self) -> tuple[str, str]:
        return _core.comparison_page(self._epsilons, self._options, self._how)

    @property
    def html(self) -> str:
        """A page with the plots, which loads nothing and runs no script."""
        return self._page[0]

    @property
    def svg(self) -> str:
        """The plot of the gain over Laplace."""
        return self._page[1]

    def _repr_html_(self) -> str:
        return self.html

    def _arguments(self) -> dict[str, Any]:
        return {"epsilon": self._epsilons, **self._how, **self._options}

    def __repr__(self) -> str:
        figures = ["expected_loss", "variance", "error_95", "gain"]
        if self.rows[0].attacker_power is not None:
            figures.append("attacker_power")
        lines = [f"{'epsilon':>8}  {'mechanism':<22}" + "".join(f"{f:>15}" for f in figures)]
        for row in self.rows:
            name = row.mechanism + (" *" if row.best else "")
            numbers = "".join(f"{getattr(row, figure):>15.6g}" for figure in figures)
            lines.append(f"{row.epsilon:>8.6g}  {name:<22}{numbers}")
        return "\n".join([*lines, "", *self.recommendations])


def compare(
    *,
    epsilon: Number | Iterable[Number],
    mechanism: str = "best",
    false_alarm: Number | None = None,
    equal_power: bool = False,
    trials: int | None = None,
    title: str | None = None,
    **options: Unpack[NoiseOptions],
) -> Comparison:
    """Every family at one epsilon or at several. It reads no data. See NoiseOptions.

    mechanism: only this one, beside Laplace.
    false_alarm: also give the best attacker's power at this rate.
    equal_power: give each family the epsilon at which the attacker has the power that Laplace
        allows: at false_alarm, or else at the rate that the advice names.
    trials: also measure each error on so many drawn values.
    title: the page's heading.
    """
    return Comparison(
        epsilon=epsilon,
        mechanism=mechanism,
        false_alarm=false_alarm,
        equal_power=equal_power,
        trials=trials,
        title=title,
        **options,
    )
