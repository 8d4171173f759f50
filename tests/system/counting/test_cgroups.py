# SPDX-License-Identifier: MIT
"""The contract, on every engine: cgroups are followed as they come and go, whatever their names."""

import contextlib
import os
from pathlib import Path

import pytest

from support.cgroups import Cgroup
from support.daemon import LARGE_RING
from support.equation import check_equation, row_of, rows_of
from support.host import cgroup_mount, descriptors_of, usable_cpus
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, workload, workload_inside

ODD_NAMES = {
    rb"unit\x2dname.service": r"unit\x2dname.service",
    b"unit-name.service": "unit-name.service",
    b'say "hi"': 'say "hi"',
    b"back\\": "back\\",
    b"\xff": "%FF",
    b"%FF": "%25FF",
    b"\xfe": "%FE",
    b"cut\xe2\x82": "cut%E2%82",
    b"\xed\xa0\x80": "%ED%A0%80",
    b"\x1b[31m\t\r\x7f": "%1B[31m%09%0D%7F",
    "grüße-日本-🙂".encode(): "grüße-日本-🙂",
    b"a&b=c+d#e": "a&b=c+d#e",
    b" ": " ",
    b"n" * 255: "n" * 255,
    b"n" * 254 + b"m": "n" * 254 + "m",
}


@pytest.fixture
def ring_size():
    """The default. Only a test that stops the daemon, or switches flat out, asks for more."""
    return None


@pytest.fixture(params=["before", "after"])
def count_with(request, count_tree):
    """Returns a daemon, and what `make` made before it started or after: two ways to find it."""
    def start(make):
        made = make() if request.param == "before" else None
        daemon = count_tree()
        made = made or make()
        daemon.settle(depth=0)
        return daemon, made

    return start


@pytest.fixture
def make_chain(tree):
    """Makes nested cgroups, and returns the innermost, however long its path is."""
    def make(names):
        fd = os.open(tree, os.O_RDONLY)
        for name in names:
            os.mkdir(name, dir_fd=fd)
            outer, fd = fd, os.open(name, os.O_RDONLY, dir_fd=fd)
            os.close(outer)
        opened.callback(os.close, fd)
        return Cgroup(Path(f"/proc/{os.getpid()}/fd/{fd}"), "/" + "/".join(names))

    with contextlib.ExitStack() as opened:
        yield make


def last_counts(history):
    """The path and total calls of each row that tells of a removal."""
    return [(row["cgroup"], row["total"][CALLS])
            for snapshot in history for row in snapshot["cgroups"] if row["state"] == "removed"]


@pytest.mark.parametrize("start", ["lives", "births"])
def test_300_cgroups_that_live_a_millisecond_are_exact_and_named(tree, count_tree, traits, start):
    jobs = tree.make("jobs")
    daemon = count_tree()
    workload(start, jobs, 300, 17, 500)

    assert daemon.total(jobs) == 300 * 17
    lives = last_counts(daemon.check_history())
    if traits.names_short_lives:
        assert sorted(lives) == sorted((f"/jobs/life-{index}", 17) for index in range(300))
    else:
        assert len(dict(lives)) == len(lives) and all(calls <= 17 for _, calls in lives)


def test_a_removed_cgroup_appears_once_and_stays_in_its_parents_total(tree, count_tree):
    daemon = count_tree()
    job = tree.make("parent/job")
    daemon.settle()
    workload("calls", job, 4321)
    job.remove()

    daemon.settle()
    assert last_counts(daemon.check_history()) == [(job.path, 4321)]
    snapshot = daemon.snapshot()
    assert rows_of(snapshot, job) == [] and row_of(snapshot, "/parent")["total"][CALLS] == 4321


def test_a_path_made_again_within_an_interval_has_two_rows(tree, count_tree, traits):
    service = tree.make("service")
    ids = [service.id]
    daemon = count_tree(ring_size=LARGE_RING)
    with daemon.stopped():
        workload("calls", service, 100)
        service.remove()
        ids.append(tree.make("service").id)
        workload("calls", service, 23)

    daemon.settle()
    merged = daemon.settle(since=0)
    assert [(row["id"], row["state"], row["total"][CALLS]) for row in rows_of(merged, service)] == [
        (ids[0], "removed", 100), (ids[1], "live", 23 if traits.names_short_lives else 0)]
    assert row_of(merged, "/")["total"][CALLS] == 123
    daemon.check_history()


def test_a_new_cgroup_is_reported_after_every_other_has_gone(tree, count_tree):
    old = [tree.make(f"old-{index}") for index in range(5)]
    daemon = count_tree()
    for cgroup in old:
        cgroup.remove()
    daemon.settle()
    assert [row["cgroup"] for row in daemon.settle()["cgroups"]] == ["/"]

    new = tree.make("new")
    assert daemon.row(new)["state"] == "live"
    workload("calls", new, 99)
    assert daemon.total(new) == 99


