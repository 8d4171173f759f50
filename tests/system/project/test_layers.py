# SPDX-License-Identifier: MIT
"""scripts/check-layers passes on this tree, and fails on each way to break the layering."""

import re
import runpy
import subprocess

import pytest

from support.host import SOURCE

CHECK = SOURCE / "scripts/check-layers"
FOLDERS = list(runpy.run_path(str(CHECK))["RULES"])


def check(root, files, script=CHECK):
    """Each folder of the tree has an empty it.h. Returns the faults."""
    headers = {f"{folder}/it.h": "" for folder in FOLDERS}
    for name, text in {**headers, "lib/cgperf/cgperf.h": "", **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    done = subprocess.run(["/usr/bin/python3", script, root], capture_output=True, text=True)
    assert done.returncode == bool(done.stderr) and "Traceback" not in done.stderr
    return done.stderr.splitlines()


def function(name, body, kind="int"):
    return f"{kind} {name}(void)\n{{\n\t{body}\n}}\n"


def test_this_tree_is_layered():
    result = subprocess.run([CHECK], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("folder, include", [
    ("daemon/engine/bpf", '"counters/it.h"'),
    ("daemon", '"server/it.h"'),
    ("daemon/server", "<microhttpd.h>"),
    ("client/top", '"cgperf/cgperf.h"'),
    ("client/commands", '"query/it.h"'),
    ("lib/query", '"encode/it.h"'),
    ("lib/model", '"common/it.h"'),
])
def test_an_include_downwards_passes(tmp_path, folder, include):
    assert not check(tmp_path, {f"{folder}/x.c": f"#include {include}\n"})


@pytest.mark.parametrize("folder, include", [
    ("lib/common", '"model/it.h"'),
    ("lib/model", '"../history/it.h"'),
    ("lib/history", '"query/it.h"'),
    ("lib/encode", '"query/it.h"'),
    ("lib/query", "<base/it.h>"),
    ("lib/query", "<microhttpd.h>"),
    ("lib/encode", "<curl/curl.h>"),
    ("lib/history", "<systemd/sd-event.h>"),
    ("lib/cgperf", '"output/it.h"'),
    ("daemon/host", '"ledger/it.h"'),
    ("daemon/events", '"counters/it.h"'),
    ("daemon/ledger", '"discovery/it.h"'),
    ("daemon/discovery", '"engine/it.h"'),
    ("daemon/engine", '"collect/it.h"'),
    ("daemon/engine/ring", '"engine/bpf/it.h"'),
    ("daemon/engine/bpf/hooks", '"ledger/it.h"'),
    ("daemon/collect", '"server/it.h"'),
    ("daemon/server", '"collect/it.h"'),
    ("daemon/config", '"server/it.h"'),
    ("daemon/doctor", '"helper/it.h"'),
    ("daemon/helper", '"collect/it.h"'),
    ("daemon", '"engine/ring/it.h"'),
    ("client/top", '"cgperf/it.h"'),
    ("client/run", '"host/it.h"'),
    ("client/options", '"output/it.h"'),
    ("client", "<curl/curl.h>"),
])
def test_an_include_upwards_or_across_fails(tmp_path, folder, include):
    (fault,) = check(tmp_path, {f"{folder}/x.h": f"\n#include {include}\n"})
    assert fault.startswith(f"{folder}/x.h:2: {folder} must not include ")


@pytest.mark.parametrize("folder", ["daemon/extra", "daemon/engine/extra", "lib", "client/extra"])
def test_a_new_layer_must_be_declared(tmp_path, folder):
    (fault,) = check(tmp_path, {f"{folder}/x.c": ""})
    assert f"{folder} is not a known layer" in fault


def test_the_rules_themselves_cannot_form_a_circle(tmp_path):
    script = tmp_path / "check"
    script.write_text(re.sub('"lib/labels": "', r"\g<0>lib/model ", CHECK.read_text()))
    (fault,) = check(tmp_path, {}, script)
    assert "lib/labels names lib/model" in fault


def test_the_helper_reaches_no_engine_through_other_headers(tmp_path):
    faults = check(tmp_path, {"daemon/helper/x.c": '#include "config/it.h"\n',
                              "daemon/config/it.h": '#include "engine/bpf/it.h"\n'})
    assert faults[-1].endswith("helper/x.c -> daemon/config/it.h -> daemon/engine/bpf/it.h")


def test_the_helper_reaches_no_server_through_calls(tmp_path):
    (fault,) = check(tmp_path, {"daemon/helper/a.c": function("a", "b();"),
                                "daemon/config/b.c": function("b", "c();"),
                                "daemon/server/c.c": function("c", "")})
    assert fault.startswith("the helper must not reach daemon/server")


@pytest.mark.parametrize("last, is_circle", [
    (function("c", "return a();"), True),
    (function("c", "later(a);"), True),
    (function("c", "inline_a();"), True),
    (function("c", "MACRO_A();"), True),
    (function("c", 'puts("a()"); /* a() */ ops->a(); ops.a();'), False),
    (function("a", "", "static int") + function("c", "a();"), False),
], ids=["call", "address", "inline", "macro", "no call", "its own"])
def test_files_must_not_call_in_a_circle(tmp_path, last, is_circle):
    header = ("int a(void);\n#define MACRO_A() \\\n\ta()\n" +
              function("inline_a", "a();", "static inline int"))
    faults = check(tmp_path, {"daemon/it.h": header, "daemon/a.c": function("a", "b();"),
                              "daemon/b.c": function("b", "c();", "struct b *"),
                              "daemon/c.c": '#include "it.h"\n' + last})
    assert faults == is_circle * [
        "files must not call in a circle: daemon/a.c -> daemon/b.c -> daemon/c.c -> daemon/a.c"]
