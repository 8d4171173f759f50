# SPDX-License-Identifier: MIT
"""/metrics and the keyed format. test_collectors.py has the programs that read them."""

import json
import re
import subprocess

from support.daemon import TEST_EVENTS, UNCOUNTABLE_EVENT
from support.equation import row_of
from support.monitoring import ODD_NAMES, free_address, http_get, keyed_name, samples
from support.workloads import CALLS, workload

CALLS_METRIC = f"cgperf_cgroup_{CALLS}_total"
POD = ("kubepods.slice/kubepods-burstable.slice/"
       "kubepods-burstable-pod0a1b2c3d_1111_4222_8333_444455556666.slice/"
       f"cri-containerd-{'5e' * 32}.scope")


def calls_of(found, cgroup):
    return found[f"{CALLS_METRIC}{{cgroup={json.dumps(cgroup.path, ensure_ascii=False)}}}"]


def lint(body):
    done = subprocess.run(["promtool", "check", "metrics"], input=body, capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")


def test_metrics_pass_promtool_as_the_service_runs(count_tree, tree, archive):
    daemon = count_tree(events=None, archive=archive)
    tree.make(POD)
    daemon.settle()
    body = daemon.read("/metrics")
    lint(body)
    assert re.findall(rb'^cgperf_archive_level_keep_seconds\{level="(.*)"\} (.*)', body,
                      re.MULTILINE) == [
        (b"intervals", b"172800"), (b"minutes", b"2592000"), (b"hours", b"34560000")]
    assert re.search(rb'^cgperf_cgroup_info\{cgroup="/%s",.*qos="burstable"' % POD.encode(), body,
                     re.MULTILINE)


def test_what_is_not_measured_has_no_series(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, events=f"cpu-clock,{UNCOUNTABLE_EVENT}")
    assert [series for series in samples(daemon.read("/metrics")) if "uncountable" in series] == [
        'cgperf_event_status{event="uncountable",status="unsupported"}']


def test_a_restarted_unit_keeps_one_series_that_never_falls(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    unit = tree.make("system.slice/web.service")
    daemon.settle()
    seen = []

    def scrape():
        seen.append(calls_of(samples(daemon.read("/metrics")), unit))

    for life in range(1, 7):
        workload("calls", unit, 100)
        unit.remove()
        # Some restarts fall within one interval, and some leave the path vacant for a while.
        if life % 2:
            daemon.settle()
            scrape()
        tree.make("system.slice/web.service")
        scrape()
    daemon.settle()
    scrape()
    assert seen == sorted(seen) and seen[-1] == 600
    assert daemon.snapshot(format="keyed")["cgroups"]["system.slice:web.service"][CALLS] == 600


def test_a_job_that_lives_between_scrapes_is_in_its_ancestor(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    jobs = tree.make("jobs")
    workload("lives", jobs, 20, 50, 0)
    daemon.settle()
    found = samples(daemon.read("/metrics", depth=1))
    assert calls_of(found, jobs) == 1000 and not any("life" in series for series in found)


def test_any_name_is_valid_and_distinct_in_every_format(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    groups = {calls: tree.make(name) for calls, name in enumerate(ODD_NAMES, 1)}
    for calls, group in groups.items():
        workload("calls", group, calls)
    snapshot = daemon.settle()
    keyed = daemon.snapshot(format="keyed")["cgroups"]
    body = daemon.read("/metrics")
    lint(body)
    assert len(keyed) == len(snapshot["cgroups"])
    assert all(re.fullmatch(r"[\w.@:~-]{1,80}", name, re.ASCII) for name in keyed)
    for calls, group in groups.items():
        assert row_of(daemon.snapshot(cgroup=group), group)["total"][CALLS] == calls
        assert keyed[keyed_name(group.path)][CALLS] == calls_of(samples(body), group) == calls


def test_series_follow_cgroups_and_events_and_filters_cut_them(start_daemon, tree):
    events = f"{TEST_EVENTS},task-clock,cpu-migrations,minor-faults,major-faults"
    daemon = start_daemon(cgroup_root=tree, events=events)
    workload("populate", tree.make("many"), 1000, 3)
    daemon.settle()

    def counts(**filters):
        found = samples(daemon.read("/metrics", **filters))
        return [value for series, value in found.items() if "_total{cgroup=" in series]

    assert len(counts()) == 1002 * 8
    assert counts(events=CALLS, depth=1) == [3000, 3000]
    assert counts(events=CALLS, cgroup="/many/group-99?") == [3] * 10


def test_tcp_serves_all_but_processes(start_daemon, tree):
    address = free_address()
    daemon = start_daemon(cgroup_root=tree, listen=address)
    status, body = http_get(address, "/v1/snapshot")
    assert (status, json.loads(body)["instance"]) == (200, daemon.status()["instance"])
    status, body = http_get(address, "/v1/processes?cgroup=/")
    assert (status, "Unix socket only" in json.loads(body)["error"]) == (404, True)
    assert daemon.get("/v1/processes", cgroup="/") == {"processes": []}
    on_tcp = json.loads(http_get(address, "/")[1])["routes"]
    assert set(daemon.get("/")["routes"]) - set(on_tcp) == {"/v1/processes", "/v1/export"}
