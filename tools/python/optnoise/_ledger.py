"""A privacy budget in a file."""

import os
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, Literal, Self

from . import _core
from ._containers import Number
from ._stored import Stored


def _fill_guarantee(value: "LedgerEntry | LedgerBalance", epsilon: Number, delta: Number) -> None:
    """Pickles of version 0.1 hold none."""
    if not value.guarantee:
        event = _core.budget_event({"epsilon": epsilon, "delta": delta})
        object.__setattr__(value, "guarantee", event)


@dataclass(frozen=True)
class LedgerEntry(Stored):
    """One charge: what it took under the ledger's rule, and what it promised. The time is UTC."""

    time: str
    label: str
    mechanism: str
    epsilon: Fraction
    delta: Fraction
    mu_squared: Fraction = Fraction(0)
    guarantee: str = ""  # An event, as account() reads it.

    def __post_init__(self) -> None:
        _fill_guarantee(self, self.epsilon, self.delta)


@dataclass(frozen=True)
class LedgerBalance(Stored):
    """A ledger at one moment, in exact amounts.

    The charges so far amount to epsilon_spent and delta_spent, and to the event `guarantee`. Under
    the rule "gaussian" it is mu squared that adds up, so go by share_left and not by epsilon_left.
    """

    epsilon_spent: Fraction
    delta_spent: Fraction
    epsilon_left: Fraction
    delta_left: Fraction
    _: KW_ONLY
    rule: Literal["epsilon", "gaussian"] = "epsilon"
    releases: int = 1  # How many equal shares the rule was chosen for.
    mu_squared_spent: Fraction = Fraction(0)
    mu_squared_left: Fraction = Fraction(0)
    guarantee: str = ""

    def __post_init__(self) -> None:
        _fill_guarantee(self, self.epsilon_spent, self.delta_spent)

    @property
    def share_left(self) -> Fraction:
        """The part of the whole budget that can still be spent."""
        if self.rule == "gaussian":
            return self.mu_squared_left / (self.mu_squared_left + self.mu_squared_spent)
        return self.epsilon_left / (self.epsilon_left + self.epsilon_spent)


@dataclass(frozen=True)
class LedgerStatement(LedgerBalance):
    """A balance with its entries, the oldest first."""

    entries: list[LedgerEntry]


class Ledger(Stored, _core.Ledger):
    """Opens a budget that threads, processes and the optnoise command can share.

    A missing or damaged file is refused. Make a new one with Ledger.create.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.join(os.getcwd(), path)  # The working folder may change.
        super().__init__(os.fsencode(self.path))

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], *, epsilon: Number, delta: Number = 0, releases: int = 1
    ) -> Self:
        """Makes a ledger with this total, where no file is yet.

        It takes the rule that gives `releases` equal shares the least noise. That is no limit.
        """
        cls._create(os.fsencode(path), {"epsilon": epsilon, "delta": delta}, releases)
        return cls(path)

    def share(self, part: Number) -> dict[str, Any]:
        """The keywords of a mechanism that this part of the whole budget pays for.

        They are epsilon and delta, or mu under the rule "gaussian". Nothing is reserved.
        """
        amounts, mu = self._share(part)
        return {"mu": mu} if mu > 0 else {name: amounts[name] for name in ("epsilon", "delta")}

    def charge(
        self,
        *,
        epsilon: Number | None = None,
        delta: Number | None = None,
        share: Number | None = None,
        label: str = "",
        mechanism: str = "",
        guarantee: str | _core.Guarantee | None = None,
    ) -> None:
        """Records a cost on disk, or raises BudgetExceededError. Publish only after it returns.

        The cost is epsilon and delta, or a share of the whole budget. The release's own `guarantee`
        is recorded, and under the rule "gaussian" it can make epsilon and delta far cheaper.
        """
        _check_one_cost(epsilon, delta, share)
        event = None if guarantee is None else _core.Guarantee(guarantee)
        self._charge(epsilon, 0 if delta is None else delta, share, label, mechanism, event)

    def balance(self) -> LedgerBalance:
        """What is spent and what is left now. It is as quick for a long ledger as for a short."""
        return LedgerBalance(**self._balance())

    def read(self) -> LedgerStatement:
        """The balance and every entry, after checking them all."""
        fields = self._read()
        entries = [LedgerEntry(**entry) for entry in fields.pop("entries")]
        return LedgerStatement(**fields, entries=entries)

    def _arguments(self) -> dict[str, Any]:
        return {"path": self.path}


def _check_one_cost(epsilon: Number | None, delta: Number | None, share: Number | None) -> None:
    if share is None and epsilon is None:
        raise ValueError("give epsilon, or the share of a ledger's budget to spend")
    if share is not None and not (epsilon is None and delta is None):
        raise ValueError("share takes the place of epsilon and delta: give one or the other")


def amounts_to_spend(
    epsilon: Number | None, delta: Number | None, share: Number | None, ledger: Ledger | None
) -> dict[str, Any]:
    """Epsilon, delta and mu_squared, from the keywords of a call that releases."""
    _check_one_cost(epsilon, delta, share)
    if share is None:
        return {"epsilon": epsilon, "delta": 0 if delta is None else delta, "mu_squared": 0}
    if ledger is None:
        raise ValueError("share is a part of a ledger's budget, so it needs ledger=")
    return ledger._share(share)[0]
