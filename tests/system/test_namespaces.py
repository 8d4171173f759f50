# SPDX-License-Identifier: MIT
"""The daemon in a container's namespaces: it sees all, or says what it cannot see."""

import contextlib
import os
import signal

import pytest

from support.host import cgroup_mount, children_of
from support.workloads import Background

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
