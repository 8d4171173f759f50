# SPDX-License-Identifier: MIT
"""Names from real container runtimes, read by the daemon under its own unit."""

import re

from boots import scenario

IMAGE = "localhost/shop:1"
NAMES = ("namespace", "pod", "container_name", "image")
ENGINES = ("docker", "podman", "rootless")
CONTAINERS = ("api", "brief-1s", "brief-15s")
DAC_READ_SEARCH = 1 << 2


def runtimes(*names):
    return scenario("runtimes", "runtimes", *names, kernels=["6.1"], extended=True)


def names_by(seen, is_wanted):
    """The names of those rows that ran."""
    return {tuple(row.get(name) for name in NAMES) for row in seen["rows"]["cgroups"]
            if is_wanted(row) and row["delta"]["cpu_clock"]}


@runtimes("kubelet")
def test_pods_their_containers_and_their_sandboxes_are_named(seen, figure):
    figure("versions", " ".join(seen.text("versions").split()))
    pods = dict(zip(CONTAINERS, ("checkout-node", "brief-1s-node", "brief-15s-node")))
    assert names_by(seen, lambda row: "pod_uid" in row and "container_id" not in row) == {
        ("shop", pod, None, None) for pod in pods.values()}
    containers = names_by(seen, lambda row: "container_id" in row)
    assert {names for names in containers if names[2] != "POD"} == {
        ("shop", pod, container, IMAGE) for container, pod in pods.items()}
    assert {names[:2] for names in containers if names[2] == "POD"} == {
        ("shop", pod) for pod in pods.values()}


@runtimes(*ENGINES)
def test_lasting_and_brief_containers_are_named(seen):
    assert names_by(seen, lambda row: "container_id" in row) == {
        (None, None, container, IMAGE) for container in CONTAINERS}


@runtimes("kubelet", *ENGINES)
def test_the_secret_is_in_the_runtimes_files_alone(seen):
    assert seen.text("secret") == "runtime"


@runtimes("kubelet", *ENGINES)
def test_the_doctor_finds_the_runtime(seen):
    (message,) = (finding["message"] for finding in seen["doctor"]["findings"]
                  if finding["check"] == "names")
    assert {"kubelet": "kubelet, containerd", "docker": "Docker", "podman": " Podman",
            "rootless": "rootless Podman"}[seen.arguments[0]] in message


@runtimes("docker")
def test_the_sandbox_is_as_tight_as_ever(seen, figure):
    exposure = re.search(r"Overall exposure level for \S+ ([\d.]+)", seen.text("exposure"))[1]
    figure("exposure", exposure)
    assert float(exposure) <= 2.5
    assert int(re.search(r"CapPrm:\s+(\w+)", seen.text("reader"))[1], 16) == DAC_READ_SEARCH
