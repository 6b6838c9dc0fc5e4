"""Randomized response, from the answers to the estimated shares."""

import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._columns import to_column
from ._containers import Number, is_a, is_sequence, shaped_like, to_array
from ._stored import Stored


@dataclass(frozen=True)
class ShareEstimate(Stored):
    """One category's share of the people. The interval is for this category alone."""

    category: Any
    share: float  # Unbiased, so at times below 0 or above 1.
    low: float
    high: float
    projected: float  # The nearest shares that are not negative and sum to 1.


def _as_numbers(values: Any, what: str) -> NDArray[Any]:
    array = to_array(values)
    if array.dtype == object:
        array = np.array(array.tolist())
    if array.dtype.kind not in "biu" and array.size:
        raise ValueError(f"{what} must be whole numbers, since the categories have no names")
    return np.require(array, np.int32 if array.dtype == np.int32 else np.int64, ["C", "A"])


class RandomizedResponse(Stored, _core.Survey):
    """A survey question whose every report is epsilon-locally private.

    `categories` is the public list of answers, or their number k for the answers 0 to k - 1. It
    must not come from the data. The protocol "auto" is the one with the least variance.
    """

    def __init__(
        self,
        *,
        epsilon: Number,
        categories: int | Iterable[Any],
        protocol: Literal["auto", "direct", "unary", "subset"] = "auto",
    ) -> None:
        if isinstance(categories, str | set | frozenset):
            raise ValueError("categories must be a list in a fixed order, or their number")
        given = list(categories) if isinstance(categories, Iterable) else categories
        super().__init__(epsilon, given, protocol)
        self.categories: Sequence[Any] = (
            tuple(given) if isinstance(given, list) else range(int(given))
        )
        self._named = isinstance(given, list)
        self._fast_answers = self.categories if self.set_size == 1 and not self._named else ()
        self._given = {"epsilon": epsilon, "categories": given, "protocol": self.protocol}

    def respond(self, answers: Any) -> Any:
        """Randomizes one answer, or a column of them.

        With named categories a report is a text, such as "a" or "a|c". With numbered ones it is a
        number (direct), a row of set_size numbers (subset), or a row of k booleans (unary).

        Each report has the place of its answer. To pass on the reports of a table, whose order may
        say something about the answers, use respond_table.
        """
        if type(answers) is int and answers in self._fast_answers:
            return self._respond_to_number(answers)[0]
        if isinstance(answers, str | bytes) or not hasattr(answers, "__len__"):
            return self.respond([answers])[0]
        if self._named:
            return shaped_like(answers, self._respond_to_names(to_column(answers)))
        numbers = _as_numbers(answers, "answers")
        reports = self._respond_to_numbers(numbers).reshape(numbers.shape + self._report_shape())
        if self.set_size == 0:
            reports = reports.view(bool)
        if is_a(answers, "pandas", "Series") and reports.ndim == 1:
            return shaped_like(answers, reports)
        return reports.tolist() if is_sequence(answers) else reports

    def respond_table(self, table: Any, *, column: str, keep: str | Sequence[str] = ()) -> Any:
        """The reports and the kept columns, in an order that says nothing of the table's.

        A pandas DataFrame gives a DataFrame with a new index, and any other table a dict of lists.
        """
        kept = [keep] if isinstance(keep, str) else list(keep)
        if column in kept:
            raise ValueError(f"keep names {column!r}, which would publish the true answers")
        try:
            answers, *others = (table[name] for name in (column, *kept))
        except KeyError as missing:
            raise ValueError(f"the table has no column {missing}") from None
        columns = [to_array(values) for values in (*others, self.respond(answers))]
        if len({len(values) for values in columns}) > 1:
            raise ValueError("the columns differ in length")
        order = _core.random_order(len(answers))
        result = {
            name: list(values[order]) for name, values in zip((*kept, column), columns, strict=True)
        }
        return (
            sys.modules["pandas"].DataFrame(result)
            if is_a(table, "pandas", "DataFrame")
            else result
        )

    def estimate(self, reports: Any, confidence: float = 0.95) -> list[ShareEstimate]:
        """Each category's share, from reports as respond() gave them. It costs no privacy."""
        counts = self._count_names(to_column(reports)) if self._named else self._count(reports)
        rows, plausible = counts.estimate(confidence)
        if not plausible:
            warnings.warn(
                "these reports are very unlikely to come from this epsilon and protocol",
                stacklevel=2,
            )
        return [ShareEstimate(name, *row) for name, row in zip(self.categories, rows, strict=True)]

    def _report_shape(self) -> tuple[int, ...]:
        return () if self.set_size == 1 else (self.set_size or len(self.categories),)

    def _count(self, reports: Any) -> _core.ReportCounts:
        array = to_array(reports)
        shape = self._report_shape()
        if array.size and (array.ndim == 0 or array.shape[1:] != shape):
            expected = f"a row of {shape[0]} values" if shape else "one number"
            raise ValueError(f"each report of the {self.protocol} protocol is {expected}")
        if self.set_size > 0:
            return self._count_numbers(_as_numbers(array, "reports"))
        if array.dtype != bool and not np.isin(_as_numbers(array, "reports"), (0, 1)).all():
            raise ValueError("a unary report holds only 0 and 1")
        return self._count_numbers(np.require(array, bool, "C").view(np.uint8))

    def _arguments(self) -> dict[str, Any]:
        return self._given
