# SPDX-License-Identifier: MIT
"""/v1/processes without counts, against real processes."""

import os
import subprocess
from pathlib import Path

import pytest

from support import host
from support.cgroups import printed
from support.waiting import wait_for
from support.workloads import Background


@pytest.fixture
def ps(start_daemon):
    daemon = start_daemon(events="cpu-clock")
    return lambda cgroup: daemon.get("/v1/processes", cgroup=cgroup.path)["processes"]


def places(rows):
    return {row["pid"]: row["cgroup"] for row in rows}


def test_5000_threads_are_one_row(ps, scratch):
    with Background("threads", scratch, 5000) as process:
        assert ps(scratch) == [{"pid": process.pid, "ppid": os.getpid(), "comm": "workload",
                                "threads": 5000, "cgroup": scratch.path}]


def test_2000_processes_have_their_true_parent(ps, scratch):
    inner = scratch.make(b"a/\xff%")
    with Background("processes", inner, 2000) as parent:
        rows = ps(scratch)
        children = host.children_of(parent.pid)
        assert [row["pid"] for row in rows] == sorted([parent.pid, *children])
        assert sum(row["ppid"] == parent.pid for row in rows) == 1999
        assert {row["cgroup"] for row in rows} == {inner.path}
        assert ps(inner) == rows


@pytest.mark.parametrize("name", [b"a) S 1 (b", b" lead\ttrail ", b"x\nPPid:\t7\n", b"\\n\\\\",
                                  b"\x1b[2J\xff%41", b"\\"])
def test_any_name_comes_back_as_it_was(ps, scratch, tmp_path, name):
    link = tmp_path / os.fsdecode(name)
    link.symlink_to("/bin/cat")
    with subprocess.Popen(["cat"], executable=link, stdin=subprocess.PIPE) as process:
        scratch.add(process.pid)
        wait_for(lambda: Path(f"/proc/{process.pid}/comm").read_bytes() == name + b"\n", "exec")
        assert [(row["comm"], row["ppid"]) for row in ps(scratch)] == [(printed(name), os.getpid())]


def test_a_status_of_many_pages_is_read_through(ps, scratch):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, extra_groups=range(20000)) as process:
        scratch.add(process.pid)
        assert [(row["pid"], row["threads"]) for row in ps(scratch)] == [(process.pid, 1)]


def test_a_threaded_cgroup_lists_the_processes_of_its_threads(ps, scratch):
    domain, threaded, unused = scratch.make("d"), scratch.make("d/t"), scratch.make("d/u")
    for cgroup in (threaded, unused):
        (cgroup.directory / "cgroup.type").write_text("threaded")
    with Background("threads", domain, 4) as process:
        for thread in set(host.threads_of(process.pid)) - {process.pid}:
            (threaded.directory / "cgroup.threads").write_text(str(thread))
        assert [(row["pid"], row["cgroup"]) for row in ps(scratch)] == [(process.pid, domain.path)]
        assert [(row["pid"], row["threads"]) for row in ps(threaded)] == [(process.pid, 4)]
        assert ps(unused) == []


def test_a_private_cgroup_hides_nothing(ps, scratch):
    private, inner = scratch.make("a"), scratch.make("a/b")
    beside = scratch.make("ab")
    private.directory.chmod(0o700)
    with Background("threads", inner, 2) as first, Background("threads", beside, 2) as second:
        assert places(ps(scratch)) == {first.pid: inner.path, second.pid: beside.path}
        assert places(ps(private)) == places(ps(inner)) == {first.pid: inner.path}


def test_processes_and_cgroups_may_vanish_meanwhile(ps, scratch):
    with Background("threads", scratch, 2) as steady, \
            Background("lives", scratch, 1000, 1, 100) as churn:
        while churn.running():
            rows = ps(scratch)
            assert places(rows)[steady.pid] == scratch.path
            assert all(row["pid"] > 0 and row["threads"] > 0 and row["comm"] for row in rows)
        churn.finish()
