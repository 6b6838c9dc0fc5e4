import re
from importlib.metadata import distribution

import pytest


def test_bundled_libraries_come_with_their_licences():
    files = distribution("optnoise").files
    libraries = [file.name for file in files if file.parts[0] == "optnoise.libs"]
    if not libraries:
        pytest.skip("this installation uses the system's libraries")
    notices = [file for file in files if file.name in ("copyright", "PACKAGE")]
    for library in libraries:
        stem = re.match("lib([a-z]+)", library)[1].replace("crypto", "ssl")
        assert any(re.match(f"(lib|open)?{stem}", file.parent.name) for file in notices), library
    assert any(file.name.startswith("LGPL") for file in files)
