"""From raw rows to a set of private tables that add up."""

import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, Unpack

from . import _core
from ._containers import Number
from ._ledger import Ledger, amounts_to_spend
from ._plan_text import as_list, is_list, to_toml
from ._queries import check_one_mode
from ._released import FigureForecast, explain_gaps, to_columns
from ._stored import Stored
from ._tables import CsvOptions, Partition, Reading, Table, warn_holder

PlanSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


class TableForecast(NamedTuple):
    """`variance` is the mean variance of a count. `cells` is None if groups are selected."""

    name: str
    cells: int | None
    variance: float | None
    figures: list[FigureForecast]


@dataclass(frozen=True)
class PublicationForecast:
    """What a publication will do, told from its plan alone.

    `loss` is the weighted mean of the tables' variances. The next two are the same under an even
    split of the budget, and a value that no linear estimate from Gaussian noise goes under.
    """

    tables: list[TableForecast]
    loss: float | None
    loss_of_even_split: float | None
    lower_bound: float | None
    notes: list[str]


class PublishedTables(dict[str, Any]):
    """Each table under its name. `report` is the text of report.html, and `attrs` has the "limits"
    and "bounds" that were chosen and "notes" in words. All of it may be published."""

    report: str
    attrs: dict[str, Any]

    def _repr_html_(self) -> str:
        return self.report


def _with_lists(plan: Mapping[str, Any]) -> dict[str, Any]:
    """A copy whose public values are lists, since an iterator can be read only once."""
    columns = plan.get("columns")
    if not isinstance(columns, Mapping):
        return dict(plan)
    listed = {
        name: {**column, "values": as_list(column["values"])}
        for name, column in columns.items()
        if isinstance(column, Mapping) and is_list(column.get("values"))
    }
    return {**plan, "columns": {**columns, **listed}}


def _listed_objects(plan: Mapping[str, Any]) -> dict[str, list[Any]]:
    columns = (plan.get("columns") or {}).items()
    return {str(name): c["values"] for name, c in columns if c and is_list(c.get("values"))}


class Publication(Stored, _core.Publication):
    """Tables that together are private for all rows of a person, and whose counts and sums agree.

    plan: the path of a TOML plan, or a dict of the same shape.
    budget: {"epsilon", "delta", "mu_squared"} in place of the plan's own.
    """

    def __init__(self, plan: PlanSource, *, budget: dict[str, Any] | None = None) -> None:
        if isinstance(plan, Mapping):
            plan = _with_lists(plan)
            super().__init__(to_toml(plan), False, budget)
        elif isinstance(plan, str | os.PathLike):
            super().__init__(os.fsencode(plan), True, budget)
            path = Path(plan)  # A pipe cannot be read again, so its groups come back as text.
            plan = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
        else:
            raise ValueError("a plan is the path of a TOML file, or a dict")
        self._given = tomllib.loads(self._toml())
        self._listed = _listed_objects(plan)

    def dry_run(self) -> PublicationForecast:
        """The error that each table will have. It reads no rows and spends nothing."""
        fields = self._forecast()
        tables = [
            TableForecast(name, cells, variance, [FigureForecast(*figure) for figure in figures])
            for name, cells, variance, figures in fields["tables"]
        ]
        return PublicationForecast(**{**fields, "tables": tables})

    def check(self, table: Any, **csv: Unpack[CsvOptions]) -> Reading:
        """Reads the rows and tells their holder what was used. It spends and releases nothing."""
        return Reading(**self._read(self._open(table, csv))._report())

    def release(
        self,
        table: Any,
        *,
        ledger: Ledger | None = None,
        label: str = "publish",
        **csv: Unpack[CsvOptions],
    ) -> PublishedTables:
        """Spends the budget. Tables go in and come out as in Query.release."""
        source = self._open(table, csv)
        if ledger is not None:
            self._check_charge(ledger, label)
        return self._publish(
            self._read(source), ledger, label, lambda _, columns: source.frame_like(columns, {})
        )

    def _open(self, table: Any, csv: CsvOptions) -> Table:
        return Table(table, totals_are_rows=self._given["totals_are_rows"], **csv)

    def _merge(self, parts: list[bytes]) -> _core.PublicationTotals:
        return super()._merge(parts) if parts else self._read(Partition([]))

    def _publish(
        self,
        totals: _core.PublicationTotals,
        ledger: Ledger | None,
        label: str,
        to_frame: Callable[[list[str], dict[str, Any]], Any],
    ) -> PublishedTables:
        # First, since a warning may be set to raise, and the charge would then be lost.
        warn_holder(totals._report()["notices"])
        published = PublishedTables()
        tables, published.attrs, published.report = self._release(
            totals, self._listed, ledger, label
        )
        for name, groups, figures, cells in tables:
            columns = to_columns(groups, figures, *cells, self._given["intervals"])
            explain_gaps(columns, published.attrs["notes"])
            published[name] = to_frame(groups, columns)
        return published

    def _arguments(self) -> dict[str, Any]:
        return {"plan": self._given}

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"_listed": self._listed}


def make_publication(plan: PlanSource, share: Number | None, ledger: Ledger | None) -> Publication:
    budget = None if share is None else amounts_to_spend(None, None, share, ledger)
    return Publication(plan, budget=budget)


def publish(
    source: Any = None,
    plan: PlanSource | None = None,
    *,
    share: Number | None = None,
    ledger: Ledger | None = None,
    label: str = "publish",
    dry_run: bool = False,
    check: bool = False,
    **csv: Unpack[CsvOptions],
) -> Any:
    """Makes a Publication from the plan, and releases its tables once, as PublishedTables.

    share: a part of the ledger's whole budget, such as "1/4", in place of the plan's own.
    dry_run: give a PublicationForecast instead. It needs no source.
    check: give a Reading instead, which is for the holder of the rows alone. It charges nothing.
    """
    check_one_mode(dry_run, check)
    if plan is None:
        raise ValueError("publish needs a plan: the path of a TOML file, or a dict")
    publication = make_publication(plan, share, ledger)
    if dry_run:
        return publication.dry_run()
    if check:
        return publication.check(source, **csv)
    return publication.release(source, ledger=ledger, label=label, **csv)
