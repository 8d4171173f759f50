# SPDX-License-Identifier: MIT
"""cgperfctl run, where it makes a plain directory. Scopes and cgroup v1 need a guest."""

import contextlib
import csv
import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from support.host import CGPERFCTL
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, workload_command

CALL = shlex.join(workload_command("calls", "-"))


@pytest.fixture
def daemon(start_daemon, scratch):
    return start_daemon(cgroup_root=scratch)


def report_of(daemon, *command, **options):
    return json.loads(daemon.ctl("run", "--json", *command, **options).stderr)


def cgroups_in(cgroup):
    return [path for path in cgroup.directory.iterdir() if path.is_dir()]


@contextlib.contextmanager
def running(daemon, script, *flags, **options):
    """The script must print a line once it is ready, and may then wait for its input to end."""
    command = [CGPERFCTL, "--socket", daemon.socket, "run", "--json", *flags, "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True, **options) as process:
        assert process.stdout.readline(), process.stderr.read()
        yield process


def end_of(process):
    errors = process.communicate(timeout=PATIENCE_S)[1]
    return process.returncode, errors


def test_four_workers_count_four_times_one(start_daemon, scratch, engine):
    daemon = start_daemon(cgroup_root=scratch, engine=engine)
    assert report_of(daemon, *workload_command("calls", "-", 25000))["total"][CALLS] == 25000
    workers = workload_command("workers", "-", "calls", 25000)
    assert report_of(daemon, *workers)["total"][CALLS] == 100000
    assert cgroups_in(scratch) == []


def test_it_counts_the_exec_and_waits_for_no_interval(start_daemon, scratch, engine):
    daemon = start_daemon(cgroup_root=scratch, engine=engine, interval="1h", wait=False,
                          events="syscalls:sys_enter_execve")
    daemon.wait_for_log("counting with")
    assert report_of(daemon, "/bin/true")["total"] == {"syscalls_sys_enter_execve": 1}


def test_the_report_has_three_forms_and_leaves_the_commands_output_alone(daemon, tmp_path):
    script = f"cat; echo err >&2; {CALL} 1234; exit 3"
    done = daemon.ctl("run", "--", "sh", "-c", script, input="in", check=False)
    assert (done.returncode, done.stdout) == (3, "in")
    assert re.match(r"err\nExit status 3 .*\n +1,234  syscalls:sys_enter_getpgid\n", done.stderr)

    file = tmp_path / "report"
    done = daemon.ctl("run", "--json", "-o", file, "sh", "-c", script, input="", check=False)
    report = json.loads(file.read_text())
    assert (done.stderr, report["exit_status"], report["total"][CALLS]) == ("err\n", 3, 1234)
    assert report["elapsed_ns"] > 0

    sheet = daemon.ctl("run", "--csv", "-e", CALLS, *CALL.split(), 5).stderr
    assert [(row["key"], row["total"]) for row in csv.DictReader(sheet.splitlines())] == [
        (CALLS, "5")]


def test_the_command_inherits_no_descriptor_and_no_signal_mask(daemon, tmp_path):
    for probe in ["grep", "^SigBlk\\|^SigIgn", "/proc/self/status"], ["ls", "/proc/self/fd"]:
        alone = subprocess.run(probe, capture_output=True, text=True).stdout
        assert daemon.ctl("run", "-o", tmp_path / "report", *probe).stdout == alone


def test_a_command_that_cannot_run_exits_as_in_a_shell(daemon, scratch):
    for command, status in ("no-such-command", 127), ("/dev/null", 126):
        done = daemon.ctl("run", command, check=False)
        assert done.returncode == status and f"cannot run {command}" in done.stderr
    assert cgroups_in(scratch) == []


def test_the_command_does_not_start_unless_it_can_be_reported(daemon, scratch, tmp_path):
    for flags, status in (["-o", tmp_path / "no/file"], 1), (["-e", "typo"], 2):
        done = daemon.ctl("run", *flags, "echo", "started", check=False)
        assert (done.returncode, done.stdout) == (status, "")
    assert cgroups_in(scratch) == []


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 143), (signal.SIGUSR1, 9),
                                            (signal.SIGINT, -signal.SIGINT)])
