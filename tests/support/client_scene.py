# SPDX-License-Identifier: MIT
"""A host with pods, a container and services, and two spans of known counts in its history."""

import contextlib
import csv
import json
import tempfile
import time
from types import SimpleNamespace

from .cgroups import scratch_cgroup
from .daemon import Daemon
from .terminal import UTF8, Terminal
from .waiting import wait_for
from .workloads import CALLS_EVENT, Background, workload

PODS = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod"
CHECKOUT, *IDLE_PODS = (f"{PODS}{digit * 8}_2222_3333_4444_555555555555.slice" for digit in "9123")
API, SANDBOX = (f"{CHECKOUT}/cri-containerd-{letter * 64}.scope" for letter in "ab")
WEB = f"/system.slice/docker-{'c' * 64}.scope"
GETTY = "/system.slice/system-getty.slice/getty@tty1.service"
OLD, NEW, FLAKY, NEST = (f"/system.slice/{name}.service" for name in "old new flaky nest".split())
LIVES, CALLS_OF_A_LIFE = 3, 400
GAP_S = 1.5

BEFORE = {API: 1000, WEB: 500, OLD: 300}
AFTER = {API: 9000, SANDBOX: 5, WEB: 500, NEW: 700, GETTY: 50, NEST: 30, f"{NEST}/worker": 600}

# Rules stand in for the runtimes' files, which the client never sees.
CONFIG = """[labels]
checkout = *-pod9*.slice namespace=shop pod=checkout
idle = *-pod{pod:1|2|3}*.slice namespace=lab
api = cri-containerd-a*.scope container_name=api
sandbox = cri-containerd-b*.scope container_name=POD
web = docker-c*.scope container_name=web
"""


@contextlib.contextmanager
def span(daemon):
    """Gives a list, which afterwards has the flags that choose the intervals of the block."""
    flags = ["--since", daemon.settle()["seq"]]
    yield flags
    flags += ["--at", f"{daemon.settle()['time']:.3f}"]


def call(tree, calls):
    for path, count in calls.items():
        workload("calls", tree.make(path[1:]), count)


@contextlib.contextmanager
def staged():
    with scratch_cgroup() as scratch, Daemon(cgroup_root=scratch, engine="bpf", config=CONFIG,
                                             events=f"{CALLS_EVENT},cpu-clock") as daemon:
        tree = scratch.as_root()
        for pod in IDLE_PODS:
            tree.make(f"{pod[1:]}/{'d' * 64}")
        with span(daemon.wait_until_healthy()) as before:
            call(tree, BEFORE)
        (tree / OLD[1:]).remove()
        daemon.settle()
        with span(daemon) as after:
            call(tree, AFTER)
            for _ in range(LIVES):
                call(tree, {FLAKY: CALLS_OF_A_LIFE})
                (tree / FLAKY[1:]).remove()
        yield SimpleNamespace(daemon=daemon, tree=tree, before=before, after=after)


@contextlib.contextmanager
def restarted():
    """
    A daemon whose archive also has an earlier run, with fewer events, and a gap after that. OLD
    lived in the first run, and NEW in the second.
    """
    with scratch_cgroup() as scratch, tempfile.TemporaryDirectory(prefix="cgperf-") as archive:
        tree = scratch.as_root()
        settings = {"cgroup_root": scratch, "engine": "bpf", "archive": archive,
                    "config": f"{CONFIG}team = new.service team==1+1 name=mine\n"}
        with Daemon(events=f"{CALLS_EVENT},cpu-clock,cpu-wait", **settings) as first:
            start = first.wait_until_healthy().settle()["time"]
            call(tree, {OLD: 300, WEB: 500})
            with Background("spin", tree / OLD[1:], 5) as spinner:
                spinner.finish()
            (tree / OLD[1:]).remove()
            middle = first.settle()["time"]
            first.settle()
        stopped = time.time()
        wait_for(lambda: time.time() > stopped + GAP_S, "a gap")
        with Daemon(events=f"page-faults,{CALLS_EVENT},cpu-clock,cpu-wait", **settings) as daemon:
            resumed = daemon.wait_until_healthy().settle()["time"]
            call(tree, {NEW: 40, WEB: 700})
            end = daemon.settle()["time"]
            text = daemon.ctl("history", "--json", "--to", stopped).stdout
            yield SimpleNamespace(daemon=daemon, archive=archive, start=start, middle=middle,
                                  resumed=resumed, end=end, pid=spinner.pid,
                                  first_run=[json.loads(line) for line in text.splitlines()])


def _words(text):
    return [words for words in map(str.split, text.splitlines()[1:])
            if words and words[0] not in ("system", "idle", "unattributed", "!")]


def table(daemon, *arguments):
    """The words of each line, from the heading on, without the system's rows."""
    return _words(daemon.ctl(*arguments, env=UTF8).stdout)


def table_on_terminal(daemon, *arguments):
    """The same on a terminal that has room for all."""
    with Terminal("--socket", daemon.socket, *arguments, size=(400, 60)) as terminal:
        assert terminal.ended() == (0, "")
        return _words(terminal.screen().partition("exit status")[0])


def sheet(daemon, *arguments):
    return list(csv.DictReader(daemon.ctl(*arguments, "--csv").stdout.splitlines()))


def answer(daemon, *arguments):
    return json.loads(daemon.ctl(*arguments, "--json").stdout)
