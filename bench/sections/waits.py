# SPDX-License-Identifier: MIT
"""What measuring waits, and keeping processes, add to the scheduler's work."""

import contextlib
import math
from typing import Callable, Iterator

from harness.contenders import EVENTS, WITH_WAITS, WORKER_CPU, cgperf, make_groups
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, Samples, interleave
from support.cgroups import Cgroup, scratch_cgroup
from support.workloads import Background, workload

from .switch import switch_ns, usual_yardstick_ns

QUEUES = (2, 20, 200)

# A shared machine's speed drifts by more than is being measured. So a turn lasts only some
# milliseconds, and is set against the one next to it.
YIELD_BURSTS, RALLY_BURSTS = 5, 31

Load = Callable[[], float]


@contextlib.contextmanager
def yielding(parent: Cgroup, tasks: int) -> Iterator[Load]:
    with Background("yield", parent, tasks, YIELD_BURSTS, cpu=WORKER_CPU) as queue:
        yield lambda: float(queue.ask()["switch_ns"])


def rallying(a: Cgroup, b: Cgroup) -> contextlib.AbstractContextManager[Load]:
    return contextlib.nullcontext(
        lambda: float(workload("rally", a, b, RALLY_BURSTS, cpu=WORKER_CPU)["switch_ns"]))


def print_costs(title: str, costs: dict[str, tuple[Samples, Samples]]) -> None:
    """Each has the times without and with. The error is the standard error of the median."""
    added = {name: with_it.minus(without) for name, (without, with_it) in costs.items()}
    print_table(["", "Rounds", "Without", title, "Error"],
                ([name, len(found), costs[name][0], found,
                  1.86 * found.spread / math.sqrt(len(found))] for name, found in added.items()))


def waits(options: Options) -> None:
    """Nanoseconds that the four events of waiting add to the four software events."""
    def compare(load: contextlib.AbstractContextManager[Load]) -> tuple[Samples, Samples]:
        def measure(events: str) -> Figures:
            assert daemon.reload(f"events = {events}")
            return {"ns": take_turn()}

        with load as take_turn:
            found = interleave(options, [EVENTS, WITH_WAITS], measure, rounds=150, budget_s=10)
        return found[EVENTS]["ns"], found[WITH_WAITS]["ns"]

    with scratch_cgroup() as scratch, cgperf(events=None) as (daemon, _):
        groups = make_groups(scratch, max(QUEUES))
        switches = {f"a switch among {tasks} tasks": compare(yielding(scratch, tasks))
                    for tasks in QUEUES}
        waking = compare(rallying(groups[0], groups[1]))

    print_costs("Added by waits", switches | {"a wake-up and its switch": waking})
    print_targets(*(Target(name, with_it.minus(without).median, 250)
                    for name, (without, with_it) in switches.items()))


def processes(options: Options) -> None:
    """Nanoseconds that process_history adds to the software events and the events of waiting."""
    def measure(kept: int) -> Figures:
        with cgperf(events=WITH_WAITS, process_history=kept):
            return {name: switch_ns(options, *ends) for name, ends in loads.items()}

    usual_yardstick_ns()
    with scratch_cgroup() as scratch:
        a, b = make_groups(scratch, 2)
        loads = {"a switch between cgroups": (a, b), "a switch within one": (a, a)}
        found = interleave(options, [0, 20], measure, rounds=100, budget_s=45)

    print_costs("Added by processes", {name: (found[0][name], found[20][name]) for name in loads})
    print_targets(*(Target(name, found[20][name].minus(found[0][name]).median, 80)
                    for name in loads))
