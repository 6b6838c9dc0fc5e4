import ast
from pathlib import Path

import optnoise
from optnoise import _core


def test_the_stubs_name_what_the_extension_has():
    tree = ast.parse(Path(optnoise.__file__).with_name("_core.pyi").read_text())

    def check(body, owner):
        declared = {n.name: n for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        present = {
            name for name, item in vars(owner).items() if callable(item) or body != tree.body
        }
        assert {n for n in declared if n[:2] != "__"} == {n for n in present if n[:2] != "__"}
        for name, node in declared.items():
            if isinstance(node, ast.ClassDef):
                check(node.body, getattr(owner, name))

    check(tree.body, _core)


def test_every_public_name_has_a_docstring():
    assert [name for name in optnoise.__all__ if not getattr(optnoise, name).__doc__] == []
