# SPDX-License-Identifier: MIT
"""cgperfctl run, where it makes a plain directory. Scopes and cgroup v1 need a guest."""

import contextlib
import csv
import json
import os
import re
import shlex
import signal
import statistics
import subprocess
from pathlib import Path

import pytest
from support.host import CGPERFCTL, usable_cpus
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, Background, workload_command

CALL = shlex.join(workload_command("calls", "-"))
CPU = usable_cpus()[-1]
SPIN = shlex.join(workload_command("spin", "-", cpu=CPU))
WAITS = "cpu-clock,page-faults,cpu-wait,cpu-throttled,io-wait"


@pytest.fixture
def daemon(start_daemon, scratch):
    return start_daemon(cgroup_root=scratch)


def report_of(daemon, *command, **options):
    return json.loads(daemon.ctl("run", "--json", *command, **options).stderr)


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
    assert scratch.children() == []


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
    assert scratch.children() == []


def test_the_command_does_not_start_unless_it_can_be_reported(daemon, scratch, tmp_path):
    for flags, status in (["-o", tmp_path / "no/file"], 1), (["-r", "10001"], 2):
        done = daemon.ctl("run", *flags, "echo", "started", check=False)
        assert (done.returncode, done.stdout) == (status, "")
    assert scratch.children() == []


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 143), (signal.SIGUSR1, 9),
                                            (signal.SIGINT, -signal.SIGINT)])
