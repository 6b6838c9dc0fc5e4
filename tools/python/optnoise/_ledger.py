"""A privacy budget in a file."""

import os
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from . import _core
from ._containers import Number
from ._stored import Stored


@dataclass(frozen=True)
class LedgerEntry(Stored):
    """One charge. The time is UTC."""

    time: str
    label: str
    mechanism: str
    epsilon: Fraction
    delta: Fraction


@dataclass(frozen=True)
class LedgerStatement(Stored):
    """A ledger at one moment, in exact amounts, with the oldest entry first."""

    epsilon_spent: Fraction
    delta_spent: Fraction
    epsilon_left: Fraction
    delta_left: Fraction
    entries: list[LedgerEntry]


class Ledger(Stored, _core.Ledger):
    """Opens a budget that threads, processes and the optnoise command can share.

    A missing or damaged file is refused. Make a new one with Ledger.create.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.join(os.getcwd(), path)  # The working folder may change.
        super().__init__(os.fsencode(self.path))

    @classmethod
    def create(cls, path: str | os.PathLike[str], *, epsilon: Number, delta: Number = 0) -> Self:
        """Makes a ledger with this total, where no file is yet."""
        cls._create(os.fsencode(path), epsilon, delta)
        return cls(path)

    def charge(
        self, *, epsilon: Number, delta: Number = 0, label: str = "", mechanism: str = ""
    ) -> None:
        """Records a cost on disk, or raises BudgetExceededError. Publish only after it returns."""
        self._charge(epsilon, delta, label, mechanism)

    def read(self) -> LedgerStatement:
        """What is spent and what is left now."""
        spent, left, entries = self._read()
        return LedgerStatement(*spent, *left, [LedgerEntry(*entry) for entry in entries])

    def _arguments(self) -> dict[str, Any]:
        return {"path": self.path}
