# SPDX-License-Identifier: MIT
"""
Three daemons stand for a fleet, which a real Prometheus and a real VictoriaMetrics scrape. Each
rule, and each query of the dashboard, must give the known answer in both. Minutes become seconds.

On the host "crowded", one task of the pod checkout shares a CPU with three of the pod batch. On
"limited", one task may use a fifth of a CPU. "blind" is idle, and has an engine that measures no
waits. "dead" does not answer.
"""

import contextlib
import json
import os
import re
import socket

import pytest
import yaml

from support.cgroups import limited_cpu, scratch_cgroup
from support.daemon import Daemon
from support.host import usable_cpus
from support.monitoring import CONF, QueryApi, free_address, http_get, prometheus, running
from support.waiting import wait_for
from support.workloads import Background

pytestmark = pytest.mark.whole_machine

DASHBOARD = json.loads((CONF / "grafana/fleet.json").read_text())
TOLERANCE = 0.1
CPU_OF = {"crowded": usable_cpus()[-1], "limited": usable_cpus()[0], "blind": usable_cpus()[0]}
# No test can count on a PMU, so the clock stands in: every ratio of two of these is 1.
STAND_INS = ("cycles", "instructions", "cache_misses")
EVENTS = ",".join(["cpu-clock,cpu-wait,cpu-throttled",
                   *(f"software/config=0,name={key}/" for key in STAND_INS)])

# A series goes by the values of these labels. Those within the tolerance of 0 are left out.
NAMING = ("instance", "pod", "cgroup", "kind", "behind_pod")
CPUS = {"crowded checkout": 0.25, "crowded batch": 0.75, "limited limited": 0.2}
PATHS = {"crowded /": 1, "crowded /checkout": 0.25, "crowded /batch": 0.75, "limited /": 0.2,
         "limited /limited": 0.2}
WAITING = {"crowded checkout": 0.75, "crowded batch": 2.25}
THROTTLED = {"limited limited": 0.8}
RULES = {
    "group:cgperf_cpus:rate5m": CPUS,
    "group:cgperf_waiting:rate5m": WAITING,
    "group:cgperf_throttled:rate5m": THROTTLED,
    "group:cgperf_waiting_behind_neighbours:sum": dict.fromkeys(WAITING, 0.75),
    "group:cgperf_ipc:ratio_rate5m": dict.fromkeys(CPUS, 1),
    "group:cgperf_cache_mpki:ratio_rate5m": dict.fromkeys(CPUS, 1000),
    "instance:cgperf_ipc:ratio_rate5m": {"crowded": 1, "limited": 1, "blind": 1},
    "instance:cgperf_waiting:rate5m": {"crowded": 3},
    "pod:cgperf_waiting:rate5m": WAITING,
    "pod:cgperf_throttled:rate5m": THROTTLED,
    "cgroup:cgperf_cpus:rate5m": PATHS,
    "cgroup:cgperf_ipc:ratio_rate5m": dict.fromkeys(PATHS, 1),
    "cgroup:cgperf_cache_mpki:ratio_rate5m": dict.fromkeys(PATHS, 1000),
}
ALERTS = {
    "CgperfNoisyNeighbour": {
        "shop/checkout on crowded waits for a CPU, most of all behind shop/batch",
        "shop/batch on crowded waits for a CPU, most of all behind shop/checkout"},
    "CgperfThrottled": {"shop/limited on limited is held back by a CPU limit"},
    "CgperfDown": {"cgperfd on dead cannot be scraped"},
    "CgperfIpcDrop": set(), "CgperfCountersStarved": set(), "CgperfStale": set(),
}
CHOSEN = {"$instance": "crowded", "$namespace": "shop", "$pod": "checkout", "$__range": "4s"}
PANELS = {
    "Hosts that answer": [{"": 3}],
    "Hosts that do not": [{"": 1}],
    "Hosts that measure no waits": [{"": 1}],
    "Pods that waited for a CPU": [WAITING],
    "Pods held back by a limit": [THROTTLED],
    "Hosts with most waiting": [{"crowded": 3}],
    "Where its time went": [{"": 0.25}, {"": 0.75}, {}],
    "Whom it waited behind": [{"neighbour batch": 0.75}],
    "Culprits": [{"neighbour batch": 0.75}],
    "Who used the CPUs": [{"checkout": 0.25, "batch": 0.75}],
}
VARIABLES = {"instance": {"crowded", "limited", "blind", "dead"}, "namespace": {"shop"},
             "pod": {"checkout", "batch"}}


def start_hosts(stack):
    """Returns the address of each."""
    trees = {host: stack.enter_context(scratch_cgroup()) for host in CPU_OF}
    for pod in "checkout", "batch":
        trees["crowded"].make(pod)
    limit = stack.enter_context(limited_cpu(20, trees["limited"].make("limited")))
    addresses = {}
    for host, tree in trees.items():
        addresses[host] = free_address()
        # The hosts' sums are of their own CPUs. The collectors keep off that of the crowded.
        stack.enter_context(Daemon(
            cgroup_root=tree, listen=addresses[host], events=EVENTS, history="3s",
            engine="native" if host == "blind" else "bpf", cpus=CPU_OF[host],
            config="[labels]\npods = /{pod} namespace=shop")).wait_until_healthy()
    stack.enter_context(Background(
        "contend", trees["crowded"], "-", 600, f"checkout:spin:1:{CPU_OF['crowded']}",
        f"batch:spin:3:{CPU_OF['crowded']}"))
    stack.enter_context(Background("contend", trees["limited"], limit.directory.parent, 600,
                                   f"limited:spin:1:{CPU_OF['limited']}"))
    unheard = stack.enter_context(socket.socket())
    unheard.bind(("127.0.0.1", 0))
    return addresses | {"dead": f"127.0.0.1:{unheard.getsockname()[1]}"}


