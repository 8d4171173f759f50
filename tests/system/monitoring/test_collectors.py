# SPDX-License-Identifier: MIT
"""
The shipped examples and the queries of docs/monitoring.md, as they are written, in the real
Prometheus and collectd. The tree is that of a Kubernetes node with users and template units.
"""

import contextlib
import re
import shutil
import subprocess
import textwrap
import time
import tomllib
import urllib.parse

import pytest

from support.cgroups import scratch_cgroup
from support.daemon import TEST_EVENTS, UNCOUNTABLE_EVENT, Daemon
from support.host import SOURCE
from support.monitoring import (CONF, ODD_NAMES, free_address, keyed_name, prometheus, running,
                                samples)
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, workload

MANUAL = (SOURCE / "docs/monitoring.md").read_text()
QUERIES = dict(re.findall(r"^# (.*)\n(.*)", "".join(re.findall(r"```promql(.*?)```", MANUAL, re.S)),
                          re.M))
GROUP_CALLS, PATH_CALLS = (f"cgperf_{kind}_{CALLS}_total" for kind in ("group", "cgroup"))

POD_UIDS = {qos: f"{digit * 8}-1111-4222-8333-444455556666"
            for digit, qos in zip("a1f", ("guaranteed", "burstable", "besteffort"))}
PODS = {qos: "/kubepods.slice/" + ("kubepods" if qos == "guaranteed" else
                                   f"kubepods-{qos}.slice/kubepods-{qos}")
        + f"-pod{uid.replace('-', '_')}.slice" for qos, uid in POD_UIDS.items()}
CONTAINERS = [f"{pod}/cri-containerd-{f'{number}{digit}' * 32}.scope"
              for number, pod in enumerate(PODS.values()) for digit in "cd"]
WEB, MANAGER = "/system.slice/web.service", "/user.slice/user-1000.slice/user@1000.service"
OSDS = [rf"/system.slice/system-ceph\x2dosd.slice/ceph-osd@{number}.service" for number in (3, 4)]
USERS = {uid: f"/user.slice/user-{uid}.slice" for uid in ("1000", "1001")}
# Each cgroup in which something runs, and how many calls that makes.
WORK = {path: 1000 + 111 * index for index, path in enumerate([
    "/", WEB, f"{WEB}/worker", *OSDS, f"{MANAGER}/app.slice/sync.service",
    f"{USERS['1000']}/session-3.scope", f"{USERS['1001']}/session-4.scope", *CONTAINERS])}
RESTARTS, CALLS_PER_LIFE = 4, 50


def calls_in(subtree):
    return sum(calls for path, calls in WORK.items() if f"{path}/".startswith(f"{subtree}/"))


def make_node(tree):
    for path in WORK:
        tree.make(path[1:])
    for name in ODD_NAMES:
        tree.make(name)


def work(tree):
    for path, calls in WORK.items():
        workload("calls", tree / path[1:], calls)


def copy_example(source, destination, replacements):
    text = source.read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    destination.write_text(text)


class Prometheus:
    """It has the shipped files, but scrapes and evaluates more often."""

    def __init__(self, stack, directory, target):
        shutil.copytree(CONF / "prometheus", directory, dirs_exist_ok=True)
        config = directory / "prometheus.yml"
        copy_example(config, config, {"127.0.0.1:9776": target, ": 15s": ": 200ms"})
        (params,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)
        # Its series get another name, or the manual's sums would take them in.
        config.write_text(config.read_text() + textwrap.indent(textwrap.dedent("""
            - job_name: filtered
              static_configs: *hosts
              metric_relabel_configs:
                - { source_labels: [__name__], target_label: __name__, replacement: filtered_$1 }
            """) + textwrap.indent(params, "  "), "  "))
        self.ask = prometheus(stack, directory).ask

    def wait_for_scrapes(self):
        now = time.time()
        wait_for(lambda: len(self.ask(f"timestamp(up == 1) > {now}")) == 3, "each job to scrape")

    def steady_moment(self):
        """A time at which the rules had seen scrapes made after this call, and none had failed."""
        def steady():
            # What is that old has been stored, even if it timed out.
            moment = time.time() - 0.5
            return moment > start + 1 and self.ask(
                "count(min_over_time(up[1s]) == 1) == 3"
                " and count(count_over_time(group:cgperf_cpus:rate5m[500ms]))"
                " and count(count_over_time(cgroup:cgperf_cpus:rate5m[500ms]))", moment) and moment

        start = time.time()
        return wait_for(steady, "a second of good scrapes")


