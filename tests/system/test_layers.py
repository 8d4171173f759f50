# SPDX-License-Identifier: MIT
"""scripts/check-layers passes on this tree, and fails on each way to break the layering."""

import subprocess
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "scripts/check-layers"
HEADERS = ["daemon/config/config.h", "daemon/base/log.h", "daemon/core/tree.h",
           "daemon/host/counter.h", "daemon/engine/engine.h", "daemon/encode/json.h",
           "daemon/server/server.h", "lib/cgperf.h", "lib/private.h", "lib/common/util.h"]


def check(root, source, include):
    for name, text in [*((header, "") for header in HEADERS), (source, f"#include {include}\n")]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return subprocess.run([CHECK, root], capture_output=True, text=True)


def test_this_tree_is_layered():
    result = subprocess.run([CHECK], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("source, include", [
    ("daemon/engine/bpf/x.c", '"host/counter.h"'),
    ("daemon/x.c", '"server/server.h"'),
    ("client/x.c", "<cgperf.h>"),
    ("daemon/core/x.c", '"common/util.h"'),
])
def test_an_include_downwards_passes(tmp_path, source, include):
    assert check(tmp_path, source, include).returncode == 0


@pytest.mark.parametrize("source, include", [
    ("daemon/core/x.c", '"host/counter.h"'),
    ("daemon/core/x.h", '"../host/counter.h"'),
    ("daemon/core/x.c", "<base/log.h>"),
    ("daemon/host/x.c", '"engine/engine.h"'),
    ("daemon/encode/x.c", '"server/server.h"'),
    ("daemon/server/x.c", '"host/counter.h"'),
    ("daemon/engine/bpf/x.c", '"encode/json.h"'),
    ("daemon/engine/x.c", '"config/config.h"'),
    ("lib/x.c", '"core/tree.h"'),
    ("lib/common/x.c", '"cgperf.h"'),
    ("client/x.c", '"private.h"'),
])
def test_an_include_upwards_or_across_fails(tmp_path, source, include):
    result = check(tmp_path, source, include)
    assert result.returncode == 1
    assert result.stderr.startswith(f"{source}:1: ") and "must not include" in result.stderr


def test_a_new_layer_must_be_declared(tmp_path):
    result = check(tmp_path, "daemon/extra/x.c", "<stdio.h>")
    assert result.returncode == 1 and "not a known layer" in result.stderr
