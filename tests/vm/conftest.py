# SPDX-License-Identifier: MIT
"""Boots the guests that the selected tests need, CGPERF_GUESTS at a time (by default, two)."""

import os
import threading
from collections import defaultdict
from concurrent.futures import Future

import pytest

pytest.register_assert_rewrite("support")

import boots  # noqa: E402
from support import tarball  # noqa: E402


def run_of(item):
    return item.callspec.params.get("seen") if hasattr(item, "callspec") else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in filter(run_of, items):
        item.extra_keyword_matches.add(f"{run_of(item).kernel}-{run_of(item).guest}")
        if boots.GUESTS[run_of(item).guest].machine == "arm64":
            item.add_marker("arm64")
    # Tests with a guest of their own come first, to run while the shared boots do.
    items.sort(key=lambda item: run_of(item) is not None)


@pytest.fixture(scope="session", autouse=True)
def shared_boots(request):
    """The future Records of every boot, by guest and kernel."""
    wanted = defaultdict(set)
    for run in filter(None, map(run_of, request.session.items)):
        wanted[run.guest, run.kernel].add(run)
    futures = {key: Future() for key in wanted}
    turns = threading.Semaphore(int(os.environ.get("CGPERF_GUESTS", 2)))

    def boot(key):
        with turns:
            try:
                futures[key].set_result(boots.boot(wanted[key]))
            except Exception as error:
                futures[key].set_exception(error)

    # Unlike an executor's, these threads do not hold up an interrupted run; their guests die too.
    for key in wanted:
        threading.Thread(target=boot, args=[key], daemon=True).start()
    return futures


@pytest.fixture
def seen(request, shared_boots):
    """The Records of a scenario that ran to its end, with no complaint from the kernel."""
    run = request.param
    records = shared_boots[run.guest, run.kernel].result()[run]
    for name in ("stderr", "log", "kernel", "guest"):
        if records.text(name):
            print(f"{name}:\n{records.text(name)}")
    if records.text("exit") != "0":
        pytest.fail(f"the scenario failed: {records.text('exit') or 'it never ended'}", False)
    assert "Call trace:" not in records.text("kernel").replace("Call Trace:", "Call trace:")
    return records


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The directory with the packages."""
    directory = tmp_path_factory.mktemp("packages")
    tarball.build_packages(tarball.unpack_release(directory))
    return directory


@pytest.fixture
def figure(request):
    """Publishes a measured figure, in the summary and in the JUnit report."""
    return lambda name, text: request.node.user_properties.append((name, text))


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for name, text in report.user_properties:
            terminalreporter.write_line(f"{report.head_line}: {name} {text}")
