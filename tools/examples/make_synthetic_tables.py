"""Writes the manual's two synthetic tables beside this file. Nobody in them is real."""

import csv
import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

Row = tuple[str | int, ...]


def visits(rng: random.Random) -> Iterator[Row]:
    """A year at three clinics. Most patients come once or twice, and a few often."""
    yield "patient", "clinic", "month", "age", "minutes"
    months = range(1, 13)
    winter_peak = [2 + math.cos((month - 1) * math.pi / 6) for month in months]
    for patient in range(1, 4001):
        age = int(rng.triangular(0, 95, 40))
        clinic = rng.choices(["North", "South", "East"], [5, 3, 2])[0]
        count = math.ceil(rng.lognormvariate(age / 100, 0.8))
        for month in sorted(rng.choices(months, winter_peak, k=count)):
            minutes = math.ceil(rng.lognormvariate(2.7 + age / 150, 0.5))
            yield patient, clinic, month, age, minutes


def people(rng: random.Random) -> Iterator[Row]:
    """One row a person. The job says something about both illness and income."""
    yield "age", "job", "town", "income", "illness", "commute"
    chances = {"miner": (0.5, 0.4), "nurse": (0.2, 0.3), "lawyer": (0.1, 0.9), "cook": (0.1, 0.1)}
    for _ in range(1000):
        job = rng.choice(list(chances))
        ill, rich = chances[job]
        yield (
            rng.choice(["young", "old"]),
            job,
            rng.choice(["Hill", "Port", "Vale"]),
            "high" if rng.random() < rich else "low",
            "yes" if rng.random() < ill else "no",
            rng.choices(["walk", "bus", "car"], [2, 3, 5])[0],
        )


def write(name: str, rows: Iterable[Row]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    write("synthetic-visits.csv", visits(random.Random(1)))
    write("synthetic-people.csv", people(random.Random(2)))
