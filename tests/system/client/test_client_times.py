# SPDX-License-Identifier: MIT
"""cgperfctl the morning after: spans of time in a real archive, across a restart."""

import csv
import datetime
import json
import re

import pytest
from support.client_scene import GAP_S, NEW, OLD, WEB, answer, restarted, sheet
from support.daemon import ctl
from support.equation import row_of
from support.host import SOURCE
from support.terminal import UTF8
from support.workloads import CALLS

INDIA = {**UTF8, "TZ": "IST-5:30"}
IST = datetime.timezone(datetime.timedelta(hours=5, minutes=30))


@pytest.fixture(scope="module")
def scene():
    with restarted() as staged:
        yield staged


def across(scene):
    return ["--from", scene.start, "--to", scene.end]


def local(time):
    return datetime.datetime.fromtimestamp(time, IST)


@pytest.mark.parametrize("command", ["snapshot --window 24h --csv", "waits --window 24h",
                                     "ps --window 24h", "why --window 24h", "history --from -24h",
                                     "watch --from -24h -n1", "diff --window 24h --vs-at now"])
def test_a_day_asked_of_a_new_daemon_comes_with_a_warning(start_daemon, scratch, command):
    daemon = start_daemon(cgroup_root=scratch, engine="bpf", events="cpu-clock,cpu-wait",
                          interval="500ms")
    if command.startswith("diff"):
        daemon.settle()
    assert len(re.findall(r"warning: 1.00d of the span", daemon.ctl(*command.split()).stderr)) == 1


def test_a_span_that_is_whole_brings_no_warning(scene):
    for command in "snapshot", "history", "waits", "ps", "why":
        assert not scene.daemon.ctl(command, "--from", scene.start, "--to", scene.middle).stderr


def test_a_time_that_was_printed_finds_its_interval(scene):
    wanted = scene.first_run[2]
    title = scene.daemon.ctl("snapshot", "--at", wanted["time"], env=INDIA).stdout.split(", ")
    assert title[2].startswith(f"interval {wanted['seq']} ")
    when = local(wanted["time"])
    for typed in title[1], title[1].split()[1], when.isoformat(), f"{when:%I:%M:%S.%f %p}":
        found = scene.daemon.ctl("snapshot", "--json", "--at", typed, env=INDIA).stdout
        assert json.loads(found)["time"] == wanted["time"], typed


def test_a_span_across_a_restart_has_both_runs_and_says_what_is_missing(scene):
    done = scene.daemon.ctl("snapshot", "--from", f"{local(scene.start):%T.%f}",
                            "--to", f"{local(scene.end):%T.%f}", "--json", env=INDIA)
    merged = json.loads(done.stdout)
    assert [row_of(merged, path)["delta"][CALLS] for path in (OLD, WEB, NEW)] == [300, 1200, 40]
    assert merged["missing_ns"] >= GAP_S * 1e9 and "is missing" in done.stderr


@pytest.mark.parametrize("step", [[], ["--step", "200ms"]], ids=["intervals", "steps"])
def test_a_sheet_across_a_restart_adds_up_under_one_heading(scene, step):
    done = scene.daemon.ctl("history", *across(scene), *step, "--csv", env=INDIA)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert done.stdout.count("interval_ns") == 1 and len(done.stderr.splitlines()) == 1
    assert sum(int(row[CALLS]) for row in rows if row["container_name"] == "web") == 1200
    assert {(row["unit"], row["team"], row["label.name"]) for row in rows
            if row["cgroup"] == NEW} == {("new.service", "'=1+1", "mine")}
    assert all(f"{local(float(row['time'])):%F %T.%f}".startswith(row["local_time"])
               for row in rows)
    assert sum(int(row["missing_ns"]) for row in rows if row["cgroup"] == "system") >= GAP_S * 1e9


def test_a_name_is_looked_up_in_the_span(scene):
    for command, span in [("snapshot", across(scene)), ("history", across(scene)),
                          ("snapshot", ["--to", scene.middle])]:
        rows = sheet(scene.daemon, command, "--cgroup", "old", *span)
        assert sum(int(row[CALLS]) for row in rows if row["cgroup"] == OLD) == 300
    processes = sheet(scene.daemon, "ps", "old", *across(scene))
    assert str(scene.pid) in [row["pid"] for row in processes]
    gone = scene.daemon.ctl("history", "--cgroup", "old", check=False)
    assert gone.returncode == 1 and "old" in gone.stderr


