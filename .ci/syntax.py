"""Runs the compiler on every unit of a build folder without generating code."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def passes(entry: dict[str, str]) -> bool:
    command = ["-fsyntax-only" if word == "-c" else word for word in shlex.split(entry["command"])]
    return subprocess.run(command, cwd=entry["directory"], check=False).returncode == 0


def main(folder: Path) -> int:
    entries = json.loads((folder / "compile_commands.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = sum(pool.map(passes, entries))
    print(f"{passed} of {len(entries)} units passed in {folder}")
    return 0 if passed == len(entries) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
