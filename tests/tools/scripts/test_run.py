"""tools/run, in a copy whose system programs are stand-ins that log their arguments."""

import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[3] / "tools"
CMAKE = """
echo chatter; cat
[[ $1 == --build ]] || exit 0
mkdir -p "$2/bin"
printf '#!/bin/sh\\necho "$PWD" "$@"; cat; exit 3' >"$2/bin/optnoise"
chmod +x "$2/bin/optnoise"
"""


@pytest.fixture
def run_on(run, tmp_path):
    """Runs the script with only the given programs and the basic ones. Returns it and the log."""
    tools, programs, log = tmp_path / "a checkout/tools", tmp_path / "bin", tmp_path / "log"
    tools.mkdir(parents=True)
    programs.mkdir()
    for name in ("run", "setup.sh", "packages.txt"):
        shutil.copy(TOOLS / name, tools)
    for name in ["bash", "cat", "chmod", "dirname", "env", "getconf", "mkdir", "readlink"]:
        (programs / name).symlink_to(shutil.which(name))

    def run_on(stand_ins, status):
        for name, body in {"sudo": '"$@"', **stand_ins}.items():
            (programs / name).write_text(f'#!/usr/bin/env bash\necho {name} "$@" >>{log}\n{body}')
            (programs / name).chmod(0o755)
        options = {"cwd": tmp_path, "env": {"PATH": str(programs)}, "input": "rows"}
        return run(tools / "run", "add", "in.csv", status=status, **options), log.read_text()

    return run_on


def test_installs_what_is_missing_and_leaves_the_streams_to_the_command(run_on, tmp_path):
    query = "[[ $4 == libhwy-dev || $4 == clang ]] || echo installed"
    done, log = run_on({"dpkg-query": query, "apt-get": "echo chatter; cat", "cmake": CMAKE}, 3)
    assert "\napt-get install -y --no-install-recommends libhwy-dev\n" in log
    assert done.stdout == f"{tmp_path} add in.csv\nrows"
    assert "chatter" not in done.stderr


def test_leaves_apt_alone_when_nothing_is_missing(run_on):
    _, log = run_on({"dpkg-query": "echo installed", "apt-get": "", "cmake": CMAKE}, 3)
    assert "apt-get" not in log


def test_says_what_to_run_when_installing_fails(run_on):
    done, log = run_on({"dpkg-query": "exit 1", "apt-get": "exit 100", "cmake": CMAKE}, 1)
    assert "As root, run: apt-get install libabsl-dev" in done.stderr
    assert "\ncmake " not in log


def test_lists_what_to_install_without_apt(run_on):
    done, _ = run_on({"cmake": "echo no Highway; exit 1"}, 1)
    assert done.stdout == ""
    assert all(text in done.stderr for text in ("no Highway", "Abseil", "CLI11"))
    assert "GoogleTest" not in done.stderr
