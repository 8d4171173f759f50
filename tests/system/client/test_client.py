# SPDX-License-Identifier: MIT
"""cgperfctl's plain commands, against a real daemon."""

import csv
import json
import os
import re
import select
import signal
import socket
import subprocess
import unicodedata

import pytest
from support.daemon import UNCOUNTABLE_EVENT, ctl
from support.equation import row_of
from support.host import CGPERFCTL, CGPERFD, has_pmu
from support.terminal import CONTROL, UTF8, complete
from support.waiting import PATIENCE_S
from support.workloads import CALLS, CALLS_EVENT, workload


@pytest.fixture
def daemon(start_daemon, scratch):
    return start_daemon(cgroup_root=scratch)


def columns_of(line):
    return sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line)


def test_a_snapshot_is_an_aligned_tree_of_the_known_counts(daemon, scratch):
    workload("calls", scratch.make("web/日本語"), 1234)
    workload("calls", scratch.make("web/api"), 250000)
    daemon.settle()
    text = daemon.ctl("snapshot", "--total", "-e", CALLS, env=UTF8).stdout
    table = [line for line in text.splitlines()[1:] if not line.startswith("!")]
    assert [line.split() for line in table[-4:]] == [
        ["/", "251k"], ["└─web", "251k"], ["├─api", "250k"], ["└─日本語", "1234"]]
    assert len({columns_of(line) for line in table}) == 1


def test_json_and_csv_hold_the_same_exact_counts(daemon, scratch):
    workload("calls", scratch.make("a,b"), 123456)
    since = ["--since", 0, "--cgroup", "/a,b"]
    daemon.settle()
    assert row_of(json.loads(daemon.ctl("--json", "snapshot", *since).stdout),
                  "/a,b")["delta"][CALLS] == 123456
    rows = list(csv.DictReader(daemon.ctl("history", "--csv", *since).stdout.splitlines()))
    assert sum(int(row[CALLS]) for row in rows if row["cgroup"] == "/a,b") == 123456


def test_an_event_that_cannot_be_counted_is_a_dash_with_a_reason(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, events="cycles,page-faults")
    text = daemon.ctl("snapshot").stdout
    assert re.search(r"^/ +(\S+) +0$", text, re.M)[1].lstrip("~") == ("0" if has_pmu() else "-")
    assert ("cycles is unsupported: " in text) != has_pmu()


def test_a_metric_has_its_column_before_it_is_first_defined(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, events=f"{CALLS_EVENT},{UNCOUNTABLE_EVENT},dummy",
                          config=(f"[metrics]\nnever = uncountable\nrare = {CALLS} / dummy\n"
                                  f"twice = 2 * {CALLS}\n"))
    snapshot = daemon.snapshot()
    assert snapshot["metric_names"] == ["rare", "twice"]
    assert list(snapshot["system"]["metrics"]) == ["twice"]
    heading, *_, root = daemon.ctl("snapshot", "--csv", "-e", "dummy").stdout.splitlines()
    assert heading.endswith(",name,rare,twice,dummy,estimated") and root.endswith(",live,,,0,0,")
    assert "needs a terminal" in daemon.ctl("top", "--by", "rare", check=False).stderr


def test_filters_are_flags_before_or_after_the_command(daemon, scratch):
    for name, calls in ("one", 1), ("two", 2), ("two/three", 3):
        workload("calls", scratch.make(name), calls)
    scratch.make("quiet")
    daemon.settle()

    def paths(*flags):
        before = daemon.ctl(*flags, "--since=0", "--json", "snapshot").stdout
        after = daemon.ctl("snapshot", "--json", "--since", 0, *flags).stdout
        found = [[row["cgroup"] for row in json.loads(text)["cgroups"]] for text in (before, after)]
        assert found[0] == found[1]
        return found[0]

    assert paths("--cgroup", "/t*", "--cgroup", "/one", "--depth", 0) == ["/one", "/two"]
    assert paths("--top", 2, "--by", CALLS) == ["/two/three", "/two"]
    assert paths("--active", "--depth=1") == ["/", "/one", "/two"]
    assert "(cpu " in daemon.ctl("snapshot", "--per-cpu").stdout
    assert "CPU_CLOCK.RUNNING_NS" in daemon.ctl("snapshot", "--raw").stdout
    assert "so far" in daemon.ctl("snapshot", "--now").stdout
    assert "intervals" in daemon.ctl("snapshot", "--window", "1h").stdout
    assert isinstance(json.loads(daemon.ctl("snapshot", "--format=keyed").stdout)["cgroups"], dict)
    when = daemon.snapshot()
    found = json.loads(daemon.ctl("snapshot", "--json", "--at", when["time"] - 0.002).stdout)
    assert found["seq"] in (when["seq"] - 1, when["seq"])


@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
def test_no_name_reaches_the_terminal_as_a_control(daemon, scratch, form):
    odd = scratch.make(b"\x1b[2J\xc2\x9b\xff%&#+ x").path.removeprefix(scratch.path)
    daemon.settle()
    text = daemon.ctl("snapshot", "--cgroup", odd, *form, env=UTF8).stdout
    assert odd in text and not CONTROL.search(text)


def test_watch_prints_each_interval_once(daemon):
    lines = daemon.ctl("watch", "--json", "--since", 0, "-n", 5).stdout.splitlines()
    assert [json.loads(line)["seq"] for line in lines] == [1, 2, 3, 4, 5]
    assert daemon.ctl("watch", "--csv", "-n3").stdout.count("interval_ns") == 1
    assert "no cgroup /typo" in daemon.ctl("watch", "-n1", "--cgroup", "/typo").stderr


