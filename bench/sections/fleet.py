# SPDX-License-Identifier: MIT
"""What a Kubernetes node gives a collector, and what 5,000 of them would."""

import contextlib
import gzip
import re
import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from typing import Iterator

from harness.contenders import Watcher, cgperf
from harness.recorders import bytes_in, victoria_metrics
from harness.report import Cell, print_table
from harness.rounds import Options
from support import unix_http
from support.cgroups import Cgroup, scratch_cgroup
from support.daemon import Daemon
from support.host import SOURCE
from support.runtimes import RuntimeFiles, id_of
from support.workloads import Background

NODES, PODS, SERVICES = 5000, 100, 30
SCRAPES, SCRAPE_PERIOD_S = 240, 15
JOB = dict(re.findall(r'(group_by|waits): \["(.*)"\]',
                      (SOURCE / "conf/prometheus/kubernetes.yml").read_text()))
JOBS = {"By container": JOB, "By pod": JOB | {"group_by": "unit,namespace,pod"}}

Scrapes = list[list[str]]


def busy_cgroups(tree: Cgroup, files: RuntimeFiles, pods: int) -> Iterator[Cgroup]:
    """Each pod has a sandbox, and two containers that work."""
    for index in range(pods):
        uid, name = str(uuid.UUID(id_of(str(index))[:32])), f"checkout-6d4b75cb6d-{index:05}"
        pod = tree.make("kubepods.slice/kubepods-burstable.slice/"
                        f"kubepods-burstable-pod{uid.replace('-', '_')}.slice")
        files.pod_logs("shop", name, uid)
        pod.make(f"cri-containerd-{id_of(name)}.scope")
        for container in "api", "proxy":
            files.container_log("shop", name, container, id_of(name + container))
            yield pod.make(f"cri-containerd-{id_of(name + container)}.scope")
    for index in range(SERVICES):
        yield tree.make(f"system.slice/service-{index}.service")


def scrape(daemon: Daemon, job: dict[str, str]) -> bytes:
    with contextlib.closing(unix_http.UnixConnection(daemon.socket)) as connection:
        connection.request("GET", unix_http.target("/metrics", job),
                           headers={"Accept-Encoding": "gzip"})
        return connection.getresponse().read()


def dated(scrapes: Scrapes, per_s: int) -> str:
    """As if they had been made over the last hours."""
    start = int(time.time()) // 7200 * 7200 - 7200
    return "".join(f"{sample} {(start + SCRAPE_PERIOD_S * index) * per_s}\n"
                   for index, samples in enumerate(scrapes) for sample in samples)


def stored_bytes(scrapes: Scrapes, directory: Path) -> list[int]:
    (directory / "text").write_text(dated(scrapes, 1) + "# EOF\n")
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", directory / "text",
                    directory / "prometheus"], check=True, stdout=subprocess.DEVNULL)
    with victoria_metrics(directory / "victoria") as victoria:
        victoria.ask("/api/v1/import/prometheus", dated(scrapes, 1000))
        victoria.compact()
    return [bytes_in(directory / "prometheus"), bytes_in(directory / "victoria/data")]


def measure(options: Options, daemon: Daemon, job: dict[str, str]) -> list[Cell]:
    watcher, replies, cpu_ns = Watcher([daemon.pid]), [], 0
    for _ in range(options.size(SCRAPES)):
        time.sleep(0.2)
        before_ns = watcher.cpu_ns()
        replies.append(scrape(daemon, job))
        cpu_ns += watcher.cpu_ns() - before_ns
    texts = [gzip.decompress(reply).decode() for reply in replies]
    scrapes = [[line for line in text.splitlines() if not line.startswith("#")] for text in texts]
    with tempfile.TemporaryDirectory() as directory:
        each = [size / sum(map(len, scrapes)) for size in stored_bytes(scrapes, Path(directory))]
    series, rate = len(scrapes[-1]), NODES / SCRAPE_PERIOD_S
    return [series, len(texts[-1]) / 1e3, len(replies[-1]) / 1e3, cpu_ns / len(replies) / 1e6,
            *each, series * NODES / 1e6, len(replies[-1]) * rate / 1e6,
            *(size * series * rate * 86400 / 1e9 for size in each)]


def fleet(options: Options) -> None:
    """The series and bytes of a node of 100 pods, and by multiplication those of 5,000."""
    with contextlib.ExitStack() as stack:
        tree = stack.enter_context(scratch_cgroup())
        files = RuntimeFiles(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        for cgroup in busy_cgroups(tree, files, options.size(PODS)):
            stack.enter_context(Background("paced", cgroup, 100, 20000))
        # Five times the usual pace, with as many intervals for `waits` to merge as in a minute.
        daemon, _ = stack.enter_context(cgperf(cgroup_root=tree, names_root=files.root, events=None,
                                               interval="200ms", history="12s"))
        time.sleep(0 if options.quick else 12)
        columns = [measure(options, daemon, job) for job in JOBS.values()]

    stores = ("Prometheus", "VictoriaMetrics")
    names = ["Series of a node", "Its scrape, kB", "Gzipped", "The daemon's CPU for that, ms",
             *(f"Bytes for each sample in {store}" for store in stores),
             f"Series of {NODES:,} nodes, millions", "Their scrapes, MB a second",
             *(f"GB a day in {store}" for store in stores)]
    print_table(["", *JOBS], zip(names, *columns))
