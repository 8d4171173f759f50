# SPDX-License-Identifier: MIT
"""
Many tests to a boot. A test names a scenario, which is a script in scenarios/ that records what it
sees. All the scenarios that a run needs from one guest share a boot, and the tests judge the
records on the host.
"""

import dataclasses
import io
import json
import re
import shlex
import tempfile
from pathlib import Path

import pytest

from runner import qemu
from runner.cache import RunnerError

SCENARIOS = Path(__file__).resolve().parent / "scenarios"
ENGINES = ("bpf", "ring", "native")
KERNELS = ("6.1", "6.12", "5.10")
RT_KERNELS = ("6.1-rt", "6.12-rt", "5.10-rt")
EXTENDED_KERNELS = ("5.10", *RT_KERNELS)
TIMEOUT_S = 1500

GUESTS = {
    "arm64": qemu.Guest("arm64"),
    # Its counters are as slow to read as those of a PMU that traps.
    "arm64-slow": qemu.Guest("arm64", slowdown=2),
    "x86": qemu.Guest("x86", append="preempt=full"),
    # As older fleets boot: the controllers on v1, and a v2 tree that only systemd uses.
    "hybrid": qemu.Guest("x86", append="systemd.unified_cgroup_hierarchy=0"),
    # Docker would want AppArmor's tools.
    "runtimes": qemu.Guest("x86", cpus=2, append="apparmor=0", with_runtimes=True),
    "x86-64cpus": qemu.Guest("x86", cpus=64),
}


@dataclasses.dataclass(frozen=True)
class Run:
    guest: str
    kernel: str
    command: tuple[str, ...]
    last: bool


def scenario(guest, name, *variants, kernels=KERNELS, extended=False, last=False,
             label_words=None):
    """
    Runs a test for each kernel and variant, with the Records of scenarios/NAME.sh as `seen`. A
    variant is the script's arguments, the engine first. `last` is for one that spoils the guest.
    `label_words` is how many of the arguments go into the test's id.
    """
    return pytest.mark.parametrize("seen", [
        pytest.param(Run(guest, kernel, (name, *variant.split()), last),
                     id="-".join((kernel, *variant.split()[:label_words])),
                     marks=[pytest.mark.extended] if extended or kernel in EXTENDED_KERNELS else [])
        for kernel in kernels for variant in variants or [""]
        # The event that leads the ring came with Linux 5.13.
        if not (kernel.startswith("5.10") and variant.startswith("ring"))
    ], indirect=True)


class Records:
    """What one scenario recorded, by name."""

    def __init__(self, run, output):
        self.arguments = run.command[1:]
        self.kernel = run.kernel
        parts = re.split(r"^@ (\S+)\n", output, flags=re.MULTILINE)
        self._texts = dict(zip(parts[1::2], parts[2::2]))

    @property
    def engine(self):
        return self.arguments[0]

    def names(self):
        return list(self._texts)

    def text(self, name):
        return self._texts.get(name, "").strip()

    def __getitem__(self, name):
        return json.loads(self._texts[name])

    def lines(self, name):
        return [json.loads(line) for line in self.text(name).splitlines()]


def boot(runs):
    """Boots the guest that `runs` share, and returns the Records of each."""
    runs = sorted(runs, key=lambda run: (run.last, run.command))
    guest = dataclasses.replace(GUESTS[runs[0].guest], kernel=runs[0].kernel, files=[SCENARIOS],
                                timeout_s=TIMEOUT_S)
    stdout, stderr = io.BytesIO(), io.BytesIO()
    with tempfile.NamedTemporaryFile("w") as script:
        script.write("cd scenarios\n")
        script.writelines(f"sh supervise.sh {shlex.join(run.command)}\n" for run in runs)
        script.flush()
        try:
            qemu.run(guest, Path(script.name), stdout, stderr)
        except RunnerError as error:
            stderr.write(str(error).encode())
    outputs = stdout.getvalue().decode(errors="replace").split("@@\n")[1:]
    outputs += [""] * (len(runs) - len(outputs))
    # The scenarios that ended before a guest failed still count.
    complaints = "\n@ guest\n" + stderr.getvalue().decode(errors="replace")
    return {run: Records(run, output + complaints) for run, output in zip(runs, outputs)}


def boot_alone(name, guest):
    """The Records of a scenario that ran to its end in a guest of its own."""
    guest = dataclasses.replace(guest, files=[SCENARIOS, *guest.files], timeout_s=TIMEOUT_S)
    stdout, stderr = io.BytesIO(), io.BytesIO()
    with tempfile.NamedTemporaryFile("w") as script:
        print(f"cd scenarios && sh -eu {name}.sh", file=script, flush=True)
        status = qemu.run(guest, Path(script.name), stdout, stderr)
    records = Records(Run(guest.machine, guest.kernel, (name,), False), stdout.getvalue().decode())
    print(records.text("last-journal"))
    if status:
        pytest.fail(f"the scenario failed with {status}; its last records were "
                    f"{records.names()[-3:]}\n{stderr.getvalue().decode()}", False)
    return records
