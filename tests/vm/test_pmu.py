# SPDX-License-Identifier: MIT
"""
Hardware counters, on the emulated PMU of the arm64 guest. It has seven counters. A cycle there is
exactly a nanosecond, and so is an instruction unless the CPU is idle, so time is the known answer.
"""

from pytest import approx

from boots import ENGINES, scenario
from judge import busy_intervals, checked_history, total
from support.equation import row_of
from support.workloads import CALLS

SWITCHLESS = ("bpf", "ring")


def shortfall(intervals):
    """The fraction of elapsed time that is missing from the system's cycles."""
    return 1 - (sum(snapshot["system"]["delta"]["cycles"] for snapshot in intervals) /
                sum(snapshot["interval_ns"] for snapshot in intervals))


def summed(intervals, cgroup, key):
    return sum((row_of(snapshot, cgroup) if cgroup else snapshot["system"])["delta"][key]
               for snapshot in intervals)


def measured(intervals, cgroup, key):
    """Those in which the event had a counter while the cgroup ran. Only the others have null."""
    rows = [row_of(snapshot, cgroup) for snapshot in intervals]
    for row in rows:
        assert (row["delta"][key] is None) == (row["raw"][key]["running_ns"] == 0)
    return [snapshot for snapshot, row in zip(intervals, rows) if row["delta"][key] is not None]


def scaling_error(intervals, cgroup, key, engine):
    # There each cgroup's own counters take turns, and can miss all of its time in an interval.
    if cgroup and engine == "native":
        intervals = measured(intervals, cgroup, key)
    return abs(summed(intervals, cgroup, key) / summed(intervals, cgroup, "cpu_clock") - 1)


@scenario("arm64", "loop", *ENGINES)
def test_loop_gives_its_known_instructions(seen):
    last = checked_history(seen)[-1]
    short, long = (total(last, cgroup, "instructions_u") for cgroup in ("/short", "/long"))
    assert long - short == 2 * 5_000_000
    assert short == seen["kernel_short"]["cgroups"][0]["instructions:u"]


@scenario("arm64", "loop", "bpf", "native")
def test_task_that_moves_itself_is_counted_from_that_instruction(seen, figure):
    count = total(seen.lines("history")[-1], "/moved", "instructions_u")
    figure("instructions of a loop of 2,000,000:", count)
    assert count == seen["kernel_moved"]["cgroups"][0]["instructions:u"]
    assert 2_000_000 <= count < 2_005_000


@scenario("arm64", "kernel-skew")
def test_kernel_cgroup_events_skew_system_cycles(seen, figure):
    # The counters run a little longer than the ping-pong, but lose nothing while they wait.
    alone, beside = ((counted["elapsed_ns"] - counted["system"]["cycles"]) / played["elapsed_ns"]
                     for played, counted in map(seen.lines, ("alone", "beside")))
    figure("cycles missing:", f"{beside:.2%}")
    assert abs(alone) < 0.001
    assert beside > 0.2


@scenario("arm64", "skew", *SWITCHLESS)
def test_system_cycles_match_elapsed_time_under_a_ping_pong(seen, figure):
    intervals = busy_intervals(checked_history(seen), "/a")
    figure("cycles missing:", f"{shortfall(intervals):.4%}")
    assert abs(shortfall(intervals)) < 0.001
    assert not any("skew" in snapshot for snapshot in intervals)
    assert all(summed(intervals, cgroup, "cycles") > 0.4 * summed(intervals, None, "cycles")
               for cgroup in ("/a", "/b"))


def check_reported_skew(intervals, figure):
    reported = sum(snapshot.get("skew", 0) for snapshot in intervals) / len(intervals)
    figure("cycles missing:", f"{shortfall(intervals):.2%}, reported as {reported:.2%}")
    assert shortfall(intervals) > 0.1
    # The report is the time that cpu-clock was off. The PMU is stopped earlier and started later,
    # so it is a lower bound.
    assert shortfall(intervals) / 4 < reported <= shortfall(intervals)
    assert all(snapshot.get("skew", 0) > 0 for snapshot in intervals)


@scenario("arm64", "skew", "native")
def test_native_reports_the_skew_that_it_causes(seen, figure):
    check_reported_skew(busy_intervals(checked_history(seen), "/a"), figure)


@scenario("arm64", "skew", *ENGINES)
def test_skew_that_another_program_causes_is_reported(seen, figure):
    check_reported_skew(busy_intervals(checked_history(seen), "/c"), figure)


@scenario("arm64", "slew", *ENGINES)
def test_slewed_clock_is_not_taken_for_skew(seen):
    last = checked_history(seen)[-1]
    assert last["interval_ns"] / last["system"]["delta"]["cpu_clock"] == approx(1.05, abs=0.01)
    assert seen["status"]["cpus"]["skew_ns"] == 0