def test_signals_are_passed_on(daemon, scratch, number, status):
    with running(daemon, "trap 'exit 9' USR1; echo; read _",
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == status
        assert json.loads(process.stderr.read())["exit_status"] == (
            status if status > 0 else 128 - status)
    assert cgroups_in(scratch) == []


def test_the_status_survives_a_caller_that_ignores_sigchld(daemon):
    done = daemon.ctl("run", "sh", "-c", "exit 5", check=False,
                      preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert done.returncode == 5


def test_wait_includes_a_double_fork_that_outlives_the_command(daemon):
    script = f"( (while kill -0 $$ 2>&-; do sleep 0.01; done; {CALL} 700) & ); {CALL} 50"
    report = report_of(daemon, "--wait", "sh", "-c", script)
    assert (report["total"][CALLS], report["left_running"]) == (750, 0)


def test_it_runs_below_the_caller_and_hands_survivors_back(daemon, scratch):
    home = scratch.make("home[1]\\x2d")
    done = daemon.ctl("run", "--json", "sh", "-c", "sleep 600 >&- 2>&- & echo $!",
                      preexec_fn=lambda: home.add(0))
    report = json.loads(done.stderr)
    assert report["cgroup"].startswith("/home[1]\\x2d/") and report["left_running"] == 1
    assert (home.directory / "cgroup.procs").read_text() == done.stdout
    assert cgroups_in(home) == []


def test_a_run_inside_a_run_is_counted_by_both(daemon, scratch, tmp_path):
    inner = [CGPERFCTL, "--socket", daemon.socket, "run", "--json", "-o", tmp_path / "inner"]
    assert report_of(daemon, *inner, *CALL.split(), 321)["total"][CALLS] == 321
    assert json.loads((tmp_path / "inner").read_text())["total"][CALLS] == 321


def test_cgroups_that_the_command_made_are_counted_and_removed(daemon, scratch):
    script = f'cd {scratch}/cgperf-run-*; mkdir -p a/b; echo 0 >a/b/cgroup.procs; {CALL} 11'
    assert report_of(daemon, "sh", "-c", script)["total"][CALLS] == 11
    assert cgroups_in(scratch) == []


@pytest.mark.parametrize("intervals_later", [0, 20])
def test_a_cgroup_that_was_removed_is_read_from_the_history(daemon, scratch, intervals_later):
    with running(daemon, f"{CALL} 99; echo; read _; true") as process:
        (directory,) = cgroups_in(scratch)
        scratch.make("elsewhere").add(int((directory / "cgroup.procs").read_text()))
        wait_for(lambda: subprocess.run(["rmdir", directory]).returncode == 0)
        removed_in = daemon.settle()["seq"]
        wait_for(lambda: daemon.status()["seq"] > removed_in + intervals_later)
        Path(directory).mkdir()  # the same path, but not the same cgroup
        status, errors = end_of(process)
    assert (status, json.loads(errors)["total"][CALLS]) == (0, 99)


def test_a_folded_cgroup_is_an_error_and_not_zeros(start_daemon, scratch):
    scratch.make("only")
    daemon = start_daemon(cgroup_root=scratch, max_cgroups=2)
    done = daemon.ctl("run", "echo", "started", check=False)
    assert (done.returncode, done.stdout) == (1, "") and "max_cgroups" in done.stderr
    assert len(cgroups_in(scratch)) == 1


def test_a_restart_of_the_daemon_is_an_error_and_not_part_of_the_count(start_daemon, scratch):
    first = start_daemon(cgroup_root=scratch)
    with running(first, "echo; read _; true") as process:
        first.stop()
        start_daemon(cgroup_root=scratch, socket=first.socket)
        status, errors = end_of(process)
    assert status == 1 and "restarted" in errors and "total" not in errors
    assert cgroups_in(scratch) == []


def test_an_event_that_was_not_counted_is_null(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, events="cycles,page-faults")
    unsupported = daemon.snapshot()["events"]["cycles"]["status"] == "unsupported"
    total = report_of(daemon, "true", env={"PATH": os.defpath})["total"]
    assert (total["cycles"] is None) == unsupported and total["page_faults"] > 0
