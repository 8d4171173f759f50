# SPDX-License-Identifier: MIT
"""cgperfctl why and waits, on troubles that are staged for real."""

import contextlib
import csv
import json
import os
import re
import socket
import subprocess
import tempfile
import warnings

import pytest
from support.cgroups import limited_cpu
from support.client_scene import answer, sheet, table
from support.daemon import ctl
from support.host import usable_cpus
from support.terminal import CONTROL, UTF8, Terminal
from support.waiting import wait_for
from support.workloads import Background, workload_command

SERVER_CPU, CLIENT_CPU = usable_cpus()[-1], usable_cpus()[0]
INTERVALS = 8  # of a scene: two seconds
TAKES = 5
FOREVER_MS = 600_000


@pytest.fixture
def daemon(start_daemon):
    """With the default events, and the whole host in view as it is for an operator."""
    return start_daemon(engine="bpf", events=None, interval="250ms")


@contextlib.contextmanager
def running(cgroup, cpu, *command):
    def enter():
        cgroup.add(os.getpid())
        os.sched_setaffinity(0, {cpu})

    with subprocess.Popen([str(word) for word in command], preexec_fn=enter,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
            assert process.poll() is None, f"{command[0]} ended early"
        finally:
            process.kill()


class Redis:
    def __init__(self, scratch, directory):
        self.cgroup, self.clients = scratch.make("redis.service"), scratch.make("clients")
        self.directory = directory
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    @contextlib.contextmanager
    def serving(self):
        with running(self.cgroup, SERVER_CPU, "redis-server", "--bind", "127.0.0.1", "--port",
                     self.port, "--save", "", "--dir", self.directory) as process:
            wait_for(self.listens, "Redis to listen")
            yield process

    def client(self, program, *arguments):
        return running(self.clients, CLIENT_CPU, program, "-h", "127.0.0.1", "-p", self.port,
                       *arguments)

    def benchmark(self):
        return self.client("redis-benchmark", "-q", "-t", "set", "-n", 50_000_000)

    def trickle(self):
        return self.client("redis-cli", "-r", 100_000, "-i", 0.001, "set", "key", "value")


@pytest.fixture
def redis(scratch, tmp_path):
    return Redis(scratch, tmp_path)


def spinners(stack, cgroups, cpu=SERVER_CPU):
    for cgroup in cgroups:
        stack.enter_context(Background("spin", cgroup, FOREVER_MS, cpu=cpu))


@pytest.fixture
def stack():
    with contextlib.ExitStack() as exits:
        yield exits


def scene(daemon, intervals=INTERVALS):
    """Lets some intervals pass, and returns the flags that choose them."""
    since = daemon.snapshot(now=1, depth=0)["seq"]
    last = daemon.snapshot(since=since - 1, depth=0)
    while last["seq"] < since + intervals:
        last = daemon.snapshot(since=last["seq"], depth=0)
    return "--since", since, "--at", f"{last['time']:.3f}"


def why(daemon, cgroup, when):
    """The cause and the culprit, and the answer in words."""
    (verdict,) = json.loads(daemon.ctl("why", cgroup.path, "--json", *when).stdout)["verdicts"]
    text = daemon.ctl("why", cgroup.path, *when).stdout
    print(text)
    assert verdict["cgroup"] == cgroup.path
    return (verdict["cause"], verdict["culprit"]), text


def strangers_cpus(daemon, scratch, when):
    """How many CPUs were used by what the test did not start."""
    snapshot = json.loads(daemon.ctl("snapshot", "--json", "--depth", 1, *when).stdout)
    cpus = {row["cgroup"]: row["metrics"]["cpus"] for row in snapshot["cgroups"]}
    return cpus["/"] - cpus[scratch.path]


@pytest.fixture
def judge(daemon, scratch):
    """
    Stages a scene, and asks why. Other work on the host is a true neighbour, so a scene is staged
    again, with a warning, if such work both got the blame and kept a CPU busy.
    """
    def ask(cgroup, stage=lambda: scene(daemon)):
        for _ in range(TAKES):
            when = stage()
            (cause, culprit), text = why(daemon, cgroup, when)
            cpus = strangers_cpus(daemon, scratch, when)
            by_stranger = cause == "neighbour" and not (culprit or "").startswith(scratch.path)
            if not by_stranger or cpus < 0.2:
                break
            warnings.warn(f"other work used {cpus:.2f} CPUs, and spoilt a scene")
        return (cause, culprit), text

    return ask


def test_cause_redis_beside_a_batch_job(judge, redis, scratch, stack):
    batch = scratch.make("batch")
    spinners(stack, [batch, batch])
    with redis.serving(), redis.benchmark():
        verdict, text = judge(redis.cgroup)
    assert verdict == ("neighbour", batch.path), text
    assert f"was held up by {batch.path}" in text


def test_cause_redis_under_a_cpu_limit(judge, redis):
    with limited_cpu(20, redis.cgroup) as limit, redis.serving() as server:
        limit.add(server.pid)
        with redis.benchmark():
            verdict, text = judge(redis.cgroup)
    assert verdict == ("limit", None), text
    assert "was held up by a CPU limit" in text


def test_cause_redis_whose_traffic_fell(judge, daemon, redis):
    def fall():
        with redis.benchmark():
            scene(daemon)
        with redis.trickle():
            return scene(daemon)

    with redis.serving():
        verdict, text = judge(redis.cgroup, fall)
    assert verdict == ("none", None), text
    assert "nothing held it up" in text and "simply did less work" in text


def test_cause_too_many_threads(judge, scratch, stack):
    pool = scratch.make("pool")
    spinners(stack, [pool.make("a"), pool.make("b")] * 8)
    verdict, text = judge(pool)
    assert verdict == ("itself", None), text


def test_cause_a_slow_disk(judge, scratch):
    """/tmp may be in memory, but /var/tmp outlives a reboot."""
    writer = scratch.make("writer")
    with tempfile.NamedTemporaryFile(dir="/var/tmp") as file:
        with running(writer, SERVER_CPU, "dd", "if=/dev/zero", f"of={file.name}", "bs=4k",
                     "count=500000", "oflag=direct,dsync"):
            verdict, text = judge(writer)
    assert verdict == ("io", None), text


def test_many_small_jobs_are_named_as_their_parent_after_they_have_gone(daemon, scratch):
    victim, jobs = scratch.make("shop/victim"), scratch.make("jobs")
    with contextlib.ExitStack() as stack:
        spinners(stack, [victim, *(jobs.make(f"job-{number}") for number in range(12))])
        when = scene(daemon, 4)
    jobs.remove()
    daemon.settle()
    verdict, text = why(daemon, victim, when)
    assert verdict == ("neighbour", jobs.path) and f"12 cgroups in {jobs.path}" in text, text
    ranked = json.loads(daemon.ctl("why", "--json", "--top", 1000, *when).stdout)["verdicts"]
    culprits = {verdict["cgroup"]: verdict["culprit"] for verdict in ranked}
    assert culprits[victim.path] == jobs.path
    assert not {scratch.path, jobs.path, (scratch / "shop").path} & set(culprits)


@pytest.fixture
def pair(start_daemon, tree):
    """A daemon that has seen two services, one with a hostile name, share a CPU."""
    daemon = start_daemon(engine="bpf", events=None, cgroup_root=tree)
    web, odd = tree.make("system.slice/web.service"), tree.make(b"=\x1b[2J%s\xff")
    with contextlib.ExitStack() as stack:
        spinners(stack, [web, odd])
        return daemon, web, odd, scene(daemon, 10)


def test_waits_are_the_same_in_every_form_and_add_up(pair):
    daemon, web, odd, when = pair
    lines, rows, text = (daemon.ctl("waits", "web.service", *when, *form, env=UTF8).stdout
                         for form in ([], ["--csv"], ["--json"]))
    waits = [(wait["cgroup"], wait["behind"], wait["ns"]) for wait in json.loads(text)["waits"]]
    assert waits == [(row["cgroup"], row["behind"], int(row["ns"]))
                     for row in csv.DictReader(rows.splitlines())]
    assert ["web.service", odd.path] in [line.split()[2:] for line in lines.splitlines()]
    words = daemon.ctl("why", "web.service", *when, env=UTF8).stdout
    assert words.startswith("web.service was held up") and f"behind {odd.path}\n" in words
    assert not CONTROL.search(lines + rows + words)
    (verdict,) = json.loads(daemon.ctl("why", web.path, "--json", *when).stdout)["verdicts"]
    assert sum(ns for _, _, ns in waits) == verdict["during"]["cpu_wait"] > 0
    assert len(daemon.ctl("waits", "--top", 1, "--csv", *when).stdout.splitlines()) == 2


def test_waits_by_group_and_by_label(pair):
    daemon, _, _, when = pair
    flags = "waits", *when, "--group-by", "unit", "--label", "unit=web*"
    assert ["web.service", "(none)"] in [words[2:] for words in table(daemon, *flags)]
    rows, pairs = sheet(daemon, *flags), sheet(daemon, "waits", "web.service", *when)
    assert {row["unit"] for row in rows} == {row["name"] for row in pairs} == {"web.service"}
    assert sum(int(row["ns"]) for row in rows) == sum(int(row["ns"]) for row in pairs)
    verdicts = answer(daemon, "why", *when, "--label", "unit=web*")["verdicts"]
    assert [verdict["name"] for verdict in verdicts] == ["web.service"]


def test_it_names_the_processes_in_the_way_but_not_over_tcp(start_daemon, tree):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    daemon = start_daemon(engine="bpf", events=None, cgroup_root=tree, listen=address)
    with contextlib.ExitStack() as stack:
        victim, *hogs = (stack.enter_context(Background("spin", tree.make(f"system.slice/{name}"),
                                                        FOREVER_MS, cpu=SERVER_CPU)).pid
                         for name in ["web.service"] + ["hog.service"] * 4)
        when = scene(daemon, 10)
    for cgroup, pids in ("web.service", hogs), ("hog.service", hogs), ("/", [victim, *hogs]):
        (verdict,) = answer(daemon, "why", cgroup, *when)["verdicts"]
        assert sorted(process["pid"] for process in verdict["processes"]) == sorted(pids), verdict
    assert re.search(rf"processes of hog.service.*workload +pid {hogs[0]}",
                     daemon.ctl("why", "web.service", *when).stdout, re.S)
    assert re.search(r"web.service +hog.service \(workload\)", daemon.ctl("why", *when).stdout)
    remote = ctl("--url", address, "why", "web.service", "--json", *when)
    (verdict,) = json.loads(remote.stdout)["verdicts"]
    assert verdict["culprit_name"] == "hog.service"
    assert verdict["processes"] is None and not remote.stderr


def test_a_name_must_fit_one_cgroup(pair, tree):
    daemon, web, _, _ = pair
    tree.make("box/web.service")
    daemon.settle()
    for command in "why", "waits", "ps":
        daemon.ctl(command, "system.slice/web.service")
        for name, said in [("web.service", f"/box/web.service, {web.path}\n"),
                           ("bxo", "the nearest is box\n"), ("/box/typo", "has web.service\n")]:
            done = daemon.ctl(command, name, check=False)
            assert done.returncode == 1 and done.stderr.endswith(said), done.stderr
    assert "not a glob" in daemon.ctl("why", "/b*", check=False).stderr


def test_it_says_when_less_is_kept_than_was_asked_for(pair):
    daemon, web, _, _ = pair
    assert "less is kept" in daemon.ctl("why", web.path, "--window", "1h").stdout
    assert "less is kept" not in daemon.ctl("why", web.path, "--window", "200ms").stdout


@pytest.mark.parametrize("engine, events, status, lacking", [
    ("ring", None, 1, r"cpu-wait, cpu-throttled, io-wait \(.*bpf"),
    ("bpf", "page-faults", 1, r"cpu-clock, cpu-wait, cpu-throttled, io-wait \(not among"),
    ("bpf", "cpu-clock,cpu-wait,io-wait", 0, r"cpu-throttled \(not among"),
])
def test_it_says_what_it_lacks(start_daemon, tree, engine, events, status, lacking):
    daemon = start_daemon(engine=engine, events=events, cgroup_root=tree)
    for cgroup in [], ["/"]:
        done = daemon.ctl("why", *cgroup, check=False)
        assert done.returncode == status and re.search(f"Not measured: {lacking}", done.stdout)
        assert "Cannot tell" in done.stdout and "nothing held" not in done.stdout.lower()
    reply = json.loads(daemon.ctl("why", "/", "--json", check=False).stdout)
    assert reply["verdicts"][0]["cause"] is None
    assert daemon.ctl("waits", check=False).returncode == status


def test_tables_and_top_show_the_waits_in_80_columns(pair):
    daemon, _, _, when = pair
    with Terminal("--socket", daemon.socket, "watch", "-n1") as terminal:
        terminal.until(r"^CGROUP +CPUS[^\n]* WAITING +THROTTLED +BLOCKED[^\n]*\nsystem.*do not fit")
    with Terminal("--socket", daemon.socket, "snapshot", "--top", 2, *when) as terminal:
        terminal.until(r"^CGROUP[^\n]* WAITING +THROTTLED +BLOCKED[^\n]*\nsystem")
    with Terminal("--socket", daemon.socket, "top") as terminal:
        terminal.until(r"WAITING +THROTTLED +BLOCKED")
    assert "LONG_WAITS" in daemon.ctl("snapshot").stdout


def test_run_says_how_long_its_command_waited(daemon, scratch, stack):
    spinners(stack, [scratch])
    report = daemon.ctl("run", "--", *workload_command("spin", "-", 50, cpu=SERVER_CPU)).stderr
    assert re.search(r"cpu-wait +[\d.]+m?s waiting for a CPU$", report, re.M), report
    assert re.search(r"cpu-throttled +never held back by a CPU limit$", report, re.M), report
