# SPDX-License-Identifier: MIT
"""How quickly large archives answer, and whether that depends on their size."""

import json
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness.contenders import Watcher, cgperf, directory_on_disk
from harness.recorders import bytes_in
from harness.report import Target, print_table, print_targets, ratio
from harness.rounds import Figures, Options, Results, interleave
from support.daemon import Daemon, ctl
from support.host import BUILD

HOUR_S, DAY_S = 3600, 86400
PROBES = 20
FULL, ONE, TEN = "Full, defaults", "One day, four events", "Ten days, four events"
COLUMNS = {"start": "Start ms", "interval": "An interval ms", "slowest": "The slowest",
           "day": "A day merged", "pods": "A day by hour and pod", "why": "why, with no daemon",
           "pss": "PSS MiB"}


@dataclass
class Archive:
    directory: Path
    mebibytes: int
    day_s: int
    hours: int
    events: str
    end_s: int = 0

    def make(self, pods: int) -> None:
        self.directory.mkdir()
        arguments = (self.directory, pods, self.hours, self.mebibytes, self.events)
        self.end_s = int(subprocess.check_output([BUILD / "bench" / "make-archive",
                                                  *map(str, arguments)]))


def timed_ms(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return (time.monotonic() - start) * 1000


def query_times(daemon: Daemon, archive: Archive) -> Figures:
    oldest_s = time.time() - daemon.status()["archive"]["intervals_reach_ns"] / 1e9
    moments = [random.uniform(oldest_s + 5, archive.end_s - 1) for _ in range(PROBES)]
    assert "resolution_ns" not in daemon.snapshot(at=f"{min(moments):.3f}", depth=0)
    each = sorted(timed_ms(lambda: daemon.read("/v1/snapshot", at=f"{at:.3f}")) for at in moments)
    # Both ends are in the middle of a minute, so all three levels are read.
    end_s = archive.end_s - 1830
    day = {"from": end_s - archive.day_s, "to": end_s}
    assert "missing_ns" not in json.loads(daemon.read("/v1/snapshot", **day, depth=0))
    return {"interval": each[PROBES // 2], "slowest": each[-1],
            "day": timed_ms(lambda: daemon.read("/v1/snapshot", **day)),
            "pods": timed_ms(lambda: daemon.read("/v1/history", **day, step="1h",
                                                 group_by="namespace,pod"))}


def measure(archive: Archive) -> Figures:
    with cgperf(archive=archive.directory, archive_size=f"{archive.mebibytes}M",
                archive_keep="30d,30d,400d") as (daemon, start_s):
        start_ms = start_s * 1000 + timed_ms(
            lambda: daemon.read("/v1/snapshot", at=archive.end_s - 1, depth=0))
        daemon.settle(depth=0)
        figures = query_times(daemon, archive)
        pss = Watcher([daemon.pid, daemon.helper_pid()]).pss_bytes() / 2**20
    why_ms = timed_ms(lambda: ctl("--archive", archive.directory, "why", "--at",
                                  archive.end_s - 630, "--window", "5min", check=False))
    return figures | {"start": start_ms, "pss": pss, "why": why_ms}


def print_verdicts(results: dict[str, Results]) -> None:
    print_targets(
        Target("Any one interval of a full archive, ms", max(results[FULL]["slowest"]), 50),
        *(Target(f"{COLUMNS[kind]}, ms", results[FULL][kind].median, 500)
          for kind in ("day", "pods")),
        *(Target(f"{COLUMNS[kind]}, ten times the archive",
                 ratio(results[TEN][kind], results[ONE][kind]), 1.1 if kind == "pss" else 2)
          for kind in ("start", "interval", "day", "pods", "pss")))


def recall(options: Options) -> None:
    """Queries on archives of 1,000 cgroups, of up to 2.5 GB. Making those takes ten minutes."""
    pods, day_s = options.size(250), HOUR_S if options.quick else DAY_S
    hours = day_s // HOUR_S + 1
    with directory_on_disk() as name:
        work = Path(name)
        archives = {FULL: Archive(work / "full", 1024, day_s, 2 * hours, "defaults"),
                    TEN: Archive(work / "ten", 10240, day_s, 10 * hours, "four"),
                    ONE: Archive(work / "one", 1024, day_s, hours, "four")}
        with ThreadPoolExecutor(2) as makers:
            list(makers.map(Archive.make, archives.values(), [pods] * len(archives)))
        os.sync()
        results = interleave(options, list(archives), lambda kind: measure(archives[kind]), 5, 120)
        print_table(["Archive", "MB", *COLUMNS.values()],
                    ([kind, bytes_in(archives[kind].directory) / 1e6, *map(found.get, COLUMNS)]
                     for kind, found in results.items()))
    print_verdicts(results)
