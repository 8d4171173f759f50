# SPDX-License-Identifier: MIT
"""What only the ring engine has: a ring that can overflow, probes, and announced names."""

import signal

import pytest

from support.equation import row_of, rows_of
from support.host import usable_cpus
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, Background, workload

EVENTS = f"{CALLS_EVENT},cpu-clock,cgroup-switches"
CPU = usable_cpus()[-1]
ROUNDS = 5000


def ping_pong(scratch, rounds=ROUNDS):
    """Makes three calls a turn in a, and five in b."""
    workload("pingpong", scratch.make("a"), scratch.make("b"), rounds, 3, 5, cpu=CPU)


def overflow_and_balance(start_daemon, scratch):
    """The figures after an overflow, if they account for every switch that was counted."""
    daemon = start_daemon(engine="ring", events=EVENTS, ring_size="4K", cpus=CPU)
    ping_pong(scratch, 500)
    with daemon.stopped():
        ping_pong(scratch, 500)
    seq = daemon.settle()["seq"]
    # The kernel tells of a loss only with the next record.
    ping_pong(scratch, 1)
    daemon.settle()
    figures = daemon.status()["ring"]
    counted = [snapshot["system"]["total"]["cgroup_switches"]
               for snapshot in daemon.check_history()[seq:]]
    daemon.stop()
    accounted = figures["samples"] + figures["lost_samples"] + figures["unsampled"]
    return figures if accounted == figures["switches"] and accounted in counted else None


@pytest.mark.whole_machine
def test_samples_and_losses_add_up_to_the_switches_in_a_tiny_ring(start_daemon, scratch):
    # Other programs switch too, and can leave a loss untold at the moment of reading.
    figures = wait_for(lambda: overflow_and_balance(start_daemon, scratch), "the sums to agree")
    assert figures["lost_samples"] > 900 > figures["unsampled"]
    assert figures["samples"] > 0 and figures["loss_records"] > 0
    assert figures["other_records"] == 0


def test_overflow_leaves_the_system_exact_and_blames_nobody(start_daemon, scratch):
    daemon = start_daemon(engine="ring", events=EVENTS, ring_size="4K", cpus=CPU)
    calls = 8 * ROUNDS
    with daemon.stopped():
        ping_pong(scratch)
    after = daemon.settle()

    a, b = (row_of(after, scratch / name)["total"][CALLS] for name in "ab")
    assert a % 3 == b % 5 == 0 and a + b < calls / 10
    # Other programs call getpgid too.
    assert after["system"]["total"][CALLS] >= a + b + after["unattributed"]["total"][CALLS] >= calls
    assert any("ring_size" in warning for warning in daemon.status()["warnings"])

    def recovers():
        later = scratch.make(f"later-{daemon.settle()['seq']}")
        workload("calls", later, 1000, cpu=CPU)
        return daemon.total(later) == 1000

    wait_for(recovers, "an exact count")
    daemon.check_history()


def test_ping_pong_is_exact_across_cuts_and_wraps(start_daemon, scratch):
    daemon = start_daemon(engine="ring", events=EVENTS, interval="10ms", ring_size="1M", cpus=CPU)
    # Each burst fits in the ring, however late its reader is; together they go round it.
    for _ in range(4):
        ping_pong(scratch, 2000)
        daemon.settle(depth=0)

    assert [daemon.total(scratch / name) for name in "ab"] == [3 * 8000, 5 * 8000]
    figures = daemon.status()["ring"]
    assert figures["lost_samples"] == 0 and figures["samples"] >= 16000
    daemon.check_history()


def test_task_that_never_switches_is_found_by_a_probe(start_daemon, scratch):
    daemon = start_daemon(engine="ring", cgroup_root=scratch, interval="10ms", cpus=CPU)
    with Background("spin", scratch.make("busy"), 60_000, cpu=CPU):
        wait_for(lambda: daemon.total("/busy", "cpu_clock") > 0)
        before = daemon.status()["ring"]["probes"]
        wait_for(lambda: daemon.status()["ring"]["probes"] > before, "a probe")
    daemon.check_history()


