# SPDX-License-Identifier: MIT
"""Routes, filters and errors, on real cgroups with known counts."""

import contextlib
import json
import subprocess

import jsonschema
import pytest
from support import unix_http
from support.daemon import TEST_EVENTS, UNCOUNTABLE_EVENT
from support.equation import check_equation, paths, row_of, rows_of
from support.host import SOURCE, usable_cpus
from support.workloads import CALLS, workload

SCHEMA = json.loads((SOURCE / "docs" / "snapshot.schema.json").read_text())


@pytest.fixture
def daemon(start_daemon, tree):
    return start_daemon(cgroup_root=tree)


def closed(schema):
    """The schema without its tolerance of new members, so that it cannot fall behind."""
    strict = json.loads(json.dumps(schema))
    definitions = strict["$defs"]
    del definitions["row"]["$ref"]
    definitions["row"]["properties"] |= definitions["owner"]["properties"]
    definitions["row"]["required"] += definitions["owner"]["required"]
    for part in strict, *(definitions[name] for name in ("row", "owner", "group", "event")):
        part["additionalProperties"] = False
    return strict


def test_every_kind_of_snapshot_fits_the_schema(count_tree, tree):
    daemon = count_tree(events=f"{TEST_EVENTS},{UNCOUNTABLE_EVENT}")
    unit = tree.make("user.slice/user-7.slice/user@7.service/app.slice/a.service")
    gone = tree.make(b"gone\xff")
    workload("calls", unit, 10)
    daemon.settle()
    gone.remove()
    replies = [daemon.settle(raw=1, per_cpu=1), daemon.snapshot(window="1h"),
               daemon.snapshot(group_by="uid,unit", raw=1, per_cpu=1),
               daemon.snapshot(now=1, top=2, depth=1), *daemon.history(cgroup=gone)[-2:]]

    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    for reply in replies:
        jsonschema.validate(reply, SCHEMA)
        jsonschema.validate(reply, closed(SCHEMA))
    replies[0]["cgroups"][0]["delta"][CALLS] = 0.5
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(replies[0])


def test_filters_choose_rows_and_events(daemon, tree):
    tree.make("web/idle")
    for name, calls in {"web/a.service": 300, "web/b.service": 100, "db/c.service": 200}.items():
        workload("calls", tree.make(name), calls)
    daemon.settle()

    def chosen(**filters):
        return paths(daemon.snapshot(since=0, **filters))

    assert chosen(depth=1) == ["/", "/db", "/web"]
    assert chosen(cgroup=["/web/", "/db"], depth=0) == ["/db", "/web"]
    assert chosen(cgroup="/web", active=1) == ["/web", "/web/a.service", "/web/b.service"]
    assert chosen(cgroup="/*/[ac].service") == ["/db/c.service", "/web/a.service"]
    assert chosen(cgroup="/**/idle") == ["/web/idle"]
    assert chosen(cgroup="/none*") == []
    assert chosen(top=2, by=CALLS) == ["/web/a.service", "/db/c.service"]

    narrow = daemon.snapshot(since=0, events=CALLS, cgroup="/web")
    assert list(narrow["events"]) == list(narrow["system"]["total"]) == [CALLS]
    assert row_of(narrow, "/web")["delta"] == {CALLS: 400}


def test_counts_are_split_by_cpu_only_on_request(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="1h")
    wanted = {cpu: 100 * (cpu + 1) for cpu in usable_cpus()[:2]}

    def split():
        group = tree.make(f"after-{daemon.snapshot(now=1)['seq']}")
        for cpu, calls in wanted.items():
            workload("calls", group, calls, cpu=cpu)
        row = row_of(daemon.snapshot(now=1, per_cpu=1), group)
        # Once an hour, an interval ends in between.
        return row["per_cpu"] if row["delta"] == row["total"] else split()

    assert {int(cpu): counts[CALLS] for cpu, counts in split().items()} == wanted
    assert "per_cpu" not in row_of(daemon.snapshot(now=1), "/")


def test_a_bad_request_gets_json_that_names_the_cause(daemon, tree):
    tree.make("web")
    daemon.settle()
    for target, status, words in [
        ("/v1", 404, "/v1/snapshot"),
        ("/v1/snapshot?colour=1", 400, "colour"),
        ("/v1/snapshot?depth=deep", 400, "depth=deep"),
        ("/v1/snapshot?%FF%1B=1", 400, "%FF%1B"),
        ("/v1/stream?events=nothing", 400, "cpu_clock"),
        ("/v1/snapshot?cgroup=/wbe", 404, "/ has web"),
        ("/v1/history?cgroup=/wbe", 404, "/ has web"),
        ("/metrics?cgroup=/wbe", 404, "/ has web"),
        ("/v1/processes?cgroup=/wbe", 404, "/wbe"),
        ("/v1/snapshot?at=-1h", 404, "the history runs from"),
        ("/v1/snapshot?" + "cgroup=/web&" * 129, 400, "more than 128"),
        ("/v1/snapshot?cgroup=/" + "a" * 20000, 414, "the limit is 16384"),
    ]:
        reply = unix_http.request(daemon.socket, target)
        assert (reply.status, reply.headers["Content-Type"]) == (status, "application/json"), target
        assert words in reply.json()["error"]

    reply = daemon.request("/v1/snapshot", "DELETE")
    assert (reply.status, reply.headers["Allow"]) == (405, "GET, HEAD")


def test_one_connection_serves_many_requests(daemon):
    before = daemon.status()["server"]["connections"]
    with contextlib.closing(unix_http.UnixConnection(daemon.socket)) as connection:
        for target in "/v1/snapshot", "/none", "/v1/history", "/metrics", "/v1/status":
            connection.request("GET", target)
            body = connection.getresponse().read()
    assert json.loads(body)["server"]["connections"] == before + 1


def test_curl_takes_a_path_pasted_or_encoded(daemon, tree):
    def curl(*arguments):
        command = ["curl", "-fsSg", "--noproxy", "*", "--unix-socket", daemon.socket, *arguments]
        return paths(json.loads(subprocess.check_output(command)))

    pasted = [tree.make(name) for name in ("c++", r"a\x2db", b"\xff", "100%", "a[1]")]
    others = [tree.make(name) for name in ("c  ", "a&b#", "%FF")]
    daemon.settle()
    for group in pasted:
        assert curl(f"http://localhost/v1/snapshot?cgroup={group.path}") == [group.path]
    for group in pasted + others:
        assert curl("-G", "--data-urlencode", f"cgroup={group.path}",
                    "http://localhost/v1/snapshot") == [group.path]


def test_a_stream_follows_a_cgroup_that_comes_and_goes(daemon, tree):
    with daemon.stream(cgroup="/job") as stream:
        waiting = next(stream)
        assert (waiting["cgroups"], waiting["unmatched"]) == ([], ["/job"])
        job = tree.make("job")
        workload("calls", job, 1234)
        job.remove()
        rows = []
        while not rows or rows[-1]["state"] == "live":
            rows += rows_of(next(stream), job)
        assert sum(row["delta"][CALLS] for row in rows) == 1234
        assert next(stream)["unmatched"] == ["/job"]


def test_the_open_interval_can_be_read_without_ending_it(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="1h")
    group = tree.make("a")
    for total in 500, 1000:
        workload("calls", group, 500)
        snapshot = daemon.snapshot(now=1)
        assert snapshot["partial"] and row_of(snapshot, group)["total"][CALLS] == total
        check_equation(snapshot)
