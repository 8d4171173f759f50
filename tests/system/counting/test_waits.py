# SPDX-License-Identifier: MIT
"""Waits and blame, against the scheduler's own accounts."""

import contextlib
import re
import subprocess
from collections import Counter

import pytest

from support.cgroups import limited_cpu
from support.contests import CONTESTS, Outcome
from support.equation import row_of
from support.workloads import Background, workload

WAITS = "cpu-wait,cpu-throttled,io-wait,long-waits"
KEYS = WAITS.replace("-", "_").split(",")


@pytest.fixture
def watch(tree, start_daemon):
    def start(**options):
        return start_daemon(**{"cgroup_root": tree, "engine": "bpf", "events": None, **options})

    return start


def contend(tree, seconds, teams, limits="-"):
    for team in teams.split():
        tree.make(team.split(":")[0])
    return workload("contend", tree, limits, seconds, *teams.split())


def waits_of(daemon, snapshot, **filters):
    first = snapshot.get("first_seq", snapshot["seq"])
    reply = daemon.get("/v1/waits", since=first - 1, at=snapshot["time"], **filters)
    assert (reply["seq"], reply["interval_ns"]) == (snapshot["seq"], snapshot["interval_ns"])
    return reply["waits"]


def check_blame_adds_up(daemon, snapshot):
    blamed, waited = Counter(), Counter()
    for pair in waits_of(daemon, snapshot):
        blamed[pair["cgroup"]] += pair["ns"]
    for row in snapshot["cgroups"]:
        waited[row["cgroup"]] += row["self"]["cpu_wait"]
    assert blamed == waited


@pytest.mark.parametrize("name", [name for name, it in CONTESTS.items() if not it.guest_only])
def test_a_contest_comes_out_as_the_scheduler_has_it(watch, tree, name):
    contest = CONTESTS[name]
    daemon = watch(interval=None)
    with contextlib.ExitStack() as stack:
        limit = contest.limit_percent and stack.enter_context(
            limited_cpu(contest.limit_percent, tree.make("limited")))
        if limit:
            (limit.directory / "inner").mkdir(exist_ok=True)
        teams = contend(tree, contest.seconds, contest.teams,
                        limit.directory.parent if limit else "-")
        throttled_ns = limit.throttled_ns() if limit else 0
    snapshot = daemon.settle(since=0)
    outcome = Outcome(teams, snapshot, waits_of(daemon, snapshot), throttled_ns)
    outcome.check_sums()
    contest.judge(outcome)


def test_blame_adds_up_in_each_interval_and_over_any_window(watch, tree):
    daemon = watch()
    with Background("lives", tree.make("jobs"), 300, 1000, 0):
        contend(tree, 1, "a:spin:2:any b:tick:3:any c:nap:2:roam")
    for snapshot in daemon.check_history():
        check_blame_adds_up(daemon, snapshot)
    check_blame_adds_up(daemon, daemon.snapshot(window="700ms"))
    assert daemon.get("/v1/waits", now=1)["partial"]


def test_a_short_lived_cgroup_has_its_waits_and_is_blamed_after_it_has_gone(watch, tree):
    daemon = watch(interval="10ms")
    # Its waits last for many intervals, and so outlast those who cause them.
    tree.make("victim"), tree.make("hog")
    with Background("contend", tree, "-", 2, "victim:spin:4:1:10", "hog:spin:1:1") as contest:
        workload("births", tree.make("jobs"), 100, 10000, 0, cpu=1)
        contest.finish()
    snapshot = daemon.settle(since=0)
    jobs = [row for row in snapshot["cgroups"] if row["cgroup"].startswith("/jobs/")]
    assert len(jobs) == 100 and sum(row["self"]["cpu_wait"] > 0 for row in jobs) > 90

    gone = 0
    for line in daemon.history():
        rows = {row["cgroup"] for row in line["cgroups"]}
        gone += sum(pair["behind"].startswith("/jobs/life-") and pair["behind"] not in rows
                    for pair in waits_of(daemon, line))
    assert gone > 0


def test_past_the_limit_on_pairs_the_smallest_are_other(watch, tree):
    daemon = watch(interval=None)
    with Background("wake", tree.make("many"), 1500, 400, cpu=1):
        contend(tree, 2, "victim:spin:1:1 hog:spin:1:1")
        snapshot = daemon.snapshot()
    check_blame_adds_up(daemon, snapshot)
    waits = waits_of(daemon, snapshot)
    assert sum(pair["behind"] != "other" for pair in waits) <= 1024
    assert any(pair["behind"] == "other" for pair in waits)
    assert waits_of(daemon, snapshot, cgroup="/victim", top=1)[0]["behind"] == "/hog"


