# SPDX-License-Identifier: MIT
"""What must stay true while a fault strikes."""

import contextlib
import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from typing import Iterator

from .cgroups import Cgroup
from .daemon import Daemon
from .equation import check_intervals
from .workloads import Background

WHOLE_SNAPSHOTS = ("/v1/snapshot", "/v1/snapshot?now=1")
ROUTES = (*WHOLE_SNAPSHOTS, "/v1/snapshot?per_cpu=1&raw=1",
          "/v1/snapshot?window=1s", "/v1/snapshot?format=keyed", "/v1/snapshot?window=1h&top=5",
          "/v1/snapshot?group_by=pod", "/v1/history?from=-1h&step=1min&depth=0",
          "/v1/export?window=1s", "/v1/processes?cgroup=/", "/v1/status", "/metrics")
BPF_ROUTES = ("/v1/waits?window=1s", "/v1/processes?window=1s")


def routes_of(daemon: Daemon) -> tuple[str, ...]:
    """A request of each kind that its engine can answer."""
    return ROUTES + (BPF_ROUTES if daemon.status()["engine"] == "bpf" else ())


@contextlib.contextmanager
def witness(daemon: Daemon, tree: Cgroup, pause_us: int = 2000) -> Iterator[None]:
    """Runs known work in a cgroup of its own during the block. It must come out exact."""
    cgroup = tree.make("witness")
    daemon.settle(depth=0)
    with Background("paced", cgroup, 10, pause_us) as work:
        yield
        calls = work.finish()["calls"]
    assert daemon.total(cgroup) == calls


@contextlib.contextmanager
def audit(daemon: Daemon, tree: Cgroup, pause_us: int = 2000) -> Iterator[None]:
    """Runs a witness, and checks each interval as it ends, so the block may outlast history."""
    last_seq = math.inf
    with daemon.stream(since=0, raw=1) as stream, ThreadPoolExecutor() as pool:
        checked = pool.submit(check_intervals, itertools.takewhile(
            lambda snapshot: int(snapshot["seq"]) <= last_seq, stream))
        try:
            with witness(daemon, tree, pause_us):
                yield
            last_seq = daemon.status()["seq"]
        except BaseException:
            last_seq = 0
            raise
        checked.result()
