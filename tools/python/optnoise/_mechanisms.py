"""Mechanisms that add noise to values."""

from functools import cached_property
from numbers import Number as AnyNumber
from typing import Any, Unpack

import numpy as np

from . import _core
from ._containers import Number, is_sequence, shaped_like, to_array, to_values
from ._plans import NoiseOptions, Plan, checked_options
from ._stored import Stored

_NOT_GIVEN: Any = ...


class Mechanism(Stored, _core.Mechanism):
    """Adds the noise of one family. It is immutable, and safe to share between threads and forks.

    It does not count its calls (use a Ledger), and cannot know whether the values have the declared
    sensitivity. See NoiseOptions for the options. With mu in place of epsilon and delta, it keeps
    mu-GDP, as a share of a Ledger may ask.
    """

    def __init__(
        self,
        family: str,
        *,
        epsilon: Number = _NOT_GIVEN,
        mu: Number | None = None,
        **options: Unpack[NoiseOptions],
    ) -> None:
        if (epsilon is _NOT_GIVEN) == (mu is None):
            raise TypeError("give either epsilon or mu")
        amount = {"epsilon": epsilon} if mu is None else {"mu": mu}
        self._given = {"family": family, **amount, **checked_options(options)}
        super().__init__(family, self._given)

    @cached_property
    def plan(self) -> Plan:
        """The noise that was chosen, and its error."""
        return Plan(**self._plan_fields())

    def _arguments(self) -> dict[str, Any]:
        return self._given

    def _add_noise_to_container(self, values: Any) -> Any:
        """add_noise calls this for all that needs unpacking."""
        alone = isinstance(values, AnyNumber | np.generic | str | bytes | None)
        array = to_array([values] if alone else values)
        noisy = np.empty(array.shape, np.int64 if self.integer else np.float64)
        self._add_noise_into(to_values(array), noisy)
        if type(values) is np.ndarray:
            return noisy
        if alone:
            return noisy.item()
        return noisy.tolist() if is_sequence(values) else shaped_like(values, noisy)


def best(
    *, epsilon: Number = _NOT_GIVEN, mu: Number | None = None, **options: Unpack[NoiseOptions]
) -> Mechanism:
    """The noise with the least expected loss. See NoiseOptions: a sensitivity is required."""
    return Mechanism("best", epsilon=epsilon, mu=mu, **options)


def staircase(
    *, epsilon: Number = _NOT_GIVEN, mu: Number | None = None, **options: Unpack[NoiseOptions]
) -> Mechanism:
    """Staircase noise, joint or truncated where that is better. See NoiseOptions."""
    return Mechanism("staircase", epsilon=epsilon, mu=mu, **options)


def laplace(
    *, epsilon: Number = _NOT_GIVEN, mu: Number | None = None, **options: Unpack[NoiseOptions]
) -> Mechanism:
    """Laplace noise, or two-sided geometric noise for integers. See NoiseOptions."""
    return Mechanism("laplace", epsilon=epsilon, mu=mu, **options)


def gaussian(
    *, epsilon: Number = _NOT_GIVEN, mu: Number | None = None, **options: Unpack[NoiseOptions]
) -> Mechanism:
    """Gaussian noise with the least sigma, which needs a delta. See NoiseOptions."""
    return Mechanism("gaussian", epsilon=epsilon, mu=mu, **options)


def truncated_laplace(*, epsilon: Number, **options: Unpack[NoiseOptions]) -> Mechanism:
    """Laplace noise with a hard bound on the error, which needs a delta. See NoiseOptions."""
    return Mechanism("truncated-laplace", epsilon=epsilon, **options)
