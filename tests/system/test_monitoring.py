# SPDX-License-Identifier: MIT
"""/metrics and the plain socket, read by the real Prometheus and collectd with our examples."""

import contextlib
import hashlib
import http.client
import json
import re
import shutil
import socket
import subprocess
import urllib.parse

from support.daemon import TEST_EVENTS, UNCOUNTABLE_EVENT
from support.equation import row_of
from support.host import SOURCE
from support.waiting import PATIENCE_S, wait_for
from support.workloads import CALLS, workload

CONF = SOURCE / "conf"
CALLS_METRIC = f"cgperf_cgroup_{CALLS}_total"
POD = ("kubepods.slice/kubepods-burstable.slice/"
       "kubepods-burstable-pod0a1b2c3d_1111_4222_8333_444455556666.slice/"
       f"cri-containerd-{'5e' * 32}.scope")
ODD_NAMES = [rb"a\x2db", b"a-b", b'say "hi"', b"say _hi_", b"\xff", b"%FF", b"\xfe", b"\t\x1b[2J",
             b"x" * 255, b"x" * 254 + b"y", b"root", b"a:b", b"a/b", "größe".encode(), b"}{,\\"]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def http_get(address, target):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_S)) as connection:
        connection.request("GET", target)
        response = connection.getresponse()
        return response.status, response.read()


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def copy_example(source, destination, replacements):
    text = source.read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    destination.write_text(text)


def samples(body):
    """By series. No series may stand twice."""
    lines = [line for line in body.decode().split("\n") if line and not line.startswith("#")]
    found = {series: float(value) for series, _, value in (line.rpartition(" ") for line in lines)}
    assert len(found) == len(lines)
    return found


def calls_of(found, cgroup):
    return found[f"{CALLS_METRIC}{{cgroup={json.dumps(cgroup.path, ensure_ascii=False)}}}"]


