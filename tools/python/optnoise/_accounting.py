"""What many releases cost together."""

import copyreg
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

from . import _core
from ._containers import Number
from ._core import Guarantee
from ._stored import Stored, reduce_to

Event: TypeAlias = str | Guarantee
Neighbours: TypeAlias = Literal["add-remove", "replace"] | None


def _reduce_guarantee(guarantee: Guarantee) -> tuple[Any, ...]:
    return reduce_to("Guarantee", {"event": str(guarantee), "neighbours": guarantee.neighbours})


copyreg.pickle(Guarantee, _reduce_guarantee)


class Accountant(Stored, _core.Accountant):
    """What account() gives. Every single figure is an upper bound on the truth."""

    def __init__(
        self,
        events: Iterable[Event],
        neighbours: Neighbours = None,
        tolerance: float = _core.DEFAULT_TOLERANCE,
    ) -> None:
        listed = list(events)
        if not listed:
            raise ValueError("give at least one event, such as 'laplace:scale=10,count=100'")
        self._given = {"events": listed, "neighbours": neighbours, "tolerance": tolerance}
        super().__init__([Guarantee(event, neighbours) for event in listed], tolerance)

    def epsilon(self, delta: Number) -> float:
        """The least epsilon that is certified at this delta. Infinite if none holds."""
        return self.epsilon_bounds(delta)[1]

    def delta(self, epsilon: Number) -> float:
        """The least delta that is certified at this epsilon."""
        return self.delta_bounds(epsilon)[1]

    def _arguments(self) -> dict[str, Any]:
        return self._given


def account(
    *events: Event, neighbours: Neighbours = None, tolerance: float = _core.DEFAULT_TOLERANCE
) -> Accountant:
    """Composes releases, each a text such as "gaussian:sigma=10,count=1000" or a Guarantee.

    Neighbouring data sets differ by one person's presence, unless `neighbours` is "replace" or all
    events are randomized responses. Bounds are refined until they agree within `tolerance`.
    """
    return Accountant(events, neighbours, tolerance)


def calibrate(releases: Callable[[float], Event], *, epsilon: Number, delta: Number = 0) -> float:
    """The greatest strength for which releases(strength) is certified within (epsilon, delta).

    More strength must mean less privacy, as in `lambda mu: f"gdp:mu={mu},count=100"`.
    """
    return _core.calibrate(releases, epsilon, delta)


def calibrate_to_attacker(
    releases: Callable[[float], Event], *, power: Number, false_alarm: Number
) -> float:
    """Like calibrate, so that no attacker has more than this power at this false-alarm rate."""
    return _core.calibrate_to_attacker(releases, power, false_alarm)
