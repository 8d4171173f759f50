# SPDX-License-Identifier: MIT
"""The parts of a guest that do not change with the source: kernels, a disk and a sysroot."""

import os
import shutil
import struct
from pathlib import Path

from . import debian, initramfs
from .cache import RunnerError, cached, call

BOOT = Path(__file__).resolve().parent.parent / "boot"
ARCHITECTURES = {"x86": "amd64", "arm64": "arm64"}

# The cloud kernels are small, and have NVMe and ext4 built in: a guest needs no modules.
KERNELS = {
    "5.10": ("bullseye", "linux-image-cloud-{}"),
    "6.1": (debian.RELEASE, "linux-image-cloud-{}"),
    "6.12": (debian.RELEASE, "linux-image-6.12-cloud-{}"),
    "5.10-rt": ("bullseye", "linux-image-rt-{}"),
    "6.1-rt": (debian.RELEASE, "linux-image-rt-{}"),
    "6.12-rt": (debian.RELEASE, "linux-image-6.12-rt-{}"),
}
# The PREEMPT_RT kernels have the x86 disk's drivers as modules, and so need an initramfs.
DISK_MODULES = ("crc32c_generic", "ext4", "nvme")

# The kernel finds the root by this, since the names of disks change from boot to boot.
DISK_ID = 0xc69e4f00
ROOT_PARTITION = f"PARTUUID={DISK_ID:08x}-01"
SECTOR, FIRST_SECTOR, SECTORS = 512, 2048, 2**22
FILE_SYSTEM = "ext4"  # with its journal, since a guest may be cut off and boot again

DISK_PACKAGES = """
    adduser busybox curl dbus jq libcap2-bin procps systemd systemd-sysv udev
    libbpf1 libcgroup2 libcurl3-gnutls libcurl4 libjansson4 libmd0 libmicrohttpd12
    libncursesw6 libpfm4 libsqlite3-0 libzstd1
""".split()

RUNTIME_PACKAGES = """
    containerd dbus-user-session docker.io libpam-systemd podman runc uidmap
""".split()
KUBELET_PACKAGE = "kubernetes-node=1.34"

# Emulated, these would take more than half of a boot. udev runs, but is not told of old devices.
MASKED_UNITS = """
    dev-hugepages.mount dev-mqueue.mount e2scrub_reap.service getty.target modprobe@.service
    sys-fs-fuse-connections.mount sys-kernel-config.mount sys-kernel-debug.mount
    systemd-journal-flush.service systemd-logind.service systemd-machine-id-commit.service
    systemd-modules-load.service systemd-random-seed.service systemd-remount-fs.service
    systemd-tmpfiles-setup-dev.service systemd-udev-trigger.service systemd-update-utmp.service
    systemd-update-utmp-runlevel.service timers.target
""".split()

SYSROOT_PACKAGES = """
    busybox-static curl jq libbpf-dev libc6-dev libcap-dev libcgroup-dev libcurl4-openssl-dev
    libjansson-dev libmd-dev libmicrohttpd-dev libncurses-dev libpfm4-dev libsystemd-dev
    libsqlite3-dev libzstd-dev uthash-dev zlib1g-dev
""".split()


def kernel(machine: str, version: str) -> Path:
    """If it needs an initramfs to reach the x86 disk, that is beside it."""
    release, pattern = KERNELS[version]
    metapackage = pattern.format(ARCHITECTURES[machine])
    needs_modules = machine == "x86" and version.endswith("-rt")
    init = (BOOT / "init-modules").read_text() if needs_modules else None

    def make(directory: Path) -> None:
        archive = debian.Archive(ARCHITECTURES[machine], release)
        work = directory / "work"
        work.mkdir()
        call("dpkg-deb", "--extract", archive.download(archive.dependency(metapackage), work), work)
        next(work.glob("boot/vmlinuz-*")).rename(directory / "vmlinuz")
        if init:
            initramfs.make(archive, work, DISK_MODULES, init, directory / "initramfs")
        shutil.rmtree(work)

    recipe = (release, metapackage, *((DISK_MODULES, init) if init else ()))
    return cached(f"linux-{version}-{machine}", recipe, make) / "vmlinuz"


def kubelet() -> Path:
    """Debian has none. It is the one on PATH, or else conda-forge's."""
    def make(directory: Path) -> None:
        work = directory / "work"
        call("micromamba", "create", "--yes", "--no-deps", "--prefix", work, "--override-channels",
             "--channel", "conda-forge", KUBELET_PACKAGE)
        shutil.copy(work / "bin/kubelet", directory)
        shutil.rmtree(work)

    return Path(shutil.which("kubelet") or cached("kubelet", KUBELET_PACKAGE, make) / "kubelet")


def partition_table() -> bytes:
    """A master boot record with one Linux partition."""
    return struct.pack("<440xI2x4xB3xII48xH", DISK_ID, 0x83, FIRST_SECTOR, SECTORS, 0xaa55)


def x86_disk(with_runtimes: bool = False) -> Path:
    """A small Debian system whose job.service unpacks the second disk and runs the job."""
    packages = DISK_PACKAGES + (RUNTIME_PACKAGES if with_runtimes else [])
    unit = (BOOT / "job.service").read_text()

    def make(directory: Path) -> None:
        if os.geteuid():
            raise RunnerError("making the x86 disk needs root")
        root = directory / "root"
        # The namespace takes mmdebstrap's mounts away with it, however that ends.
        call("unshare", "--mount", "mmdebstrap", "--variant=apt", "--architectures=amd64",
             f"--include={','.join(packages)}",
             *(f"--aptopt={option}" for option in debian.proxy_options()),
             debian.RELEASE, root, *debian.sources())
        (root / "etc/systemd/system/job.service").write_text(unit)
        for masked in MASKED_UNITS:
            (root / "etc/systemd/system" / masked).symlink_to("/dev/null")
        # A scenario starts the runtime that it needs.
        for name in ("containerd", "docker", "podman"):
            for link in root.glob(f"etc/systemd/system/*.wants/{name}*"):
                link.unlink()
        # The one that stays lets --append mask or add a unit.
        for generator in root.glob("lib/systemd/system-generators/*"):
            if generator.name != "systemd-debug-generator":
                generator.unlink()
        # An empty file is an id for this boot, without the work of a first boot.
        (root / "etc/machine-id").write_text("")
        (root / "etc/hostname").write_text("guest\n")
        # Without these, systemd spends a part of each boot on bringing /etc and /var up to date.
        (root / "etc/.updated").touch()
        (root / "var/.updated").touch()
        call("mke2fs", "-q", "-t", FILE_SYSTEM, "-d", root,
             "-E", f"offset={FIRST_SECTOR * SECTOR}", directory / "disk", f"{SECTORS}s")
        with (directory / "disk").open("r+b") as disk:
            disk.write(partition_table())
            disk.truncate((FIRST_SECTOR + SECTORS) * SECTOR)
        shutil.rmtree(root)

    return cached("disk-x86", (debian.RELEASE, packages, MASKED_UNITS, unit, FILE_SYSTEM, SECTORS),
                  make) / "disk"


def arm64_sysroot() -> Path:
    def make(root: Path) -> None:
        debian.Archive("arm64").unpack(SYSROOT_PACKAGES, root)
        # An absolute link would lead the linker to the host's files.
        for link in filter(Path.is_symlink, list(root.rglob("*"))):
            target = link.readlink()
            if target.is_absolute():
                link.unlink()
                link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))

    return cached("sysroot-arm64", (debian.RELEASE, SYSROOT_PACKAGES), make)
