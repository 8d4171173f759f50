# SPDX-License-Identifier: MIT
"""Containers and pods get their names from the runtimes' files, whatever state those are in."""

import contextlib
import ctypes
import fcntl
import functools
import json
import os
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest

from support.equation import row_of, rows_of
from support.host import CGPERFD, children_of, descriptors_of, process_status
from support.runtimes import (PODMAN_LIST, SECRET, TASKS, docker_config, id_of, pod_labels,
                              podman_entry)
from support.waiting import wait_for

NAMES = ("namespace", "pod", "container_name", "image")
NONE = (None,) * 4
UID = "9c0ffee0-aa01-4b02-8c03-d4e5f6a7b8c9"
POD_SLICE = ("kubepods.slice/kubepods-burstable.slice/"
             f"kubepods-burstable-pod{UID.replace('-', '_')}.slice")
DAC_READ_SEARCH = 1 << 2
MNT_DETACH = 2


@pytest.fixture
def start(start_daemon, tree, files):
    return lambda **options: start_daemon(**{"cgroup_root": tree, "names_root": files.root,
                                             **options})


def names_of(row):
    return tuple(row.get(name) for name in NAMES)


def expect(daemon, wanted, **filters):
    """Waits until each cgroup has just those names."""
    wanted = {cgroup.path: names for cgroup, names in wanted.items()}

    def found():
        return {row["cgroup"]: names_of(row) for row in daemon.snapshot(**filters)["cgroups"]
                if row["cgroup"] in wanted}

    with contextlib.suppress(TimeoutError):
        wait_for(lambda: found() == wanted, timeout=20)
    assert found() == wanted


def figures(daemon):
    return daemon.status()["names"]


def docker_cgroup(tree, name):
    return tree.make(f"system.slice/docker-{id_of(name)}.scope")


def plain(name):
    return None, None, name, "shop:1"


def run_docker(tree, files, name):
    files.docker(id_of(name), name)
    return {docker_cgroup(tree, name): plain(name)}


def add_containerd(tree, files):
    pod = {"sandbox_namespace": "shop", "sandbox_name": "checkout"}
    files.pod_logs("shop", "checkout", UID)
    files.containerd(id_of("pause"), container_type="sandbox", **pod)
    files.containerd(id_of("api"), container_type="container", container_name="api",
                     image_name="shop:1", **pod)
    files.container_log("shop", "checkout", "api", id_of("api"))
    files.containerd(id_of("k3s"), "run/k3s", container_name="side", image_name="side:2", **pod)
    return {
        tree.make(POD_SLICE): ("shop", "checkout", None, None),
        tree.make(f"{POD_SLICE}/cri-containerd-{id_of('pause')}.scope"):
            ("shop", "checkout", "POD", None),
        tree.make(f"{POD_SLICE}/cri-containerd-{id_of('api')}.scope/worker"):
            ("shop", "checkout", "api", "shop:1"),
        tree.make(f"{POD_SLICE}/cri-containerd-{id_of('k3s')}.scope"):
            ("shop", "checkout", "side", "side:2"),
    }


def add_static_pod(tree, files):
    """Under a runtime whose files are not known, with one name too long for a link."""
    uid, pod = id_of("static")[:32], "etcd-" + "n" * 120
    files.pod_logs("kube-system", pod, uid)
    files.container_log("kube-system", pod, "etcd-main", id_of("etcd"))
    files.container_log("kube-system", pod, "c" * 63, id_of("cut"))
    return {
        tree.make(f"kubepods/pod{uid}"): ("kube-system", pod, None, None),
        tree.make(f"kubepods/pod{uid}/{id_of('etcd')}"): ("kube-system", pod, "etcd-main", None),
        tree.make(f"kubepods/pod{uid}/{id_of('cut')}"): ("kube-system", pod, None, None),
    }


