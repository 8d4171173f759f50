# SPDX-License-Identifier: MIT
"""The container image and the DaemonSet's pod, under a real kubelet. There is no API server."""

import json

import pytest

import boots
from runner import qemu
from support.host import SOURCE
from support.kubernetes import daemon_set
from support.tarball import run

pytestmark = pytest.mark.extended


def static_pod(without=()):
    """The guest has no network for pods, so this one uses its loopback."""
    pod = daemon_set()["spec"]["template"]
    pod["metadata"] |= {"name": "cgperf", "namespace": "cgperf"}
    pod["spec"]["hostNetwork"] = True
    (container,) = pod["spec"]["containers"]
    container["startupProbe"]["httpGet"]["host"] = "127.0.0.1"
    for capability in without:
        container["securityContext"]["capabilities"]["add"].remove(capability)
    return json.dumps({"apiVersion": "v1", "kind": "Pod", **pod})


@pytest.fixture(scope="module")
def node(packages, tmp_path_factory):
    directory = tmp_path_factory.mktemp("kubernetes")
    run(SOURCE / "scripts/build-image", "cgperf.tar", *packages.glob("cgperf_*.deb"), cwd=directory)
    (directory / "shipped.json").write_text(static_pod())
    (directory / "lesser.json").write_text(static_pod(without=["SYS_ADMIN"]))
    return boots.boot_alone("daemonset", qemu.Guest(
        "x86", cpus=3, append="apparmor=0", with_runtimes=True, with_programs=False,
        files=list(directory.iterdir())))


def causes(reply, snapshot):
    pods = {row["cgroup"]: row.get("pod") for row in snapshot["cgroups"]}
    return {(pods.get(verdict["cgroup"]), verdict["cause"], pods.get(verdict["culprit"]))
            for verdict in reply["verdicts"]}


CAUSES = {("checkout-node", "neighbour", "batch-node"), ("limited-node", "limit", None)}


def test_why_names_the_neighbour_and_the_limit_with_no_flags(node):
    assert node.text("paranoid") == "3"
    assert causes(node["why"], node["snapshot"]) >= CAUSES
    assert "shop/checkout-node/app" in node.text("text") and "shop/batch-node" in node.text("text")
    print(node.text("text"))


def test_an_export_and_a_report_come_out_of_the_pod(node):
    assert causes(node["exported"], node["snapshot"]) >= CAUSES
    assert "shop/batch-node" in node.text("report") and node.text("report").endswith("</main>")


def test_it_sees_the_whole_node(node):
    assert (node["status"]["host"], node["status"]["engine"]) == ("node", "bpf")
    assert node["status"]["warnings"] == []
    assert "/system.slice/kubelet.service" in [row["cgroup"] for row in node["snapshot"]["cgroups"]]
    assert [process["comm"] for process in node["processes"]["processes"]].count("busybox") == 5
    assert [found for found in node["doctor"]["findings"] if found["status"] == "fail"] == []


def test_only_the_helper_is_root(node, figure):
    processes = sorted(line.split() for line in node.text("credentials").splitlines())
    assert [(name, uid, seccomp) for name, uid, _, seccomp in processes] == [
        ("cgperfd", "64776", "2"), ("cgperfd-helper", "0", "2"), ("cgperfd-names", "64776", "2")]
    assert int(processes[0][2], 16) == 0
    figure("peak memory of the container", f"{node['memory'] / 2**20:.0f} MiB")
    status = node["status"]
    figure("emulated CPU of the daemon", f"{status['daemon']['cpu_ns'] / 1e9:.0f} s in "
           f"{status['seq']} intervals")


def test_the_probes_pass_and_restart_nothing(node):
    assert [log.rpartition("/")[2] for log in node.text("starts").split()] == ["0.log"]


def test_the_next_pod_has_the_archive_and_needs_no_sys_admin(node):
    assert causes(node["later"], node["snapshot"]) >= CAUSES
    assert (node["lesser"]["engine"], node["lesser"]["warnings"]) == ("bpf", [])
    assert node["lesser"]["instance"] != node["status"]["instance"]
