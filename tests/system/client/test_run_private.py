# SPDX-License-Identifier: MIT
"""The daemon that cgperfctl run starts for itself: when it does, and that it always ends it."""

import contextlib
import fcntl
import json
import os
import pty
import re
import signal
import socket
import subprocess
import termios
from pathlib import Path

import pytest
from support.daemon import SANITIZER_REPORT, ctl
from support.host import CGPERFCTL, CGPERFD, children_of, has_pmu, usable_cpus
from support.perf_stat import perf_stat_mean
from support.runtimes import RuntimeFiles, id_of
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, CALLS_EVENT, Background, workload_command

TOUCH = workload_command("touch", "-", 5000)


class Caller:
    """Starts cgperfctl in a cgroup and with a TMPDIR of its own, where what it leaves shows."""

    def __init__(self, cgroup, tmp_path):
        self.cgroup = cgroup
        self.files = tmp_path / ("long-" * 30)
        self.files.mkdir()
        self.env = {**os.environ, "CGPERF_SOCKET": str(tmp_path / "absent"),
                    "TMPDIR": str(self.files)}

    def enter(self):
        self.cgroup.add(0)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def processes(self):
        return (self.cgroup.directory / "cgroup.procs").read_text().split()

    def check_nothing_is_left(self):
        assert (self.processes(), os.listdir(self.files)) == ([], [])

    def run(self, *arguments, **options):
        done = ctl("run", *arguments, env=self.env, preexec_fn=self.enter, **options)
        self.check_nothing_is_left()
        return done

    def report(self, *arguments):
        return json.loads(self.run("--json", *arguments).stderr)

    @contextlib.contextmanager
    def start(self, *arguments, wrapper=(), **options):
        options = {"stdin": subprocess.PIPE, "preexec_fn": self.enter, **options}
        with subprocess.Popen([*wrapper, CGPERFCTL, "run", *arguments], env=self.env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def end(self, process):
        errors = process.communicate(timeout=PATIENCE_S)[1]
        assert not SANITIZER_REPORT.search(errors), errors
        self.check_nothing_is_left()
        return process.returncode, errors


@pytest.fixture
def caller(scratch, tmp_path):
    return Caller(scratch.make("caller"), tmp_path)


def with_directory(directory, in_place_of):
    """A wrapper for a command that has mounts of its own."""
    return ["unshare", "-m", "sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"', directory,
            in_place_of]


def daemon_of(process):
    (daemon,) = (pid for pid in children_of(process.pid)
                 if Path(f"/proc/{pid}/comm").read_text() == "cgperfd\n")
    return daemon


def test_page_faults_agree_with_perf_with_and_without_a_daemon(caller, daemon):
    truth = perf_stat_mean("page-faults", 5, *TOUCH)
    for flags in [], ["--socket", daemon.socket]:
        report = caller.report(*flags, "-r", 5, "-e", "page-faults", *TOUCH)
        assert bool(report["private_daemon"]) == (not flags) and len(report["runs"]) == 5
        assert report["mean"] == {"page_faults": pytest.approx(truth, rel=0.005)}
    smallest = caller.report("--socket", daemon.socket, "-r", 30, "/bin/true")["mean"]
    assert abs(smallest["page_faults"] - perf_stat_mean("page-faults", 30, "/bin/true")) < 5


def test_events_are_spelt_as_for_perf_or_by_their_keys(caller):
    report = caller.report("-e", f"{CALLS},duration_time", "-e", "{minor-faults,major-faults}:u",
                           "-e", "software/config=2,name=mine/,page_faults_u page-faults",
                           "-e", "page-faults,cycles,io_wait",
                           *workload_command("calls", "-", 4321))
    total = report["total"]
    assert list(total) == [CALLS, "minor_faults_u", "major_faults_u", "mine", "page_faults_u",
                           "page_faults", "cycles", "io_wait"]
    assert (total["cycles"] is not None) == has_pmu()
    assert total[CALLS] == 4321
    assert total["mine"] == total["page_faults"] > total["page_faults_u"]
    assert report["waited_ns"] == sum(wait["ns"] for wait in report["waits"])


def test_it_takes_over_what_the_running_one_cannot_count(caller, scratch, start_daemon):
    calls = workload_command("calls", "-", 77)
    full = start_daemon(cgroup_root=scratch, max_cgroups=2, events=f"{CALLS_EVENT}/name=mine/")
    report = caller.report("--socket", full.socket, *calls)
    assert report["total"] == {"mine": 77} and "max_cgroups" in report["private_daemon"]
    report = caller.report("--socket", full.socket, "-e", "mine,syscalls:sys_exit_getpgid", *calls)
    assert report["total"] == {"mine": 77, "syscalls_sys_exit_getpgid": 77}
    assert "does not count syscalls:sys_exit_getpgid" in report["private_daemon"]


def test_it_takes_over_from_one_that_misses_the_commands_cpu(caller, scratch, start_daemon):
    first, *_, last = usable_cpus()
    narrow = start_daemon(cgroup_root=scratch, cpus=first)
    report = caller.report("--socket", narrow.socket, *workload_command("calls", "-", 9, cpu=last))
    assert report["total"][CALLS] == 9 and "only 1 of" in report["private_daemon"]


def test_a_container_on_the_commands_cpu_is_named(caller, scratch, tmp_path):
    """There is no socket in this /run either, so it also runs as on a host with no daemon."""
    files = RuntimeFiles(tmp_path)
    files.containerd(id_of("hog"), container_type="container", container_name="hog",
                     sandbox_namespace="batch", sandbox_name="nightly")
    hog, cpu = scratch.make(f"cri-containerd-{id_of('hog')}.scope"), usable_cpus()[-1]
    del caller.env["CGPERF_SOCKET"]
    with Background("spin", hog, 10**6, cpu=cpu), caller.start(
            "-e", "page-faults", *workload_command("spin", "-", 60, cpu=cpu),
            wrapper=with_directory(tmp_path / "run", "/run")) as process:
        status, report = caller.end(process)
    assert status == 0 and "ms  behind batch/nightly/hog\n" in report, report
    assert "\nDisturbed: " in report and "cpu-wait" not in report


def test_it_is_apart_from_the_caller_and_from_the_command(caller, tmp_path):
    probe = 'echo; read _; ls /proc/self/fd; grep "^Sig[BI]" /proc/self/status; env | sort; exit 3'
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0cgperf-test-{os.getpid()}")
        systemd.setblocking(False)
        caller.env.update(NOTIFY_SOCKET=f"@cgperf-test-{os.getpid()}", LISTEN_FDS="2",
                          STATE_DIRECTORY=str(caller.files))
        options = {"pass_fds": [systemd.fileno()], "preexec_fn": caller.enter}
        alone = subprocess.run(["sh", "-c", probe], input="\n", stdout=subprocess.PIPE, text=True,
                               env=caller.env, **options).stdout
        with caller.start("--wait", "sh", "-c", probe, **options) as process:
            first = process.stdout.readline()
            held = map(os.readlink, Path(f"/proc/{daemon_of(process)}/fd").iterdir())
            assert f"socket:[{os.fstat(systemd.fileno()).st_ino}]" not in held
            assert os.listdir(caller.files) == []
            process.stdin.write("\n")
            process.stdin.flush()
            assert first + process.stdout.read() == alone
            assert caller.end(process)[0] == 3
        with pytest.raises(BlockingIOError):
            systemd.recv(1)


def test_wait_is_for_an_orphan_that_left_the_cgroup_too(caller, daemon, scratch, tmp_path):
    script = f"""echo 0 >{scratch.make('away').directory}/cgroup.procs
                 (while kill -0 $$; do sleep 0.01; done; sleep 0.2; : >$0) >&- 2>&- &"""
    for index, flags in enumerate([[], ["--socket", daemon.socket]]):
        caller.run(*flags, "--wait", "-e", "page-faults", "sh", "-c", script, tmp_path / f"{index}")
        assert (tmp_path / f"{index}").exists()


def test_it_reads_no_config_of_the_system(caller, tmp_path):
    usage = subprocess.run([CGPERFD, "--help"], capture_output=True, text=True).stdout
    config = Path(re.search(r"/\S*cgperf/cgperf.conf", usage)[0])
    top = next(parent for parent in config.parents if parent.exists())
    RuntimeFiles(tmp_path).path(f"top/{config.relative_to(top)}").write_text("typo = 1\n")
    wrapper = with_directory(tmp_path / "top", top)
    assert b"typo" in subprocess.run([*wrapper, CGPERFD, "--check-config"],
                                     capture_output=True).stderr
    with caller.start("true", wrapper=wrapper) as process:
        assert caller.end(process)[0] == 0


def test_ctrl_c_ends_the_series_and_the_report_still_comes(caller):
    def enter():
        caller.enter()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", 0) as keys, open(terminal), caller.start(
            "--json", "-r", "5", "sh", "-c", "echo; read _", stdin=terminal,
            start_new_session=True, preexec_fn=enter) as process:
        for key in b"\n", b"\n", b"\x03":
            assert process.stdout.readline()
            keys.write(key)
        status, errors = caller.end(process)
    assert status == -signal.SIGINT
    assert [(run["exit_status"], run["interrupted"]) for run in json.loads(errors)["runs"]] == [
        (0, False), (0, False), (130, True)]


