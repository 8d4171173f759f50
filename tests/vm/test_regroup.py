# SPDX-License-Identifier: MIT
"""Changing the events of running counter groups, which kernels schedule in different ways."""

from pytest import approx

from boots import ENGINES, scenario
from judge import total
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
