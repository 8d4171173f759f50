# SPDX-License-Identifier: MIT
"""From the first release's Debian package to today's. That is built from the git history."""

import pytest

import boots
from runner import debian, qemu
from support.host import SOURCE
from support.tarball import RELEASE, build_packages, run

pytestmark = pytest.mark.extended


def test_an_upgrade_keeps_the_edited_config_and_starts_to_record(packages, tmp_path):
    source, old = tmp_path / "source", tmp_path / "old"
    source.mkdir(), old.mkdir()
    run("sh", "-c", 'git -C "$0" archive "$1" | tar -x', SOURCE, RELEASE, cwd=source)
    run(SOURCE / "scripts/install-packages", "upgrade", cwd=source)
    build_packages(source)
    for deb in tmp_path.glob("cgperf_*.deb"):
        deb.rename(old / deb.name)
    debian.Archive("amd64").download("libinih1", old)
    seen = boots.boot_alone("upgrade", qemu.Guest("x86", with_programs=False,
                                                  files=[old, *packages.glob("cgperf_*.deb")]))

    before, after = seen["before"], seen["after"]
    assert before["version"] == "0.1.0" != after["version"]
    assert (after["engine"], after["warnings"], seen.text("config")) == ("bpf", [], "")
    assert before["interval_ns"] == after["interval_ns"] == 500_000_000
    for snapshot in seen["old-client"], seen["archive"]:
        assert snapshot["instance"] == after["instance"]
        assert snapshot["events"]["cpu_wait"]["status"] == "exact"
        # The user's metric keeps its name, though a built-in one now has that too.
        system = snapshot["system"]
        assert system["metrics"]["waiting"] == system["delta"]["page_faults"] / 2
    assert "verdicts" in seen["why"]
