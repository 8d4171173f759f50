# SPDX-License-Identifier: MIT
"""What a user gets from the release tarball or a git clone works without the sources."""

import json
import re
import shutil
import struct
import subprocess

import pytest

from support import daemon as daemon_module
from support.equation import row_of
from support.host import BUILD, SOURCE, files_in
from support.tarball import JOBS, run, unpack_release
from support.workloads import CALLS, workload

pytestmark = pytest.mark.install

HOOKS = BUILD / "daemon/engine/bpf/hooks.bpf.o"
INSTALLED = """
    sbin/cgperfd bin/cgperfctl include/cgperf.h lib/libcgperf.so lib/pkgconfig/libcgperf.pc
    etc/cgperf/cgperf.conf lib/sysusers.d/cgperf.conf
    lib/systemd/system/cgperfd.service lib/systemd/system/cgperfd.socket
    share/man/man1/cgperfctl.1 share/man/man3/libcgperf.3 share/man/man5/cgperf.conf.5
    share/man/man8/cgperfd.8 share/bash-completion/completions/cgperfctl
    share/doc/cgperf/operations.md share/doc/cgperf/examples/perfmon-only.conf
""".split()


def clone(directory):
    if not (SOURCE / ".git").exists():
        pytest.skip("these sources are not a git checkout")
    run("git", "clone", SOURCE.as_uri(), "cgperf", cwd=directory)
    run("./autogen.sh", cwd=directory / "cgperf")
    return directory / "cgperf"


@pytest.fixture(scope="module")
def compiler_cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("ccache"))


@pytest.mark.parametrize("fetch, libcgroup", [(unpack_release, "no"), (clone, "yes")],
                         ids=["release", "clone"])
def test_an_installation_counts_with_its_sources_gone(fetch, libcgroup, tmp_path, compiler_cache,
                                                      scratch, start_daemon, monkeypatch):
    prefix, work = tmp_path / "prefix", tmp_path / "work"
    work.mkdir()
    source = fetch(work)
    monkeypatch.setenv("CCACHE_DIR", compiler_cache)
    run("./configure", f"--prefix={prefix}", f"--with-libcgroup={libcgroup}", "--enable-werror",
        "CC=ccache gcc", "CFLAGS=-O0", cwd=source)
    run("make", f"--jobs={JOBS}", "install", cwd=source)
    shutil.rmtree(work)

    assert files_in(prefix) >= set(INSTALLED)
    unit = (prefix / "lib/systemd/system/cgperfd.service").read_text()
    assert f"\nExecStart={prefix}/sbin/cgperfd\n" in unit
    for program in "sbin/cgperfd", "bin/cgperfctl":
        assert (b"libcgroup.so" in (prefix / program).read_bytes()) == (libcgroup == "yes")

    monkeypatch.setattr(daemon_module, "CGPERFD", prefix / "sbin/cgperfd")
    monkeypatch.setattr(daemon_module, "CGPERFCTL", prefix / "bin/cgperfctl")
    daemon = start_daemon()
    workload("calls", scratch, 4321)
    daemon.settle()
    snapshot = json.loads(daemon.ctl("snapshot", "--json").stdout)
    assert snapshot["engine"] == "bpf"
    assert row_of(snapshot, scratch)["total"][CALLS] == 4321
    assert "cpu-clock" in daemon.ctl("events").stdout


@pytest.mark.parametrize("lack, words", [
    ("old libbpf", ["has 0.5.0", "PKG_CONFIG_PATH", "--disable-bpf"]),
    ("bpftool", ["cannot make a skeleton", "linux-tools", "BPFTOOL"]),
    ("clang", ["false cannot compile", "CLANG"]),
    ("libcgroup", ["--without-libcgroup"]),
])
def test_configure_names_the_cure(lack, words, tmp_path):
    libraries = tmp_path / "pkgconfig"
    libraries.mkdir()
    name, version = ("libbpf", "0.5.0") if lack == "old libbpf" else (lack, "1\nRequires: absent")
    (libraries / f"{name}.pc").write_text(f"Name: a\nDescription: a\nVersion: {version}\n")
    done = subprocess.run([SOURCE / "configure", f"PKG_CONFIG_PATH={libraries}",
                           *[f"{lack.upper()}=false"] * (lack in ("bpftool", "clang"))],
                          cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert [word for word in words if word not in done.stderr] == [], done.stderr


def test_the_hooks_have_no_instruction_that_linux_5_10_refuses():
    code = subprocess.check_output(["readelf", "-W", "-S", HOOKS], text=True)
    sections = re.findall(r"PROGBITS +\w+ (\w+) (\w+) \w+ +AX ", code)
    data = HOOKS.read_bytes()
    instructions = [found for start, size in sections for found in struct.iter_unpack(
        "BBhi", data[int(start, 16):][:int(size, 16)])]
    # It has one atomic operation, an addition that fetches nothing.
    assert {value for opcode, _, _, value in instructions if opcode in (0xc3, 0xdb)} == {0}


def test_uninstall_removes_what_install_put_below_destdir(tmp_path):
    run("make", "install", f"DESTDIR={tmp_path}", cwd=BUILD)
    installed = files_in(tmp_path)
    assert {name.rpartition("/")[2] for name in installed} >= {"cgperfd", "cgperfd.service"}
    assert not [name for name in installed if bytes(tmp_path) in (tmp_path / name).read_bytes()]
    run("make", "uninstall", f"DESTDIR={tmp_path}", cwd=BUILD)
    assert files_in(tmp_path) == set()


def test_an_edited_config_survives_install_and_uninstall(tmp_path):
    run("make", "install", f"DESTDIR={tmp_path}", cwd=BUILD)
    (config,) = tmp_path.glob("**/etc/cgperf/cgperf.conf")
    config.write_text("interval = 5s\n")
    for target in ("install", "uninstall"):
        run("make", target, f"DESTDIR={tmp_path}", cwd=BUILD)
        assert config.read_text() == "interval = 5s\n"
