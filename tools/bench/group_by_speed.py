"""Times release, with nothing to tune, against Polars' plain group-by of the same synthetic rows.

    python tools/bench/group_by_speed.py [--rows 1e7] [--csv] [SHAPE ...]

Polars groups by person and group, and then by group. Each time is the least of several runs.
"""

import argparse
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import optnoise

PERSON, GROUP = pl.col("person"), pl.col("group")
ROWS_PER_PERSON = 10
GROUPS_PER_PERSON = 4


class Shape(NamedTuple):
    groups: int
    person: Any = PERSON
    group: Any = GROUP
    listed: bool = False
    sums: bool = False


def text(form: str, numbers: Any) -> Any:
    return pl.format(form, numbers)


HOURS = (GROUP * 3_600_000_000).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Europe/Paris")
SHAPES = {
    "integers": Shape(100),
    "ten-listed": Shape(10, listed=True),
    "sum": Shape(100, sums=True),
    "sparse-integers": Shape(100, (PERSON.hash() // 2).cast(pl.Int64)),
    "text": Shape(100, text("P{}", PERSON), text("Town {}", GROUP)),
    "long-text": Shape(100, text("Patient.{}@example.org", PERSON), text("Town {}", GROUP)),
    "non-ascii": Shape(100, text("Zoë Müller {}", PERSON), text("Zürich {}", GROUP)),
    "categories": Shape(100, PERSON, text("Town {}", GROUP).cast(pl.Categorical)),
    "dates": Shape(365, PERSON, GROUP.cast(pl.Date)),
    "zoned-times": Shape(8760, PERSON, HOURS),
    "250k-groups": Shape(250_000),
    "250k-listed": Shape(250_000, listed=True),
    "1m-groups": Shape(1_000_000),
}


def make_table(shape: Shape, rows: int) -> Any:
    """Shuffled rows, whose people each keep to a few groups."""
    random = np.random.default_rng(1)
    people = random.integers(0, max(1, rows // ROWS_PER_PERSON), rows)
    groups = (people * 7919 + random.integers(0, GROUPS_PER_PERSON, rows) * 104_729) % shape.groups
    table = pl.DataFrame({"person": people, "group": groups, "pay": random.exponential(50, rows)})
    return table.with_columns(person=shape.person, group=shape.group)


def plain_group_by(rows: Any, shape: Shape) -> Any:
    sums = [pl.col("pay").sum()] if shape.sums else []
    by_person = rows.group_by("person", "group").agg(pl.len(), *sums)
    return by_person.group_by("group").agg(pl.col("len").sum(), *sums).collect()


def least_time(job: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def in_memory(table: Any, shape: Shape, runs: int) -> tuple[float, float]:
    options: dict[str, Any] = {"sum": "pay"} if shape.sums else {}
    if shape.listed:
        options["groups"] = range(shape.groups)
    options.update(person="person", group_by="group", count=True, epsilon=1, delta=1e-6)
    ours = least_time(lambda: optnoise.release(table, **options), runs)
    return ours, least_time(lambda: plain_group_by(table.lazy(), shape), runs)


def from_csv(table: Any, shape: Shape, runs: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        rows, groups, result = (Path(name, f"{stem}.csv") for stem in ("rows", "groups", "result"))
        table.write_csv(rows, float_precision=2)
        pl.DataFrame({"group": range(shape.groups)}).write_csv(groups)
        options = ["--person=person", "--group-by=group", "--count", "--epsilon=1", "--delta=1e-6"]
        options += ["--sum", "pay"] if shape.sums else []
        options += ["--groups", str(groups)] if shape.listed else []
        command = ["optnoise", "release", str(rows), *options, "-o", str(result)]
        ours = least_time(lambda: subprocess.run(command, check=True, capture_output=True), runs)
        return ours, least_time(lambda: plain_group_by(pl.scan_csv(rows), shape), runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rows", type=float, default=1e7)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--csv", action="store_true", help="time the command on a file")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"| {int(given.rows):,} rows | optnoise | Polars | Ratio |\n| --- | --- | --- | --- |")
    for name in given.shapes or SHAPES:
        shape = SHAPES[name]
        measure = from_csv if given.csv else in_memory
        ours, plain = measure(make_table(shape, int(given.rows)), shape, given.runs)
        print(f"| {name} | {ours:.3f} s | {plain:.3f} s | {ours / plain:.2f} |", flush=True)


if __name__ == "__main__":
    main()