def test_signals_are_passed_on(daemon, scratch, number, status):
    with running(daemon, "trap 'exit 9' USR1; echo; read _",
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == status
        assert json.loads(process.stderr.read())["exit_status"] == (
            status if status > 0 else 128 - status)
    assert scratch.children() == []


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
    assert home.children() == []


def test_a_run_inside_a_run_is_counted_by_both(daemon, scratch, tmp_path):
    inner = [CGPERFCTL, "--socket", daemon.socket, "run", "--json", "-o", tmp_path / "inner"]
    assert report_of(daemon, *inner, *CALL.split(), 321)["total"][CALLS] == 321
    assert json.loads((tmp_path / "inner").read_text())["total"][CALLS] == 321


def test_cgroups_that_the_command_made_are_counted_and_removed(daemon, scratch):
    script = f'cd {scratch}/cgperf-run-*; mkdir -p a/b; echo 0 >a/b/cgroup.procs; {CALL} 11'
    assert report_of(daemon, "sh", "-c", script)["total"][CALLS] == 11
    assert scratch.children() == []


@pytest.mark.parametrize("intervals_later", [0, 20])
def test_a_cgroup_that_was_removed_is_read_from_the_history(daemon, scratch, intervals_later):
    with running(daemon, f"{CALL} 99; echo; read _; true") as process:
        (directory,) = scratch.children()
        scratch.make("elsewhere").add(int((directory / "cgroup.procs").read_text()))
        wait_for(lambda: subprocess.run(["rmdir", directory]).returncode == 0)
        removed_in = daemon.settle()["seq"]
        wait_for(lambda: daemon.status()["seq"] > removed_in + intervals_later)
        Path(directory).mkdir()  # the same path, but not the same cgroup
        status, errors = end_of(process)
    assert (status, json.loads(errors)["total"][CALLS]) == (0, 99)


def test_a_restart_of_the_daemon_is_an_error_and_not_part_of_the_count(start_daemon, scratch):
    first = start_daemon(cgroup_root=scratch)
    with running(first, "echo; read _; true") as process:
        first.stop()
        start_daemon(cgroup_root=scratch, socket=first.socket)
        status, errors = end_of(process)
    assert status == 1 and "restarted" in errors and "total" not in errors
    assert scratch.children() == []


def test_an_event_that_was_not_counted_is_null(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, events="cycles,page-faults")
    unsupported = daemon.snapshot()["events"]["cycles"]["status"] == "unsupported"
    total = report_of(daemon, "true", env={"PATH": os.defpath})["total"]
    assert (total["cycles"] is None) == unsupported and total["page_faults"] > 0


def test_repeats_give_each_run_and_their_mean_and_spread(daemon, tmp_path):
    """Run N makes 100 N calls, and the second fails."""
    script = f'echo >>$0; n=$(wc -l <$0); {CALL} ${{n}}00; [ $n != 2 ] || exit 7'

    def repeat(*flags):
        (tmp_path / "runs").write_text("")
        done = daemon.ctl("run", "-r", 3, "-e", CALLS, *flags, "sh", "-c", script,
                          tmp_path / "runs", check=False, env={"PATH": os.defpath})
        assert done.returncode == 7
        return done.stderr

    # Some shells ask for their process group as they start.
    report = json.loads(repeat("--json"))
    base = report["runs"][0]["total"][CALLS] - 100
    assert [(run["total"][CALLS] - base, run["exit_status"]) for run in report["runs"]] == [
        (100, 0), (200, 7), (300, 0)]
    assert report["mean"] == report["total"] == {CALLS: base + 200}
    assert report["spread"] == {CALLS: 100}
    assert report["time_spread"]["elapsed_ns"] == pytest.approx(
        statistics.stdev(run["elapsed_ns"] for run in report["runs"]))

    rows = csv.DictReader(repeat("--csv").splitlines())
    assert [(row["run"], int(row["total"]) - base, row["spread"]) for row in rows] == [
        ("1", 100, "100"), ("2", 200, "100"), ("3", 300, "100")]

    table = repeat()
    assert f"syscalls:sys_enter_getpgid  +- {100 * 100 / (base + 200):.2f}%" in table
    assert "(the mean of 3 runs)" in table and "1 of 3, from run 2 on" in table


@pytest.mark.parametrize("disposition, status, runs", [(signal.SIG_DFL, 129, 1),
                                                       (signal.SIG_IGN, 0, 3)])
def test_an_interrupt_ends_the_series_unless_the_caller_ignores_it(daemon, disposition, status,
                                                                   runs):
    with running(daemon, "trap '' HUP; echo; cat", "-r", "3",
                 preexec_fn=lambda: signal.signal(signal.SIGHUP, disposition)) as process:
        process.send_signal(signal.SIGHUP)
        ended_with, errors = end_of(process)
    assert (ended_with, len(json.loads(errors)["runs"])) == (status, runs)


def test_user_and_system_time_include_an_orphans(daemon):
    script = f"( ({SPIN} 100; echo) & ) | cat >/dev/null"
    report = report_of(daemon, "sh", "-c", script)
    assert 100e6 <= report["user_ns"] + report["system_ns"] < 1.2 * report["total"]["cpu_clock"]
    kernel = report_of(daemon, "dd", "if=/dev/zero", "of=/dev/null", "bs=4M", "count=500",
                       "status=none")
    assert kernel["system_ns"] > kernel["user_ns"]


def test_waits_that_were_not_measured_are_no_number(daemon):
    report = report_of(daemon, "true")
    assert [report[name] for name in ("waited_ns", "waits", "disturbed")] == [None] * 3
    assert re.search("Waits were not measured.*name it in -e", daemon.ctl("run", "true").stderr)


def test_silence_about_a_cpu_limit_means_that_there_was_none(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, engine="bpf", events="cpu-wait,io-wait")
    assert re.findall("Time (.*) was not measured", daemon.ctl("run", "true").stderr) == [
        "under a CPU limit"]


def test_csv_has_the_times_when_no_event_is_named(daemon):
    sheet = daemon.ctl("run", "--csv", "-r", 2, "-e", "duration_time", "true").stderr
    assert [(row["key"], row["run"], int(row["elapsed_ns"]) > 0, row["spread"])
            for row in csv.DictReader(sheet.splitlines())] == [("", run, True, "") for run in "12"]


@pytest.fixture
def hog(scratch):
    with Background("spin", scratch.make("hog.service"), 10**6, cpu=CPU) as process:
        yield process


def behind_hog_ns(report):
    return sum(wait["ns"] for wait in report["waits"] if wait["name"] == "hog.service")


def go_on(process):
    process.stdin.write("\n")
    process.stdin.flush()
    assert process.stdout.readline()


def wait_until_forgotten(daemon):
    latest = daemon.settle()["seq"]
    wait_for(lambda: daemon.status()["history"]["oldest_seq"] > latest)


def test_a_neighbour_is_blamed_for_the_run_that_it_disturbed(start_daemon, scratch, hog):
    daemon = start_daemon(cgroup_root=scratch, events=WAITS)
    with running(daemon, f"echo; read _; {SPIN} 100", "-r", "2", "-e", "page-faults") as process:
        go_on(process)
        hog.process.kill()
        hog.process.wait()
        beside, alone = json.loads(end_of(process)[1])["runs"]
    assert beside["disturbed"] and behind_hog_ns(beside) > 50e6 > behind_hog_ns(alone)
    assert beside["waited_ns"] == sum(wait["ns"] for wait in beside["waits"])


def test_waits_are_kept_for_longer_than_the_history(start_daemon, scratch, hog):
    daemon = start_daemon(cgroup_root=scratch, events=WAITS, history="2s")
    with running(daemon, f"{SPIN} 100; echo; read _; true") as process:
        hog.process.kill()
        wait_until_forgotten(daemon)
        report = json.loads(end_of(process)[1])
    assert report["unrecorded_ns"] == 0 and behind_hog_ns(report) > 50e6


def test_waits_that_the_history_lost_are_said_to_be_missing(start_daemon, scratch, hog):
    daemon = start_daemon(cgroup_root=scratch, events=WAITS, history="100ms")
    with running(daemon, f"echo; read _; {SPIN} 100; echo; read _; true") as process:
        process.send_signal(signal.SIGSTOP)
        go_on(process)
        hog.process.kill()
        wait_until_forgotten(daemon)
        process.send_signal(signal.SIGCONT)
        report = json.loads(end_of(process)[1])
    assert report["unrecorded_ns"] > 50e6 and report["disturbed"] is not False
    assert report["waited_ns"] == report["unrecorded_ns"] + sum(
        wait["ns"] for wait in report["waits"])
