# SPDX-License-Identifier: MIT
"""Event names on this machine: their encodings, the list of them, and mistakes in them."""

import json
import re
import subprocess

import pytest

from support import host
from support.workloads import CALLS_EVENT, workload

CACHE_EVENTS = [f"{cache}-{access}"
                for cache in ("L1-dcache", "LLC", "dTLB", "node")
                for access in ("loads", "load-misses", "stores", "store-misses", "prefetches",
                               "prefetch-misses")]
SPELLINGS = [*CACHE_EVENTS, *"""
    cycles cpu-cycles instructions cache-references cache-misses branches branch-instructions
    branch-misses bus-cycles stalled-cycles-frontend idle-cycles-frontend stalled-cycles-backend
    idle-cycles-backend ref-cycles cpu-clock task-clock page-faults faults minor-faults major-faults
    context-switches cs cgroup-switches cpu-migrations migrations alignment-faults emulation-faults
    dummy L1-icache-loads L1-icache-prefetch-misses iTLB-load-misses branch-loads branch-load-misses
    l1d-write-miss L2-speculative-read-refs Data-TLB-misses btb-access r1a8 rC0 cs:u cs:k cs:h cs:uk
    cs:G cs:H cs:GH cs:uG cs:kH cs:D {cs:u,faults}:k {cs,faults}:D software/config=5,config1=010/u
    sched:sched_switch sched:sched_switch:k""".split()]
EXCLUSIONS = {"u": "user", "k": "kernel", "h": "hv", "G": "guest", "H": "host"}


def cgperfd(*flags, wrapper=()):
    return subprocess.run([*wrapper, host.CGPERFD, *flags], capture_output=True, text=True,
                          timeout=60)


def listed(**options):
    done = cgperfd("--list-events", "--json", **options)
    assert done.returncode == 0, done.stderr
    document = json.loads(done.stdout)
    assert len({event["name"] for event in document["events"]}) == len(document["events"])
    return {event["name"]: event for event in document["events"]}, " ".join(document["notes"])


def perfs_encodings(spelling):
    """The attributes of each first try to open an event, as tests/print-events writes them."""
    log = subprocess.run(["perf", "stat", "-vv", "-C", str(host.usable_cpus()[0]), "-e", spelling,
                          "true"], capture_output=True, text=True).stderr
    for block in log.split("perf_event_attr:")[1:spelling.count(",f") + 2]:
        fields = re.findall(r"(\w+)(?: \})? {2,}(\w+)", block.split("\n---")[0])
        attr = {name: int(value, 0) for name, value in fields if value[0].isdigit()}
        # perf leaves guests out unless told otherwise. A cgroup that holds a VM must not.
        attr["exclude_guest"] = attr.get("exclude_guest") and re.search(":.*[GH]", spelling)
        excluded = "".join(letter for letter, who in EXCLUSIONS.items()
                           if attr.get(f"exclude_{who}"))
        yield (f"{attr.get('type', 0)}:{attr.get('config', 0):x}"
               + (f",{attr['config1']:x},0" if "config1" in attr else "")
               + (f"-{excluded}" if excluded else "") + ("+D" if "pinned" in attr else ""))


def test_names_are_encoded_as_perf_encodes_them():
    lines = subprocess.run([host.BUILD / "tests" / "print-events", *SPELLINGS], check=True,
                           capture_output=True, text=True).stdout.splitlines()
    # A CPU with two kinds of core has parts that perf's versions spell in different ways.
    ours = {spelling: [event.split()[-1] for event in line.split(" | ")]
            for spelling, line in zip(SPELLINGS, lines, strict=True) if "@" not in line}
    assert ours == {spelling: list(perfs_encodings(spelling)) for spelling in ours}


def test_the_list_has_what_this_machine_counts():
    events, notes = listed()
    assert events["cpu-clock"] == {"name": "cpu-clock", "key": "cpu_clock", "kind": "software",
                                   "tried": True, "unit": "ns"}
    assert events["context-switches"]["alias"] == "cs"
    assert events[CALLS_EVENT]["kind"] == "tracepoint"
    assert ("cycles" in events) == host.has_pmu()
    assert ("no hardware PMU" in notes) == (not host.has_pmu())

    lines = cgperfd("--list-events").stdout.split("\n\n")[0].splitlines()
    assert [line.split()[0] for line in lines] == list(events)


