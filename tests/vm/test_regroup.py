# SPDX-License-Identifier: MIT
"""Groups of counters, and changes to running ones, which kernels schedule in different ways."""

from pytest import approx

from boots import ENGINES, scenario
from judge import total
from support.equation import row_of
from support.workloads import CALLS


@scenario("arm64", "regroup", *ENGINES)
def test_events_that_a_reload_adds_count_at_once(seen):
    before, after = seen["before"], seen["after"]
    assert total(after, "/before", "instructions_u") == total(before, "/before", "instructions_u")
    assert total(after, "/before", "instructions_u") >= 2_000_000
    assert total(after, "/after", CALLS) == 1000
    assert total(after, "/after", "instructions_u") > 0 < total(after, "/after", "cycles_d")
    for key in ("cpu_clock", "cycles_d"):
        assert after["system"]["delta"][key] == approx(after["interval_ns"], rel=0.01)


@scenario("arm64", "mixed-group", *(f"{engine} {group}" for engine in ENGINES for group in (
    "task-clock,page-faults,instructions:u", "instructions:u,task-clock,page-faults")))
def test_group_of_several_pmus_agrees_with_its_events_alone(seen):
    counts = row_of(seen["after"], "/job")["total"]
    assert counts["instructions_u"] == counts["alone"] >= 20_000_000
    assert counts["page_faults"] == counts["faults"] > 0
    assert counts["task_clock"] >= 20_000_000