def test_filters_choose_waiters_and_metrics_have_the_largest_pairs_on_request(watch, tree):
    daemon = watch()
    contend(tree, 1, 'a/x:spin:2:1 b"\\:spin:1:1')
    snapshot = daemon.settle(since=0)
    assert {pair["cgroup"] for pair in waits_of(daemon, snapshot, cgroup="/a")} == {"/a/x"}
    assert waits_of(daemon, snapshot, top=2) == waits_of(daemon, snapshot)[:2]
    assert daemon.request("/v1/waits", cgroup="/nope").status == 404

    assert b"cgperf_waiting_behind" not in daemon.read("/metrics")
    text = daemon.read("/metrics", waits=3)
    assert set(re.findall(rb"^cgperf_waiting_behind\{(.*)\}", text, re.M)) == {
        rb'cgroup="/a/x",behind="/a/x",kind="self"',
        rb'cgroup="/a/x",behind="/b\"\\",kind="neighbour"',
        rb'cgroup="/b\"\\",behind="/a/x",kind="neighbour"'}
    subprocess.run(["promtool", "check", "metrics"], input=text, check=True)


@pytest.mark.parametrize("long_wait, some", [("1ms", True), ("1h", False)])
def test_long_wait_sets_what_is_counted(watch, tree, long_wait, some):
    daemon = watch(long_wait=long_wait)
    contend(tree, 1, "a:spin:3:1")
    row = daemon.row("/a")["total"]
    assert bool(row["long_waits"]) == some and row["long_waits"] <= row["cpu_wait"] / 1e6


def test_processes_have_waits_too(watch, tree):
    daemon = watch()
    tree.make("a")
    with Background("contend", tree, "-", 2, "a:spin:2:1"):
        daemon.settle()
        table = daemon.get("/v1/processes", cgroup="/a", duration="500ms")
    assert [row["delta"]["cpu_wait"] > 100e6 for row in table["processes"]] == [True, True]


@pytest.mark.parametrize("engine", ["ring", "native"])
def test_other_engines_say_that_they_cannot_measure_them(watch, engine):
    daemon = watch(engine=engine)
    snapshot = daemon.snapshot()
    for key in KEYS:
        assert snapshot["events"][key]["status"] == "unsupported"
        assert "bpf" in snapshot["events"][key]["reason"]
        assert snapshot["system"]["delta"][key] is None
    assert "waiting" not in snapshot["metric_names"]
    refusal = daemon.request("/v1/waits")
    assert refusal.status == 501 and "bpf" in refusal.json()["error"]
    assert b"cgperf_system_cpu_clock" in daemon.read("/metrics", waits=5)


def test_they_have_no_hooks_when_left_out_and_come_and_go_with_reloads(watch, tree):
    def hooks():
        found = subprocess.run(f"grep -hs link_type /proc/{daemon.pid}/fdinfo/*", shell=True,
                               capture_output=True)
        return len(found.stdout.splitlines())

    daemon = watch(config="events = cpu-clock")
    without = hooks()
    assert daemon.request("/v1/waits").status == 501
    assert daemon.reload(f"events = cpu-clock,{WAITS}")
    assert hooks() == without + 3

    tree.make("a")
    with Background("contend", tree, "-", 2, "a:spin:3:1") as contest:
        for index in range(20):
            assert daemon.reload(f"events = {WAITS},{'page-faults' if index % 2 else 'cs'}")
        truth = contest.finish()["a"]["wait_ns"]
    assert row_of(daemon.settle(), "/a")["total"]["cpu_wait"] == pytest.approx(truth, rel=0.001)

    assert daemon.reload("events = cpu-clock")
    assert hooks() == without


def test_a_users_event_or_metric_of_the_same_name_wins(watch):
    daemon = watch(config="events += software/config=2,name=io-wait/\n[metrics]\nwaiting = 7")
    snapshot = daemon.snapshot()
    assert snapshot["events"]["io_wait"]["name"].startswith("software/")
    assert snapshot["system"]["metrics"]["waiting"] == 7


def test_they_give_way_to_a_config_that_needs_all_the_room(watch):
    more = ",".join(f"software/config=2,name=n{index}/" for index in range(55))
    events = watch(config=f"events += {more}").snapshot()["events"]
    assert len(events) == 64 and [key for key in KEYS if key in events] == ["cpu_wait"]
