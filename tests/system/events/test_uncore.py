# SPDX-License-Identifier: MIT
"""
An uncore PMU whose mask changes. It is made up: its event is the tracepoint of the calls, and each
CPU stands for a socket. Counters that die with their CPU are tried in a guest.
"""

from pathlib import Path

import pytest

from support import host
from support.cpus import put
from support.workloads import workload

PMUS = "/sys/bus/event_source/devices"
FIRST, SECOND = host.usable_cpus()[0], host.usable_cpus()[-1]

pytestmark = pytest.mark.skipif(FIRST == SECOND, reason="needs two CPUs")


class MadeUp:
    def __init__(self, folder, start_daemon):
        self.folder, self.start_daemon = folder, start_daemon
        config = (host.TRACEFS / "events/syscalls/sys_enter_getpgid/id").read_text().strip()
        self.events = f"events = cpu-clock,uncore_box/config={config},name=made_up/"
        (folder / "uncore_box").mkdir(parents=True)
        (folder / "uncore_box/type").write_text(Path(PMUS, "tracepoint/type").read_text())

    def set_mask(self, *cpus):
        (self.folder / "uncore_box/new").write_text(",".join(map(str, cpus)))
        (self.folder / "uncore_box/new").rename(self.folder / "uncore_box/cpumask")

    def start(self, **options):
        mount = f'mount --bind "$0" {PMUS} && exec "$@"'
        self.daemon = self.start_daemon(config=self.events, events=None, **options,
                                        wrapper=["unshare", "--mount", "sh", "-c", mount,
                                                 self.folder])

    def try_calls(self):
        """The status, and the CPUs whose calls were counted. Other programs make a few too."""
        since = self.daemon.settle(depth=0)["seq"]
        workload("calls", "-", 100_000, cpu=FIRST)
        workload("calls", "-", 200_000, cpu=SECOND)
        merged = self.daemon.settle(depth=0, since=since, raw=1)
        counted = round(merged["system"]["raw"]["made_up"]["count"] / 100_000)
        return (merged["events"]["made_up"]["status"],
                [[], [FIRST], [SECOND], [FIRST, SECOND]][counted])

    def statuses(self):
        return {each["events"]["made_up"]["status"] for each in self.daemon.history(depth=0)}


@pytest.fixture
def pmu(tmp_path, start_daemon):
    """Like sysfs and unlike `tmp_path`, its folder is open to the daemon's user."""
    return MadeUp(tmp_path / "devices", start_daemon)


def test_sockets_are_followed_as_they_come_and_go(pmu):
    pmu.set_mask(FIRST)
    pmu.start()
    assert pmu.try_calls() == ("exact", [FIRST])
    pmu.set_mask(FIRST, SECOND)
    assert pmu.try_calls() == ("exact", [FIRST, SECOND])
    assert pmu.statuses() == {"exact", "scaled"}

    pmu.set_mask(SECOND)
    assert pmu.try_calls() == ("scaled", [SECOND])
    assert pmu.daemon.reload(pmu.events + ",page-faults")
    assert pmu.try_calls() == ("scaled", [SECOND])
    pmu.set_mask()
    assert pmu.try_calls() == ("starved", [])
    pmu.set_mask(FIRST, SECOND)
    assert pmu.try_calls() == ("exact", [FIRST, SECOND])


def test_name_that_a_reload_gives_another_meaning_gets_new_counters(pmu):
    def define(call):
        config = (host.TRACEFS / f"events/syscalls/sys_enter_{call}/id").read_text().strip()
        put(pmu.folder / "uncore_box/events/calls", f"config={config}")

    pmu.events = "events = cpu-clock,uncore_box/calls,name=made_up/"
    pmu.set_mask(FIRST)
    define("getsid")
    pmu.start()
    assert pmu.try_calls() == ("exact", [])
    define("getpgid")
    assert pmu.daemon.reload(pmu.events)
    assert pmu.try_calls() == ("exact", [FIRST])


def test_counter_that_the_kernel_has_moved_is_not_opened_twice(pmu):
    """This one cannot move, so it goes on counting where it was."""
    pmu.set_mask(FIRST)
    pmu.start()
    pmu.set_mask(SECOND)
    assert pmu.try_calls() == ("exact", [FIRST])
    assert pmu.statuses() == {"exact"}


def test_counter_that_moves_to_a_cpu_outside_the_setting_is_closed(pmu):
    pmu.set_mask(FIRST)
    pmu.start(cpus=FIRST)
    pmu.set_mask(SECOND)
    assert pmu.try_calls() == ("starved", [])
    assert "lost the uncore counters" in pmu.daemon.log()
