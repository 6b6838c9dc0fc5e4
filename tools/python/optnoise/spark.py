"""release() for a Spark DataFrame. It needs optnoise[spark] on the driver and on every worker.

Workers add up exact totals and draw no noise. The driver merges one result for each partition and
draws the noise once, so Spark may run any task again, and the caller may show the result twice.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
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

from ._containers import Number, batches, check_columns, to_cells
from ._ledger import Ledger
from ._queries import Query, QueryOptions

__all__ = ["release"]

_KEY = "key"
_RESULT = pa.schema([("partition", pa.int64()), ("totals", pa.binary()), ("error", pa.string())])
_RESULT_IN_SPARK = "partition long, totals binary, error string"


def _with_person_keys(query: Query, rows: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in rows:
        try:
            keys = pa.array(query._person_keys(to_cells(batch.columns[-1])), pa.binary())
        except ValueError:  # _add_up_partition refuses the same cell, and so the whole release.
            keys = pa.nulls(len(batch), pa.binary())
        yield pa.RecordBatch.from_arrays([*batch.columns, keys], [*batch.schema.names, _KEY])


def _add_up_partition(query: Query, rows: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """One accumulator takes every batch, since a person's rows may lie in several."""
    names = query._columns
    pieces = (dict(zip(names, b.columns, strict=False)) if names else b for b in rows)
    cells = chain.from_iterable(batches(piece, names) for piece in pieces)
    result = {"partition": TaskContext.get().partitionId()}
    try:
        result["totals"] = query._totals(cells)
    except ValueError as error:  # Bad input, which another attempt would not cure.
        result["error"] = str(error)
    yield pa.RecordBatch.from_pylist([result], _RESULT)


def _collect_totals(
    query: Query,
    frame: DataFrame,
    partitions: int | None = None,
    add_up: Callable[..., Iterator[pa.RecordBatch]] = _add_up_partition,
) -> list[bytes]:
    check_columns(frame.columns, query._columns)
    for name in query._columns:
        if isinstance(frame.schema[name].dataType, ArrayType | MapType | StructType):
            raise ValueError(f"column {name!r} must hold single values, not lists, maps or structs")
    quoted = ["`" + name.replace("`", "``") + "`" for name in query._columns] or ["true"]
    rows = frame.selectExpr(*(f"{name} AS c{i}" for i, name in enumerate(quoted)))
    if not query._given["row_is_person"]:
        # By the library's own key: Spark's equality would send "Ann" and "ann " apart, and each
        # would be bounded as a person. With a stated number of partitions, Spark splits none.
        if partitions is None:
            partitions = int(frame.sparkSession.conf.get("spark.sql.shuffle.partitions"))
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
    return [bytes(result.totals) for result in results]


def _to_frame(session: SparkSession, query: Query, columns: dict[str, Any]) -> DataFrame:
    group = query._given["group_by"]
    fields = [
        StructField(name, StringType() if name == group else DoubleType()) for name in columns
    ]
    cells = [
        map(str, cells) if name == group else cells.tolist() for name, cells in columns.items()
    ]
    return session.createDataFrame(list(zip(*cells, strict=True)), StructType(fields))


def release(
    frame: DataFrame,
    *,
    epsilon: Number,
    ledger: Ledger | None = None,
    label: str = "release",
    partitions: int | None = None,
    **options: Unpack[QueryOptions],
) -> DataFrame:
    """optnoise.release for a Spark DataFrame, with the same options. Groups come back as text.

    It runs at once, and gives a DataFrame of constants. The ledger is a file on the driver.
    People are spread over `partitions` tasks (default: spark.sql.shuffle.partitions).
    """
    query = Query(epsilon=epsilon, **options)
    if ledger is not None:
        query._check_charge(ledger, label)
    columns = query._publish(_collect_totals(query, frame, partitions), ledger, label)
    return _to_frame(frame.sparkSession, query, columns)
