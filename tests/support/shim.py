# SPDX-License-Identifier: MIT
"""Steers shim.c, which injects faults into a daemon that is started with `env=shim.env`."""

import contextlib
import ctypes
import mmap
import tempfile
from pathlib import Path
from typing import Iterator

from .host import BUILD, sanitizer_options

CPUS_MAX = 4096
SEED = 20240611
NANOSECONDS, PAGE_FAULTS, NOTHING = 0, 2, 9  # PERF_COUNT_SW_*


class Fault(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ("one_in", "random", "struck")]

    @contextlib.contextmanager
    def striking(self, one_in: int, seed: int = SEED) -> Iterator["Fault"]:
        print(f"seed {seed}")
        self.random, self.struck, self.one_in = seed, 0, one_in
        try:
            yield self
        finally:
            self.one_in = 0


class Disk(ctypes.Structure):
    _fields_ = [("error", Fault), ("death", Fault),
                ("delay_ms", ctypes.c_uint64), ("delayed", ctypes.c_uint64)]

    @contextlib.contextmanager
    def delaying(self, ms: int = 2**63) -> Iterator["Disk"]:
        """Each call takes that long; by default, until the block ends."""
        self.delayed, self.delay_ms = 0, ms
        try:
            yield self
        finally:
            self.delay_ms = 0


class Control(ctypes.Structure):
    _fields_ = [("allocation", Fault), ("counter_read", Fault),
                ("disk_read", Disk), ("disk_write", Disk),
                ("counters_opened", ctypes.c_uint64), ("reached", ctypes.c_uint * CPUS_MAX),
                ("has_pmu", ctypes.c_bool), ("pmu_refuses_guests", ctypes.c_bool),
                ("pmu_counts", ctypes.c_uint), ("clock_delay_us", ctypes.c_uint)]


class Shim:
    def __init__(self, directory: Path) -> None:
        path = directory / "shim"
        path.write_bytes(bytes(ctypes.sizeof(Control)))
        with path.open("r+b") as file:
            self._control = Control.from_buffer(mmap.mmap(file.fileno(), 0))
        self.allocation: Fault = self._control.allocation
        self.counter_read: Fault = self._control.counter_read
        self.disk_read: Disk = self._control.disk_read
        self.disk_write: Disk = self._control.disk_write
        self.env = {"CGPERF_SHIM": str(path), "LD_PRELOAD": str(BUILD / "tests/.libs/shim.so"),
                    **sanitizer_options("verify_asan_link_order=0")}

    def stand_in_for_pmu(self, refuses_guests: bool = False, counts: int = PAGE_FAULTS) -> None:
        """From now on any hardware event opens, and counts that software event."""
        self._control.pmu_counts = counts
        self._control.has_pmu, self._control.pmu_refuses_guests = True, refuses_guests

    def delay_clock(self, us: int) -> None:
        """From now on each reading of a clock takes that long."""
        self._control.clock_delay_us = us

    def counters_opened(self) -> int:
        return int(self._control.counters_opened)

    def times_reached(self, cpu: int) -> int:
        return int(self._control.reached[cpu])

    def cpus_reached(self) -> set[int]:
        return {cpu for cpu, reached in enumerate(self._control.reached) if reached}


def false_pmu(directory: Path, counts: int) -> dict[str, str]:
    """The environment for a program whose PMU counts that. Several may share a directory."""
    shim = Shim(Path(tempfile.mkdtemp(dir=directory)))
    shim.stand_in_for_pmu(counts=counts)
    return shim.env
