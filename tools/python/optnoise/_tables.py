"""Opens a table where it lives, for the library's row loop.

Other libraries are recognised if the caller has imported them. Only a Parquet file imports one.
"""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, Unpack

from ._columns import Column, to_column
from ._containers import is_a

Piece: TypeAlias = tuple[int, list[Column]]

_FORMS = (
    "a table is a pandas or Polars frame, a DuckDB relation, an Arrow table, dataset or stream, a "
    "dict of columns, an iterable of frames or dicts, or the path of a CSV or Parquet file. For a "
    "Spark DataFrame, use optnoise.spark.release"
)


class CsvOptions(TypedDict, total=False):
    """What the command's options of the same names say about a CSV file."""

    separator: str
    decimal: str
    header_line: int
    multiline: str


class HolderNotice(UserWarning):
    """What the holder of the rows should know about them. It is not private enough to publish."""


@dataclass(frozen=True)
class Reading:
    """What was read, for the holder of the rows alone. None of it is private enough to publish.

    Each of the `rows` is `used`, or was left out: as `bad` under bad_cells="skip", for being
    `without_person`, as `filtered`, or as `unlisted` in the groups and bins.
    """

    rows: int
    people: int
    used: int
    bad: int
    without_person: int
    filtered: int
    unlisted: int
    notices: list[str]


class Columns(dict[Any, Any]):
    """A dict of columns, with `attrs` as a data frame has."""

    attrs: dict[str, Any]


def warn_holder(notices: Iterable[str], category: type[Warning] = HolderNotice) -> None:
    """Warns at the line that called this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for notice in notices:
        warnings.warn(notice, category, stacklevel=level)


def find_columns(labels: Iterable[Any], names: Iterable[Any]) -> list[Any]:
    """The label of each name. In pandas and in a dict a label may be any object."""
    by_name: dict[str, list[Any]] = {}
    for label in labels:
        by_name.setdefault(str(label), []).append(label)
    for name in map(str, names):
        if len(by_name.get(name, ())) != 1:
            problem = "more than one column" if name in by_name else "no column"
            raise ValueError(f"the table has {problem} named {name!r}")
    return [by_name[str(name)][0] for name in names]


def labels_of(frame: object) -> list[Any] | None:
    """The columns of a table that is in memory, or None for anything else."""
    if is_a(frame, "pyarrow", "Table", "RecordBatch"):
        return list(frame.schema.names)  # type: ignore[attr-defined]
    if is_a(frame, "pandas", "DataFrame") or is_a(frame, "polars", "DataFrame"):
        return list(frame.columns)  # type: ignore[attr-defined]
    return list(frame) if isinstance(frame, Mapping) else None


def _unpack(frame: Any, names: Sequence[Any]) -> tuple[int, list[Any]]:
    labels = labels_of(frame)
    if labels is None:
        raise ValueError(_FORMS)
    columns = [frame[label] for label in find_columns(labels, names)]
    # A bare count reads no column, but still needs the number of rows.
    measured = columns or (frame.values() if isinstance(frame, Mapping) else [frame])
    if any(
        isinstance(c, str | bytes | Mapping | set) or not hasattr(c, "__len__") for c in measured
    ):
        raise ValueError("each column of a table must be an array or a list")
    lengths = {len(column) for column in measured}
    if len(lengths) > 1:
        raise ValueError("the table's columns differ in length")
    return max(lengths, default=0), columns


def _frames(table: Any) -> Iterator[Any]:
    if labels_of(table) is not None:
        yield table
        return
    if not isinstance(table, Iterable) or isinstance(table, str | bytes):
        raise ValueError(_FORMS)
    frame = None
    for frame in table:
        yield frame
    if frame is None:
        raise ValueError("the table has no pieces: an iterator can be read only once")


def _pieces(frames: Iterable[Any], names: Sequence[str]) -> Iterator[Piece]:
    for frame in frames:
        rows, columns = _unpack(frame, names)
        yield rows, [to_column(column) for column in columns]


def _from_engine(call: Any, *arguments: Any, **keywords: Any) -> Any:
    """Another engine's error may quote a cell, so not even the new one's context may hold it."""
    try:
        return call(*arguments, **keywords)
    except MemoryError:
        raise
    except Exception as error:
        failure = type(error).__name__
    raise ValueError(
        f"the engine that makes the table failed ({failure}). Its message may quote a cell, so it "
        "is left out: read the table by itself to see it"
    )


def _engine_frames(frames: Iterable[Any]) -> Iterator[Any]:
    rest = _from_engine(iter, frames)
    while (frame := _from_engine(next, rest, None)) is not None:
        yield frame


def _distinct(labels: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns to ask an engine for: each once, and one at least, to count the rows."""
    labels = list(labels)
    return list(dict.fromkeys(find_columns(labels, names))) or labels[:1]