def lint(body):
    done = subprocess.run(["promtool", "check", "metrics"], input=body, capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")


def keyed_name(path):
    """As docs/monitoring.md describes it."""
    rest = path[1:].encode()
    if path != "/root" and re.fullmatch(rb"[\w.@/-]{0,80}", rest):
        return rest.decode().replace("/", ":") or "root"
    hint = rest if len(rest) <= 47 else rest.rpartition(b"/")[2][:47]
    plain = re.sub(rb"[^\w.@/-]", b"_", hint).decode().replace("/", ":")
    return f"{plain}~{hashlib.sha256(path.encode()).hexdigest()[:32]}"


def test_metrics_pass_promtool_with_the_default_events(count_tree, tree):
    daemon = count_tree(events=None)
    tree.make(POD)
    daemon.settle()
    body = daemon.read("/metrics")
    lint(body)
    assert re.search(rb'^cgperf_cgroup_info\{cgroup="/%s",.*qos="burstable"' % POD.encode(), body,
                     re.MULTILINE)


def test_the_example_rules_pass_their_tests_and_use_real_metrics(start_daemon, tree):
    for command in ["check", "config", "prometheus.yml"], ["test", "rules", "rules-test.yml"]:
        subprocess.run(["promtool", *command], cwd=CONF / "prometheus", check=True)

    keys = "cycles", "instructions", "cache_misses"
    stand_ins = [f"software/config={2 + index},name={key}/" for index, key in enumerate(keys)]
    daemon = start_daemon(cgroup_root=tree, engine="bpf",
                          events=",".join(["cpu-clock", "cpu-wait", "cpu-throttled", *stand_ins]))
    workload("pingpong", tree.make("a"), tree.make("b"), 1000, 1, 1)
    daemon.settle()
    scrape = (CONF / "prometheus" / "prometheus.yml").read_text()
    body = daemon.read("/metrics", **dict(re.findall(r'^ {6}(\w+): \["(\d+)"\]', scrape, re.M)))
    for rules in "recording.yml", "alerts.yml":
        used = re.findall(r"(?<![:\w])cgperf_\w+", (CONF / "prometheus" / rules).read_text())
        assert used and set(used) <= {series.partition("{")[0] for series in samples(body)}


def test_what_is_not_measured_has_no_series(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, events=f"cpu-clock,{UNCOUNTABLE_EVENT}")
    assert [series for series in samples(daemon.read("/metrics")) if "uncountable" in series] == [
        'cgperf_event_status{event="uncountable",status="unsupported"}']


def test_a_restarted_unit_keeps_one_series_that_never_falls(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    unit = tree.make("system.slice/web.service")
    daemon.settle()
    seen = []

    def scrape():
        seen.append(calls_of(samples(daemon.read("/metrics")), unit))

    for life in range(1, 7):
        workload("calls", unit, 100)
        unit.remove()
        # Some restarts fall within one interval, and some leave the path vacant for a while.
        if life % 2:
            daemon.settle()
            scrape()
        tree.make("system.slice/web.service")
        scrape()
    daemon.settle()
    scrape()
    assert seen == sorted(seen) and seen[-1] == 600
    assert daemon.snapshot(format="keyed")["cgroups"]["system.slice:web.service"][CALLS] == 600


def test_a_job_that_lives_between_scrapes_is_in_its_ancestor(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    jobs = tree.make("jobs")
    workload("lives", jobs, 20, 50, 0)
    daemon.settle()
    found = samples(daemon.read("/metrics", depth=1))
    assert calls_of(found, jobs) == 1000 and not any("life" in series for series in found)


def test_any_name_is_valid_and_distinct_in_every_format(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree)
    groups = {calls: tree.make(name) for calls, name in enumerate(ODD_NAMES, 1)}
    for calls, group in groups.items():
        workload("calls", group, calls)
    snapshot = daemon.settle()
    keyed = daemon.snapshot(format="keyed")["cgroups"]
    body = daemon.read("/metrics")
    lint(body)
    assert len(keyed) == len(snapshot["cgroups"])
    assert all(re.fullmatch(r"[\w.@:~-]{1,80}", name, re.ASCII) for name in keyed)
    for calls, group in groups.items():
        assert row_of(daemon.snapshot(cgroup=group), group)["total"][CALLS] == calls
        assert keyed[keyed_name(group.path)][CALLS] == calls_of(samples(body), group) == calls


def test_series_follow_cgroups_and_events_and_filters_cut_them(start_daemon, tree):
    events = f"{TEST_EVENTS},task-clock,cpu-migrations,minor-faults,major-faults"
    daemon = start_daemon(cgroup_root=tree, events=events)
    workload("populate", tree.make("many"), 1000, 3)
    daemon.settle()

    def counts(**filters):
        found = samples(daemon.read("/metrics", **filters))
        return [value for series, value in found.items() if "_total{cgroup=" in series]

    assert len(counts()) == 1002 * 8
    assert counts(events=CALLS, depth=1) == [3000, 3000]
    assert counts(events=CALLS, cgroup="/many/group-99?") == [3] * 10


def test_tcp_serves_all_but_processes(start_daemon, tree):
    address = free_address()
    daemon = start_daemon(cgroup_root=tree, listen=address)
    status, body = http_get(address, "/v1/snapshot")
    assert (status, json.loads(body)["instance"]) == (200, daemon.status()["instance"])
    status, body = http_get(address, "/v1/processes?cgroup=/")
    assert (status, "Unix socket only" in json.loads(body)["error"]) == (404, True)
    assert daemon.get("/v1/processes", cgroup="/") == {"processes": []}


def test_prometheus_returns_a_known_count(start_daemon, tree, tmp_path):
    target = free_address()
    start_daemon(cgroup_root=tree, listen=target)
    workload("calls", tree.make("system.slice/web.service"), 4321)
    workload("calls", tree.make(b'odd "\\\xff'), 1)
    shutil.copytree(CONF / "prometheus", tmp_path, dirs_exist_ok=True)
    copy_example(CONF / "prometheus" / "prometheus.yml", tmp_path / "prometheus.yml",
                 {"127.0.0.1:9776": target, "scrape_interval: 15s": "scrape_interval: 1s"})
    address = free_address()
    query = f'{CALLS_METRIC} * on (instance, cgroup) cgperf_cgroup_info{{unit="web.service"}}'

    def answer():
        assert prometheus.poll() is None
        with contextlib.suppress(ConnectionError):
            status, body = http_get(address, f"/api/v1/query?query={urllib.parse.quote(query)}")
            results = json.loads(body)["data"]["result"] if status == 200 else []
            return [result["value"][1] for result in results]

    with running("prometheus", f"--config.file={tmp_path}/prometheus.yml",
                 f"--storage.tsdb.path={tmp_path}/data",
                 f"--web.listen-address={address}") as prometheus:
        wait_for(lambda: answer() == ["4321"], "Prometheus to have the count")


def test_collectd_reports_a_known_count_for_a_pod(start_daemon, tree, tmp_path_factory):
    directory = tmp_path_factory.mktemp("c")
    daemon = start_daemon(cgroup_root=tree, events=f"{TEST_EVENTS},{UNCOUNTABLE_EVENT}",
                          plain_socket=directory / "s", plain_query="/v1/snapshot?format=keyed")
    container = tree.make(POD)
    for name in ODD_NAMES:
        tree.make(name)
    workload("calls", container, 8765)
    daemon.settle()
    copy_example(CONF / "collectd.conf", directory / "cgperf.conf",
                 {"/run/cgperf/plain.sock": str(directory / "s")})
    (directory / "main.conf").write_text(f"""
        Hostname "here"
        FQDNLookup false
        BaseDir "{directory}"
        Interval 0.2
        LoadPlugin csv
        <Plugin csv>
            DataDir "{directory}"
        </Plugin>
        Include "{directory}/cgperf.conf"
        """)

    def last_value(name):
        assert collectd.poll() is None
        files = sorted((directory / "here" / "curl_json-cgperf").glob(f"derive-{name}-2*"))
        return files and files[-1].read_text().rpartition(",")[2].strip()

    with running(shutil.which("collectd") or "/usr/sbin/collectd", "-f", "-C",
                 directory / "main.conf") as collectd:
        for group in container, tree:
            name = f"cgroups-{keyed_name(group.path)}-{CALLS}"
            wait_for(lambda: last_value(name) == "8765", f"collectd to report {name}")
        assert wait_for(lambda: last_value("system-cpu_clock"))
        assert not last_value("system-uncountable")
