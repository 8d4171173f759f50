# SPDX-License-Identifier: MIT
"""The Debian packages, built from the release tarball and tried under their units in one guest."""

import re
from collections import Counter

import pytest

import boots
from runner import debian, programs, qemu
from support.equation import row_of
from support.tarball import run
from support.workloads import CALLS

DAC_READ_SEARCH, SYS_ADMIN, PERFMON, BPF = (1 << bit for bit in (2, 21, 38, 39))
AROUND_REBOOT = {"known-before-reboot.service": 100, "known-after-reboot.service": 20000}


@pytest.fixture(scope="module")
def life(packages):
    files = [programs.host_build() / "tests/workload", *packages.glob("*.deb")]
    return boots.boot_alone("package", qemu.Guest("x86", files=files, with_programs=False,
                                                  may_reboot=True))


def credentials(text):
    """Fails if the threads of the process differ."""
    pairs = [line.split(":\t") for line in text.splitlines()]
    assert len(dict(pairs)) == len(pairs)
    return {name: int(value, 16) if name.startswith("Cap") else value for name, value in pairs}


def test_there_are_three_packages_and_lintian_finds_no_error(packages):
    assert {deb.name.split("_")[0] for deb in packages.glob("*.deb")} == {
        "cgperf", "libcgperf0", "libcgperf-dev"}
    run("lintian", "--allow-root", "--fail-on=error", *packages.glob("*.changes"), cwd=packages)


@pytest.mark.extended
def test_the_packages_install_without_systemd(packages):
    run("unshare", "--mount", "mmdebstrap", "--variant=apt", "--format=null",
        *(f"--aptopt={option}" for option in debian.proxy_options()),
        *(f"--customize-hook=copy-in {deb} /tmp" for deb in packages.glob("*.deb")),
        '--customize-hook=chroot "$1" sh -exc "apt-get install --yes /tmp/*.deb; '
        'test ! -e /lib/systemd/systemd; id cgperf; cgperfd --version"',
        debian.RELEASE, "/dev/null", *debian.sources(), cwd=packages)


def test_installing_starts_the_service_with_no_sysctl_changed(life):
    assert life.text("paranoid") == "3"
    assert life.text("units").split() == ["ActiveState=active", "UnitFileState=enabled"] * 2
    assert re.search(r"^StatusText=.*bpf", life.text("service"), re.MULTILINE)
    assert {"Type=notify", "WatchdogUSec=30s"} < set(life.text("service").splitlines())


def test_the_units_are_valid_and_hardened(life, figure):
    assert life.text("verify") == "0"
    exposure = re.search(r"Overall exposure level for \S+ ([\d.]+)", life.text("security"))[1]
    figure("exposure", exposure)
    assert float(exposure) <= 2.5


def test_only_members_of_the_group_are_served(life):
    assert life.text("socket") == life.text("plain") == "660 cgperf"
    assert life["member"]["engine"] == "bpf"
    assert row_of(life["member"], "/system.slice/cgperfd.service")["unit"] == "cgperfd.service"
    assert life.text("outsider").endswith("\n1") and "group" in life.text("outsider")


def test_the_sandbox_shows_other_processes(life):
    assert [process["pid"] for process in life["processes"]["processes"]] == [1]


def test_only_the_helper_has_capabilities(life):
    main, helper = credentials(life.text("main")), credentials(life.text("helper"))
    for process in (main, helper):
        assert process["Uid"].split() == [life.text("uid")] * 4
        assert (process["NoNewPrivs"], process["Seccomp"]) == ("1", "2")
    assert main["CapPrm"] == main["CapEff"] == main["CapInh"] == main["CapAmb"] == 0
    assert helper["CapPrm"] == helper["CapBnd"] == SYS_ADMIN | PERFMON | BPF | DAC_READ_SEARCH


def test_the_journal_gets_fields(life):
    assert life["entry"]["CODE_FILE"].endswith(".c") and life["entry"]["PRIORITY"] in "56"


def test_a_client_starts_the_stopped_service(life):
    assert sorted(life.text("stopped").split()) == ["ActiveState=inactive", "Result=success"]
    assert life["activated"]["instance"] != life["member"]["instance"]


def test_a_reload_adds_an_event_and_keeps_the_totals(life):
    before, after = life["before-reload"], life["after-reload"]
    assert CALLS not in before["events"] and after["events"][CALLS]["status"] == "exact"
    assert after["instance"] == before["instance"]
    assert (after["system"]["total"]["cpu_clock"] - after["system"]["delta"]["cpu_clock"]
            >= before["system"]["total"]["cpu_clock"])


