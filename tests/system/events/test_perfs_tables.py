# SPDX-License-Identifier: MIT
"""Every name in the tables of Linux 6.12, against the perf that is built from the same source."""

import json
import os
import re
import subprocess
import sys

import pytest

from support import host
from support.cpus import CPUS, INTEL, Cpu, Pmu

sys.path.append(str(host.SOURCE / "bench"))
from harness import perf_build  # noqa: E402

pytestmark = pytest.mark.extended

# What tells perf how to read or to sample. It also leaves guests out by default, and cgperf not.
NOT_WHAT_IS_COUNTED = {"size", "sample_type", "read_format", "disabled", "inherit",
                       "exclude_guest", "sample_freq"}

# libpfm4's name for a model, and the CPUs that it is chosen for, where each has a table of its own.
INTEL_MODELS = {
    "atom": "1C", "slm": "37", "glm": "5C", "tmt": "86", "knl": "57", "knm": "85", "nhm": "1A",
    "nhm_ex": "2E", "wsm": "25", "wsm_dp": "2C 2F", "snb": "2A", "snb_ep": "2D", "ivb": "3A",
    "ivb_ep": "3E", "hsw": "3C", "hsw_ep": "3F", "bdw": "3D", "bdw_ep": "4F 56", "skl": "4E",
    "skx": "55-4", "clx": "55-7", "icl": "7D 8C A7", "icx": "6A", "spr": "8F"}
LIBPFM_MODELS = {
    **{model: [f"GenuineIntel-6-{cpu}" + "-0" * ("-" not in cpu) for cpu in cpus.split()]
       for model, cpus in INTEL_MODELS.items()},
    "amd64_fam17h_zen1": ["AuthenticAMD-23-1-0"], "amd64_fam17h_zen2": ["AuthenticAMD-23-31-0"],
    "amd64_fam19h_zen3": [CPUS["zen-3"].id], "amd64_fam19h_zen4": [CPUS["zen-4"].id]}


@pytest.fixture(scope="module")
def tables():
    directory = perf_build.CACHE / "event-tables-6.12"
    if not directory.exists():
        subprocess.run([host.SOURCE / "scripts/get-event-tables", directory, perf_build.TARBALL],
                       check=True)
    return directory


def entries_in(folder):
    return [entry for path in folder.glob("*.json") if path.name != "metricgroups.json"
            for entry in json.loads(path.read_text())]


def core_names(tables, table):
    """Read here as simply as can be, so that cgperf's reading is not trusted with it."""
    standard = {entry["EventName"].lower()
                for entry in entries_in(tables / table.partition("/")[0]) if "EventName" in entry}
    return sorted({(entry.get("EventName") or entry["ArchStdEvent"]).lower()
                   for entry in entries_in(tables / table)
                   if entry.get("Unit", "cpu_").startswith("cpu_")
                   and ("EventName" in entry or entry.get("ArchStdEvent", "").lower() in standard)})


def ours(names, sysfs, cpu, tables=None, **env):
    env = {**os.environ, "SYSFS_PATH": sysfs, "PERF_CPUID": cpu.id, **env,
           **({"EVENT_TABLES": tables} if tables else {})}
    lines = subprocess.run([host.BUILD / "tests/print-events", *names], env=env, check=True,
                           capture_output=True, text=True).stdout.splitlines()
    return dict(zip(names, lines, strict=True))


def parts(line):
    """Of the last event: a `slots` may have been put before it."""
    return {part.partition("@")[0] for part in line.split(" | ")[-1].split()[1:]}


def perfs(perf, name, sysfs, cpu):
    """The attributes of its first try on each PMU, as tests/print-events writes them."""
    log = subprocess.run([perf, "stat", "-vv", "-a", "-e", name, "true"], capture_output=True,
                         env={**os.environ, "SYSFS_PATH": sysfs, "PERF_CPUID": cpu.id},
                         text=True).stderr
    found = {}
    for block in log.split("perf_event_attr:")[1:]:
        attr = dict(re.findall(r"(\w+)(?: \})? {2,}(\w+)", block.split("\n---")[0]))
        kind, config, config1, config2 = (int(attr.pop(key, "0"), 0)
                                          for key in ("type", "config", "config1", "config2"))
        found.setdefault(kind, f"{kind}:{config:x}"
                         + (f",{config1:x},{config2:x}" if config1 or config2 else "")
                         + "".join(f"+{key}" for key in sorted(set(attr) - NOT_WHAT_IS_COUNTED)))
    return set(found.values())


@pytest.mark.parametrize("model", CPUS)
def test_each_core_event_is_opened_as_perf_opens_it(model, tables, tmp_path):
    cpu, perf = CPUS[model], perf_build.perf_with_bpf_counters()
    sysfs, names = cpu.write_sysfs(tmp_path), core_names(tables, cpu.table)
    expected = {name: perfs(perf, name, sysfs, cpu) for name in names}
    assert len(names) > 100 and all(expected.values())
    assert {name: parts(line) for name, line in ours(names, sysfs, cpu, tables).items()} == expected
    print(f"{model}: {len(names)} names, {sum(map(len, expected.values()))} attributes")


@pytest.mark.parametrize("with_tables", [True, False], ids=["tables", "no-tables"])
@pytest.mark.parametrize("model", ["sapphire-rapids", "zen-4", "neoverse-v2"])
def test_no_name_of_another_cpu_passes_for_a_typo(model, with_tables, tables, tmp_path):
    names = sorted({name for cpu in CPUS.values() for name in core_names(tables, cpu.table)})
    libpfm = {"sapphire-rapids": "spr", "zen-4": "amd64_fam19h_zen4"}.get(model, "perf")
    lines = ours(names, CPUS[model].write_sysfs(tmp_path), CPUS[model],
                 tables if with_tables else None, LIBPFM_FORCE_PMU=libpfm)
    assert [line for line in lines.values() if line.startswith(("wrong", "failed"))] == []


def table_of(tables, cpu_id):
    lines = (tables / "x86/mapfile.csv").read_text().replace("[:xdigit:]", "0-9A-F").splitlines()
    return next(f"x86/{folder}" for pattern, _, folder, _ in (line.split(",") for line in lines[1:])
                if re.fullmatch(pattern + "(-.)?", cpu_id))


@pytest.mark.parametrize("model", LIBPFM_MODELS)
def test_without_tables_just_the_names_that_libpfm_gets_wrong_are_refused(model, tables, tmp_path):
    formats = {**INTEL, "any": "config:21", "event": "config:0-7,32-35"}
    refused, wrong = set(), set()
    for cpu_id in LIBPFM_MODELS[model]:
        cpu = Cpu(cpu_id, table_of(tables, cpu_id), [Pmu("cpu", 4, formats)])
        sysfs, names = cpu.write_sysfs(tmp_path), core_names(tables, cpu.table)
        right = ours(names, sysfs, cpu, tables)
        bare = ours(names, sysfs, cpu, LIBPFM_FORCE_PMU=model)
        counted = [name for name in names if " 4:" in bare[name]]
        assert counted and [name for name in counted if bare[name] != right[name]] == []

        disputed = [name for name in names if "libpfm4 takes" in bare[name]]
        own = ours([f"{model}::{name}" for name in disputed], sysfs, cpu, LIBPFM_FORCE_PMU=model)
        refused.update(disputed)
        wrong.update(name for name in disputed
                     if parts(own[f"{model}::{name}"]) != parts(right[name]))
    assert refused == wrong
    print(f"{model}: {len(refused)} refused")
