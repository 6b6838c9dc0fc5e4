"""The budget of the sections on real tables, and optnoise's releases under it."""

import os
import warnings
from typing import Any

import optnoise

EPSILON = float(os.environ.get("PEERS_EPSILON", 1))
DELTA = float(os.environ.get("PEERS_DELTA", 1e-6))
RELEASES = 500


def releases(rows: Any, **options: Any) -> list[dict[str, Any]]:
    """Independent releases of one query. The rows are read once, which no public call offers."""
    query = optnoise.Query(epsilon=EPSILON, delta=DELTA, **options)
    totals = query._read(query._open(rows, {}))._bytes()
    with warnings.catch_warnings(action="ignore"):  # Blanks and open intervals are counted instead.
        return [query._publish(query._merge([totals]), None, "")[0] for _ in range(RELEASES)]
