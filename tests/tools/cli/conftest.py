"""Runs the binary that the environment variable OPTNOISE names (default: build/bin/optnoise)."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


class Optnoise:
    """Runs commands in a scratch folder. Arguments may be numbers or paths."""

    def __init__(self, folder):
        self.binary = str(Path(os.environ.get("OPTNOISE", ROOT / "build/bin/optnoise")).resolve())
        self.folder = folder

    def __call__(self, *arguments, status=0, stdin="", **options):
        """Returns the finished process, after checking its exit status unless that is None."""
        done = subprocess.run(
            [self.binary, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            timeout=120,
            check=False,
            **options,
        )
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        assert status is None or done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def rows(self, *arguments, **options):
        """The CSV output, as one dict a row."""
        return list(csv.DictReader(io.StringIO(self(*arguments, **options).stdout, newline="")))

    def error(self, *arguments, status=2, **options):
        """The message of a run that must fail and print no result."""
        done = self(*arguments, status=status, **options)
        assert done.stdout == ""
        return done.stderr

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture
def optnoise(tmp_path):
    return Optnoise(tmp_path)
