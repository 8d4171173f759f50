# SPDX-License-Identifier: MIT
"""Judging the processes of past intervals, on the host and in guests."""

from typing import Any


def time_of(processes: list[dict[str, Any]], **wanted: object) -> int:
    return sum(entry["delta"]["cpu_clock"] for entry in processes
               if all(entry[key] == value for key, value in wanted.items()))


def check_sum(reply: Any) -> None:
    assert (time_of(reply["processes"]) + reply["rest"]["delta"]["cpu_clock"]
            == reply["delta"]["cpu_clock"])


def check_near_rusage(measured_ns: int, truth: dict[str, int]) -> None:
    """`truth` is from `workload steps`. What a hypervisor took is in cpu-clock, not in rusage."""
    print(f"{measured_ns} against {truth}: {100 * (measured_ns / truth['cpu_ns'] - 1):+.2f}%")
    assert 0.95 * truth["cpu_ns"] < measured_ns < 1.05 * truth["cpu_ns"] + truth["stolen_ns"]


def check_parts(entries: list[dict[str, Any]], spun_ms: list[int], truth: dict[str, int]) -> None:
    """Each has what it spun for, and together they have no more than was used."""
    for entry, ms in zip(entries, spun_ms, strict=True):
        assert entry["delta"]["cpu_clock"] > 0.98e6 * ms, entries
    check_near_rusage(time_of(entries), truth)
