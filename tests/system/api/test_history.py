# SPDX-License-Identifier: MIT
"""Asking about the past: merged intervals, times, and what is no longer kept."""

import subprocess
import time
from collections import Counter

import pytest

from support.equation import check_equation, check_intervals, row_of
from support.host import process_status
from support.waiting import wait_for
from support.workloads import CALLS, Background, workload


def owners(snapshot):
    named = [(name, snapshot[name]) for name in ("system", "idle", "unattributed")]
    return [pair for pair in named if pair[1]] + [(row["id"], row) for row in snapshot["cgroups"]]


def summed(snapshots):
    sums = Counter()
    for snapshot in snapshots:
        sums["interval_ns"] += snapshot["interval_ns"]
        for owner, row in owners(snapshot):
            for field in "delta", "self":
                sums.update({(owner, field, key): count
                             for key, count in row.get(field, {}).items()})
    return sums


def test_merged_intervals_are_the_sum_of_their_parts(count_tree, tree):
    daemon = count_tree()
    for calls in 100, 200, 400:
        job = tree.make("jobs/same-name")
        daemon.settle()
        workload("calls", job, calls)
        daemon.settle()
        job.remove()
    daemon.settle()

    for selector in {"since": 0}, {"since": 3}, {"window": "300ms"}:
        merged = daemon.snapshot(**selector)
        first = merged.get("first_seq", merged["seq"])
        parts = [part for part in daemon.history(first - 1) if part["seq"] <= merged["seq"]]
        check_intervals(parts)
        check_equation(merged)
        assert summed([merged]) == summed(parts)
        assert merged["system"]["total"] == parts[-1]["system"]["total"]
    lives = daemon.snapshot(since=0, cgroup="/jobs/same-name")["cgroups"]
    assert [(row["state"], row["delta"][CALLS]) for row in lives] == [
        ("removed", 100), ("removed", 200), ("removed", 400)]


