"""Copies the licences of the libraries that auditwheel bundled: add_licenses.py UNPACKED_WHEEL"""

import json
import re
import shutil
import sys
from pathlib import Path


def add_licenses(wheel: Path) -> None:
    (info,) = wheel.glob("*.dist-info")
    bill = info / "sboms/auditwheel.cdx.json"  # An entry for each library that a package owns.
    parts = json.loads(bill.read_bytes())["components"] if bill.exists() else []
    packages = [part["name"] for part in parts if part["purl"].startswith("pkg:deb/")]
    if len(packages) < len(list(wheel.glob("*.libs/*"))):
        sys.exit("a bundled library comes from no Debian package, so its licence is unknown")
    for package in set(packages):
        notice = Path("/usr/share/doc", package, "copyright")
        folder = info / "licenses" / package
        folder.mkdir(parents=True)
        shutil.copy(notice, folder)
        # Debian's notices point to the long licences instead of repeating them.
        for text in re.findall(r"/usr/share/common-licenses/[\w.+-]*\w", notice.read_text("utf-8")):
            shutil.copy(text, folder)


if __name__ == "__main__":
    add_licenses(Path(sys.argv[1]))
