# SPDX-License-Identifier: MIT
"""How late a running task's move is noticed."""

from harness.report import print_table
from harness.rounds import Options, Samples
from support.cgroups import scratch_cgroup
from support.daemon import ENGINES, Daemon
from support.moves import shove
from support.workloads import workload


def moves(options: Options) -> None:
    """Microseconds charged to the wrong cgroup when a running task is moved from another CPU."""
    stops = options.size(200)
    misplaced = {}
    for engine in ENGINES:
        with scratch_cgroup() as scratch:
            workload("populate", scratch, stops, 0)
            with Daemon(engine=engine, interval="1s") as daemon:
                found = shove(daemon.wait_until_healthy(), scratch, stops)
        misplaced[engine] = Samples(calls * found.call_ns / 1000 for calls in found.misplaced)
    print_table([f"{stops - 1} moves", "Median", "Largest"],
                ([engine, samples, max(samples)] for engine, samples in misplaced.items()))
