# SPDX-License-Identifier: MIT
"""archive_size is a cap at every moment, and what makes way is still in the summaries."""

import contextlib
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.archives import (calls_in, extended, figures, record_calls, series, settle_archive,
                              wait_for_warning, warnings)
from support.shim import SEED
from support.waiting import wait_for
from support.workloads import Background, workload

K, M = 1 << 10, 1 << 20
MINUTE_NS = 60 * 10**9


@contextlib.contextmanager
def repeatedly(action):
    def repeat():
        action()
        while not over.wait(0.0002):
            action()

    over = threading.Event()
    with ThreadPoolExecutor() as pool:
        repeated = pool.submit(repeat)
        try:
            yield
        finally:
            over.set()
    repeated.result()


@contextlib.contextmanager
def capped(archive, size):
    def measure():
        with contextlib.suppress(FileNotFoundError):
            sizes.add(archive.size())

    sizes = set()
    with repeatedly(measure):
        yield
    print(f"at most {max(sizes)} of {size} bytes")
    assert size / 2 < max(sizes) <= size


@contextlib.contextmanager
def churning(parent, at_a_time=1):
    """Cgroups come and go during the block, with names that do not compress."""
    def churn():
        for _ in range(at_a_time):
            parent.make(chance.randbytes(120).hex()).directory.rmdir()

    chance = random.Random(SEED)
    with repeatedly(churn):
        yield


def waking(tree):
    workload("populate", tree.make("busy"), 300, 0)
    return Background("wake", tree / "busy", 300, 20)


@contextlib.contextmanager
def busy(tree):
    with waking(tree), churning(tree.make("jobs")):
        yield


def has_made_way(daemon):
    return "resolution_ns" in daemon.snapshot(window="10min", depth=0)


def summed_up(daemon, **filters):
    """A snapshot from the very start, which must be of minutes unless the first has made way."""
    def finest_ns():
        shown = figures(daemon)
        if shown["minutes_reach_ns"] >= shown["hours_reach_ns"]:
            return MINUTE_NS
        # Only in the smallest archive do a few summaries of churn take three quarters.
        assert shown["size_bytes"] == 256 * K
        return 60 * MINUTE_NS

    before_ns = finest_ns()
    whole = daemon.snapshot(**filters)
    assert whole["resolution_ns"] in (before_ns, finest_ns())
    return whole


def check_has_all(daemon, cgroup, calls):
    last = settle_archive(daemon)
    whole = summed_up(daemon, since=0, at=last["time"], cgroup=cgroup, depth=0)
    assert whole["first_seq"] == 1
    assert "missing_ns" not in whole
    assert calls_in([whole], cgroup) == calls
    assert whole["system"]["delta"] == whole["system"]["total"]
    assert not warnings(daemon)


@pytest.mark.parametrize("size", [256 * K, extended(M)])
def test_hundreds_of_busy_cgroups_stay_within_the_cap(record, archive, tree, size):
    daemon = record(archive_size=size, interval="20ms")
    with capped(archive, size), busy(tree):
        record_calls(daemon, tree.make("known"), 12345)
        seq = daemon.status()["seq"]
        wait_for(lambda: any("resolution_ns" in each and each["seq"] > seq
                             for each in series(daemon, since=0, depth=0)), "intervals to go")
        check_has_all(daemon, "/known", 12345)
        levels = [each.get("resolution_ns", 0) for each in series(daemon, since=0, depth=0)]
        assert levels == sorted(levels, reverse=True)
        assert "resolution_ns" not in daemon.snapshot(window="100ms")
        daemon.stop()


@pytest.mark.parametrize("size", [256 * K, M])
def test_churn_stays_within_the_cap(record, archive, tree, size):
    daemon, jobs, calls = record(archive_size=size, interval="20ms"), tree.make("jobs"), 0

    def churn():
        nonlocal calls
        workload("lives", jobs, 200, 3, 0)
        calls += 600
        return has_made_way(daemon)

    with capped(archive, size), churning(jobs):
        wait_for(churn, "intervals to go")
        check_has_all(daemon, jobs, calls)
        daemon.stop()


