# SPDX-License-Identifier: MIT
"""The cost of a tick on many CPUs."""

import json
import subprocess

from harness.report import print_table
from harness.rounds import Figures, Options, interleave
from support.host import BUILD

CPUS, CGROUPS = 256, 2000
# The first ticks also build the tree and grow the buffers.
TICKS = 4
COLUMNS = {"collect_ns": ("Collect ms", 1e6), "record_ns": ("Record ms", 1e6),
           "roll_up_ns": ("Roll up ms", 1e6), "peak_bytes": ("Peak MiB", 2**20)}
# The CPUs that each cgroup ran on, and what else is so.
CASES = ("1", "8", "32", f"{CPUS}", f"{CPUS}, multiplexed", f"{CPUS}, multiplexed, scattered")


def replay(options: Options) -> None:
    """A tick with 256 CPUs, 8 events and 2,000 cgroups, replayed through the daemon's code."""
    def measure(case: str) -> Figures:
        cpus_per_cgroup, *flags = case.split(", ")
        arguments = (CPUS, options.size(CGROUPS), cpus_per_cgroup, TICKS, *flags)
        output = subprocess.check_output([str(BUILD / "bench/replay"), *map(str, arguments)])
        last = json.loads(output.splitlines()[-1])
        return {field: last[field] / unit for field, (_, unit) in COLUMNS.items()}

    results = interleave(options, CASES, measure, rounds=7, budget_s=30)
    print_table(["CPUs that each cgroup ran on", *(title for title, _ in COLUMNS.values())],
                ([case, *map(found.get, COLUMNS)] for case, found in results.items()))
