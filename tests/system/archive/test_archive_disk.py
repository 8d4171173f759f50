# SPDX-License-Identifier: MIT
"""Trouble with the disk stops neither counting nor serving, is told, and passes."""

import contextlib
import itertools
import os
import re
import shutil
import socket
import subprocess

import pytest
from pytest import approx

from support.archives import (Archive, calls_in, extended, figures, record_calls, series,
                              settle_archive, wait_for_warning, warnings)
from support.daemon import TEST_EVENTS
from support.equation import check_intervals
from support.shim import Shim
from support.waiting import wait_for
from support.workloads import CALLS, workload


@pytest.fixture
def shim(tmp_path):
    return Shim(tmp_path)


@pytest.fixture
def known(tree):
    return tree.make("known")


@pytest.fixture
def disk(archive):
    """Puts the archive on a small file system of its own. Gives a function that remounts that."""
    point = archive.path.parent
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2M,mode=755", "tmpfs", point], check=True)
    yield lambda options: subprocess.run(["mount", "-o", f"remount,{options}", point], check=True)
    subprocess.run(["umount", "--lazy", point], check=True)


@contextlib.contextmanager
def filled(archive):
    filler = archive.path.with_name("filler")
    with filler.open("wb", buffering=0) as file, pytest.raises(OSError, match="No space"):
        while True:
            file.write(bytes(4096))
    yield
    filler.unlink()


def check_goes_on(daemon, cgroup, calls):
    """Counts the calls, and waits until memory has forgotten them."""
    before = daemon.total(cgroup)
    workload("calls", cgroup, calls)
    last = daemon.settle(depth=0)
    assert daemon.total(cgroup) == before + calls
    wait_for(lambda: daemon.status()["history"]["oldest_seq"] > last["seq"], "memory to move on")
    assert daemon.request("/healthz").status == daemon.request("/metrics").status == 200
    assert daemon.snapshot(window="100ms")["interval_ns"] > 0


def check_is_told(daemon, reason):
    warning = wait_for_warning(daemon, f"cannot record in the archive.*({reason})")
    assert re.search(r"\ds?.* of intervals are not recorded", warning)
    wait_for(lambda: figures(daemon)["waiting_ns"], "intervals to wait")
    daemon.wait_for_log("cannot record in the archive")


def check_resumes_with_all(daemon, archive, cgroup, calls):
    settle_archive(daemon)
    wait_for(lambda: not warnings(daemon), "the warning to go")
    daemon.wait_for_log("has resumed")
    assert figures(daemon)["unrecorded_ns"] == 0
    instance = daemon.status()["instance"]
    daemon.kill()
    archive.check_integrity()
    intervals = archive.ask("history")
    own = [each for each in intervals if each["instance"] == instance]
    assert check_intervals(own) == own[-1]["seq"]
    assert calls_in(intervals, cgroup) == calls


def test_a_disk_that_fills_up(disk, record, archive, known):
    daemon = record()
    record_calls(daemon, known, 1)
    with filled(archive):
        check_is_told(daemon, "full")
        check_goes_on(daemon, known, 20)
        assert calls_in([daemon.snapshot(window="1h")], known) == 1
    check_resumes_with_all(daemon, archive, known, 21)


@pytest.mark.parametrize("has_past", [extended(False), True])
@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_disk_that_is_unfit_from_the_start(disk, record, archive, known, trouble, has_past):
    if has_past:
        daemon = record()
        record_calls(daemon, known, 1)
        daemon.stop()
    with contextlib.ExitStack() as mend:
        if trouble == "full":
            mend.enter_context(filled(archive))
        else:
            disk("ro")
            mend.callback(disk, "rw")
        daemon = record()
        check_is_told(daemon, "full|No space" if trouble == "full" else "[Rr]ead-only")
        check_goes_on(daemon, known, 20)
        assert calls_in([daemon.snapshot(window="1h")], known) == has_past
    check_resumes_with_all(daemon, archive, known, 20 + has_past)


def test_a_file_in_the_place_of_the_directory(record, archive, known):
    archive.path.touch()
    daemon = record()
    check_is_told(daemon, "Not a directory")
    check_goes_on(daemon, known, 20)
    wait_for(lambda: figures(daemon)["failures"] >= 2, "another try")
    archive.path.unlink()
    check_resumes_with_all(daemon, archive, known, 20)


@pytest.mark.parametrize("below", ["", "below"])
def test_root_gives_away_no_directory_that_a_link_leads_to(record, archive, known, below):
    precious = archive.beside("precious").path
    (precious / below).mkdir(parents=True)
    before = (precious / below).stat()
    archive.path.symlink_to(precious)
    path = Archive(archive.path / below)
    daemon = record(archive=path)
    check_is_told(daemon, "symbolic link.*chown")
    after = (precious / below).stat()
    assert (after.st_uid, after.st_mode) == (0, before.st_mode)
    check_goes_on(daemon, known, 20)
    os.chown(precious / below, os.stat(f"/proc/{daemon.pid}").st_uid, -1)
    check_resumes_with_all(daemon, path, known, 20)


@pytest.mark.parametrize("one_in", [extended(1), 7])
@pytest.mark.parametrize("way", ["disk_read", "disk_write"])
def test_errors_of_the_disk_are_not_taken_for_damage(record, archive, known, shim, way, one_in):
    daemon = record()
    record_calls(daemon, known, 1)
    daemon.kill()
    with getattr(shim, way).error.striking(one_in) as fault:
        daemon = record(env=shim.env)
        daemon.wait_for_log("cannot record in the archive")
        check_goes_on(daemon, known, 20)
        for _ in range(20):
            assert calls_in([daemon.snapshot(window="1h")], known) in (0, 1, 20, 21)
        assert fault.struck > 0
    check_resumes_with_all(daemon, archive, known, 21)
    assert "damaged" not in daemon.log()


