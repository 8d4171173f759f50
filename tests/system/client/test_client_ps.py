# SPDX-License-Identifier: MIT
"""cgperfctl ps."""

import csv
import json
import os
import re
import shutil
import subprocess

import pytest
from support.client_scene import answer, sheet, span, table, table_on_terminal
from support.host import CGPERFCTL, children_of
from support.terminal import CONTROL
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, Background, workload


@pytest.fixture
def daemon(start_daemon, scratch):
    return start_daemon(cgroup_root=scratch, engine="bpf")


def listed(daemon, cgroup):
    return json.loads(daemon.ctl("ps", cgroup, "--json").stdout)["processes"]


def test_5000_threads_are_one_row(daemon, scratch):
    with Background("threads", scratch.make("a/b"), 5000) as process:
        assert listed(daemon, "/a") == [{"pid": process.pid, "ppid": os.getpid(),
                                         "comm": "workload", "threads": 5000, "cgroup": "/a/b"}]
        assert daemon.ctl("ps", "/").stdout.split() == [
            "PID", "PPID", "THREADS", "COMMAND", "CGROUP",
            str(process.pid), str(os.getpid()), "5000", "workload", "/a/b"]


def test_2000_processes_each_have_their_true_parent(daemon, scratch):
    with Background("processes", scratch.make("a"), 2000) as parent:
        expected = {parent.pid: os.getpid(), **dict.fromkeys(children_of(parent.pid), parent.pid)}
        rows = list(csv.DictReader(daemon.ctl("ps", "/a", "--csv").stdout.splitlines()))
    assert len(rows) == 2000
    assert {int(row["pid"]): int(row["ppid"]) for row in rows} == expected


def count_during(daemon, work, *flags):
    """Nothing tells when counting has begun, so a run that misses some of `work` is repeated."""
    for duration in "1s", "4s", "16s":
        command = [CGPERFCTL, "--socket", daemon.socket, "ps", "/", "--duration", duration, *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ps:
            wait_for(lambda: ps.poll() is not None or daemon.status()["server"]["clients"] > 1)
            daemon.settle()
            result = work()
            in_time = ps.poll() is None
            output = ps.communicate(timeout=PATIENCE_S)[0]
        if in_time:
            return result, output
    pytest.fail("the workload never fitted in the duration")


def test_a_parent_and_child_on_one_cpu_each_get_exactly_their_own(daemon, scratch):
    group = scratch.make("a")
    pids, output = count_during(daemon, lambda: workload("pingpong", group, group, 500, 3, 7),
                                "-e", CALLS)
    assert [line.split() for line in output.splitlines()[1:3]] == [
        [str(pids["child"]), str(pids["parent"]), "exited", "workload", "3500", "/a"],
        [str(pids["parent"]), str(os.getpid()), "exited", "workload", "1500", "/a"]]
    assert re.search(r"all, in \S+ +5000$", output)


def test_a_name_is_neither_a_formula_nor_an_escape_sequence(daemon, scratch, tmp_path):
    program = tmp_path / "=1+1 \x1b[2J) ("
    program.symlink_to(shutil.which("cat"))
    with subprocess.Popen([program], stdin=subprocess.PIPE) as process:
        scratch.make("a").add(process.pid)
        text, rows = (daemon.ctl("ps", "/a", *form).stdout for form in ([], ["--csv"]))
    assert "=1+1 %1B[2J) (" in text and not CONTROL.search(text + rows)
    assert next(csv.DictReader(rows.splitlines()))["comm"] == "'=1+1 %1B[2J) ("


@pytest.mark.parametrize("flags", [[], ["--duration=10ms"]])
def test_an_unknown_cgroup_is_refused_with_what_there_is(daemon, scratch, flags):
    scratch.make("web/api")
    daemon.settle()
    for path, said in ("/web/apy", "; /web has api\n"), ("/web/*", "not a glob\n"):
        done = daemon.ctl("ps", path, *flags, check=False)
        assert done.returncode == 1 and f"no cgroup {path}" in done.stderr
        assert done.stderr.endswith(said)


def test_what_cannot_be_listed_or_counted_is_said(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, engine="ring")
    for flags, status, named in [(["/typo"], 1, "/typo"), (["/", "--duration=61s"], 2, "duration"),
                                 (["/", "--duration=10ms"], 1, "bpf"), (["--now"], 1, "bpf")]:
        done = daemon.ctl("ps", *flags, check=False)
        assert done.returncode == status and named in done.stderr


def test_a_unit_is_taken_by_its_name_and_shown_so_but_to_a_script(daemon, scratch):
    with Background("threads", scratch.make("system.slice/redis.service"), 2) as redis:
        daemon.settle()
        assert daemon.ctl("ps", "redis.service").stdout.split()[-5:] == [
            str(redis.pid), str(os.getpid()), "2", "workload", "/system.slice/redis.service"]
        assert table_on_terminal(daemon, "ps", "redis.service")[0][-1] == "redis.service"
        assert sheet(daemon, "ps", "redis.service")[0]["name"] == "redis.service"


def test_a_name_of_the_present_waits_for_no_interval(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, engine="bpf", interval="1h", wait=False)
    wait_for(lambda: daemon.ctl("status", check=False).returncode == 0, "the daemon to listen")
    with Background("threads", scratch.make("web.service"), 2) as web:
        for typed in "web.service", "/":
            assert daemon.ctl("ps", typed).stdout.split()[-5:] == [
                str(web.pid), str(os.getpid()), "2", "workload", "/web.service"]


def test_a_name_that_looks_like_a_glob_means_one_cgroup(daemon, scratch):
    with span(daemon) as when:
        for name in "q[1]", "q1":
            workload("spin", scratch.make(name), 5)
    for command in "snapshot", "ps":
        rows = sheet(daemon, command, "--cgroup", "q[1]", *when)
        assert {row["cgroup"] for row in rows if row["cgroup"].startswith("/")} == {"/q[1]"}
    assert " /q[1] " in daemon.ctl("why", "q[1]", check=False).stdout
    assert listed(daemon, "q[1]") == []


def test_a_time_names_what_ran_in_a_cgroup_that_has_gone(daemon, scratch):
    build = scratch.make("system.slice/build.service")
    with span(daemon) as when:
        with Background("spin", build, 100) as spinner:
            spinner.finish()
        workload("inside", build, "/bin/sh", "-c", "for i in $(seq 200); do /bin/true; done")
        workload("spin", scratch.make("other"), 20)
    build.remove()
    daemon.settle()
    flags = "ps", "build.service", *when, "--top", 2
    lines = table(daemon, *flags)
    assert [str(spinner.pid), "workload", "(exited)", "build.service"] in [
        [words[0], *words[4:]] for words in lines]
    assert any(words[0] == "-" and words[4:5] + words[6:] == ["true", "exited)", "build.service"]
               for words in lines)
    rows = sheet(daemon, *flags)
    assert {row["state"] for row in rows} == {"exited", "gathered", "rest"}
    assert sum(int(row["exits"]) for row in rows if row["comm"] == "true") == 200
    assert answer(daemon, *flags)["delta"] == {"cpu_clock": sum(int(r["cpu_clock"]) for r in rows)}
    assert "/other" in {row["cgroup"] for row in sheet(daemon, "ps", *when)}
    assert {row["cgroup"] for row in sheet(daemon, "ps", *when, "--label=unit=")} == {"/other", ""}
