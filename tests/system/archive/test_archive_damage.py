# SPDX-License-Identifier: MIT
"""Files that are damaged, in use or too new: what is sound is read, and nothing is destroyed."""

import random
import re
import shutil

import pytest
from pytest import approx

from support.archives import (Archive, calls_in, extended, figures, record_calls, series,
                              settle_archive, wait_for_warning, warnings)
from support.daemon import ctl
from support.shim import SEED
from support.waiting import wait_for
from support.workloads import workload

PAGE = 4096


@pytest.fixture
def lives(record, archive, tree):
    """Three daemons have recorded 1, 20 and 300 calls, each in a block of several pages."""
    chance, known = random.Random(SEED), tree.make("known")
    for _ in range(100):
        tree.make(chance.randbytes(100).hex())
    for calls in (1, 20, 300):
        daemon = record()
        record_calls(daemon, known, calls)
        daemon.stop()
    return archive.ask("history")


def overwrite(archive, offset, data):
    with archive.database.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def inside_block(archive, number):
    """The offset of the first page that has nothing but a part of that block."""
    pages = archive.sql("SELECT pageno FROM dbstat WHERE name = 'intervals' AND "
                        "path LIKE '%+000000' ORDER BY path")
    assert len(pages) == 3
    return (pages[number][0] - 1) * PAGE


@pytest.mark.parametrize("damage, summaries", [
    ("flipped", "gone"), ("zeroed", "kept"), extended("flipped", "kept"),
    extended("zeroed", "gone")])
def test_a_damaged_block_costs_only_its_own_time(record, archive, tree, lives, damage, summaries):
    victim = [each["instance"] for each in lives if each["seq"] == 1][1]
    if summaries == "gone":
        archive.sql("DELETE FROM minutes WHERE instance = ?", victim)
        archive.sql("DELETE FROM hours WHERE instance = ?", victim)
    page = inside_block(archive, 1)
    if damage == "flipped":
        overwrite(archive, page + 99, bytes([archive.database.read_bytes()[page + 99] ^ 0x10]))
    else:
        overwrite(archive, page, bytes(PAGE))

    span = {"from": lives[0]["time"] - 1, "to": lives[-1]["time"]}
    flags = ("--from", span["from"], "--to", span["to"])
    assert "damaged block" in ctl("--archive", archive, "snapshot", *flags).stderr
    daemon = record()
    answer = daemon.snapshot(**span)
    assert [answer] == archive.ask("snapshot", *flags)
    assert calls_in([answer], "/known") == (321 if summaries == "kept" else 301)
    assert ("resolution_ns" in answer) == (summaries == "kept")
    assert answer["interval_ns"] + answer["missing_ns"] == approx(
        (span["to"] - span["from"]) * 1e9, abs=10e6)
    assert [each["system"] for each in series(daemon, **span) if each["instance"] != victim] == [
        each["system"] for each in lives if each["instance"] != victim]

    record_calls(daemon, tree / "known", 4000)
    assert figures(daemon)["damaged_blocks"] > 0 and "damaged block" in daemon.log()
    assert calls_in([daemon.snapshot(window="1h")], "/known") == calls_in([answer], "/known") + 4000
    assert not list(archive.path.glob("*damaged*"))


def test_a_lost_page_stops_no_recording_when_its_block_expires(record, archive, tree, lives):
    """SQLite may be unable to delete that row. The rest is then read from what is set aside."""
    overwrite(archive, inside_block(archive, 0), bytes(PAGE))
    daemon = record(archive_keep="1s,30d,400d")
    record_calls(daemon, tree / "known", 4000)
    assert not warnings(daemon, "cannot")
    files = [archive, *map(Archive, archive.path.glob("*.damaged-*Z"))]
    assert sum(calls_in(file.ask("snapshot", "--window=1h"), "/known") for file in files) == 4321


def spoil_table(archive):
    ((root,),) = archive.sql("SELECT rootpage FROM sqlite_master WHERE name = 'intervals'")
    overwrite(archive, (root - 1) * PAGE, b"\xff" * PAGE)


def make_foreign(archive):
    archive.database.unlink()
    archive.sql("CREATE TABLE recipes(name TEXT)")
    shutil.chown(archive.database, "nobody")


SPOILERS = {
    "header": lambda archive: overwrite(archive, 0, bytes(100)),
    "table": spoil_table,
    "truncated": lambda archive: archive.database.write_bytes(
        archive.database.read_bytes()[:5 * PAGE]),
    "foreign": make_foreign,
}


