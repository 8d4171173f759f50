# SPDX-License-Identifier: MIT
"""What was counted comes back from the archive, by every way of asking."""

import grp
import shutil
import stat
import subprocess
import time

import pytest
from pytest import approx

from support.archives import (calls_in, parse_lines, record_calls, series, settle_archive,
                              warnings)
from support.daemon import TEST_EVENTS
from support.equation import check_equation, row_of
from support.host import CGPERFCTL, usable_cpus
from support.runtimes import RuntimeFiles, id_of
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, CALLS_EVENT, Background, workload

# A span's ends fall within intervals, which are taken whole.
EDGES_NS = 150e6
STRANGER = 54321


def export(daemon, archive, *span):
    file = archive.beside("export.cgperf")
    daemon.ctl("export", *span, "-o", file)
    return file


def test_a_known_count_is_exact_over_kills_stops_and_reloads(record, archive, tree, engine):
    def start():
        return record(engine=engine, interval=None, events=None,
                      config=f"interval = 50ms\nevents = {TEST_EVENTS}")

    known, began = tree.make("known"), f"{time.time():.3f}"
    daemon = start()
    record_calls(daemon, known, 1)
    daemon.kill()
    time.sleep(0.5)

    daemon = start()
    record_calls(daemon, known, 20)
    assert daemon.reload(f"interval = 20ms\nevents = minor-faults,{CALLS_EVENT}")
    record_calls(daemon, known, 300)
    assert daemon.reload(f"interval = 70ms\nevents = {TEST_EVENTS}")
    workload("calls", known, 4000)
    daemon.settle(depth=0)
    daemon.stop()
    time.sleep(0.5)

    daemon = start()
    ended = record_calls(daemon, known, 50000)["time"]
    daemon.settle(depth=0)
    span, flags = {"from": began, "to": ended}, ("--from", began, "--to", ended)
    intervals = series(daemon, **span)
    counted_ns = sum(each["interval_ns"] for each in intervals)
    assert len({each["instance"] for each in intervals}) == 3
    assert [each["seq"] for each in intervals if "missing_ns" in each] == [1, 1, 1]
    assert all(each["missing_ns"] > 0.5e9 for each in intervals[1:] if each["seq"] == 1)
    for each in intervals:
        check_equation(each)

    answers = [[daemon.snapshot(**span)], intervals, series(daemon, step="1s", **span)]
    for source in (archive, export(daemon, archive, *flags)):
        assert answers == [source.ask("snapshot", *flags), source.ask("history", *flags),
                           source.ask("history", "--step=1s", *flags)]
    for answer in answers:
        assert calls_in(answer, known) == 54321
        assert sum(each["interval_ns"] for each in answer) == counted_ns
        assert counted_ns + sum(each.get("missing_ns", 0) for each in answer) == approx(
            (ended - float(began)) * 1e9, abs=10e6)
    assert not warnings(daemon)


def test_sigterm_writes_every_interval_that_has_ended(record, archive, tree):
    daemon = record(interval="10ms")
    with daemon.stream(since=0) as stream:
        daemon.settle(depth=0)
        daemon.stop()
        served = list(stream)
    assert archive.ask("history")[:len(served)] == served != []


def test_waits_processes_names_labels_and_metrics_outlast_the_daemon(record, archive, tree,
                                                                     tmp_path):
    def start():
        return record(engine="bpf", events=f"{TEST_EVENTS},cpu-wait", names_root=files.root,
                      history=None, config="[labels]\ntenants = /tenants/{tenant}\n"
                      f"[metrics]\ndoubled = 2 * {CALLS}")

    def answers(ask):
        return [ask(*command, "--from", began, "--to", ended) for command in (
            ["snapshot"], ["history"], ["waits"], ["ps"], ["snapshot", "--group-by=tenant,image"])]

    def of_daemon(*arguments):
        return parse_lines(daemon.ctl(*arguments, "--json").stdout.encode())

    files, scope = RuntimeFiles(tmp_path), f"docker-{id_of('web')}.scope"
    config = files.docker(id_of("web"), "web")
    web, rival = tree.make(f"tenants/{scope}"), tree.make("tenants/rival")
    daemon = start()
    wait_for(lambda: "image" in daemon.row(web), "the names")
    began = daemon.settle(depth=0)["time"]
    workload("calls", web, 21)
    with Background("spin", rival, 60000, cpu=usable_cpus()[0]):
        workload("steps", f"join={web}", "runs=1", "name=spinner", "spin=200", cpu=usable_cpus()[0])
    ended = settle_archive(daemon)["time"]
    (snapshot,), _, (waits,), (processes,), (groups,) = from_memory = answers(of_daemon)

    row = row_of(snapshot, web)
    assert (row["container_name"], row["tenant"], row["metrics"]["doubled"]) == ("web", scope, 42)
    assert (web.path, rival.path) in [(each["cgroup"], each["behind"]) for each in waits["waits"]]
    assert "spinner" in [each["comm"] for each in processes["processes"]]
    assert {"tenant": scope, "image": "shop:1"} in [each["labels"] for each in groups["groups"]]

    daemon.kill()
    config.unlink()
    web.remove()
    assert answers(archive.ask) == from_memory
    daemon = start()
    assert answers(of_daemon) == from_memory
    assert answers(export(daemon, archive, "--from", began, "--to", ended).ask) == from_memory


