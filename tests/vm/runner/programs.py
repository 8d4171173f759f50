# SPDX-License-Identifier: MIT
"""The project's programs as a guest gets them: the host's build, or a cross build."""

import os
import re
import shutil
from pathlib import Path

from .cache import RunnerError, call, entry, locked
from .images import arm64_sysroot

SOURCE = Path(__file__).resolve().parents[3]
TRIPLET = "aarch64-linux-gnu"

# From the path in a build to the directory in a guest.
PROGRAMS = {
    "cgperfd": "usr/local/sbin",
    "cgperfctl": "usr/local/bin",
    "tests/workload": "usr/local/bin",
}

# What a build in place leaves among the sources, where make would take it for its own work.
BUILD_PRODUCTS = shutil.ignore_patterns(
    ".*", "_build*", "autom4te.cache", "__pycache__", "debian", "*.a", "*.la", "*.lo", "*.o",
    "*.skel.h", "style.inc", "Makefile", "build-config.h", "config.status", "libtool", "stamp-h1")


def host_build() -> Path:
    """$CGPERF_BUILD, else _build if there is one, else the source tree."""
    if os.environ.get("CGPERF_BUILD"):
        return Path(os.environ["CGPERF_BUILD"]).resolve()
    return SOURCE / "_build" if (SOURCE / "_build").is_dir() else SOURCE


def copy(source: Path, target: Path) -> None:
    """Copies a file or a directory, and follows links."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


def install(build: Path, root: Path) -> None:
    for program, directory in PROGRAMS.items():
        path = build / program
        if not path.exists():
            raise RunnerError(f"{path} is missing: run make, or set CGPERF_BUILD")
        # Where libtool has left a wrapper script, the program itself is in .libs.
        wrapped = path.parent / ".libs" / path.name
        copy(wrapped if wrapped.exists() else path, root / directory / path.name)
    for library in build.glob("lib/.libs/libcgperf.so.?"):
        copy(library, root / "usr/lib" / library.name)


def install_units(root: Path) -> None:
    units = root / "usr/local/lib/systemd/system"
    copy(SOURCE / "systemd/cgperf.conf", root / "usr/local/lib/sysusers.d/cgperf.conf")
    copy(SOURCE / "systemd/cgperfd.socket", units / "cgperfd.socket")
    service = (SOURCE / "systemd/cgperfd.service.in").read_text()
    (units / "cgperfd.service").write_text(service.replace("@sbindir@", f"/{PROGRAMS['cgperfd']}"))


def configure_arm64(home: Path, sysroot: Path) -> None:
    libraries = [sysroot / "usr/lib" / TRIPLET, sysroot / "lib" / TRIPLET]
    call(home / "source/configure", f"--host={TRIPLET}", f"--with-sysroot={sysroot}",
         f"CC={TRIPLET}-gcc --sysroot={sysroot}", "CFLAGS=-O2",
         f"BPF_CFLAGS=-I{sysroot}/usr/include -I{sysroot}/usr/include/{TRIPLET}",
         "LDFLAGS=" + " ".join(f"-L{path} -Wl,-rpath-link,{path}" for path in libraries),
         f"PKG_CONFIG=env PKG_CONFIG_SYSROOT_DIR={sysroot} pkg-config",
         f"PKG_CONFIG_LIBDIR={libraries[0]}/pkgconfig:{sysroot}/usr/share/pkgconfig",
         cwd=home / "build")


def install_arm64(root: Path) -> None:
    """Brings this checkout's cross build up to date, and installs it."""
    if not (SOURCE / "configure").exists():
        raise RunnerError(f"{SOURCE}/configure is missing: run ./autogen.sh")
    sysroot = arm64_sysroot()
    home = entry("build-arm64", (SOURCE, sysroot))
    busy = home / "busy"
    with locked(home):
        # A compiler that was killed can leave half a file, with a date that satisfies make.
        if busy.exists():
            shutil.rmtree(home)
        (home / "build").mkdir(parents=True, exist_ok=True)
        busy.touch()
        shutil.rmtree(home / "source", ignore_errors=True)
        shutil.copytree(SOURCE, home / "source", ignore=BUILD_PRODUCTS, symlinks=True)
        for program in PROGRAMS:
            (home / "source" / program).unlink(missing_ok=True)
        try:
            if not (home / "build/Makefile").exists():
                configure_arm64(home, sysroot)
            call("make", "-s", f"-j{len(os.sched_getaffinity(0))}", cwd=home / "build")
        except RunnerError:
            busy.unlink()
            raise
        busy.unlink()
        install(home / "build", root)


def install_arm64_system(root: Path) -> None:
    """Adds a shell, curl and jq, and the libraries that all the programs in `root` need."""
    sysroot = arm64_sysroot()
    for tool in ("bin/busybox", "usr/bin/curl", "usr/bin/jq"):
        copy(sysroot / tool, root / tool)
    available = {path.name: path for directory in ("lib", "usr/lib")
                 for path in (sysroot / directory / TRIPLET).iterdir()}
    # The C library loads libgcc_s by name when a thread ends, and cgperfd libpfm4.
    needed = {"libgcc_s.so.1", "libpfm.so.4"}
    unread = [path for path in root.rglob("*") if is_elf(path)]
    while unread:
        needed.update(re.findall(r"\(NEEDED\).*\[(.*)\]", call("readelf", "--dynamic", *unread)))
        unread = [available[name] for name in needed & available.keys()
                  if not (root / "lib" / name).exists()]
        for library in unread:
            copy(library, root / "lib" / library.name)


def is_elf(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
