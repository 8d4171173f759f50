# SPDX-License-Identifier: MIT
"""label= and group_by= in each route, on real cgroups with known counts."""

import re
from collections import Counter

from support.workloads import CALLS, workload


def calls_by_unit(snapshot):
    return {group["labels"]["unit"]: group["delta"][CALLS] for group in snapshot["groups"]}


def test_every_route_gives_a_restarted_unit_all_its_calls(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    with daemon.stream(group_by="unit") as stream:
        workload("calls", tree.make("system.slice/steady.service/worker"), 500)
        workload("calls", tree.make(f"system.slice/docker-{'a' * 64}.scope"), 7)
        for _ in range(3):
            unit = tree.make("system.slice/restarts.service")
            workload("calls", unit, 200)
            daemon.read("/metrics", group_by="unit")
            unit.remove()
        last = daemon.settle()["seq"]
        streamed = Counter()
        for snapshot in stream:
            streamed.update(calls_by_unit(snapshot))
            if snapshot["seq"] == last:
                break

    expected = {None: 7, "steady.service": 500, "restarts.service": 600}
    assert streamed == expected
    assert calls_by_unit(daemon.snapshot(since=0, group_by="unit")) == expected
    assert sum((Counter(calls_by_unit(snapshot)) for snapshot in daemon.history(group_by="unit")),
               Counter()) == expected
    assert calls_by_unit(daemon.snapshot(since=0, group_by="unit", label="unit=*.service", top=1,
                                         by=CALLS)) == {"restarts.service": 600}
    scraped = re.findall(rf'^cgperf_group_{CALLS}_total(?:{{unit="(.*)"}})? (\d+)$',
                         daemon.read("/metrics", group_by="unit").decode(), re.M)
    assert {unit or None: int(calls) for unit, calls in scraped} == expected
    assert daemon.request("/v1/snapshot", now=1, group_by="nuit").status == 400


def test_a_reload_that_relabels_a_cgroup_leaves_its_past_where_it_was(start_daemon, tree):
    def scrape():
        return re.findall(rf'^cgperf_group_{CALLS}_total{{team="(.*)"}} (\d+)$',
                          daemon.read("/metrics", group_by="team").decode(), re.M)

    def config(team):
        return f"[labels]\nfirst = /a team=red\nsecond = /b team={team}\n"

    daemon = start_daemon(cgroup_root=tree, config=config("red"))
    workload("calls", tree.make("a"), 10)
    workload("calls", tree.make("b"), 200)
    daemon.settle()
    assert scrape() == [("red", "210")]
    assert daemon.reload(config("blue"))
    workload("calls", tree / "b", 3000)
    daemon.settle()
    assert scrape() == [("red", "210"), ("blue", "3000")]


def test_waits_are_grouped_on_both_sides(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, engine="bpf", events=None)
    teams = "web.service/a", "web.service/b", "batch.service"
    for team in teams:
        tree.make(team)
    workload("contend", tree, "-", 1, *(f"{team}:spin:1:0" for team in teams))
    span = {"since": 0, "at": daemon.settle()["time"]}

    def side(pair, labels):
        return pair.get(labels, {}).get("unit")

    def by_unit(**filters):
        sums = Counter()
        for pair in daemon.get("/v1/waits", **span, **filters)["waits"]:
            word = None if pair.get("behind", "/").startswith("/") else pair["behind"]
            sums[side(pair, "labels"), word or side(pair, "behind_labels")] += pair["ns"]
        return sums

    grouped = by_unit(group_by="unit")
    assert grouped == by_unit()
    assert len(grouped) == len(daemon.get("/v1/waits", **span, group_by="unit")["waits"])
    assert grouped["batch.service", "web.service"] > 0 < grouped["web.service", "web.service"]
    assert by_unit(label="unit=batch*") == {pair: ns for pair, ns in grouped.items()
                                            if pair[0] == "batch.service"}
    body = daemon.read("/metrics", group_by="unit", waits=20).decode()
    for labels in ('unit="batch.service",behind_unit="web.service",kind="neighbour"',
                   'unit="web.service",behind_unit="web.service",kind="self"'):
        assert f"\ncgperf_group_waiting_behind{{{labels}}} " in body
