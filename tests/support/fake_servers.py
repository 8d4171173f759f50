# SPDX-License-Identifier: MIT
"""Servers that misbehave to order, for what no healthy daemon of this version sends."""

import contextlib
import json
import os
import re
import socket
import socketserver
import tempfile
import threading

FIRST_PARAMETERS = {"cgroup", "events", "depth", "active", "top", "by", "raw", "per_cpu", "format",
                    "since", "window", "at", "now", "duration"}


def document(seq=1, instance="first", cgroups=(), **fields):
    """A line of a stream with one event, `n`."""
    return json.dumps({
        "schema": 1, "host": "host", "instance": instance, "seq": seq, "time": 1e9 + seq,
        "interval_ns": 10**7, "engine": "bpf", "cpus": 1,
        "events": {"n": {"name": "n", "status": "exact"}}, "system": {"delta": {"n": seq}},
        "cgroups": list(cgroups), **fields}).encode() + b"\n"


def http(body, status=200):
    return b"HTTP/1.1 %d X\r\nConnection: close\r\n\r\n%s" % (status, body)


def broken(start):
    return b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nffff\r\n" + start


def ended_cleanly(body):
    """With the final chunk, as from a daemon that is told to stop."""
    return (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
            % (len(body), body))


def status(instance, seq=0, restarts=0):
    return http(json.dumps({"instance": instance, "interval_ns": 10**7, "seq": seq,
                            "history": {"restarts": restarts}}).encode())


@contextlib.contextmanager
def scripted_server(*replies):
    """Sends one reply to each connection. Yields its path, and the targets that were asked for."""
    targets = []

    def serve():
        for reply in replies:
            with contextlib.suppress(OSError), listener.accept()[0] as connection:
                targets.append(connection.recv(65536).split()[1].decode())
                connection.sendall(reply)

    with tempfile.TemporaryDirectory() as directory, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{directory}/socket")
        listener.listen()
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield f"{directory}/socket", targets
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()


class Relay(socketserver.ThreadingUnixStreamServer):
    """
    Passes requests on to a daemon, and notes their targets and the longest line of any reply.
    Replies to those with the text `held` stand still while `flowing` is clear. Setting `ending`
    ends one of them cleanly. With `first_release` it tells that version, and refuses the parameters
    that came later.
    """

    daemon_threads = True

    def __init__(self, daemon, first_release=False, held="/v1/stream"):
        self.path = f"{daemon.socket}.{'old' if first_release else 'new'}"
        self.longest_line = 0
        self.targets = []
        self.flowing, self.ending = threading.Event(), threading.Event()
        self.flowing.set()
        self._daemon, self._old, self._held = daemon, first_release, held.encode()
        super().__init__(self.path, None)
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def finish_request(self, request, _):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as onward:
            head = request.recv(65536)
            self.targets += head.decode().split()[1:2]
            if self._old and set(re.findall(r"[?&](\w+)=", head.decode())) - FIRST_PARAMETERS:
                request.sendall(http(b'{"error":"it has no such parameter"}', 400))
                return
            onward.connect(str(self._daemon.socket))
            onward.sendall(head.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
            for line in onward.makefile("rb"):
                self.longest_line = max(self.longest_line, len(line))
                if self._held in head:
                    self.flowing.wait()
                if self._old:
                    line = re.sub(b'"version":"[^"]*"',
                                  lambda found: b'"version":"0.1.0"'.ljust(len(found[0])), line)
                request.sendall(line)
                if self._held in head and line == b"\r\n" and self.ending.is_set():
                    self.ending.clear()
                    request.sendall(b"0\r\n\r\n")
                    return

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()
        os.unlink(self.path)
