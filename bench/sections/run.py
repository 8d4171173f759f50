# SPDX-License-Identifier: MIT
"""What it costs to count one command."""

import os
import subprocess
import time

from harness.contenders import cgperf
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, interleave
from support.host import CGPERFCTL

EVENTS = "cpu-clock,page-faults"
PERF, RUNNING, PRIVATE = "perf stat", "run, with a daemon", "run, with a private daemon"


def time_command(command: list[str], socket: str) -> Figures:
    start_ns = time.time_ns()
    with subprocess.Popen([*command, "-e", EVENTS, "--", "date", "+%s%N"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE,
                          env={**os.environ, "CGPERF_SOCKET": socket}) as process:
        assert process.stdout and process.stderr
        report = process.stderr.readline()
        reported_ns = time.time_ns()
        ran_ns = int(process.stdout.readline())
        report += process.stderr.read()
    ended_ns = time.time_ns()
    if process.returncode or b"page-faults" not in report:
        raise SystemExit(f"bench: {command[0]} failed: {report.decode()}")
    return {"start": (ran_ns - start_ns) / 1e6, "report": (reported_ns - ran_ns) / 1e6,
            "end": (ended_ns - reported_ns) / 1e6}


def run(options: Options) -> None:
    """Milliseconds that `cgperfctl run` and `perf stat` add before and after a command."""
    def measure(kind: str) -> Figures:
        command = ["perf", "stat"] if kind == PERF else [str(CGPERFCTL), "run"]
        return time_command(command, str(daemon.directory / "absent" if kind == PRIVATE
                                         else daemon.socket))

    with cgperf(events=None) as (daemon, _):
        daemon.wait_until_healthy()
        results = interleave(options, [PERF, RUNNING, PRIVATE], measure, rounds=21, budget_s=15)

    print_table(["", "Until the command runs", "Then until the report", "Then until the end"],
                ([kind, found["start"], found["report"], found["end"]]
                 for kind, found in results.items()))
    print_targets(Target("until the report, in the slowest round",
                         max(results[RUNNING]["report"] + results[PRIVATE]["report"]), 100))
