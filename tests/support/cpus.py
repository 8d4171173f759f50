# SPDX-License-Identifier: MIT
"""CPUs that no host or guest has: what their kernels put in sysfs, and tables for their events."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from .host import usable_cpus

DEVICES = "bus/event_source/devices"
# No kernel has PMUs of these types, so it opens nothing for them.
ATOM_TYPE, ARM_TYPE, FIRST_UNCORE_TYPE = 1010, 1011, 1020

X86 = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "pc": "config:19",
       "inv": "config:23", "cmask": "config:24-31"}
ATOM = {**X86, "offcore_rsp": "config1:0-63", "ldlat": "config1:0-15"}
INTEL = {**ATOM, "frontend": "config1:0-23"}
AMD = {"event": "config:0-7,32-35", "umask": "config:8-15", "edge": "config:18",
       "inv": "config:23", "cmask": "config:24-31"}
SHARES = {f"topdown-{name}": f"event=0x00,umask={0x80 + index:#x}"
          for index, name in enumerate(("retiring", "bad-spec", "fe-bound", "be-bound"))}
TOPDOWN = {"slots": "event=0x00,umask=0x4", **SHARES}


@dataclass(frozen=True)
class Pmu:
    name: str
    type: int
    formats: dict[str, str]
    events: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Cpu:
    id: str
    table: str  # below perf's pmu-events/arch
    pmus: list[Pmu]

    def write_sysfs(self, root: Path) -> Path:
        online = ",".join(map(str, usable_cpus()))
        files = {f"devices/system/cpu/{name}": online for name in ("online", "possible", "present")}
        for pmu in [Pmu("software", 1, {}), Pmu("tracepoint", 2, {}), *self.pmus]:
            for name, text in {"type": str(pmu.type), **pmu.files,
                               **{f"format/{name}": text for name, text in pmu.formats.items()},
                               **{f"events/{name}": text for name, text in pmu.events.items()}
                               }.items():
                files[f"{DEVICES}/{pmu.name}/{name}"] = text
        for path, text in files.items():
            put(root / path, text)
        return root


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")


FIRST, LAST = str(usable_cpus()[0]), str(usable_cpus()[-1])
CAS = {"cas_count_read": "event=0x05,umask=0xcf"}
XEON = [Pmu("cpu", 4, INTEL, TOPDOWN),
        Pmu("uncore_imc_0", FIRST_UNCORE_TYPE, X86, CAS, {"cpumask": FIRST}),
        Pmu("uncore_imc_free_running_0", FIRST_UNCORE_TYPE + 1, X86, {}, {"cpumask": FIRST})]
ZEN = [Pmu("cpu", 4, AMD)]

CPUS = {
    "ice-lake": Cpu("GenuineIntel-6-6A-6", "x86/icelakex", XEON),
    "sapphire-rapids": Cpu("GenuineIntel-6-8F-8", "x86/sapphirerapids", XEON),
    "granite-rapids": Cpu("GenuineIntel-6-AD-1", "x86/graniterapids", XEON),
    "alder-lake": Cpu("GenuineIntel-6-97-2", "x86/alderlake", [
        Pmu("cpu_core", 4, INTEL, TOPDOWN, {"cpus": FIRST}),
        Pmu("cpu_atom", ATOM_TYPE, ATOM, {"topdown-retiring": "event=0xc2,umask=0x0"},
            {"cpus": LAST if LAST != FIRST else str(int(FIRST) + 1)})]),
    "zen-3": Cpu("AuthenticAMD-25-1-1", "x86/amdzen3", ZEN),
    "zen-4": Cpu("AuthenticAMD-25-11-1", "x86/amdzen4", ZEN),
    "zen-5": Cpu("AuthenticAMD-26-2-1", "x86/amdzen5", ZEN),
    "neoverse-v2": Cpu("0x00000000410fd4f0", "arm64/arm/neoverse-n2-v2", [
        Pmu("armv8_pmuv3_0", ARM_TYPE, {"event": "config:0-15", "long": "config1:0"},
            files={"cpus": f"{FIRST}-{LAST}"})]),
}


def write_tables(root: Path, events: dict[str, list[dict[str, str]]]) -> Path:
    """Tables of our own, from the entries for each name in CPUS."""
    for architecture in ("x86", "arm64"):
        put(root / architecture / "mapfile.csv", "\n".join(
            ["CPU,Version,Folder,Type"] + [f"{CPUS[name].id},v1,{name},core" for name in events
                                           if CPUS[name].table.startswith(architecture)]))
    for name, entries in events.items():
        put(root / CPUS[name].table.partition("/")[0] / name / "events.json", json.dumps(entries))
    return root