class Watched:
    """A node that was idle, then worked and restarted units, while Prometheus looked on."""

    def __init__(self, stack, directory):
        tree = stack.enter_context(scratch_cgroup()).as_root()
        make_node(tree)
        self.target = free_address()
        # No test can count on a PMU. These are page faults, switches and page faults again.
        stand_ins = [f"software/config={config},name={key}/" for key, config in
                     {"cycles": 2, "instructions": 3, "cache_misses": 5}.items()]
        events = ",".join([CALLS_EVENT, "cpu-clock", "cpu-wait", "cpu-throttled", *stand_ins])
        rules = [f"{qos} = /**/{pod.rpartition('/')[2]} namespace=shop pod={qos}-0"
                 for qos, pod in PODS.items()]
        with Daemon(cgroup_root=tree, engine="bpf", listen=self.target, events=events,
                    config="\n".join(["[labels]", *rules])) as daemon:
            daemon.wait_until_healthy()
            self.prometheus = Prometheus(stack, directory, self.target)
            self.prometheus.wait_for_scrapes()
            work(tree)
            workload("pingpong", tree / WEB[1:], tree / OSDS[0][1:], 1000, 0, 0)
            self.restart_units(tree, daemon)
            self.by_path = {name: totals["cpu_clock"] for name, totals in
                            daemon.settle(format="keyed")["cgroups"].items()}
            self.end = self.prometheus.steady_moment()

    def restart_units(self, tree, daemon):
        for life in range(RESTARTS):
            (tree / OSDS[1][1:]).remove()
            # Some restarts fall within one interval, and some leave the path vacant for a scrape.
            if life % 2:
                daemon.settle()
                self.prometheus.wait_for_scrapes()
            workload("calls", tree.make(OSDS[1][1:]), CALLS_PER_LIFE)

    def ask(self, query):
        return self.prometheus.ask(query, self.end)

    def value(self, query):
        ((_, value),) = self.ask(query)
        return value

    def share(self, *subtrees):
        """Of the CPU time of the whole tree, by the daemon's own totals."""
        return sum(self.by_path[keyed_name(path)] for path in subtrees) / self.by_path["root"]


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Watched(stack, tmp_path_factory.mktemp("prometheus"))


def test_groups_add_up_to_the_root_through_restarts_of_units(node):
    calls = sum(WORK.values()) + RESTARTS * CALLS_PER_LIFE
    assert node.value(f"sum({GROUP_CALLS})") == node.value(PATH_CALLS + '{cgroup="/"}') == calls
    assert node.value(f"sum(resets({GROUP_CALLS}[5m]))") == 0

    # rate() stretches samples by a factor that depends on their times, and each job has its own.
    # The rate of one service, taken from the same job, cancels that.
    for key in CALLS, "cpu_clock_seconds":
        group, path = f"cgperf_group_{key}_total", f"cgperf_cgroup_{key}_total"
        groups = node.value(f'sum(rate({group}[5m]))'
                            f' / sum(rate({group}{{unit="web.service"}}[5m]))')
        root = node.value(f'sum(rate({path}{{cgroup="/"}}[5m]))'
                          f' / sum(rate({path}{{cgroup="{WEB}"}}[5m]))')
        assert groups == pytest.approx(root, rel=1e-9) and root > 1


