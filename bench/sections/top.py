# SPDX-License-Identifier: MIT
"""What a full-screen view of very many cgroups costs, and how soon it answers a key."""

import contextlib
import fcntl
import os
import pty
import shutil
import struct
import subprocess
import sys
import termios
import threading
import time
from typing import Iterator, Optional, Sequence

from harness.contenders import Watcher, cgperf, make_groups
from harness.release_build import release_programs
from harness.report import Cell, Target, print_table, print_targets
from harness.rounds import Options, Samples
from support.cgroups import scratch_cgroup
from support.host import CGPERFCTL, process_status
from support.tarball import RELEASE
from support.waiting import PATIENCE_S
from support.workloads import Background

LINES, COLUMNS = 50, 160
WARM_S, WINDOW_S = 2, 3

# Down, sort, list, own counts, End, reverse, a search, tree, and subtree counts.
KEYS = [b"j", b">", b"t", b"o", b"G", b"r", b"/7\n", b"t", b"o"]
STEPS_BACK = [b"[", b"["]

# Keys are taken in order, so the screen is cleared once the key before Ctrl-L has had its answer.
REDRAW, CLEAR = b"\x0c", b"\x1b[H\x1b[J"

# It looks in one place only, which on a hybrid host has the other version of cgroups.
CGTOP = 'mount --bind "$0" /sys/fs/cgroup && exec systemd-cgtop --delay=1 /'


class Screen:
    """A program on a terminal whose output is read and dropped."""

    def __init__(self, command: Sequence[object]) -> None:
        self._terminal, inside = pty.openpty()
        fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
        self.process = subprocess.Popen(list(map(str, command)), stdin=inside, stdout=inside,
                                        stderr=inside,
                                        env={**os.environ, "TERM": "screen", "LC_ALL": "C.UTF-8"})
        os.close(inside)
        self.drawn, self._cleared = threading.Event(), threading.Event()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self) -> None:
        with contextlib.suppress(OSError):
            while output := os.read(self._terminal, 1 << 16):
                self.drawn.set()
                if CLEAR in output:
                    self._cleared.set()

    def answer_ms(self, key: bytes) -> float:
        time.sleep(0.23)
        self._cleared.clear()
        start = time.monotonic()
        os.write(self._terminal, key + REDRAW)
        if not self._cleared.wait(PATIENCE_S):
            sys.exit(f"bench: top did not answer {key!r}")
        return (time.monotonic() - start) * 1000

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._reader.join()
        os.close(self._terminal)


@contextlib.contextmanager
def _showing(command: Sequence[object], warm_s: float) -> Iterator[Screen]:
    with contextlib.closing(Screen(command)) as screen:
        screen.drawn.wait(PATIENCE_S)
        time.sleep(warm_s)
        if screen.process.poll() is not None:
            sys.exit(f"bench: {command[0]} ended")
        yield screen


def _cpu_percent(pids: Sequence[int], window_s: float) -> list[float]:
    watchers = [Watcher([pid]) for pid in pids]
    start, before = time.monotonic_ns(), [watcher.cpu_ns() for watcher in watchers]
    time.sleep(window_s)
    return [100 * (watcher.cpu_ns() - ns) / (time.monotonic_ns() - start)
            for watcher, ns in zip(watchers, before)]


def _measure(options: Options, count: int, waking: int) -> list[Target]:
    warm_s, window_s = (0.2, 1) if options.quick else (WARM_S, WINDOW_S)
    rows: list[list[Cell]] = []
    targets: list[Target] = []
    with scratch_cgroup() as scratch, contextlib.ExitStack() as stack:
        make_groups(scratch, count)
        stack.enter_context(Background("wake", scratch, waking, 1000))
        daemon, _ = stack.enter_context(cgperf(events=None, cgroup_root=scratch))
        daemon.wait_until_healthy().settle(depth=0)
        (alone,) = _cpu_percent([daemon.pid], window_s)
        commands: dict[str, list[object]] = {"top": [CGPERFCTL, "--socket", daemon.socket, "top"]}
        if not options.quick:
            commands[f"top of {RELEASE}"] = [release_programs() / "cgperfctl", *commands["top"][1:]]
        if shutil.which("systemd-cgtop"):
            commands["systemd-cgtop"] = ["unshare", "--mount", "sh", "-c", CGTOP, scratch]
        for name, command in commands.items():
            with _showing(command, warm_s) as screen:
                cpu, served = _cpu_percent([screen.process.pid, daemon.pid], window_s)
                keys: Optional[Samples] = None
                steps: Optional[Samples] = None
                if daemon.socket in command:
                    keys = Samples(map(screen.answer_ms, KEYS))
                    steps = Samples(map(screen.answer_ms, STEPS_BACK))
                mib = int(process_status(screen.process.pid)["VmHWM"].split()[0]) / 1024
            rows.append([name, cpu, keys and served - alone, mib, keys, keys and max(keys), steps])
            if name == "top" and keys:
                targets = [Target(f"% of a CPU, {waking:,} waking", cpu, 5),
                           Target(f"MiB, {waking:,} waking", mib, 40),
                           Target(f"ms for the slowest key, {waking:,} waking", max(keys), 50)]
    print_table([f"{waking:,} of {count:,} cgroups wake", "CPU %", "The daemon's added CPU %",
                 "Peak MiB", "ms for a key", "The slowest", "ms for a step back"], rows)
    return targets


def top(options: Options) -> None:
    """top at 160x50 on 10,000 cgroups, of which 100 or all wake in each interval."""
    count = options.size(10000)
    print_targets(*_measure(options, count, options.size(100)), *_measure(options, count, count))
