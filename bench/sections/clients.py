# SPDX-License-Identifier: MIT
"""What readers of the daemon cost, and how long they wait."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

from harness.contenders import WORKER_CPU, Watcher, cgperf, make_groups
from harness.release_build import release_programs
from harness.report import Target, print_table, print_targets, ratio
from harness.rounds import Figures, Options, interleave
from support import unix_http
from support.cgroups import scratch_cgroup
from support.daemon import Daemon
from support.host import CGPERFCTL, CGPERFD
from support.tarball import RELEASE
from support.workloads import Background

INTERVALS = 3

# Below a container, every row has a long path, labels and a short name, as on a Kubernetes node.
CONTAINER = ("kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod1f0c93aa_5be2_4c1d_"
             f"9e07_3d5a8c41b6f2.slice/cri-containerd-{'c5bcd38f' * 8}.scope")
RELEASE_EVENTS = ("{cycles,instructions},cache-misses,branch-misses,cpu-clock,context-switches,"
                  "cgroup-switches,page-faults")
OLD, SAME, DEFAULTS = f"{RELEASE}, its defaults", "today, the same events", "today, its defaults"
KEPT_INTERVALS = 20


def stream(options: Options) -> None:
    """How often an interval of 1,000 cgroups is encoded for 100 subscribers."""
    with scratch_cgroup() as scratch, contextlib.ExitStack() as stack:
        make_groups(scratch, options.size(1000))
        daemon, _ = stack.enter_context(cgperf())
        subscribers = [stack.enter_context(unix_http.opened(daemon.socket, "/v1/stream"))
                       for _ in range(options.size(100))]

        def read_up_to(seq: int) -> None:
            for subscriber in subscribers:
                while f'"seq":{seq},'.encode() not in subscriber.readline()[:200]:
                    if subscriber.isclosed():
                        sys.exit("bench: a stream ended")

        first = daemon.status()["seq"] + 1
        read_up_to(first)
        before = daemon.status()
        # All keep up. An interval is encoded again for those who fall behind.
        for seq in range(first + 1, first + 1 + INTERVALS):
            read_up_to(seq)
        after = daemon.status()

    cpu_ms = (after["daemon"]["cpu_ns"] - before["daemon"]["cpu_ns"]) / INTERVALS / 1e6
    encodings = (after["server"]["encodings"] - before["server"]["encodings"]) / INTERVALS
    print_table(["Subscribers", "CPU ms for each interval"], [[len(subscribers), cpu_ms]])
    print_targets(Target("encodings for each interval", encodings, 1))


def ps(options: Options) -> None:
    """Milliseconds to list the processes of a cgroup."""
    def measure(kind: str) -> Figures:
        start = time.monotonic()
        body = daemon.read("/v1/processes", cgroup=scratch / kind)
        replied = time.monotonic()
        daemon.ctl("ps", (scratch / kind).path)
        figures = {"route": (replied - start) * 1000, "ctl": (time.monotonic() - replied) * 1000}
        if sum(row["threads"] for row in unix_http.parse_json(body)["processes"]) != counts[kind]:
            sys.exit(f"bench: the list of {kind} is wrong")
        return figures

    counts = {"threads": options.size(5000), "processes": options.size(2000)}
    with scratch_cgroup() as scratch, contextlib.ExitStack() as stack:
        for kind, count in counts.items():
            stack.enter_context(Background(kind, scratch.make(kind), count))
        daemon, _ = stack.enter_context(cgperf())
        daemon.wait_until_healthy()
        results = interleave(options, list(counts), measure, rounds=21, budget_s=10)

    print_table(["In the cgroup", "/v1/processes", "cgperfctl ps"],
                ([f"{counts[kind]:,} {kind}", found["route"], found["ctl"]]
                 for kind, found in results.items()))
    print_targets(Target("/v1/processes, threads", results["threads"]["route"].median, 10))


@contextlib.contextmanager
def beside_release(count: int, *names: str) -> Iterator[tuple[dict[str, Daemon], Background]]:
    """Daemons that count the same cgroups, in each of which a task wakes once a second."""
    variants = {OLD: (release_programs() / "cgperfd", None), SAME: (CGPERFD, RELEASE_EVENTS),
                DEFAULTS: (CGPERFD, None)}
    with scratch_cgroup() as scratch, contextlib.ExitStack() as stack:
        waking = stack.enter_context(Background("wake", scratch.make(CONTAINER), count, 1000))
        yield {name: stack.enter_context(cgperf(program=program, events=events,
                                                cgroup_root=scratch))[0].wait_until_healthy()
               for name, (program, events) in variants.items() if name in names}, waking


def client_of(name: str, daemon: Daemon) -> list[str]:
    program = release_programs() / "cgperfctl" if name == OLD else CGPERFCTL
    return ["taskset", "--cpu-list", str(WORKER_CPU), str(program), "--socket", str(daemon.socket)]


def watch(options: Options) -> None:
    """The share of a CPU that `watch --json` takes with 10,000 busy cgroups, beside the release."""
    def measure(name: str) -> Figures:
        with subprocess.Popen([*client_of(name, daemons[name]), "watch", "--json"],
                              stdout=subprocess.PIPE) as process:
            assert process.stdout
            client = Watcher([process.pid])
            process.stdout.readline()
            before_ns = client.cpu_ns()
            rows = [process.stdout.readline().count(b'"cgroup":') for _ in range(INTERVALS)]
            figures = {"cpu": (client.cpu_ns() - before_ns) / INTERVALS / 1e7}
            peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            process.terminate()
        if min(rows) < count:
            sys.exit(f"bench: watch of {name} lacks rows")
        return figures | {"peak": int(peak) / 1024}

    count = options.size(10_000)
    with beside_release(count, OLD, DEFAULTS) as (daemons, _):
        results = interleave(options, list(daemons), measure, rounds=3, budget_s=40)

    print_table(["Client and daemon", "% of a CPU, client", "Peak MiB"],
                ([name, found["cpu"], found["peak"]] for name, found in results.items()))
    print_targets(Target("% of a CPU, defaults", results[DEFAULTS]["cpu"].median, 10))


def csv(options: Options) -> None:
    """Seconds for `history --csv` of 20 intervals of 10,000 busy cgroups, beside the release."""
    def measure(name: str) -> Figures:
        command = [*client_of(name, daemons[name]), "history", "--csv", "--since",
                   str(starts[name]), "-n", str(KEPT_INTERVALS)]
        with tempfile.TemporaryFile() as sheet:
            start, before = time.monotonic(), os.times()
            subprocess.run(command, stdout=sheet, check=True)
            wall_s, after = time.monotonic() - start, os.times()
            sheet.seek(0)
            if sum(b"/group-" in line for line in sheet) != KEPT_INTERVALS * count:
                sys.exit(f"bench: the history of {name} lacks rows")
            return {"wall": wall_s, "cpu": sum(after[2:4]) - sum(before[2:4]),
                    "size": sheet.tell() / 1e6}

    count = options.size(10_000)
    with beside_release(count, OLD, SAME, DEFAULTS) as (daemons, waking):
        starts = {name: daemon.status()["seq"] for name, daemon in daemons.items()}
        for name, daemon in daemons.items():
            while daemon.status()["seq"] < starts[name] + KEPT_INTERVALS:
                time.sleep(0.2)
        waking.finish()
        results = interleave(options, list(daemons), measure, rounds=7, budget_s=20)

    speeds = {name: ratio(results[OLD]["wall"], found["wall"]) for name, found in results.items()}
    print_table(["Client and daemon", "Wall s", "CPU s, client", "MB", "Times as fast"],
                ([name, found["wall"], found["cpu"], found["size"], speeds[name]]
                 for name, found in results.items()))
    print_targets(Target("wall time / the release's, the same events", 1 / speeds[SAME], 0.1))
