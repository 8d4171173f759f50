# SPDX-License-Identifier: MIT
"""What the tests of /metrics and of its readers share."""

import contextlib
import hashlib
import http.client
import re
import socket

from support.waiting import PATIENCE_S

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