def test_rows_that_are_a_large_part_of_the_cap_are_no_full_disk(record, archive, tree):
    chance = random.Random(SEED)
    for _ in range(1200):
        tree.make(chance.randbytes(120).hex())
    daemon = record(archive_size=M, interval="20ms")
    with capped(archive, M), waking(tree):
        for _ in range(30):
            settle_archive(daemon)
    assert figures(daemon)["failures"] == 0 and has_made_way(daemon)


def test_a_reader_that_never_ends_cannot_make_the_log_grow(record, archive, tree):
    daemon = record(archive_size=M, interval="20ms")
    with capped(archive, M), busy(tree):
        wait_for(lambda: has_made_way(daemon), "intervals to go")
        with archive.connected() as connection:
            connection.execute("BEGIN")
            connection.execute("SELECT count(*) FROM intervals").fetchall()
            wait_for_warning(daemon, "cannot record.*another program")
            workload("calls", tree.make("known"), 12345)
            assert daemon.total("/known") == 12345
        settle_archive(daemon)
        wait_for(lambda: not warnings(daemon), "the warning to go")
        check_has_all(daemon, "/known", 12345)


@pytest.mark.parametrize("by, size", [("reload", 256 * K), ("reload", 512 * K),
                                      extended("stop", 256 * K), ("kill", 256 * K)])
def test_a_lower_cap_takes_effect(record, archive, tree, by, size):
    daemon = record(interval="20ms")
    record_calls(daemon, tree.make("known"), 12345)
    with waking(tree):
        with churning(tree.make("jobs"), 10):
            wait_for(lambda: figures(daemon)["intervals_bytes"] > 600 * K, "the archive to grow")
        settle_archive(daemon)
        if by == "reload":
            assert daemon.reload(f"archive_size = {size // K}K")
        else:
            getattr(daemon, by)()
            daemon = record(archive_size=size, interval="20ms")
        settle_archive(daemon)
        with capped(archive, size):
            for _ in range(10):
                settle_archive(daemon)
    assert calls_in([summed_up(daemon, window="10min", cgroup="/known")], "/known") == 12345
    assert figures(daemon)["size_bytes"] == size and not warnings(daemon)


def test_each_level_expires_into_the_next(record, archive, tree):
    def restart(keep):
        daemon.stop()
        restarted = record(archive_keep=keep)
        settle_archive(restarted)
        return restarted

    daemon = record()
    ended = record_calls(daemon, tree.make("known"), 12345)["time"]
    daemon = restart(None)
    time.sleep(1.5)
    for keep, resolution_ns in ((None, None), ("1s,1h,1d", MINUTE_NS), ("1s,1s,1d", 3600e9)):
        daemon = restart(keep)
        answer = daemon.snapshot(to=ended)
        assert (calls_in([answer], "/known"), answer.get("resolution_ns")) == (12345, resolution_ns)
    daemon = restart("1s,1s,1s")
    assert daemon.request("/v1/snapshot", to=ended).status == 404


def test_the_status_says_how_far_each_level_reaches(record, archive, tree):
    daemon = record(archive_size="1M", archive_keep="1d,2d,3d")
    settle_archive(daemon)
    began = series(daemon, since=0)[0]
    daemon.stop()
    daemon = record(archive_size="1M", archive_keep="1d,2d,3d")
    before = settle_archive(daemon)["time"]
    status = daemon.status()
    after = daemon.settle(depth=0)["time"]

    assert status["archive_directory"] == str(archive)
    shown, start = status["archive"], began["time"] - began["interval_ns"] / 1e9
    for level in ("intervals", "minutes"):
        assert before - 0.01 < start + shown[f"{level}_reach_ns"] / 1e9 < after + 0.01
    assert [shown[f"{level}_keep_ns"] for level in ("intervals", "minutes", "hours")] == [
        days * 86400 * 10**9 for days in (1, 2, 3)]
    rate = shown["intervals_bytes"] / shown["intervals_reach_ns"]
    assert M / 32 < shown["intervals_projected_ns"] * rate < M
    assert shown["intervals_bytes"] < shown["bytes"] <= M
