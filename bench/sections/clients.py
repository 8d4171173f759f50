# SPDX-License-Identifier: MIT
"""What readers of the daemon cost, and how long they wait."""

import contextlib
import sys
import time

from harness.contenders import cgperf, make_groups
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, interleave
from support import unix_http
from support.cgroups import scratch_cgroup
from support.workloads import Background

INTERVALS = 3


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


def run(options: Options) -> None:
    """Milliseconds that `cgperfctl run` takes before its command starts and after it ends."""
    def measure(_: None) -> Figures:
        start_ns = time.time_ns()
        ran_ns = int(daemon.ctl("run", "--", "date", "+%s%N").stdout)
        return {"before": (ran_ns - start_ns) / 1e6, "after": (time.time_ns() - ran_ns) / 1e6}

    with cgperf() as (daemon, _):
        daemon.wait_until_healthy()
        found = interleave(options, [None], measure, rounds=21, budget_s=10)[None]

    print_table(["Before", "After"], [[found["before"], found["after"]]])
    print_targets(Target("after, in the slowest round", max(found["after"]), 100))
