# SPDX-License-Identifier: MIT
"""How long short requests wait while the whole history is being merged."""

import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Callable

from harness.contenders import EVENTS, cgperf
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, Results, interleave
from support.cgroups import Cgroup, scratch_cgroup
from support.daemon import Daemon
from support.workloads import Background, workload

HISTORY_BYTES = 40 << 20
MERGES = 10
FILL_S = 180
QUIET_S = 0.5
SHORT_REQUESTS: dict[str, dict[str, int]] = {"/healthz": {}, "/metrics": {"depth": 0}}
# With only four events, counts would take many minutes to fill the history.
MANY_EVENTS = ",".join([EVENTS, *(f"software/config=3,name=more{index}/" for index in range(60))])


def fill_with_counts(scratch: Cgroup, is_full: Callable[[], bool]) -> None:
    with Background("wake", scratch, 1000, 100):
        while not is_full():
            time.sleep(0.2)


def fill_with_churn(scratch: Cgroup, is_full: Callable[[], bool]) -> None:
    for index in itertools.takewhile(lambda _: not is_full(), itertools.count()):
        workload("storm", scratch.make(f"batch-{index}"), 2000)


def slowest_ms(daemon: Daemon, busy: Callable[[], bool]) -> Figures:
    slowest = dict.fromkeys(SHORT_REQUESTS, 0.0)
    while busy():
        for route, filters in SHORT_REQUESTS.items():
            start = time.monotonic()
            daemon.read(route, **filters)
            slowest[route] = max(slowest[route], (time.monotonic() - start) * 1000)
        time.sleep(0.002)
    return slowest


def measure(daemon: Daemon, merging: bool) -> Figures:
    start = time.monotonic()
    if not merging:
        return slowest_ms(daemon, lambda: time.monotonic() < start + QUIET_S)
    # They differ, so that no two share their work.
    with ThreadPoolExecutor(MERGES) as pool:
        replies = [pool.submit(daemon.read, "/v1/snapshot", window="1h", top=index + 1)
                   for index in range(MERGES)]
        figures = slowest_ms(daemon, lambda: not all(reply.done() for reply in replies))
        for reply in replies:
            reply.result()
    return figures | {"merge": (time.monotonic() - start) * 1000 / MERGES}


def measure_history(options: Options, events: str,
                    fill: Callable[[Cgroup, Callable[[], bool]], None]) -> dict[bool, Results]:
    def is_full() -> bool:
        if time.monotonic() > deadline:
            sys.exit(f"bench: the history did not fill in {FILL_S} s")
        return bool(daemon.status()["history"]["bytes"] >= options.size(HISTORY_BYTES))

    with scratch_cgroup() as scratch, cgperf(interval="10ms", history="1h", history_memory="64M",
                                             events=events, cgroup_root=scratch) as (daemon, _):
        deadline = time.monotonic() + FILL_S
        fill(scratch, is_full)
        return interleave(options, [False, True], lambda merging: measure(daemon, merging),
                          rounds=5, budget_s=20)


def merges(options: Options) -> None:
    """The slowest short request, in milliseconds, while ten clients merge 40 MiB of history."""
    results = {"1,000 busy cgroups": measure_history(options, MANY_EVENTS, fill_with_counts),
               "removed cgroups": measure_history(options, EVENTS, fill_with_churn)}

    print_table(["History of", "Merges", "/healthz", "/metrics?depth=0", "One merge"],
                ([name, MERGES * merging, found["/healthz"], found["/metrics"], found.get("merge")]
                 for name, by_load in results.items() for merging, found in by_load.items()))
    print_targets(Target("/healthz, the slowest of all",
                         max(max(by_load[True]["/healthz"]) for by_load in results.values()), 50))