def test_auto_announces_ring_without_the_capabilities_for_bpf(start_daemon, scratch):
    daemon = start_daemon(engine="auto", without=["bpf", "sys_admin"])
    workload("calls", scratch.make("a/b"), 1234)

    assert daemon.status()["engine"] == "ring"
    assert "bpf" in daemon.status()["engine_reason"]
    assert "counting with the ring engine" in daemon.log()
    assert daemon.total(scratch / "a/b") == daemon.total(scratch) == 1234


def test_ring_that_cannot_be_locked_is_an_error_or_a_fall_back(start_daemon):
    options = dict(ring_size="64M", wrapper=["prlimit", "--memlock=0"])
    named = start_daemon(engine="ring", wait=False, **options)
    assert named.wait_for_exit() == 1
    assert "lower ring_size" in named.log()

    status = start_daemon(engine="auto", without=["bpf", "sys_admin"], **options).status()
    assert status["engine"] == "native"
    assert "lower ring_size" in status["engine_reason"]


def test_cgroups_that_came_and_went_unwatched_are_named_and_removed(start_daemon, scratch):
    daemon = start_daemon(engine="ring", cgroup_root=scratch)
    with daemon.stopped():
        workload("lives", scratch.make("stays"), 3, 10, 0)
        workload("lives", scratch.make("goes"), 2, 20, 0)
        (scratch / "goes").remove()
        workload("lives", scratch.make("goes"), 1, 30, 0)
    wait_for(lambda: len(daemon.settle()["cgroups"]) == 3, "the removed to be gone")

    removed = sorted((row["cgroup"], row["total"][CALLS]) for snapshot in daemon.check_history()
                     for row in snapshot["cgroups"] if row["state"] == "removed")
    assert removed == [("/goes", 40), ("/goes/life-0", 20), ("/goes/life-0", 30),
                       ("/goes/life-1", 20), *((f"/stays/life-{i}", 10) for i in range(3))]


@pytest.mark.parametrize("engine", ["ring", "native"])
def test_tree_is_walked_when_inotify_overflows(start_daemon, scratch, engine):
    scratch.make("doomed")
    daemon = start_daemon(engine=engine, cgroup_root=scratch)
    with open("/proc/sys/fs/inotify/max_queued_events") as limit, daemon.stopped():
        workload("storm", scratch, int(limit.read()) // 2 + 1)
        (scratch / "doomed").remove()
        scratch.make("late/child")

    def paths():
        return [row["cgroup"] for row in daemon.settle()["cgroups"]]

    wait_for(lambda: paths() == ["/", "/late", "/late/child"], "the tree to be right again")
    wait_for(lambda: daemon.status()[engine]["watches"] == 3, "the watches to be given back")
    assert daemon.status()[engine]["watch_overflows"] == 1


@pytest.mark.parametrize("engine", ["ring", "native"])
def test_directory_that_cannot_be_watched_is_warned_of_and_walked(start_daemon, scratch, engine):
    scratch.make("shut").directory.chmod(0o700)
    daemon = start_daemon(engine=engine, cgroup_root=scratch)

    def warned():
        return any("cannot be watched" in warning for warning in daemon.status()["warnings"])

    assert warned()
    inner = scratch.make("shut/inner")
    wait_for(lambda: rows_of(daemon.settle(), "/shut/inner"), "the new cgroup")
    workload("calls", inner, 77)
    assert daemon.total("/shut/inner") == 77
    inner.remove()
    wait_for(lambda: not rows_of(daemon.settle(), "/shut/inner"), "it to be gone")

    (scratch / "shut").directory.chmod(0o755)
    wait_for(lambda: not warned(), "the warning to end")


@pytest.mark.parametrize("engine", ["ring", "native"])
def test_events_join_and_leave_a_running_group(start_daemon, scratch, engine):
    group = scratch.make("a")
    daemon = start_daemon(engine=engine, cgroup_root=scratch, events=None, ring_size="1M",
                          config=f"events = page-faults,{CALLS_EVENT}")
    with Background("paced", group, 10, 100) as paced:
        for events, key in ((f"{CALLS_EVENT},cpu-clock", "cpu_clock"),
                            (f"context-switches,{CALLS_EVENT}", "context_switches")):
            daemon.config_file.write_text(f"events = {events}")
            daemon.process.send_signal(signal.SIGHUP)
            wait_for(lambda: daemon.row("/a")["total"].get(key), f"{key} to count")
        calls = paced.finish()["calls"]
    assert daemon.total("/a") == calls, daemon.status()[engine]
