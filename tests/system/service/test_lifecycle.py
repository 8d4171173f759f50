# SPDX-License-Identifier: MIT
"""Starting, refusing to start, privilege and stopping."""

import os
import pwd
import signal
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from support.daemon import UNCOUNTABLE_EVENT
from support.equation import check_intervals, row_of
from support.host import process_status, threads_of
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, workload

# Ids that need no entry in the user database.
STRANGER = 61234


@pytest.fixture
def refusal(start_daemon):
    """Returns the exit status and the message of a daemon that is to refuse."""
    def start(*flags, **options):
        daemon = start_daemon(*flags, wait=False, **options)
        status = daemon.wait_for_exit()
        assert "socket" in options or not daemon.socket.exists()
        return status, daemon.log()

    return start


def has_ended(pid):
    try:
        return process_status(pid)["State"].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_signal_ends_it_cleanly_with_a_client_attached(count_tree, engine, stop):
    daemon = count_tree()
    helper = daemon.helper_pid()
    daemon.wait_for_log(f"counting with the {engine} engine")
    with daemon.stream() as stream:
        next(stream)
        daemon.stop(stop)
    wait_for(lambda: has_ended(helper), "the helper to end")
    assert not daemon.socket.exists()


def test_the_last_interval_is_cut_short_and_sent_before_the_end(count_tree, tree):
    daemon = count_tree(interval="1h")
    group = tree.make("a")
    daemon.snapshot(now=1)
    with daemon.stream(since=0) as stream:
        workload("calls", group, 1234)
        daemon.stop()
        # http.client raises if the last chunk is missing.
        lines = list(stream)
    check_intervals(lines)
    assert row_of(lines[-1], group)["total"][CALLS] == 1234


def test_a_reader_that_stalls_does_not_keep_it_from_ending(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="10ms")
    workload("populate", tree.make("many"), 300, 1)
    with daemon.stream(since=0, raw=1):
        seq = daemon.settle()["seq"]
        wait_for(lambda: daemon.status()["seq"] > seq + 20)
        daemon.stop()


def test_the_socket_of_a_killed_daemon_is_replaced(start_daemon):
    killed = start_daemon()
    helper = killed.helper_pid()
    killed.process.kill()
    killed.wait_for_exit()
    wait_for(lambda: has_ended(helper), "the helper to follow")
    with socket.socket(socket.AF_UNIX) as stale:
        killed.socket.unlink(missing_ok=True)
        stale.bind(str(killed.socket))
    assert start_daemon(socket=killed.socket).snapshot()["schema"] == 1


def test_the_socket_of_a_live_daemon_is_left_alone(daemon, refusal):
    instance = daemon.status()["instance"]
    status, message = refusal(socket=daemon.socket)
    assert status == 1 and str(daemon.socket) in message
    assert daemon.status()["instance"] == instance


def test_a_socket_from_systemd_is_served_whatever_the_setting_says(daemon, start_daemon):
    passed = daemon.directory / "passed.sock"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(passed))
        listener.listen()
        # Standard error is the one descriptor that a test can hand to the wrapper.
        activate = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&2 2>&1'
        activated = start_daemon(wrapper=["sh", "-c", activate, "sh"], stderr=listener.fileno(),
                                 wait=False)
    activated.wait_for_log("serving on")
    assert f"serving on {passed}\n" in activated.log() and not activated.socket.exists()
    assert "--socket: socket does not apply" in activated.log()
    activated.socket = passed
    activated.wait_until_healthy().stop()
    assert passed.exists()


