"""Copies the licences of the code in a wheel: add_licenses.py UNPACKED_WHEEL [CONDA_PREFIX]

A library's licence comes from its conda package if the prefix has one, and else from Debian's.
"""

import json
import re
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

Package = dict[str, Any]  # A record in conda-meta.

COMMON = Path("/usr/share/common-licenses")
# Compiled-in code, which auditwheel cannot see: Debian's package, and conda's if it is used.
COMPILED_IN = {
    "libabsl-dev": "libabseil-static",
    "libboost-dev": "libboost-headers",
    "libcli11-dev": "cli11",
    "libeigen3-dev": "eigen",
    "libfmt-dev": "fmt",
    "libkissfft-dev": None,
    "libtomlplusplus-dev": "tomlplusplus",
    "nlohmann-json3-dev": "nlohmann_json",
}


def add_debian(name: str, licenses: Path) -> None:
    if name == "libboost-dev":  # It only names the package that has the headers.
        name = max(Path("/usr/share/doc").glob("libboost[0-9]*[0-9]-dev")).name
    notice = Path("/usr/share/doc", name, "copyright")
    folder = licenses / name
    folder.mkdir(parents=True)
    shutil.copy(notice, folder)
    # Debian's notices point to the long licences instead of repeating them.
    for text in re.findall(rf"{COMMON}/[\w.+-]*\w", notice.read_text("utf-8")):
        shutil.copy(text, folder)


def add_conda(package: Package, prefix: Path, licenses: Path) -> None:
    name, terms = package["name"], package["license"]
    texts = list(Path(package["link"]["source"]).glob("info/licenses/**/*"))
    texts += [prefix / file for file in package["files"] if file.startswith("share/licenses/")]
    if not texts and terms != "blessing":  # SQLite is in the public domain.
        sys.exit(f"the conda package {name} has no licence text")
    # Packages often only name these. The LGPL 3 and GCC's exception both add to the GPL 3.
    texts += [
        COMMON / gnu for gnu in ("GPL-3", "LGPL-2.1", "LGPL-3") if gnu in terms.replace(" ", "-")
    ]
    folder = licenses / name
    folder.mkdir(parents=True)
    (folder / "PACKAGE").write_text(
        f"{name} {package['version']}, build {package['build']} of conda-forge: {terms}\n"
    )
    for text in filter(Path.is_file, texts):
        shutil.copy(text, folder)


def add_nanobind(licenses: Path) -> None:
    files = {file.name: file for file in distribution("nanobind").files or []}
    folder = licenses / "nanobind"
    folder.mkdir(parents=True)
    (folder / "LICENSE").write_bytes(files["LICENSE"].read_binary())
    # Its hash map has a licence of its own, which is the header's first comment.
    (folder / "robin_map").write_text(files["robin_map.h"].read_text().partition("*/")[0] + "*/\n")


def add_licenses(wheel: Path, prefix: Path | None = None) -> None:
    (info,) = wheel.glob("*.dist-info")
    records = (
        [json.loads(f.read_bytes()) for f in prefix.glob("conda-meta/*.json")] if prefix else []
    )
    installed: dict[str, Package] = {package["name"]: package for package in records}
    owners = {file: package["name"] for package in records for file in package["files"]}

    # auditwheel adds a digest to each library's name, and lists those that Debian's packages own.
    bundled = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in wheel.glob("*.libs/*")]
    conda = [owners[f"lib/{name}"] for name in bundled if f"lib/{name}" in owners]
    bill = info / "sboms/auditwheel.cdx.json"
    parts = json.loads(bill.read_bytes())["components"] if bill.exists() else []
    debian = [part["name"] for part in parts if part["purl"].startswith("pkg:deb/")]
    if len(conda) + len(debian) < len(bundled):
        sys.exit("a bundled library comes from no package, so its licence is unknown")

    for debian_name, conda_name in COMPILED_IN.items():
        if prefix and conda_name:
            conda.append(conda_name)
        else:
            debian.append(debian_name)
    for name in set(debian):
        add_debian(name, info / "licenses")
    if prefix:
        for name in {*conda, "libstdcxx"}:  # The C++ runtime is linked statically.
            add_conda(installed[name], prefix, info / "licenses")
    add_nanobind(info / "licenses")


if __name__ == "__main__":
    add_licenses(*map(Path, sys.argv[1:]))
