# SPDX-License-Identifier: MIT
"""A light, varied load for a long time, so that rare faults and slow leaks can show."""

import os
import re
import signal
import time

import pytest

from support.audit import audit
from support.host import SOURCE, descriptors_of, process_status, sanitizer_options
from support.waiting import wait_for
from support.workloads import workload

SOAK_SECONDS = float(os.environ.get("CGPERF_SOAK_SECONDS", 1800))
ROUTES = ("/v1/snapshot?now=1", "/v1/snapshot?per_cpu=1&raw=1", "/v1/snapshot?window=1s",
          "/v1/snapshot?format=keyed", "/v1/processes?cgroup=/", "/v1/status", "/metrics")


def live_for(daemon, tree, seconds):
    """Rests between rounds, to leave the machine to others. Returns resident kB after each."""
    a, b = tree.make("load/a"), tree.make("load/b")
    resident_kb = []
    with audit(daemon, tree, pause_us=20000):
        descriptors = descriptors_of(daemon.pid)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            workload("lives", a, 10, 5, 1000)
            workload("pingpong", a, b, 100, 1, 2)
            workload("hop", a, b, 5, 4, 6)
            for route in ROUTES:
                daemon.read(route)
            if len(resident_kb) % 20 == 0:
                daemon.process.send_signal(signal.SIGHUP)
            resident_kb.append(int(process_status(daemon.pid)["VmRSS"].split()[0]))
            time.sleep(min(0.5, seconds / 10))
        assert daemon.total("/load") == len(resident_kb) * (50 + 300 + 50)
        wait_for(lambda: descriptors_of(daemon.pid) <= descriptors, "descriptors to be closed")
    return resident_kb


def test_a_varied_load_stays_exact_at_the_shortest_interval(tree, count_tree):
    live_for(count_tree(interval="10ms"), tree, 0.5)


@pytest.mark.soak
def test_it_stays_exact_and_level_for_half_an_hour(tree, start_daemon):
    daemon = start_daemon(cgroup_root=tree, interval="10ms", history=f"{SOAK_SECONDS / 6:.0f}s",
                          env=sanitizer_options("quarantine_size_mb=2"))
    resident_kb = live_for(daemon, tree, SOAK_SECONDS)
    print("resident kB:", resident_kb[::len(resident_kb) // 10 + 1], daemon.status())
    assert resident_kb[-1] <= 1.15 * max(resident_kb[:len(resident_kb) // 2])


@pytest.mark.soak
def test_valgrind_finds_no_error_leak_or_open_descriptor(tree, count_tree, tmp_path):
    with (tmp_path / "report").open("w+") as report:
        daemon = count_tree(interval="200ms", stderr=report.fileno(), wrapper=[
            "valgrind", "--vgdb=no", "--track-fds=yes", "--leak-check=full", "--error-exitcode=99",
            f"--suppressions={SOURCE}/tests/system/service/valgrind.supp"])
        try:
            live_for(daemon, tree, min(SOAK_SECONDS, 20))
            daemon.stop()
        finally:
            text = (tmp_path / "report").read_text()
            print(text)

    # One summary is the helper's.
    assert re.findall(r"ERROR SUMMARY: (\d+)", text) == ["0", "0"]
    assert re.findall(r"FILE DESCRIPTORS: (\d+) open \((\d+) std\)", text) == [("3", "3")] * 2
