# SPDX-License-Identifier: MIT
"""Boots a guest and runs one shell script in it.

The guest has three serial ports: the console, and the script's stdout and stderr. Both of the
latter end with a line that holds the exit status, after which the guest is simply killed.
"""

import re
import shutil
import subprocess
import tarfile
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from . import images, initramfs, programs
from .cache import RunnerError

# As boot/start writes it. Output is held back from a NUL on, so the mark is never passed along.
END = re.compile(rb"\0job ended with (\d+)\n")
END_MAX = len(b"\0job ended with 255\n")


class GuestTimeout(RunnerError):
    pass


@dataclass
class Guest:
    machine: str
    kernel: str = "6.1"
    cpus: int | None = None  # 4 on x86, 1 on arm64
    append: str = ""
    files: list[Path] = field(default_factory=list)  # for /job, where the script starts
    with_programs: bool = True
    timeout_s: float = 600
    with_runtimes: bool = False  # x86 only: container runtimes, a kubelet, and cgperf's units
    may_reboot: bool = False  # x86 only: the disk stays, and the script starts again
    slowdown: int = 0  # arm64 only: an instruction takes 2 to this power nanoseconds


class Port:
    """Follows the file that QEMU writes a serial port to."""

    def __init__(self, path: Path, sink: BinaryIO):
        path.touch()
        self.path, self.sink = path, sink
        self.passed = 0
        self.status: int | None = None

    def pass_on(self) -> None:
        if self.status is not None:
            return
        with self.path.open("rb") as file:
            file.seek(self.passed)
            data = file.read()
        if end := END.search(data):
            self.status = int(end[1])
            data = data[:end.start()]
        elif (nul := data.rfind(b"\0", -END_MAX)) >= 0:
            data = data[:nul]
        self.passed += len(data)
        self.sink.write(data)
        self.sink.flush()


def x86_arguments(guest: Guest, root: Path, work: Path) -> list[str]:
    if guest.with_programs:
        programs.install(programs.host_build(), root)
    if guest.with_runtimes:
        programs.install_units(root)
        programs.copy(images.kubelet(), root / "usr/local/bin/kubelet")
    # With no entries for directories, those on the disk keep their owners and modes.
    with tarfile.open(work / "job.tar", "w") as tar:
        for path in filter(Path.is_file, root.rglob("*")):
            tar.add(path, str(path.relative_to(root)))
    cpus = guest.cpus or 4
    disk = str(images.x86_disk(guest.with_runtimes)).replace(",", ",,")
    modules = images.kernel(guest.machine, guest.kernel).with_name("initramfs")
    return [
        # Under QEMU 7.2, a guest's flags can be garbage just after a cmpxchg16b, and it panics.
        "qemu-system-x86_64", "-M", "q35", "-cpu", "qemu64,-cx16", "-smp", str(cpus),
        "-m", str(1024 + 16 * cpus), *(["-initrd", str(modules)] if modules.exists() else []),
        "-drive", f"id=root,file={disk},if=none,format=raw,snapshot=on",
        "-drive", "id=job,file=job.tar,if=none,format=raw",
        "-device", "nvme,serial=guest,max_ioqpairs=1",
        "-device", "nvme-ns,drive=root", "-device", "nvme-ns,drive=job",
        "-serial", "chardev:console", "-serial", "chardev:stdout", "-serial", "chardev:stderr",
        # The kernel's checks of its timers fail when the host is busy. QEMU 7.2 can crash if other
        # CPUs run while PCI devices are being mapped, so boot/start brings those up afterwards.
        "-append", f"console=ttyS0 root={images.ROOT_PARTITION} rootwait rw no_timer_check "
        "tsc=reliable maxcpus=1 systemd.unit=job.service systemd.default_timeout_start_sec=600 "
        f"{kernel_arguments(guest)}",
    ]


