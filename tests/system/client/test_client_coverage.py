# SPDX-License-Identifier: MIT
"""What cgperfctl asks about time and says of the answer, against replies that are made to order."""

import csv
import json
import re

import pytest
from support.daemon import ctl
from support.fake_servers import broken, document, http, scripted_server, status
from support.terminal import UTF8

BERLIN = {**UTF8, "TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
NIGHT = 1798078200  # 2026-12-24 03:10 there
S, DAY = 10**9, 86400 * 10**9
NOTHING = http(b'{"error": "no record"}', 404)


def asked(replies, *words, **options):
    with scripted_server(*replies) as (path, targets):
        done = ctl("--socket", path, *words, env=BERLIN, **options)
    return done, targets


def test_local_times_are_sent_as_epoch_seconds():
    _, targets = asked([http(document())], "snapshot", "--from", "2026-12-23 22:00", "--to", "3:10")
    assert targets == [f"/v1/snapshot?from={NIGHT - 18600}&to={NIGHT}"]


def test_a_change_of_the_clocks_is_told():
    done, targets = asked([http(document())], "snapshot", "--at", "2026-10-25 02:30")
    other = re.search(r"taking the first .* write '(.*)'", done.stderr)[1]
    done, more = asked([http(document())], "snapshot", "--at", other)
    assert targets + more == ["/v1/snapshot?at=1792888200", "/v1/snapshot?at=1792891800"]
    assert not done.stderr
    done, targets = asked([], "snapshot", "--at", "2026-03-29 02:30", check=False)
    assert done.returncode == 2 and "summer time" in done.stderr and not targets


@pytest.mark.parametrize("fields, title", [
    ({"interval_ns": S}, "2026-12-24 03:10:00, interval 90 (1.00s)"),
    ({"interval_ns": 60 * S, "first_seq": 31},
     "2026-12-24 03:09:00 to 03:10:00, intervals 31 to 90 (1.00min)"),
    ({"interval_ns": 7200 * S, "start_time": NIGHT - 18600},
     "2026-12-23 22:00:00 to 2026-12-24 03:10:00, 2.00h recorded"),
])
def test_a_title_has_the_true_span(fields, title):
    done, _ = asked([http(document(90, time=NIGHT, **fields))], "snapshot")
    assert done.stdout.startswith(f"host, {title}, 1 CPU")


def test_a_history_sums_up_its_gaps_and_summaries_once():
    lines = [document(1, missing_ns=DAY, resolution_ns=3600 * S), document(2, resolution_ns=60 * S),
             document(3, missing_ns=DAY)]
    done, _ = asked([http(b"".join(lines))], "history", "--from", "-3d")
    warning, notice = done.stderr.splitlines()
    assert "2.00d of the span asked for is missing" in warning and "summaries of 1.00h" in notice
    assert done.stdout.count("! 1.00d has no record") == 2


def test_watch_tells_of_each_gap_and_of_summaries_once():
    lines = [document(1, resolution_ns=60 * S), document(2, resolution_ns=60 * S, missing_ns=S),
             document(3), document(4, missing_ns=2 * S)]
    done, _ = asked([status("first"), http(b"".join(lines))], "watch", "--from", "-3d", "-n4")
    assert re.findall(r"summaries|\S+s(?= of the span)", done.stderr) == [
        "summaries", "1.00s", "2.00s"]


@pytest.mark.parametrize("rest, seqs", [(http(document(1, "third")), [7, 2, 1]), (NOTHING, [7, 2])],
                         ids=["in another instance", "at its end"])
def test_a_span_of_history_resumes_by_time(rest, seqs):
    first = broken(document(7) + document(2, "second", time=1e9 + 20.25) + b"{")
    done, targets = asked([first, rest], "history", "--json", "--from=@5", "--to=-1h", "--step=1s")
    assert [json.loads(line)["seq"] for line in done.stdout.splitlines()] == seqs
    assert targets[1] == "/v1/history?to=-1h&step=1s&from=1000000020.250"


def test_a_stream_from_a_time_resumes_by_number_only_in_the_present_instance():
    replies = [status("second"), broken(document(7)), status("second"), http(b"", 503),
               status("second"), broken(document(8, "second")), status("second", 9),
               http(document(9, "second"))]
    _, targets = asked(replies, "watch", "--json", "--from=-1h", "-n3")
    assert [target.split("?")[1] for target in targets[1::2]] == [
        "from=-1h", "from=1000000007.000", "from=1000000007.000", "since=8"]


def test_a_sheet_of_a_span_has_one_heading_local_times_and_harmless_labels():
    def row(**labels):
        return {"cgroup": "/a", "id": "1", "delta": {"n": 1, "m": 2}, **labels}

    both = {key: {"name": key, "status": "exact"} for key in "nm"}
    late = {"events": both, "cgroups": [row(pod="=cmd|x", team="a;@b", m="label")]}
    lines = [document(1, cgroups=[row()], time=NIGHT, interval_ns=60 * S),
             document(2, time=NIGHT + 120, interval_ns=60 * S, missing_ns=60 * S, **late)]
    done, _ = asked([http(document(2, **late)), http(b"".join(lines))],
                    "history", "--from=-1h", "--csv")
    assert done.stdout.startswith(
        "time,seq,interval_ns,cgroup,id,state,name,n,m,estimated,local_time,missing_ns,unit,")
    assert [[one[key] for key in ("local_time", "missing_ns", "m", "pod", "team", "label.m")]
            for one in csv.DictReader(done.stdout.splitlines()) if one["id"]] == [
        ["2026-12-24 03:10:00", "0", "", "", "", ""],
        ["2026-12-24 03:12:00", str(60 * S), "2", "'=cmd|x", "a;'@b", "label"]]
    assert done.stdout.count("interval_ns") == 1


def test_status_says_in_days_how_far_the_archive_reaches():
    archive = {"bytes": 5 << 20}
    for level, days in ("intervals", 2), ("minutes", 30), ("hours", 400):
        archive.update({f"{level}_reach_ns": DAY // 2, f"{level}_projected_ns": days * DAY // 2,
                        f"{level}_keep_ns": days * DAY, f"{level}_bytes": days << 10})
    done, _ = asked([http(json.dumps({"instance": "a", "archive": archive}).encode())], "status")
    assert [line.split() for line in done.stdout.splitlines()[1:7]] == [
        ["archive.bytes", "5.00MiB"], [], "ARCHIVE REACHES BACK AT THIS RATE AT MOST SIZE".split(),
        ["intervals", "12.0h", "1.00d", "2.00d", "2.00KiB"],
        ["minutes", "12.0h", "15.0d", "30.0d", "30.0KiB"],
        ["hours", "12.0h", "200d", "400d", "400KiB"]]