def test_why_takes_the_whole_span_across_a_restart(scene):
    merged = answer(scene.daemon, "snapshot", *across(scene))
    for cgroup in [], ["web"], ["old"]:
        verdict = answer(scene.daemon, "why", *cgroup, *across(scene))
        for key in "start_time", "time", "interval_ns", "missing_ns":
            assert verdict[key] == merged[key]
    assert " recorded from " in scene.daemon.ctl("why", "web", *across(scene)).stdout
    assert answer(scene.daemon, "why", "--from", "-1h")["missing_ns"] > 3000e9


def calls(diff, side):
    return {row["cgroup"]: round(row[side][CALLS] * diff[side]["interval_ns"] / 1e9)
            for row in diff["changes"] if row[side][CALLS]}


def test_diff_compares_two_runs(scene):
    diff = answer(scene.daemon, "diff", "--from", scene.resumed, "--to", scene.end,
                  "--vs-from", scene.start, "--vs-to", scene.middle)
    assert (calls(diff, "before"), calls(diff, "after")) == ({OLD: 300, WEB: 500},
                                                             {NEW: 40, WEB: 700})
    diff = answer(scene.daemon, "diff", *across(scene), "--vs-from", scene.resumed)
    assert calls(diff, "after") == {OLD: 300, WEB: 1200, NEW: 40} and diff["after"]["missing_ns"]
    assert calls(diff, "before") == {NEW: 40, WEB: 700}


def test_diff_looks_over_a_gap_for_the_span_before(scene):
    diff = answer(scene.daemon, "diff", "--since", 0, "--vs-window", "1h")
    assert diff["before"]["time"] == scene.first_run[-1]["time"]
    assert calls(diff, "before") == {OLD: 300, WEB: 500}


def test_watch_starts_in_an_earlier_run_and_goes_on_into_this_one(scene):
    lines = scene.daemon.ctl("watch", "--json", "--from", scene.first_run[-2]["time"], "-n3").stdout
    assert [json.loads(line)["seq"] for line in lines.splitlines()] == [
        scene.first_run[-1]["seq"], 1, 2]


def test_a_span_with_no_record_is_refused_in_local_times(scene):
    done = scene.daemon.ctl("snapshot", "--from", "2020-02-02 22:00", "--to", "3am", env=INDIA,
                            check=False)
    assert done.returncode == 1 and not done.stdout
    assert "from 2020-02-02 22:00:00.000 to 2020-02-03 03:00:00.000" in done.stderr
    assert f"runs from {local(scene.start):%Y-}" in done.stderr


def test_status_shows_the_levels_of_the_archive(scene):
    text = scene.daemon.ctl("status").stdout
    assert re.search(r"^intervals +[\d.]+(s|min) +\S+ +2.00d ", text, re.M)
    assert re.search(r"^hours .* 400d ", text, re.M) and scene.archive in text


@pytest.mark.parametrize("words", ["snapshot --cgroup web", "history --csv --step 200ms", "why web",
                                   "waits", "ps old", "diff --vs-at {end} --vs-window 100ms"])
def test_an_export_and_the_directory_answer_as_the_daemon_does(scene, tmp_path, words):
    arguments = [*words.format(end=scene.end).split(), *across(scene)]
    scene.daemon.ctl("export", "--to", scene.end, "-o", tmp_path / "export")
    expected = scene.daemon.ctl(*arguments)
    for path in tmp_path / "export", scene.archive:
        done = ctl("--archive", path, *arguments)
        assert (done.stdout, done.stderr) == (expected.stdout, expected.stderr)


def test_a_time_of_day_is_on_the_last_day_of_an_old_export():
    export = SOURCE / "tests/releases/archive-1/export.cgperf"
    last = json.loads(ctl("--archive", export, "snapshot", "--json").stdout)
    found = ctl("--archive", export, "snapshot", "--json", "--at", f"{local(last['time'] - 1):%T}",
                env=INDIA)
    assert json.loads(found.stdout) == last


def test_a_history_takes_a_window_and_steps_for_one_cgroup(scene):
    done = scene.daemon.ctl("history", "--at", scene.middle, "--window", "1h", "--step", "1h",
                            "--cgroup", OLD, "--json")
    assert sum(row_of(json.loads(line), OLD)["delta"][CALLS]
               for line in done.stdout.splitlines()) == 300
