# SPDX-License-Identifier: MIT
"""Builds a perf that has --bpf-counters and the events of every architecture, unlike Debian's."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TARBALL = Path("/usr/src/linux-source-6.12.tar.xz")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cgperf"

# The parts of the kernel's tree that tools/perf reads.
NEEDED = ("tools", "scripts", "include", "arch", "lib", "kernel/bpf", "Makefile")
LEFT_OUT = ("LIBTRACEEVENT", "LIBPYTHON", "LIBPERL", "SLANG", "GTK2", "LIBUNWIND",
            "DWARF", "LIBDW_DWARF_UNWIND", "LIBAUDIT", "LIBCRYPTO", "LIBNUMA", "LIBBABELTRACE",
            "JVMTI", "LIBZSTD", "LZMA", "LIBCAP", "LIBPFM4", "LIBLLVM", "CAPSTONE", "DEMANGLE",
            "LIBDEBUGINFOD", "SDT", "AUXTRACE", "SHELLCHECK")


def _build(target: Path, log_file: Path) -> None:
    top = TARBALL.name.removesuffix(".tar.xz")
    with tempfile.TemporaryDirectory(dir=CACHE) as work, log_file.open("w") as log:
        perf = Path(work, top, "tools", "perf")
        for command in (["tar", "-C", work, "-xf", str(TARBALL), *(f"{top}/{n}" for n in NEEDED)],
                        ["make", "-C", str(perf), "BUILD_BPF_SKEL=1", "WERROR=0",
                         "JEVENTS_ARCH=all",
                         *(f"NO_{name}=1" for name in LEFT_OUT), "perf"]):
            if subprocess.run(["nice", "-n", "19", *command], stdout=log, stderr=log).returncode:
                sys.exit(f"bench: cannot build perf; see {log_file}")
        shutil.move(perf / "perf", target)


def perf_with_bpf_counters() -> Path:
    """The program, from the cache if it is there."""
    target = CACHE / "perf-6.12-all"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "perf.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if target.exists():
            return target
        if not TARBALL.exists():
            sys.exit(f"bench: {TARBALL} is missing: apt install linux-source-6.12 flex bison "
                     "clang llvm libelf-dev zlib1g-dev")
        print(f"bench: building {target}, which takes a few minutes once", file=sys.stderr)
        _build(target, CACHE / "perf-build.log")
    return target
