# SPDX-License-Identifier: MIT
"""cgperfctl with wrong usage, and with replies that no healthy daemon of this version sends."""

import json
import re

import pytest
from support.daemon import ctl
from support.fake_servers import broken, document, ended_cleanly, http, scripted_server, status
from support.terminal import CONTROL, UTF8


@pytest.mark.parametrize("words, named", [
    ("", "no command"),
    ("snapshots", "snapshot"),
    ("snapshot --dept 1", "--depth"),
    ("snapshot --depth", "needs a value"),
    ("snapshot --depth 1 --depth 2", "twice"),
    ("snapshot --active=0", "takes no value"),
    ("snapshot /a", "--cgroup"),
    ("snapshot --json --csv", "--csv"),
    ("status --depth 1", "--depth"),
    ("status --timeout soon", "soon"),
    ("watch -n 0", "--count"),
    ("watch -n -1", "--count"),
    ("ps", "one cgroup"),
    ("ps /a /b", "one cgroup"),
    ("ps --window 1s --duration 1s", "does not take --duration"),
    ("ps /a --top 3", "only with a time"),
    ("snapshot --group-by pod --total", "do not go together"),
    ("diff --vs-since 1 --vs-window 1s", "do not go together"),
    ("why /a --label pod=a", "without a cgroup"),
    ("why /a /b", "one cgroup"),
    ("why /a --top 3", "without a cgroup"),
    ("why --top 0", "--top is a whole number"),
    ("why --csv", "--csv"),
    ("run --", "needs a command"),
    ("top --replay file --depth 1", "--depth"),
    ("top --replay file --at -1s", "do not go together"),
    ("snapshot --from -1s --since 1", "do not go together"),
    ("snapshot --to -1s --at -1s", "do not go together"),
    ("snapshot --step 1s", "does not take --step"),
    ("why --form 03:00", "the nearest is --from"),
    ("snapshot --form keyed", "the nearest is --format"),
    ("diff redis.service", "name a cgroup with --cgroup"),
    ("watch --to -1s", "does not take --to"),
    ("status --archive file", "--archive and --socket"),
    ("watch --archive file", "does not take --archive"),
    ("ps / --archive file", "only with a time"),
    ("export --from -1h", "-o FILE"),
    ("snapshot --from -1h --to -2h", "not after the start"),
    ("diff --vs-from -2h --vs-to -1h --vs-window 1h", "does not take --vs-window"),
    ("why --at 1798195200250", "milliseconds"),
    ("top --at teatime", "such as 03:10"),
])
def test_wrong_usage_exits_2_and_names_the_fault(words, named, tmp_path):
    done = ctl("--socket", tmp_path / "absent", *words.split(), check=False)
    assert done.returncode == 2 and named in done.stderr and not done.stdout


@pytest.mark.parametrize("command", ["snapshot", "watch", "history", "top", "diff", "ps /",
                                     "run true"])
def test_without_a_daemon_each_command_says_to_start_it(command, tmp_path):
    done = ctl("--socket", tmp_path / "absent", *command.split(), check=False)
    assert done.returncode == 1 and "is cgperfd running?" in done.stderr


