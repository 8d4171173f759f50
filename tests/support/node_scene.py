# SPDX-License-Identifier: MIT
"""A Kubernetes node of several hundred cgroups, with the files that its runtime leaves."""

import contextlib
import tempfile
import uuid
from pathlib import Path
from types import SimpleNamespace

from .cgroups import scratch_cgroup
from .daemon import Daemon
from .runtimes import RuntimeFiles, id_of
from .waiting import wait_for

APPS = {
    "shop": "checkout cart catalog search payments frontend recommend email",
    "batch": "transcode thumbnails billing-export",
    "monitoring": "prometheus-k8s grafana node-exporter alertmanager",
    "kube-system": "coredns kube-proxy calico-node metrics-server",
    "data": "postgres kafka zookeeper",
}
REPLICAS = 3
SERVICES = ("acpid atd auditd chrony containerd cron dbus irqbalance kubelet multipathd nginx "
            "polkit redis rsyslog snapd ssh systemd-journald systemd-logind systemd-networkd "
            "systemd-resolved systemd-udevd").split() + [f"agent-{i:02}" for i in range(40)]
QOS = {"batch": "besteffort", "data": ""}


def add_pod(tree, files, namespace, pod, containers=("app", "envoy")):
    """Returns its cgroups by their short names."""
    uid = str(uuid.UUID(id_of(pod)[:32]))
    qos = QOS.get(namespace, "burstable")
    parent = f"kubepods.slice/kubepods-{qos}.slice/kubepods-{qos}" if qos else \
        "kubepods.slice/kubepods"
    cgroup = tree.make(f"{parent}-pod{uid.replace('-', '_')}.slice")
    made = {f"{namespace}/{pod}": cgroup}
    files.pod_logs(namespace, pod, uid)
    for name in "POD", *containers:
        container = id_of(pod + name)
        files.containerd(container, sandbox_namespace=namespace, sandbox_name=pod, sandbox_uid=uid,
                         **({"container_type": "sandbox"} if name == "POD" else
                            {"container_type": "container", "container_name": name}))
        made[f"{namespace}/{pod}/{name}"] = cgroup.make(f"cri-containerd-{container}.scope")
    return made


def populate(tree, files):
    cgroups = {f"{name}.service": tree.make(f"system.slice/{name}.service") for name in SERVICES}
    for uid in 1000, 1001:
        cgroups[f"session-{uid}"] = tree.make(f"user.slice/user-{uid}.slice/session-{uid}.scope")
    for namespace, apps in APPS.items():
        for app in apps.split():
            for replica in range(REPLICAS):
                cgroups |= add_pod(tree, files, namespace, f"{app}-{replica}")
    return cgroups


@contextlib.contextmanager
def node(**settings):
    """Gives the daemon, which counts the default events, and the cgroups by their short names."""
    with scratch_cgroup() as scratch, tempfile.TemporaryDirectory(prefix="cgperf-") as directory:
        cgroups = populate(scratch.as_root(), RuntimeFiles(Path(directory)))
        with Daemon(cgroup_root=scratch, engine="bpf", events=None, names_root=directory,
                    **settings) as daemon:
            named = sum("/" in name for name in cgroups)
            daemon.wait_until_healthy()
            wait_for(lambda: len(daemon.snapshot(label="pod=*")["cgroups"]) == named, "the names")
            yield SimpleNamespace(daemon=daemon, cgroups=cgroups)
