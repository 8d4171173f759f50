# SPDX-License-Identifier: MIT
"""Hosts that a test must not make of the build host: cgroup v1, systemd, lockdown, a set clock."""

import re

from pytest import approx

from boots import ENGINES, scenario
from judge import checked_history, removed_totals, total
from support.equation import row_of, rows_of
from support.workloads import CALLS

v1 = scenario("hybrid", "v1", *ENGINES)


@v1
def test_cgroup_v1_is_counted_exactly(seen):
    history = checked_history(seen)
    assert (seen["status"]["cgroup_version"], seen["status"]["engine"]) == (1, seen.engine)
    assert total(seen["before"], "/test/old/leaf") == total(seen["before"], "/test") == 1000
    assert total(history[-1], "/test/churn") == 1000
    if seen.engine != "native":
        assert removed_totals(history, "/test/churn/") == [
            (f"/test/churn/life-{index}", 100) for index in range(10)]


@v1
def test_renamed_cgroup_keeps_its_id_and_total(seen):
    before, after = seen["before"], seen["after"]
    assert not rows_of(after, "/test/old")
    assert row_of(after, "/test/new/leaf")["id"] == row_of(before, "/test/old/leaf")["id"]
    assert [total(after, f"/test/new{path}") for path in ("/leaf", "/later", "")] == [
        1500, 70, 1570]


@v1
def test_run_makes_and_removes_a_cgroup_on_v1(seen):
    assert re.search(r"^\d+:perf_event:/.*cgperf", seen.text("membership"), re.MULTILINE)
    assert seen["run"]["total"][CALLS] == 4000
    assert seen.text("cgroups_after") == seen.text("cgroups_before")


@scenario("hybrid", "unfollowed", "ring", "native")
def test_engine_refuses_a_tree_that_it_cannot_follow(seen):
    assert seen["refusal"] == 1
    assert "perf_event" in seen.text("message")
    assert "counting with" not in seen.text("message")


def check_scope(seen):
    checked_history(seen)
    assert re.search(r"^0::/.*cgperf.*\.scope$", seen.text("membership"), re.MULTILINE)
    assert seen.text("unit") == "active"
    assert seen["run"]["total"][CALLS] == 4000


@scenario("x86", "whole-host", *ENGINES)
def test_run_uses_a_transient_scope_under_systemd(seen):
    check_scope(seen)
    if seen.engine == "bpf":
        assert seen["private"]["private_daemon"] == "no cgperfd is running"
        assert [run["total"][CALLS] for run in seen["private"]["runs"]] == [4000, 4000]
        assert re.search(r"/cgperf-run-[-0-9a-f]+\.scope$", seen["private"]["cgroup"])


@scenario("hybrid", "whole-host", "auto")
def test_hybrid_host_reports_the_tree_that_systemd_keeps(seen):
    status = seen["status"]
    assert (status["engine"], status["cgroup_root"]) == ("bpf", "/sys/fs/cgroup/unified")
    assert row_of(seen.lines("history")[-1], "/system.slice/job.service")["unit"] == "job.service"
    check_scope(seen)


@scenario("hybrid", "clock", "bpf")
def test_clock_steps_lose_nothing(seen):
    history = checked_history(seen)
    steps = [after["time"] - before["time"] for before, after in zip(history, history[1:])]
    assert [step for step in steps if abs(step) > 600] == approx([3600, -7200], abs=60)
    assert total(history[-1], "/steady") == seen["paced"]["calls"]
    elapsed_ns = sum(snapshot["interval_ns"] for snapshot in history)
    assert history[-1]["system"]["total"]["cpu_clock"] == approx(4 * elapsed_ns, rel=0.05)


@scenario("hybrid", "clock", "bpf")
def test_clock_steps_keep_the_archive_whole_and_in_order(seen):
    def outline(snapshots):
        return [(each["instance"], each["seq"], each["time"], each["system"]) for each in snapshots]

    history = seen.lines("history")
    assert outline(seen.lines("archived")[:len(history)]) == outline(history)
    assert outline(seen.lines("ahead")) == outline(
        each for each in history if each["time"] > history[0]["time"] + 1800)
    for name in ("window", "span", "dead"):
        rows = rows_of(seen[name], "/steady")
        assert sum(row["delta"][CALLS] for row in rows) == seen["paced"]["calls"], name


def check_page_faults(seen):
    last = checked_history(seen)[-1]
    few, many = (total(last, cgroup, "page_faults") for cgroup in ("/few", "/many"))
    assert many - few == approx(2000, abs=5)
    assert f"counting with the {last['engine']} engine" in seen.text("log")


@scenario("x86", "denied", "auto capabilities")
def test_denied_bpf_is_an_announced_fall_back(seen):
    assert seen["status"]["engine"] == ("native" if seen.kernel == "5.10" else "ring")
    assert "bpf" in seen["status"]["engine_reason"]
    assert "bpf" in seen.text("log")
    check_page_faults(seen)


@scenario("x86", "denied", "auto interpreter", kernels=["6.12"], extended=True)
def test_without_the_jit_compiler_counters_are_read_by_calls(seen):
    assert seen["status"]["bpf"]["reads_in_place"] == 0
    check_page_faults(seen)


@scenario("x86", "denied", "auto lockdown", last=True)
def test_locked_down_kernel_is_still_counted(seen, figure):
    figure("engine:", seen["status"]["engine_reason"])
    assert seen["status"]["engine"] == "bpf" or "bpf" in seen["status"]["engine_reason"]
    check_page_faults(seen)
