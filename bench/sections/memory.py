# SPDX-License-Identifier: MIT
"""Kernel memory in the tables of the bpf engine."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.contenders import cgperf
from harness.guest import run_scenario
from harness.report import Cell, Target, print_table, print_targets
from harness.rounds import Options
from support.cgroups import scratch_cgroup
from support.host import usable_cpus
from support.workloads import workload

KIB, MIB = 2**10, 2**20

# The sizes of daemon/engine/bpf, for Linux 6.1 and later and the default settings.
SHARED_BYTES = 3 * MIB + (132 + 256) * KIB  # notifications and waiters; tasks' cgroups and births
CPU_STATE_BYTES = (160 + 68) * KIB  # with its pairs; and its timeline
PROCESS_PLACE_BYTES = 96  # with its share of the tiers that gather
SPILL_ENTRY_BYTES, SPILL_BUCKET_BYTES = 256, 16
ACCOUNT_HEADER_WORDS, LONGEST_ACCOUNT_WORDS = 3, 259

HEADER = ["CPUs", "Cgroups", "CPUs each ran on", "Worked out MiB", "Reported", "Kernel's account"]


@dataclass(frozen=True)
class Case:
    cpus: int
    cgroups: int
    cpus_per_cgroup: int
    words: int  # one for the time and for each event, and two more for one that may be multiplexed

    def worked_out_mib(self) -> float:
        banks = 2 * self.cpus
        bank_bytes = max(64 * KIB, min(MIB, 4 * MIB >> (banks - 1).bit_length()))
        buckets = max(2**16, min(2**19, 1 << (self.cpus * 16384 - 1).bit_length()))
        process_bytes = min(bank_bytes // 256, 1024) * PROCESS_PLACE_BYTES
        fixed = (SHARED_BYTES + 2 * buckets * SPILL_BUCKET_BYTES +
                 banks * (bank_bytes + process_bytes) +
                 self.cpus * (CPU_STATE_BYTES + bank_bytes // 8))
        in_a_bank = (bank_bytes // 8 - LONGEST_ACCOUNT_WORDS) // (ACCOUNT_HEADER_WORDS + self.words)
        spilled = max(0, self.cgroups * self.cpus_per_cgroup - self.cpus * in_a_bank)
        return (fixed + spilled * SPILL_ENTRY_BYTES) / MIB

    def row(self, status: Any = None, fdinfo: str = "") -> list[Cell]:
        """`fdinfo` is that of the daemon's maps, in which one may stand more than once."""
        maps = {map_id: int(size)
                for size, map_id in re.findall(r"^memlock:\s+(\d+)\nmap_id:\s+(\d+)", fdinfo, re.M)}
        return [self.cpus, self.cgroups, self.cpus_per_cgroup, self.worked_out_mib(),
                status["bpf"]["memory_bytes"] / MIB if status else None,
                sum(maps.values()) / MIB if maps else None]


def measure_here(cgroups: int) -> list[Cell]:
    with scratch_cgroup() as scratch, cgperf() as (daemon, _):
        for cpu in usable_cpus():
            workload("populate", scratch, cgroups, 1, cpu=cpu)
        daemon.settle(depth=0)
        fdinfo = "".join(path.read_text() for path in Path(f"/proc/{daemon.pid}/fdinfo").iterdir()
                         if path.exists())
        case = Case(os.cpu_count() or 1, cgroups, len(usable_cpus()), words=4)
        return case.row(daemon.status(), fdinfo)


def memory(options: Options) -> None:
    """Kernel memory here, and worked out for 256 CPUs, the 12 default events and 2,000 cgroups."""
    large = [Case(256, 2000, spread, words=20) for spread in (8, 64, 256)]
    print_table(HEADER, [*(measure_here(options.size(count)) for count in (100, 10000)),
                         *(case.row() for case in large)])
    print_targets(Target("MiB if every cgroup runs on all 256 CPUs in one interval",
                         large[-1].worked_out_mib(), 256))


def many_cpus(options: Options) -> None:
    """Kernel memory in a guest with 64 CPUs, against the formula."""
    cpus, cgroups = options.size(64), options.size(2000)
    records = run_scenario(f"many-cpus.sh bpf {cgroups}",
                           "x86", "--kernel", "6.12", "--cpus", str(cpus))
    case = Case(cpus, cgroups, cpus, words=8)
    print_table(HEADER, [case.row(json.loads(records["status"]), records["maps"])])
