# SPDX-License-Identifier: MIT
"""The files that container runtimes leave, in their real layouts, below a `names_root`."""

import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any, Mapping, Optional

SECRET = "swordfish"
ENVIRONMENT = ["PATH=/bin", f"PASSWORD={SECRET}"]
TASKS = "containerd/io.containerd.runtime.v2.task"
PODMAN_LIST = "var/lib/containers/storage/overlay-containers/containers.json"


def id_of(word: str) -> str:
    return hashlib.sha256(word.encode()).hexdigest()


def spec(annotations: Mapping[str, str]) -> dict[str, Any]:
    return {"ociVersion": "1.1.0", "annotations": {**annotations, "token": SECRET},
            "process": {"env": ENVIRONMENT, "args": ["serve", f"--password={SECRET}"],
                        "rlimits": [{"type": "RLIMIT_CORE", "hard": 2**64 - 1}]}}


def docker_config(name: str, image: str = "shop:1",
                  labels: Optional[Mapping[str, str]] = None) -> dict[str, Any]:
    return {"Name": f"/{name}", "Image": f"sha256:{id_of(image)}",
            "Config": {"Env": ENVIRONMENT, "Image": image, "Labels": labels}}


def podman_entry(container: str, name: str, image: str = "shop:1", **more: str) -> dict[str, Any]:
    metadata = {"image-name": image, "image-id": id_of(image), "name": name, **more}
    return {"id": container, "names": [name], "image": id_of(image), "layer": id_of(container),
            "metadata": json.dumps(metadata), "flags": {"MountLabel": SECRET}}


def pod_labels(namespace: str, pod: str, uid: str, container: str) -> dict[str, str]:
    return {"io.kubernetes.pod.namespace": namespace, "io.kubernetes.pod.name": pod,
            "io.kubernetes.pod.uid": uid, "io.kubernetes.container.name": container}


class RuntimeFiles:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, name: str) -> Path:
        """Makes the directories on the way."""
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def write(self, name: str, document: object, owner: int = 0) -> Path:
        """Replaces the file at once, as the runtimes do, and closes it to others."""
        draft = self.path(f"{name}.tmp")
        draft.write_text(json.dumps(document))
        draft.chmod(0o600)
        os.chown(draft, owner, owner)
        return draft.replace(self.root / name)

    def docker_path(self, container: str) -> Path:
        return self.path(f"var/lib/docker/containers/{container}/config.v2.json")

    def docker(self, container: str, name: str, image: str = "shop:1",
               labels: Optional[Mapping[str, str]] = None) -> Path:
        return self.write(str(self.docker_path(container)), docker_config(name, image, labels))

    def containerd(self, container: str, run: str = "run", **keys: str) -> Path:
        return self.write(f"{run}/{TASKS}/k8s.io/{container}/config.json", spec({
            f"io.kubernetes.cri.{key.replace('_', '-')}": value for key, value in keys.items()}))

    def crio(self, container: str, kind: str, image: str, labels: Mapping[str, str]) -> Path:
        return self.write(
            f"run/containers/storage/overlay-containers/{container}/userdata/config.json",
            spec({"io.kubernetes.cri-o.ContainerType": kind, "io.kubernetes.cri-o.ImageName": image,
                  "io.kubernetes.cri-o.Image": id_of(image), **labels}))

    def pod_logs(self, namespace: str, pod: str, uid: str) -> None:
        self.path(f"var/log/pods/{namespace}_{pod}_{uid}").mkdir()

    def container_log(self, namespace: str, pod: str, name: str, container: str) -> None:
        stem = f"{pod}_{namespace}_{name}-{container}"[:251]
        self.path(f"var/log/containers/{stem}.log").symlink_to("/nowhere/0.log")

    def pod_container(self, name: str) -> str:
        """Leaves the kubelet's files of NAMESPACE/POD/CONTAINER, and returns its cgroup's path."""
        namespace, pod, own_name = name.split("/")
        uid = str(uuid.UUID(id_of(pod)[:32]))
        self.pod_logs(namespace, pod, uid)
        self.container_log(namespace, pod, own_name, id_of(name))
        return (f"kubepods.slice/kubepods-pod{uid.replace('-', '_')}.slice/"
                f"cri-containerd-{id_of(name)}.scope")

    def log_in(self, uid: int, runtime: str) -> str:
        """Adds a user who runs containers, and returns where that user's data is."""
        self.path(f"run/user/{uid}/{runtime}").mkdir()
        with self.path("etc/passwd").open("a") as passwd:
            passwd.write(f"u{uid}:x:{uid}:{uid}::/home/u{uid}:/bin/sh\n")
        return f"home/u{uid}/.local/share/{runtime}"

    def rootless_podman(self, uid: int, entries: object) -> Path:
        storage = f"{self.log_in(uid, 'containers')}/storage"
        return self.write(f"{storage}/overlay-containers/containers.json", entries, uid)