def test_history_says_how_much_is_no_longer_kept(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, history="0")
    daemon.settle()
    assert "no longer kept" in daemon.ctl("history", "--since", 0).stderr


def test_watch_goes_on_from_the_first_interval_of_a_restarted_daemon(start_daemon, scratch):
    first = start_daemon(cgroup_root=scratch)
    command = [CGPERFCTL, "--socket", first.socket, "--timeout=60", "watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watch:
        try:
            snapshots = map(json.loads, watch.stdout)
            instance = next(snapshots)["instance"]
            first.stop()
            start_daemon(cgroup_root=scratch, socket=first.socket)
            assert next(one for one in snapshots if one["instance"] != instance)["seq"] == 1
        finally:
            watch.kill()


def test_status_is_a_table_or_the_daemons_json(daemon):
    text = daemon.ctl("status").stdout
    assert re.search(r"^interval_ns +50.0ms$", text, re.M)
    assert re.search(r"^cpu-clock +cpu_clock +exact$", text, re.M)
    from_environment = ctl("status", "--json", env={**os.environ, "CGPERF_SOCKET": daemon.socket})
    assert json.loads(from_environment.stdout)["instance"] == daemon.status()["instance"]


def test_a_proxy_in_the_environment_diverts_nothing_local(start_daemon, scratch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        daemon = start_daemon(cgroup_root=scratch, listen=f"127.0.0.1:{port}")
        trap = "http://127.0.0.1:%d" % proxy.getsockname()[1]
        environment = {"http_proxy": trap, "ALL_PROXY": trap}
        daemon.ctl("status", env=environment)
        ctl("--url", f"127.0.0.1:{port}", "status", env=environment)
        ctl("--url", f"http://localhost:{port}/", "watch", "-n1", env=environment)
        assert not select.select([proxy], [], [], 0)[0]


@pytest.mark.parametrize("command", ["snapshot", "watch", "history", "status", "ps /", "run true",
                                     "why", "waits web"])
def test_no_command_hangs_on_a_stopped_daemon(daemon, command):
    daemon.process.send_signal(signal.SIGSTOP)
    done = daemon.ctl("--timeout", "100ms", *command.split(), check=False)
    assert done.returncode == 1 and "no answer" in done.stderr


def test_the_plain_socket_is_not_taken_for_an_absent_daemon(start_daemon, scratch, daemon):
    plain = daemon.directory / "plain"
    start_daemon(cgroup_root=scratch, plain_socket=plain).settle()
    for _ in range(5):
        said = ctl("--socket", plain, "status", check=False).stderr
        assert "plain_socket" in said and "is cgperfd running" not in said


def test_a_user_outside_the_group_is_told_to_join_it(daemon):
    # By descriptor, since that user may not be able to reach the build directory.
    with open(CGPERFCTL, "rb") as program:
        done = subprocess.run([f"/proc/self/fd/{program.fileno()}", "--socket", daemon.socket,
                               "status"], pass_fds=[program.fileno()], user=54321, group=54321,
                              extra_groups=[], capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 1 and "join the socket's group" in done.stderr


def test_the_daemons_refusals_keep_their_words_and_kind(daemon):
    wrong = daemon.ctl("snapshot", "--depth", "deep", check=False)
    assert wrong.returncode == 2 and "depth" in wrong.stderr
    unknown = daemon.ctl("snapshot", "--cgroup", "/typo", check=False)
    assert unknown.returncode == 1 and "no cgroup /typo" in unknown.stderr


def test_output_that_cannot_be_written_is_a_failure(daemon):
    with open("/dev/full", "w") as full:
        done = daemon.ctl("watch", capture_output=False, stdout=full, stderr=subprocess.PIPE,
                          check=False)
    assert done.returncode == 1 and "No space left" in done.stderr


def test_events_and_doctor_need_no_daemon(tmp_path):
    assert "cpu-clock" in ctl("events").stdout
    assert "cpu-clock" in json.dumps(json.loads(ctl("events", "--json").stdout))
    (tmp_path / "conf").write_text("")
    report = ctl("doctor", "--json", "--socket", tmp_path / "absent", "--config", tmp_path / "conf",
                 check=False).stdout
    assert str(tmp_path / "absent") in json.dumps(json.loads(report))


def test_completion_offers_commands_flags_keys_and_quoted_cgroups(daemon, scratch, tmp_path):
    scratch.make("x$(touch y)")
    daemon.settle()
    asking = [CGPERFCTL, "--socket", "=", daemon.socket]
    assert complete(CGPERFCTL, "s") == "snapshot status"
    assert complete(CGPERFCTL, "top", "--re") == "--replay"
    assert complete(CGPERFCTL, "doctor", "--se") == "--self-test"
    assert complete(CGPERFCTL, "status", "--re") == ""
    assert complete(CGPERFCTL, "export", "--from", "y") == "yesterday"
    assert complete(CGPERFCTL, "--at", "03", ":", "10", "sn") == "snapshot"
    assert complete(*asking, "top", "--by", "cpu") == "cpus cpu_clock"
    assert complete(*asking, "ps", "/x", cwd=tmp_path) == r"/x\$\(touch\ y\)"
    assert complete(*asking, "why", "/x", cwd=tmp_path) == r"/x\$\(touch\ y\)"
    assert not (tmp_path / "y").exists()
    assert complete(CGPERFD, "--max") == "--max-cgroups --max-overhead"
    assert complete(CGPERFD, "--engine", "r") == "ring"