def read_as(groups, archive, *arguments):
    """By descriptor, since that user may not be able to reach the build directory."""
    with open(CGPERFCTL, "rb") as program:
        return subprocess.run(
            [f"/proc/self/fd/{program.fileno()}", "--archive", *map(str, (archive, *arguments))],
            pass_fds=[program.fileno()], user=STRANGER, group=STRANGER, extra_groups=groups,
            capture_output=True, timeout=PATIENCE_S)


def check_reading(archive, ended, wanted):
    """As root and as a member of the group."""
    command = ("history", "--since=0", "--to", ended)
    before = archive.contents()
    assert archive.ask(*command) == wanted
    done = read_as([archive.path.stat().st_gid], archive, *command, "--json")
    assert (done.stderr, done.returncode, parse_lines(done.stdout)) == (b"", 0, wanted)
    assert archive.contents() == before


def test_a_member_reads_a_running_hosts_directory_and_a_stranger_cannot(record, archive, tree):
    daemon = record(history=None)
    ended = record_calls(daemon, tree.make("known"), 77)["time"]
    wanted = daemon.history(to=ended)
    assert calls_in(wanted, "/known") == 77
    assert grp.getgrgid(archive.path.stat().st_gid).gr_name != "root"
    assert {path.name: stat.S_IMODE(path.stat().st_mode)
            for path in (archive.path, *archive.path.iterdir())} == {
        "archive": 0o750, "archive.db": 0o640, "archive.db-wal": 0o640, "archive.db-shm": 0o640}

    for _ in range(20):
        done = read_as([archive.path.stat().st_gid], archive, "history", "--json")
        assert (done.stderr, parse_lines(done.stdout)[:len(wanted)]) == (b"", wanted)
    with daemon.stopped():
        check_reading(archive, ended, wanted)
    for path in (archive.path, archive.database):
        refused = read_as([], path, "snapshot")
        assert (refused.returncode, refused.stdout) == (1, b"")
        assert b"Permission denied" in refused.stderr and b"join its group" in refused.stderr


@pytest.mark.parametrize("end, left_out", [
    ("kill", []), ("kill", ["shm"]), ("stop", []), ("stop", ["shm"]), ("stop", ["shm", "wal"])])
def test_a_member_reads_a_dead_hosts_directory(record, archive, tree, end, left_out):
    daemon = record(history=None)
    ended = record_calls(daemon, tree.make("known"), 77)["time"]
    wanted = daemon.history(to=ended)
    assert calls_in(wanted, "/known") == 77
    getattr(daemon, end)()
    check_reading(archive, ended, wanted)

    copy = archive.beside("a copy? 100%")
    subprocess.run(["cp", "--archive", archive.path, copy.path], check=True)
    for suffix in left_out:
        (copy.path / f"archive.db-{suffix}").unlink()
    check_reading(copy, ended, wanted)


def test_a_copy_made_by_root_is_recorded_in_again(record, archive, tree):
    daemon = record()
    record_calls(daemon, tree.make("known"), 5)
    daemon.kill()
    copy = archive.beside("restored")
    shutil.copytree(archive.path, copy.path)
    daemon = record(archive=copy)
    record_calls(daemon, tree / "known", 60)
    assert calls_in([daemon.snapshot(window="1h")], "/known") == 65


@pytest.mark.parametrize("archived", [True, False])
def test_a_day_asked_for_just_after_a_start_is_mostly_missing(record, archive, archived):
    daemon = record(history=None, archive=archive if archived else "off")
    daemon.settle(depth=0)
    for answer in ([daemon.snapshot(window="24h")], [daemon.snapshot(**{"from": "-24h"})],
                   series(daemon, **{"from": "-24h"}),
                   series(daemon, step="1min", **{"from": "-24h"})):
        counted_ns = sum(each["interval_ns"] for each in answer)
        assert 0 < counted_ns < PATIENCE_S * 1e9
        assert counted_ns + answer[0]["missing_ns"] == approx(86400e9, abs=EDGES_NS)
    assert "missing_ns" not in daemon.snapshot()
    assert "missing" in daemon.ctl("snapshot", "--window=24h", "--csv").stderr