@pytest.mark.parametrize("reply, named", [
    (b"", "failed"),
    (document(), "plain_socket"),
    (http(b""), "empty"),
    (http(b"<html>\n"), "not JSON"),
    (http(document(schema=2)), "upgrade"),
    (http(b"<html>", 502), "502"),
    (http(b'{"error": "no\\u001b[2J"}', 500), "no%1B[2J"),
    (b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n" + document()[:50], "failed"),
], ids=range(8))
def test_a_bad_reply_is_an_error_and_never_a_table(reply, named):
    with scripted_server(reply) as (path, _):
        done = ctl("--socket", path, "snapshot", check=False)
    assert done.returncode == 1 and named in done.stderr and not done.stdout


def test_a_history_that_fails_midway_is_a_failure():
    with scripted_server(http(document() + b'{"error": "out of room"}\n')) as (path, _):
        done = ctl("--socket", path, "history", "--json", check=False)
    assert (done.returncode, done.stdout) == (1, document().decode())
    assert "out of room" in done.stderr


@pytest.mark.parametrize("rest, seqs, named", [
    (http(document(9)), [7, 8, 9], ""),
    (http(document(9, "second")), [7, 8], "restarted"),
    (broken(document(9)[:40]), [7, 8], "failed"),
], ids=range(3))
def test_a_history_resumes_while_it_advances_with_the_same_daemon(rest, seqs, named):
    first = broken(document(7) + document(8) + document(9)[:40])
    with scripted_server(first, rest) as (path, targets):
        done = ctl("--socket", path, "history", "--json", "--since=6", "--depth=0", check=False)
    assert [json.loads(line)["seq"] for line in done.stdout.splitlines()] == seqs
    assert done.returncode == bool(named) and named in done.stderr
    assert targets == [f"/v1/history?depth=0&since={seq}" for seq in (6, 8)]


def test_a_stream_resumes_after_its_last_whole_line():
    first = broken(document(7) + document(8) + document(9)[:40])
    with scripted_server(status("first"), first, status("first"), http(document(9)),
                         status("second"), http(document(1, "second"))) as (path, targets):
        lines = ctl("--socket", path, "watch", "--json", "--since=6", "--depth=0", "-n4").stdout
    assert [json.loads(line)["seq"] for line in lines.splitlines()] == [7, 8, 9, 1]
    assert targets[1::2] == [f"/v1/stream?depth=0&since={seq}" for seq in (6, 8, 0)]


@pytest.mark.parametrize("last, then, since", [
    ("second", status("second", 9, restarts=1), 8),
    ("first", status("second", 9, restarts=1), 8),
    ("second", status("third", 9), 0),
    ("first", status("second", 3, restarts=1), 0),
], ids=["in the stream", "during the break", "and then a restart", "in a new daemon"])
def test_a_stream_repeats_nothing_when_totals_begin_again(last, then, since):
    first = broken(document(7) + document(8, last))
    with scripted_server(status("first", 6), first, then, http(document(9))) as (path, targets):
        ctl("--socket", path, "watch", "--json", "-n3")
    assert targets[1::2] == ["/v1/stream", f"/v1/stream?since={since}"]


def test_a_history_goes_on_when_totals_begin_again():
    first = broken(document(7) + document(8, "second"))
    with scripted_server(first, http(document(9, "second"))) as (path, _):
        lines = ctl("--socket", path, "history", "--json").stdout
    assert [json.loads(line)["seq"] for line in lines.splitlines()] == [7, 8, 9]


def test_watch_reconnects_after_a_clean_end():
    with scripted_server(status("first"), ended_cleanly(document(7)), status("second"),
                         http(document(1, "second"))) as (path, _):
        done = ctl("--socket", path, "watch", "--json", "-n2")
    assert [json.loads(line)["seq"] for line in done.stdout.splitlines()] == [7, 1]
    assert "ended the stream; trying again" in done.stderr


def test_watch_gives_up_on_a_daemon_that_stays_away():
    with scripted_server(status("first"), http(document())) as (path, _):
        done = ctl("--socket", path, "watch", "--json", "--timeout=1s", check=False)
    assert (done.returncode, done.stdout) == (1, document().decode())


@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
def test_no_field_of_a_reply_can_control_the_terminal(form):
    odd = "x\x1b[2J\x9b\x7f"
    row = {"cgroup": "/" + odd, "unit": odd, "delta": {odd: 1}, "metrics": {"m" + odd: 1}}
    event = {"name": odd, "unit": odd, "status": "starved", "reason": odd}
    line = document(host=odd, engine=odd, events={odd: event}, cgroups=[row])
    unescaped = json.dumps(json.loads(line), ensure_ascii=False, separators=(",\r", ":")).encode()
    with scripted_server(http(unescaped)) as (path, _):
        text = ctl("--socket", path, "snapshot", *form, env=UTF8).stdout
    assert "[2J" in text and not CONTROL.search(text)
    assert form != ["--json"] or json.loads(text) == json.loads(line)


def test_estimates_are_marked_in_tables_and_in_csv():
    line = http(document(5, events={"n": {"name": "n", "status": "scaled", "running": 0.25}}))
    with scripted_server(line, line) as (path, _):
        table = ctl("--socket", path, "snapshot").stdout
        sheet = ctl("--socket", path, "snapshot", "--csv").stdout
    assert re.search(r"^system +~5$", table, re.M) and "25% of the time" in table
    assert sheet.splitlines()[1].endswith(",5,n")


def test_an_uncounted_event_has_its_reason_and_makes_no_metric_an_estimate():
    events = {"n": {"name": "n", "status": "exact"},
              "late": {"name": "late", "status": "uncounted", "reason": "added later"}}
    line = document(events=events, system={"delta": {"n": 5, "late": None}, "metrics": {"m": 2}})
    with scripted_server(http(line), http(line)) as (path, _):
        table = ctl("--socket", path, "snapshot").stdout
        sheet = ctl("--socket", path, "snapshot", "--csv").stdout
    assert re.search(r"^system +2.00 +5 +-$", table, re.M)
    assert "- late is uncounted: added later" in table and sheet.splitlines()[1].endswith(",2,5,,")


def test_csv_keeps_its_columns_and_announces_new_ones():
    lines = [document(seq, system={"delta": {"n": seq}, "metrics": metrics})
             for seq, metrics in enumerate([{"a": 0.5}, {}, {"b": 2}], 1)]
    with scripted_server(http(b"".join(lines))) as (path, _):
        sheet = ctl("--socket", path, "history", "--csv").stdout
    assert re.findall(r"(?:state,name|system,,,),(.*)", sheet) == [
        "a,n,estimated", "0.5,1,", ",2,", "a,n,b,estimated", ",3,2,"]
