"""From raw rows to a private table."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

from . import _core
from ._containers import Number
from ._groups import Grouping
from ._ledger import Ledger, amounts_to_spend
from ._released import FigureForecast, Forecast, explain_gaps, to_columns
from ._stored import Stored
from ._tables import CsvOptions, Reading, Table, warn_holder

Bounds: TypeAlias = Mapping[str, tuple[Number, Number] | None] | Sequence[str] | str


class QueryOptions(TypedDict, total=False):
    """The keywords of a query, beside its budget. Query describes them."""

    person: str
    row_is_person: bool
    count: bool
    people: bool
    sum: Bounds
    mean: Bounds
    median: Bounds
    quantile: Mapping[float, Bounds]
    variance: Bounds
    stddev: Bounds
    group_by: str | Sequence[str]
    groups: Any
    values: Mapping[str, Iterable[Any]]
    bins: Mapping[str, Iterable[Number]]
    where: str | Sequence[str]
    groups_per_person: int
    rows_per_group: int
    rows_per_person: int
    total_per_person: Mapping[str, Number]
    selection_share: Number
    intervals: bool
    clip_counts: bool
    person_keys: str
    bad_cells: str
    totals_are_rows: bool


class ReleaseOptions(QueryOptions, CsvOptions, total=False):
    pass


def _bounds(given: Any, keyword: str) -> dict[Any, Any]:
    if isinstance(given, Mapping | None):
        return copy.deepcopy(dict(given or {}))
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise ValueError(f"{keyword} takes columns, or dicts such as {{'pay': (0, 200_000)}}")
    return dict.fromkeys(names)


def _mapping(given: Any, form: str) -> dict[Any, Any]:
    if not isinstance(given, Mapping | None):
        raise ValueError(form)
    return dict(given or {})


class Query(Stored, _core.Query):
    """A table of statistics that is (epsilon, delta)-private for all rows of a person.

    Choose every option without looking at the data. Limits and bounds that you leave out are chosen
    privately, within the same budget.

    epsilon, delta: totals for the whole table. mu_squared replaces epsilon for a Gaussian budget.
    person: the column that says whose row it is. Or else row_is_person=True.
    count, people: whether to count rows, and distinct people.
    sum, mean, median, variance, stddev: a column, a list of them, or {column: (low, high)}. Values
        are clamped to the bounds, and missing ones are left out.
    quantile: {rank: columns as above}, such as {0.9: "pay"}.
    group_by: a column, or a list of them. Groups that are not public are selected privately, which
        takes a delta and, beside other figures, selection_share of the budget.
    groups: the public groups: a list, a list of tuples, a data frame of combinations, the Path of a
        CSV file of them, or a dict as for values.
    values, bins: {column: its public values}, and {column: the edges of its half-open bins}.
    where: a filter such as "age>=18", or a list of them, with =, !=, <, <=, > or >=.
    groups_per_person, rows_per_group: what a person may contribute. The rest is dropped at random.
    rows_per_person, total_per_person: scale a person down to so many rows, or to {column: total}.
    intervals: False gives no _low and _high, and spends their part of the budget on the figures.
    clip_counts: give 0 for a negative count, which biases small counts upward.
    person_keys: for people such as "aB" and "Ab", or "07" and "7". "checked" refuses the second.
        "exact" takes them for two, so one person under k spellings has the privacy of a group of
        k. "merged" takes them for one, so two who are merged each get 2 epsilon and
        (1 + exp(epsilon)) delta.
    bad_cells: "skip" leaves out the row of a cell that cannot be read, so that none stops a run.
    totals_are_rows: a first or last row that is labelled as a total is a real row.
    """

    def __init__(
        self,
        *,
        epsilon: Number = 0,
        delta: Number = 0,
        mu_squared: Number = 0,
        person: str | None = None,
        row_is_person: bool = False,
        count: bool = False,
        people: bool = False,
        sum: Bounds | None = None,
        mean: Bounds | None = None,
        median: Bounds | None = None,
        quantile: Mapping[float, Bounds] | None = None,
        variance: Bounds | None = None,
        stddev: Bounds | None = None,
        group_by: str | Sequence[str] | None = None,
        groups: Any = None,
        values: Mapping[str, Iterable[Any]] | None = None,
        bins: Mapping[str, Iterable[Number]] | None = None,
        where: str | Sequence[str] | None = None,
        groups_per_person: int | None = None,
        rows_per_group: int | None = None,
        rows_per_person: int | None = None,
        total_per_person: Mapping[str, Number] | None = None,
        selection_share: Number = 0.5,
        intervals: bool = True,
        clip_counts: bool = False,
        person_keys: str = "checked",
        bad_cells: str = "stop",
        totals_are_rows: bool = False,
    ) -> None:
        if isinstance(person, list):
            raise ValueError("person names one column")
        filters = [where] if isinstance(where, str) else [] if where is None else where
        if not isinstance(filters, list | tuple) or not all(isinstance(f, str) for f in filters):
            raise ValueError("where is a text such as 'age>=18', or a list of them")
        ranks = _mapping(quantile, "quantile is a dict such as {0.9: 'pay'}")
        self._grouping = Grouping.of(group_by, groups, values, bins)
        self._given: dict[str, Any] = {
            "epsilon": epsilon,
            "delta": delta,
            "mu_squared": mu_squared,
            "person": person,
            "row_is_person": row_is_person,
            "count": count,
            "people": people,
            "sum": _bounds(sum, "sum"),
            "mean": _bounds(mean, "mean"),
            "median": _bounds(median, "median"),
            "quantile": {rank: _bounds(of, "each rank of quantile") for rank, of in ranks.items()},
            "variance": _bounds(variance, "variance"),
            "stddev": _bounds(stddev, "stddev"),
            **self._grouping.keywords(),
            "where": list(filters),
            "groups_per_person": groups_per_person,
            "rows_per_group": rows_per_group,
            "rows_per_person": rows_per_person,
            "total_per_person": _mapping(
                total_per_person, "total_per_person is a dict such as {'pay': 50_000}"
            ),
            "selection_share": selection_share,
            "intervals": intervals,
            "clip_counts": clip_counts,
            "person_keys": person_keys,
            "bad_cells": bad_cells,
            "totals_are_rows": totals_are_rows,
        }
        super().__init__({**self._given, "combinations": self._grouping.combinations})
        ends = ("", "_low", "_high") if intervals else ("",)
        headings = [figure + end for figure in self._figure_names() for end in ends]
        headings += self._grouping.columns
        if len(set(headings)) < len(headings):
            raise ValueError(
                "two columns of the result would have one name: rename an input column"
            )

    def dry_run(self) -> Forecast:
        """The noise, errors and group sizes to expect. It reads no rows and spends nothing."""
        fields = self._forecast()
        return Forecast(**{**fields, "figures": [FigureForecast(*f) for f in fields["figures"]]})

    def check(self, table: Any, **csv: Unpack[CsvOptions]) -> Reading:
        """Reads the rows and tells their holder what was used. It spends and releases nothing."""
        return Reading(**self._read(self._open(table, csv))._report())

    def release(
        self,
        table: Any,
        *,
        ledger: Ledger | None = None,
        label: str = "release",
        **csv: Unpack[CsvOptions],
    ) -> Any:
        """Spends the budget on a table: a pandas or Polars frame, a DuckDB relation, an Arrow
        table, dataset or stream, a dict of columns, an iterable of frames or dicts, or the path of
        a CSV or Parquet file.

        pandas gives a pandas frame, Polars a Polars frame, and the rest a dict of columns: the
        groups, then each figure with _low and _high for a 95% interval. Its `attrs` has the
        "limits" and "bounds" that were chosen, and "notes" in words. Those may be published too.
        What only the rows' holder may know comes as a HolderNotice warning, before any charge.
        """
        source = self._open(table, csv)
        if ledger is not None:
            self._check_charge(ledger, label)
        return source.frame_like(*self._publish(self._read(source), ledger, label))

    def _open(self, table: Any, csv: CsvOptions) -> Table:
        return Table(table, totals_are_rows=self._given["totals_are_rows"], **csv)

    def _publish(
        self, totals: _core.Totals, ledger: Ledger | None, label: str
    ) -> tuple[dict[Any, Any], dict[str, Any]]:
        """Draws the noise. Gives the columns, and what was chosen."""
        # First, since a warning may be set to raise, and the charge would then be lost.
        warn_holder(totals._report()["notices"])
        cells, chosen = self._release(totals, self._grouping.objects(), ledger, label)
        columns = to_columns(
            self._grouping.columns, self._figure_names(), *cells, self._given["intervals"]
        )
        explain_gaps(columns, chosen["notes"])
        return columns, chosen

    def _arguments(self) -> dict[str, Any]:
        return self._given


def check_one_mode(dry_run: bool, check: bool) -> None:
    if dry_run and check:
        raise ValueError("dry_run reads no rows and check reads them, so ask for one at a time")


def make_query(
    amounts: dict[str, Any], options: Mapping[str, Any], dry_run: bool, check: bool
) -> Query:
    check_one_mode(dry_run, check)
    return Query(**amounts, **options)


def release(
    table: Any = None,
    *,
    epsilon: Number | None = None,
    delta: Number | None = None,
    share: Number | None = None,
    ledger: Ledger | None = None,
    label: str = "release",
    dry_run: bool = False,
    check: bool = False,
    **options: Unpack[ReleaseOptions],
) -> Any:
    """Makes a Query from the options, and releases the table once. See Query and Query.release.

    share: a part of the ledger's whole budget, such as "1/50", in place of epsilon and delta.
    dry_run: give a Forecast instead. It needs no table.
    check: give a Reading instead, which is for the holder of the rows alone. It charges nothing.
    """
    keywords: dict[str, Any] = dict(options)
    csv = {name: keywords.pop(name) for name in CsvOptions.__annotations__ if name in keywords}
    query = make_query(amounts_to_spend(epsilon, delta, share, ledger), keywords, dry_run, check)
    if dry_run:
        return query.dry_run()
    if check:
        return query.check(table, **csv)
    return query.release(table, ledger=ledger, label=label, **csv)
