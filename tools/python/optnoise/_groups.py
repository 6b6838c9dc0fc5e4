"""The keywords that say what to group by, in plain lists and dicts."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._containers import is_a
from ._tables import find_columns, labels_of


def _listed(values: Any, what: str) -> list[Any]:
    if is_a(values, "pyarrow", "Array", "ChunkedArray"):
        return list(values.to_pylist())
    if isinstance(values, str | bytes) or not isinstance(values, Iterable) or labels_of(values):
        raise ValueError(f"{what} must be a list of the groups themselves")
    return list(values)


def _by_column(given: Any, keyword: str) -> dict[Any, list[Any]]:
    if not isinstance(given, Mapping | None):
        raise ValueError(f"{keyword} is a dict from a column to a list")
    return {c: _listed(items, f"{keyword}[{c!r}]") for c, items in (given or {}).items()}


def _rows_of(frame: Any, columns: list[Any]) -> list[Any]:
    labels = labels_of(frame) or []
    # A frame with other columns is probably the private table, whose groups would all be published.
    if sorted(map(str, labels)) != sorted(map(str, columns)):
        raise ValueError(f"a frame of groups must have the columns {columns} and no others")
    cells = (_listed(frame[label], "a column") for label in find_columns(labels, columns))
    return list(zip(*cells, strict=True))


def _as_row(group: Any, width: int) -> tuple[Any, ...]:
    row = tuple(group) if isinstance(group, tuple | list | np.ndarray) else (group,)
    if len(row) != width:
        raise ValueError(f"each listed group needs one value for each of {width} group columns")
    return row


@dataclass(frozen=True)
class Grouping:
    columns: list[Any]
    values: dict[Any, list[Any]]
    bins: dict[Any, list[Any]]
    combinations: list[list[Any]]  # The values of each column, or nothing if none are listed.

    @staticmethod
    def of(group_by: Any, groups: Any, values: Any, bins: Any) -> "Grouping":
        values, bins = _by_column(values, "values"), _by_column(bins, "bins")
        if isinstance(groups, Mapping):
            if values.keys() & groups.keys():
                raise ValueError("give a column's values in groups or in values, not in both")
            values, groups = {**_by_column(groups, "groups"), **values}, None
        if group_by is None:
            group_by = labels_of(groups) or list({**values, **bins})
        columns = list(group_by) if isinstance(group_by, list | tuple) else [group_by]
        for column in {**values, **bins}:
            if column not in columns:
                raise ValueError(f"{column!r} has values or bins, but is not in group_by")
        if groups is None:
            return Grouping(columns, values, bins, [])
        if not columns:
            raise ValueError("a list of groups needs group_by")
        if isinstance(groups, os.PathLike):
            groups = _core.read_group_list(os.fsencode(groups), list(map(str, columns)))
        listed = _rows_of(groups, columns) if labels_of(groups) else _listed(groups, "groups")
        if len(columns) == 1 and not (values or bins):
            if listed and isinstance(listed[0], tuple | list):
                listed = [_as_row(group, 1)[0] for group in listed]
            return Grouping(columns, {columns[0]: listed}, {}, [])
        rows = [_as_row(group, len(columns)) for group in listed]
        return Grouping(columns, values, bins, [[r[i] for r in rows] for i in range(len(columns))])

    def keywords(self) -> dict[str, Any]:
        """Those that make it again."""
        groups = list(zip(*self.combinations, strict=True)) if self.combinations else None
        return {
            "group_by": self.columns,
            "groups": groups,
            "values": self.values,
            "bins": self.bins,
        }

    def objects(self) -> list[list[Any]]:
        """For each column, the objects that its groups are to come back as."""
        listed = self.combinations or [[] for _ in self.columns]
        return [
            [] if column in self.bins else self.values.get(column, combined)
            for column, combined in zip(self.columns, listed, strict=True)
        ]
