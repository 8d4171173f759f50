# SPDX-License-Identifier: MIT
"""SIGKILL at any moment costs the archive no more than the last two intervals."""

import contextlib
import http.client
import random
import shutil
import signal
import threading
import time

import pytest

from support.archives import settle_archive, warnings
from support.shim import SEED, Shim
from support.workloads import Background, workload

KILLS, KILLS_TO_A_FILE = 200, 25


def follow(daemon):
    """All that a daemon serves before it dies."""
    served = []
    while daemon.process.poll() is None and not served:
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
            with daemon.stream(since=0) as stream:
                served.extend(stream)
        time.sleep(0.002)
    assert daemon.wait_for_exit() == -signal.SIGKILL, daemon.log()
    assert "archive" not in daemon.log()
    return served


def without_gaps(snapshot):
    return {name: value for name, value in snapshot.items() if name != "missing_ns"}


def count_lost(served, archived):
    """What was kept must be as it was served. The interval in progress is always lost."""
    kept = [without_gaps(each) for each in archived if each["instance"] == served[0]["instance"]]
    assert kept[:len(served)] == served[:len(kept)]
    return 1 + max(len(served) - len(kept), 0)


@pytest.mark.whole_machine
def test_kills_at_random_moments(record, archive, tree, tmp_path):
    """
    Half come from a timer. The others come just before a write, so that they also fall within the
    making of the file, the packing and summing up after a start, and checkpoints.
    """
    def start():
        return record(wait=False, env=shim.env, engine="ring", events="cpu-clock,page-faults",
                      interval="100ms", history=None)

    def live_and_die(by_timer):
        if not by_timer:
            with shim.disk_write.death.striking(20, chance.getrandbits(64)):
                return follow(start())
        daemon = start()
        timer = threading.Timer(chance.uniform(0, 0.5), daemon.process.kill)
        timer.start()
        return follow(daemon)

    shim, chance, losses = Shim(tmp_path), random.Random(SEED), []
    workload("populate", tree, 5, 1)
    with Background("wake", tree, 5, 10):
        for _ in range(KILLS // KILLS_TO_A_FILE):
            lives = []
            for number in range(KILLS_TO_A_FILE):
                lives.append(live_and_die(by_timer=number % 2))
                if archive.database.exists():
                    archive.check_integrity()
            daemon = start().wait_until_healthy()
            settle_archive(daemon)
            assert not warnings(daemon)
            daemon.kill()
            archived = archive.ask("history")
            losses += [count_lost(served, archived) for served in lives if served]
            shutil.rmtree(archive.path)
    print(f"intervals lost: { {count: losses.count(count) for count in set(losses)} }")
    assert KILLS / 3 < len(losses) < KILLS, "some must die as they start, and many later"
    assert max(losses) <= 2