@scenario("arm64", "multiplex", *ENGINES)
def test_twice_as_many_events_as_counters_scale_to_within_two_percent(seen, figure):
    intervals = busy_intervals(checked_history(seen), "/a")
    keys = [f"{kind}{number}" for kind in "ci" for number in range(1, 8)]
    for snapshot in intervals:
        assert snapshot["events"]["cpu_clock"]["status"] == "exact"
        for key in keys:
            assert snapshot["events"][key]["status"] == "scaled"
            assert 0 < snapshot["events"][key]["running"] < 0.9
    errors = {cgroup or "system": max(scaling_error(intervals, cgroup, key, seen.engine)
                                      for key in keys) for cgroup in (None, "/a", "/b")}
    figure("largest errors:", ", ".join(f"{name} {error:.3%}" for name, error in errors.items()))
    assert max(errors.values()) < 0.02
    both = measured(measured(intervals, "/a", "c1"), "/b", "c1")
    assert summed(both, "/a", "c1") > 1.5 * summed(both, "/b", "c1")


@scenario("arm64", "rival", *ENGINES)
def test_event_with_no_counter_is_starved_and_null(seen):
    starved = seen["starved"]
    assert seen["before"]["events"]["cycles"]["status"] == "exact"
    assert row_of(seen["before"], "/idle")["delta"]["cycles"] == 0
    for key in ("cycles", "instructions_u"):
        assert starved["events"][key]["status"] == "starved"
        assert starved["events"][key]["reason"]
        assert all(row["delta"][key] is None for row in (starved["system"], *starved["cgroups"]))
    assert "ghz" not in starved["system"].get("metrics", {})


@scenario("arm64", "rival", *ENGINES)
def test_software_events_go_on_while_hardware_events_starve(seen):
    assert seen["starved"]["events"][CALLS]["status"] == "exact"
    assert total(seen["starved"], "/during") == 1000


@scenario("arm64", "rival", *ENGINES)
def test_counting_recovers_when_the_counters_are_free_again(seen):
    checked_history(seen)
    recovered = seen["recovered"]
    assert recovered["events"]["cycles"]["status"] == "exact"
    assert recovered["system"]["delta"]["cycles"] == approx(recovered["interval_ns"], rel=0.01)
    assert 2_000_000 <= total(recovered, "/after", "instructions_u") < 2_500_000


@scenario("arm64", "rival", *ENGINES)
def test_another_program_gets_its_share_of_the_counters(seen):
    pinning, sharing = seen["pinning"], seen["sharing"]
    assert pinning["system"]["cycles:D"] > 0.95 * pinning["elapsed_ns"]
    assert sharing["system"]["cycles"] > 0.5 * sharing["elapsed_ns"]


@scenario("arm64", "pinned", *ENGINES)
def test_pinned_group_that_found_no_counter_gets_one_when_it_is_free(seen):
    starved, recovered = seen["starved"], seen["recovered"]
    for snapshot in checked_history(seen):
        assert "skew" not in snapshot
        assert snapshot["events"]["c"]["status"] == snapshot["events"]["i"]["status"]
    for key in ("c", "i"):
        assert starved["events"][key]["status"] == "starved"
        assert recovered["events"][key]["status"] == "exact"
    assert recovered["system"]["delta"]["c"] == approx(recovered["interval_ns"], rel=0.01)


@scenario("arm64", "oversize", "bpf")
def test_doctor_and_daemon_agree_on_a_group_larger_than_the_pmu(seen):
    statuses = [event["status"] for event in seen["counted"]["events"].values()]
    assert statuses == 6 * ["exact"] + 2 * ["unsupported"]
    [finding] = (each for each in seen["doctor"]["findings"] if each["check"] == "events")
    assert finding["status"] == "warn"
    assert finding["message"].startswith("6 of 8 can be counted")


@scenario("arm64", "defaults", "bpf")
def test_default_events_that_this_pmu_lacks_are_unsupported(seen):
    events = seen["alone"]["events"]
    assert events["cycles"]["status"] == events["instructions"]["status"] == "exact"
    assert events["cache_misses"]["status"] == "unsupported"
    assert events["cache_misses"]["reason"]
    assert seen["alone"]["system"]["metrics"]["ghz"] == approx(1, rel=0.001)
    assert "cache_mpki" not in seen["alone"]["system"]["metrics"]


@scenario("arm64", "defaults", *ENGINES)
def test_ipc_is_a_true_ratio_under_multiplexing(seen):
    for snapshot in busy_intervals(checked_history(seen), "/bursts"):
        assert snapshot["events"]["cycles"]["status"] == "scaled"
        for row in (snapshot["system"], row_of(snapshot, "/bursts")):
            cycles, instructions = row["raw"]["cycles"], row["raw"]["instructions"]
            assert cycles["running_ns"] == approx(instructions["running_ns"], rel=0.001)
            if cycles["count"]:
                assert row["metrics"]["ipc"] == approx(instructions["count"] / cycles["count"],
                                                       rel=0.01)


@scenario("arm64", "workers", *ENGINES)
def test_run_counts_four_workers_as_four_times_one(seen, figure):
    one, four = (seen[name]["total"]["instructions_u"] for name in ("one", "four"))
    figure("ratio:", f"{four / one:.4f}")
    assert 40_000_000 <= one < 40_500_000
    # Only the first process pays for starting the program.
    assert 3 * 40_000_000 <= four - one < 3 * 40_020_000
    assert seen.text("cgroups_after") == seen.text("cgroups_before")
