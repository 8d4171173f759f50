# SPDX-License-Identifier: MIT
"""The doctor and its self-test, on a PMU and beside a real-time task."""

import re

from boots import ENGINES, scenario


def finding(report, check):
    (found,) = (each for each in report["findings"] if each["check"] == check)
    return found["status"], found["message"]


@scenario("arm64", "census", kernels=["6.12"])
def test_an_event_on_a_fixed_counter_needs_no_general_one(seen):
    assert finding(seen["fitting"], "counters") == (
        "ok", "6 of 6 general counters are free, and the events need 6")
    status, message = finding(seen["crowded"], "counters")
    assert status == "warn" and "need 7" in message
    assert finding(seen["beside_rival"], "counters") == (
        "ok", "1 of 6 general counters are free, and the events need 1")


@scenario("arm64", "census", kernels=["6.12"])
def test_a_sound_pmu_is_plausible(seen):
    assert finding(seen["fitting"], "pmu_counts")[0] == "ok"


@scenario("arm64", "census", kernels=["6.12"])
def test_the_reads_of_hardware_counters_are_timed(seen, figure):
    _, message = finding(seen["fitting"], "reads")
    figure("reads:", message)
    # Here a nanosecond is an instruction.
    assert 20 < int(re.match(r"a read of \S+ takes (\d+) ns", message)[1]) < 2000


@scenario("arm64", "self-test", *ENGINES, kernels=["6.12"])
def test_self_test_passes_on_a_pmu(seen, figure):
    report = seen["report"]
    passed = {(test["name"], test.get("cgroup")): test["measured"]
              for test in report["tests"] if test["status"] == "pass"}
    figure("instructions of a loop of 120,000,000:", passed["instructions:u", "a"])
    assert report["passed"] and report["engine"] == seen.engine
    assert 120_000_000 <= passed["instructions:u", "a"] < 120_100_000
    assert 40_000_000 <= passed["instructions:u", "b"] < 40_100_000
    assert ("cycles", "a") in passed and ("cycles", "b") in passed
    assert report["counters"] == [{"cpu": 0, "total": 6, "free": 6}]
    assert not seen.text("left")


@scenario("x86", "realtime", kernels=["6.12", "5.10"])
def test_a_real_time_spinner_is_named_before_it_can_block_anything(seen):
    words = f"thread {seen['spinner']} holds CPU 3"
    status, message = finding(seen["doctor"], "realtime")
    assert status == "warn" and words in message
    assert words in seen.text("refusal") and words in seen.text("log")
