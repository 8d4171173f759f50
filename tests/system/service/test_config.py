# SPDX-License-Identifier: MIT
"""Config files, drop-ins, --check-config, and reloading a daemon that runs."""

import os
import socket
import subprocess

import pytest

from support.daemon import SANITIZER_REPORT
from support.engines import beside
from support.equation import row_of
from support.host import CGPERFD, SOURCE, usable_cpus
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, CALLS_EVENT, Background, workload


@pytest.fixture
def conf(tmp_path):
    """An empty config file with an empty directory of drop-ins."""
    (tmp_path / "my.conf.d").mkdir()
    (tmp_path / "my.conf").touch()
    return tmp_path / "my.conf"


def drop_in(conf, name):
    return conf.with_name(conf.name + ".d") / name


def check(conf, *flags):
    done = subprocess.run([CGPERFD, "--check-config", "--config", conf, *flags],
                          capture_output=True, text=True, timeout=PATIENCE_S)
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr
    return done


def settings_of(conf, *flags):
    done = check(conf, *flags)
    assert done.returncode == 0, done.stderr
    return dict(line.split(" = ", 1) for line in done.stdout.splitlines() if " = " in line)


def refusal_of(conf):
    done = check(conf)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


def test_the_shipped_file_changes_nothing():
    assert settings_of(SOURCE / "conf" / "cgperf.conf") == settings_of("/dev/null")


def test_drop_ins_win_in_byte_order_and_flags_win_over_all(conf):
    conf.write_text("interval = 2s\nhistory = 2s\nmax_cgroups = 2\nevents = cs\n[metrics]\nm = 1")
    drop_in(conf, "a.conf").write_text("history = 4s\nevents += page-faults\nmax_cgroups = 4")
    drop_in(conf, "Z.conf").write_text("history = 3s\n[metrics]\nm = 2 * cs")
    drop_in(conf, "masked.conf").symlink_to("/dev/null")
    for name in ("b.conf~", "b.conf.dpkg-old", ".#b.conf", "README"):
        drop_in(conf, name).write_text("not a config")

    found = settings_of(conf, "--max-cgroups", "5")
    assert [found[key] for key in ("interval", "history", "max_cgroups", "events", "m")] == [
        "2s", "4s", "5", "cs,page-faults", "2 * cs"]


def test_what_check_config_prints_is_a_config_that_means_the_same(conf):
    conf.write_text('socket = "/run/a #1"\nhistory_memory = 1.5G\n[metrics]\nipc =\nm = 1 / 3\n'
                    '[labels]\nr = /a;b/{x} team="web shop"\n')
    first = check(conf).stdout
    conf.write_text(first)
    assert 'socket = "/run/a #1"' in first
    assert check(conf).stdout == first


@pytest.mark.parametrize("text, words", [
    ("intervall = 1s", ["intervall", "nearest is interval"]),
    ("events = cpu-clock page-fualts", ["page-fualts", "page-faults"]),
    ("plain_query = /v1/snapshot?dept=1", ["dept"]),
    ("cpus = 8191", ["8191"]),
    ("cgroup_root = /etc", ["/etc"]),
    ("names_root = /no/such", ["names in /no/such", "No such file"]),
    ("names_root = /etc/passwd", ["names in /etc/passwd", "Not a directory"]),
    ("names_root = no", ["names_root", "not an absolute path"]),
    ("user = no-such-user", ['no user "no-such-user"']),
    ("socket_group = no-such-group", ['no group "no-such-group"']),
    ("[metrics]\nm = 1 / page_fault", ["page_fault", "nearest is page_faults"]),
])
def test_a_mistake_in_a_drop_in_exits_2_with_its_file_and_line(conf, text, words):
    drop_in(conf, "x.conf").write_text(f"# one\n\n{text}\n")
    message = refusal_of(conf)
    assert f"{drop_in(conf, 'x.conf')}:{3 + text.count(chr(10))}: " in message
    assert all(word in message for word in words), message


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_is_named(conf, encoding):
    conf.write_text("# settings\r\ninterval = 2s\r\n", encoding=encoding)
    assert f"{conf}:1: " in refusal_of(conf) and "UTF-16" in refusal_of(conf)


@pytest.mark.parametrize("make, cause", [
    (lambda path: path.symlink_to("gone"), "No such file"),
    (lambda path: path.mkdir(), "not a regular file"),
    (os.mkfifo, "not a regular file"),
    (lambda path: path.symlink_to("/dev/zero"), "not a regular file"),
    (lambda path: path.write_text("\n" * (2**20 + 1)), "limit of 1M"),
], ids=["dangling", "directory", "fifo", "endless", "large"])
def test_a_file_that_cannot_be_read_is_not_passed_over(conf, make, cause):
    path = drop_in(conf, "x.conf")
    make(path)
    for given in (conf, path):
        message = refusal_of(given)
        assert f"cannot read {path}: " in message and cause in message


def test_labels_and_metrics_from_the_file_reach_snapshots(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, config=(
        f"[metrics]\nhalf = {CALLS} / 2\ninverse = 1 / {CALLS}\n"
        "[labels]\nt = /tenants/{tenant} tier=batch\n"))
    job = scratch.as_root().make("tenants/acme/job")
    unit = scratch.as_root().make("web.slice/shop.service")
    workload("calls", job, 1000)
    daemon.settle()

    merged = daemon.snapshot(since=0)
    row = row_of(merged, job)
    assert (row["tenant"], row["tier"], row["metrics"]["half"]) == ("acme", "batch", 500)
    assert daemon.row(unit)["unit"] == "shop.service"
    assert daemon.row(unit)["metrics"] == {"cpus": 0, "half": 0}


