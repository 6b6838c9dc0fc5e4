"""Each layer includes only itself and the layers beneath it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LAYERS = ["lib", "optimizer", "mechanisms", "tools", "tests"]


def forbidden_includes(layer, text):
    """The includes of `text` that a file in `layer` may not have."""
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    if "mechanisms" in allowed[:-1]:
        allowed.append("optnoise.h")
    found = []
    for quote, path in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE):
        parts = path.split("/")
        if parts[0] == "optnoise":
            wrong = parts[1] not in allowed or ".." in parts
            # The optimizer works from public parameters and draws nothing.
            wrong |= layer == "optimizer" and parts[1:3] == ["lib", "random"]
        else:
            wrong = quote == '"'  # A relative path would hide its layer.
        if wrong:
            found.append(path)
    return found


@pytest.mark.parametrize("layer", LAYERS)
def test_layer_includes_nothing_above_it(layer):
    files = [path for path in (ROOT / layer).rglob("*") if path.suffix in (".h", ".cc")]
    assert files
    found = {str(path): forbidden_includes(layer, path.read_text()) for path in files}
    assert {path: includes for path, includes in found.items() if includes} == {}


@pytest.mark.parametrize(
    ("layer", "include"),
    [
        ("lib", '"optnoise/optimizer/plan.h"'),
        ("lib", '"../../optimizer/plan.h"'),
        ("optimizer", "<optnoise/mechanisms/mechanism.h>"),
        ("optimizer", '"optnoise/lib/random/bit_source.h"'),
        ("mechanisms", '"optnoise/optnoise.h"'),
        ("tools", '"optnoise/tests/support/status.h"'),
    ],
)
def test_a_breach_is_found(layer, include):
    assert forbidden_includes(layer, f"#include {include}\n") == [include[1:-1]]