def add_crio(tree, files):
    """With no log directory, the pod is named by its containers."""
    uid = UID.replace("9c", "11")
    pod = tree.make(f"kubepods/besteffort/pod{uid}")
    files.crio(id_of("infra"), "sandbox", "pause:3", pod_labels("db", "pg-0", uid, "POD"))
    files.crio(id_of("pg"), "container", "pg:16", pod_labels("db", "pg-0", uid, "postgres"))
    return {
        pod: ("db", "pg-0", None, None),
        pod.make(f"crio-conmon-{id_of('pg')}"): ("db", "pg-0", None, None),
        pod.make(f"crio-{id_of('infra')}"): ("db", "pg-0", "POD", "pause:3"),
        pod.make(f"crio-{id_of('pg')}"): ("db", "pg-0", "postgres", "pg:16"),
    }


def add_docker(tree, files):
    uid = UID.replace("9c", "22")
    files.docker(id_of("k8s"), "k8s_web_front_ci_0", "web:3", pod_labels("ci", "front", uid, "web"))
    files.write(f"var/lib/docker/1000.1000/containers/{id_of('remap')}/config.v2.json",
                docker_config("remap"))
    files.write(f"var/snap/docker/common/var-lib-docker/containers/{id_of('snap')}/config.v2.json",
                docker_config("snap"))
    return {
        **run_docker(tree, files, "cache"),
        docker_cgroup(tree, "remap"): plain("remap"),
        docker_cgroup(tree, "snap"): plain("snap"),
        tree.make(f"kubepods/pod{uid}/{id_of('k8s')}"): ("ci", "front", "web", "web:3"),
    }


def add_podman(tree, files):
    files.write(PODMAN_LIST, [podman_entry(id_of("wiki"), "wiki"),
                              podman_entry(id_of("theirs"), "k8s_x", **{"pod-id": id_of("infra")})])
    files.write("var/lib/containers/storage/vfs-containers/volatile-containers.json",
                [podman_entry(id_of("once"), "once")])
    files.write("run/containers/storage/vfs-containers/volatile-containers.json",
                [podman_entry(id_of("transient"), "transient")])
    return {tree.make(f"machine.slice/libpod-{id_of(name)}.scope/container"):
            NONE if name == "theirs" else plain(name)
            for name in ("wiki", "once", "transient", "theirs")}


def add_every_runtime(tree, files):
    return {cgroup: names
            for add in (add_containerd, add_static_pod, add_crio, add_docker, add_podman)
            for cgroup, names in add(tree, files).items()}


def test_every_runtime_names_its_cgroups_for_good_and_gives_no_secret_away(start, tree, files,
                                                                           engine):
    daemon = start(engine=engine)
    wanted = add_every_runtime(tree, files)
    expect(daemon, {**wanted, tree / "kubepods": NONE})
    assert 'container_name="postgres"' in daemon.read("/metrics").decode()

    shutil.rmtree(files.root)
    for child in filter(Path.is_dir, list(tree.directory.iterdir())):
        (tree / child.name).remove()
    wait_for(lambda: len(daemon.snapshot()["cgroups"]) == 1, "the rows to leave")
    expect(daemon, wanted, since=0)
    for route in ("/v1/history?since=0", "/metrics", "/v1/status"):
        assert SECRET.encode() not in daemon.read(route)
    assert SECRET not in daemon.log()


def test_only_the_reader_may_read_and_no_lasting_process_holds_a_secret(start, tree, files):
    daemon = start()
    expect(daemon, run_docker(tree, files, "api"))
    (reader,) = children_of(daemon.helper_pid())
    status = process_status(reader)
    assert (int(status["CapPrm"], 16), status["NoNewPrivs"]) == (DAC_READ_SEARCH, "1")
    assert "0" not in status["Uid"].split()
    wait_for(lambda: not children_of(reader) and descriptors_of(reader) == 4, "the sweep to end")
    for pid in (daemon.pid, daemon.helper_pid(), reader):
        assert not any(SECRET.encode() in area for area in heaps_of(pid))
    daemon.stop()
    wait_for(lambda: not Path(f"/proc/{reader}/fd/0").exists(), "the reader to end")


def heaps_of(pid):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            if line.endswith(("[heap]", "[stack]")):
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                yield os.pread(memory.fileno(), end - start, start)