def test_it_is_gone_after_sigterm(caller):
    with caller.start("sh", "-c", "echo; exec sleep 600") as process:
        assert process.stdout.readline()
        process.terminate()
        status, report = caller.end(process)
    assert status == 143 and report.startswith("Exit status 143")


@pytest.mark.parametrize("moment", ["as it starts", "as the command runs"])
def test_it_is_gone_after_sigkill(caller, moment):
    with caller.start("sh", "-c", "echo; read _") as process:
        if moment == "as it starts":
            wait_for(lambda: len(caller.processes()) > 1)
        else:
            assert process.stdout.readline()
        process.kill()
        wait_for(lambda: not caller.processes(), "the daemon to end")
    caller.check_nothing_is_left()


def test_its_death_is_an_error_and_not_a_count(caller):
    with caller.start("sh", "-c", "echo; read _; true") as process:
        assert process.stdout.readline()
        os.kill(daemon_of(process), signal.SIGKILL)
        errors = process.communicate(timeout=PATIENCE_S)[1]
    assert process.returncode == 1
    assert re.fullmatch("cgperfctl: the counts are lost: the private cgperfd.*Killed\n", errors)


def test_one_that_cannot_start_says_why_and_the_command_does_not_run(caller):
    for typed, cause in ("page-fault", 'mean "page-faults"'), ("no:such", "no such tracepoint"):
        done = caller.run("-e", typed, "echo", "started", check=False)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr

    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 0:  # or anyone may count
        powerless = ["setpriv", "--bounding-set=-sys_admin,-perfmon,-bpf"]
        with caller.start("echo", "started", wrapper=powerless) as process:
            assert process.stdout.read() == ""
            status, errors = caller.end(process)
        assert status == 1 and "permission denied (needs CAP_PERFMON" in errors
