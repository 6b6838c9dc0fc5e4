"""From raw rows to a private table of counts, sums and means."""

import copy
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypedDict, Unpack

from . import _core
from ._containers import Number, batches, is_a
from ._ledger import Ledger
from ._stored import Stored

Bounds: TypeAlias = Mapping[str, tuple[Number, Number]]


class QueryOptions(TypedDict, total=False):
    """The keywords of a query, beside epsilon. Query describes them."""

    delta: Number
    person: str
    row_is_person: bool
    count: bool
    sum: Bounds
    mean: Bounds
    group_by: str
    groups: Iterable[Any]
    groups_per_person: int
    rows_per_group: int
    selection_share: Number
    clip_counts: bool
    person_keys: str


class Query(Stored, _core.Query):
    """Counts, sums and means that are (epsilon, delta)-private for all rows of a person.

    Choose every option without looking at the data.

    person: the column that says whose row it is. Or else row_is_person=True.
    count: whether to count rows.
    sum, mean: {column: (low, high)}. Values are clamped, and missing ones are left out.
    group_by, groups: a column, and the public list of its groups. Without the list, groups are
        selected privately, which takes a delta and selection_share of epsilon.
    groups_per_person, rows_per_group: what a person may contribute. The rest is dropped at random.
    clip_counts: give 0 for a negative count, which biases small counts upward.
    person_keys: for people such as "aB" and "Ab", or "07" and "7". "checked" refuses the second.
        "exact" takes them for two, so one person under k spellings gets k times epsilon. "merged"
        takes them for one, so two who are merged get up to twice epsilon.
    """

    def __init__(
        self,
        *,
        epsilon: Number,
        delta: Number = 0,
        person: str | None = None,
        row_is_person: bool = False,
        count: bool = False,
        sum: Bounds | None = None,
        mean: Bounds | None = None,
        group_by: str | None = None,
        groups: Iterable[Any] | None = None,
        groups_per_person: int = 1,
        rows_per_group: int = 1,
        selection_share: Number = 0.5,
        clip_counts: bool = False,
        person_keys: str = "checked",
    ) -> None:
        if not all(isinstance(bounds, Mapping | None) for bounds in (sum, mean)):
            raise ValueError("sum and mean are dicts such as {'pay': (0, 200_000)}")
        if isinstance(groups, str | bytes):
            raise ValueError("groups is the list of the groups themselves")
        if isinstance(group_by, list) or isinstance(person, list):
            raise ValueError("person and group_by each name one column")
        self._given: dict[str, Any] = {
            "epsilon": epsilon,
            "delta": delta,
            "person": person,
            "row_is_person": row_is_person,
            "count": count,
            "sum": copy.deepcopy(dict(sum or {})),
            "mean": copy.deepcopy(dict(mean or {})),
            "group_by": group_by,
            "groups": None if groups is None else list(groups),
            "groups_per_person": groups_per_person,
            "rows_per_group": rows_per_group,
            "selection_share": selection_share,
            "clip_counts": clip_counts,
            "person_keys": person_keys,
        }
        super().__init__(self._given)
        keys = [name for name in (group_by, person) if name is not None]
        self._columns = [*{**self._given["sum"], **self._given["mean"]}, *keys]  # As _totals reads.
        self._headings = [
            figure + end for figure in self._figure_names() for end in ("", "_low", "_high")
        ]
        if group_by in self._headings or len(set(self._headings)) < len(self._headings):
            raise ValueError(
                "two columns of the result would have one name: rename an input column"
            )

    def release(self, table: Any, *, ledger: Ledger | None = None, label: str = "release") -> Any:
        """Spends epsilon and delta on a table, or on an iterable of its pieces.

        A pandas DataFrame gives a DataFrame, and any other table a dict of columns: the group, then
        count, sum_COLUMN and mean_COLUMN, each with _low and _high for a 95% interval.
        """
        if ledger is not None:
            self._check_charge(ledger, label)
        columns = self._publish([self._totals(batches(table, self._columns))], ledger, label)
        if is_a(table, "pandas", "DataFrame"):
            return sys.modules["pandas"].DataFrame(columns)
        return columns

    def _publish(self, totals: list[bytes], ledger: Ledger | None, label: str) -> dict[str, Any]:
        """Merges the totals of disjoint people and draws the noise."""
        names, figures = self._release(totals, ledger, label)
        rows = figures.reshape(len(names), len(self._headings))
        columns = dict(zip(self._headings, rows.T.copy(), strict=True))
        if self._given["group_by"] is None:
            return columns
        listed = {self._group_key(group): group for group in self._given["groups"] or []}
        return {self._given["group_by"]: [listed.get(name, name) for name in names], **columns}

    def _arguments(self) -> dict[str, Any]:
        return self._given


def release(
    table: Any,
    *,
    epsilon: Number,
    ledger: Ledger | None = None,
    label: str = "release",
    **options: Unpack[QueryOptions],
) -> Any:
    """Makes a Query from the options, and releases the table once."""
    return Query(epsilon=epsilon, **options).release(table, ledger=ledger, label=label)
