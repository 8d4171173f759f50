# SPDX-License-Identifier: MIT
"""What counting costs a real service."""

import contextlib
import csv
import shutil
import socket
import subprocess
import sys
import tempfile
from typing import Iterator

from harness.contenders import CONTENDERS, NOTHING, WORKER_CPU, make_groups, watching
from harness.report import print_table
from harness.rounds import Figures, Options, Samples, interleave
from support.cgroups import Cgroup, scratch_cgroup
from support.waiting import PATIENCE_S
from support.workloads import workload_command

LOOPBACK = "127.0.0.1"
CLIENTS = 4
REQUESTS = 30000


def inside(cgroup: Cgroup, *command: object) -> list[str]:
    return workload_command("inside", cgroup, *command, cpu=WORKER_CPU)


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


def redis(options: Options) -> None:
    """GET requests to Redis on loopback. It shares one CPU with its client, in another cgroup."""
    def measure(contender: str) -> Figures:
        command = inside(groups[1], "redis-benchmark", "-h", LOOPBACK, "-p", port, "-t", "get",
                         "-c", CLIENTS, "-n", options.size(REQUESTS), "--csv")
        with watching(contender, groups):
            output = subprocess.check_output(command, text=True, timeout=PATIENCE_S)
        (row,) = csv.DictReader(output.splitlines())
        return {"rate": float(row["rps"]), "p99": float(row["p99_latency_ms"]) * 1000}

    if not shutil.which("redis-server"):
        sys.exit("bench: Redis is missing: scripts/install-packages bench")
    with scratch_cgroup() as scratch:
        groups = make_groups(scratch, options.size(100))
        with redis_server(groups[0]) as port:
            results = interleave(options, CONTENDERS, measure, rounds=11, budget_s=50)

    bare = results[NOTHING]["rate"]
    print_table([f"{len(bare)} rounds", "Requests a second", "Change in %", "p99 in µs"],
                ([name, found["rate"],
                  Samples(100 * (rate / base - 1) for rate, base in zip(found["rate"], bare)),
                  found["p99"]] for name, found in results.items()))
