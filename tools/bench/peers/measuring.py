"""Timing, and the tables that the benchmark prints."""

import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")
RUNS_SECONDS = 0.5


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """The best time of at least two runs, which leaves out warming up, and the last result."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) >= 2 and sum(times) >= RUNS_SECONDS:
            return min(times), result


def mean_with_error(samples: Any) -> tuple[float, float]:
    return float(np.mean(samples)), float(np.std(samples, ddof=1) / math.sqrt(np.size(samples)))


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.4g} {unit}"
    return f"{seconds * 1e9:.4g} ns"


class Table:
    """Prints rows as they are measured. The first is the one that the others are held against."""

    def __init__(self, title: str, time_heading: str, *figure_headings: str) -> None:
        self._first: list[float] = []
        figures = "".join(f"{heading:>22}{'x ours':>8}" for heading in figure_headings)
        print(f"\n{title}\n  {'':<34}{'n':>9}{time_heading:>13}{'x ours':>9}{figures}")

    def add(self, name: str, n: int, seconds: float, *figures: tuple[float, float | None]) -> None:
        self._first = self._first or [seconds, *(value for value, _ in figures)]
        line = f"  {name:<34}{n:>9}{_duration(seconds):>13}{seconds / self._first[0]:>9.2f}"
        for (value, error), ours in zip(figures, self._first[1:], strict=True):
            text = f"{value:.8g}" if error is None else f"{value:.4g} +- {error:.2g}"
            line += f"{text:>22}{value / ours:>8.4f}"
        print(line, flush=True)
