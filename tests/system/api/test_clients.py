# SPDX-License-Identifier: MIT
"""Many clients, and badly behaved ones, while a workload with a known count runs."""

import contextlib
import os
import resource
import select
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import unix_http
from support.host import descriptors_of, process_status, threads_of
from support.waiting import PATIENCE_S, wait_for
from support.workloads import Background, workload


def get(target, version="1.1"):
    return f"GET {target} HTTP/{version}\r\nHost: localhost\r\n\r\n".encode()


@pytest.fixture
def connect():
    """Opens a connection to a daemon and sends it some bytes. All are closed after the test."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))
    with contextlib.ExitStack() as connections:
        def connect(daemon, request=b""):
            client = connections.enter_context(socket.socket(socket.AF_UNIX))
            # Blocking, so that a full backlog is waited for.
            client.connect(str(daemon.socket))
            client.settimeout(PATIENCE_S)
            with contextlib.suppress(ConnectionError):
                client.sendall(request)
            return client

        yield connect
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def read_until(client, awaited=None):
    """Or to the end of the file."""
    data = bytearray()
    with contextlib.suppress(ConnectionResetError):
        while not (awaited and awaited in data) and (more := client.recv(1 << 16)):
            data += more
    return bytes(data)


def status_of(reply):
    return int(reply.split(b" ", 2)[1])


def server_figure(daemon, name):
    return daemon.status()["server"][name]


def all_threads_sleep(daemon):
    """A thread that spins is never seen asleep."""
    return all(process_status(thread)["State"].startswith("S")
               for thread in threads_of(daemon.pid))


def test_a_thousand_clients_of_every_kind_cost_no_count(start_daemon, tree, connect):
    daemon = start_daemon(cgroup_root=tree, nofile=4096, interval="100ms")
    group = tree.make("known")
    workload("populate", tree.make("many"), 20, 1)
    daemon.settle()
    log, descriptors = daemon.log(), descriptors_of(daemon.pid)

    with Background("paced", group, 100, 2000) as known:
        silent = [connect(daemon) for _ in range(250)]
        slow = [connect(daemon, get("/v1/snapshot")[:-2]) for _ in range(150)]
        stalled = [connect(daemon, get("/v1/stream?since=0&raw=1")) for _ in range(200)]
        streams = [connect(daemon, get("/v1/stream?depth=0")) for _ in range(200)]
        half_closed = [connect(daemon, get("/v1/snapshot")) for _ in range(200)]
        for client in half_closed:
            client.shutdown(socket.SHUT_WR)
        malformed = [connect(daemon, junk) for junk in 25 * [
            b"\x16\x03\x01\x02\x00\r\n\r\n", b"GET / HTTP/9.9\r\n\r\n", b"GET /" + b"a" * 70000,
            b"POST /v1/snapshot HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999\r\n\r\n"]]

        for client in slow:
            client.sendall(b"\r\n")
        for client in slow + half_closed + streams:
            assert b'"cgroups":[{"cgroup":"/"' in read_until(client, b"]}\n")
        for client in malformed:
            reply = read_until(client)
            assert not reply or status_of(reply) >= 400
        figures = daemon.status()
        assert figures["server"]["clients"] >= 800 and figures["server"]["refused"] == 0
        assert figures["server"]["memory_bytes"] < figures["limits"]["reply_memory_bytes"]
        calls = known.finish()["calls"]

    for client in silent + slow + stalled + streams + half_closed:
        client.close()
    wait_for(lambda: descriptors_of(daemon.pid) <= descriptors, "the connections to be closed")
    assert daemon.total(group) == calls
    daemon.check_history()
    assert daemon.log() == log


def test_more_clients_than_descriptors_lock_nobody_out(start_daemon, tree, connect):
    daemon = start_daemon(cgroup_root=tree, nofile=256, interval="100ms")
    group = tree.make("known")
    workload("populate", tree.make("many"), 100, 1)
    log = daemon.log()

    with Background("paced", group, 100, 2000) as known, daemon.stream(depth=0) as stream:
        connect(daemon, get("/v1/stream?since=0&raw=1"))
        idle = [connect(daemon) for _ in range(400)]
        latest = daemon.snapshot()["seq"]
        wait_for(lambda: all_threads_sleep(daemon), "the daemon to sleep")
        assert server_figure(daemon, "evicted") >= 400 - 256
        assert read_until(idle[0]) == b""
        assert any(line["seq"] > latest for line in stream)
        calls = known.finish()["calls"]

    assert daemon.total(group) == calls
    daemon.check_history()
    assert daemon.log() == log


def test_too_many_streams_are_refused_until_some_end(start_daemon, tree, connect):
    daemon = start_daemon(cgroup_root=tree, nofile=256, interval="1h")
    limit = daemon.status()["limits"]["streams"]
    streams = [connect(daemon, get("/v1/stream")) for _ in range(limit)]
    assert {status_of(read_until(client, b"\r\n\r\n")) for client in streams} == {200}
    refusal = daemon.request("/v1/stream")
    assert refusal.status == 503 and "which is the limit" in refusal.json()["error"]

    streams[0].close()
    wait_for(lambda: server_figure(daemon, "streams") < limit, "the hang-up to be noticed")
    assert status_of(read_until(connect(daemon, get("/v1/stream")), b"\r\n\r\n")) == 200


def test_a_hundred_subscribers_share_each_encoding(start_daemon, tree, connect):
    daemon = start_daemon(cgroup_root=tree, interval="200ms")
    streams = [connect(daemon, get("/v1/stream", "1.0")) for _ in range(100)]
    wait_for(lambda: server_figure(daemon, "streams") == 100)
    before = daemon.status()
    wait_for(lambda: daemon.status()["seq"] >= before["seq"] + 3)
    for client in streams:
        read_until(client, b'"seq":%d,' % (before["seq"] + 3))
    after = daemon.status()

    # Where a starved daemon is overtaken by the next interval, it encodes once more.
    intervals = after["seq"] - before["seq"]
    assert 3 <= after["server"]["encodings"] - before["server"]["encodings"] <= 3 * intervals


def test_readers_that_stall_on_large_replies_hold_bounded_memory(start_daemon, tree, connect):
    daemon = start_daemon(cgroup_root=tree, interval="500ms")
    workload("populate", tree.make("x" * 255).make("y" * 255), 1000, 1)
    daemon.settle()
    limit = daemon.status()["limits"]["reply_memory_bytes"]
    size = len(daemon.read("/v1/snapshot", raw=1))
    stalled = [connect(daemon, get(f"/v1/snapshot?raw=1&depth={9 + index}"))
               for index in range(limit // size * 3 // 2)]

    def all_answered():
        assert server_figure(daemon, "memory_bytes") < limit + 3 * size
        poll = select.poll()
        for client in stalled:
            poll.register(client, select.POLLIN)
        return len(poll.poll(0)) == len(stalled)

    wait_for(all_answered, "every reply to start")
    assert server_figure(daemon, "evicted") > 0
    assert len(daemon.snapshot()["cgroups"]) == 1003


def test_a_body_or_an_oversized_head_is_refused_unread(daemon, connect):
    head = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
    reply = read_until(connect(daemon, head + b"Content-Length: 99999999999\r\n\r\n"))
    assert status_of(reply) == 400
    assert "no body" in unix_http.parse_json(reply.partition(b"\r\n\r\n")[2])["error"]
    assert status_of(read_until(connect(daemon, head + b"X: " + b"a" * 40000))) == 431
    assert status_of(read_until(connect(daemon, get("/" + "a" * 40000)))) == 414


def test_counts_by_process_end_when_their_clients_hang_up(start_daemon, tree, connect):
    daemon = start_daemon(cgroup_root=tree, engine="bpf", interval="1h")

    def status_of_a_short_count():
        return daemon.request("/v1/processes", cgroup="/", duration="10ms").status

    clients = [connect(daemon, get("/v1/processes?cgroup=/&duration=60s")) for _ in range(16)]
    wait_for(lambda: server_figure(daemon, "streams") == 16, "the counts to begin")
    assert status_of_a_short_count() == 503
    for client in clients:
        client.close()
    wait_for(lambda: status_of_a_short_count() == 200, "the counts to end", timeout=30)


def flood(daemon, seconds, *targets):
    """Two clients for each target ask without pause. Returns the statuses that they got."""
    def ask(target):
        statuses = []
        while time.monotonic() < end:
            statuses.append(unix_http.request(daemon.socket, target).status)
        return statuses

    end = time.monotonic() + seconds
    with ThreadPoolExecutor(2 * len(targets)) as pool:
        return [status for statuses in pool.map(ask, 2 * targets) for status in statuses]


@pytest.mark.whole_machine
def test_no_client_delays_a_tick(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, engine="bpf", interval=None)
    workload("populate", tree.make("many"), 2000, 1)
    daemon.settle(depth=0)
    before = daemon.status()["ticks"]
    statuses = flood(daemon, 4, "/v1/snapshot?now=1", "/v1/snapshot?window=1h&raw=1", "/metrics",
                     "/v1/history", "/v1/processes?cgroup=/&duration=1ms")
    after = daemon.status()["ticks"]
    assert set(statuses) == {200} and after["count"] >= before["count"] + 3
    assert (after["late"], after["skipped"]) == (before["late"], before["skipped"])


def test_ticks_go_on_while_the_serving_thread_is_stuck(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, engine="bpf", interval=None)
    before = daemon.status()["ticks"]
    # A reload waits for the helper.
    os.kill(daemon.helper_pid(), signal.SIGSTOP)
    try:
        daemon.process.send_signal(signal.SIGHUP)
        time.sleep(4.5)
    finally:
        os.kill(daemon.helper_pid(), signal.SIGCONT)
    daemon.settle(depth=0)
    assert max(line["interval_ns"] for line in daemon.history(1, depth=0)) < 1.5e9
    after = daemon.status()["ticks"]
    assert after["count"] >= before["count"] + 3
    assert (after["late"], after["skipped"]) == (before["late"], before["skipped"])


@pytest.mark.whole_machine
def test_requests_interrupt_the_cpus_only_so_often_and_never_for_a_404(start_daemon, tree):
    def flushes():
        return daemon.settle(depth=0) and daemon.status()["ticks"]["flushes"]

    daemon = start_daemon(cgroup_root=tree, engine="bpf")
    before = flushes()
    assert set(flood(daemon, 0.5, "/v1/processes?cgroup=/nope&duration=1ms")) == {404}
    # Each call of settle() asks for one.
    assert flushes() == before + 1

    start = time.monotonic()
    statuses = flood(daemon, 1, *4 * ["/v1/processes?cgroup=/&duration=1ms"], "/v1/snapshot?now=1")
    assert set(statuses) == {200}
    assert 50 < flushes() - before <= 500 * (time.monotonic() - start) + 20


def test_the_status_and_a_filter_do_not_list_descriptors(tree, start_daemon):
    """Reading a directory shows in no counter of the process, but a tracepoint counts it."""
    daemon = start_daemon(cgroup_root=tree, engine="native", interval="1h")
    workload("populate", tree.make("many"), 300, 1)
    wait_for(lambda: daemon.status()["daemon"]["descriptors"] > 2000, "counters to be opened")
    watcher = start_daemon(cgroup_root=tree, engine="bpf", events="syscalls:sys_enter_getdents64")
    tree.make("daemon").add(daemon.pid)
    daemon.snapshot(now=1, depth=0)
    before = watcher.total("/daemon", "syscalls_sys_enter_getdents64")
    for _ in range(100):
        daemon.status()
        with daemon.stream(events="cpu_clock"):
            pass
    # One listing takes several calls. Before Linux 6.2 there is one now and then.
    assert watcher.total("/daemon", "syscalls_sys_enter_getdents64") - before < 100
    assert abs(daemon.status()["daemon"]["descriptors"] - descriptors_of(daemon.pid)) < 30