def test_a_spike_is_found_after_its_cgroup_has_gone(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    culprit = tree.make("batch/culprit")
    workload("calls", tree.make("web"), 10)
    daemon.settle()
    workload("calls", culprit, 200000)
    culprit.remove()
    daemon.settle()
    assert daemon.request("/v1/snapshot", cgroup=culprit).status == 404

    # As from a graph of the whole machine, only the time of the spike is known.
    peak = max(daemon.history(depth=0), key=lambda part: row_of(part, "/")["delta"][CALLS])
    for at in peak["time"], peak["time"] - peak["interval_ns"] / 2e9:
        found = daemon.snapshot(at=f"{at:.3f}", top=1, by=CALLS)
        assert found["seq"] == peak["seq"]
        assert row_of(found, culprit)["self"][CALLS] == row_of(peak, "/")["delta"][CALLS] > 10

    around = daemon.snapshot(at="-1ms", window="1h", top=1, by=CALLS)
    assert row_of(around, culprit)["self"][CALLS] == 200000


def test_a_time_ago_is_counted_from_the_request(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="10ms")
    start = daemon.snapshot()["time"]
    wait_for(lambda: daemon.snapshot()["time"] > start + 0.3)
    before = time.time()
    found = daemon.snapshot(at="-200ms")
    after = time.time()
    assert found["time"] - found["interval_ns"] / 1e9 <= after - 0.2 + 0.002
    assert found["time"] >= before - 0.2 - 0.002 or found["seq"] >= daemon.status()["seq"] - 1


def test_a_reader_is_told_how_many_intervals_are_gone(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="10ms", history="1s")
    wait_for(lambda: daemon.status()["history"]["oldest_seq"] > 5)
    with daemon.stream(since=2) as stream:
        for line in daemon.history(2)[0], next(stream), daemon.snapshot(since=2):
            assert line["missed"] == line.get("first_seq", line["seq"]) - 3 > 0


def test_a_resumed_stream_loses_and_repeats_nothing(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="10ms")
    group = tree.make("a")
    seen = []
    for _ in range(3):
        workload("calls", group, 1000)
        latest = daemon.settle()["seq"]
        with daemon.stream(since=seen[-1]["seq"] if seen else 0) as stream:
            while not seen or seen[-1]["seq"] < latest + 3:
                seen.append(next(stream))
    assert check_intervals(seen) == seen[-1]["seq"]
    assert sum(row_of(line, "/")["delta"][CALLS] for line in seen) == 3000


def test_the_status_says_which_limit_binds(start_daemon, tree):
    def limit_and_warnings():
        status = daemon.status()
        return status["history_limit"], [text for text in status["warnings"] if "history" in text]

    daemon = start_daemon(cgroup_root=tree, interval="10ms")
    assert limit_and_warnings() == ("none", [])

    assert daemon.reload("history = 200ms")
    wait_for(lambda: limit_and_warnings() == ("history", []), "intervals to grow too old")
    assert daemon.status()["history"]["kept_ns"] >= 200e6

    with Background("wake", tree, 100, 5):
        assert daemon.reload("history_memory = 64K")
        wait_for(lambda: limit_and_warnings()[0] == "history_memory", "the memory to fill")
        (warning,) = limit_and_warnings()[1]
        assert "not the 10min asked for: raise history_memory" in warning
        assert daemon.status()["history"]["bytes"] <= 64 << 10


@pytest.mark.soak
def test_4000_busy_cgroups_fill_the_default_memory_and_the_status_says_so(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval=None, events=None)
    assert daemon.status()["history_limit"] == "none"
    with Background("wake", tree, 4000, 500):
        wait_for(lambda: daemon.status()["history_limit"] != "none", "a limit to bind", 900)
        status, rows = daemon.status(), daemon.snapshot(active=1)["cgroups"]
    print(status, process_status(daemon.pid)["VmRSS"])

    assert len(rows) == 4001
    assert status["history_limit"] == "history_memory" and status["history"]["bytes"] <= 32 << 20
    assert any("not the 10min asked for: raise history_memory" in text
               for text in status["warnings"])


def limit_data(pid, size):
    """As the process's own user, who needs no capability to lower a limit."""
    uid, gid = (process_status(pid)[name].split()[0] for name in ("Uid", "Gid"))
    subprocess.run(["setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups",
                    "prlimit", f"--pid={pid}", f"--data={size}"], check=True)


def name_many_cgroups(tree, seconds):
    """2,000 a second, each with a name that has not been seen."""
    for second in range(seconds):
        start = time.monotonic()
        batch = tree.make(f"{second}-{'x' * 100}")
        workload("storm", batch, 2000)
        batch.remove()
        time.sleep(max(0, start + 1 - time.monotonic()))


@pytest.mark.rlimit
def test_it_goes_on_answering_through_churn_under_a_limit_on_its_memory(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval=None, events=None,
                          wrapper=["prlimit", f"--data={40 << 20}"])
    name_many_cgroups(tree, 15)
    daemon.settle(depth=0)
    for route in "/v1/snapshot", "/metrics", "/v1/snapshot?window=1h&depth=1":
        wait_for(lambda: daemon.request(route).status == 200, f"an answer to {route}")


@pytest.mark.rlimit
def test_old_history_makes_way_when_memory_is_short_and_it_says_so(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="100ms")
    group = tree.make("known")
    with Background("paced", group, 100, 2000) as known:
        name_many_cgroups(tree, 3)
        daemon.settle(depth=0)
        assert daemon.status()["history"]["oldest_seq"] == 1
        used = 1024 * int(process_status(daemon.pid)["VmData"].split()[0])
        limit_data(daemon.pid, used + (1 << 20))
        name_many_cgroups(tree, 3)
        calls = known.finish()["calls"]

    assert daemon.total(group) == calls
    wait_for(lambda: daemon.request("/metrics").status == 200, "a scrape to be answered")
    status = daemon.status()
    assert status["history_limit"] == "process_memory" and status["history"]["oldest_seq"] > 1
    assert any("short of memory" in text for text in status["warnings"])
    assert "short of memory" in daemon.log()
