# SPDX-License-Identifier: MIT
"""One config on CPUs of three vendors. Their sysfs and tables are made up, and so is their PMU."""

import json
import subprocess

import pytest

from support import host
from support.cpus import CPUS, DEVICES, put, write_tables
from support.engines import TRAITS
from support.shim import Shim
from support.workloads import workload

FLEET = """cpu-clock {cycles,instructions} cache-misses uops_retired.ms topdown-retiring
           uncore_imc_*/cas_count_read,name=reads/ cpu_atom/cycles,name=small/ ex_ret_instr
           cpu/event=0x1c0,name=wide/ stall_backend_mem armv8_pmuv3_0/event=0x70,name=loads/
           msr/aperf/ no_such_driver:tracepoint"""
INTEL_TABLE = [{"EventName": "UOPS_RETIRED.MS", "EventCode": "0x11"}]
AMD_TABLE = [{"EventName": "ex_ret_instr", "EventCode": "0x22"}]
TABLES = {
    **dict.fromkeys(("ice-lake", "sapphire-rapids", "granite-rapids"), INTEL_TABLE),
    "alder-lake": [{**INTEL_TABLE[0], "Unit": unit} for unit in ("cpu_core", "cpu_atom")],
    **dict.fromkeys(("zen-3", "zen-4", "zen-5"), AMD_TABLE),
    "neoverse-v2": [{"EventName": "STALL_BACKEND_MEM", "EventCode": "0x4005"}]}

EVERYWHERE = {"cpu_clock", "cycles", "instructions", "cache_misses"}
INTEL = {"uops_retired_ms", "slots", "topdown_retiring"}
EXPECTED = {
    **dict.fromkeys(("ice-lake", "sapphire-rapids", "granite-rapids"),
                    (INTEL | {"reads"}, "last-level")),
    "alder-lake": (INTEL | {"small"}, "last-level"),
    **dict.fromkeys(("zen-3", "zen-4", "zen-5"), ({"ex_ret_instr", "wide"}, "level 2")),
    # cpu/…/ stands for the cores' PMU, whatever that is called.
    "neoverse-v2": ({"stall_backend_mem", "loads", "wide"}, "level 1 data")}


@pytest.fixture
def tables(tmp_path):
    return write_tables(tmp_path / "tables", TABLES)


@pytest.fixture
def machine(tmp_path):
    """Gives the `wrapper` and `env` that put a program on one of CPUS."""
    def make(model, refuses_guests=False):
        shim = Shim(tmp_path)
        shim.stand_in_for_pmu(refuses_guests)
        devices = CPUS[model].write_sysfs(tmp_path / "sys") / DEVICES
        bind = f'mount --bind "$0" /sys/{DEVICES} && exec "$@"'
        return {"wrapper": ["unshare", "--mount", "sh", "-c", bind, devices],
                "env": {**shim.env, "PERF_CPUID": CPUS[model].id, "LIBPFM_FORCE_PMU": "perf"}}
    return make


def cgperfd(on, *flags):
    return subprocess.run([*on["wrapper"], "env", *map("=".join, on["env"].items()), host.CGPERFD,
                           "--config", "/dev/null", *flags], capture_output=True, text=True,
                          timeout=60)


def counted(daemon):
    snapshot = daemon.settle(depth=0)
    assert all(event.get("reason") for event in snapshot["events"].values()
               if event["status"] == "unsupported")
    return {key for key, total in snapshot["system"]["total"].items() if total is not None}


@pytest.mark.parametrize("model", CPUS)
def test_each_machine_counts_its_part_of_one_config(start_daemon, machine, tables, model):
    own, cache = EXPECTED[model]
    daemon = start_daemon(events=FLEET, event_tables=tables, **machine(model))
    assert counted(daemon) == EVERYWHERE | own
    assert f"cache_mpki are of the {cache} cache" in daemon.ctl("status").stdout


@pytest.mark.parametrize("with_tables", [True, False], ids=["tables", "no-tables"])
def test_the_host_starts_with_that_config(start_daemon, tables, with_tables):
    daemon = start_daemon(events=FLEET, event_tables=tables if with_tables else "off")
    assert "cpu_clock" in counted(daemon)
    assert "did you mean" not in daemon.log()


@pytest.mark.parametrize("engine", TRAITS)
def test_guests_are_left_out_where_the_kernel_demands_it(start_daemon, machine, scratch, engine):
    daemon = start_daemon(config="events = faults,{cycles,instructions},branches:G", events=None,
                          engine=engine, cgroup_root=scratch,
                          **machine("zen-4", refuses_guests=True))
    assert daemon.reload("events = faults,{cycles,instructions},branches:G,branch-misses")
    workload("touch", scratch, 1000)
    total, events = daemon.row("/")["total"], daemon.status()["events"]
    for key in ("cycles", "instructions", "branch_misses"):
        assert total[key] >= 1000
        assert "guests are left out" in events[key]["note"]
    assert "note" not in events["faults"]
    assert events["branches_g"]["status"] == "unsupported"
    assert "cycles: guests are left out" in daemon.log()


def test_the_list_has_the_names_of_this_cpus_table(machine, tables):
    done = cgperfd(machine("zen-4", refuses_guests=True), "--list-events", "--json",
                   "--event-tables", tables)
    names = {event["name"] for event in json.loads(done.stdout)["events"]}
    assert {"cycles", "ex_ret_instr"} <= names and "uops_retired.ms" not in names


def test_no_text_of_a_table_reaches_the_terminal_as_a_control(machine, tmp_path):
    tables = write_tables(tmp_path / "tables", {"ice-lake": [
        {"EventName": "core.a", "EventCode": "0x11", "ScaleUnit": "1\x1bc",
         "BriefDescription": "5% \x1b[2J\x9b"},
        {"EventName": "unc_\x1b[2J", "EventCode": "0x11", "Unit": "iMC"}]})
    listed = cgperfd(machine("ice-lake"), "--list-events", "--event-tables", tables).stdout
    assert " vendor, in %1Bc: 5% %1B[2J%C2%9B\n" in listed and "\nunc_%1B[2j " in listed
    assert "\x1b" not in listed


def test_a_reload_reads_tables_that_only_root_can(start_daemon, machine, tmp_path):
    tables = tmp_path / "tables"
    tables.mkdir(mode=0o700)
    daemon = start_daemon(events="cpu-clock,ex_ret_instr", event_tables=tables, user="nobody",
                          **machine("zen-4"))
    assert "set event_tables" in daemon.status()["events"]["ex_ret_instr"]["reason"]
    write_tables(tables, TABLES)
    assert daemon.reload("") and "ex_ret_instr" in counted(daemon)

    put(tables / "x86/zen-4/events.json", "[{")
    assert not daemon.reload("") and "ex_ret_instr" in counted(daemon)
    assert "zen-4/events.json:2: " in daemon.log()


def test_a_path_that_is_no_directory_exits_2(start_daemon):
    daemon = start_daemon(event_tables="/dev/null", wait=False)
    assert daemon.wait_for_exit() == 2
    assert "cannot look for tables of events in /dev/null" in daemon.log()
