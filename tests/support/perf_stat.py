# SPDX-License-Identifier: MIT
"""perf stat as an independent counter."""

import contextlib
import subprocess
from typing import Iterator, Optional

from .cgroups import Cgroup
from .host import cgroup_mount
from .waiting import PATIENCE_S


@contextlib.contextmanager
def perf_stat(events: str, cgroup: Optional[Cgroup] = None) -> Iterator[dict[str, int]]:
    """Counts on all CPUs during a `with` block, after which the dictionary has the counts."""
    only = ["-G", str(cgroup.directory.relative_to(cgroup_mount()))] if cgroup else []
    command = ["perf", "stat", "-a", "-x", ";", "-e", events, *only, "--", "sh", "-c", "echo; cat"]
    counts: dict[str, int] = {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as perf:
        assert perf.stdout and perf.stderr
        assert perf.stdout.readline(), perf.stderr.read()
        yield counts
        _, report = perf.communicate(timeout=PATIENCE_S)
    for line in report.splitlines():
        count, _, name, *_ = line.split(";")
        counts[name] = int(count)


def perf_stat_mean(event: str, runs: int, *command: object) -> int:
    """What `perf stat -r` gives for a command that prints nothing."""
    words = ["perf", "stat", "-x", ";", "-r", runs, "-e", event, "--", *command]
    done = subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True,
                          timeout=PATIENCE_S)
    return int(done.stderr.split(";")[0])