def test_writes_that_hang(record, archive, known, shim):
    daemon = record(env=shim.env)
    record_calls(daemon, known, 1)
    with shim.disk_write.delaying():
        check_goes_on(daemon, known, 20)
        assert daemon.reload("archive_size = 10M")
        check_is_told(daemon, "too slow")
        check_goes_on(daemon, known, 300)
        assert calls_in([daemon.snapshot(window="1h")], known) == 1
    check_resumes_with_all(daemon, archive, known, 321)


def test_a_disk_that_is_slower_than_the_ticks_loses_nothing(record, archive, known, shim):
    daemon = record(env=shim.env, interval="10ms")
    with shim.disk_write.delaying(30), shim.disk_read.delaying(30):
        check_goes_on(daemon, known, 20)
        last = settle_archive(daemon)
        assert shim.disk_write.delayed > 0
        assert check_intervals(daemon.history(to=last["time"])) == last["seq"]
        assert shim.disk_read.delayed > 0
    assert calls_in(archive.ask("history"), known) == 20


def test_reads_that_hang_hold_no_client_for_good(record, known, shim):
    daemon = record(env=shim.env, nofile=256)
    record_calls(daemon, known, 1)
    check_goes_on(daemon, known, 20)
    with shim.disk_read.delaying(), contextlib.ExitStack() as clients:
        for _ in range(300):
            client = clients.enter_context(socket.socket(socket.AF_UNIX))
            client.connect(str(daemon.socket))
            client.sendall(b"GET /v1/snapshot?window=1h HTTP/1.0\r\n\r\n")
        check_goes_on(daemon, known, 300)
        wait_for_warning(daemon, "cannot read the archive.*too slow")
        answer = daemon.snapshot(window="1h")
        assert calls_in([answer], known) == 0
        assert answer["interval_ns"] + answer["missing_ns"] == approx(3600e9, abs=0.1e9)
    wait_for(lambda: not warnings(daemon), "the warning to go")
    settle_archive(daemon)
    assert calls_in([daemon.snapshot(window="1h")], known) == 321


def test_sigterm_ends_a_daemon_whose_disk_hangs(record, archive, known, shim):
    daemon = record(env=shim.env)
    record_calls(daemon, known, 1)
    check_goes_on(daemon, known, 0)
    with shim.disk_write.delaying(), shim.disk_read.delaying(), socket.socket(
            socket.AF_UNIX) as client:
        client.connect(str(daemon.socket))
        client.sendall(b"GET /v1/snapshot?window=1h HTTP/1.0\r\n\r\n")
        check_goes_on(daemon, known, 20)
        daemon.stop()
    assert re.search("the last .* of intervals were not recorded.*too slow", daemon.log())
    archive.check_integrity()
    assert calls_in([record().snapshot(window="1h")], known) == 1


@pytest.mark.parametrize("what", ["archive.db", "archive.db-wal", "archive.db-shm", "*", "."])
def test_what_is_removed_is_made_anew(record, archive, known, what):
    daemon = record()
    record_calls(daemon, known, 1)
    with daemon.stopped():
        if what == ".":
            shutil.rmtree(archive.path)
        else:
            for path in list(archive.path.glob(what)):
                path.unlink()
    settle_archive(daemon)
    is_whole = what.endswith(("wal", "shm"))
    assert bool(warnings(daemon, "were removed")) != is_whole
    assert len(archive.contents()) == 3
    check_goes_on(daemon, known, 20)
    settle_archive(daemon)
    # The block that was being written still had the first call, unless it had just ended.
    wanted = [21] if is_whole else [20, 21]
    assert calls_in([daemon.snapshot(window="1h")], known) in wanted
    assert calls_in(archive.ask("history"), known) in wanted
    assert not warnings(daemon, "cannot|damaged")
    daemon.kill()
    archive.check_integrity()
    assert calls_in(archive.ask("history"), known) in wanted


def test_what_cannot_wait_in_memory_is_given_up_and_told(record, tree, known, shim):
    def overflows():
        """Other events begin a new block, and each block names all the cgroups."""
        assert daemon.reload(f"events = {next(events)}")
        daemon.settle(depth=0)
        return warnings(daemon, r"were not recorded in the archive, most lately from \S+Z to \S+Z")

    events = itertools.cycle([f"{TEST_EVENTS},minor-faults", TEST_EVENTS])
    daemon = record(env=shim.env, engine="bpf", events=None, config=f"events = {TEST_EVENTS}")
    record_calls(daemon, known, 1)
    for number in range(2000):
        tree.make(f"{number:0250}")
    with shim.disk_write.error.striking(1):
        wait_for_warning(daemon, "cannot record")
        wait_for(overflows, "intervals to be given up")
        check_goes_on(daemon, known, 20)
    settle_archive(daemon)
    daemon.wait_for_log("were not recorded")

    intervals = series(daemon, since=0, cgroup=known, events=CALLS)
    (after_gap,) = [each for each in intervals if "missing_ns" in each]
    assert after_gap["missing_ns"] == approx(figures(daemon)["unrecorded_ns"], abs=10e6)
    assert after_gap["missed"] == intervals[-1]["seq"] - len(intervals)
    assert calls_in(intervals, known) == 21
