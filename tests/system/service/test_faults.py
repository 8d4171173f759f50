# SPDX-License-Identifier: MIT
"""The daemon is hindered while known work runs. That work must still come out exact."""

import contextlib
import http.client
import os
import shutil
import signal
import time

import pytest

from support.audit import WHOLE_SNAPSHOTS, audit, routes_of, witness
from support.equation import check_equation, row_of
from support.host import threads_of, usable_cpus
from support.shim import Shim
from support.waiting import wait_for
from support.workloads import CALLS, Background, workload

# How long a fault lasts.
lasting = pytest.mark.parametrize("seconds", [0.5, pytest.param(20, marks=pytest.mark.soak)])


def pause_us(seconds):
    """For a witness whose switches fit in the ring engine's ring, if that is unread for so long."""
    return int(4000 * seconds)


def check_no_time_is_lost(daemon):
    merged = daemon.settle(since=0, depth=0)
    counted = merged["system"]["delta"]["cpu_clock"] / (merged["interval_ns"] * merged["cpus"])
    assert 1 - merged.get("skew", 0) - 0.005 <= counted <= 1.005


@lasting
def test_an_interval_in_which_it_was_stopped_tells_its_true_length(tree, count_everything, seconds):
    daemon = count_everything()
    with audit(daemon, tree, pause_us(seconds)):
        with daemon.stopped():
            time.sleep(seconds)

    history = daemon.history(depth=0)
    before, longest = max(zip(history, history[1:]), key=lambda pair: pair[1]["interval_ns"])
    assert longest["interval_ns"] >= seconds * 1e9
    assert longest["interval_ns"] / 1e9 == pytest.approx(longest["time"] - before["time"], abs=0.02)
    assert daemon.status()["ticks"]["skipped"] >= seconds / 0.05 - 2
    check_no_time_is_lost(daemon)


def test_ticks_that_are_missed_in_the_middle_of_a_tick_count_as_skipped(tree, start_daemon,
                                                                        everything):
    def ticks_and_time():
        daemon.settle(depth=0)
        ticks = daemon.status()["ticks"]
        return ticks["count"] + ticks["skipped"], time.monotonic()

    # On this engine, so many cgroups make a tick last long enough to be hit.
    workload("populate", tree.make("many"), 500, 1)
    daemon = start_daemon(engine="native", **everything)
    before, start = ticks_and_time()
    for delay in 0.0002, 0.0004, 0.0006, 0.0008:
        daemon.settle(depth=0)
        time.sleep(0.05 - time.time() % 0.05 + delay)
        with daemon.stopped():
            time.sleep(0.4)
    after, end = ticks_and_time()
    assert after - before == pytest.approx((end - start) / 0.05, abs=4)


@lasting
def test_it_loses_nothing_while_starved_of_cpu(tree, count_everything, seconds):
    cpu = usable_cpus()[0]
    hogs = tree.make("hogs")
    daemon = count_everything(interval="10ms", wrapper=["taskset", "--cpu-list", cpu])

    def schedule(policy):
        for thread in threads_of(daemon.pid):
            os.sched_setscheduler(thread, policy, os.sched_param(0))

    with audit(daemon, tree, pause_us(seconds)), contextlib.ExitStack() as running:
        for _ in range(3):
            running.enter_context(Background("spin", hogs, 600_000, cpu=cpu))
        schedule(os.SCHED_IDLE)
        time.sleep(seconds)
        schedule(os.SCHED_OTHER)
    assert daemon.status()["ticks"]["skipped"] > 0, "the daemon was not starved"
    check_no_time_is_lost(daemon)


def test_it_counts_every_cpu_while_confined_to_one(tree, count_everything):
    cpus = usable_cpus()
    cgroup = tree.make("everywhere")
    daemon = count_everything(wrapper=["taskset", "--cpu-list", cpus[0]])
    with audit(daemon, tree):
        for cpu in cpus:
            workload("calls", cgroup, 100, cpu=cpu)
        assert daemon.total(cgroup) == 100 * len(cpus)
    assert daemon.snapshot()["cpus"] == os.sysconf("SC_NPROCESSORS_ONLN")
    check_no_time_is_lost(daemon)