@pytest.mark.parametrize("how", SPOILERS)
def test_a_damaged_database_is_set_aside_whole(record, archive, tree, lives, how):
    SPOILERS[how](archive)
    spoilt = archive.database.read_bytes()
    refused = ctl("--archive", archive, "history", check=False)
    assert refused.returncode == 1 and "damaged" in refused.stderr

    daemon = record()
    name = re.search(r"archive\.db\.damaged-\d{8}T\d{6}Z", wait_for_warning(daemon, "aside as"))[0]
    record_calls(daemon, tree / "known", 4000)
    assert calls_in(archive.ask("history"), "/known") == 4000
    daemon.stop()
    daemon = record()
    wait_for_warning(daemon, "set aside take .* move or delete them")
    assert (archive.path / name).read_bytes() == spoilt


def test_a_log_is_set_aside_with_its_database(record, archive, tree):
    daemon = record()
    record_calls(daemon, tree.make("known"), 1)
    daemon.kill()
    overwrite(archive, 0, b"spoilt")
    before = archive.contents()
    assert before["archive.db-wal"]
    wait_for_warning(record(), "aside as")
    aside = {re.sub(r"\.damaged-\w+", "", name): data
             for name, data in archive.contents().items() if "damaged" in name}
    assert [aside[name] == before[name] for name in ("archive.db", "archive.db-wal")] == [True] * 2


def test_damage_that_a_query_finds_is_set_aside_too(record, archive, tree, lives):
    daemon = record(interval="10ms")
    settle_archive(daemon)
    with daemon.stopped():
        for path in (archive.database, archive.path / "archive.db-wal"):
            with path.open("r+b") as file:
                file.seek(2 * PAGE)
                file.write(b"\xff" * (path.stat().st_size - 2 * PAGE))
    assert calls_in([daemon.snapshot(window="1h")], "/known") == 0
    wait_for_warning(daemon, "aside as")
    record_calls(daemon, tree / "known", 4000)
    assert calls_in(archive.ask("history"), "/known") == 4000


def test_an_export_fails_if_the_archive_cannot_be_read(record, archive, tree, lives):
    daemon = record(interval="1h")
    wait_for(lambda: daemon.status()["archive"]["intervals_bytes"], "the archive to be open")
    overwrite(archive, 2 * PAGE, b"\xff" * (archive.database.stat().st_size - 2 * PAGE))
    export = archive.beside("export").path
    done = daemon.ctl("export", "-o", export, check=False)
    assert done.returncode == 1 and "cannot be read" in done.stderr and not export.exists()


def test_a_second_daemon_is_refused(record, archive, tree):
    first = record()
    record_calls(first, tree.make("known"), 1)
    link = archive.beside("link")
    link.path.symlink_to(archive.path)
    for path in (archive, link):
        second = record(archive=path, wait=False)
        assert second.wait_for_exit() == 1
        assert f"{path}: another cgperfd is recording there" in second.log()
    record_calls(first, tree / "known", 20)
    intervals = archive.ask("history")
    assert calls_in(intervals, "/known") == 21
    assert {each["instance"] for each in intervals} == {first.status()["instance"]}


@pytest.mark.parametrize("where", ["database", "log"])
def test_a_newer_format_is_refused_by_name_and_left_untouched(record, archive, tree, where):
    daemon = record()
    record_calls(daemon, tree.make("known"), 1)
    daemon.stop()
    newer = archive.beside("newer")
    with archive.connected() as connection:
        connection.execute("PRAGMA user_version = 99")
        if where == "database":
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copytree(archive.path, newer.path)
    before = newer.contents()

    refused = ctl("--archive", newer, "snapshot", check=False)
    assert refused.returncode == 1 and re.search("format 99.*newer.*upgrade", refused.stderr)
    daemon = record(archive=newer)
    wait_for_warning(daemon, "format 99.*newer.*upgrade")
    workload("calls", tree / "known", 20)
    assert daemon.total("/known") == 20
    assert daemon.snapshot(window="1h")["missing_ns"] > 3500e9
    daemon.stop()
    # To read a log, SQLite builds its index afresh. That holds no data.
    assert {name for name, data in newer.contents().items() if data != before.get(name)} <= (
        {"archive.db-shm"} if where == "log" else set())
    assert newer.contents().keys() == before.keys()
