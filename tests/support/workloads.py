# SPDX-License-Identifier: MIT
"""Running tests/workload, whose usage message lists the commands."""

import json
import subprocess
from typing import Any, Optional

from .host import WORKLOAD
from .waiting import PATIENCE_S

# The event that counts the workload's calls, and its key. Other programs call getpgid too, so a
# count is known only inside a test's own cgroups.
CALLS_EVENT = "syscalls:sys_enter_getpgid"
CALLS = "syscalls_sys_enter_getpgid"


def workload_command(*arguments: object, cpu: Optional[int] = None) -> list[str]:
    pinned = [] if cpu is None else ["--cpu", str(cpu)]
    return [str(WORKLOAD), *pinned, *map(str, arguments)]


def _last_line(output: bytes) -> Any:
    return json.loads(output.splitlines()[-1]) if output else None


def workload(*arguments: object, cpu: Optional[int] = None, timeout: float = PATIENCE_S) -> Any:
    """Runs a command to its end, and returns what it printed."""
    return _last_line(subprocess.run(workload_command(*arguments, cpu=cpu), check=True,
                                     stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                     timeout=timeout).stdout)


def workload_inside(cgroup: object, command: str, *arguments: object,
                    cpu: Optional[int] = None) -> Any:
    """The same for a process that is born in the cgroup, so that no move blurs its counts."""
    return workload("inside", cgroup, *workload_command(command, "-", *arguments), cpu=cpu)


class Background:
    """A command that runs during a `with` block. One that stays is ready when the block starts."""

    STAYING = ("paced", "threads", "processes", "wake", "yield")

    def __init__(self, *arguments: object, cpu: Optional[int] = None) -> None:
        self.process = subprocess.Popen(workload_command(*arguments, cpu=cpu),
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = self.process.pid
        assert self.process.stdout
        if arguments[0] in self.STAYING:
            assert self.process.stdout.readline(), "the workload failed to start"

    def running(self) -> bool:
        return self.process.poll() is None

    def ask(self) -> Any:
        """Gives it a byte, and returns the line that it answers with."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def finish(self, timeout: float = PATIENCE_S) -> Any:
        """Ends its input, waits for it, and returns what it printed."""
        output, _ = self.process.communicate(timeout=timeout)
        assert self.process.returncode == 0, f"the workload exited {self.process.returncode}"
        return _last_line(output)

    def __enter__(self) -> "Background":
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()
