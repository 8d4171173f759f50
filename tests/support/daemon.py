# SPDX-License-Identifier: MIT
"""Starting cgperfd, asking it things, and checking that it ends well."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator, Mapping, Optional, Sequence

from . import unix_http
from .engines import TRAITS
from .equation import Row, Snapshot, check_intervals, row_of
from .host import CGPERFCTL, CGPERFD, children_of, process_status, threads_of
from .waiting import PATIENCE_S, wait_for
from .workloads import CALLS, CALLS_EVENT

ENGINES = tuple(TRAITS)
TEST_EVENTS = f"{CALLS_EVENT},cpu-clock,context-switches,page-faults"
# Well spelt, but no kernel has it.
UNCOUNTABLE_EVENT = "software/config=0x7fff,name=uncountable/"
# The most that fits the usual limit on locked memory, for when a busy machine delays the reader.
LARGE_RING = f"{max(256, 4096 >> ((os.cpu_count() or 1) - 1).bit_length())}K"
SANITIZER_REPORT = re.compile(r"(Address|Leak|UndefinedBehavior)Sanitizer|runtime error:")


def ctl(*arguments: object, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Runs cgperfctl. `options` go to subprocess.run(); a failure raises unless check=False."""
    check = options.pop("check", True)
    options = {"capture_output": True, "text": True, "timeout": PATIENCE_S, **options}
    done = subprocess.run([str(CGPERFCTL), *map(str, arguments)], **options)
    assert not SANITIZER_REPORT.search(done.stderr or ""), done.stderr
    assert not check or done.returncode == 0, f"exit status {done.returncode}: {done.stderr}"
    return done


