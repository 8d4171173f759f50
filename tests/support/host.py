# SPDX-License-Identifier: MIT
"""The build under test, and the machine that it runs on."""

import ctypes
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CGPERF_BUILD", SOURCE)).resolve()
CGPERFD = BUILD / "cgperfd"
CGPERFCTL = BUILD / "cgperfctl"
WORKLOAD = BUILD / "tests" / "workload"

TRACEFS = Path("/sys/kernel/tracing")
CLONE_NEWNS = 0x20000


def enter_private_mounts() -> None:
    """Gives this process and its later children their own mounts, with tracefs among them."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS) < 0:
        raise OSError(ctypes.get_errno(), "cannot make a mount namespace")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    if not (TRACEFS / "events").is_dir():
        subprocess.run(["mount", "-t", "tracefs", "tracefs", TRACEFS], check=True)


def mounts_of(kind: str) -> list[Path]:
    entries = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    return [Path(entry[1]) for entry in entries if entry[2] == kind]


def cgroup_mount() -> Path:
    mounts = mounts_of("cgroup2")
    if not mounts:
        raise FileNotFoundError("cgroup v2 is not mounted")
    return mounts[0]


def usable_cpus() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def has_pmu() -> bool:
    """Whether the kernel itself will count cycles and instructions."""
    probe = [str(WORKLOAD), "oracle", "cycles,instructions", "-", "true"]
    return subprocess.run(probe, capture_output=True).returncode == 0


def process_status(pid: int) -> dict[str, str]:
    lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def threads_of(pid: int) -> list[int]:
    return [int(name) for name in os.listdir(f"/proc/{pid}/task")]


def children_of(pid: int) -> list[int]:
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(child) for child in listed.stdout.split()]


def descriptors_of(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def files_in(directory: Path) -> set[str]:
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir()}


def sanitizer_options(option: str) -> dict[str, str]:
    """The environment that adds an option for ASan, which a plain build ignores."""
    return {"ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:{option}"}