def test_2000_cgroups_are_counted_under_a_limit_of_1024_descriptors(tree, count_tree, traits):
    daemon = count_tree(nofile=1024, interval="200ms")
    descriptors = descriptors_of(daemon.pid)
    workload("populate", tree, 2000, 0)
    daemon.settle(depth=0)
    for start in range(0, 2000, 100):
        workload_inside(tree / f"group-{start}", "calls", start + 1)

    root, *rows = daemon.settle()["cgroups"]
    expected = {f"/group-{index}": 0 if index % 100 else index + 1 for index in range(2000)}
    counted = {row["cgroup"]: row["total"][CALLS] for row in rows}
    assert root["total"][CALLS] == sum(expected.values())
    if traits.few_descriptors:
        assert counted == expected
        wait_for(lambda: descriptors_of(daemon.pid) <= descriptors, "descriptors to stay level")
    else:
        assert counted.items() <= expected.items() and root["folded"] == 2000 - len(rows)
        assert daemon.status()["warnings"]
    check_equation(daemon.snapshot(since=0))


@pytest.mark.parametrize("events", [20, 63])
def test_accounts_that_overflow_a_cpus_bank_are_exact(tree, start_daemon, events):
    faults = [f"page-faults/name=f{index}/" for index in range(events)]
    daemon = start_daemon(engine="bpf", cgroup_root=tree, interval="500ms",
                          events=",".join([*faults, CALLS_EVENT]))
    count = daemon.status()["bpf"]["bank_bytes"] // (8 * (events + 5)) + 100
    with daemon.stopped():
        workload("populate", tree, count, 7, cpu=usable_cpus()[0])

    rows = daemon.settle(events=CALLS)["cgroups"]
    assert [row["total"][CALLS] for row in rows] == [7 * count] + [7] * count
    assert daemon.status()["bpf"]["spilled"] >= 100


def test_odd_names_stay_distinct_and_can_be_asked_for(tree, count_with):
    daemon, cgroups = count_with(lambda: [tree.make(name) for name in ODD_NAMES])
    expected = {f"/{name}": calls for calls, name in enumerate(ODD_NAMES.values(), 1)}
    for calls, cgroup in enumerate(cgroups, 1):
        workload("calls", cgroup, calls)

    rows = daemon.settle()["cgroups"][1:]
    assert {row["cgroup"]: row["total"][CALLS] for row in rows} == expected
    for path in expected:
        assert [row["cgroup"] for row in daemon.snapshot(cgroup=path)["cgroups"]] == [path]
    series = [line.rsplit(" ", 1) for line in daemon.read("/metrics").decode().split("\n")
              if line.startswith(f"cgperf_cgroup_{CALLS}_total{{")]
    assert len(dict(series)) == len(series) == 1 + len(expected)


@pytest.mark.parametrize("names", [["x" * 300, "y" * 2000], ["p" * 200] * 30, ["d"] * 300],
                         ids=["long-names", "past-PATH_MAX", "deep"])
def test_long_paths_are_not_cut(count_with, make_chain, names):
    daemon, leaf = count_with(lambda: make_chain(names))
    workload("calls", leaf, 777)

    rows = daemon.settle()["cgroups"]
    assert [row["cgroup"] for row in rows] == [
        "/" + "/".join(names[:depth]) for depth in range(len(names) + 1)]
    assert {row["total"][CALLS] for row in rows} == {777}


def check_only_the_inside_is_reported(daemon, scratch):
    workload_inside(scratch / "inside/leaf", "calls", 300)
    workload_inside(scratch / "outside", "calls", 50000)

    snapshot = daemon.settle()
    assert [(row["cgroup"], row["total"][CALLS]) for row in snapshot["cgroups"]] == [
        ("/", 300), ("/leaf", 300)]
    assert snapshot["cgroups"][0]["id"] == (scratch / "inside").id
    assert snapshot["unattributed"]["total"][CALLS] >= 50000
    daemon.check_history()


def test_work_outside_cgroup_root_is_unattributed(scratch, count_tree):
    scratch.make("inside/leaf")
    daemon = count_tree(cgroup_root=scratch / "inside")
    scratch.make("outside")
    check_only_the_inside_is_reported(daemon, scratch)


def test_the_root_of_a_cgroup_namespace_is_the_root(scratch, count_tree):
    scratch.make("inside/leaf")
    scratch.make("outside")
    enter = 'echo $$ > "$0/cgroup.procs" && exec unshare --cgroup --mount "$@"'
    remount = 'umount "$0" && mount -t cgroup2 none "$0" && exec "$@"'
    daemon = count_tree(cgroup_root=None, wrapper=["sh", "-c", enter, scratch / "inside",
                                                   "sh", "-c", remount, cgroup_mount()])
    check_only_the_inside_is_reported(daemon, scratch)
