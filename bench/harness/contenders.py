# SPDX-License-Identifier: MIT
"""cgperf and its peers, each watching the same cgroups once a second."""

import contextlib
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ContextManager, Iterator, Optional, Sequence

from support.cgroups import Cgroup
from support.daemon import Daemon
from support.host import usable_cpus
from support.waiting import PATIENCE_S

from .perf_build import perf_with_bpf_counters
from .recorders import atop

EVENTS = "cpu-clock,context-switches,page-faults,cpu-migrations"
WITH_WAITS = f"{EVENTS},cpu-wait,cpu-throttled,io-wait,long-waits"

NOTHING, WHOLE, NO_WAITS, RING = "nothing", "cgperf", "cgperf without waits", "cgperf ring"
PERF, PERF_BPF, ATOP = "perf", "perf --bpf-counters", "atop"
# Each also has names, process history and an archive, as a service does.
ENGINE_AND_EVENTS = {WHOLE: ("bpf", WITH_WAITS), NO_WAITS: ("bpf", EVENTS), RING: ("ring", EVENTS)}

# Contenders keep off the CPU on which work is timed. Only Redis's client shares theirs.
WATCHER_CPU, WORKER_CPU = usable_cpus()[0], usable_cpus()[-1]
ON_WATCHER_CPU = ["taskset", "--cpu-list", str(WATCHER_CPU)]

CPUCLOCK_SCHED = 2


@dataclass
class Watcher:
    """A contender that is counting."""
    pids: list[int]
    start_s: Optional[float] = None
    daemon: Optional[Daemon] = None

    def cpu_ns(self) -> int:
        # The kernel's encoding of a process's CPU clock; Python lacks clock_getcpuclockid().
        return sum(time.clock_gettime_ns(~pid << 3 | CPUCLOCK_SCHED) for pid in self.pids)

    def pss_bytes(self) -> int:
        text = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in self.pids)
        return 1024 * sum(map(int, re.findall(r"^Pss: +(\d+)", text, re.MULTILINE)))


@contextlib.contextmanager
def cgperf(engine: str = "bpf", **settings: object) -> Iterator[tuple[Daemon, float]]:
    """Gives a daemon as soon as it counts, and the seconds that took."""
    settings = {"events": EVENTS, "interval": "1s", **settings}
    start = time.monotonic()
    with Daemon(wrapper=ON_WATCHER_CPU, engine=engine,
                **settings) as daemon:  # type: ignore[arg-type]
        while "counting with" not in daemon.log():
            if daemon.process.poll() is not None or time.monotonic() > start + PATIENCE_S:
                sys.exit(f"bench: cgperfd did not start: {daemon.log()}")
            time.sleep(0.001)
        yield daemon, time.monotonic() - start


def directory_on_disk() -> ContextManager[str]:
    return tempfile.TemporaryDirectory(dir="/var/tmp")


@contextlib.contextmanager
def _cgperf_watcher(engine: str, events: str) -> Iterator[Watcher]:
    with (directory_on_disk() as archive,
          cgperf(engine, events=events, archive=archive) as (daemon, start_s)):
        yield Watcher([daemon.pid, daemon.helper_pid()], start_s, daemon)


@contextlib.contextmanager
def _atop_watcher() -> Iterator[Watcher]:
    with directory_on_disk() as directory, atop(Path(directory)) as pid:
        os.sched_setaffinity(pid, [WATCHER_CPU])
        yield Watcher([pid])


def _descriptor_limit() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[1]


def perf_can_watch(count: int) -> bool:
    """It takes a descriptor for each cgroup, event and CPU, and all names in one argument."""
    descriptors = count * len(EVENTS.split(",")) * (os.cpu_count() or 1)
    return descriptors + 100 < _descriptor_limit() and count <= 3000


@contextlib.contextmanager
def _perf_watcher(perf: Sequence[str], cgroups: Sequence[Cgroup]) -> Iterator[Watcher]:
    # perf starts its command once it counts, and stops when the command does.
    command = ["prlimit", f"--nofile={_descriptor_limit()}", *ON_WATCHER_CPU, *perf, "-a", "-j",
               "-I", "1000", "-o", os.devnull, "-e", EVENTS, "--for-each-cgroup",
               ",".join(cgroup.path[1:] for cgroup in cgroups), "--", "sh", "-c", "echo; exec cat"]
    start = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        if not process.stdout.readline():
            sys.exit(f"bench: {' '.join(perf)} did not start")
        yield Watcher([process.pid], time.monotonic() - start)
        if process.poll() is not None:
            sys.exit(f"bench: {' '.join(perf)} ended while it was measured")


def watching(contender: str, cgroups: Sequence[Cgroup]) -> ContextManager[Watcher]:
    """perf is given the cgroups. The others need no list, and watch the whole machine."""
    if contender == NOTHING:
        return contextlib.nullcontext(Watcher([]))
    if contender == PERF:
        return _perf_watcher(["perf", "stat"], cgroups)
    if contender == PERF_BPF:
        return _perf_watcher([str(perf_with_bpf_counters()), "stat", "--bpf-counters"], cgroups)
    if contender == ATOP:
        return _atop_watcher()
    return _cgperf_watcher(*ENGINE_AND_EVENTS[contender])


def make_groups(parent: Cgroup, count: int) -> list[Cgroup]:
    """Named as the workload's `populate` and `wake` name them."""
    return [parent.make(f"group-{index}") for index in range(count)]
