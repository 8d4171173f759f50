# SPDX-License-Identifier: MIT
"""An archive on the disk, and what a daemon says about the one that it records."""

import contextlib
import os
import re
import shutil
import sqlite3
import tempfile
from pathlib import Path
from typing import Any, Iterable, Iterator

import pytest

from .cgroups import Cgroup
from .daemon import Daemon, ctl
from .equation import Snapshot, rows_of
from .unix_http import parse_json
from .waiting import wait_for
from .workloads import CALLS, workload


class Archive:
    """A directory or an export. str() gives its path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "archive.db"

    def __str__(self) -> str:
        return str(self.path)

    def beside(self, name: str) -> "Archive":
        return Archive(self.path.with_name(name))

    def ask(self, *arguments: object) -> list[Any]:
        """The documents that a command of cgperfctl prints."""
        return parse_lines(ctl("--archive", self, *arguments, "--json").stdout.encode())

    def contents(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.path.iterdir()}

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.path.iterdir())

    @contextlib.contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        with contextlib.closing(sqlite3.connect(self.database, isolation_level=None)) as connection:
            yield connection

    def sql(self, statement: str, *values: object) -> list[Any]:
        with self.connected() as connection:
            return connection.execute(statement, values).fetchall()

    def check_integrity(self) -> None:
        """On a copy, since SQLite tidies what it opens. No daemon may be writing."""
        with scratch_archive() as copy:
            shutil.copytree(self.path, copy.path)
            assert copy.sql("PRAGMA integrity_check") == [("ok",)]


@contextlib.contextmanager
def scratch_archive() -> Iterator[Archive]:
    with tempfile.TemporaryDirectory(prefix="cgperf-archive-") as directory:
        os.chmod(directory, 0o755)
        yield Archive(Path(directory, "archive"))


def extended(*values: object) -> Any:
    """A variant of a test that CI has no time for."""
    return pytest.param(*values, marks=pytest.mark.extended)


def parse_lines(text: bytes) -> list[Any]:
    return [parse_json(line) for line in text.splitlines()]


def series(daemon: Daemon, **parameters: Any) -> list[Snapshot]:
    return parse_lines(daemon.read("/v1/history", **parameters))


def figures(daemon: Daemon) -> Any:
    return daemon.status()["archive"]


def settle_archive(daemon: Daemon) -> Any:
    """Like Daemon.settle(), and the archive has that interval too."""
    last = daemon.settle(depth=0)
    wait_for(lambda: figures(daemon)["seq"] >= last["seq"], f"interval {last['seq']} on the disk")
    return last


def record_calls(daemon: Daemon, cgroup: Cgroup, calls: int) -> Any:
    daemon.settle(depth=0)
    workload("calls", cgroup, calls)
    return settle_archive(daemon)


def calls_in(snapshots: Iterable[Snapshot], cgroup: Any) -> int:
    return sum(row["delta"][CALLS] for each in snapshots for row in rows_of(each, cgroup))


def warnings(daemon: Daemon, pattern: str = "archive|set aside") -> list[str]:
    return [text for text in daemon.status()["warnings"] if re.search(pattern, text)]


def wait_for_warning(daemon: Daemon, pattern: str) -> str:
    return wait_for(lambda: warnings(daemon, pattern), f"a warning with {pattern!r}")[0]
