# SPDX-License-Identifier: MIT
"""The busiest processes of past intervals, against the kernel's own account of their CPU time."""

import os
import shutil
import signal
import socket
import time
import urllib.error
import urllib.request

import pytest

from support.cgroups import printed
from support.host import WORKLOAD, children_of, usable_cpus
from support.process_times import check_near_rusage, check_parts, check_sum, time_of
from support.workloads import Background, workload

CPU = usable_cpus()[-1]


@pytest.fixture
def watch(tree, start_daemon):
    def start(**options):
        return start_daemon(**{"cgroup_root": tree, "engine": "bpf", **options})
    return start


def steps(cgroup, *steps, cpu=None):
    return workload("steps", f"join={cgroup}", *steps, cpu=cpu)


def processes(daemon, **parameters):
    daemon.settle(depth=0)
    reply = daemon.get("/v1/processes", **{"since": 0, **parameters})
    check_sum(reply)
    return reply["processes"]


@pytest.mark.parametrize("later_s", [0, pytest.param(60, marks=pytest.mark.extended)])
def test_a_spinner_and_a_swarm_are_named_afterwards(start_daemon, scratch, later_s):
    """With the default settings, and among all the processes of the host."""
    daemon = start_daemon(interval=None, events=None)
    spike, swarm = scratch.make("spike"), scratch.make("swarm")
    spinner = steps(spike, "runs=1", "name=spinner", "spin=1000")
    runs = steps(swarm, "runs=2000", f"exec={shutil.which('true')}")
    then = daemon.settle(depth=0)["time"]
    time.sleep(later_s)

    first = processes(daemon, at=then, cgroup=spike.path)[0]
    check_near_rusage(first.pop("delta")["cpu_clock"], spinner)
    assert first == {"pid": spinner["child"], "ppid": spinner["parent"], "comm": "spinner",
                     "cgroup": spike.path, "exited": True}

    # Until its exec, each run has its parent's name.
    found = processes(daemon, at=then, cgroup=swarm.path)
    assert {entry["comm"] for entry in found} == {"workload", "true"}
    check_near_rusage(time_of(found) - time_of(found, pid=runs["parent"]), runs)
    assert time_of(found, comm="true", pid=None) > 0.3 * runs["cpu_ns"]
    assert sum(entry.get("exits", entry.get("exited", 0))
               for entry in found if entry["comm"] == "true") == 2000


def test_a_swarm_that_overflows_the_tables_hides_no_steady_process(watch, tree):
    daemon = watch(config="interval = 1h", interval=None, wait=False)
    daemon.wait_for_log("counting with")
    with Background("paced", tree.make("steady"), 10, 20000, cpu=CPU) as steady:
        runs = steps(tree.make("swarm"), "runs=5000", "name=short", cpu=CPU)
        reply = daemon.get("/v1/processes", now=1)
        alone = daemon.get("/v1/processes", now=1, cgroup="/steady")
    check_sum(reply)
    # The status is that of the last whole interval.
    assert daemon.reload("interval = 50ms")
    daemon.settle(depth=0)
    found, status = reply["processes"], daemon.status()["bpf"]
    assert status["gathered_processes"] > 5000 and status["lost_process_ns"] == 0
    # If it had ever lost its place, a part of its time would be in an entry with no pid.
    assert [entry["pid"] for entry in alone["processes"]] == [steady.pid]
    assert time_of(found, pid=steady.pid) > 0
    check_near_rusage(time_of(found, cgroup="/swarm") - time_of(found, pid=runs["parent"]), runs)


def test_a_swarm_with_a_cgroup_for_each_process_shows_under_their_parent(watch, tree):
    daemon = watch(interval="1h", wait=False)
    daemon.wait_for_log("counting with")
    jobs = tree.make("ci/jobs")
    steps(tree.make("runner"), "runs=1500", f"join-new={jobs}", "name=job", cpu=CPU)
    found = daemon.get("/v1/processes", now=1, top=100)["processes"]
    (swarm,) = [entry for entry in found if (entry["comm"], entry["cgroup"]) == ("job", jobs.path)]
    assert swarm["pid"] is None and swarm["exits"] > 1450


def test_those_that_have_had_one_pid_stay_apart(watch, tree):
    daemon = watch()
    truth = steps(tree, "reruns=3", "spin=50")
    lives = [entry for entry in processes(daemon) if entry["pid"] == truth["child"]]
    assert [entry["exited"] for entry in lives] == [True] * 3
    check_parts(lives, [50] * 3, truth)


