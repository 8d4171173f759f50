# SPDX-License-Identifier: MIT
"""Queries of the archive beside each other, beside the writer, and on into the present."""

import itertools
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.archives import calls_in, extended, record_calls, series, settle_archive
from support.daemon import TEST_EVENTS
from support.equation import check_intervals
from support.host import descriptors_of
from support.shim import Shim
from support.waiting import wait_for
from support.workloads import CALLS, workload


@pytest.fixture
def past(record, tree):
    """Three daemons have each counted 111 calls. This is the last interval that had any."""
    workload("populate", tree.make("many"), 30, 0)
    for _ in range(3):
        daemon = record(interval="10ms")
        last = record_calls(daemon, tree.make("known"), 111)
        daemon.kill()
    return last


def test_queries_at_once_agree_through_hang_ups_and_reloads(record, past, tmp_path):
    def ask(number):
        route, more = questions[number % len(questions)]
        return daemon.read(route, to=past["time"], **more)

    def hang_up(number):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(daemon.socket))
            route = ("history", "snapshot", "stream", "export")[number % 4]
            client.sendall(f"GET /v1/{route}?from=-10min HTTP/1.0\r\n\r\n".encode())
            time.sleep(number % 7 / 200)

    shim = Shim(tmp_path)
    daemon = record(env=shim.env, events=None, config=f"events = {TEST_EVENTS}")
    questions = [("/v1/snapshot", {"events": CALLS}), ("/v1/history", {"events": CALLS}),
                 ("/v1/history", {"events": CALLS, "step": "1s"}), ("/v1/processes", {})]
    wanted = [ask(number) for number in range(len(questions))]
    assert calls_in([daemon.snapshot(to=past["time"])], "/known") == 333
    descriptors = descriptors_of(daemon.pid)

    with shim.disk_read.delaying(1), ThreadPoolExecutor(8) as askers, ThreadPoolExecutor(4) as rude:
        answers, hang_ups = askers.map(ask, range(16)), rude.map(hang_up, range(60))
        for number in range(6):
            more = "" if number % 2 else ",minor-faults"
            assert daemon.reload(f"events = {TEST_EVENTS}{more}\narchive_size = {10 + number}M")
            daemon.settle(depth=0)
        for number, answer in enumerate(answers):
            assert answer == wanted[number % len(questions)]
        assert len(list(hang_ups)) == 60
    wait_for(lambda: daemon.status()["server"]["clients"] == 1, "the clients to be gone")
    # Closing a descriptor would drop the writer's locks, so SQLite keeps it for the next opener.
    # A reload in the middle of a read has two more open than a read alone.
    wait_for(lambda: descriptors_of(daemon.pid) <= descriptors + 2, "descriptors to be closed")


@pytest.mark.parametrize("start, delay_ms", [
    ({"since": 0}, 0), extended({"from": "-10min"}, 0), extended({"from": 1}, 0),
    extended({"since": 0}, 10), extended({"from": "-10min"}, 10), ({"from": 1}, 10)], ids=str)
def test_a_stream_starts_in_the_archive_and_goes_on_live(record, tree, past, tmp_path, start,
                                                         delay_ms):
    """With a slow disk, memory moves on while the archive is being read."""
    shim = Shim(tmp_path)
    daemon = record(env=shim.env, interval="10ms")
    last = record_calls(daemon, tree / "known", 4000)
    wait_for(lambda: daemon.status()["history"]["oldest_seq"] > last["seq"], "memory to move on")
    earlier = [] if "since" in start else [
        each for each in series(daemon, to=last["time"]) if each["instance"] != last["instance"]]

    with shim.disk_read.delaying(delay_ms), daemon.stream(**start) as stream:
        received = list(itertools.islice(stream, len(earlier) + last["seq"]))
        workload("calls", tree / "known", 50000)
        end = settle_archive(daemon)["seq"]
        received += itertools.takewhile(lambda each: each["seq"] <= end, stream)
    assert [(each["instance"], each["seq"]) for each in received] == [
        *((each["instance"], each["seq"]) for each in earlier),
        *((last["instance"], seq) for seq in range(1, end + 1))]
    check_intervals(received[len(earlier):])
    assert calls_in(received, "/known") == (54333 if earlier else 54000)