def _lazy_frames(lazy: Any, names: Sequence[str]) -> Iterator[Any]:
    polars = sys.modules["polars"]
    wanted = _distinct(_from_engine(lazy.collect_schema).names(), names)
    lazy = lazy.select(polars.selectors.by_name(wanted))
    if not hasattr(lazy, "collect_batches"):
        yield _from_engine(lazy.collect)
        return
    yield from _engine_frames(_from_engine(lazy.collect_batches))


def _is_parquet(path: Path) -> bool:
    if path.suffix.lower() in (".parquet", ".pq"):
        return True
    try:
        if not path.is_file():  # Looking into a pipe would take its first bytes.
            return False
        with path.open("rb") as file:
            start = file.read(4)
            file.seek(-4, os.SEEK_END)
            return start == file.read(4) == b"PAR1"
    except OSError:  # The library's reader says what is wrong.
        return False


def _open_parquet(path: Path) -> Any:
    try:
        datasets = import_module("pyarrow.dataset")
    except ImportError:
        raise ValueError("a Parquet file is read through pyarrow: pip install pyarrow") from None
    try:
        return datasets.dataset(path.absolute(), format="parquet")
    except (OSError, ValueError) as error:  # No row has been read yet.
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else error
        raise ValueError(f"cannot read {path}: {cause}") from None


def _stream(table: Any, names: Sequence[str]) -> Any:
    """An Arrow stream of the table, with only these columns if its engine can leave out others."""
    if is_a(table, "pyarrow.dataset", "Dataset"):
        table = _from_engine(table.scanner, columns=_distinct(table.schema.names, names))
    if is_a(table, "pyarrow.dataset", "Scanner"):
        table = _from_engine(table.to_reader)
    if is_a(table, "duckdb", "DuckDBPyRelation"):
        quoted = ('"' + name.replace('"', '""') + '"' for name in _distinct(table.columns, names))
        table = _from_engine(table.project, ", ".join(quoted))
    return _from_engine(table.__arrow_c_stream__)


class Table:
    """Any table, as bindings/table.cc reads it."""

    has_order = True

    def __init__(
        self, source: Any, *, totals_are_rows: bool = False, **csv: Unpack[CsvOptions]
    ) -> None:
        for name in csv.keys() - CsvOptions.__annotations__.keys():
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        given = {name: value for name, value in csv.items() if value is not None}
        self._source: Any = Path(source) if isinstance(source, str | os.PathLike) else source
        self._is_csv = isinstance(self._source, Path) and not _is_parquet(self._source)
        if given and not self._is_csv:
            raise ValueError(f"{next(iter(given))} is for the path of a CSV file")
        self.format = {**given, "totals_are_rows": totals_are_rows}

    def open(self, names: Sequence[str]) -> tuple[str, Any]:
        source = self._source
        if self._is_csv:
            return "csv", os.fsencode(source)
        if isinstance(source, Path):
            source = _open_parquet(source)
        if is_a(source, "polars", "LazyFrame"):
            return "pieces", _pieces(_lazy_frames(source, names), names)
        if is_a(source, "pyspark.sql", "DataFrame"):
            raise ValueError(_FORMS)
        if is_a(source, "pyarrow", "RecordBatchReader"):  # As a stream, a used one looks empty.
            return "pieces", _pieces(_frames(_engine_frames(source)), names)
        is_scanned = is_a(source, "pyarrow.dataset", "Dataset", "Scanner")
        if labels_of(source) is None and (is_scanned or hasattr(source, "__arrow_c_stream__")):
            return "stream", _stream(source, names)
        return "pieces", _pieces(_frames(source), names)

    def frame_like(self, columns: dict[Any, Any], attrs: dict[str, Any]) -> Any:
        """A pandas frame for a pandas frame, a Polars frame for a Polars frame, or else a dict."""
        if is_a(self._source, "pandas", "DataFrame"):
            frame = sys.modules["pandas"].DataFrame(columns)
        elif is_a(self._source, "polars", "DataFrame", "LazyFrame"):
            polars = sys.modules["polars"]
            # With no group selected, nothing else says that the names are text.
            texts = {
                name: polars.String for name, c in columns.items() if isinstance(c, list) and not c
            }
            frame = polars.DataFrame(columns, schema_overrides=texts, strict=False)
        else:
            frame = Columns(columns)
        frame.attrs = attrs
        return frame


class Partition(Table):
    """A shuffled part of a table. It may have no pieces, and its first row is like any other."""

    has_order = False

    def open(self, names: Sequence[str]) -> tuple[str, Any]:
        return "pieces", _pieces(self._source, names)
