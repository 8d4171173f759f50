# SPDX-License-Identifier: MIT
"""What measuring waits adds to the scheduler's work."""

from harness.contenders import EVENTS, WORKER_CPU, cgperf, make_groups
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, interleave
from support.cgroups import scratch_cgroup
from support.workloads import workload

from .switch import switch_ns, usual_yardstick_ns

WITH_WAITS = f"{EVENTS},cpu-wait,cpu-throttled,io-wait,long-waits"
QUEUES = (2, 20, 200)
BURSTS = 100
WAKING = "a wake-up and its switch"


def waits(options: Options) -> None:
    """Nanoseconds that the four events of waiting add to the four software events."""
    def yield_ns(tasks: int) -> float:
        found = workload("yield", scratch, tasks, options.size(BURSTS), cpu=WORKER_CPU)
        return float(found["switch_ns"] / found["yardstick_ns"]) * usual_yardstick_ns()

    def measure(events: str) -> Figures:
        with cgperf(events=events):
            return {**{f"a switch among {tasks} tasks": yield_ns(tasks) for tasks in QUEUES},
                    WAKING: switch_ns(options, groups[0], groups[1])}

    usual_yardstick_ns()
    with scratch_cgroup() as scratch:
        groups = make_groups(scratch, max(QUEUES))
        results = interleave(options, [EVENTS, WITH_WAITS], measure, rounds=15, budget_s=70)

    added = {name: found.minus(results[EVENTS][name])
             for name, found in results[WITH_WAITS].items()}
    print_table(["", "Without waits", "Added by waits"],
                ([name, results[EVENTS][name], added[name]] for name in added))
    print_targets(*(Target(name, found.median, 250) for name, found in added.items()
                    if name != WAKING))
