# SPDX-License-Identifier: MIT
"""The contract, on every engine: counts agree with the clock, the scheduler and perf stat."""

import os
import statistics
import time
from pathlib import Path

import pytest

from support.perf_stat import perf_stat
from support.waiting import wait_for
from support.workloads import CALLS, workload, workload_command, workload_inside

ROUNDS = 10000

# Columns of /proc/stat: idle and iowait; irq, softirq and steal.
IDLE, STOLEN = (4, 5), (6, 7, 8)
CLOCK_TICK_NS = 1e9 / os.sysconf("SC_CLK_TCK")


def scheduler_ns(*columns):
    words = Path("/proc/stat").read_text().split()
    return sum(int(words[column]) for column in columns) * CLOCK_TICK_NS


def shortfall(snapshot):
    """The fraction of the CPUs' time that system-wide cpu-clock did not count."""
    elapsed_ns = snapshot["interval_ns"] * snapshot["cpus"]
    return 1 - snapshot["system"]["delta"]["cpu_clock"] / elapsed_ns


def test_a_ping_pong_between_cgroups_leaves_system_time_whole(tree, count_tree, traits):
    a, b = tree.make("a"), tree.make("b")
    daemon = count_tree()
    workload("pingpong", a, b, 2 * ROUNDS, 1, 2)

    merged = daemon.settle(since=0)
    assert [row["total"][CALLS] for row in merged["cgroups"]] == [n * ROUNDS for n in (6, 2, 4)]
    if traits.causes_no_skew:
        assert abs(shortfall(merged)) <= 0.002
    else:
        assert merged.get("skew", 0) == pytest.approx(shortfall(merged), abs=0.005)
    daemon.check_history()


@pytest.mark.parametrize("engine", ["native"])
def test_skew_is_no_more_than_the_cpu_clock_that_is_shown_missed(tree, count_tree):
    a, b = tree.make("a"), tree.make("b")
    daemon = count_tree()
    workload("pingpong", a, b, 4 * ROUNDS, 1, 2)

    skewed = [each for each in daemon.check_history() if "skew" in each]
    assert len(skewed) >= 3
    assert statistics.median(each["skew"] - shortfall(each) for each in skewed) <= 0.002


def test_intervals_tell_their_true_length(count_tree):
    daemon = count_tree(interval="20ms")
    wait_for(lambda: daemon.status()["seq"] >= 10, "ten intervals")
    asked = time.time()
    assert asked <= daemon.settle()["time"] <= time.time()

    first, *later = daemon.history()
    assert sum(snapshot["interval_ns"] for snapshot in later) / 1e9 == pytest.approx(
        later[-1]["time"] - first["time"], abs=0.005)


def test_system_counts_lie_between_those_of_perf_stat_inside_and_outside(tree, count_tree):
    a, b = tree.make("a"), tree.make("b")
    daemon = count_tree()
    # Nested spans give bounds that hold to the last count, whatever else the machine does.
    with perf_stat("page-faults,context-switches") as outer:
        before = daemon.snapshot(now=1)["system"]["total"]
        with perf_stat("page-faults,context-switches") as inner:
            workload("pingpong", a, b, ROUNDS, 0, 0)
            workload("touch", a, ROUNDS)
        after = daemon.snapshot(now=1)["system"]["total"]

    for name, key in (("page-faults", "page_faults"), ("context-switches", "context_switches")):
        assert ROUNDS <= inner[name] <= after[key] - before[key] <= outer[name]


def test_cgroup_counts_equal_those_of_perf_stat(tree, count_tree):
    a, b = tree.make("a"), tree.make("b")
    daemon = count_tree()
    with perf_stat("page-faults,context-switches", a) as perf:
        workload_inside(a, "touch", 5000)
        workload("inside", b, *workload_command("pingpong", "-", a, ROUNDS, 0, 0))

    total = daemon.row(a)["total"]
    assert perf["page-faults"] >= 5000 and perf["context-switches"] >= ROUNDS
    # One process moves in, and the slice and the switch at that moment may fall on either side.
    assert total["page_faults"] == pytest.approx(perf["page-faults"], abs=200)
    assert total["context_switches"] == pytest.approx(perf["context-switches"], abs=10)


def test_a_cgroups_time_is_close_to_the_schedulers_account(tree, count_tree):
    cgroup = tree.make("spinner")
    daemon = count_tree()
    stolen_before_ns = scheduler_ns(*STOLEN)
    workload_inside(cgroup, "spin", 300)

    # The scheduler leaves out interrupts and time that a hypervisor took; cpu-clock does not.
    counted_ns, usage_ns = daemon.total(cgroup, "cpu_clock"), cgroup.usage_ns()
    stolen_ns = scheduler_ns(*STOLEN) - stolen_before_ns
    assert usage_ns * 0.97 <= counted_ns <= usage_ns * 1.03 + stolen_ns


@pytest.mark.whole_machine
def test_idle_time_is_the_schedulers_or_is_null(count_tree, traits):
    daemon = count_tree()
    if not traits.tells_idle:
        assert daemon.snapshot()["idle"] is None
        return

    outer = [scheduler_ns(*IDLE, *STOLEN)]
    before = daemon.snapshot(now=1)["idle"]["total"]
    inner = [scheduler_ns(*IDLE)]
    time.sleep(0.3)
    inner.append(scheduler_ns(*IDLE))
    after = daemon.snapshot(now=1)["idle"]["total"]
    outer.append(scheduler_ns(*IDLE, *STOLEN))

    slack_ns = 4 * CLOCK_TICK_NS * os.cpu_count()
    counted_ns = after["cpu_clock"] - before["cpu_clock"]
    assert inner[1] - inner[0] - slack_ns <= counted_ns <= outer[1] - outer[0] + slack_ns
    assert after[CALLS] == 0


def test_skew_from_another_programs_cgroup_events_is_reported(tree, count_tree):
    a, b = tree.make("a"), tree.make("b")
    daemon = count_tree()
    other = workload("oracle", "cpu-clock,page-faults,context-switches", f"{a},{b}",
                     *workload_command("pingpong", a, b, ROUNDS, 1, 2))
    lost_ns = other["elapsed_ns"] * other["cpus"] - other["system"]["cpu-clock"]
    assert lost_ns > 0, "this kernel's cgroup events cause no skew"

    merged = daemon.settle(since=0)
    reported_ns = merged["skew"] * merged["interval_ns"] * merged["cpus"]
    assert reported_ns >= lost_ns / 2
    assert daemon.status()["cpus"]["skew_ns"] >= lost_ns / 2
    assert (daemon.total(a), daemon.total(b)) == (ROUNDS, 2 * ROUNDS)
    daemon.check_history()


def test_skew_is_warned_of_unless_a_reload_may_have_caused_it(tree, count_tree):
    def cause_skew():
        workload("oracle", "cpu-clock,page-faults,context-switches", f"{a},{b}",
                 *workload_command("pingpong", a, b, ROUNDS, 1, 2))

    def is_warned():
        return any("skewed" in warning for warning in daemon.status()["warnings"])

    a, b = tree.make("a"), tree.make("b")
    daemon = count_tree(events=None, interval=None, config="events = cpu-clock\ninterval = 1h")
    cause_skew()
    assert daemon.reload("events = cpu-clock,page-faults\ninterval = 1h")
    assert daemon.status()["cpus"]["skew_ns"] > 0 and not is_warned()

    assert daemon.reload("events = cpu-clock,page-faults\ninterval = 50ms")
    daemon.settle()
    cause_skew()
    wait_for(is_warned, "the warning")