def write_configs(directory, addresses):
    for name in "recording.yml", "alerts.yml":
        rules = (CONF / "prometheus" / name).read_text().replace("[5m]", "[3s]")
        (directory / name).write_text(re.sub(r"for: \d+m", "for: 1s", rules))
    config = yaml.safe_load((CONF / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "250ms", "evaluation_interval": "500ms"}
    for job in config["scrape_configs"]:
        job["static_configs"] = [{"targets": [address], "labels": {"instance": host}}
                                 for host, address in addresses.items()]
        job.setdefault("metric_relabel_configs", []).append({
            "source_labels": ["__name__"], "target_label": "__name__", "replacement": "${1}_total",
            "regex": f"(.*_({'|'.join(STAND_INS)}))_seconds_total"})
    (directory / "prometheus.yml").write_text(yaml.safe_dump(config))


class FlushedApi(QueryApi):
    """Unless it is flushed, VictoriaMetrics takes ten seconds to find a new series."""

    def ask(self, query):
        with contextlib.suppress(ConnectionError):
            http_get(self.address, "/internal/force_flush")
        return super().ask(query)


def victoria_metrics(stack, directory):
    """Returns the database, and the program that evaluates its rules."""
    address, ruler = free_address(), free_address()
    return FlushedApi(address, stack.enter_context(running(
        "victoria-metrics", f"-httpListenAddr={address}", f"-storageDataPath={directory}/vm",
        f"-promscrape.config={directory}/prometheus.yml", "-promscrape.config.strictParse=false",
        "-search.latencyOffset=2s", "-search.disableCache", "-loggerLevel=ERROR"
    ))), QueryApi(ruler, stack.enter_context(running(
        "vmalert", f"-httpListenAddr={ruler}", f"-rule={directory}/recording.yml",
        f"-rule={directory}/alerts.yml", "-evaluationInterval=1s", "-datasource.queryStep=3s",
        f"-datasource.url=http://{address}", f"-remoteWrite.url=http://{address}",
        "-remoteWrite.flushInterval=200ms", f"-notifier.url=http://{address}/none",
        "-loggerLevel=FATAL")))


@pytest.fixture(scope="module")
def collectors(tmp_path_factory):
    directory = tmp_path_factory.mktemp("fleet")
    with contextlib.ExitStack() as stack:
        write_configs(directory, start_hosts(stack))
        stack.callback(os.sched_setaffinity, 0, usable_cpus())
        os.sched_setaffinity(0, set(usable_cpus()) - {CPU_OF["crowded"]})
        both = prometheus(stack, directory)
        yield {"Prometheus": (both, both), "VictoriaMetrics": victoria_metrics(stack, directory)}


@pytest.fixture(params=["Prometheus", "VictoriaMetrics"])
def collector(request, collectors):
    return collectors[request.param]


def comes_to(ask, expected):
    """The load is steady, but a window takes some seconds to fill with it."""
    with contextlib.suppress(TimeoutError):
        return wait_for(lambda: ask() == expected, "the answer")
    assert ask() == expected


def comes_near(database, query, expected):
    def ask():
        found = [(" ".join(labels[name] for name in NAMING if name in labels), value)
                 for labels, value in database.ask(query) if value > TOLERANCE]
        return dict(found) if len(dict(found)) == len(found) else found

    comes_to(ask, pytest.approx(expected, abs=TOLERANCE, rel=0.05))


def chosen(query):
    return re.sub(r"\$\w+", lambda found: CHOSEN[found[0]], query).replace(":1m]", ":1s]")


def rules_of(name):
    groups = yaml.safe_load((CONF / "prometheus" / name).read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def test_each_recording_rule_gives_the_known_answer(collector):
    for rule in rules_of("recording.yml"):
        comes_near(collector[0], rule["record"], RULES[rule["record"]])


def test_the_right_alerts_fire_and_name_the_culprit(collector):
    def firing():
        found = {rule["alert"]: set() for rule in rules_of("alerts.yml")}
        for alert in (collector[1].get("/api/v1/alerts") or {}).get("alerts") or []:
            if alert["state"] == "firing":
                found[alert["labels"]["alertname"]].add(alert["annotations"]["summary"])
        return found

    comes_to(firing, ALERTS)


def test_each_panel_of_the_dashboard_gives_the_known_answer(collector):
    panels = {panel["title"]: panel["targets"] for panel in DASHBOARD["panels"]
              if "targets" in panel}
    assert panels.keys() == PANELS.keys()
    for title, targets in panels.items():
        for target, expected in zip(targets, PANELS[title], strict=True):
            comes_near(collector[0], chosen(target["expr"]), expected)


def test_each_variable_of_the_dashboard_offers_the_known_choices(collector):
    for variable in DASHBOARD["templating"]["list"][1:]:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        comes_to(lambda: set(collector[0].get(f"/api/v1/label/{label}/values",
                                              **{"match[]": chosen(series)}) or []),
                 VARIABLES[variable["name"]])