@pytest.mark.parametrize("question", QUERIES)
def test_a_query_of_the_manual_counts_everything_once(node, question):
    subtrees = {
        "CPUs used by each service": {path.rpartition("/")[2]: [path]
                                      for path in (WEB, MANAGER, *OSDS)},
        "By all instances of a template unit": {"": OSDS},
        "By each user": {uid: [path] for uid, path in USERS.items()},
        "By each pod": {f"shop {qos}-0": [path] for qos, path in PODS.items()},
        "By each QoS class": {qos: [path] for qos, path in PODS.items()},
        "By everything on a host": {node.target: ["/"]},
        "CPUs used by one subtree": {f"/system.slice {node.target} cgperf": ["/system.slice"]},
    }[question]
    whole = node.value("sum(rate(cgperf_group_cpu_clock_seconds_total[5m]))"
                       if "cgperf_group_" in QUERIES[question] else
                       'rate(cgperf_cgroup_cpu_clock_seconds_total{cgroup="/"}[5m])')
    shares = {" ".join(labels.values()): cpus / whole
              for labels, cpus in node.ask(QUERIES[question])}
    assert shares == pytest.approx({name: node.share(*paths) for name, paths in subtrees.items()})


def test_the_shipped_jobs_have_every_pod_and_container_of_each_qos_class(node):
    pods = node.ask(f'sum by (qos, pod_uid) ({GROUP_CALLS}{{pod_uid!=""}})')
    assert {(labels["qos"], labels["pod_uid"]): calls for labels, calls in pods} == {
        (qos, POD_UIDS[qos]): calls_in(path) for qos, path in PODS.items()}
    paths = {labels["cgroup"]: calls for labels, calls in node.ask(PATH_CALLS)}
    assert [paths[path] for path in CONTAINERS] == [WORK[path] for path in CONTAINERS]


def test_the_two_jobs_have_no_series_in_common(node):
    assert (node.value('scrape_samples_post_metric_relabeling{job="cgperf-paths"}')
            == node.value('count({__name__=~"cgperf_cgroup_.*"})'))
    assert node.value('count(up{job="cgperf"})') == 1


def test_the_filters_of_the_manual_keep_template_units(node):
    series = node.ask('{__name__=~"filtered_cgperf_group_.*"}')
    assert {(labels["__name__"], labels["unit"]) for labels, _ in series} == {
        (f"filtered_cgperf_group_{key}_seconds_total", path.rpartition("/")[2])
        for key in ("cpu_clock", "cpu_wait") for path in (WEB, MANAGER, *OSDS)}


def test_every_rule_has_what_it_needs_from_the_shipped_jobs(node):
    rules = "".join((CONF / f"prometheus/{name}.yml").read_text()
                    for name in ("recording", "alerts"))
    # Those of pods have series only under a load, which test_fleet.py makes.
    names = set(re.findall(r"(?:\w+:)?cgperf_[\w:]+", re.sub(r"record: pod:\S+", "", rules)))
    released = {"cgroup:cgperf_cpus:rate5m", "cgroup:cgperf_ipc:ratio_rate5m",
                "cgroup:cgperf_cache_mpki:ratio_rate5m", "instance:cgperf_ipc:ratio_rate5m"}
    assert names > released
    assert [name for name in names if not node.ask(f'{name}{{job="cgperf"}}')] == []
    assert node.ask(f'cgroup:cgperf_cpus:rate5m{{cgroup="{WEB}"}} > 0')
    waiters = [labels for labels, _ in node.ask("group:cgperf_waiting_behind_neighbours:sum")]
    assert {"__name__": "group:cgperf_waiting_behind_neighbours:sum", "job": "cgperf",
            "instance": node.target, "unit": "web.service"} in waiters


def test_the_rules_list_the_labels_that_the_job_groups_by():
    text = {path.stem: path.read_text() for path in (CONF / "prometheus").glob("*.yml")}
    labels = re.search(r'group_by: \["(.*)"\]', text["prometheus"])[1].split(",")
    for line in re.findall(r"(?:job_name|group_by|waits): .*", text["prometheus"])[:3]:
        assert line in text["kubernetes"]
    assert re.findall(r"[( ]behind_(\w+)[,)]", text["recording"]) == labels
    assert re.findall(r"(\w+)=%q", text["alerts"]) == ["instance", *labels]


