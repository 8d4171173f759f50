# SPDX-License-Identifier: MIT
"""The processes of past intervals on other kernels, which differ in how they name and end one."""

import pytest

from boots import scenario
from support.process_times import check_near_rusage, check_sum, time_of


@scenario("x86", "processes")
def test_processes_are_named_after_they_have_exited(seen):
    found, spinner, runs = seen["reply"]["processes"], seen["spinner"], seen["runs"]
    check_sum(seen["reply"])
    assert seen["reply"]["rest"]["delta"]["cpu_clock"] < 0.01 * time_of(found)
    check_near_rusage(time_of(found, pid=spinner["child"], ppid=spinner["parent"]), spinner)
    assert time_of(found, comm="second") == pytest.approx(2 * time_of(found, comm="a-longer-name"),
                                                          rel=0.1)
    check_near_rusage(time_of(found, cgroup="/swarm") - time_of(found, pid=runs["parent"]), runs)
    assert sum(entry.get("exits", entry.get("exited", 0))
               for entry in found if entry["comm"] == "short") == 100