def test_reloading_a_bad_file_fails_and_names_the_line(life):
    assert life.text("bad-reload").endswith("\n1")
    assert re.search(r"test\.conf:3: .*intervall", life.text("journal"))
    assert "history_memory" not in life.text("journal"), "a good reload logs the whole config"


def test_starting_with_a_bad_file_fails_and_logs_the_line_as_an_error(life):
    assert life.text("bad-start").endswith("\n1")
    assert re.search(r"^/etc/\S+/test\.conf:1: .*histroy", life.text("errors"), re.MULTILINE)


def test_a_transient_service_has_its_known_count_under_its_label(life):
    rows = [row for row in life["known"]["cgroups"] if row.get("unit") == "known.service"]
    assert sum(row["delta"][CALLS] for row in rows) == 12345


def test_counting_resumes_after_hotplug_in_the_sandbox(life):
    assert life["offline"]["cpus"] == 3
    assert row_of(life["replugged"], "/system.slice/replugged.service")["delta"][CALLS] == 777


@pytest.mark.parametrize("name, result", [
    ("main-killed", "signal"), ("helper-killed", "exit-code"), ("main-stopped", "watchdog")])
def test_a_failure_is_seen_and_the_service_restarted(life, name, result):
    assert re.search(f"Failed with result '{result}'.*counting with", life.text(name), re.DOTALL)


def test_the_watchdog_is_fed_between_distant_ticks(life):
    assert life["pid-later"] == life["pid-at-first"] != 0


def test_the_drop_in_counts_with_perfmon_and_bpf_alone(life):
    helper = credentials(life.text("lesser-helper"))
    assert helper["CapPrm"] == helper["CapBnd"] == PERFMON | BPF
    assert life["lesser"]["engine"] == "bpf"
    assert row_of(life["lesser"], "/system.slice/lesser.service")["delta"]["cpu_clock"] > 250e6


def test_disabling_both_units_stops_it_for_good(life):
    assert life.text("disabled").split()[:2] == ["inactive", "inactive"]


def test_the_socket_keeps_the_group_that_a_drop_in_gives_it(life):
    assert life.text("regrouped") == "660 outsider"


def known_counts(snapshots):
    counts = Counter()
    for snapshot in snapshots:
        for row in snapshot["cgroups"]:
            counts[row["unit"]] += row["delta"][CALLS]
    return counts


def test_the_archive_is_on_and_for_members_of_the_group_alone(life):
    assert life.text("archive-modes").splitlines() == [
        "/var/lib/cgperf 750 cgperf cgperf",
        *(f"/var/lib/cgperf/archive.db{end} 640 cgperf cgperf" for end in ("", "-shm", "-wal"))]
    assert life["member-archive"]["instance"] == life["member"]["instance"]
    assert re.search(r"Permission denied.*group.*\n1$", life.text("outsider-archive"))


def test_removed_files_are_made_anew_in_the_sandbox(life):
    (warning,) = life["without-files-status"]["warnings"]
    assert "were removed" in warning
    assert life["files-made-anew"]["instance"] == life["without-files-status"]["instance"]


def test_a_removed_state_directory_stops_no_counting_and_a_restart_makes_it_anew(life):
    assert life["without-directory"]["instance"] == life["after-reload"]["instance"]
    assert re.search("cannot record.*restart.*not recorded",
                     life["without-directory-status"]["warnings"][0])
    assert life.text("directory-made-anew") == "750 cgperf cgperf"


def test_known_counts_outlast_a_reboot(life):
    assert known_counts([life["rebooted"]]) == AROUND_REBOOT
    before, after = life["known-before-reboot"], life["known-after-reboot"]
    assert before["instance"] != after["instance"]
    assert life["rebooted"]["interval_ns"] + life["rebooted"]["missing_ns"] == pytest.approx(
        (life["rebooted"]["time"] - life["began"]) * 1e9, abs=0.5e9)
    assert life["rebooted"]["missing_ns"] > 5e9


def test_a_host_that_is_cut_off_loses_at_most_a_minute(life, figure):
    last, status = life["last-before-cut"], life["after-cut-status"]
    kept = [line for line in life.lines("after-cut") if line["instance"] == last["instance"]]
    assert [line["seq"] for line in kept] == list(range(1, len(kept) + 1))
    lost_s = last["time"] + 1 - kept[-1]["time"]
    figure("lost", f"{lost_s:.0f} s")
    assert lost_s <= 60
    assert (status["warnings"], status["archive"]["damaged_blocks"]) == ([], 0)


@pytest.mark.parametrize("step", ["upgraded", "removed"])
def test_the_archive_outlasts_the_package(life, step):
    assert known_counts(life.lines(step)) == {"known.service": 12345, **AROUND_REBOOT}


def test_purge_leaves_nothing(life):
    assert (life.text("left-running"), life.text("left-behind")) == ("1", "")
