# SPDX-License-Identifier: MIT
"""
What each release promised, and what the build under test does.

A release's `*.txt` files are lists of blocks, parted by empty lines. A block has probes, which
start with `$ `, and then the facts that each of them showed. A probe is `GET TARGET`, `plain`,
`library`, or a command line of either program. One that starts with `FLAGS | ` asks a daemon that
has those flags. RELEASE stands for the release's folder, TREE for a cgroup's directory, and ADDRESS
for a free port on loopback.
"""

import contextlib
import json
import re
import shlex
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator

from . import unix_http
from .archives import scratch_archive
from .cgroups import scratch_cgroup
from .daemon import Daemon
from .host import BUILD, SOURCE
from .runtimes import RuntimeFiles
from .waiting import PATIENCE_S, wait_for
from .workloads import Background

RELEASES = sorted(path for path in (SOURCE / "tests/releases").iterdir() if path.name[0].isdigit())
HEADER = SOURCE / "lib/cgperf/cgperf.h"
BUSY = "system.slice/redis.service"
# Between them they have each kind of label, and a name that `format=keyed` must shorten.
CGROUPS = (
    BUSY, "tenants/acme/job-7", "user.slice/user-1000.slice/session-3.scope", "odd name",
    f"system.slice/docker-{'4f2a81c0' * 8}.scope", "machine.slice/machine-qemu\\x2d1\\x2dweb.scope",
    "kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod"
    f"0a1b2c3d_0000_4000_8000_0123456789ab.slice/cri-containerd-{'9b3e77d1' * 8}.scope",
    "system.slice/slurmstepd.scope/job_12/step_0/user/task_0", "lxc.payload.db",
)
JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer",
              float: "number", type(None): "null"}


def read_blocks(file: Path) -> Iterator[tuple[list[str], set[str]]]:
    for block in file.read_text().split("\n\n"):
        lines = block.splitlines()
        yield ([line[2:] for line in lines if line.startswith("$ ")],
               {line for line in lines if not line.startswith("$ ")})


def _members(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    yield path or ".", JSON_TYPES[type(value)]
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _members(member, f"{path}.{'N' if key.isdigit() else key}")
    elif isinstance(value, list):
        for item in value:
            yield from _members(item, f"{path}[]")


def _json_facts(documents: list[Any]) -> set[str]:
    """An integer is a number too, but a member is an integer only if it always is."""
    members = {member for document in documents for member in _members(document)}
    return ({f"{path} {kind}" for path, kind in members
             if kind != "integer" or (path, "number") not in members} |
            {f"{path} number" for path, kind in members if kind == "integer"})


def _metric_facts(text: str) -> set[str]:
    labels = {f"{name}{{{label}}}" for name, pairs in re.findall(r"^(\w+)\{(.*)\}", text, re.M)
              for label in re.findall(r'(\w+)="(?:[^"\\]|\\.)*"', pairs)}
    return labels | set(re.findall(r"^# TYPE (.*)", text, re.M))


def _output_facts(text: str, words: list[str]) -> set[str]:
    """Tables and help are for people, and promise nothing."""
    if "--check-config" in words:
        return set(filter(None, text.splitlines()))
    if "--csv" in words:
        return {f"column {number} {name}"
                for number, name in enumerate(text.partition("\n")[0].split(","), 1)}
    if text.startswith(("{", "[")):
        return _json_facts([json.loads(line) for line in text.splitlines()])
    return _metric_facts(text)


def _run(*command: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, timeout=PATIENCE_S)


def _library_facts() -> set[str]:
    table = _run("nm", "--dynamic", "--defined-only", BUILD / "lib/.libs/libcgperf.so").stdout
    facts = {symbol.replace("@@", "@") for symbol in re.findall(r"cgperf_\S+", table)}
    facts |= {f"soname {name}" for name in re.findall(
        r"SONAME +(\S+)", _run("objdump", "-p", BUILD / "lib/.libs/libcgperf.so").stdout)}
    prototypes = _run("gcc", "-xc", "-fsyntax-only", "-aux-info", "/dev/stdout", HEADER).stdout
    facts |= set(re.findall(r"extern (.*cgperf_.*);", prototypes))
    header = " ".join(re.sub(r"/\*.*?\*/", "", HEADER.read_text(), flags=re.S).split())
    facts |= set(re.findall(r"#define CGPERF_\w+|struct \w+ \{.*?\}", header))
    for names in re.findall(r"enum \w+ \{(.*?),? \}", header):
        facts |= {f"{name.strip()} = {value}" for value, name in enumerate(names.split(","))}
    return facts


class Prober(contextlib.ExitStack):
    """Runs probes against daemons that have a release's config, and a small busy tree."""

    def __init__(self, release: Path) -> None:
        super().__init__()
        self.release = release
        self.daemons: dict[str, Daemon] = {}
        self.tree = self.enter_context(scratch_cgroup())
        self.files = RuntimeFiles(Path(self.enter_context(tempfile.TemporaryDirectory())))
        self.files.docker("4f2a81c0" * 8, "web")
        for name in *CGROUPS, self.files.pod_container("shop/cart/redis"):
            self.tree.make(name)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"

    def daemon(self, flags: str = "") -> Daemon:
        if not self.daemons:
            self.enter_context(Background("paced", self.tree / BUSY, 10**6, 10))
        if flags not in self.daemons:
            config = (self.release / "cgperf.conf").read_text()
            archive = self.enter_context(scratch_archive()) if "\narchive =" in config else None
            daemon = self.enter_context(Daemon(
                *flags.split(), config=config, events=None, cgroup_root=self.tree, cpus="all",
                listen="off", plain_socket="off", archive=archive, names_root=self.files.root))
            daemon.wait_until_healthy()
            wait_for(lambda: daemon.status()["seq"] >= 6, "some history")
            self.daemons[flags] = daemon
        return self.daemons[flags]

    def facts(self, probe: str) -> set[str]:
        flags, _, line = probe.replace("ADDRESS", self.address).rpartition(" | ")
        kind, *words = (word.replace("TREE", str(self.tree)).replace("RELEASE", str(self.release))
                        for word in shlex.split(line))
        if kind == "library":
            return _library_facts()
        if kind == "plain":
            return self._plain_facts()
        if kind == "GET":
            with unix_http.opened(self.daemon(flags).socket, words[0]) as reply:
                body = reply.readline() if words[0].startswith("/v1/stream") else reply.read()
                return {f"status {reply.status}", f"type {reply.headers.get_content_type()}",
                        *_output_facts(body.decode(), words)}
        where = [f"CGPERF_SOCKET={self.daemon(flags).socket}"] if kind == "cgperfctl" else []
        done = _run("env", *where, BUILD / kind, *words)
        return {f"exit {done.returncode}",
                *_output_facts(done.stdout.replace(str(self.tree), "TREE"), words)}

    def _plain_facts(self) -> set[str]:
        path = self.daemon().directory / "plain.sock"
        self.daemon(f"--plain-socket {path}")
        with socket.socket(socket.AF_UNIX) as plain:
            plain.settimeout(PATIENCE_S)
            plain.connect(str(path))
            return _output_facts(plain.makefile().read(), [])
