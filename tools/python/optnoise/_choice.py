"""Private choice among public candidates, and above-threshold for a stream of values."""

from typing import Any, Literal, NoReturn, TypeAlias, overload

import numpy as np

from . import _core
from ._containers import Number, to_array, to_values
from ._stored import Stored

Rule: TypeAlias = Literal["permute-and-flip", "exponential"]


class Chooser(Stored, _core.Chooser):
    """choose() with fixed options and a guarantee. It does not count its calls."""

    def __init__(
        self,
        *,
        epsilon: Number,
        sensitivity: Number,
        k: int | None = None,
        monotone: bool = False,
        rule: Rule = "permute-and-flip",
    ) -> None:
        super().__init__(epsilon, sensitivity, 1 if k is None else k, monotone, rule)
        self._given = {
            "epsilon": epsilon,
            "sensitivity": sensitivity,
            "k": k,
            "monotone": monotone,
            "rule": rule,
        }

    def choose(self, scores: Any) -> Any:
        """The position of a high score, or with k a list of that many positions."""
        if type(scores) is not list:
            array = to_array(scores)
            if array.ndim != 1:
                raise ValueError(f"scores must have one dimension, not {array.ndim}")
            scores = to_values(array)
            if isinstance(scores, np.ndarray) and scores.dtype == np.uint64:
                scores = scores.tolist()
        chosen = self._choose_top(scores)
        return chosen[0] if self._given["k"] is None else chosen

    def _arguments(self) -> dict[str, Any]:
        return self._given


@overload
def choose(
    scores: Any,
    *,
    epsilon: Number,
    sensitivity: Number,
    k: None = None,
    monotone: bool = ...,
    rule: Rule = ...,
) -> int: ...
@overload
def choose(
    scores: Any,
    *,
    epsilon: Number,
    sensitivity: Number,
    k: int,
    monotone: bool = ...,
    rule: Rule = ...,
) -> list[int]: ...
def choose(
    scores: Any,
    *,
    epsilon: Number,
    sensitivity: Number,
    k: int | None = None,
    monotone: bool = False,
    rule: Rule = "permute-and-flip",
) -> Any:
    """The position of a high score, or with k a list of that many, in the order chosen.

    The candidates must be public. `sensitivity` is the most that one person changes any one score,
    and `monotone` promises that nobody raises one score and lowers another, which halves the noise.
    """
    chooser = Chooser(epsilon=epsilon, sensitivity=sensitivity, k=k, monotone=monotone, rule=rule)
    return chooser.choose(scores)


class AboveThreshold(_core.AboveThreshold):
    """Tests any number of values against a public threshold, until k have been above it.

    All its answers together cost epsilon. It holds secret noise, so it cannot be copied or pickled.
    """

    def __init__(
        self,
        *,
        epsilon: Number,
        sensitivity: Number,
        threshold: Number,
        k: int = 1,
        monotone: bool = False,
    ) -> None:
        super().__init__(epsilon, sensitivity, threshold, k, monotone)

    def __reduce__(self) -> NoReturn:
        raise TypeError("an AboveThreshold cannot be copied: each copy would cost epsilon again")