def test_the_rules_pass_their_own_tests():
    for command in ["check", "config", "prometheus.yml"], ["test", "rules", "rules-test.yml"]:
        subprocess.run(["promtool", *command], cwd=CONF / "prometheus", check=True)


def test_the_job_for_kubernetes_is_valid(tmp_path):
    """Debian builds Prometheus without Kubernetes, so VictoriaMetrics is the judge."""
    config = (CONF / "prometheus/kubernetes.yml").read_text()
    (tmp_path / "jobs.yml").write_text(config[config.index("scrape_configs:"):])
    subprocess.run(["victoria-metrics", "-promscrape.config=jobs.yml", "-promscrape.config.dryRun"],
                   cwd=tmp_path, check=True)


def test_the_url_for_telegraf_gives_groups_that_add_up(start_daemon, tree):
    (plugin,) = tomllib.loads((CONF / "telegraf.conf").read_text())["inputs"]["prometheus"]
    # Telegraf connects to the URL's path, and asks for what the parameter `path` says.
    (target,) = urllib.parse.parse_qs(urllib.parse.urlsplit(plugin["urls"][0]).query)["path"]
    route, _, query = target.partition("?")
    make_node(tree)
    daemon = start_daemon(cgroup_root=tree)

    def calls(label=""):
        found = samples(daemon.read(route, **dict(urllib.parse.parse_qsl(query))))
        return sum(value for series, value in found.items()
                   if series.startswith(GROUP_CALLS) and label in series)

    assert calls() == 0
    work(tree)
    daemon.settle()
    assert calls() == sum(WORK.values())
    assert calls('unit="ceph-osd@') == sum(map(calls_in, OSDS))
    assert [calls(f'qos="{qos}"') for qos in PODS] == list(map(calls_in, PODS.values()))


def test_collectd_has_each_service_user_and_pod_once(start_daemon, tree, tmp_path_factory):
    directory = tmp_path_factory.mktemp("c")
    copy_example(CONF / "collectd.conf", directory / "cgperf.conf",
                 {"/run/cgperf/plain.sock": str(directory / "s")})
    settings = re.findall(r"^# +(plain_\w+ = .*)", (directory / "cgperf.conf").read_text(), re.M)
    make_node(tree)
    odd = [tree.make(b"machine.slice/" + name).path for name in ODD_NAMES if b"/" not in name]
    # As the cgroupfs driver lays them out.
    plain_pods = [tree.make(f"kubepods/{parent}pod{POD_UIDS['burstable']}/{'e' * 64}").path[:-65]
                  for parent in ("", "burstable/", "besteffort/")]
    daemon = start_daemon(cgroup_root=tree, events=f"{TEST_EVENTS},{UNCOUNTABLE_EVENT}",
                          config="\n".join(settings))
    work(tree)
    daemon.settle()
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

    expected = {f"cgroups-{keyed_name(path)}": str(calls_in(path))
                for path in (WEB, *OSDS, *USERS.values(), *PODS.values(), *plain_pods, *odd)}

    def last_values(key):
        assert collectd.poll() is None
        files = sorted((directory / "here/curl_json-cgperf").glob(f"derive-*-{key}-2*"))
        return {re.fullmatch(f"derive-(.*)-{key}-2.*", file.name)[1]:
                file.read_text().rpartition(",")[2].strip() for file in files}

    with running(shutil.which("collectd") or "/usr/sbin/collectd", "-f", "-C",
                 directory / "main.conf") as collectd:
        # By its second reading it has written all of the first.
        wait_for(lambda: any(len(file.read_text().splitlines()) > 2 for file in
                             directory.glob("here/*/derive-system-cpu_clock-*")), "two readings")
        values = last_values(CALLS)
        assert int(values.pop("system")) >= sum(WORK.values())
        assert values == expected
        assert not last_values("uncountable")
