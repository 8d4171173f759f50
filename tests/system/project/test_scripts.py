# SPDX-License-Identifier: MIT
"""The scripts: the demo, the tests' own, perf's tables, the image, and the package's purge."""

import os
import re
import signal
import subprocess
import sys
import tarfile

import pytest

from support.host import SOURCE, cgroup_mount, files_in
from support.waiting import wait_for

SCRIPTS = SOURCE / "scripts"


@pytest.fixture
def demo(tmp_path_factory):
    """The demo, once its workload starts, and the cgroup that it named. Checks that it tidied."""
    temporary = tmp_path_factory.mktemp("demo")
    with subprocess.Popen([SCRIPTS / "demo"], stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "TMPDIR": str(temporary)},
                          # A shell's background jobs inherit SIGINT as ignored.
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                          start_new_session=True) as process:
        name = next(found[0] for line in process.stdout
                    if (found := re.search(r"cgperf-demo\.\w+", line)))
        yield process, cgroup_mount() / name
    assert not (cgroup_mount() / name).exists()
    assert not list(temporary.iterdir())
    alive = ["pgrep", "--session", str(process.pid), "--runstates", "D,R,S,T"]
    assert subprocess.run(alive).returncode == 1


@pytest.mark.install
@pytest.mark.whole_machine
def test_the_demo_shows_its_workload(demo):
    process, _ = demo
    output = process.stdout.read()
    assert process.wait() == 0
    tables = [line for line in output.splitlines() if not line.startswith(("==>", "$"))]
    for name in ("hash", "fork", "pipe", "short-lived"):
        assert any(name in line for line in tables), output
    assert re.search(r"/victim was held up by /cgperf-demo\.\w+/hog\b", output), output


@pytest.mark.install
@pytest.mark.parametrize("number, send", [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
def test_an_interrupted_demo_cleans_up(demo, number, send):
    process, cgroup = demo
    wait_for((cgroup / "pipe").exists, "the workload")
    send(process.pid, number)
    assert process.wait() == 128 + number


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_a_test_run_that_is_ended_leaves_no_cgroup(tmp_path, ending):
    (tmp_path / "test_ended.py").write_text(f"""
import os, pathlib, signal, time
def test_ended(scratch):
    pathlib.Path("made").write_text(str(scratch))
    os.kill(os.getpid(), signal.{ending})
    time.sleep(60)
""")
    done = subprocess.run([sys.executable, "-B", "-m", "pytest", "-p", "conftest"], cwd=tmp_path,
                          env={**os.environ, "PYTHONPATH": f"{SOURCE}/tests:{SOURCE}/tests/system"},
                          preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    assert done.returncode == pytest.ExitCode.INTERRUPTED
    assert not os.path.exists((tmp_path / "made").read_text())


def junit(*bodies):
    cases = "".join(f'<testcase classname="c" name="t">{body}</testcase>' for body in bodies)
    return f"<testsuites><testsuite>{cases}</testsuite></testsuites>"


@pytest.mark.parametrize("reports, last_line, status", [
    ({"a.xml": junit("", '<skipped message="no hardware PMU"/>'), "b.trs": ":test-result: PASS",
      "b.log": "100%: Checks: 7, Failures: 0, Errors: 0\n"}, "8 passed, 0 failed, 1 skipped", 0),
    ({"a.xml": junit("", '<skipped message="no tmux"/>')}, "1 passed, 1 failed, 0 skipped", 1),
    ({"a.xml": junit("", "<failure/>", "<error/>")}, "1 passed, 2 failed, 0 skipped", 1),
    ({"b.trs": ":test-result: FAIL", "b.log": "57%: Checks: 7, Failures: 2, Errors: 1\n"},
     "4 passed, 3 failed, 0 skipped", 1),
    ({"b.trs": ":test-result: FAIL", "b.log": "100%: Checks: 7, Failures: 0, Errors: 0\n"},
     "7 passed, 1 failed, 0 skipped", 1),
    ({"b.trs": ":test-result: SKIP"}, "0 passed, 1 failed, 0 skipped", 1),
    ({}, "0 passed, 0 failed, 0 skipped", 1),
])
def test_the_summary_adds_up_reports(tmp_path, reports, last_line, status):
    for name, text in reports.items():
        (tmp_path / name).write_text(text)
    done = subprocess.run([SCRIPTS / "summarize", "--allow-skip", "no hardware PMU", tmp_path],
                          capture_output=True, text=True)
    assert (done.stdout.splitlines()[-1], done.returncode) == (last_line, status)


@pytest.mark.parametrize("arguments", [["--sok"], ["--fuzz", "soon"], ["--vm", "--soak"]])
def test_a_wrong_argument_to_the_test_script_is_named(arguments):
    done = subprocess.run([SCRIPTS / "test", *arguments], capture_output=True, text=True)
    assert done.returncode == 2 and f"'{arguments[-1]}'" in done.stderr


def get_event_tables(tmp_path, directory, *members):
    with tarfile.open(tmp_path / "linux.tar", "w") as tarball:
        for member in members:
            tarball.addfile(tarfile.TarInfo(f"linux-9/{member}"))
    return subprocess.run([SCRIPTS / "get-event-tables", directory, tmp_path / "linux.tar"],
                          capture_output=True, text=True)


def test_perfs_tables_come_with_their_licence_and_replace_nothing(tmp_path):
    tables = ["x86/mapfile.csv", "arm64/maker/core/a.json"]
    kernel = ["COPYING", "LICENSES/preferred/GPL-2.0", "Makefile",
              *(f"tools/perf/pmu-events/arch/{name}" for name in [*tables, "s390/mapfile.csv"])]
    directory = tmp_path / "share/events"

    assert "not a kernel's source" in get_event_tables(tmp_path, directory, *kernel[1:]).stderr
    assert not list(directory.parent.iterdir())
    assert get_event_tables(tmp_path, directory, *kernel).returncode == 0
    assert "is not empty" in get_event_tables(tmp_path, directory, *kernel).stderr
    assert get_event_tables(tmp_path, "", *kernel).returncode == 2
    assert files_in(directory.parent) == {f"events/{name}" for name in
                                          [*tables, "COPYING", "GPL-2.0", "README"]}


@pytest.mark.parametrize("architectures, words", [
    (["native", "native"], "are both cgperf"), (["s390x"], "another architecture")])
def test_no_image_is_made_of_packages_that_do_not_fit(tmp_path, architectures, words):
    native = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    (tmp_path / "root/DEBIAN").mkdir(parents=True)
    for version, architecture in enumerate(architectures):
        (tmp_path / "root/DEBIAN/control").write_text(
            f"Package: cgperf\nVersion: {version}\nMaintainer: none\nDescription: none\n"
            f"Architecture: {architecture.replace('native', native)}\n")
        subprocess.run(["dpkg-deb", "--build", "root", "."], cwd=tmp_path, check=True)
    done = subprocess.run([SCRIPTS / "build-image", "image.tar", *tmp_path.glob("*.deb")],
                          cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and words in done.stderr
    assert not (tmp_path / "image.tar").exists()


def test_a_purge_empties_an_archive_that_has_its_own_volume(tmp_path):
    archive = tmp_path / "var/lib/cgperf"
    archive.mkdir(parents=True)
    done = subprocess.run(
        ["unshare", "--mount", "sh", "-ec",
         'mount -t tmpfs none "$0"; touch "$0/archive.db"; sh "$1" purge; ls -A "$0"', archive,
         SOURCE / "debian/cgperf.postrm"],
        env={**os.environ, "DPKG_ROOT": str(tmp_path)}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
