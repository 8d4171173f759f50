# SPDX-License-Identifier: MIT
"""The daemon's account of what its hooks cost, and max_overhead."""

import re
import statistics
from pathlib import Path

import pytest

from support.equation import check_intervals, row_of, rows_of
from support.host import usable_cpus
from support.workloads import CALLS, workload

MSR_EVENTS = Path("/sys/bus/event_source/devices/msr/events")
ROUNDS = 50000


def needs_msr(name):
    return pytest.mark.skipif(not (MSR_EVENTS / name).exists(),
                              reason=f"no hardware PMU: msr/{name}/ is missing")


def play(tree):
    a, b = tree.make("a"), tree.make("b")
    return a, b, workload("pingpong", a, b, ROUNDS, 1, 20, cpu=usable_cpus()[0])


def test_the_hooks_time_is_a_part_of_the_time_of_the_switches(tree, start_daemon):
    daemon = start_daemon(engine="bpf", cgroup_root=tree, cpus=usable_cpus()[0],
                          events="cpu-clock,page-faults,context-switches,cpu-wait")
    *_, played = play(tree)
    daemon.settle()
    status, metrics = daemon.status(), daemon.read("/metrics").decode()

    overhead = status["overhead"]
    assert overhead["switches"] >= 2 * ROUNDS
    # No hook is done in ten nanoseconds.
    assert 10 * overhead["switches"] < overhead["hooks_ns"] < played["elapsed_ns"]
    assert 0 < overhead["share"] < 1
    assert (overhead["slow_reads"], overhead["limit"]) == (0, 0)
    assert status["read_ns"].keys() == {"cpu_clock", "page_faults"}
    for name in ("overhead_share_ratio", "overhead_hooks_seconds_total",
                 'event_read_seconds{event="page_faults"}'):
        assert float(re.search(rf"^cgperf_{re.escape(name)} (.*)", metrics, re.MULTILINE)[1]) > 0
    assert re.search(r"^overhead.share +[0-9.e-]+%$", daemon.ctl("status").stdout, re.MULTILINE)


@pytest.mark.parametrize("engine", ["ring", "native"])
def test_an_engine_with_no_hooks_gives_no_figure_and_says_that_it_keeps_no_limit(count_tree):
    status = count_tree(max_overhead="1%").status()
    assert "overhead" not in status and status["read_ns"] == {}
    assert any("max_overhead" in warning for warning in status["warnings"])


@needs_msr("tsc")
def test_past_max_overhead_cgroups_are_estimated_and_the_rest_is_exact(tree, start_daemon):
    """The time stamp counter runs at one rate, whoever has the CPU."""
    daemon = start_daemon(engine="bpf", cgroup_root=tree, cpus=usable_cpus()[0],
                          max_overhead="0.1%", interval="200ms",
                          events="msr/tsc,name=tsc/,cpu-clock,syscalls:sys_enter_getpgid")
    a, b, _ = play(tree)
    daemon.settle()
    history = daemon.history(raw=1)
    check_intervals(history)
    merged = daemon.snapshot(since=0, raw=1)

    assert merged["events"]["tsc"]["status"] == "scaled"
    assert merged["events"][CALLS]["status"] == "exact"
    assert [row_of(merged, each)["delta"][CALLS] for each in (a, b)] == [ROUNDS, 20 * ROUNDS]
    system = merged["system"]
    assert system["raw"]["tsc"]["count"] == system["delta"]["tsc"]
    rate = system["delta"]["tsc"] / system["delta"]["cpu_clock"]
    for row in (row_of(merged, a), row_of(merged, b)):
        assert row["raw"]["tsc"]["running_ns"] < row["raw"]["tsc"]["enabled_ns"] / 2
        assert row["delta"]["tsc"] == pytest.approx(rate * row["delta"]["cpu_clock"], rel=0.03)
    # The slices of `a` are so short that a few nanoseconds too many in each would show as a bias.
    deltas = [row["delta"] for each in history for row in rows_of(each, a) if row["delta"]["tsc"]]
    assert statistics.median(each["tsc"] / each["cpu_clock"] for each in deltas) == pytest.approx(
        rate, rel=0.01)
    parts = sum(row["delta"]["tsc"] or 0
                for row in (merged["idle"], merged["unattributed"], merged["cgroups"][0]))
    assert parts <= 1.03 * system["delta"]["tsc"]
    assert daemon.status()["history"]["equation_failures"] == 0


@needs_msr("tsc")
@pytest.mark.parametrize("setting", ["off", "100%"])
def test_within_max_overhead_every_switch_is_read(tree, start_daemon, setting):
    daemon = start_daemon(engine="bpf", cgroup_root=tree, max_overhead=setting,
                          events="msr/tsc,name=tsc/,cpu-clock")
    play(tree)
    assert all(each["events"]["tsc"]["status"] == "exact" for each in daemon.check_history())
