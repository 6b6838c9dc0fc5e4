"""Tests the installed package, and the command that was installed with it. All data is synthetic.

Each statistical check allows at least 7 standard errors, a false-alarm rate below 1e-9.
"""

import subprocess
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        program = Path(sysconfig.get_path("scripts"), "optnoise")
        done = subprocess.run(
            [program, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
