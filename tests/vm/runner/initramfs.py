# SPDX-License-Identifier: MIT
"""Initial RAM file systems."""

import lzma
import re
from collections.abc import Iterable
from pathlib import Path

from . import debian
from .cache import call


def pack(root: Path, target: Path) -> None:
    call("cpio", "--create", "--format=newc", "--owner=0:0", "--null", "-O", target, cwd=root,
         stdin="".join(f"{path.relative_to(root)}\0" for path in sorted(root.rglob("*"))))


def read_modules(package: Path, names: Iterable[str]) -> list[bytes]:
    """Those of an unpacked kernel that are not built in, each after the ones that it needs."""
    files = {path.name.partition(".")[0].replace("-", "_"): path
             for path in package.rglob("*.ko*")}
    modules = []

    def add(name: str) -> None:
        if path := files.pop(name.replace("-", "_"), None):
            data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
            for needed in re.findall(rb"\0depends=([^\0]*)", data)[0].decode().split(","):
                add(needed)
            modules.append(data)

    for name in names:
        add(name)
    return modules


def make(archive: debian.Archive, package: Path, modules: Iterable[str], init: str,
         target: Path) -> None:
    """Makes one with busybox, the script `init`, and modules whose names sort in loading order."""
    root = package / "initramfs"
    (root / "modules").mkdir(parents=True)
    for index, data in enumerate(read_modules(package, modules)):
        (root / f"modules/{index:02}.ko").write_bytes(data)
    call("dpkg-deb", "--extract", archive.download("busybox-static", package), package)
    (package / "bin/busybox").rename(root / "busybox")
    (root / "init").write_text(init)
    (root / "init").chmod(0o755)
    pack(root, target)