@pytest.mark.parametrize("interval", [None, "1h"])
def test_a_container_that_lives_for_two_seconds_is_named(start, tree, files, interval):
    """A tick cannot come within its life at the long interval, and now=1 stands for the next."""
    daemon = start(interval=interval, wait=False)
    daemon.wait_for_log("counting with")
    wanted = {**run_docker(tree, files, "brief"), **add_podman(tree, files)}
    time.sleep(2)
    for directory in ("var", "run"):
        shutil.rmtree(files.root / directory)
    for cgroup in wanted:
        cgroup.remove()
    sweeps = figures(daemon)["sweeps"]
    wait_for(lambda: figures(daemon)["sweeps"] > sweeps, "the reader to see that the files went")
    expect(daemon, wanted, **({"now": 1} if interval else {"since": 0}))


def test_late_half_written_and_changed_files_are_read_again(start, tree, files):
    daemon = start()
    late, half = docker_cgroup(tree, "late"), docker_cgroup(tree, "half")
    text = json.dumps(docker_config("half"))
    files.docker_path(id_of("half")).write_text(text[:-20])
    wait_for(lambda: figures(daemon)["bad_files"] and figures(daemon)["sweeps"] > 3, "some tries")
    early = daemon.settle()
    assert names_of(row_of(early, late)) == names_of(row_of(early, half)) == NONE
    assert figures(daemon)["waiting"] == 2

    files.docker(id_of("late"), "late")
    files.docker_path(id_of("half")).write_text(text)
    expect(daemon, {late: plain("late"), half: plain("half")})
    (then,) = (snapshot for snapshot in daemon.history() if snapshot["seq"] == early["seq"])
    assert names_of(row_of(then, late)) == plain("late")
    assert (figures(daemon)["lookups"], figures(daemon)["waiting"]) == (2, 0)

    late.remove()
    files.docker(id_of("late"), "renamed")
    expect(daemon, {docker_cgroup(tree, "late"): plain("renamed")})


def spoil(files, outside):
    """Makes a file of each bad kind, and returns the names of their containers."""
    def good(name):
        return json.dumps(docker_config(name))

    def path(name):
        return files.docker_path(id_of(name))

    (outside / "config.v2.json").write_text(good("outside"))
    path("link").symlink_to(outside / "config.v2.json")
    path("linked-directory").parent.rmdir()
    (files.root / "var/lib/docker/containers" / id_of("linked-directory")).symlink_to(outside)
    (outside / id_of("linked-namespace")).mkdir()
    files.containerd(id_of("linked-namespace"), container_name="outside").rename(
        outside / id_of("linked-namespace") / "config.json")
    files.path(f"run/{TASKS}/linked").symlink_to(outside)
    path("empty").touch()
    os.mkfifo(path("fifo"))
    os.mknod(path("device"), stat.S_IFCHR | 0o600, os.stat("/dev/zero").st_rdev)
    path("directory").mkdir()
    path("huge").write_text(good("huge") + " " * (4 << 20))
    path("deep").write_text('{"Name": "/deep", "x": ' + "[" * 10**5 + "]" * 10**5 + "}")
    path("wide").write_text('{"Name": "/wide", "x": [' + "{}," * 10**6 + "{}]}")
    path("binary").write_bytes(b'{"Name": "/\xff' + SECRET.encode())
    path("types").write_text('{"Name": 7, "Config": {"Image": [], "Labels": "x"}}')
    path("long").write_text(json.dumps({"Name": "n" * 513}))
    path("nul").write_text(json.dumps({"Name": "a\0b"}))
    return ["link", "linked-directory", "linked-namespace", "empty", "fifo", "device", "directory",
            "huge", "deep", "wide", "binary", "types", "long", "nul"]


