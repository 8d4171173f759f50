# SPDX-License-Identifier: MIT
"""Measures what is charged to the wrong side when a running task is moved by another."""

from itertools import accumulate
from typing import NamedTuple

from .cgroups import Cgroup
from .daemon import Daemon
from .equation import row_of
from .workloads import CALLS, workload

DWELL_US = 15000


class Misattribution(NamedTuple):
    misplaced: list[int]  # calls, for each move
    call_ns: float


def shove(daemon: Daemon, route: Cgroup, stops: int) -> Misattribution:
    """`route` has been populated with that many groups. No call may be lost on the way."""
    truth = workload("shove", route, stops, DWELL_US)
    snapshot = daemon.settle()
    totals = [row_of(snapshot, route / f"group-{index}")["total"][CALLS] for index in range(stops)]
    assert sum(totals) == truth["calls"]
    return Misattribution([max(earliest - cut, cut - latest, 0)
                           for cut, (earliest, latest) in zip(accumulate(totals), truth["moves"])],
                          row_of(snapshot, route)["total"]["cpu_clock"] / truth["calls"])
