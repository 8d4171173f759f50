# SPDX-License-Identifier: MIT
"""The doctor, held against what the daemon really does."""

import json
import os
import re
import socket
import subprocess

import pytest

from support import host
from support.daemon import ENGINES
from support.shim import NANOSECONDS, NOTHING, false_pmu


@pytest.fixture
def doctor(tmp_path):
    """Returns the JSON with its findings by name, having checked the text against it."""
    (tmp_path / "empty.conf").touch()

    def run(*flags, without=(), wrapper=(), env=None):
        if without:
            dropped = ",".join(f"-{name}" for name in without)
            wrapper = ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"]
        command = [*wrapper, host.CGPERFD, "--doctor", "--config", "empty.conf", "--socket",
                   tmp_path / "s", *flags]
        text, done = (subprocess.run(command + form, capture_output=True, text=True, cwd=tmp_path,
                                     env={**os.environ, **(env or {})}, timeout=60)
                      for form in ([], ["--json"]))
        report = json.loads(done.stdout)
        assert text.returncode == done.returncode == (0 if report["can_run"] else 1)
        for finding in report["findings"]:
            assert ("cure" in finding) == (finding["status"] != "ok")
            assert finding["check"] in text.stdout
            # That one follows the load, which differs between the two runs.
            assert finding["check"] == "overhead" or finding.get("cure", "") in text.stdout
        assert text.stdout.replace("\n", "").isprintable()
        return {**report, **{finding["check"]: finding for finding in report["findings"]}}

    return run


def test_it_covers_the_host(doctor):
    report = doctor()
    assert report["can_run"]
    for check in ("kernel", "perf_event_paranoid", "capabilities", "btf", "lockdown", "cgroups",
                  "tracefs", "socket"):
        assert report[check]["status"] == "ok", report[check]
    assert "nmi_watchdog" in report
    assert (report["pmu"]["status"] == "ok") == ("counters" in report) == host.has_pmu()


@pytest.mark.parametrize("without", [(), ("sys_admin",), ("sys_admin", "bpf"),
                                     ("sys_admin", "bpf", "perfmon")], ids="+".join)
@pytest.mark.parametrize("wanted", ["auto", *ENGINES])
def test_it_foretells_what_the_daemon_does(doctor, start_daemon, wanted, without):
    report = doctor("--engine", wanted, "--events", "cpu-clock", without=without)
    daemon = start_daemon(engine=wanted, events="cpu-clock", without=without,
                          wait=report["can_run"])
    if report["can_run"]:
        assert daemon.status()["engine"] == report["engine"]
    else:
        assert daemon.wait_for_exit() == 1


def test_it_tells_the_states_of_the_socket_apart(doctor, tmp_path):
    assert "is free" in doctor()["socket"]["message"]
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "s"))
        listener.listen()
        assert "being served" in doctor()["socket"]["message"]
    assert "is free" in doctor()["socket"]["message"]
    assert doctor("--socket", tmp_path / "new" / "s")["can_run"]
    assert doctor("--socket", tmp_path / "empty.conf" / "s")["socket"]["status"] == "fail"
    assert "not a socket" in doctor("--socket", tmp_path / "empty.conf")["socket"]["message"]


@pytest.mark.parametrize("flag, value, check, words", [
    ("--events", "cylces", "events", 'did you mean "cycles"'),
    ("--events", "uncore_none/event=1/", "events", "0 of 1"),
    ("--cgroup-root", "/no/such\udcff", "cgroups", "/no/such%FF"),
    ("--cpus", "8191", "settings", "8191"),
    ("--user", "no-such-user", "settings", "no-such-user"),
], ids=["misspelt", "uncountable", "root", "cpus", "user"])
def test_a_setting_that_cannot_work_fails(doctor, flag, value, check, words):
    report = doctor(flag, value)
    assert not report["can_run"] and report["engine"] is None
    assert report[check]["status"] == "fail" and words in report[check]["message"]


def test_it_warns_of_a_pmu_that_counts_nothing(doctor, tmp_path):
    dead, sound = (doctor("--events", "instructions", env=false_pmu(tmp_path, counts))["pmu_counts"]
                   for counts in (NOTHING, NANOSECONDS))
    assert dead["status"] == "warn" and dead["message"].startswith("0 instructions in")
    assert sound["status"] == "ok"


def test_it_warns_of_what_a_containers_namespaces_hide(doctor, scratch):
    mount = host.cgroup_mount()
    report = doctor("--events", "cpu-clock", wrapper=[
        "sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', scratch,
        "unshare", "--cgroup", "--pid", "--fork", "--mount-proc",
        "sh", "-c", 'umount "$0" && mount -t cgroup2 none "$0" && exec "$@"', mount])
    assert report["can_run"]
    assert "--pid=host" in report["proc"]["cure"]
    assert "--cgroupns=host" in report["cgroups"]["cure"]


def test_its_estimate_of_the_overhead_is_near_the_daemons(doctor, scratch, start_daemon):
    settings = {"events": "cpu-clock,page-faults", "cpus": str(host.usable_cpus()[0])}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    daemon = start_daemon(engine="bpf", **settings)
    rally = subprocess.Popen([host.WORKLOAD, "--cpu", settings["cpus"], "pingpong",
                              scratch.make("a"), scratch.make("b"), "100000000", "0", "0"])
    try:
        message = doctor(*flags)["overhead"]["message"]
        own = daemon.status()["overhead"]
    finally:
        rally.kill()
        rally.wait()
    percent, rate = map(float, re.search(r"about (\S+)% .* at (\d+) switches", message).groups())
    assert 1 / 3 < (percent * 1e7 / rate) / (own["hooks_ns"] / own["switches"]) < 3, message
    assert "overhead" not in doctor("--engine=ring", *flags)