def test_a_hostile_file_costs_its_own_name_and_nothing_else(start, tree, files, tmp_path):
    wanted = {docker_cgroup(tree, name): NONE for name in spoil(files, tmp_path)}
    files.docker(id_of("odd"), '\x1b[2J"\n%', "caf\u00e9")
    wanted[docker_cgroup(tree, "odd")] = (None, None, '%1B[2J"%0A%25', "caf\u00e9")
    leased = files.docker(id_of("leased"), "leased")
    previous = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with leased.open("r+") as lease:
        fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        daemon = start()
        wait_for(lambda: figures(daemon)["sweeps"] > 1, "all files to be tried")
        expect(daemon, {**wanted, **run_docker(tree, files, "good")})
    signal.signal(signal.SIGIO, previous)
    expect(daemon, {**wanted, docker_cgroup(tree, "leased"): plain("leased")})
    assert figures(daemon)["restarts"] == 0 and figures(daemon)["bad_files"] >= 10
    assert SECRET not in daemon.log()


@contextlib.contextmanager
def hung_mount(directory):
    """A FUSE file system whose server never answers."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/dev/fuse", "r+b", buffering=0) as device:
        options = f"fd={device.fileno()},rootmode=40000,user_id=0,group_id=0,allow_other"
        if libc.mount(b"hung", bytes(directory), b"fuse", 0, options.encode()) < 0:
            raise OSError(ctypes.get_errno(), "cannot mount FUSE")
        try:
            yield
        finally:
            libc.umount2(bytes(directory), MNT_DETACH)


@pytest.fixture
def stuck(start, tree, files):
    """A daemon whose reader has read containerd's file, and will be stuck on Docker's for long."""
    with contextlib.ExitStack() as mounts:
        for number in range(20):
            mounts.enter_context(hung_mount(files.docker_path(id_of(f"hung-{number}")).parent))
        files.containerd(id_of("api"), container_name="api")
        daemon = start()
        expect(daemon, {tree.make(id_of("api")): (None, None, "api", None)})
        yield daemon


def test_hung_files_hold_up_no_tick_reload_or_stop(stuck):
    stuck.settle()
    assert stuck.reload("history = 5min")
    assert figures(stuck)["sweeps"] == 0
    stuck.stop()


def test_the_parser_has_no_capability_and_only_its_socket(stuck):
    def look():
        """Both processes are replaced every few seconds."""
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for reader in children_of(stuck.helper_pid()):
                for parser in children_of(reader):
                    status = process_status(parser)
                    return (status["Name"], int(status["CapPrm"], 16), descriptors_of(parser),
                            "0" in status["Uid"].split())

    wait_for(lambda: look() == ("cgperfd-parse", 0, 4, False), "such a parser", timeout=20)


def test_a_hung_file_costs_no_other_name(start, tree, files):
    with hung_mount(files.docker_path(id_of("hung")).parent):
        wanted = {docker_cgroup(tree, "hung"): NONE, **add_podman(tree, files),
                  **run_docker(tree, files, "good")}
        daemon = start()
        expect(daemon, wanted)
        assert figures(daemon)["restarts"] == 1


def test_a_reader_that_is_killed_is_replaced(start, tree, files):
    daemon = start()
    before = run_docker(tree, files, "before")
    expect(daemon, before)
    os.kill(*children_of(daemon.helper_pid()), signal.SIGKILL)
    expect(daemon, {**before, **run_docker(tree, files, "after")})


def rootless_cgroup(tree, uid, name):
    return tree.make(f"user.slice/user-{uid}.slice/user@{uid}.service/user.slice/"
                     f"libpod-{id_of(name)}.scope")


def test_a_users_files_name_only_that_users_containers(start, tree, files):
    cgroup = functools.partial(rootless_cgroup, tree)

    def write_list(uid, *names):
        return files.rootless_podman(uid, [podman_entry(id_of(name), f"{name}-{uid}")
                                           for name in names])

    write_list(1001, "own", "roots", "unknown", "neighbours")
    os.chown(write_list(1002, "not-theirs"), 0, 0)
    files.write(f"{files.log_in(1003, 'docker')}/containers/{id_of('whale')}/config.v2.json",
                docker_config("whale"), 1003)
    wanted = {cgroup(1001, "own"): plain("own-1001"), cgroup(1002, "neighbours"): NONE,
              cgroup(1002, "not-theirs"): NONE, cgroup(1003, "whale"): plain("whale"),
              docker_cgroup(tree, "unknown"): NONE, cgroup(1001, "roots"): plain("roots"),
              **run_docker(tree, files, "roots")}
    expect(start(), wanted)


def test_a_user_with_many_large_files_holds_up_no_other_name(start, tree, files):
    home = f"{files.log_in(1001, 'docker')}/containers"
    large = files.write("large", list(range(400_000)), 1001)
    for number in range(2000):
        os.link(large, files.path(f"{home}/{id_of(str(number))}/config.v2.json"))
    daemon = start()
    expect(daemon, run_docker(tree, files, "first"))
    expect(daemon, run_docker(tree, files, "second"))
    # They are not refused, but read a few at a time.
    wait_for(lambda: figures(daemon)["files"] > 4, "the user's turns")
    assert figures(daemon)["files"] < 2000 and figures(daemon)["bad_files"] == 0


def test_a_user_with_many_containers_leaves_room_for_another(start, tree, files):
    files.rootless_podman(1001, [{"id": id_of(str(number)), "names": ["x"]}
                                 for number in range(33_000)])
    daemon = start()
    expect(daemon, {rootless_cgroup(tree, 1001, "4095"): (None, None, "x", None),
                    rootless_cgroup(tree, 1001, "4096"): NONE})
    files.rootless_podman(1002, [podman_entry(id_of("wiki"), "wiki")])
    expect(daemon, {rootless_cgroup(tree, 1002, "wiki"): plain("wiki")})


def test_one_list_of_1000_containers_is_read_once(start, tree, files):
    names = [f"c{number}" for number in range(1000)]
    files.write(PODMAN_LIST, [podman_entry(id_of(name), name) for name in names])
    wanted = {tree.make(f"libpod-{id_of(name)}"): plain(name) for name in names}
    daemon = start()
    expect(daemon, wanted)
    docker_cgroup(tree, "cause-of-sweeps")
    wait_for(lambda: figures(daemon)["sweeps"] >= 4, "more sweeps")
    # A file that is only just written is read once more.
    assert figures(daemon)["files"] <= 2


def test_without_containers_or_with_names_off_nothing_is_read(start, tree, files):
    idle = start()
    tree.make(f"system.slice/run-r{id_of('unit')[:32]}.service")
    idle.settle()
    assert not children_of(idle.helper_pid()) and figures(idle)["sweeps"] == 0

    off = start(names_root=None, config="names_root = off")
    expect(idle, run_docker(tree, files, "api"))
    assert rows_of(off.settle(), docker_cgroup(tree, "api"))
    assert not children_of(off.helper_pid()) and "names" not in off.status()


def test_a_rule_that_comes_with_a_reload_leads_to_names(start, tree, files):
    files.docker(id_of("api"), "api")
    cgroup = tree.make(f"mine-{id_of('api')}")
    daemon = start()
    assert daemon.reload("[labels]\nmine = mine-{container_id:id}")
    expect(daemon, {cgroup: plain("api")})


def test_the_doctor_says_which_sources_it_found(tree, files):
    def finding(root):
        done = subprocess.run([CGPERFD, "--doctor", "--json", "--config", "/dev/null",
                               "--names-root", root], capture_output=True)
        (found,) = (finding for finding in json.loads(done.stdout)["findings"]
                    if finding["check"] == "names")
        return found["status"], found["message"]

    assert finding(files.root) == ("ok", f"no container runtime has files below {files.root}")
    assert finding(files.root / "typo")[0] == "fail"
    add_podman(tree, files)
    files.path(f"run/containers/storage/overlay-containers/{id_of('wiki')}/userdata/pidfile")
    assert finding(files.root) == ("ok", f"found Podman below {files.root}")
    add_every_runtime(tree, files)
    assert finding(files.root) == (
        "ok", f"found kubelet, containerd, k3s, CRI-O, Docker, Podman below {files.root}")
