# SPDX-License-Identifier: MIT
"""The contract, on every engine: known work gives known counts."""

from collections import Counter

import pytest

from support.daemon import ENGINES, LARGE_RING, UNCOUNTABLE_EVENT
from support.equation import check_equation, check_intervals, row_of
from support.host import has_pmu, usable_cpus
from support.shim import Shim
from support.workloads import CALLS, Background, workload, workload_command, workload_inside

# More page faults than a small program takes to start.
START_UP_FAULTS = 500


@pytest.fixture
def ring_size():
    """The default. Only a test that stops the daemon, or switches flat out, asks for more."""
    return None


def test_calls_are_exact_in_a_nested_cgroup_and_each_ancestor(scratch, start_daemon, engine):
    leaf, sibling = scratch.make("a/b/c"), scratch.make("a/sibling")
    daemon = start_daemon(engine=engine)
    workload("calls", leaf, 12345)
    workload("calls", sibling, 55)

    daemon.check_history()
    merged = daemon.snapshot(since=0)
    counts = {cgroup.path: (row["self"][CALLS], row["delta"][CALLS], row["total"][CALLS])
              for cgroup in (scratch, scratch / "a", scratch / "a/b", leaf, sibling)
              for row in [row_of(merged, cgroup)]}
    assert list(counts.values()) == [(0, 12400, 12400), (0, 12400, 12400), (0, 12345, 12345),
                                     (12345, 12345, 12345), (55, 55, 55)]
    assert row_of(merged, leaf)["id"] == leaf.id
    assert row_of(merged, "/")["total"][CALLS] >= 12400
    assert merged["engine"] == engine
    check_equation(merged)


def test_a_parents_own_tasks_are_counted_apart_from_its_childs(tree, count_tree):
    parent, child = tree.make("parent"), tree.make("parent/child")
    daemon = count_tree(ring_size=LARGE_RING)
    workload("pingpong", parent, child, 2000, 3, 7)

    row = daemon.row(parent, since=0)
    assert (row["self"][CALLS], row["delta"][CALLS]) == (6000, 20000)
    assert daemon.total(child) == 14000
    daemon.check_history()


def test_more_switches_between_two_ticks_than_a_ring_holds_are_exact(tree, count_tree):
    cgroup = tree.make("paced")
    daemon = count_tree(interval="1s")
    with Background("paced", cgroup, 3, 300) as paced:
        daemon.settle()
        calls = paced.finish()["calls"]
    assert daemon.total(cgroup) == calls


def test_each_fresh_page_is_one_fault(tree, count_tree):
    cgroup = tree.make("toucher")
    daemon = count_tree()
    workload_inside(cgroup, "touch", 20000)
    assert 20000 <= daemon.total(cgroup, "page_faults") <= 20000 + START_UP_FAULTS


def test_forked_workers_are_all_counted(tree, count_tree):
    cgroup = tree.make("workers")
    daemon = count_tree()
    workload("workers", cgroup, "calls", 2500)
    assert daemon.total(cgroup) == 10000


def test_a_task_that_never_switches_out_is_charged_in_every_interval(tree, count_tree):
    cgroup = tree.make("spinner")
    daemon = count_tree(interval="10ms")
    # A real-time task keeps its CPU. With only one CPU it would keep the daemon off it too.
    cpus = usable_cpus()
    real_time = ["chrt", "--fifo", "1"] if len(cpus) > 1 else []
    workload("inside", cgroup, *real_time, *workload_command("spin", "-", 300), cpu=cpus[-1])

    history = daemon.check_history()
    charged = [row_of(snapshot, cgroup)["self"]["cpu_clock"] for snapshot in history]
    ran = [index for index, time_ns in enumerate(charged) if time_ns]
    longest_ns = max(snapshot["interval_ns"] for snapshot in history)
    assert sum(charged) >= 290e6
    assert max(charged) <= 2 * longest_ns, "time was saved up until the task switched out"
    assert len(ran) >= 290e6 / (2 * longest_ns)


def test_an_idle_cgroup_has_zeros_and_an_unsupported_event_has_nulls(tree, count_tree):
    cgroup = tree.make("idle")
    snapshot = count_tree(events=f"cpu-clock,page-faults,{UNCOUNTABLE_EVENT}").settle()

    row = row_of(snapshot, cgroup)
    for field in ("delta", "self", "total"):
        assert row[field] == {"cpu_clock": 0, "page_faults": 0, "uncountable": None}
    assert snapshot["system"]["delta"]["uncountable"] is None
    assert snapshot["events"]["page_faults"]["status"] == "exact"
    assert snapshot["events"]["uncountable"]["status"] == "unsupported"
    assert snapshot["events"]["uncountable"]["reason"]