def test_reloads_lose_no_count_of_events_that_stay(start_daemon, scratch, engine):
    configs = [f"interval = 20ms\nevents = page-faults,{CALLS_EVENT}",
               f"interval = 30ms\nevents = {CALLS_EVENT}",
               f"interval = 30ms\nevents = {CALLS_EVENT}",
               f"interval = 20ms\nevents = cs,cpu-clock,{CALLS_EVENT},page-faults"]
    group, cpu = scratch.as_root().make("busy"), usable_cpus()[-1]
    daemon = start_daemon(engine=engine, cgroup_root=scratch, interval=None, events=None,
                          config=configs[-1], wrapper=beside(cpu) if engine == "native" else ())
    with Background("paced", group, 20, 50, cpu=cpu) as running:
        for text in configs * 2:
            assert daemon.reload(text), daemon.log()
            assert ("page_faults" in daemon.settle()["events"]) == ("page-faults" in text)
        calls = running.finish()["calls"]

    assert daemon.total(group) == calls > 0
    assert sum(row["delta"][CALLS] for snapshot in daemon.history()
               for row in snapshot["cgroups"] if row["cgroup"] == group.path) == calls


def test_totals_history_and_clients_survive_a_reload(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, events=None, config=f"events = {CALLS_EVENT}")
    group = scratch.as_root().make("a")
    workload("calls", group, 700)
    before = daemon.settle()
    with daemon.stream() as stream:
        seq = next(stream)["seq"]
        assert daemon.reload(f"events = cpu-clock,{CALLS_EVENT}")
        for snapshot in stream:
            assert snapshot["seq"] == (seq := seq + 1)
            if "cpu_clock" in snapshot["events"]:
                break

    assert snapshot["instance"] == before["instance"]
    assert row_of(snapshot, group)["total"][CALLS] == 700
    kept = [row for old in daemon.history() if old["seq"] <= before["seq"]
            for row in old["cgroups"] if row["cgroup"] == group.path]
    assert sum(row["delta"][CALLS] for row in kept) == 700


def test_an_event_that_is_left_out_for_a_time_keeps_its_past_and_total(count_tree, tree):
    both = f"events = cpu-clock,{CALLS_EVENT}"
    daemon = count_tree(events=None, config=both)
    group = tree.make("a")
    daemon.settle()
    workload("calls", group, 50000)
    counted = daemon.settle()["seq"]
    assert daemon.reload("events = cpu-clock")
    workload("calls", group, 9)
    without = daemon.settle()
    assert CALLS not in without["events"]
    assert daemon.reload(both)
    workload("calls", group, 1)

    assert daemon.total(group) == 50001
    past = {line["seq"]: line for line in daemon.history()}
    assert sum(row_of(past[seq], "/")["delta"][CALLS] for seq in range(1, counted + 1)) == 50000
    for gap in past[without["seq"]], daemon.snapshot(since=0):
        assert gap["events"][CALLS]["status"] == "uncounted" and gap["events"][CALLS]["reason"]
        assert row_of(gap, group)["delta"][CALLS] is None
    assert row_of(past[without["seq"]], group)["total"][CALLS] == 50000


def test_a_reload_applies_label_rules_and_metrics(start_daemon, scratch):
    group = scratch.as_root().make("t/ops")
    daemon = start_daemon(cgroup_root=scratch, config="[labels]\nr = /t/{old}")
    assert daemon.row(group)["old"] == "ops"

    assert daemon.reload("[labels]\nr = /t/{new}\n[metrics]\nanswer = 6 * 7")
    row = daemon.row(group)
    assert (row.get("old"), row["new"], row["metrics"]["answer"]) == (None, "ops", 42)


def test_a_reload_applies_the_plain_query_and_the_length_of_history(start_daemon, tmp_path):
    daemon = start_daemon(plain_socket=tmp_path / "p")
    first = daemon.settle()["seq"]
    assert daemon.reload("plain_query = /metrics?depth=0\nhistory = 100ms")
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(PATIENCE_S)
        client.connect(str(tmp_path / "p"))
        assert b"\ncgperf_system_page_faults_total" in client.makefile("rb").read()
    wait_for(lambda: daemon.status()["history"]["oldest_seq"] > first, "history to shrink")


@pytest.mark.parametrize("mistake, cause", [
    ("histroy = 1s", "nearest is history"),
    ("events = cs,no-such-event", "no-such-event"),
    ("events = cs,sched:sched_swicth", "sched_swicth"),
    ("plain_query = /v1/nothing", "/v1/nothing"),
])
def test_a_bad_file_leaves_the_config_in_force_and_says_why(start_daemon, mistake, cause):
    daemon = start_daemon(interval=None, events=None, config="interval = 50ms")
    events = set(daemon.snapshot()["events"])
    assert not daemon.reload(f"interval = 20ms\n{mistake}\n")
    daemon.wait_for_log(cause)
    assert f"{daemon.config_file}:2: " in daemon.log()
    assert set(daemon.settle()["events"]) == events
    assert daemon.status()["interval_ns"] == 50_000_000

    assert daemon.reload("interval = 20ms")
    assert daemon.status()["interval_ns"] == 20_000_000


def test_a_setting_that_needs_a_restart_says_so_and_the_rest_apply(start_daemon):
    daemon = start_daemon(interval=None, config="interval = 50ms\nengine = ring")
    assert daemon.reload("interval = 20ms\nengine = native\nevents = cs")
    daemon.wait_for_log("engine has changed, which needs a restart")

    status = daemon.status()
    assert (status["engine"], status["interval_ns"]) == ("ring", 20_000_000)
    assert CALLS in daemon.settle()["events"], "the flag still wins over the file"
