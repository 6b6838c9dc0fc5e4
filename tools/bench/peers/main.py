"""Prints time and measured error at equal privacy, on one thread."""

import argparse
import platform
from importlib.metadata import version

import peers_accounting
import peers_groups
import peers_noise
import peers_queries
import peers_response
import peers_statistics
import peers_tables

SECTIONS = {
    "noise": peers_noise.run,
    "accounting": peers_accounting.run,
    "response": peers_response.run,
    "queries": peers_queries.run,
    "tables": peers_tables.run,
    "groups": peers_groups.run,
    "statistics": peers_statistics.run,
}
PACKAGES = "optnoise numpy opendp python-dp diffprivlib dp-accounting pipeline-dp multi-freq-ldpy"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(chosen) - set(SECTIONS):
        parser.error(f"there is no section named {unknown.pop()}")
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES.split()))
    print(f"Python {platform.python_version()} on {platform.machine()}")
    print("Each time is the best of several runs. 'x ours' divides by the table's first row, so")
    print("optnoise loses below 1. '+-' is one standard error.")
    for name in chosen:
        SECTIONS[name]()


if __name__ == "__main__":
    main()
