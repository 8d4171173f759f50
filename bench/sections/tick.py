# SPDX-License-Identifier: MIT
"""What the counting program itself takes, as the number of cgroups grows."""

import statistics
import time
from functools import partial
from typing import Callable

from harness.chart import Points, line_chart
from harness.contenders import (BPF, PERF, PERF_BPF, Watcher, make_groups, perf_can_watch,
                                watching)
from harness.guest import run_scenario
from harness.report import Target, print_table, print_targets, ratio
from harness.rounds import Figures, Options, Results, interleave
from support.cgroups import scratch_cgroup
from support.host import descriptors_of
from support.workloads import Background

INTERVALS = 3
WAKE_PERIOD_MS = 500
COLUMNS = {"cpu": "CPU ms", "scraped": "With a scrape", "pss": "PSS MiB", "fds": "Descriptors",
           "start": "Start ms"}


def cpu_ms_per_interval(watcher: Watcher, each_interval: Callable[[], object]) -> float:
    """Starts midway between two ticks, so a whole number of seconds holds that many ticks."""
    start, before_ns = time.monotonic(), watcher.cpu_ns()
    for index in range(INTERVALS):
        each_interval()
        time.sleep(max(0.0, start + index + 1 - time.monotonic()))
    return (watcher.cpu_ns() - before_ns) / INTERVALS / 1e6


def measure_watcher(watcher: Watcher) -> Figures:
    daemon = watcher.daemon
    # Past the first tick, and for cgperf also past the first in which every cgroup has run.
    time.sleep(1.5 + (-time.time() % 1 if daemon else 0))
    figures = {"start": watcher.start_s * 1000, "cpu": cpu_ms_per_interval(watcher, lambda: None)}
    if daemon:
        # The first scrape of a daemon's life also works out every cgroup's labels.
        daemon.read("/v1/snapshot")
        time.sleep(1)
        figures["scraped"] = cpu_ms_per_interval(watcher, partial(daemon.read, "/v1/snapshot"))
    return figures | {"pss": watcher.pss_bytes() / 2**20,
                      "fds": sum(map(descriptors_of, watcher.pids))}


def measure_size(options: Options, count: int, rounds: int) -> dict[str, Results]:
    def measure(contender: str) -> Figures:
        with watching(contender, groups) as watcher:
            return measure_watcher(watcher)

    contenders = [BPF, PERF, PERF_BPF] if perf_can_watch(count) else [BPF]
    with scratch_cgroup() as scratch, Background("wake", scratch, count, WAKE_PERIOD_MS):
        groups = make_groups(scratch, count)
        return interleave(options, contenders, measure, rounds, budget_s=110)


def print_verdicts(results: dict[str, Results], tenfold: Results) -> None:
    ours = results[BPF]
    targets = [
        Target("PSS in MiB", ours["pss"].median, 12),
        *(Target(f"{COLUMNS[kind]}, ten times the cgroups", ratio(tenfold[kind], ours[kind]), 11)
          for kind in ("cpu", "scraped", "pss")),
    ]
    if PERF in results:
        perf = results[PERF]
        targets += [
            Target("CPU, nobody reading / perf", ratio(ours["cpu"], perf["cpu"]), 1 / 20),
            Target("CPU with a scrape / perf", ratio(ours["scraped"], perf["cpu"]), 1 / 8),
            Target("start / perf", ratio(ours["start"], perf["start"]), 1),
        ]
    print_targets(*targets)


def chart_of(results: dict[int, dict[str, Results]]) -> str:
    def points(contender: str, kind: str) -> Points:
        return [(count, found[contender][kind].median)
                for count, found in results.items() if contender in found]

    return line_chart({"cgperf": points(BPF, "cpu"), "cgperf, scraped": points(BPF, "scraped"),
                       PERF: points(PERF, "cpu"), PERF_BPF: points(PERF_BPF, "cpu")},
                      "waking cgroups", "CPU per 1 s interval (ms)")


def tick(options: Options) -> None:
    """CPU for each interval, memory and time to start, with 10 to 10,000 waking cgroups."""
    judged = options.size(1000)
    rounds = {judged: 1} if options.quick else {10: 2, 100: 2, judged: 5}
    results = {count: measure_size(options, count, repeats)
               for count, repeats in (rounds | {10 * judged: 3}).items()}

    print_table(["Cgroups", "Contender", "Rounds", *COLUMNS.values()],
                ([count, contender, len(found["cpu"]), *map(found.get, COLUMNS)]
                 for count, by_contender in results.items()
                 for contender, found in by_contender.items()))
    print(f"\nWith {judged:,} cgroups:")
    print_verdicts(results[judged], results[10 * judged][BPF])
    if options.chart:
        options.chart.write_text(chart_of(results))


def many_ticks(options: Options) -> None:
    """Milliseconds that a tick takes in a guest with 64 CPUs."""
    engines, loads = ("bpf", "ring"), ("idle", "waking")
    records = run_scenario(f"ticks.sh {' '.join(engines)}",
                           "x86", "--kernel", "6.12", "--cpus", str(options.size(64)))
    print_table(["Engine", "Idle CPUs", "Each wakes once a second"],
                ([engine, *(statistics.median(map(int, records[f"{engine}-{load}"].split())) / 1e6
                            for load in loads)] for engine in engines))