def test_the_default_events_work_with_or_without_a_pmu(tree, count_tree):
    cgroup = tree.make("toucher")
    daemon = count_tree(events=None)
    workload_inside(cgroup, "touch", 1000)

    snapshot = daemon.settle(since=0)
    total = row_of(snapshot, cgroup)["total"]
    assert list(total) == ["cycles", "instructions", "cache_misses", "branch_misses", "cpu_clock",
                           "context_switches", "cgroup_switches", "page_faults",
                           "cpu_wait", "cpu_throttled", "io_wait", "long_waits"]
    assert total["page_faults"] >= 1000 and total["cpu_clock"] > 0 and total["cgroup_switches"] > 0
    if has_pmu():
        assert snapshot["system"]["total"]["cycles"] > 0
    else:
        assert total["cycles"] is None and "ipc" not in snapshot["system"]["metrics"]
        assert snapshot["events"]["cycles"]["status"] == "unsupported"
        assert "PMU" in snapshot["events"]["cycles"]["reason"]
    daemon.check_history()


def test_a_loop_of_known_length_gives_its_instructions(tree, count_tree):
    if not has_pmu():
        pytest.skip("this host has no hardware PMU")
    cgroup = tree.make("loop")
    daemon = count_tree(events="{cycles:u,instructions:u}")
    workload_inside(cgroup, "loop", 500_000_000)

    row = daemon.row(cgroup, since=0)
    assert row["total"]["instructions_u"] == pytest.approx(1_000_000_000, rel=0.01)
    assert row["total"]["cycles_u"] > 0
    daemon.check_history()


def test_counts_are_split_by_the_cpu_that_made_them(tree, count_tree):
    cgroup = tree.make("parent/leaf")
    expected = {str(cpu): 1000 + cpu for cpu in usable_cpus()[:4]}
    daemon = count_tree(ring_size=LARGE_RING)
    seen = {cgroup.path: Counter(), "/parent": Counter()}

    # All of the work falls into one interval, and the split exists only while that is the latest.
    with daemon.stream(per_cpu=1) as stream:
        with daemon.stopped():
            for cpu, calls in expected.items():
                workload("calls", cgroup, calls, cpu=int(cpu))
        for snapshot in stream:
            for row in (snapshot["system"], *snapshot["cgroups"]):
                for key, count in row["delta"].items():
                    assert sum(split[key] for split in row["per_cpu"].values()) == count
            for path, counts in seen.items():
                counts.update({cpu: split[CALLS]
                               for cpu, split in row_of(snapshot, path)["per_cpu"].items()})
            if row_of(snapshot, cgroup)["total"][CALLS] >= sum(expected.values()):
                break
    assert [+counts for counts in seen.values()] == [expected, expected]


def test_raw_readings_of_an_exact_event_equal_its_counts(tree, count_tree):
    cgroup = tree.make("leaf")
    daemon = count_tree()
    workload_inside(cgroup, "calls", 50000)

    row = daemon.row(cgroup, since=0, raw=1)
    raw = row["raw"][CALLS]
    assert raw == row["self_raw"][CALLS]
    assert raw["count"] == row["delta"][CALLS] == 50000
    assert raw["running_ns"] == raw["enabled_ns"]
    assert raw["enabled_ns"] == pytest.approx(row["delta"]["cpu_clock"], rel=0.2)


def test_cpus_outside_the_list_are_left_alone(tree, count_tree, tmp_path):
    cgroup = tree.make("leaf")
    listed, *others = usable_cpus()
    shim = Shim(tmp_path)
    daemon = count_tree(cpus=listed, env=shim.env)
    workload("calls", cgroup, 100, cpu=listed)
    for cpu in others[:3]:
        workload("hop", cgroup, tree.make(f"on-{cpu}"), 10, 7, 7, cpu=cpu)

    snapshot = daemon.settle(per_cpu=1)
    assert row_of(snapshot, "/")["total"][CALLS] == 100
    assert snapshot["cpus"] == 1 and list(snapshot["system"]["per_cpu"]) == [str(listed)]
    assert shim.cpus_reached() == {listed}


def test_engines_side_by_side_agree_on_a_known_answer(tree, start_daemon):
    a, b = tree.make("a"), tree.make("b")
    daemons = [start_daemon(engine=engine, cgroup_root=tree, ring_size=LARGE_RING)
               for engine in ENGINES]
    workload("inside", a, *workload_command("pingpong", "-", b, 2000, 2, 5))

    snapshots = [daemon.settle() for daemon in daemons]
    assert [[row["total"][CALLS] for row in snapshot["cgroups"]] for snapshot in snapshots] == [
        [14000, 4000, 10000]] * len(ENGINES)
    faults = [row_of(snapshot, "/")["total"]["page_faults"] for snapshot in snapshots]
    assert faults == [faults[0]] * len(ENGINES) and faults[0] > 0


def test_the_tests_own_check_notices_one_count_too_many(tree, start_daemon):
    tree.make("leaf")
    history = start_daemon(engine="bpf", cgroup_root=tree).check_history()
    last = history[-1]
    for row in (last["system"], last["idle"], last["unattributed"], *last["cgroups"]):
        for field in row.keys() & {"self", "delta", "total"}:
            row[field]["page_faults"] += 1
            with pytest.raises(AssertionError, match="page_faults"):
                check_intervals(history)
            row[field]["page_faults"] -= 1
