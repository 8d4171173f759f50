# SPDX-License-Identifier: MIT
"""What counting takes from the machine: hardware reads at switches, and interrupts at ticks."""

import itertools
import statistics

from pytest import approx

from boots import scenario
from judge import checked_history, total
from support.equation import row_of

ROUNDS = {"bare": 10000, "brief": 100, "full": 2000, "few": 40000, "calm": 30000}

rationed = scenario("arm64", "ration", "bpf 1%")


def instructions_per_round(seen, run):
    """In this guest, each takes a nanosecond."""
    return seen[run]["elapsed_ns"] / ROUNDS[run]


@rationed
def test_hardware_reads_stay_within_max_overhead(seen, figure):
    bare, full, few = (instructions_per_round(seen, run) for run in ("bare", "full", "few"))
    figure("taken by reads:", f"{1 - bare / few:.2%}, and {1 - bare / full:.2%} with no limit")
    assert 1 - bare / full > 0.03
    assert 1 - bare / few <= 0.01
    assert seen["status"]["overhead"]["limit"] == 0.01


@rationed
def test_system_and_software_events_stay_exact_past_max_overhead(seen, figure):
    history = checked_history(seen)
    scaled = [each for each in history if each["events"]["cycles"]["status"] == "scaled"]
    cycles = sum(each["system"]["delta"]["cycles"] for each in scaled)
    error = cycles / sum(each["interval_ns"] for each in scaled) - 1
    figure("error of system cycles:", f"{error:.4%}")
    assert len(scaled) >= 4 and abs(error) < 0.001
    for snapshot in scaled:
        raw = snapshot["system"]["raw"]["cycles"]
        assert raw["running_ns"] == raw["enabled_ns"]
        assert snapshot["events"]["instructions_u"]["status"] == "scaled"
        assert all(snapshot["events"][key]["status"] == "exact"
                   for key in ("cpu_clock", "context_switches", "cpu_wait"))
    assert total(history[-1], "/few-b", "context_switches") == approx(ROUNDS["few"], rel=0.01)
    assert seen["full-counts"]["events"]["cycles"]["status"] == "exact"


def true_instructions(seen, side, rounds):
    """The two exact runs tell a round's instructions:u from those of starting."""
    brief, full = (total(seen[f"{name}-counts"], f"/{name}-{side}", "instructions_u")
                   for name in ("brief", "full"))
    per_round = (full - brief) / (ROUNDS["full"] - ROUNDS["brief"])
    return full + per_round * (rounds - ROUNDS["full"])


def errors_of(seen, run):
    """Of both sides' cycles, and of their instructions:u."""
    cycles, instructions = [], []
    for side in "ab":
        tried = row_of(seen[f"{run}-counts"], f"/{run}-{side}")["total"]
        expected = true_instructions(seen, side, ROUNDS[run])
        cycles.append(abs(tried["cycles"] / tried["cpu_clock"] - 1))
        instructions.append(abs(tried["instructions_u"] / expected - 1))
    return max(cycles), max(instructions)


@rationed
def test_each_cgroup_is_estimated_well_past_max_overhead(seen, figure):
    (cycles, preempting), (calm_cycles, calm) = errors_of(seen, "few"), errors_of(seen, "calm")
    figure("largest errors:", f"cycles {max(cycles, calm_cycles):.2%}; instructions:u {calm:.2%}, "
                              f"and {preempting:.2%} where wake-ups preempt")
    assert max(cycles, calm_cycles, calm) < 0.03
    assert preempting < 0.1  # the limit in docs/engines.md


@rationed
def test_the_reading_is_taken_off_multiplexed_events_too(seen, figure):
    deltas = [row["delta"] for snapshot in seen.lines("crowded-history")
              for row in snapshot["cgroups"]
              if row["cgroup"] == "/crowded-b" and row["delta"]["context_switches"]]
    # An event that had no counter in any of the slices that were read is null.
    known = [delta for delta in deltas if delta["instructions_u"] is not None]
    instructions, rounds = (sum(delta[key] for delta in known)
                            for key in ("instructions_u", "context_switches"))
    error = abs(instructions / true_instructions(seen, "b", rounds) - 1)
    figure("error of instructions:u:", f"{error:.2%}, known in {len(known)} of {len(deltas)}")
    assert rounds > 20000 and error < 0.1  # the limit in docs/engines.md


@scenario("arm64-slow", "slow-pmu", "bpf", kernels=["6.1"])
def test_by_default_slow_reads_bring_a_limit_which_goes_with_them(seen):
    before = seen["status_before"]
    assert before["read_ns"]["cycles"] >= 500
    assert (before["overhead"]["slow_reads"], before["overhead"]["limit"]) == (1, 0.01)
    assert seen["played"]["events"]["cycles"]["status"] == "scaled"
    assert "max_overhead" in seen.text("said")
    assert (seen["status"]["overhead"]["slow_reads"], seen["status"]["overhead"]["limit"]) == (0, 0)


@scenario("x86", "rest", "bpf")
def test_an_idle_cpu_is_left_alone_and_its_time_is_counted_once(seen, figure):
    watched = seen.lines("watched")
    # The median, because the kernel interrupts all CPUs in bursts for reasons of its own.
    per_tick = statistics.median((now[1] - then[1]) / (now[0] - then[0])
                                 for then, now in itertools.pairwise(watched))
    figure("interrupts of an idle CPU for each tick:", f"{per_tick:.2f}")
    assert per_tick < 0.5
    assert seen["status"]["bpf"]["spared_flushes"] > (watched[-1][0] - watched[0][0]) / 2

    history = checked_history(seen)
    for snapshot in history:
        assert "skew" not in snapshot
        # The CPUs of this guest take turns, so each is flushed up to a turn late.
        assert snapshot["system"]["delta"]["cpu_clock"] == approx(
            snapshot["cpus"] * snapshot["interval_ns"], abs=0.3e9)
    assert history[-1]["system"]["total"]["cpu_clock"] == approx(
        sum(each["cpus"] * each["interval_ns"] for each in history), rel=0.01)
    assert 0.09e9 < total(history[-1], "/late", "cpu_clock") < 0.5e9
