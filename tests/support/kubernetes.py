# SPDX-License-Identifier: MIT
"""The shipped manifest."""

from typing import Any

import yaml

from .host import SOURCE


def daemon_set() -> Any:
    documents = yaml.safe_load_all((SOURCE / "conf/kubernetes/cgperf.yaml").read_text())
    return next(document for document in documents if document["kind"] == "DaemonSet")
