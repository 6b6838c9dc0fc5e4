"""Times `optnoise release` on CSV files against Polars reading and grouping them with no privacy.

python tools/bench/release_from_csv.py build/bin/optnoise [ROWS...]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

RUNS = 3
ROWS_PER_PERSON = 10
# The groups, and what comes before the number in a key.
SHAPES = [(10, ""), (1_000, ""), (1_000_000, ""), (1_000, "key "), (1_000, "clé ")]
QUERY = "--person person --group-by group --count --sum value --epsilon 1 --delta 1e-6"


def write_table(path: Path, rows: int, groups: int, prefix: str) -> None:
    generator = np.random.default_rng(1)
    table = pl.DataFrame(
        {
            "person": generator.integers(0, rows // ROWS_PER_PERSON, rows),
            "group": generator.integers(0, groups, rows),
            "value": generator.lognormal(3, 1, rows).round(2),
        }
    )
    if prefix:
        table = table.with_columns(
            (prefix + pl.col(name).cast(pl.String)).alias(name) for name in ("person", "group")
        )
    table.write_csv(path)


def group_plainly(path: Path) -> None:
    each = pl.scan_csv(path).group_by("person", "group").agg(pl.len(), pl.col("value").sum())
    each.group_by("group").agg(pl.col("len", "value").sum()).collect()


def least_time(job: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    print("rows        groups    keys       optnoise  Polars   ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        command = [sys.argv[1], "release", str(path), *QUERY.split()]
        for rows in [int(float(text)) for text in sys.argv[2:]] or [10**5, 10**6, 10**7]:
            for groups, prefix in SHAPES:
                write_table(path, rows, groups, prefix)
                ours = least_time(partial(subprocess.run, command, check=True, capture_output=True))
                plain = least_time(partial(group_plainly, path))
                keys = ("ASCII" if prefix.isascii() else "not ASCII") if prefix else "integers"
                print(
                    f"{rows:<12}{groups:<10}{keys:<11}{ours:<10.3f}{plain:<9.3f}{ours / plain:.2f}"
                )


if __name__ == "__main__":
    main()