def ask_regardless(daemon, route):
    """A daemon short of memory may refuse or hang up, but what it does send must be whole."""
    with contextlib.suppress(ConnectionError, http.client.HTTPException):
        reply = daemon.request(route)
        assert reply.status in (200, 500, 503), reply.body
        if reply.status == 200 and route in WHOLE_SNAPSHOTS:
            check_equation(reply.json())


@lasting
@pytest.mark.parametrize("one_in", [1, 20])
def test_it_loses_nothing_while_allocations_fail(tree, count_everything, tmp_path, one_in, seconds):
    jobs = tree.make("jobs")
    shim = Shim(tmp_path)
    daemon = count_everything(interval="10ms", env=shim.env)
    lives, routes = 0, routes_of(daemon)
    with witness(daemon, tree):
        with shim.allocation.striking(one_in) as fault:
            end = time.monotonic() + seconds
            while time.monotonic() < end or not fault.struck:
                workload("lives", jobs, 5, 10, 1000)
                lives += 5
                for route in routes:
                    ask_regardless(daemon, route)
        daemon.wait_until_healthy()

    # A cgroup that there was no memory to note may be unattributed, but is never dropped.
    snapshot = daemon.settle()
    named = row_of(snapshot, jobs)["total"][CALLS]
    assert named <= lives * 10 <= named + snapshot["unattributed"]["total"][CALLS]
    wait_for(lambda: len(daemon.snapshot()["cgroups"]) == 3, "the tree to be right again")
    daemon.check_history()


@lasting
@pytest.mark.parametrize("one_in", [1, 5])
def test_it_loses_nothing_while_counter_reads_fail(tree, count_everything, tmp_path, one_in,
                                                   seconds):
    shim = Shim(tmp_path)
    daemon = count_everything(interval="10ms", env=shim.env)
    with audit(daemon, tree), shim.counter_read.striking(one_in) as fault:
        time.sleep(seconds)
        wait_for(lambda: int(fault.struck), "a read to fail")
    assert daemon.settle()["events"][CALLS]["status"] == "exact"


def test_it_answers_on_a_machine_too_slow_for_its_time_slices(tree, count_everything, tmp_path):
    """As under an emulator, where a slice can be over before any work is done in it."""
    shim = Shim(tmp_path)
    daemon = count_everything(env=shim.env)
    shim.delay_clock(us=1000)
    for route in routes_of(daemon):
        assert daemon.read(route), route
    daemon.check_history()


def fill(pipe):
    os.set_blocking(pipe, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(pipe, b"\n" * 512)
    os.set_blocking(pipe, True)


@pytest.mark.parametrize("reader", ["stalled", "gone"])
def test_a_log_that_nobody_reads_stops_nothing(tree, start_daemon, everything, reader):
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as log, open(write_end, "wb"):
        fill(write_end)
        if reader == "gone":
            log.close()
        daemon = start_daemon(stderr=write_end, **everything)

        def reload_and_see_a_message_dropped():
            daemon.process.send_signal(signal.SIGHUP)
            return daemon.status()["daemon"]["log_dropped"]

        with audit(daemon, tree):
            wait_for(reload_and_see_a_message_dropped, "the log to overflow")
        daemon.stop()


def test_the_socket_is_made_again_after_its_directory_is_removed(tree, daemon, start_daemon,
                                                                 everything):
    directory = daemon.directory / "run"
    victim = start_daemon(socket=directory / "cgperf.sock", **everything)
    instance = victim.status()["instance"]
    with audit(victim, tree):
        # Otherwise it could make the socket again before the directory is gone.
        with victim.stopped():
            shutil.rmtree(directory)
        victim.wait_until_healthy()
    assert victim.status()["instance"] == instance
    assert victim.socket.stat().st_mode & 0o777 == 0o660