def test_it_runs_with_its_standard_descriptors_closed(start_daemon):
    daemon = start_daemon(wrapper=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"])
    assert [os.readlink(f"/proc/{daemon.pid}/fd/{fd}") for fd in range(3)] == ["/dev/null"] * 3


@pytest.mark.parametrize("kind", ["file", "link", "directory"])
def test_what_is_no_socket_is_left_alone(daemon, refusal, kind):
    precious, path = daemon.directory / "precious", daemon.directory / kind
    precious.write_text("kept")
    {"file": lambda: os.link(precious, path), "link": lambda: path.symlink_to(precious),
     "directory": path.mkdir}[kind]()
    inode = path.lstat().st_ino

    status, message = refusal(socket=path)
    assert status == 1 and str(path) in message
    assert path.lstat().st_ino == inode and precious.read_text() == "kept"


@pytest.mark.parametrize("flags, named", [
    (["--events", "cpu-clock,page-fualts"], "page-fualts"),
    (["--events", "syscalls:sys_enter_getpgdi"], "sys_enter_getpgdi"),
    (["--events", "page-faults,cpu-clock,page-faults"], "page_faults"),
    (["--colour"], "--colour"),
    (["--interval", "9ms"], "9ms"),
    (["--interval", "61min"], "61min"),
    (["--engine", "steam"], "steam"),
    (["--max-cgroups", "0"], "0"),
])
def test_wrong_usage_exits_2_and_names_the_mistake(refusal, flags, named):
    setting = flags[0].removeprefix("--").replace("-", "_")
    status, message = refusal(*flags, **{setting: None})
    assert status == 2 and named in message


def test_a_cgroup_root_that_is_no_cgroup_is_refused(refusal, tmp_path):
    status, message = refusal(cgroup_root=tmp_path)
    assert status in (1, 2) and str(tmp_path) in message


@pytest.mark.parametrize("choice", ["auto", "bpf", "ring", "native"])
def test_missing_privilege_exits_1_and_names_the_capability(refusal, choice):
    status, message = refusal(engine=choice, without=["perfmon", "bpf", "sys_admin"])
    assert status == 1 and "CAP_" in message


def test_a_tracepoint_without_tracefs_exits_1_and_says_how_to_mount_it(refusal):
    unmount = 'umount --all --lazy --types tracefs,debugfs; exec "$@"'
    status, message = refusal(wrapper=["unshare", "--mount", "sh", "-c", unmount, "sh"])
    assert status == 1 and "mount -t tracefs" in message


def test_no_countable_event_exits_1_and_names_the_event(refusal, engine):
    status, message = refusal(engine=engine, events=UNCOUNTABLE_EVENT)
    assert status == 1 and "uncountable" in message


def test_the_serving_process_has_no_privilege(count_tree):
    daemon = count_tree(user="nobody")
    nobody = pwd.getpwnam("nobody")
    for thread in threads_of(daemon.pid):
        status = process_status(thread)
        assert status["Uid"].split() == [str(nobody.pw_uid)] * 4
        assert "0" not in status["Gid"].split() + status["Groups"].split()
        assert [int(status[f"Cap{kind}"], 16) for kind in ("Inh", "Prm", "Eff", "Amb")] == [0] * 4
        assert status["NoNewPrivs"] == "1"


def test_the_privileged_helper_holds_no_socket_that_clients_reach(daemon):
    with daemon.stream() as stream:
        next(stream)
        sockets = {f"socket:[{line.split()[6]}]"
                   for line in Path("/proc/net/unix").read_text().splitlines()
                   if line.endswith(str(daemon.socket))}
        held = {pid: {os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir() if fd.exists()}
                for pid in (daemon.pid, daemon.helper_pid())}
    assert [bool(sockets & files) for files in held.values()] == [True, False]


def test_only_the_sockets_group_may_connect(start_daemon):
    daemon = start_daemon(socket_group="daemon", wrapper=["sh", "-c", 'umask 0; exec "$@"', "sh"])
    assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o660
    assert daemon.socket.group() == "daemon"

    def connects(groups):
        command = ["curl", "-qfsS", "--unix-socket", daemon.socket, "http://localhost/healthz"]
        return subprocess.run(command, user=STRANGER, group=STRANGER, extra_groups=groups,
                              env={}, timeout=PATIENCE_S).returncode == 0

    assert connects(["daemon"]) and not connects([])


def test_it_exits_1_when_its_helper_dies(count_tree):
    daemon = count_tree()
    os.kill(daemon.helper_pid(), signal.SIGKILL)
    assert daemon.wait_for_exit() == 1
    assert "helper" in daemon.log()
