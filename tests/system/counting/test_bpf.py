# SPDX-License-Identifier: MIT
"""What only the bpf engine has: tallies, and slices that are cut at moves."""

import ctypes
import json
import mmap
import os
import re
import statistics
import subprocess
from pathlib import Path

import pytest

from support.engines import beside
from support.equation import row_of
from support.host import usable_cpus
from support.moves import shove
from support.shim import Shim
from support.workloads import CALLS, workload

SYS_PIDFD_GETFD = 438


@pytest.fixture
def engine():
    return "bpf"


def cpu_state(daemon, cpu):
    """Maps the hooks' struct cpu_state, and returns its words."""
    for info in Path(f"/proc/{daemon.pid}/fdinfo").iterdir():
        found = re.search(r"map_id:\s+(\d+)", info.read_text())
        table = found and json.loads(subprocess.check_output(
            ["bpftool", "--json", "map", "show", "id", found[1]]))
        if table and table["name"] == "cpus":
            size = table["bytes_value"]
            with open(os.pidfd_open(daemon.pid)) as process, open(ctypes.CDLL(None).syscall(
                    SYS_PIDFD_GETFD, process.fileno(), int(info.name), 0)) as file:
                return memoryview(mmap.mmap(file.fileno(), size * (cpu + 1)))[size * cpu:].cast("Q")
    raise AssertionError("the daemon has no table of CPUs")


def test_software_events_are_read_in_place_where_the_kernel_allows(count_tree):
    allows = b"\0bpf_rdonly_cast\0" in Path("/sys/kernel/btf/vmlinux").read_bytes()
    assert count_tree().status()["bpf"]["reads_in_place"] == allows


def test_a_tally_that_is_off_is_corrected_and_the_status_says_by_how_much(tree, count_tree):
    cpu, a, b = usable_cpus()[0], tree.make("a"), tree.make("b")
    daemon = count_tree(cpus=cpu)
    workload("pingpong", a, b, 20000, 0, 0, cpu=cpu)
    daemon.settle()
    before = daemon.status()["bpf"]["tally_corrections"]
    assert before < 4000, "the tally is wrong even when it is left alone"

    # The first word is the tally of switches. It now looks as if the kernel had hidden some.
    with daemon.stopped():
        cpu_state(daemon, cpu)[0] -= 10000
    daemon.check_history()
    assert daemon.status()["bpf"]["tally_corrections"] - before == pytest.approx(10000, rel=0.1)


@pytest.mark.parametrize("children", [20000, pytest.param(200_000, marks=pytest.mark.soak)])
def test_a_new_child_that_moves_itself_leaves_its_counts_behind(tree, count_tree, children):
    """Some kernels hide the first switch of about one such child in 5,000."""
    a, b = tree.make("a"), tree.make("b")
    daemon = count_tree(interval="500ms")
    workload("movers", a, b, children, 77, timeout=1800)
    assert (daemon.total(a), daemon.total(b)) == (77 * children, 0), daemon.status()["bpf"]


def test_a_running_task_moved_by_another_is_cut_by_a_flush(tree, count_tree, tmp_path):
    first, *others = usable_cpus()
    if not others:
        pytest.skip("the task must run beside its mover")
    route, stops, shim = tree.make("route"), 81, Shim(tmp_path)
    workload("populate", route, stops, 0)
    # On the task's CPU, the daemon would cut the slice just by waking up.
    daemon = count_tree(interval="1s", wrapper=beside(first), env=shim.env)

    def extra_flushes():
        """Those of ticks come to each CPU in turn, and cancel out."""
        return sum(shim.times_reached(cpu) - shim.times_reached(first) for cpu in others)

    before = extra_flushes()
    found = shove(daemon, route, stops)

    calls_per_stop = row_of(daemon.snapshot(), route)["total"][CALLS] / stops
    assert statistics.median(found.misplaced) < calls_per_stop / 4
    # On a busy machine other tasks cut the slices soon enough, so the flushes are counted too.
    flushes = extra_flushes() - before
    assert flushes > len(others)
    assert flushes == pytest.approx(daemon.status()["bpf"]["move_flushes"], abs=len(others))
