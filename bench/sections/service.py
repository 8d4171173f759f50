# SPDX-License-Identifier: MIT
"""What counting costs a real service."""

import contextlib
import csv
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
from typing import Iterator

from harness.contenders import (NOTHING, PERF, PERF_BPF, WATCHER_CPU, WHOLE, WORKER_CPU,
                                make_groups, watching)
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, Results, interleave
from support.cgroups import Cgroup, scratch_cgroup
from support.waiting import PATIENCE_S
from support.workloads import workload_command

LOOPBACK = "127.0.0.1"
CLIENTS = 4
REQUESTS = 100000  # which outlast an interval
CONTENDERS = (NOTHING, WHOLE, PERF, PERF_BPF)
ROUNDS = 100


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


def change(found: Results, bare: Results) -> tuple[float, float]:
    """The mean change of the rate in percent, round by round, and its error at 95% confidence."""
    changes = [100 * (rate / base - 1) for rate, base in zip(found["rate"], bare["rate"])]
    return statistics.mean(changes), 1.96 * statistics.pstdev(changes) / len(changes) ** 0.5


def compare(options: Options, client_cpu: int, rounds: int) -> dict[str, Results]:
    def measure(contender: str) -> Figures:
        command = inside(groups[1], "redis-benchmark", "-h", LOOPBACK, "-p", port, "-t", "get",
                         "-c", CLIENTS, "-n", options.size(REQUESTS), "--csv", cpu=client_cpu)
        with watching(contender, groups):
            output = subprocess.check_output(command, text=True, timeout=PATIENCE_S)
        (row,) = csv.DictReader(output.splitlines())
        return {"rate": float(row["rps"]), "p99": float(row["p99_latency_ms"]) * 1000}

    with scratch_cgroup() as scratch:
        groups = make_groups(scratch, options.size(100))
        with redis_server(groups[0]) as port:
            results = interleave(options, CONTENDERS, measure, rounds, budget_s=12 * rounds)
    bare = results[NOTHING]
    print_table([f"{'One CPU' if client_cpu == WORKER_CPU else 'Two CPUs'}, {len(bare['rate'])} "
                 "rounds", "Requests a second", "Change in %", "Its error", "p99 in µs"],
                ([name, found["rate"], *change(found, bare), found["p99"]]
                 for name, found in results.items()))
    return results


def redis(options: Options) -> None:
    """GET requests to Redis on loopback, from a client on another CPU, and on the same."""
    if not shutil.which("redis-server"):
        sys.exit("bench: Redis is missing: scripts/install-packages bench")
    apart = compare(options, WATCHER_CPU, ROUNDS)
    compare(options, WORKER_CPU, ROUNDS // 10)
    gain, error = change(apart[WHOLE], apart[NOTHING])
    print_targets(Target("cgperf's loss on two CPUs, in %", -gain, 3),
                  Target("its error", error, 1))
