"""Projects that build optnoise as part of themselves, and the flags that it refuses."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    "options",
    [
        ["-DCMAKE_CXX_FLAGS=-ffast-math"],
        ["-DPARENT_OPTIONS=-funsafe-math-optimizations"],
        ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS_RELEASE=-Ofast"],
    ],
)
def test_fast_math_is_refused(options, configure_consumer):
    done = configure_consumer("add_subdirectory", *options, status=1)
    assert "IEEE arithmetic" in done.stderr


def test_fast_math_that_bypasses_cmake_stops_the_compile(run, build_folder):
    header = ROOT / "lib/sampling/internal/simd/simd_targets.h"
    flags = ["-std=c++20", "-E", "-ffast-math", f"-I{build_folder / 'include'}"]
    assert "IEEE arithmetic" in run("c++", *flags, "-x", "c++", header, status=1).stderr


@pytest.mark.parametrize("build_type", ["", "Release"])
def test_a_subdirectory_builds_only_an_optimised_portable_library(
    build_type, configure_consumer, run, tmp_path
):
    options = [f"-DCMAKE_BUILD_TYPE={build_type}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    configure_consumer("add_subdirectory", "-GNinja", *options)
    entries = json.loads((tmp_path / "build/compile_commands.json").read_text())
    ours = [entry for entry in entries if not entry["file"].endswith("query_service.cc")]
    assert ours
    for entry in ours:
        flags = shlex.split(entry["command"])
        assert [flag for flag in flags if flag.startswith(("-O", "-march"))] == ["-O2"]
        assert "-ffp-contract=off" in flags
    commands = run("ninja", "-C", tmp_path / "build", "-t", "commands").stdout
    assert set(re.findall(r"/(optnoise\w*)\.dir/", commands)) == {"optnoise"}


# FetchContent ends in add_subdirectory, so this one build stands for both.
@pytest.mark.skipif("CI" not in os.environ, reason="builds the library again: set CI")
def test_fetch_content(run, configure_consumer, check_consumer, tmp_path):
    repository = tmp_path / "repository"
    for name in ("cmake", "lib", "optimizer", "mechanisms", "tools/audit", "tools/report"):
        shutil.copytree(ROOT / name, repository / name)
    for name in ("CMakeLists.txt", "optnoise.h"):
        shutil.copy(ROOT / name, repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=Copy the library")

    quick = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-DHWY_COMPILE_ONLY_STATIC"]
    configure_consumer("FetchContent", f"-DURL={repository.as_uri()}", *quick)
    check_consumer()
