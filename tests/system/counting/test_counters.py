# SPDX-License-Identifier: MIT
"""On every engine, counters are opened so that they count, and only when they have to be."""

import itertools
import signal

import pytest

from support.equation import row_of
from support.host import usable_cpus
from support.shim import Shim
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, Background, workload_inside

# The kernel has a PMU for each clock, one for tracepoints, and one for other software events.
# Each member is given with the key of a twin that is counted alone.
MEMBERS = {"cpu-clock": "cpu", "task-clock": "task", "page-faults": "faults",
           "context-switches": "switches"}
ORDERS = [*itertools.permutations(("cpu-clock", "task-clock", "page-faults", CALLS_EVENT), 2),
          ("task-clock", "context-switches", CALLS_EVENT, "cpu-clock", "page-faults")]
ALONE = ",".join(f"{event}/name={key}/" for event, key in MEMBERS.items())


def reload(daemon, text):
    before = daemon.status()["daemon"]["reloads"]
    daemon.config_file.write_text(text)
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: daemon.status()["daemon"]["reloads"] > before, "the reload")


def events_with(group):
    """The group comes last, since opening any later counter could start it by chance."""
    return f"events = {ALONE},{{{','.join(group)}}}"


def check_group(daemon, cgroup, group):
    daemon.settle()
    workload_inside(cgroup, "touch", 5000)
    workload_inside(cgroup, "calls", 3000)
    workload_inside(cgroup, "spin", 20)

    snapshot = daemon.settle()
    total = row_of(snapshot, cgroup)["total"]
    assert total["faults"] >= 5000 and total["cpu"] >= 20e6
    for event in group:
        key = CALLS if event == CALLS_EVENT else event.replace("-", "_")
        alone = 3000 if event == CALLS_EVENT else total[MEMBERS[event]]
        assert total[key] == (pytest.approx(alone, rel=0.1) if "clock" in event else alone), group
        assert snapshot["events"][key]["status"] == "exact"


@pytest.mark.parametrize("group", [("cpu-clock", "page-faults"), ("page-faults", "task-clock"),
                                   ORDERS[-1]], ids=",".join)
def test_a_group_agrees_with_its_events_counted_alone(tree, count_tree, group):
    cgroup = tree.make("early")
    check_group(count_tree(events=None, config=events_with(group)), cgroup, group)


def test_a_group_that_a_reload_brings_agrees_in_any_order(tree, count_tree):
    daemon = count_tree(events=None, interval="20ms", config=f"events = {ALONE}")
    for index, group in enumerate(ORDERS):
        # Every other cgroup is there before its group, and the rest come after it.
        if index % 2:
            tree.make(f"job-{index}")
        reload(daemon, events_with(group))
        check_group(daemon, tree.make(f"job-{index}"), group)


def test_a_reload_that_keeps_the_events_opens_nothing_and_loses_nothing(tree, count_tree, tmp_path):
    events = f"events = {CALLS_EVENT},{{cpu-clock,page-faults,software/config=0x7fff/}},cycles\n"
    cgroup, shim = tree.make("busy"), Shim(tmp_path)
    daemon = count_tree(events=None, config=events, env=shim.env)
    opened = shim.counters_opened()
    with Background("paced", cgroup, 20000, 0, cpu=usable_cpus()[-1]) as busy:
        for index in range(100):
            reload(daemon, events + f"history = {1 + index // 10}min")
        calls = busy.finish()["calls"]

    assert shim.counters_opened() == opened > 0
    assert daemon.total(cgroup) == calls
