"""Runs clang-tidy on every unit of a build folder, and fails if a source file is in none.

Nearly all of a unit's time goes into library headers, so units are joined to read those once.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Batch = tuple[list[str], list[Path]]  # Compiler flags, and units that share them.


def sources_of(unit: Path) -> set[Path]:
    """A unity unit is a list of includes. Any other unit is its own source."""
    included = re.findall(r'#include "(/.*\.cc)"', unit.read_text())
    return {Path(path).resolve() for path in included or [unit]}


def run(*command: str | Path) -> tuple[bool, str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode == 0, done.stdout + done.stderr


def join(flags: list[str], units: list[Path], joined: Path) -> list[Path]:
    """Writes a file that includes units, and returns those left out because their names clash."""
    taken = units
    while True:
        joined.write_text("".join(f'#include "{unit}"  // NOLINT\n' for unit in taken))
        if len(taken) == 1:
            break
        compiles, errors = run("clang++", *flags, "-w", "-ferror-limit=0", "-fsyntax-only", joined)
        if compiles:
            break
        lines = {int(line) for line in re.findall(rf"{joined.name}:(\d+)", errors)}
        rest = [unit for line, unit in enumerate(taken, 1) if line not in lines]
        taken = rest if 0 < len(rest) < len(taken) else taken[:1]
    return [unit for unit in units if unit not in taken]


def passes(batch: Batch) -> bool:
    flags, units = batch
    clean = True
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder, "joined.cc")
        while units:
            units = join(flags, units, joined)
            ok, findings = run("clang-tidy", "--config-file=.clang-tidy", joined, "--", *flags)
            if not ok:
                print(findings, flush=True)
                clean = False
    return clean


def main(folder: Path) -> int:
    listed = subprocess.check_output(["git", "ls-files", "*.cc"], text=True).splitlines()
    unchecked = {Path(path).resolve() for path in listed}
    files = len(unchecked)
    groups: defaultdict[tuple[str, ...], list[Path]] = defaultdict(list)
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        unit, words = Path(entry["file"]), shlex.split(entry["command"])
        if sources_of(unit) & unchecked:
            unchecked -= sources_of(unit)
            kind = "unity" if unit.parent.name == "Unity" else str(unit)
            groups[kind, *words[1 : words.index("-o")]].append(unit)
    for source in sorted(unchecked):
        print(f"{source} is in no target, so nothing checks it")

    batches = [(flags, units) for (_, *flags), units in groups.items()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = all(list(pool.map(passes, sorted(batches, key=lambda batch: -len(batch[1])))))
    print(f"clang-tidy read {files - len(unchecked)} of {files} source files")
    return 0 if clean and not unchecked else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
