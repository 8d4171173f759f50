# SPDX-License-Identifier: MIT
"""
The two promises: a program written against a release keeps working, and what users stored with a
release opens whole. Each folder of tests/releases is what one release did.
"""

import csv
import json

import pytest
from client_tools import Terminal, http, scripted_server
from support.daemon import ctl
from support.releases import RELEASES, Prober, read_blocks


def each(pattern):
    files = [file for release in RELEASES for file in sorted(release.glob(pattern))]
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


@each("*.jsonl")
def test_top_replays_every_interval_of_a_recording(file):
    with Terminal("top", "--replay", file) as terminal:
        for line in reversed(file.read_text().splitlines()):
            terminal.until(rf"#{json.loads(line)['seq']} [^\n]*web-1 +PAUSED.*\.service")
            terminal.press("[")
        terminal.quit()
