# SPDX-License-Identifier: MIT
"""libcgperf as its users get it."""

import os
import re
import subprocess

import pytest
from support.host import BUILD, CGPERFCTL, SOURCE
from support.waiting import PATIENCE_S
from support.workloads import Background


def output_of(*command, **environment):
    return subprocess.run(command, env={**os.environ, **environment}, check=True, text=True,
                          stdout=subprocess.PIPE, timeout=2 * PATIENCE_S).stdout


def declared():
    header = re.sub(r"/\*.*?\*/", "", (SOURCE / "lib/cgperf/cgperf.h").read_text(), flags=re.S)
    return set(re.findall(r"(cgperf_\w+)\(", header))


def test_the_exports_are_the_headers_functions_each_with_a_version():
    table = output_of("nm", "--dynamic", "--defined-only", BUILD / "lib/.libs/libcgperf.so")
    exported = [line.split()[2] for line in table.splitlines() if line.split()[1] != "A"]
    assert all(re.fullmatch(r"cgperf_\w+@@CGPERF_[\d.]+", symbol) for symbol in exported)
    assert {symbol.split("@")[0] for symbol in exported} == declared()


def test_the_manual_names_every_function():
    page = (SOURCE / "docs/man/libcgperf.3").read_text()
    assert declared() <= set(re.findall(r"cgperf_\w+", page))


def test_cgperfctl_is_one_file_that_can_be_copied():
    assert "libcgperf" not in output_of("readelf", "--dynamic", CGPERFCTL)


def test_the_client_links_with_all_of_the_code_that_answers_queries(tmp_path):
    archives = ["client/libclient.a", "lib/.libs/libcgperf-objects.a", "lib/libintervals.a",
                "lib/.libs/libcommon.a"]
    output_of("ld", "--relocatable", "-o", tmp_path / "all.o", "--whole-archive",
              *(BUILD / archive for archive in archives))


@pytest.mark.install
def test_the_example_builds_out_of_tree_and_finds_the_busy_cgroup(start_daemon, scratch, tmp_path):
    output_of("make", "-C", BUILD, f"DESTDIR={tmp_path}", "install-libLTLIBRARIES",
              "install-includeHEADERS", "install-pkgconfigDATA")
    (package,) = tmp_path.rglob("libcgperf.pc")
    flags = output_of("pkg-config", "--cflags", "--libs", "libcgperf",
                      PKG_CONFIG_LIBDIR=package.parent, PKG_CONFIG_SYSROOT_DIR=tmp_path,
                      PKG_CONFIG_ALLOW_SYSTEM_CFLAGS="1", PKG_CONFIG_ALLOW_SYSTEM_LIBS="1")
    output_of("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o", tmp_path / "it",
              SOURCE / "examples/busiest.c", *flags.split())

    daemon = start_daemon(cgroup_root=scratch, interval="200ms")
    with Background("paced", scratch.make("busy"), 1000, 100):
        printed = output_of(tmp_path / "it", CGPERF_SOCKET=daemon.socket,
                            LD_LIBRARY_PATH=next(tmp_path.rglob("libcgperf.so.0")).parent)
    assert printed.count("interval") == 3
    assert re.search(r"^interval \d+\n +[1-9]\d* ns  /busy$", printed, re.M)
