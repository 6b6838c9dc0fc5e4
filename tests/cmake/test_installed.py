"""What `cmake --install` leaves, and projects that find it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def headers(prefix):
    found = sorted((prefix / "include/optnoise").rglob("*.h"))
    assert prefix / "include/optnoise/optnoise.h" in found
    return found


def test_the_command_runs(run, prefix, tmp_path):
    table = ROOT / "tools/examples/synthetic-payroll.csv"
    options = ["--column=payroll", "--epsilon=4", "--sensitivity=2e5", "--values-per-person=1"]
    done = run(prefix / "bin/optnoise", "add", table, *options, cwd=tmp_path)
    assert len(done.stdout.splitlines()) == len(table.read_text().splitlines())


def test_nothing_internal_is_installed(prefix):
    assert [path for path in prefix.rglob("*") if path.name in ("internal", "tests")] == []
    assert {path.name for path in (prefix / "include/optnoise/tools").iterdir()} == {
        "audit",
        "report",
    }
    assert [path.name for path in (prefix / "bin").iterdir()] == ["optnoise"]


def test_headers_include_only_the_standard_library_abseil_and_boost(prefix, headers):
    foreign = [
        (header.name, path)
        for header in headers
        for path in re.findall(r'#\s*include\s*[<"]([^>"]+)', header.read_text())
        if not re.fullmatch(r"[a-z_]+|(absl|boost)/.*", path)
        and not (prefix / "include" / path).is_file()
    ]
    assert foreign == []


def test_headers_compile_cleanly(prefix, headers, build_against_prefix, tmp_path):
    includes = [f"#include <{header.relative_to(prefix / 'include')}>\n" for header in headers]
    (tmp_path / "headers.cc").write_text("".join(includes) + "int main() {}\n")
    # As -I, since the compiler is silent about an imported target's headers.
    (tmp_path / "include").mkdir()
    for header in headers:
        copy = tmp_path / header.relative_to(prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(header.read_bytes())
    build_against_prefix(tmp_path, f"-I{tmp_path / 'include'} -Wall -Wextra -Werror")


def test_find_package(prefix, configure_consumer, check_consumer):
    configure_consumer("find_package", f"-DCMAKE_PREFIX_PATH={prefix}")
    check_consumer()


@pytest.mark.parametrize(
    ("option", "found"),
    [
        ("-DUNUSED=", "1"),
        ("-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON", "0"),
        ("-DOPTNOISE_mpfi_LIBRARY=OFF", "0"),
    ],
)
def test_quiet_find_package_says_nothing_and_never_stops(option, found, run, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(optional LANGUAGES CXX)
        message(STATUS begin)
        find_package(optnoise QUIET)
        find_package(optnoise QUIET)
        message(STATUS "found ${optnoise_FOUND}")
    """)
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "--no-warn-unused-cli", option]
    done = run("cmake", "-S", tmp_path, "-B", tmp_path / "build", *options)
    assert f"-- begin\n-- found {found}\n" in done.stdout
    assert done.stderr == ""


def test_a_fast_math_caller_still_gets_checks_and_noise(run, build_against_prefix, tmp_path):
    (tmp_path / "caller.cc").write_text("""
        #include <optnoise/optnoise.h>
        #include <iostream>
        int main(int, char** argv) {
          const double nan = std::strtod(argv[1], nullptr);
          const auto one = optnoise::Sensitivity::OneValue(1);
          const auto mechanism = optnoise::MakeStaircase({.epsilon = 1, .sensitivity = one});
          std::vector<double> values(100000), bad = {1, nan};
          double squares = 0;
          if (!mechanism->AddNoise(absl::MakeSpan(values)).ok()) return 1;
          for (const double value : values) squares += value * value;
          std::cout << squares / 100000 << " " << mechanism->AddNoise(nan).ok()
                    << mechanism->AddNoise(absl::MakeSpan(bad)).ok()
                    << optnoise::MakeLaplace({.epsilon = nan, .sensitivity = one}).ok();
        }""")
    built = build_against_prefix(tmp_path, "-O1 -ffast-math")
    variance, accepted = run(built / "caller", "nan").stdout.split()
    assert accepted == "000"
    assert float(variance) == pytest.approx(1.918, abs=0.15)  # Ten standard errors.
