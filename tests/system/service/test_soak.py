# SPDX-License-Identifier: MIT
"""A light, varied load for a long time with everything on, so that rare faults and leaks show."""

import os
import shutil
import signal
import time

import pytest

from support.archives import calls_in, settle_archive
from support.audit import audit, routes_of
from support.host import SOURCE, descriptors_of, process_status, sanitizer_options
from support.waiting import wait_for
from support.workloads import workload

SOAK_SECONDS = float(os.environ.get("CGPERF_SOAK_SECONDS", 1800))


def run_a_pod(daemon, tree, files, name):
    container = tree.make(files.pod_container(f"soak/{name}/main"))
    workload("calls", container, 1)
    wait_for(lambda: any(row.get("pod") == name for row in daemon.snapshot()["cgroups"]),
             "the pod's name")
    (tree / "kubepods.slice").remove()
    shutil.rmtree(files.root / "var")


def live_for(daemon, tree, files, seconds):
    """Rests between rounds, to leave the machine to others. Returns resident kB after each."""
    a, b = tree.make("load/a"), tree.make("load/b")
    routes = routes_of(daemon)
    resident_kb = []
    run_a_pod(daemon, tree, files, "first")  # starts the reader of names, which stays
    settle_archive(daemon)
    with audit(daemon, tree, pause_us=20000):
        # After a read of the archive, SQLite keeps one for the next.
        descriptors = descriptors_of(daemon.pid) + 1
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            workload("lives", a, 10, 5, 1000)
            workload("pingpong", a, b, 100, 1, 2)
            workload("hop", a, b, 5, 4, 6)
            for route in routes:
                daemon.read(route)
            if len(resident_kb) % 5 == 4:
                run_a_pod(daemon, tree, files, f"pod-{len(resident_kb)}")
            if len(resident_kb) % 20 == 0:
                daemon.process.send_signal(signal.SIGHUP)
            resident_kb.append(int(process_status(daemon.pid)["VmRSS"].split()[0]))
            time.sleep(min(0.5, seconds / 10))
        calls = len(resident_kb) * (50 + 300 + 50)
        assert daemon.total("/load") == calls
        wait_for(lambda: descriptors_of(daemon.pid) <= descriptors, "descriptors to be closed")
    settle_archive(daemon)
    assert calls_in([daemon.snapshot(window="1d", cgroup="/load", depth=1)], "/load") == calls
    return resident_kb


def test_a_varied_load_stays_exact_at_the_shortest_interval(tree, files, count_everything):
    live_for(count_everything(interval="10ms"), tree, files, 0.5)


@pytest.mark.soak
def test_it_stays_exact_and_level_for_half_an_hour(tree, files, start_daemon, everything):
    daemon = start_daemon(**everything, interval="10ms", history=f"{SOAK_SECONDS / 6:.0f}s",
                          env=sanitizer_options("quarantine_size_mb=2"))
    resident_kb = live_for(daemon, tree, files, SOAK_SECONDS)
    print("resident kB:", resident_kb[::len(resident_kb) // 10 + 1], daemon.status())
    assert resident_kb[-1] <= 1.15 * max(resident_kb[:len(resident_kb) // 2])


@pytest.mark.soak
def test_valgrind_finds_no_error_leak_or_open_descriptor(tree, files, count_everything, tmp_path):
    with (tmp_path / "report").open("w+") as report:
        daemon = count_everything(interval="200ms", history="5s", stderr=report.fileno(), wrapper=[
            "valgrind", "--vgdb=no", "--track-fds=yes", "--leak-check=full", "--error-exitcode=99",
            "--error-markers=FINDING",
            f"--suppressions={SOURCE}/tests/system/service/valgrind.supp"])
        pids = daemon.pid, daemon.helper_pid()
        try:
            live_for(daemon, tree, files, min(SOAK_SECONDS, 20))
            daemon.stop()
        finally:
            text = (tmp_path / "report").read_text()
            print(text)

    # That covers the reader of names and its parsers, which may be killed before their summaries.
    assert "FINDING" not in text
    for pid in pids:
        assert f"=={pid}== ERROR SUMMARY: 0 " in text
        assert f"=={pid}== FILE DESCRIPTORS: 3 open (3 std)" in text
