# SPDX-License-Identifier: MIT
"""No count is lost when cgroups come and go faster, or in greater numbers, than can be tracked."""

import os
from pathlib import Path

import pytest

from support.audit import audit
from support.equation import paths, row_of
from support.host import descriptors_of, process_status, sanitizer_options, usable_cpus
from support.moves import shove
from support.waiting import wait_for
from support.workloads import CALLS, workload

ROUNDS = 10
CALLS_PER_LIFE = 3


def check_total(daemon, cgroup, lives):
    """It is exact, but for one life for each name or slice that the ring engine says it lost."""
    snapshot, ring = daemon.settle(), daemon.status().get("ring")
    named = row_of(snapshot, cgroup)["total"][CALLS]
    # A run of lost samples also spoils the slice after it.
    lost = ring["lost_names"] + ring["lost_samples"] + ring["loss_records"] if ring else 0
    shortfall = lives * CALLS_PER_LIFE - named
    print(f"{named} calls named, {shortfall} not", ring)
    assert 0 <= shortfall <= min(lost * CALLS_PER_LIFE, snapshot["unattributed"]["total"][CALLS])
    return shortfall


def churn(daemon, tree, lives):
    """Runs rounds of lives and storms, and returns the daemon's resident kB after each."""
    jobs = tree.make("jobs")
    resident_kb = []
    with audit(daemon, tree):
        descriptors = descriptors_of(daemon.pid)
        for index in range(ROUNDS):
            batch = jobs.make(f"round-{index}")
            workload("lives", batch, lives // ROUNDS, CALLS_PER_LIFE, 0, timeout=1800)
            workload("storm", batch, lives // ROUNDS, timeout=1800)
            batch.remove()
            resident_kb.append(int(process_status(daemon.pid)["VmRSS"].split()[0]))

        check_total(daemon, jobs, lives)
        wait_for(lambda: paths(daemon.snapshot()) == ["/", "/jobs", "/witness"], "rows to leave")
        wait_for(lambda: descriptors_of(daemon.pid) <= descriptors, "descriptors to be closed")
        figures = daemon.status()["cgroups"]
        assert (figures["tracked"], figures["folded"]) == (3, 0)
    return resident_kb


def test_lives_and_storms_are_counted_and_leave_nothing_behind(tree, count_tree):
    churn(count_tree(), tree, 400)


@pytest.mark.parametrize("engine", ["ring"])
def test_a_ring_that_overflows_loses_no_more_lives_than_it_says(tree, count_tree):
    jobs, cpu = tree.make("jobs"), usable_cpus()[-1]
    daemon = count_tree(ring_size="16K", cpus=cpu)
    with daemon.stopped():
        workload("lives", jobs, 100, CALLS_PER_LIFE, 0, cpu=cpu)
    daemon.settle()
    workload("lives", jobs, 1000, CALLS_PER_LIFE, 0, cpu=cpu)
    assert check_total(daemon, jobs, 1100) > 0


@pytest.mark.soak
def test_memory_levels_off_over_100000_lives(tree, count_tree):
    # What is kept on purpose is kept small, so that it is full within the first rounds.
    daemon = count_tree(history_memory="2M", max_cgroups=4096,
                        env=sanitizer_options("quarantine_size_mb=2"))
    resident_kb = churn(daemon, tree, 100_000)
    print("resident kB after each round:", resident_kb)
    assert resident_kb[-1] <= 1.15 * max(resident_kb[:ROUNDS // 2])


def test_past_max_cgroups_an_ancestor_is_charged_visibly_until_there_is_room(tree, count_tree):
    crowd = tree.make("crowd")
    daemon = count_tree(max_cgroups=8)
    with audit(daemon, tree):
        members = [crowd.make(f"member-{index}") for index in range(20)]
        daemon.settle()
        for member in members:
            workload("calls", member, 10)

        merged = daemon.settle(since=0)
        folded = [member for member in members if member.path not in paths(merged)]
        row = row_of(merged, crowd)
        assert len(merged["cgroups"]) == 8 and row["folded"] == len(folded) == 15
        assert (row["self"][CALLS], row["total"][CALLS]) == (150, 200)
        status = daemon.status()
        assert status["cgroups"]["folded"] == 15 and "max_cgroups" in " ".join(status["warnings"])

        survivor = folded[-1]
        for member in members:
            if member is not survivor:
                member.remove()
        wait_for(lambda: survivor.path in paths(daemon.snapshot()), "the survivor to get a row")
        workload("calls", survivor, 5)
        snapshot = daemon.settle()
        assert row_of(snapshot, survivor)["total"][CALLS] == 5
        assert row_of(snapshot, crowd)["total"][CALLS] == 205
        assert "folded" not in row_of(snapshot, crowd)


@pytest.mark.parametrize("repeats", [1, pytest.param(10, marks=pytest.mark.soak)])
def test_discovery_recovers_from_an_overflow(tree, count_tree, repeats):
    jobs = tree.make("jobs")
    # Each cgroup is two events for inotify, and the long name fills the engines' own queues.
    noise = jobs / ("n" * 250)
    storm = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 100
    daemon = count_tree()
    with audit(daemon, tree):
        for repeat in range(repeats):
            doomed = jobs.make("doomed")
            daemon.settle(depth=0)
            scans = daemon.status()["cgroups"]["scans"]
            with daemon.stopped():
                for _ in range(storm):
                    os.mkdir(noise)
                    os.rmdir(noise)
                doomed.remove()
                late = jobs.make(f"late-{repeat}")
                workload("calls", late, 1000)

            wait_for(lambda: {doomed.path, late.path} & set(paths(daemon.snapshot(depth=2)))
                     == {late.path}, "the tree to be right again")
            assert daemon.status()["cgroups"]["scans"] > scans
            before = daemon.total(late)
            workload("calls", late, 50)
            assert daemon.total(late) == before + 50
        assert daemon.total(jobs) == 1050 * repeats


@pytest.mark.parametrize("rounds", [300, pytest.param(100_000, marks=pytest.mark.soak)])
def test_a_task_that_moves_itself_loses_no_count(tree, count_tree, traits, rounds):
    a, b = tree.make("pair/a"), tree.make("pair/b")
    daemon = count_tree()
    with audit(daemon, tree):
        workload("hop", a, b, rounds, 3, 8, timeout=1800)
        counts = daemon.total(a), daemon.total(b)
    assert sum(counts) == 11 * rounds
    assert not traits.cuts_at_moves or counts == (3 * rounds, 8 * rounds)


@pytest.mark.parametrize("stops", [20, pytest.param(500, marks=pytest.mark.soak)])
def test_a_running_task_moved_by_another_is_misplaced_for_at_most_an_interval(tree, count_tree,
                                                                              stops):
    route = tree.make("route")
    workload("populate", route, stops, 0)
    daemon = count_tree()
    with audit(daemon, tree):
        found = shove(daemon, route, stops)

    calls = max(found.misplaced)
    print(f"largest misattribution: {calls} calls, {calls * found.call_ns / 1000:.0f} us")
    assert calls <= max(row_of(interval, route)["delta"][CALLS]
                        for interval in daemon.history(cgroup=route, depth=0))
