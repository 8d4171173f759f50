# SPDX-License-Identifier: MIT
"""What a user gets from the release tarball or a git clone works without the sources."""

import json
import shutil

import pytest

from support import daemon as daemon_module
from support.equation import row_of
from support.host import BUILD, SOURCE
from support.release import JOBS, run, unpack_release
from support.workloads import CALLS, workload

pytestmark = pytest.mark.install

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


def files_in(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def compiler_cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("ccache"))


@pytest.mark.parametrize("fetch", [unpack_release, clone])
def test_an_installation_counts_with_its_sources_gone(fetch, tmp_path, compiler_cache, scratch,
                                                      start_daemon, monkeypatch):
    prefix, work = tmp_path / "prefix", tmp_path / "work"
    work.mkdir()
    source = fetch(work)
    monkeypatch.setenv("CCACHE_DIR", compiler_cache)
    run("./configure", f"--prefix={prefix}", "CC=ccache gcc", "CFLAGS=-O0", cwd=source)
    run("make", f"--jobs={JOBS}", "install", cwd=source)
    shutil.rmtree(work)

    assert files_in(prefix) >= set(INSTALLED)
    unit = (prefix / "lib/systemd/system/cgperfd.service").read_text()
    assert f"\nExecStart={prefix}/sbin/cgperfd\n" in unit

    monkeypatch.setattr(daemon_module, "CGPERFD", prefix / "sbin/cgperfd")
    monkeypatch.setattr(daemon_module, "CGPERFCTL", prefix / "bin/cgperfctl")
    daemon = start_daemon()
    workload("calls", scratch, 4321)
    daemon.settle()
    snapshot = json.loads(daemon.ctl("snapshot", "--json").stdout)
    assert snapshot["engine"] == "bpf"
    assert row_of(snapshot, scratch)["total"][CALLS] == 4321
    assert "cpu-clock" in daemon.ctl("events").stdout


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
