# SPDX-License-Identifier: MIT
"""What the tests of /metrics and of its readers share."""

import contextlib
import hashlib
import http.client
import json
import re
import socket
import subprocess
import time
import urllib.parse

from .host import SOURCE
from .waiting import PATIENCE_S

CONF = SOURCE / "conf"
ODD_NAMES = [rb"a\x2db", b"a-b", b'say "hi"', b"say _hi_", b"\xff", b"%FF", b"\xfe", b"\t\x1b[2J",
             b"x" * 255, b"x" * 254 + b"y", b"root", b"a:b", b"a/b", "größe".encode(), b"}{,\\"]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def http_get(address, target):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_S)) as connection:
        connection.request("GET", target)
        response = connection.getresponse()
        return response.status, response.read()


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


class QueryApi:
    """That of Prometheus, or of a program that speaks it. It has nothing while that starts."""

    def __init__(self, address, process):
        self.address, self.process = address, process

    def get(self, route, **parameters):
        assert self.process.poll() is None
        try:
            status, body = http_get(self.address, f"{route}?{urllib.parse.urlencode(parameters)}")
        except ConnectionError:
            return None
        assert status in (200, 503), body
        return json.loads(body)["data"] if status == 200 else None

    def ask(self, query, at=None):
        """The labels and the value of each series."""
        data = self.get("/api/v1/query", query=query, time=at or time.time()) or {"result": []}
        return [(result["metric"], float(result["value"][1])) for result in data["result"]]


def prometheus(stack, directory):
    address = free_address()
    return QueryApi(address, stack.enter_context(running(
        "prometheus", f"--config.file={directory}/prometheus.yml",
        f"--storage.tsdb.path={directory}/data", f"--web.listen-address={address}")))


def samples(body):
    """By series. No series may stand twice."""
    lines = [line for line in body.decode().split("\n") if line and not line.startswith("#")]
    found = {series: float(value) for series, _, value in (line.rpartition(" ") for line in lines)}
    assert len(found) == len(lines)
    return found


def keyed_name(path):
    """As docs/monitoring.md describes it."""
    rest = path[1:].encode()
    if path != "/root" and re.fullmatch(rb"[\w.@/-]{0,80}", rest):
        return rest.decode().replace("/", ":") or "root"
    hint = rest if len(rest) <= 47 else rest.rpartition(b"/")[2][:47]
    plain = re.sub(rb"[^\w.@/-]", b"_", hint).decode().replace("/", ":")
    return f"{plain}~{hashlib.sha256(path.encode()).hexdigest()[:32]}"
