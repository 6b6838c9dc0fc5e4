"""Fixtures over the build folder that OPTNOISE_BUILD names (default: build)."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def run():
    """Runs a program and returns the finished process. `status=None` allows any exit status."""

    def run(*command, status=0, **options):
        options.setdefault("input", "")
        done = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, check=False, **options
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def build_folder():
    return Path(os.environ.get("OPTNOISE_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def prefix(run, build_folder, tmp_path_factory):
    """An installed copy, moved afterwards so that no path in it can be absolute."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", build_folder, "--prefix", folder / "before")
    return (folder / "before").rename(folder / "after")


@pytest.fixture(scope="session")
def build_against_prefix(run, prefix):
    """Builds each .cc file of a folder as a program of that name, and returns where they are."""

    def build(folder, flags=""):
        (folder / "CMakeLists.txt").write_text("""
            cmake_minimum_required(VERSION 3.22)
            project(programs LANGUAGES CXX)
            find_package(optnoise REQUIRED)
            file(GLOB sources *.cc)
            foreach(source ${sources})
              cmake_path(GET source STEM name)
              add_executable(${name} ${source})
              target_link_libraries(${name} PRIVATE optnoise::report optnoise::audit)
            endforeach()
        """)
        options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_FLAGS={flags}"]
        run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *options)
        run("cmake", "--build", folder / "build")
        return folder / "build"

    return build
