# SPDX-License-Identifier: MIT
"""What counting costs a real service."""

import contextlib
import csv
import math
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
from typing import Iterator

from harness.contenders import (PERF, PERF_BPF, WATCHER_CPU, WHOLE, WORKER_CPU, make_groups,
                                watching)
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, Results, interleave
from support.cgroups import Cgroup, scratch_cgroup
from support.waiting import PATIENCE_S
from support.workloads import workload_command

LOOPBACK = "127.0.0.1"
CLIENTS = 4
CONTENDERS = (WHOLE, PERF, PERF_BPF)

# A shared machine's speed drifts within seconds. So turns are short and many, and each is set
# against those just before and after it, in which nothing watches.
REQUESTS = 5000
ROUNDS = 500


def inside(cgroup: Cgroup, *command: object, cpu: int = WORKER_CPU) -> list[str]:
    return workload_command("inside", cgroup, *command, cpu=cpu)


@contextlib.contextmanager
def redis_server(cgroup: Cgroup) -> Iterator[int]:
    """Gives the port. The server ends when its cgroup is removed."""
    with socket.create_server((LOOPBACK, 0)) as vacant:
        port = vacant.getsockname()[1]
    with tempfile.TemporaryDirectory() as directory:
        command = inside(cgroup, "redis-server", "--bind", LOOPBACK, "--port", port, "--save", "",
                         "--dir", directory)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not any("Ready to accept" in line for line in server.stdout or ()):
                    sys.exit("bench: redis-server did not start")
                yield port
            finally:
                server.kill()


def change(found: Results) -> tuple[float, float]:
    """The mean change of the rate in percent, and its error at 95% confidence."""
    logs = found["log_ratio"]
    return (100 * math.expm1(statistics.mean(logs)),
            196 * statistics.pstdev(logs) / math.sqrt(len(logs)))


def compare(options: Options, client_cpu: int, rounds: int) -> dict[str, Results]:
    def turn() -> tuple[float, float]:
        """Requests a second, and the 99th percentile of their microseconds."""
        command = inside(groups[1], "redis-benchmark", "-h", LOOPBACK, "-p", port, "-t", "get",
                         "-c", CLIENTS, "-n", options.size(REQUESTS), "--csv", cpu=client_cpu)
        output = subprocess.check_output(command, text=True, timeout=PATIENCE_S)
        (row,) = csv.DictReader(output.splitlines())
        return float(row["rps"]), float(row["p99_latency_ms"]) * 1000

    def measure(contender: str) -> Figures:
        before, bare_p99 = turn()
        with watching(contender, groups):
            rate, p99 = turn()
        bare = math.sqrt(before * turn()[0])
        return {"bare": bare, "log_ratio": math.log(rate / bare), "bare_p99": bare_p99, "p99": p99}

    with scratch_cgroup() as scratch:
        groups = make_groups(scratch, options.size(100))
        with redis_server(groups[0]) as port:
            results = interleave(options, CONTENDERS, measure, rounds, budget_s=2 * rounds)
    place = "One CPU" if client_cpu == WORKER_CPU else "Two CPUs"
    print_table([f"{place}, {len(results[WHOLE]['bare'])} rounds", "Requests a second, unwatched",
                 "Change in %", "Its error", "p99 in µs, unwatched", "Watched"],
                ([name, found["bare"], *change(found), found["bare_p99"], found["p99"]]
                 for name, found in results.items()))
    return results


def redis(options: Options) -> None:
    """GET requests to Redis on loopback, from a client on another CPU, and on the same."""
    if not shutil.which("redis-server"):
        sys.exit("bench: Redis is missing: scripts/install-packages bench")
    gain, error = change(compare(options, WATCHER_CPU, ROUNDS)[WHOLE])
    compare(options, WORKER_CPU, ROUNDS // 10)
    print_targets(Target("cgperf's loss on two CPUs, in %", -gain, 3),
                  Target("its error", error, 1))