class Daemon:
    """
    One cgperfd, with a directory of its own for its socket, config file and log.

    Each keyword in `settings` becomes a flag, as max_cgroups=8 does, and None leaves one out.
    `flags` are passed as they are. `config` is the text of the config file. `nofile` limits
    descriptors, `without` names capabilities to withhold, such as "sys_admin", and `wrapper` is a
    command that execs its arguments.
    """

    def __init__(self, *flags: object, config: str = "", nofile: Optional[int] = None,
                 without: Sequence[str] = (), wrapper: Sequence[object] = (),
                 env: Optional[Mapping[str, str]] = None, stderr: Optional[int] = None,
                 program: Path = CGPERFD, **settings: object) -> None:
        # The path of a socket has about 100 bytes, which pytest's own directories can exceed.
        self.directory = Path(tempfile.mkdtemp(prefix="cgperf-"))
        self.directory.chmod(0o755)
        self.config_file = self.directory / "cgperf.conf"
        self.config_file.write_text(config)
        self.socket = Path(str(settings.pop("socket", self.directory / "cgperf.sock")))
        self._log_file = self.directory / "log"
        self._ended = False

        command = [*wrapper, *_limits(nofile, without), program, "--config", self.config_file]
        settings = {"socket": self.socket, "interval": "50ms", "events": TEST_EVENTS, **settings}
        for name, value in settings.items():
            if value is not None:
                command += [f"--{name.replace('_', '-')}", value]
        with self._log_file.open("wb") as log:
            self.process = subprocess.Popen([str(word) for word in (*command, *flags)],
                                            stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log if stderr is None else stderr,
                                            env={**os.environ, **(env or {})})
        self.pid = self.process.pid

    def log(self) -> str:
        return self._log_file.read_text(errors="replace")

    def helper_pid(self) -> int:
        (helper,) = children_of(self.pid)
        return helper

    def request(self, route: str, method: str = "GET", **parameters: Any) -> unix_http.Reply:
        return unix_http.request(self.socket, unix_http.target(route, parameters), method)

    def read(self, route: str, **parameters: Any) -> bytes:
        reply = self.request(route, **parameters)
        assert reply.status == 200, f"{route} {parameters} gave {reply.status}: {reply.body!r}"
        return reply.body

    def get(self, route: str, **parameters: Any) -> Any:
        return unix_http.parse_json(self.read(route, **parameters))

    def snapshot(self, **filters: Any) -> Any:
        return self.get("/v1/snapshot", **filters)

    def status(self) -> Any:
        return self.get("/v1/status")

    def history(self, since: int = 0, **filters: Any) -> list[Snapshot]:
        lines = self.read("/v1/history", since=since, **filters).splitlines()
        return [unix_http.parse_json(line) for line in lines]

    @contextlib.contextmanager
    def stream(self, **filters: Any) -> Iterator[Iterator[Snapshot]]:
        with unix_http.opened(self.socket, unix_http.target("/v1/stream", filters)) as response:
            assert response.status == 200, response.read()
            yield map(unix_http.parse_json, response)

    def ctl(self, *arguments: object, **options: Any) -> "subprocess.CompletedProcess[str]":
        return ctl("--socket", self.socket, *arguments, **options)

    def wait_until_healthy(self) -> "Daemon":
        def healthy() -> bool:
            assert self.process.poll() is None, f"exit {self.process.returncode}: {self.log()}"
            try:
                return self.request("/healthz").status == 200
            except (FileNotFoundError, ConnectionError):
                return False

        wait_for(healthy, "the daemon to be healthy")
        return self

    def wait_for_log(self, text: str) -> None:
        wait_for(lambda: text in self.log(), f"{text!r} in the log")

    def reload(self, config: str) -> bool:
        """Replaces the config file and sends SIGHUP. Returns whether the daemon took it."""
        def outcomes() -> tuple[int, int]:
            counts = self.status()["daemon"]
            return counts["reloads"], counts["failed_reloads"]

        before = outcomes()
        self.config_file.write_text(config)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: outcomes() != before, "the reload to end")
        return outcomes()[0] > before[0]

    def settle(self, **filters: Any) -> Any:
        """Waits for an interval that began after this call, and returns the latest snapshot."""
        # The interval in progress is known to the counting thread, so unlike the latest finished
        # one its number cannot lag on a loaded machine.
        wanted: int = self.snapshot(now=1, depth=0)["seq"] + 1
        wait_for(lambda: int(self.status()["seq"]) >= wanted, f"interval {wanted}")
        return self.snapshot(**filters)

    def row(self, cgroup: Any, **filters: Any) -> Row:
        """The row of a path or a Cgroup, with all that has happened so far in its `total`."""
        return row_of(self.settle(**filters), cgroup)

    def total(self, cgroup: Any, key: str = CALLS) -> Any:
        return self.row(cgroup)["total"][key]

    def check_history(self) -> list[Snapshot]:
        """Checks the equation on every interval so far, and returns them."""
        self.settle(depth=0)
        snapshots = self.history(raw=1)
        check_intervals(snapshots)
        return snapshots

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        self.process.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: all(process_status(thread)["State"].startswith("T")
                                 for thread in threads_of(self.pid)), "the daemon to stop")
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def wait_for_exit(self) -> int:
        """For a daemon that is expected to end. The test judges the status that this returns."""
        self._ended = True
        status = self.process.wait(PATIENCE_S)
        assert not SANITIZER_REPORT.search(self.log()), self.log()
        return status

    def stop(self, signal_number: int = signal.SIGTERM) -> None:
        """Checks the daemon's own account of the equation, and that it exits cleanly."""
        assert self.process.poll() is None, f"exit {self.process.returncode}: {self.log()}"
        self.process.send_signal(signal.SIGCONT)
        status = self.status()
        self.process.send_signal(signal_number)
        assert self.wait_for_exit() == 0, f"exit {self.process.returncode}: {self.log()}"
        if TRAITS[status["engine"]].adds_up:
            assert status["history"]["equation_failures"] == 0

    def kill(self) -> None:
        self.process.kill()
        assert self.wait_for_exit() == -signal.SIGKILL, self.log()

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not self._ended and not failure:
                self.stop()
        finally:
            self.process.kill()
            self.process.wait()
            shutil.rmtree(self.directory)


def _limits(nofile: Optional[int], without: Sequence[str]) -> list[str]:
    command = ["prlimit", f"--nofile={nofile}"] if nofile else []
    if without:
        dropped = ",".join(f"-{name}" for name in without)
        command += ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"]
    return command
