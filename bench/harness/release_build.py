# SPDX-License-Identifier: MIT
"""Builds the first release from the repository's history, as a peer for today's programs."""

import subprocess
import sys
import tempfile
from pathlib import Path

from support.host import SOURCE
from support.tarball import RELEASE

from .perf_build import CACHE


def release_programs() -> Path:
    """The directory of its cgperfd and cgperfctl, from the cache if it is there."""
    target = CACHE / f"release-{RELEASE}"
    if target.exists():
        return target
    print(f"bench: building {target}, which takes a minute once", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)
    script = ('git -C "$0" archive "$1" | tar -x && ./autogen.sh && ./configure && make -j2 && '
              "mkdir programs && mv cgperfd cgperfctl programs")
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        done = subprocess.run(["sh", "-c", script, str(SOURCE), RELEASE], cwd=work, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode:
            sys.exit(f"bench: cannot build {RELEASE}:\n{done.stdout[-2000:]}")
        return Path(work, "programs").rename(target)