def test_what_the_list_has_tried_is_counted(start_daemon):
    tried = [event for event in listed()[0].values() if event["tried"]]
    sample = tried[::len(tried) // 32 + 1]
    daemon = start_daemon(events=",".join(event["name"] for event in sample))
    counted = daemon.snapshot()["events"]
    assert list(counted) == [event["key"] for event in sample]
    assert not [event for event in counted.values() if event["status"] == "unsupported"]


def test_without_privilege_the_list_says_what_it_could_not_try():
    events, notes = listed(wrapper=["setpriv", "--bounding-set=-all", "--inh-caps=-all"])
    with open("/proc/sys/kernel/perf_event_paranoid") as paranoid:
        denied = int(paranoid.read()) > 0
    assert events["cpu-clock"]["tried"] != denied
    assert ("run as root" in notes) == denied


def test_modifiers_and_names_reach_the_kernel(start_daemon, scratch):
    daemon = start_daemon(events=f"faults,{{faults}}:u,faults:k,{CALLS_EVENT}/name=Calls/",
                          cgroup_root=scratch)
    workload("touch", scratch, 1000)
    workload("calls", scratch, 77)
    total = daemon.row("/")["total"]
    assert total["calls"] == 77
    assert total["faults_u"] >= 1000 > total["faults_k"]
    assert total["faults_u"] + total["faults_k"] == total["faults"]


def test_terms_that_change_no_count_are_ignored(start_daemon, scratch):
    daemon = start_daemon(events="faults,software/config=2,period=100003,name=pf/",
                          cgroup_root=scratch)
    workload("touch", scratch, 1000)
    total = daemon.row("/")["total"]
    assert total["pf"] == total["faults"] >= 1000


def test_events_of_other_machines_do_not_stop_the_rest(start_daemon):
    daemon = start_daemon(events="{uncore_none/event=1/,hisi_none/event=1/},cpu-clock")
    snapshot = daemon.snapshot()
    assert snapshot["events"]["uncore_none_event_1"]["status"] == "unsupported"
    assert "no PMU named uncore_none" in snapshot["events"]["uncore_none_event_1"]["reason"]
    assert snapshot["system"]["delta"]["uncore_none_event_1"] is None
    assert snapshot["system"]["delta"]["cpu_clock"] > 0


@pytest.mark.parametrize("events, words", [
    ("cs,instrutcions", ['"instrutcions"', 'did you mean "instructions"']),
    ("syscalls:sys_enter_getpgdi", ['"syscalls:sys_enter_getpgdi"', f'mean "{CALLS_EVENT}"']),
    ("sofware/config=0/", ['"sofware"', 'did you mean "software"']),
    ("msr/tsc,msr/smi", ['the closing "/" of "msr/tsc" is missing']),
    ("cs:p", ['"cs:p"', "modifiers"]),
    ("{cs,faults", ['"{cs,faults"']),
    ("cs,faults/name=CS/", ["both have the key cs"]),
    (",".join(f"cs/name=e{i}/" for i in range(65)), ["more than 64 events"]),
], ids=["name", "tracepoint", "pmu", "slash", "modifier", "group", "key", "count"])
def test_a_mistake_exits_2_and_is_quoted(start_daemon, events, words):
    daemon = start_daemon(events=events, wait=False)
    assert daemon.wait_for_exit() == 2
    assert all(word in daemon.log() for word in words), daemon.log()


def test_an_unmounted_tracefs_exits_1_with_the_cure(start_daemon):
    hide = 'mount -t tmpfs none /sys/kernel && exec "$@"'
    daemon = start_daemon(events=CALLS_EVENT, wait=False,
                          wrapper=["unshare", "--mount", "sh", "-c", hide, "sh"])
    assert daemon.wait_for_exit() == 1
    assert "mount -t tracefs" in daemon.log()
