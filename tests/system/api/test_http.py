# SPDX-License-Identifier: MIT
"""What probes, browsers and scrapers expect of any HTTP server: HEAD, an index and gzip."""

import contextlib
import gzip
import json
import random
import socket
import zlib

import pytest

from support import unix_http
from support.cgroups import scratch_cgroup
from support.daemon import Daemon

GZIP = {"Accept-Encoding": "gzip"}


@pytest.fixture(scope="module")
def daemon():
    """Its cgroups have long, random names, so that /metrics is of 20 MB and packs badly."""
    with scratch_cgroup() as scratch:
        names, parent = random.Random(1), scratch
        for _ in range(16):
            parent = parent.make(names.randbytes(125).hex())
        for index in range(1000):
            parent.make(str(index))
        with Daemon(cgroup_root=scratch, interval="200ms") as daemon:
            daemon.wait_until_healthy().settle(depth=0)
            yield daemon


@pytest.fixture
def ask(daemon):
    """Asks on one connection, where a stray byte of one reply would spoil the next."""
    with contextlib.closing(unix_http.UnixConnection(daemon.socket)) as connection:
        def ask(target, method="GET", headers={}):
            connection.request(method, target, headers=headers)
            response = connection.getresponse()
            return unix_http.Reply(response.status, response.headers, response.read())

        yield ask


@pytest.mark.parametrize("headers", [{}, GZIP])
def test_head_works_on_every_route_that_the_index_lists_but_the_stream(ask, headers):
    routes = ask("/").json()["routes"]
    assert {"/", "/healthz", "/metrics", "/v1/stream"} < set(routes)
    filters = {"/v1/processes": "?cgroup=/", "/metrics": "?depth=0", "/v1/history": "?depth=0"}
    for route in {*routes, "/none"} - {"/v1/stream"}:
        head, get = (ask(route + filters.get(route, ""), method, headers)
                     for method in ("HEAD", "GET"))
        assert (head.status, head.body) == (get.status, b""), route
        for name in "Content-Type", "Content-Encoding":
            assert head.headers[name] == get.headers[name], route
    assert ask("/healthz", "HEAD").status == 200
    refusal = ask("/v1/stream", "HEAD")
    assert (refusal.status, refusal.headers["Allow"]) == (405, "GET")


def test_a_large_scrape_is_the_same_when_gzipped(ask):
    def counts(body):
        return [line for line in body.splitlines() if line.startswith(b"cgperf_cgroup_")]

    packed, plain = ask("/metrics", headers=GZIP), ask("/metrics")
    assert len(plain.body) > 20e6 and len(packed.body) < len(plain.body) / 10
    assert counts(gzip.decompress(packed.body)) == counts(plain.body)
    assert packed.headers["Vary"] == plain.headers["Vary"] == "Accept-Encoding"


@pytest.mark.parametrize("codings, wanted", [
    ("gzip", True), ("deflate, GZip;q=0.5 ,br", True), ("br;q=1.0,x-gzip", True), ("", False),
    ("gzip;q=0", False), ("gzip ; Q=0.000, br", False), ("br, identity", False), ("gzipped", False),
])
def test_only_a_client_that_accepts_gzip_gets_it(ask, codings, wanted):
    reply = ask("/healthz", headers={"Accept-Encoding": codings})
    assert reply.headers["Content-Encoding"] == ("gzip" if wanted else None)
    assert json.loads(gzip.decompress(reply.body) if wanted else reply.body)["status"] == "ok"


def test_each_line_of_a_gzipped_stream_comes_whole_and_at_once(daemon):
    with contextlib.closing(unix_http.UnixConnection(daemon.socket)) as connection:
        connection.request("GET", "/v1/stream?depth=0", headers=GZIP)
        response, inflater, text = connection.getresponse(), zlib.decompressobj(31), b""
        while text.count(b"\n") < 3:
            text += inflater.decompress(response.read1())
            assert text.endswith(b"\n")
    first, second = (json.loads(line)["seq"] for line in text.splitlines()[:2])
    assert second == first + 1


def raw_body(daemon, request):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(daemon.socket))
        client.sendall(f"{request}\r\nHost: a\r\nConnection: close\r\n\r\n".encode())
        return client.makefile("rb").read().partition(b"\r\n\r\n")[2]


def test_nothing_follows_the_head_of_a_reply_of_unknown_length(daemon):
    assert raw_body(daemon, "HEAD /v1/history HTTP/1.1") == b""
    assert raw_body(daemon, "HEAD /healthz HTTP/1.1\r\nAccept-Encoding: gzip") == b""


def test_gzip_needs_no_chunks(daemon):
    body = raw_body(daemon, "GET /v1/snapshot HTTP/1.0\r\nAccept-Encoding: gzip")
    assert len(json.loads(gzip.decompress(body))["cgroups"]) == 1017
