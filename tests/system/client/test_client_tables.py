# SPDX-License-Identifier: MIT
"""Tables on a terminal, for a Kubernetes node with long names and events that it cannot count."""

import contextlib
import fcntl
import os
import re
import struct
import subprocess
import tempfile
import termios
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.cgroups import scratch_cgroup
from support.client_scene import call, sheet, span
from support.daemon import UNCOUNTABLE_EVENT, Daemon
from support.host import CGPERFCTL, usable_cpus
from support.node_scene import add_pod
from support.runtimes import RuntimeFiles, id_of
from support.terminal import UTF8
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, Background

EVENTS = (f"{UNCOUNTABLE_EVENT},software/config=0x7ffe,name=unheard-of/,{CALLS_EVENT},cpu-clock,"
          "context-switches,page-faults,cpu-wait,cpu-throttled,io-wait,long-waits")
PODS = 80
BUSY_POD = "payments-production/checkout-frontend-canary-7d9f8b6c5d-x2k4q"
WIDE = "/machine.slice/" + "とても長い名前の" * 5 + "終わり"
NAMELESS = f"/batch/{'nightly-' * 15}jobs/{id_of('job')[:40]}"
DEEP = "/deep" + "/level" * 30 + "/bottom"
NEST = "/system.slice/nest.service"


@contextlib.contextmanager
def staged_node():
    with scratch_cgroup() as scratch, contextlib.ExitStack() as stack:
        tree = scratch.as_root()
        files = RuntimeFiles(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        for index in range(PODS):
            add_pod(tree, files, f"team-{index % 7}", f"worker-{index}-5c8b7f9d64-q7wzn",
                    ["app", "proxy"])
        made = add_pod(tree, files, *BUSY_POD.split("/"), ["istio-proxy", "storefront"])
        busy = made[f"{BUSY_POD}/storefront"].path
        daemon = stack.enter_context(Daemon(
            cgroup_root=scratch, engine="bpf", events=EVENTS, names_root=files.root,
            config=f"[metrics]\ntwice = 2 * {CALLS}\n")).wait_until_healthy()
        wait_for(lambda: daemon.snapshot(label="container_name=storefront")["cgroups"], "the names")
        with span(daemon) as before:
            call(tree, {DEEP: 1})
        with span(daemon) as during:
            for path in busy, WIDE, NAMELESS:
                stack.enter_context(Background("processes", tree.make(path[1:]), 1))
            call(tree, {NEST: 30, f"{NEST}/worker": 600})
            spinners = [Background("spin", tree / path[1:], 100, cpu=usable_cpus()[0])
                        for path in (busy, WIDE, NAMELESS)]
            for spinner in spinners:
                with spinner:
                    spinner.finish()
        yield SimpleNamespace(daemon=daemon, busy=busy, before=before, during=during)


@pytest.fixture(scope="module")
def node():
    with staged_node() as staged:
        yield staged


def width_of(line):
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


def on_terminal(node, *arguments, columns=80):
    """What the command writes to a terminal, where no line may be too wide."""
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    command = [CGPERFCTL, "--socket", node.daemon.socket, *map(str, arguments)]
    data = b""
    with subprocess.Popen(command, stdout=theirs, env=UTF8) as process:
        os.close(theirs)
        with open(ours, "rb", 0) as terminal, contextlib.suppress(OSError):
            while chunk := terminal.read(65536):
                data += chunk
    text = data.decode().replace("\r\n", "\n")
    assert process.returncode == 0
    assert [line for line in text.splitlines() if width_of(line) > columns] == []
    return text


@pytest.mark.parametrize("columns", [60, 80, 160])
def test_no_line_is_wider_than_the_terminal(node, columns):
    for arguments in (["snapshot"], ["snapshot", "--flat", "--total"], ["watch", "-n", 1, "--raw"],
                      ["snapshot", "--top", 3, "--per-cpu"], ["status"], ["ps", "/"],
                      ["ps", "/", "--duration", "1ms"]):
        on_terminal(node, *arguments, columns=columns)
    for arguments in (["snapshot", "--group-by", "namespace,pod,container_id"], ["waits"], ["ps"],
                      ["waits", "--group-by", "pod_uid,pod"], ["why"], ["why", node.busy],
                      ["diff", "--vs-since", node.before[1], "--vs-at", node.before[3]]):
        on_terminal(node, *arguments, *node.during, columns=columns)
    on_terminal(node, "history", *node.during[:2], "-n", 2, "--active", columns=columns)


@pytest.mark.parametrize("command", ["snapshot --active", "snapshot --active --flat",
                                     "snapshot --top 5", "waits", "ps"])
def test_the_telling_part_of_a_name_survives(node, command):
    text = on_terminal(node, *command.split(), *node.during)
    for part in "/check", "x2k4q", "/storefront", "終わり", id_of("job")[:8]:
        assert part in text


def test_unsupported_events_have_one_line_and_no_column(node):
    text = on_terminal(node, "snapshot", "--depth", 0, columns=300)
    assert "UNCOUNTABLE" not in text and "LONG_WAITS" in text and "not fit" not in text
    assert re.findall(".*(?:uncountable|unheard).*", text) == [
        "- unsupported: uncountable, unheard_of (see status)"]


def test_columns_give_way_in_the_order_of_their_worth(node):
    def heading(*flags):
        return re.search("^CGROUP(.*)", on_terminal(node, "snapshot", *flags), re.M)[1].split()

    for shown in heading(), heading("--self"):
        assert shown[:4] == ["CPUS", "WAITING", "THROTTLED", "BLOCKED"] and "CPU_CLOCK" not in shown
    assert "CONTEXT_SWITCHES" in heading("--top", 400, "--by", "context-switches")
    assert heading("-e", "context-switches,page-faults")[-2:] == ["CONTEXT_SWITCHES", "PAGE_FAULTS"]
    assert re.search(r"^idle( +<?\d+\.\d\d){4}", on_terminal(node, "snapshot"), re.M)


def test_a_pipe_loses_nothing(node):
    text = node.daemon.ctl("snapshot", "--flat", env=UTF8).stdout
    assert len(node.busy) >= 190 and all(f"{path} " in text for path in (node.busy, WIDE, DEEP))
    assert "UNCOUNTABLE" in text and "LONG_WAITS" in text and text.count(" is unsupported: ") == 2


def test_own_counts_have_their_own_metrics(node):
    """With `-e io-wait`, no count in the reply tells a cgroup from its subtree."""
    for flags in [], ["-e", "io-wait"]:
        rows = sheet(node.daemon, "snapshot", "--self", *node.during, *flags)
        twice = {row["cgroup"]: row["twice"] for row in rows}
        assert (twice[NEST], twice[f"{NEST}/worker"], twice["/system.slice"]) == ("60", "1200", "0")
    for row in sheet(node.daemon, "snapshot", "--self", *node.during)[3:]:
        assert float(row["cpus"]) == pytest.approx(int(row["cpu_clock"]) / int(row["interval_ns"]))
