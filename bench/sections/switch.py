# SPDX-License-Identifier: MIT
"""What counting adds to a context switch."""

import contextlib
import functools
import statistics
import sys
from typing import NamedTuple, Sequence

from harness.contenders import (EVENTS, NO_WAITS, NOTHING, PERF, PERF_BPF, RING, WHOLE, WITH_WAITS,
                                WORKER_CPU, cgperf, make_groups, watching)
from harness.report import Cell, Target, print_table, print_targets, ratio
from harness.rounds import Figures, Options, interleave
from support.cgroups import Cgroup, scratch_cgroup
from support.daemon import Daemon
from support.equation import row_of
from support.workloads import workload

BURSTS = 400
SWITCHES_IN_A_BURST = 40
SOFTWARE_EVENTS = {"four": EVENTS, "with waits": WITH_WAITS}
CONTENDERS = (NOTHING, WHOLE, NO_WAITS, RING, PERF, PERF_BPF)


@functools.cache
def usual_yardstick_ns() -> float:
    return statistics.median(float(workload("rally", "-", "-", BURSTS, cpu=WORKER_CPU)
                                   ["yardstick_ns"]) for _ in range(9))


def switches(options: Options) -> int:
    return options.size(BURSTS) * SWITCHES_IN_A_BURST


def switch_ns(options: Options, a: Cgroup, b: Cgroup) -> float:
    """At the machine's usual speed: that of a virtual one drifts by more than a watcher adds."""
    found = workload("rally", a, b, options.size(BURSTS), cpu=WORKER_CPU)
    return float(found["switch_ns"] / found["yardstick_ns"]) * usual_yardstick_ns()


def check_counted(options: Options, daemon: Daemon, cgroup: Cgroup) -> None:
    """A daemon that missed the switches would look cheap."""
    row = row_of(daemon.snapshot(now=1, cgroup=cgroup), cgroup)
    if row["total"]["context_switches"] < switches(options) // 2:
        sys.exit(f"bench: cgperfd missed switches: {row} {daemon.status()}")


def switch(options: Options) -> None:
    """Nanoseconds added to a switch by a pipe ping-pong's watcher, with 100 cgroups watched."""
    def measure(contender: str) -> Figures:
        with watching(contender, groups) as watcher:
            before_ns = watcher.cpu_ns()
            between = switch_ns(options, groups[0], groups[1])
            if watcher.daemon:
                check_counted(options, watcher.daemon, groups[1])
            reader = (watcher.cpu_ns() - before_ns) / switches(options)
            return {"between": between + (reader if contender == RING else 0),
                    "within": switch_ns(options, groups[0], groups[0])}

    usual_yardstick_ns()
    with scratch_cgroup() as scratch:
        groups = make_groups(scratch, options.size(100))
        results = interleave(options, CONTENDERS, measure, rounds=61, budget_s=240)

    bare = results.pop(NOTHING)
    between, within = ({name: found[kind].minus(bare[kind]) for name, found in results.items()}
                       for kind in ("between", "within"))
    rows: list[Sequence[Cell]] = [["a bare switch", bare["between"], bare["within"]]]
    rows += [(f"added by {name}", between[name], within[name]) for name in results]
    print_table([f"{len(bare['within'])} rounds", "Between cgroups", "Within one"], rows)
    print_targets(
        Target("cgperf / perf's BPF mode", ratio(between[WHOLE], between[PERF_BPF]), 1 / 3),
        Target("without waits / perf", ratio(between[NO_WAITS], between[PERF]), 1 / 10),
        Target("without waits, within one / a bare switch", ratio(within[NO_WAITS], bare["within"]),
               0.03),
        Target("ring and its reader / perf", ratio(between[RING], between[PERF]), 1 / 3))


def overhead(options: Options) -> None:
    """Nanoseconds that the hooks add to a switch, beside the daemon's own estimate."""
    def hooks_ns(daemon: Daemon) -> tuple[int, int]:
        daemon.settle(depth=0)
        found = daemon.status()["overhead"]
        return found["hooks_ns"], found["switches"]

    def measure(case: tuple[str, bool]) -> Figures:
        pair = groups[0], groups[case[1]]
        bare = switch_ns(options, *pair)
        with cgperf(events=SOFTWARE_EVENTS[case[0]], cpus=WORKER_CPU,
                    interval="100ms") as (daemon, _):
            before = hooks_ns(daemon)
            counted = switch_ns(options, *pair)
            ns, seen = (now - then for now, then in zip(hooks_ns(daemon), before))
        bare = (bare + switch_ns(options, *pair)) / 2
        return {"added": counted - bare, "reported": ns / seen}

    usual_yardstick_ns()
    with scratch_cgroup() as scratch:
        groups = make_groups(scratch, 2)
        cases = [(events, apart) for events in SOFTWARE_EVENTS for apart in (True, False)]
        results = interleave(options, cases, measure, rounds=31, budget_s=120)

    names = {case: f"{case[0]}, {'between cgroups' if case[1] else 'within one'}" for case in cases}
    print_table(["Events and switch", "Measured", "Reported"],
                ([names[case], found["added"], found["reported"]]
                 for case, found in results.items()))
    print_targets(*(Target(f"{names[case]}: the larger / the smaller",
                           max(ratio(found["added"], found["reported"]) or 0,
                               ratio(found["reported"], found["added"]) or 0), 1.5)
                    for case, found in results.items()))


class Shape(NamedTuple):
    cgroups: int
    depth: int


def flat(options: Options) -> None:
    """Nanoseconds that the bpf engine adds to a switch in small, large, shallow and deep trees."""
    def measure(shape: Shape) -> Figures:
        root = roots[shape]
        parent = parents[shape]
        pair = parent / "group-0", parent / "group-1"
        # The kernel's own accounting makes a bare switch slower in a deep tree.
        bare = switch_ns(options, *pair)
        with cgperf(cgroup_root=root) as (daemon, _):
            workload("populate", parent, shape.cgroups, 1)
            counted = switch_ns(options, *pair)
            check_counted(options, daemon, pair[1])
        return {"bare": bare, "added": counted - bare}

    shapes = [Shape(count, depth) for count in (10, options.size(10000)) for depth in (1, 20)]
    with contextlib.ExitStack() as stack:
        roots = {shape: stack.enter_context(scratch_cgroup()).as_root() for shape in shapes}
        parents = {shape: root.make("/".join("d" * (shape.depth - 1))) if shape.depth > 1 else root
                   for shape, root in roots.items()}
        for shape, parent in parents.items():
            make_groups(parent, shape.cgroups)
        results = interleave(options, shapes, measure, rounds=15, budget_s=50)

    added = [found["added"] for found in results.values()]
    print_table(["Cgroups", "Depth", "A bare switch", f"Added, {len(added[0])} rounds"],
                ([*shape, found["bare"], found["added"]] for shape, found in results.items()))
    print_targets(Target("most added over the smallest tree, against twice the largest spread",
                         max(samples.median for samples in added) - added[0].median,
                         2 * max(samples.spread for samples in added)))
