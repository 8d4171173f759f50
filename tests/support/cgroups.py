# SPDX-License-Identifier: MIT
"""Cgroups of a test's own, all below one directory that is removed afterwards."""

import contextlib
import errno
import os
import re
import signal
import tempfile
from pathlib import Path
from typing import Iterator, Optional, Union

from .host import cgroup_mount, mounts_of
from .waiting import wait_for

DIRECTORY = os.O_RDONLY | os.O_DIRECTORY


def printed(name: bytes) -> str:
    """A name as snapshots show it. This shares no code with the daemon, so it can disagree."""
    return re.sub("[%\x00-\x1f\x7f-\x9f\udc80-\udcff]",
                  lambda found: "".join(f"%{byte:02X}" for byte in os.fsencode(found[0])),
                  name.decode("utf-8", "surrogateescape"))


class Cgroup:
    """`directory` is where it is, also as os.fspath() and str(). `path` is how rows name it."""

    def __init__(self, directory: Path, path: str) -> None:
        self.directory = directory
        self.path = path

    def __fspath__(self) -> str:
        return str(self.directory)

    __str__ = __fspath__

    def __truediv__(self, name: Union[str, bytes]) -> "Cgroup":
        """A descendant, which need not exist."""
        return Cgroup(self.directory / os.fsdecode(name),
                      f"{self.path.rstrip('/')}/{printed(os.fsencode(name))}")

    def make(self, name: Union[str, bytes]) -> "Cgroup":
        """Makes a descendant such as "a/b", and those on the way."""
        child = self / name
        child.directory.mkdir(parents=True, exist_ok=True)
        return child

    def children(self) -> list[Path]:
        return [path for path in self.directory.iterdir() if path.is_dir()]

    def as_root(self) -> "Cgroup":
        """The same cgroup for a daemon that has it as `cgroup_root`."""
        return Cgroup(self.directory, "/")

    @property
    def id(self) -> str:
        return str(self.directory.stat().st_ino)

    def add(self, pid: int) -> None:
        (self.directory / "cgroup.procs").write_text(str(pid))

    def usage_ns(self) -> int:
        """The scheduler's own account of its CPU time."""
        words = (self.directory / "cpu.stat").read_text().split()
        return int(words[words.index("usage_usec") + 1]) * 1000

    def throttled_ns(self) -> int:
        """For one with the cpu controller, of either version."""
        figures = dict(map(str.split, (self.directory / "cpu.stat").read_text().splitlines()))
        return int(figures.get("throttled_time") or 1000 * int(figures["throttled_usec"]))

    def remove(self) -> None:
        """Ends what runs in it, and removes it with all that is below."""
        # Paths can be longer than PATH_MAX and trees deeper than Python's stack.
        here = os.open(self.directory.parent, DIRECTORY)
        pending = [[self.directory.name]]
        try:
            while pending[0]:
                if pending[-1]:
                    here = _step(here, pending[-1][-1])
                    pending.append([entry.name for entry in os.scandir(here) if entry.is_dir()])
                else:
                    pending.pop()
                    here = _step(here, "..")
                    name = pending[-1].pop()
                    wait_for(lambda: _try_to_remove(here, name), f"cgroup {name} to empty")
        finally:
            os.close(here)


def _step(here: int, name: str) -> int:
    there = os.open(name, DIRECTORY, dir_fd=here)
    os.close(here)
    return there


def _try_to_remove(parent: int, name: str) -> bool:
    try:
        os.rmdir(name, dir_fd=parent)
        return True
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
    listing = "tasks" if os.access(f"{name}/tasks", os.F_OK, dir_fd=parent) else "cgroup.threads"
    with open(os.open(f"{name}/{listing}", os.O_RDONLY, dir_fd=parent)) as threads:
        for thread in map(int, threads):
            with contextlib.suppress(ProcessLookupError):
                # A task of another pid namespace is listed as 0, which kill() would misread.
                if thread > 0:
                    os.kill(thread, signal.SIGKILL)
    return False


@contextlib.contextmanager
def scratch_cgroup(mount: Optional[Path] = None) -> Iterator[Cgroup]:
    directory = Path(tempfile.mkdtemp(prefix="cgperf-test-", dir=mount or cgroup_mount()))
    directory.chmod(0o755)
    scratch = Cgroup(directory, f"/{directory.name}")
    try:
        yield scratch
    finally:
        scratch.remove()


@contextlib.contextmanager
def limited_cpu(percent: int, cgroup: Cgroup) -> Iterator[Cgroup]:
    """
    Limits a child of a scratch cgroup to a percentage of one CPU, and gives the cgroup that has the
    limit. Where the cpu controller is on v1 that is its namesake there, which tasks must join.
    """
    for mount in mounts_of("cgroup"):
        if (mount / "cpu.cfs_quota_us").exists():
            with scratch_cgroup(mount) as scratch:
                twin = scratch.make(cgroup.directory.name)
                (twin.directory / "cpu.cfs_quota_us").write_text(str(1000 * percent))
                yield twin
            return
    (cgroup.directory.parent / "cgroup.subtree_control").write_text("+cpu")
    (cgroup.directory / "cpu.max").write_text(f"{1000 * percent} 100000")
    yield cgroup
