# SPDX-License-Identifier: MIT
"""CPUs that come and go, CPUs that must be left alone, and many CPUs."""

import re

from pytest import approx

from boots import ENGINES, KERNELS, RT_KERNELS, scenario
from judge import checked_history, removed_totals, total
from support.equation import row_of
from support.workloads import CALLS

hotplug = scenario("x86", "hotplug", *(f"{engine} udev" for engine in ENGINES), "bpf no-udev")


@hotplug
def test_cpu_that_was_off_at_start_is_counted_once_it_is_on(seen):
    assert seen["off_at_start"]["cpus"] == 3
    assert total(seen.lines("history")[-1], "/late") == 1000


@hotplug
def test_cpu_keeps_its_counts_when_it_goes_off_and_resumes_when_it_is_back(seen):
    last = seen.lines("history")[-1]
    assert (seen["off"]["cpus"], last["cpus"]) == (3, 4)
    assert total(last, "/leaving") == total(last, "/back") == 1000


@hotplug
def test_counting_resumes_after_off_and_on_within_one_interval(seen):
    assert total(seen.lines("history")[-1], "/blink") == 1000
    assert seen["status"]["cpus"]["reopened"] >= 2
    assert seen["status"]["cpus"]["gap_ns"] > 0


@hotplug
def test_hotplug_lowers_no_total_and_costs_other_cpus_nothing(seen):
    assert total(checked_history(seen)[-1], "/steady") == seen["paced"]["calls"]


@scenario("x86", "hotplug-notice", "bpf")
def test_cpu_that_is_back_need_not_wait_for_a_tick(seen):
    assert total(seen["now"], "/back") == 1000


uncore = scenario("x86", "uncore", "bpf", kernels=["6.12"], extended=True)


def uncore_state(snapshot):
    """The status of the made-up event, and what has been measured of it."""
    return snapshot["events"]["made_up"]["status"], snapshot["system"]["raw"]["made_up"]["count"]


@uncore
def test_uncore_event_is_counted_on_a_socket_that_was_off_at_start(seen):
    assert uncore_state(seen["first_only"]) == ("exact", 100)
    assert uncore_state(seen["both"]) == ("exact", 100 + 2000)


@uncore
def test_uncore_event_is_not_exact_while_a_socket_is_off(seen):
    assert uncore_state(seen["leaving"]) == ("scaled", 100 + 2000)
    assert uncore_state(seen["off"]) == ("scaled", 100)
    assert seen["off"]["events"]["made_up"]["running"] == approx(0.5, abs=0.05)


@uncore
def test_uncore_event_is_exact_again_when_its_socket_is_back_on_another_cpu(seen):
    assert uncore_state(seen["back"]) == ("exact", 100 + 30000)
    checked_history(seen)


@uncore
def test_uncore_event_survives_off_and_on_within_one_interval(seen):
    assert uncore_state(seen["blink"])[0] == "scaled"
    assert uncore_state(seen["after_blink"]) == ("exact", 100 + 30000)


@scenario("x86", "chaos", *ENGINES, kernels=KERNELS + RT_KERNELS)
def test_hotplug_reload_and_churn_at_once_lose_nothing(seen):
    history = checked_history(seen)
    assert "preempt=full" in seen.text("cmdline")
    assert ("PREEMPT_RT" in seen.text("version")) == (seen.kernel in RT_KERNELS)
    assert len({snapshot["instance"] for snapshot in history}) == 1
    assert total(history[-1], "/steady") == seen["paced"]["calls"]
    assert total(history[-1], "/churn") == seen["lives"] * 100
    assert total(history[-1], "/after") == 2000
    assert total(history[-1], "/after", "context_switches") >= 2
    if seen.engine != "native":
        assert [count for _, count in removed_totals(history, "/churn/")] == [100] * seen["lives"]


@scenario("hybrid", "cpus", *ENGINES)
def test_cpus_outside_the_setting_are_never_interrupted(seen):
    last = checked_history(seen)[-1]
    assert (last["cpus"], total(last, "/inside"), total(last, "/outside")) == (2, 1000, 0)
    sent = re.findall(r"to=(\d+) function=(\w+)", seen.text("sent"))
    ours = {int(cpu) for cpu, function in sent if re.search("perf|bpf|remote_function", function)}
    assert ours == {0, 1}, sent


def many_cpus(*variants):
    return scenario("x86-64cpus", "many-cpus", *variants, kernels=["6.12"], extended=True)


@many_cpus("bpf 2000", "ring 4")
def test_counts_are_exact_on_64_cpus(seen):
    last = checked_history(seen)[-1]
    each, groups = sum(range(1, 65)), int(seen.arguments[1])
    assert last["cpus"] == 64
    assert [total(last, f"/group-{index}") for index in range(groups)] == [each] * groups
    assert row_of(last, "/")["total"][CALLS] == groups * each


@many_cpus("bpf 2000")
def test_status_gives_the_kernel_memory_of_the_maps(seen, figure):
    maps = {name: int(size) for size, name in
            re.findall(r"memlock:\s+(\d+)\nmap_id:\s+(\d+)", seen.text("maps"))}
    idle, reported = (seen[name]["bpf"]["memory_bytes"] for name in ("status_idle", "status"))
    figure("bytes:", f"{idle} at start, then {reported}; the kernel says {sum(maps.values())}")
    assert seen["status"]["bpf"]["spilled"] > 0
    assert reported == approx(sum(maps.values()), rel=0.05)


@scenario("x86", "switching", "native")
def test_a_cpu_that_pauses_within_a_switch_is_not_taken_for_offline(seen):
    last = checked_history(seen)[-1]
    assert seen["status"]["cpus"]["reopened"] == 0
    assert (total(last, "/a"), total(last, "/b")) == (20000, 40000)
