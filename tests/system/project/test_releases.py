# SPDX-License-Identifier: MIT
"""
The two promises: a program written against a release keeps working, and what users stored with a
release opens whole. Each folder of tests/releases is what one release, or one archive format, did.
"""

import csv
import json
import shutil

import pytest
from support.daemon import Daemon, ctl
from support.fake_servers import http, scripted_server
from support.releases import RELEASES, Prober, read_blocks
from support.terminal import Terminal
from support.waiting import wait_for


def each(pattern):
    files = sorted(RELEASES[0].parent.glob(f"*/{pattern}"))
    assert files
    return pytest.mark.parametrize("file", files, ids=lambda file: "/".join(file.parts[-2:]))


@each("*.txt")
def test_all_that_a_release_showed_still_holds(file):
    with Prober(file.parent) as prober:
        broken = [f"{probe}: lacks {fact}" for probes, facts in read_blocks(file)
                  for probe in probes for fact in sorted(facts - prober.facts(probe))]
    assert all(probes and facts for probes, facts in read_blocks(file)), "it was not recorded"
    assert not broken, "\n".join(broken)


@each("*.jsonl")
@pytest.mark.parametrize("kind, flags", [("delta", []), ("self", ["--self"]),
                                         ("total", ["--total"])])
def test_every_count_of_a_recording_is_read(file, kind, flags):
    snapshots = [json.loads(line) for line in file.read_text().splitlines()]
    keys = list(snapshots[0]["events"])
    stored = [(str(snapshot["seq"]), row["cgroup"], row["id"],
               ["" if row[kind][key] is None else str(row[kind][key]) for key in keys])
              for snapshot in snapshots for row in snapshot["cgroups"]]
    with scripted_server(http(file.read_bytes())) as (path, _):
        sheet = ctl("--socket", path, "history", "--csv", *flags).stdout
    assert stored == [(row["seq"], row["cgroup"], row["id"], [row[key] for key in keys])
                      for row in csv.DictReader(sheet.splitlines()) if row["id"]]


@each("*.csv")
def test_a_recording_gives_the_sheet_that_it_gave(file):
    with scripted_server(http(file.with_suffix(".jsonl").read_bytes())) as (path, _):
        assert ctl("--socket", path, "history", "--csv", "-n1").stdout == file.read_text()


@each("*.jsonl")
def test_top_replays_every_interval_of_a_recording(file):
    with Terminal("top", "--replay", file) as terminal:
        for line in reversed(file.read_text().splitlines()):
            terminal.until(rf"#{json.loads(line)['seq']} [^\n]*web-1 +PAUSED.*\.service")
            terminal.press("[")
        terminal.quit()


def assert_within(stored, shown, where):
    """A later version may add members."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_within(value, shown[key], f"{where}.{key}")
    elif isinstance(stored, list):
        for index, pair in enumerate(zip(stored, shown, strict=True)):
            assert_within(*pair, f"{where}[{index}]")
    else:
        assert stored == shown, where


def replies(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@each("answers.json")
def test_an_archive_and_an_export_give_the_answers_that_they_gave(file):
    for answer in json.loads(file.read_text()):
        done = ctl("--archive", file.parent / answer["file"], "--json", *answer["command"].split())
        assert_within(answer["replies"], replies(done), answer["command"])


@each("archive.db")
def test_a_daemon_goes_on_with_an_archive(file, tmp_path):
    first = json.loads(file.with_name("answers.json").read_text())[0]
    shutil.copy(file, tmp_path)
    with Daemon(archive=tmp_path, archive_keep="400d,400d,400d") as daemon:
        wait_for(lambda: daemon.wait_until_healthy().status()["archive"]["seq"], "a record")
        (shown,) = replies(daemon.ctl("--json", *first["command"].split()))
        assert not [warning for warning in daemon.status()["warnings"] if "archive" in warning]
    for stored, row in zip(first["replies"][0]["cgroups"], shown["cgroups"], strict=True):
        assert_within(stored["delta"], row["delta"], stored["cgroup"])
