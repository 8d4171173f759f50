# SPDX-License-Identifier: MIT
"""The doctor, on a PMU and beside a real-time task."""

from boots import scenario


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


@scenario("x86", "realtime")
def test_a_real_time_spinner_is_named_before_it_can_block_anything(seen):
    words = f"thread {seen['spinner']} holds CPU 3"
    status, message = finding(seen["doctor"], "realtime")
    assert status == "warn" and words in message
    assert words in seen.text("log")