def arm64_arguments(guest: Guest, root: Path, work: Path) -> list[str]:
    if guest.with_programs:
        programs.install_arm64(root)
    programs.install_arm64_system(root)
    programs.copy(images.BOOT / "init-arm64", root / "init")
    initramfs.pack(root, work / "initramfs")
    return [
        "qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a57", "-smp", str(guest.cpus or 1),
        # By default one instruction is one cycle and one nanosecond, and idle time is skipped.
        "-icount", f"shift={guest.slowdown},sleep=off", "-m", "1024", "-initrd", "initramfs",
        "-serial", "chardev:console", "-device", "pci-serial-2x,chardev1=stdout,chardev2=stderr",
        "-append", f"console=ttyAMA0 {kernel_arguments(guest)}",
    ]


def kernel_arguments(guest: Guest) -> str:
    # With fixed addresses a program runs the same instructions each time, and QEMU reuses them.
    # On PREEMPT_RT, much output makes the serial port's interrupt look stuck, and it is turned off.
    # With TCP timestamps, two CPUs can race in a handshake, and the listener is then never woken.
    # Commit 8d52da23b6c6 of Linux 6.14 mends that, but Debian's 5.10.223 is older.
    return ("quiet panic=-1 norandmaps mitigations=off cryptomgr.notests init_on_alloc=0 audit=0 "
            f"noirqdebug sysctl.net.ipv4.tcp_timestamps=0 {guest.append}")


def command(guest: Guest, script: Path, work: Path) -> list[str]:
    root = work / "root"
    for path in guest.files:
        programs.copy(path, root / "job" / path.resolve().name)
    programs.copy(script, root / "job/.script")
    programs.copy(images.BOOT / "start", root / "job/.start")
    arguments = (x86_arguments if guest.machine == "x86" else arm64_arguments)(guest, root, work)
    if not shutil.which(arguments[0]):
        raise RunnerError(f"{arguments[0]} is not installed")
    for port in ("console", "stdout", "stderr"):
        arguments += ["-chardev", f"file,id={port},path={port}"]
    # A guest must not outlive a runner that is killed.
    # With a thread for each CPU, QEMU 7.2 can go on running code that the kernel has patched since,
    # as it does for each tracepoint, and the guest then hangs.
    return ["setpriv", "--pdeathsig", "KILL", *arguments, "-accel", "tcg,thread=single",
            "-nodefaults", "-display", "none", "-nic", "none",
            *([] if guest.may_reboot else ["-no-reboot"]),
            "-kernel", str(images.kernel(guest.machine, guest.kernel))]


def last_words(work: Path) -> str:
    logs = (path.read_text(errors="replace") for path in (work / "console", work / "qemu.log")
            if path.exists())
    return "\n".join("".join(logs).splitlines()[-60:])


def follow(qemu: "subprocess.Popen[bytes]", ports: list[Port], timeout_s: float, work: Path) -> int:
    deadline = time.monotonic() + timeout_s
    while True:
        stopped = qemu.poll() is not None
        for port in ports:
            port.pass_on()
        statuses = [port.status for port in ports if port.status is not None]
        if len(statuses) == len(ports):
            return statuses[0]
        if stopped:
            raise RunnerError(f"QEMU exited with {qemu.returncode} before the script ended\n"
                              f"{last_words(work)}")
        if time.monotonic() > deadline:
            raise GuestTimeout(f"the guest took more than {timeout_s:g} s\n{last_words(work)}")
        time.sleep(0.1)


def run(guest: Guest, script: Path, stdout: BinaryIO, stderr: BinaryIO) -> int:
    """Passes on the script's output as it comes, and returns its exit status."""
    with tempfile.TemporaryDirectory(prefix="cgperf-guest-") as directory:
        work = Path(directory)
        arguments = command(guest, script, work)
        ports = [Port(work / "stdout", stdout), Port(work / "stderr", stderr)]
        with (work / "qemu.log").open("wb") as log, subprocess.Popen(
                arguments, cwd=work, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as qemu:
            try:
                return follow(qemu, ports, guest.timeout_s, work)
            finally:
                qemu.kill()
