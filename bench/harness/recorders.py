# SPDX-License-Identifier: MIT
"""The archive's peers: VictoriaMetrics, which is given cgperf's samples, and atop."""

import contextlib
import http.client
import os
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator

from support.waiting import wait_for

from .perf_build import CACHE


def unpacked(package: str) -> Path:
    """The program of a Debian package. Installing it would start a service."""
    root = CACHE / package
    if not root.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as work:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=work, check=True,
                           stderr=subprocess.DEVNULL)
            subprocess.run(["dpkg-deb", "-x", *Path(work).glob("*.deb"), f"{work}/root"],
                           check=True)
            Path(work, "root").rename(root)
    return root / "usr" / "bin" / package


def bytes_written(pid: int) -> int:
    """What the process has sent to the disk, or has left for the kernel to send."""
    counts = dict(line.split(": ") for line in Path(f"/proc/{pid}/io").read_text().splitlines())
    return int(counts["write_bytes"]) - int(counts["cancelled_write_bytes"])


def bytes_in(directory: Path) -> int:
    return sum(file.stat().st_size for file in directory.rglob("*") if file.is_file())


@contextlib.contextmanager
def _running(command: list[object], **environment: str) -> Iterator[int]:
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                          env={**os.environ, **environment}) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def atop(directory: Path) -> contextlib.AbstractContextManager[int]:
    """With no ATOPACCT it would turn on the whole machine's process accounting."""
    return _running([unpacked("atop"), "-w", directory / "log", 1], ATOPACCT="")


class VictoriaMetrics:
    def __init__(self, pid: int, port: int) -> None:
        self.pid, self._port = pid, port

    def ask(self, route: str, body: str = "") -> str:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("POST" if body else "GET", route, body)
            response = connection.getresponse()
            assert response.status < 300, response.read()
            return response.read().decode()

    def is_up(self) -> bool:
        with contextlib.suppress(ConnectionError):
            return bool(self.ask("/health"))
        return False

    def store(self, snapshot: dict[str, Any]) -> None:
        """The totals, as a scrape would give them."""
        time_ms = round(snapshot["time"] * 1000)
        self.ask("/api/v1/import/prometheus",
                 "".join(f'cgperf_{key}_total{{cgroup="{row["cgroup"]}"}} {total} {time_ms}\n'
                         for row in snapshot["cgroups"] for key, total in row["total"].items()
                         if total is not None))

    def compact(self) -> None:
        """Its samples take least room once they have been merged."""
        self.ask("/internal/force_flush")
        self.ask("/internal/force_merge")
        wait_for(lambda: "\nvm_active_force_merges 0\n" in self.ask("/metrics"), "the merge")


@contextlib.contextmanager
def victoria_metrics(directory: Path) -> Iterator[VictoriaMetrics]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with _running(["victoria-metrics", f"-storageDataPath={directory}",
                   f"-httpListenAddr=127.0.0.1:{port}"]) as pid:
        server = VictoriaMetrics(pid, port)
        wait_for(server.is_up, "VictoriaMetrics")
        yield server
