# SPDX-License-Identifier: MIT
"""What only the native engine has: descriptors for each cgroup, and the skew that they cause."""

import signal

from support.engines import beside
from support.equation import row_of
from support.host import descriptors_of, usable_cpus
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, Background, workload

CPU = usable_cpus()[-1]
LIMIT = 256


def start_limited(start_daemon, scratch, **settings):
    return start_daemon(engine="native", cgroup_root=scratch, nofile=LIMIT, cpus=CPU, **settings)


def paths(daemon):
    return {row["cgroup"] for row in daemon.settle()["cgroups"] if row["state"] == "live"}


def is_short_of_descriptors(daemon):
    return any("descriptors" in warning for warning in daemon.status()["warnings"])


def test_at_the_descriptor_limit_the_shallower_cgroups_are_kept(start_daemon, scratch):
    for index in range(20):
        scratch.make(f"top-{index}/middle/leaf")
    daemon = start_limited(start_daemon, scratch)
    workload("calls", scratch / "top-7/middle/leaf", 1000, cpu=CPU)

    kept = paths(daemon)
    assert {f"/top-{index}" for index in range(20)} < kept
    assert not any(path.endswith("leaf") for path in kept)
    assert {row["cgroup"] for row in daemon.history()[0]["cgroups"]} == kept
    assert daemon.total("/top-7") == 1000
    figures = daemon.status()["native"]
    assert figures["cgroups"] == figures["cgroups_max"] == len(kept)
    assert figures["left_out"] == 61 - len(kept)
    assert sum(row.get("folded", 0) for row in daemon.snapshot()["cgroups"]) == 61 - len(kept)
    assert is_short_of_descriptors(daemon)
    assert descriptors_of(daemon.pid) <= LIMIT * 3 / 4


def test_deep_cgroups_make_way_for_shallow_ones_and_come_back(start_daemon, scratch):
    deepest = scratch.make("/".join("d" * 25))
    deepest_path = "/d" * 25
    daemon = start_limited(start_daemon, scratch, wrapper=beside(CPU))
    assert deepest_path in paths(daemon) and not is_short_of_descriptors(daemon)

    with Background("paced", deepest, 10, 200, cpu=CPU) as paced:
        shallow = [scratch.make(f"new-{index}") for index in range(20)]
        wait_for(lambda: {f"/new-{index}" for index in range(20)} < paths(daemon), "the new ones")
        assert deepest_path not in paths(daemon) and is_short_of_descriptors(daemon)

        for cgroup in shallow:
            cgroup.remove()
        wait_for(lambda: deepest_path in paths(daemon), "the deep one to come back")
        wait_for(lambda: not is_short_of_descriptors(daemon), "the warning to end")
        calls = paced.finish()["calls"]
    assert daemon.total("/d") == calls


def test_a_cgroup_that_is_given_up_while_it_runs_is_counted_once(start_daemon, scratch):
    """So busy a leaf is always ahead of its ancestors, which are read before it."""
    deepest = scratch.make("/".join("d" * 25))
    daemon = start_limited(start_daemon, scratch)
    with Background("paced", deepest, 1000, 0, cpu=CPU) as paced:
        daemon.settle()
        for index in range(20):
            scratch.make(f"new-{index}")
        wait_for(lambda: "/d" * 25 not in paths(daemon), "the deep one to be given up")
        calls = paced.finish()["calls"]
    assert daemon.total("/d") == calls


def test_reload_with_more_events_gives_up_cgroups_and_goes_on(start_daemon, scratch):
    for index in range(30):
        scratch.make(f"top-{index}/leaf")
    daemon = start_limited(start_daemon, scratch, events=None, config=f"events = {CALLS_EVENT}")
    workload("calls", scratch / "top-29/leaf", 100, cpu=CPU)
    assert len(paths(daemon)) == 61

    daemon.config_file.write_text(f"events = {CALLS_EVENT},cpu-clock,page-faults")
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: is_short_of_descriptors(daemon), "a warning")
    workload("calls", scratch / "top-29/leaf", 100, cpu=CPU)
    assert "/top-29/leaf" not in paths(daemon)
    assert daemon.total("/top-29") == 200
    assert descriptors_of(daemon.pid) <= LIMIT * 3 / 4


def test_removed_cgroups_give_their_descriptors_back(start_daemon, scratch):
    daemon = start_daemon(engine="native", cgroup_root=scratch)
    before = descriptors_of(daemon.pid)
    workload("populate", scratch.make("many"), 30, 0)
    wait_for(lambda: len(paths(daemon)) == 32)
    assert descriptors_of(daemon.pid) > before + 100

    (scratch / "many").remove()
    wait_for(lambda: descriptors_of(daemon.pid) <= before, "the descriptors to be closed")
    wait_for(lambda: daemon.status()["native"]["watches"] == 1, "the watches to be removed")


def test_child_that_runs_while_it_is_read_is_counted_once(start_daemon, scratch):
    leaf = scratch.make("a/b/c")
    daemon = start_daemon(engine="native", cgroup_root=scratch, interval="10ms")
    workload("calls", leaf, 500_000)

    snapshot = daemon.settle()
    assert [row_of(snapshot, path)["total"][CALLS] for path in ("/", "/a", "/a/b", "/a/b/c")] == [
        500_000] * 4


def test_skew_is_reported_under_a_ping_pong(start_daemon, scratch):
    a, b = scratch.make("a"), scratch.make("b")
    daemon = start_daemon(engine="native", cgroup_root=scratch, cpus=CPU)
    with Background("pingpong", a, b, 10**9, 0, 0, cpu=CPU):
        snapshot = wait_for(lambda: next((snapshot for snapshot in [daemon.settle()]
                                          if snapshot.get("skew", 0) > 0.02), None), "skew")
    raw = daemon.snapshot(since=snapshot["seq"] - 1, raw=1)["system"]["raw"]["cpu_clock"]
    assert raw["count"] < raw["enabled_ns"] == raw["running_ns"]
