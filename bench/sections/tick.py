# SPDX-License-Identifier: MIT
"""What the counting program itself takes, as the number of cgroups grows."""

import statistics
import time

from harness.chart import Points, line_chart
from harness.contenders import (ATOP, PERF, PERF_BPF, WHOLE, Watcher, make_groups, perf_can_watch,
                                watching)
from harness.guest import run_scenario
from harness.report import Target, print_table, print_targets, ratio
from harness.rounds import Figures, Options, Results, interleave
from support.cgroups import scratch_cgroup
from support.daemon import Daemon
from support.host import descriptors_of
from support.workloads import Background

# The archive sums up each minute, and packs a block at least every second one.
INTERVALS, PEER_INTERVALS = 120, 10
SCRAPES = 5
WAKE_PERIOD_MS = 500
COLUMNS = {"cpu": "CPU ms", "scraped": "With a scrape", "pss": "PSS MiB", "later": "2 min later",
           "fds": "Descriptors", "start": "Start ms"}


def cpu_ms_per_interval(watcher: Watcher, intervals: int) -> float:
    """Started midway between two ticks, a whole number of seconds holds that many ticks."""
    before_ns = watcher.cpu_ns()
    time.sleep(intervals)
    return (watcher.cpu_ns() - before_ns) / intervals / 1e6


def scrape_ms(watcher: Watcher, daemon: Daemon) -> float:
    time.sleep((0.4 - time.time()) % 1)
    before_ns = watcher.cpu_ns()
    daemon.read("/v1/snapshot")
    time.sleep(0.1)
    return (watcher.cpu_ns() - before_ns) / 1e6


def measure_daemon(options: Options, watcher: Watcher, daemon: Daemon) -> Figures:
    # The first scrape of a daemon's life also works out every cgroup's labels.
    scrapes = [scrape_ms(watcher, daemon) for _ in range(1 + SCRAPES)][1:]
    pss = watcher.pss_bytes() / 2**20
    cpu = cpu_ms_per_interval(watcher, options.size(INTERVALS))
    return {"cpu": cpu, "scraped": cpu + statistics.median(scrapes), "pss": pss,
            "later": watcher.pss_bytes() / 2**20}


def measure_watcher(options: Options, watcher: Watcher) -> Figures:
    time.sleep(1.5)  # past the first tick
    figures = measure_daemon(options, watcher, watcher.daemon) if watcher.daemon else {
        "cpu": cpu_ms_per_interval(watcher, options.size(PEER_INTERVALS)),
        "pss": watcher.pss_bytes() / 2**20}
    if watcher.start_s:
        figures["start"] = watcher.start_s * 1000
    return figures | {"fds": sum(map(descriptors_of, watcher.pids))}


def measure_size(options: Options, count: int, rounds: int) -> dict[str, Results]:
    def measure(contender: str) -> Figures:
        with watching(contender, groups) as watcher:
            return measure_watcher(options, watcher)

    contenders = [WHOLE, *([PERF, PERF_BPF] if perf_can_watch(count) else []), ATOP]
    with scratch_cgroup() as scratch:
        unit = scratch.make("bench.service")
        with Background("wake", unit, count, WAKE_PERIOD_MS):
            groups = make_groups(unit, count)
            return interleave(options, contenders, measure, rounds, budget_s=600)


def print_verdicts(results: dict[str, Results], tenfold: Results) -> None:
    ours = results[WHOLE]
    targets = [
        Target("PSS in MiB", ours["pss"].median, 12),
        *(Target(f"{COLUMNS[kind]}, ten times the cgroups", ratio(tenfold[kind], ours[kind]), 11)
          for kind in ("cpu", "scraped", "pss")),
    ]
    if PERF in results:
        perf = results[PERF]
        targets += [
            Target("CPU, nobody reading / perf", ratio(ours["cpu"], perf["cpu"]), 1 / 12),
            Target("CPU with a scrape / perf", ratio(ours["scraped"], perf["cpu"]), 1 / 6),
            Target("start / perf", ratio(ours["start"], perf["start"]), 1),
        ]
    print_targets(*targets)


def chart_of(results: dict[int, dict[str, Results]]) -> str:
    def points(contender: str, kind: str) -> Points:
        return [(count, found[contender][kind].median)
                for count, found in results.items() if contender in found]

    return line_chart({WHOLE: points(WHOLE, "cpu"), "cgperf, scraped": points(WHOLE, "scraped"),
                       **{peer: points(peer, "cpu") for peer in (PERF, PERF_BPF, ATOP)}},
                      "waking cgroups", "CPU per 1 s interval (ms)")


def tick(options: Options) -> None:
    """CPU for each interval, memory and time to start, with 10 to 10,000 waking cgroups."""
    judged = options.size(1000)
    rounds = {judged: 1} if options.quick else {10: 1, 100: 1, judged: 3}
    results = {count: measure_size(options, count, repeats)
               for count, repeats in (rounds | {10 * judged: 1}).items()}

    print_table(["Cgroups", "Contender", "Rounds", *COLUMNS.values()],
                ([count, contender, len(found["cpu"]), *map(found.get, COLUMNS)]
                 for count, by_contender in results.items()
                 for contender, found in by_contender.items()))
    print(f"\nWith {judged:,} cgroups:")
    print_verdicts(results[judged], results[10 * judged][WHOLE])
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
