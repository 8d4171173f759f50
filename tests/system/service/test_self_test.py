# SPDX-License-Identifier: MIT
"""cgperfctl doctor --self-test. Its hardware half is tested in tests/vm/test_diagnosis.py."""

import json
import os
import signal
import socket
import subprocess

import pytest

from support import host
from support.shim import NOTHING, false_pmu
from support.waiting import wait_for


@pytest.fixture
def command(scratch, tmp_path):
    def make(engine="auto"):
        config = tmp_path / "cgperf.conf"
        config.write_text(f"[cgperf]\nengine = {engine}\ncgroup_root = {scratch}\n")
        return [host.CGPERFCTL, "doctor", "--self-test", "--config", config]

    return make


def run(command, env=None):
    return subprocess.run(command, capture_output=True, text=True, timeout=60,
                          env={**os.environ, **(env or {})})


def names(report, status):
    return {test["name"] for test in report["tests"] if test["status"] == status}


def test_each_engine_gives_the_known_answers(command, engine, scratch):
    done = run([*command(engine), "--json"])
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"], report["engine"]) == (0, True, engine), done.stdout
    assert names(report, "pass") >= {"page-faults", "context-switches", "cpu-clock", "every event"}
    assert ("cpu-clock + waits" in names(report, "pass")) == (engine == "bpf")
    assert ("cycles" in names(report, "skip")) == (not host.has_pmu())
    for test in report["tests"]:
        assert ("reason" in test) == (test["status"] == "skip") == ("measured" not in test)
    assert not scratch.children()


def test_a_wrong_count_fails_in_a_report_that_does_not_name_the_host(command, scratch, tmp_path):
    scratch.make("private-name")
    done = run(command(), env=false_pmu(tmp_path, NOTHING))
    wrong = {line.split()[1] for line in done.stdout.splitlines() if line.startswith("FAIL")}
    assert (done.returncode, wrong) == (1, {"cycles", "instructions:u", "branches:u"})
    assert os.uname().release in done.stdout and "6 wrong" in done.stdout
    assert done.stdout.count("redo  cycles") == 2 * 3
    assert "private-name" not in done.stdout and scratch.directory.name not in done.stdout
    assert socket.gethostname() not in done.stdout.split()


def test_its_cgroups_go_when_it_is_killed(command, scratch):
    def is_at_work():
        return any(path.read_text() for path in scratch.directory.glob("*/a/cgroup.procs"))

    with subprocess.Popen(command(), stdout=subprocess.DEVNULL, start_new_session=True) as test:
        while not is_at_work():
            assert test.poll() is None
        os.killpg(test.pid, signal.SIGKILL)
    wait_for(lambda: not scratch.children(), "the cgroups to go")


def test_it_says_why_it_cannot_run(command, scratch):
    done = run(["unshare", "--mount", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"',
                scratch, *command()])
    assert (done.returncode, done.stdout) == (1, "")
    assert "Read-only file system" in done.stderr and "writable cgroup tree" in done.stderr
