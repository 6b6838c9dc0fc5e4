"""release() and publish() for a Spark DataFrame. The driver and workers need optnoise[spark].

Workers add up exact totals and draw no noise. The driver merges one result for each partition and
draws the noise once, so Spark may run any task again, and the caller may show the result twice.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Unpack

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import (
    ArrayType,
    BinaryType,
    DoubleType,
    MapType,
    StringType,
    StructField,
    StructType,
)

from ._columns import to_column
from ._containers import Number
from ._ledger import Ledger, amounts_to_spend
from ._publications import PlanSource, Publication, make_publication
from ._queries import Query, QueryOptions, check_one_mode, make_query
from ._tables import Partition, Reading, find_columns

__all__ = ["publish", "release"]

_KEY = "key"
_DEFAULT_PARTITIONS = 200  # Spark's own.
_RESULT = pa.schema([("partition", pa.int64()), ("totals", pa.binary()), ("error", pa.string())])
_RESULT_IN_SPARK = "partition long, totals binary, error string"


def _with_person_keys(
    query: Query | Publication, rows: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in rows:
        try:
            keys = pa.array(query._person_keys(to_column(batch.columns[0])), pa.binary())
        except ValueError:  # _add_up_partition refuses the same type, and so the whole release.
            keys = pa.nulls(len(batch), pa.binary())
        yield pa.RecordBatch.from_arrays([*batch.columns, keys], [*batch.schema.names, _KEY])


def _add_up_partition(
    query: Query | Publication, rows: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """One accumulator takes every batch, since a person's rows may lie in several."""
    names = query._columns()
    pieces = (dict(zip(names, b.columns, strict=False)) if names else b for b in rows)
    result = {"partition": TaskContext.get().partitionId()}
    try:
        result["totals"] = query._read(Partition(pieces))._bytes()
    except ValueError as error:  # Bad input, which another attempt would not cure.
        result["error"] = str(error)
    yield pa.RecordBatch.from_pylist([result], _RESULT)


def _shuffle_partitions(session: SparkSession) -> int:
    """Some platforms set "auto", but a number must be stated or Spark may split a person."""
    setting = str(session.conf.get("spark.sql.shuffle.partitions"))
    return int(setting) if setting.isdecimal() and int(setting) > 0 else _DEFAULT_PARTITIONS


def _collect_totals(
    query: Query | Publication,
    frame: DataFrame,
    partitions: int | None = None,
    add_up: Callable[..., Iterator[pa.RecordBatch]] = _add_up_partition,
) -> Any:
    names = find_columns(frame.columns, query._columns())
    for name in names:
        if isinstance(frame.schema[name].dataType, ArrayType | MapType | StructType):
            raise ValueError(f"column {name!r} must hold single values, not lists, maps or structs")
    quoted = ["`" + name.replace("`", "``") + "`" for name in names] or ["true"]
    rows = frame.selectExpr(*(f"{name} AS c{i}" for i, name in enumerate(quoted)))
    if not query._given["row_is_person"]:
        # By the library's own key: Spark's equality would send "Ann" and "ann " apart, and each
        # would be bounded as a person. With a stated number of partitions, Spark splits none.
        if partitions is None:
            partitions = _shuffle_partitions(frame.sparkSession)
        keyed = StructType([*rows.schema.fields, StructField(_KEY, BinaryType())])
        rows = rows.mapInArrow(partial(_with_person_keys, query), keyed)
        rows = rows.repartition(partitions, _KEY).drop(_KEY)
    # collect keeps one attempt of each task. Spark's accumulators may count several.
    results = rows.mapInArrow(partial(add_up, query), _RESULT_IN_SPARK).collect()
    for result in results:
        if result.error is not None:
            raise ValueError(f"in partition {result.partition}: {result.error}")
    if len({result.partition for result in results}) != len(results):
        raise RuntimeError("Spark gave two results for one partition, so nothing was released")
    return query._merge([bytes(result.totals) for result in results])


def _to_frame(session: SparkSession, groups: list[str], columns: dict[str, Any]) -> DataFrame:
    fields = [
        StructField(name, StringType() if name in groups else DoubleType()) for name in columns
    ]
    cells = [
        map(str, cells) if name in groups else cells.tolist() for name, cells in columns.items()
    ]
    return session.createDataFrame(list(zip(*cells, strict=True)), StructType(fields))


def release(
    frame: DataFrame,
    *,
    epsilon: Number | None = None,
    delta: Number | None = None,
    share: Number | None = None,
    ledger: Ledger | None = None,
    label: str = "release",
    dry_run: bool = False,
    check: bool = False,
    partitions: int | None = None,
    **options: Unpack[QueryOptions],
) -> Any:
    """optnoise.release for a Spark DataFrame, with the same options. Groups come back as text.

    It runs at once, and gives a DataFrame of constants, with `attrs` as optnoise.release has. The
    ledger is a file on the driver. People are spread over `partitions` tasks (default:
    spark.sql.shuffle.partitions, or 200 if that is not a number).
    """
    keywords: dict[str, Any] = dict(options)
    if isinstance(listed := keywords.get("groups"), DataFrame):
        keywords["groups"] = listed.toArrow() if hasattr(listed, "toArrow") else listed.toPandas()
    query = make_query(amounts_to_spend(epsilon, delta, share, ledger), keywords, dry_run, check)
    if dry_run:
        return query.dry_run()
    if check:
        return Reading(**_collect_totals(query, frame, partitions)._report())
    if ledger is not None:
        query._check_charge(ledger, label)
    columns, chosen = query._publish(_collect_totals(query, frame, partitions), ledger, label)
    released = _to_frame(frame.sparkSession, query._grouping.columns, columns)
    released.attrs = chosen
    return released


def publish(
    frame: DataFrame,
    plan: PlanSource,
    *,
    share: Number | None = None,
    ledger: Ledger | None = None,
    label: str = "publish",
    dry_run: bool = False,
    check: bool = False,
    partitions: int | None = None,
) -> Any:
    """optnoise.publish for a Spark DataFrame. Each table is a DataFrame, as release gives."""
    check_one_mode(dry_run, check)
    publication = make_publication(plan, share, ledger)
    if dry_run:
        return publication.dry_run()
    if check:
        return Reading(**_collect_totals(publication, frame, partitions)._report())
    if ledger is not None:
        publication._check_charge(ledger, label)
    totals = _collect_totals(publication, frame, partitions)
    return publication._publish(totals, ledger, label, partial(_to_frame, frame.sparkSession))
