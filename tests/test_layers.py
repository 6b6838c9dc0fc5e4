"""Each layer includes only itself and the layers beneath it, and keeps `internal` private."""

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


FRONT_ENDS = ["tools/cli", "tools/python", "tools/examples"]
LIBRARIES = ["optnoise.h", "lib", "optimizer", "mechanisms", "tools/audit", "tools/report"]
NOT_INSTALLED = ("internal", "exactness")


def privacy_breaches(name, text):
    """What the file `name` uses, or exposes, that is not its to use or expose."""
    includes = re.findall(r'^\s*#\s*include\s*[<"]optnoise/([^>"]+)', text, re.MULTILINE)
    code = re.sub(r"//.*", "", text)
    private = [path for path in includes if set(path.split("/")) & set(NOT_INSTALLED)]
    front_end = next((each for each in FRONT_ENDS if name.startswith(each + "/")), None)
    others = tuple(each + "/" for each in FRONT_ENDS if each != front_end)
    found = [path for path in includes if path.startswith(others)]
    if front_end:
        uses = r"(?<![\w:])(?:optnoise::)?internal::\w+|namespace (?:optnoise::)?internal\b"
        return found + private + re.findall(uses, code)
    if "internal" in name.split("/"):
        is_public = re.search(r"^namespace optnoise(?!::internal)", code, re.MULTILINE)
        return found + (["namespace optnoise"] if is_public and name.endswith(".h") else [])
    is_installed = name.endswith(".h") and not set(name.split("/")) & set(NOT_INSTALLED)
    return found + (private if is_installed else [])


@pytest.mark.parametrize("part", LIBRARIES + FRONT_ENDS)
def test_internal_stays_private(part):
    files = [ROOT / part, *(ROOT / part).rglob("*")]
    names = [path.relative_to(ROOT).as_posix() for path in files if path.suffix in (".h", ".cc")]
    assert names
    found = {name: privacy_breaches(name, (ROOT / name).read_text()) for name in names}
    assert {name: breaches for name, breaches in found.items() if breaches} == {}


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("optimizer/plan.h", '#include "optnoise/optimizer/internal/forms.h"'),
        ("optimizer/internal/forms.h", "namespace optnoise {"),
        ("tools/report/page.cc", '#include "optnoise/tools/cli/run.h"'),
        ("tools/cli/main.cc", '#include "optnoise/lib/support/internal/text.h"'),
        ("tools/cli/main.cc", "using internal::Sampler;"),
        ("tools/examples/service.cc", "using namespace optnoise::internal;"),
        ("tools/cli/main.cc", '#include "optnoise/tools/python/bindings/keys.h"'),
        ("tools/python/bindings/keys.cc", '#include "optnoise/tools/cli/run.h"'),
    ],
)
def test_a_use_of_what_is_private_is_found(name, line):
    assert privacy_breaches(name, line + "\n")