def test_an_exec_a_new_name_and_a_move_each_begin_another_entry(watch, tree, tmp_path):
    """On a quiet CPU no switch comes between them."""
    daemon = watch(interval="500ms")
    (tmp_path / "second").symlink_to(WORKLOAD)
    truth = steps(tree.make("a"), "runs=1", "name=first", "spin=40", f"exec={tmp_path}/second",
                  "spin=60", "name=third", "spin=80", f"join={tree.make('b')}", "spin=100", cpu=CPU)
    parts = sorted((entry for entry in processes(daemon)
                    if entry["pid"] == truth["child"] and entry["comm"] != "workload"),
                   key=lambda entry: (entry["comm"], entry["cgroup"]))
    assert [(entry["comm"], entry["cgroup"], "exited" in entry) for entry in parts] == [
        ("first", "/a", False), ("second", "/a", False), ("third", "/a", False),
        ("third", "/b", True)]
    check_parts(parts, [40, 60, 80, 100], truth)


def test_threads_are_summed_under_the_name_of_their_process(watch, tree):
    daemon = watch()
    truth = steps(tree, "name=leader", "runs=1", "threads=4x100")
    (entry,) = [entry for entry in processes(daemon) if entry["pid"] == truth["child"]]
    assert (entry["comm"], entry["exited"]) == ("leader", True)
    check_near_rusage(entry["delta"]["cpu_clock"], truth)


@pytest.mark.parametrize("rounds, calls", [(50, 1000), (500, 100)], ids=["slow", "rapid"])
def test_processes_of_one_cgroup_are_told_apart_in_each_interval(watch, tree, rounds, calls):
    """Most of the rapid turns are timed by the run queue's clock."""
    daemon = watch()
    pair = workload("pingpong", tree, tree, rounds, 9 * calls, calls, cpu=CPU)
    found = processes(daemon)
    assert 7 < time_of(found, pid=pair["parent"]) / time_of(found, pid=pair["child"]) < 11
    rests = [daemon.get("/v1/processes", since=snapshot["seq"] - 1, at=snapshot["time"])["rest"]
             for snapshot in daemon.history()]
    # Only a hidden switch can give a cgroup time that none of its processes has.
    assert (sum(rest["delta"]["cpu_clock"] > 100_000 for rest in rests)
            <= min(daemon.status()["bpf"]["unseen_switches"], len(rests) / 4))


def test_an_orphan_keeps_its_parent(watch, tree):
    daemon = watch()
    family = steps(tree, "orphan", "sleep=120", "name=orphan", "spin=10")
    assert [(entry["pid"], entry["ppid"]) for entry in processes(daemon)
            if entry["comm"] == "orphan"] == [(family["child"], family["parent"])]


def test_a_hostile_name_stays_text(watch, tree):
    daemon, name = watch(), b'"\\\n\x1b[2J\xff%</a>\xe2\x82'
    steps(tree, os.fsdecode(b"name=" + name), "spin=30")
    assert processes(daemon)[0]["comm"] == printed(name)


def test_what_runs_outside_the_root_is_not_kept(watch, tree):
    daemon = watch(cgroup_root=tree.make("inside"))
    steps(tree, "name=outside", "spin=30")
    steps(tree / "inside", "name=inside", "spin=30")
    assert {entry["comm"] for entry in processes(daemon)} - {"workload"} == {"inside"}


def test_they_are_not_served_over_tcp(watch):
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        address = f"127.0.0.1:{vacant.getsockname()[1]}"
    watch(listen=address)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert direct.open(f"http://{address}/v1/snapshot?since=0").status == 200
    with pytest.raises(urllib.error.HTTPError, match="404"):
        direct.open(f"http://{address}/v1/processes?since=0")


@pytest.mark.parametrize("options, cause", [({"engine": "ring"}, "bpf"),
                                            ({"engine": "native"}, "bpf"),
                                            ({"process_history": 0}, "process_history")])
def test_where_none_are_kept_the_daemon_says_why(watch, options, cause):
    refusal = watch(**options).request("/v1/processes", since=0)
    assert refusal.status == 501 and cause in refusal.json()["error"]


def test_in_a_pid_namespace_none_are_kept(watch):
    daemon = watch(wrapper=["unshare", "--pid", "--fork", "--mount-proc"])
    (inside,) = children_of(daemon.pid)
    try:
        refusal = daemon.request("/v1/processes", since=0)
    finally:
        os.kill(inside, signal.SIGTERM)  # unshare passes no signal on
    daemon.wait_for_exit()
    assert refusal.status == 501 and "pid namespace" in refusal.json()["error"]
