"""Runs the code in README.md and docs/, as a reader would, against an installed copy."""

import importlib.util
import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    page: Path
    line: int
    code: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks(language, pages=PAGES):
    found = []
    for page in pages:
        text = page.read_text()
        for match in FENCED.finditer(text):
            if match[2] == language:
                code = re.sub(f"(?m)^{match[1]}", "", match[3])
                found.append(Block(page, text.count("\n", 0, match.start(3)) + 1, code))
    return found


CPP = blocks("cpp")
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)


@pytest.fixture(scope="module")
def cpp_commands(build_against_prefix, tmp_path_factory):
    """The command that runs each block. All but the whole programs share one compile."""
    folder = tmp_path_factory.mktemp("snippets")
    includes = ["#include <optnoise/optnoise.h>", "#include <iostream>"]
    functions, commands = [], {}
    for index, block in enumerate(CPP):
        place = f'#line {block.line} "{block.page}"\n'
        if "int main" in block.code:
            (folder / f"program{index}.cc").write_text(place + block.code)
            commands[block] = [f"program{index}"]
        else:
            includes += INCLUDE.findall(block.code)
            commands[block] = ["bodies", len(functions)]
            body = place + INCLUDE.sub("", block.code)
            functions.append(f"[]() -> absl::Status {{\n{body}return absl::OkStatus(); }}")
    (folder / "bodies.cc").write_text(
        "\n".join(includes)
        + f"""
        absl::Status (*const kBlocks[])() = {{{", ".join(functions)}}};
        int main(int, char** argv) {{
          const absl::Status status = kBlocks[std::stoi(argv[1])]();
          std::cerr << status;
          return status.ok() ? 0 : 1;
        }}"""
    )
    built = build_against_prefix(folder)
    return {block: [built / name, *rest] for block, (name, *rest) in commands.items()}


@pytest.mark.parametrize("block", CPP, ids=str)
def test_cpp(block, cpp_commands, run, tmp_path):
    run(*cpp_commands[block], cwd=tmp_path, timeout=120)


@pytest.mark.parametrize("block", blocks("python"), ids=str)
def test_python(block, run, tmp_path):
    if "spark" in block.code and not (importlib.util.find_spec("pyspark") and shutil.which("java")):
        pytest.skip("needs Spark: tools/test --spark")
    script = tmp_path / "snippet.py"
    script.write_text("\n" * (block.line - 1) + block.code)
    run(sys.executable, script, cwd=tmp_path, timeout=300)


def shell_commands(page):
    """The page's optnoise commands, and those that write their input. Others build or install."""
    for block in blocks("sh", [page]):
        code = block.code.replace("\\\n", " ")
        for match in re.finditer(r"(?ms)^[^\n]*<<\s*'?(\w+)'?[^\n]*\n.*?^\1$|^[^\n]+", code):
            command = re.sub(r"^tools/run ", "optnoise ", match[0])
            if re.match(r"(optnoise|cat|echo|printf) ", command):
                yield command


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(shell_commands(page))], ids=lambda page: page.name
)
def test_shell(page, prefix, run, tmp_path):
    shutil.copytree(ROOT / "tools/examples", tmp_path / "tools/examples")
    (tmp_path / "docs").mkdir()
    env = {**os.environ, "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    for command in shell_commands(page):
        run("bash", "-o", "pipefail", "-c", command, cwd=tmp_path, env=env, timeout=300)


def test_the_pages_have_blocks():
    assert CPP
    assert any(any(shell_commands(page)) for page in PAGES)
