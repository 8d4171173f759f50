# SPDX-License-Identifier: MIT
"""The release tarball of the build under test, and running the tools that build from it."""

import os
import subprocess
from pathlib import Path

from .host import BUILD

RELEASE = "e94de20"  # the commit of 0.1.0
JOBS = len(os.sched_getaffinity(0))


def run(*command: object, cwd: Path, **environment: str) -> str:
    done = subprocess.run([str(word) for word in command], cwd=cwd, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True,
                          env={**os.environ, **environment})
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


def unpack_release(directory: Path) -> Path:
    """Makes the tarball, unpacks it in an empty directory, and returns the source tree."""
    run("make", "dist", cwd=BUILD)
    tarball = max(BUILD.glob("cgperf-*.tar.gz"), key=os.path.getmtime)
    run("tar", "--extract", "--file", tarball, cwd=directory)
    (source,) = directory.iterdir()
    return source


def build_packages(source: Path) -> None:
    """Leaves the Debian packages beside the source tree."""
    run("dpkg-buildpackage", "--build=binary", "--no-sign", cwd=source,
        DEB_BUILD_OPTIONS=f"nocheck noautodbgsym parallel={JOBS}",
        DPKG_GENSYMBOLS_CHECK_LEVEL="4", PATH=f"/usr/lib/ccache:{os.environ['PATH']}")
