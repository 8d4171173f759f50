# SPDX-License-Identifier: MIT
"""The daemon in a container's namespaces: it sees all, or says what it cannot see."""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from support.daemon import ctl
from support.host import cgroup_mount, children_of, process_status
from support.kubernetes import daemon_set
from support.runtimes import RuntimeFiles
from support.waiting import wait_for
from support.workloads import Background

PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")
JOIN = 'echo $$ > "$0/cgroup.procs" && exec "$@"'


@pytest.fixture
def in_pid_namespace(start_daemon):
    @contextlib.contextmanager
    def start(*wrapper):
        daemon = start_daemon(events="cpu-clock", wrapper=["unshare", "--pid", "--fork", *wrapper])
        (inside,) = children_of(daemon.pid)
        try:
            yield daemon
        finally:
            os.kill(inside, signal.SIGTERM)  # unshare passes no signal on
            daemon.wait_for_exit()

    return start


def test_ps_of_processes_that_a_pid_namespace_hides_fails_with_the_cure(in_pid_namespace, scratch):
    own, others = scratch.make("own"), scratch.make("others")
    with in_pid_namespace("--mount-proc", "sh", "-c", JOIN, own) as daemon, \
            Background("processes", others, 6):
        for arguments in ([others.path], [scratch.path], [others.path, "--duration", "10ms"]):
            done = daemon.ctl("ps", *arguments, check=False)
            assert (done.returncode, done.stdout) == (1, "")
            assert "pid namespace" in done.stderr and "--pid=host" in done.stderr
        listed = daemon.get("/v1/processes", cgroup=own.path)["processes"]
        assert [row["comm"] for row in listed] == ["cgperfd", "cgperfd-helper"]


def test_its_own_pids_are_not_looked_up_in_the_proc_of_the_host(in_pid_namespace, scratch):
    with in_pid_namespace("sh", "-c", JOIN, scratch) as daemon:
        refusal = daemon.request("/v1/processes", cgroup=scratch.path)
    assert refusal.status == 501 and "--pid=host" in refusal.json()["error"]


@pytest.fixture
def with_mounts(scratch, start_daemon, tmp_path):
    """Runs shell commands first, with the whole tree at $whole and two empty directories."""
    def start(script, **settings):
        for name in ("first", "second"):
            (tmp_path / name).mkdir(exist_ok=True)
        names = {"whole": cgroup_mount(), "part": scratch, "first": tmp_path / "first",
                 "second": tmp_path / "second"}
        return start_daemon(events="cpu-clock", env={k: str(v) for k, v in names.items()},
                            wrapper=["unshare", "--mount", "sh", "-ec", script, "sh"], **settings)

    return start


def confinement(daemon):
    return [text for text in daemon.status()["warnings"] if "--cgroupns=host" in text]


def in_cgroup_namespace(script):
    return f"""echo $$ > $part/cgroup.procs; exec unshare --cgroup sh -ec '{script}' sh "$@" """


PRIVATE_TREE = 'umount $whole; mount -t cgroup2 none $whole; exec "$@"'


@pytest.mark.parametrize("script", [
    in_cgroup_namespace(PRIVATE_TREE),
    'mount --bind $part $first; umount $whole; exec "$@"',
], ids=["namespace", "mount"])
def test_a_part_of_the_tree_that_nobody_chose_is_warned_of(with_mounts, scratch, script):
    daemon = with_mounts(script)
    assert daemon.settle()["cgroups"][0]["id"] == scratch.id
    assert len(confinement(daemon)) == 1 and "--cgroupns=host" in daemon.log()


def test_a_part_that_was_chosen_is_not(scratch, start_daemon):
    assert not confinement(start_daemon(events="cpu-clock", cgroup_root=scratch))


@pytest.mark.parametrize("script", [
    'mount --bind $part $first; mount --bind $whole $second; umount $whole; exec "$@"',
    'mount --bind $whole $first; mount --bind $part $second; umount $whole; exec "$@"',
    'mount --bind $whole $first; mount --bind $part /sys/fs/cgroup; exec "$@"',
    in_cgroup_namespace(f"mount --bind $whole $first; {PRIVATE_TREE}"),
], ids=["part-first", "part-last", "part-in-the-usual-place", "namespace"])
def test_the_whole_tree_is_taken_wherever_it_is_mounted(with_mounts, script):
    daemon = with_mounts(script)
    assert daemon.settle(depth=0)["cgroups"][0]["id"] == "1"
    assert not confinement(daemon)


def test_of_two_parts_the_larger_is_taken(with_mounts, scratch):
    scratch.make("inner")
    daemon = with_mounts("mount --bind $part/inner $first; mount --bind $part $second; "
                         'umount $whole; exec "$@"')
    assert daemon.settle()["cgroups"][0]["id"] == scratch.id


def test_the_daemon_sets_capabilities_are_enough(start_daemon, tree, archive, tmp_path):
    (container,) = daemon_set()["spec"]["template"]["spec"]["containers"]
    assert container["image"] == "localhost/cgperf:" + ctl("--version").stdout.split()[1]
    # With SYS_ADMIN, which some nodes demand, PERFMON and BPF would do nothing.
    needed = set(container["securityContext"]["capabilities"]["add"]) - {"SYS_ADMIN"}
    spare = {"SYS_ADMIN"} if int(PARANOID.read_text()) > 2 else set()
    uid = "11111111-2222-4333-8444-555555555555"
    pod = tree.make(f"kubepods/pod{uid}")
    RuntimeFiles(tmp_path).pod_logs("shop", "checkout", uid)
    (tmp_path / "var/log/pods").chmod(0o750)

    kept = "".join(f",+{name.lower()}" for name in needed | spare)
    for _ in "first", "with the archive of the first":
        daemon = start_daemon(wrapper=["setpriv", "--no-new-privs", f"--bounding-set=-all{kept}"],
                              cgroup_root=tree, archive=archive, names_root=tmp_path, engine="bpf",
                              events="cpu-clock,cpu-wait", hostname="node-7" + "." * 100)
        wait_for(lambda: daemon.row(pod).get("pod") == "checkout", "the pod's name")
        assert (daemon.status()["warnings"], daemon.status()["host"]) == ([], "node-7" + "." * 58)
        assert process_status(daemon.pid)["Uid"].split()[0] != "0"
        daemon.stop()
