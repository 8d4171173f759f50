# SPDX-License-Identifier: MIT
"""What it costs to record waking cgroups in the archive."""

import itertools
import time
from pathlib import Path

from harness.contenders import cgperf, directory_on_disk
from harness.recorders import atop, bytes_in, bytes_written, victoria_metrics
from harness.report import Cell, Target, print_table, print_targets
from harness.rounds import Options
from support.cgroups import scratch_cgroup
from support.workloads import Background

from .tick import WAKE_PERIOD_MS

# A whole number of blocks, so that the minutes that are summed and packed are paid for.
SECONDS = 360
SECONDS_IN_DAY = 86400


def record_four_events(directory: Path, seconds: int) -> tuple[int, int]:
    """Bytes written, and intervals."""
    with cgperf(archive=directory, process_history=0) as (daemon, _):
        time.sleep(seconds + 1)
        return bytes_written(daemon.pid), daemon.status()["seq"]


def record_defaults(work: Path, seconds: int) -> dict[str, tuple[int, int]]:
    """For each recorder: the bytes that it keeps, and those that it wrote."""
    (work / "atop").mkdir()
    with (victoria_metrics(work / "victoria") as victoria, atop(work / "atop") as atop_pid,
          cgperf(archive=work / "defaults", events=None) as (daemon, _),
          daemon.stream() as snapshots):
        for snapshot in itertools.islice(snapshots, seconds):
            victoria.store(snapshot)
        written = [bytes_written(pid) for pid in (daemon.pid, victoria.pid, atop_pid)]
        atop_bytes = bytes_in(work / "atop")
        daemon.stop()
        victoria.compact()
    return {"cgperf, defaults": (bytes_in(work / "defaults"), written[0]),
            "VictoriaMetrics, its counts alone": (bytes_in(work / "victoria" / "data"), written[1]),
            "atop, every second": (atop_bytes, written[2])}


def recording(options: Options) -> None:
    """The archive's bytes with 1,000 waking cgroups, beside VictoriaMetrics and atop."""
    count, seconds = options.size(1000), options.size(SECONDS)
    with (directory_on_disk() as name, scratch_cgroup() as scratch,
          Background("wake", scratch, count, WAKE_PERIOD_MS)):
        work = Path(name)
        written, intervals = record_four_events(work / "four", seconds)
        four_bytes = bytes_in(work / "four") / count / intervals
        rows: list[list[Cell]] = [["cgperf, four events", four_bytes,
                                   written / intervals * SECONDS_IN_DAY / 1e9]]
        rows += [[recorder, kept / count / seconds, written / seconds * SECONDS_IN_DAY / 1e9]
                 for recorder, (kept, written) in record_defaults(work, seconds).items()]

    print_table(["Recorder", "Bytes kept for each cgroup and interval", "GB written in a day"],
                rows)
    print_targets(Target("Bytes, four events", four_bytes, 3.2))
