# SPDX-License-Identifier: MIT
"""
Fixtures for tests against the real kernel. They need root. CGPERF_BUILD names the build directory,
and CGPERF_SOAK=1 adds the long forms.
"""

import contextlib
import os

import pytest

pytest.register_assert_rewrite("support")

from support import host  # noqa: E402
from support.cgroups import scratch_cgroup  # noqa: E402
from support.daemon import ENGINES, Daemon  # noqa: E402


def pytest_collection_modifyitems(config, items):
    if os.environ.get("CGPERF_SOAK") == "1":
        return
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("soak")])
    items[:] = [item for item in items if not item.get_closest_marker("soak")]


@pytest.fixture(scope="session", autouse=True)
def private_mounts():
    if os.geteuid() != 0:
        pytest.exit("the system tests need root", 1)
    if not host.WORKLOAD.exists():
        pytest.exit(f"{host.WORKLOAD} is missing: run make, or set CGPERF_BUILD", 1)
    host.enter_private_mounts()


@pytest.fixture
def scratch():
    """An empty Cgroup. It is removed afterwards, with whatever runs in it or lies below it."""
    with scratch_cgroup() as cgroup:
        yield cgroup


@pytest.fixture(params=ENGINES)
def engine(request):
    """Runs the test once for each engine."""
    return request.param


@pytest.fixture
def start_daemon():
    """
    Takes the arguments of Daemon, and returns one that is healthy, unless `wait` is false. After
    the test it must stop cleanly, unless the test has called stop() or wait_for_exit().
    """
    with contextlib.ExitStack() as daemons:
        def start(*flags, wait=True, **options):
            daemon = daemons.enter_context(Daemon(*flags, **options))
            daemons.callback(lambda: print(daemon.log()))
            return daemon.wait_until_healthy() if wait else daemon

        yield start


@pytest.fixture
def daemon(start_daemon):
    """A daemon that counts TEST_EVENTS in the whole tree, with an interval of 50 ms."""
    return start_daemon()
