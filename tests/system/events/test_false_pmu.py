# SPDX-License-Identifier: MIT
"""A PMU that runs and counts next to nothing. No machine here has one, so the shim plays it."""

from support.host import usable_cpus
from support.shim import NANOSECONDS, NOTHING, false_pmu
from support.workloads import workload


def pmu_warnings(daemon):
    daemon.settle(depth=0)
    return [text for text in daemon.status()["warnings"] if "PMU" in text]


def test_the_status_warns_of_it_once_a_cpu_has_been_busy(count_tree, tree, tmp_path):
    busy, cpu = tree.make("busy"), usable_cpus()[-1]
    dead = count_tree(events="instructions", env=false_pmu(tmp_path, NOTHING))
    sound = count_tree(events="instructions", env=false_pmu(tmp_path, NANOSECONDS))
    workload("spin", busy, 900, cpu=cpu)
    (warning,) = pmu_warnings(dead)
    assert "implausible" in warning and "virtual PMU" in warning
    assert "instructions advanced by 0 while CPU" in dead.log()
    assert dead.status()["cpus"]["implausible"] > 0
    assert not pmu_warnings(sound) and sound.status()["cpus"]["implausible"] == 0
