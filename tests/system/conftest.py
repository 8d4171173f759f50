# SPDX-License-Identifier: MIT
"""Fixtures for tests against the real kernel. They need root; CGPERF_BUILD names the build."""

import contextlib
import os
import signal

import pytest

pytest.register_assert_rewrite("support")

from support import host  # noqa: E402
from support.archives import scratch_archive  # noqa: E402
from support.cgroups import scratch_cgroup  # noqa: E402
from support.daemon import ENGINES, LARGE_RING, Daemon  # noqa: E402
from support.engines import TRAITS  # noqa: E402
from support.runtimes import RuntimeFiles  # noqa: E402


def pytest_configure():
    """A run that is ended unwinds as after Ctrl-C. Cgroups left behind would fail later runs."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)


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
def start_daemon(archive):
    """
    Takes the arguments of Daemon, and returns one that is healthy, unless `wait` is false. After
    the test it must stop cleanly, unless the test has called stop() or wait_for_exit().
    That is before `archive` is removed, which a running daemon would make again.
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


@pytest.fixture
def traits(engine):
    return TRAITS[engine]


@pytest.fixture
def tree(scratch):
    """The scratch cgroup, named as a daemon from `count_tree` names it."""
    return scratch.as_root()


@pytest.fixture
def ring_size():
    """For `count_tree`. The modules of the contract override it with None, which is the default."""
    return LARGE_RING


@pytest.fixture
def count_tree(tree, start_daemon, engine, ring_size):
    """Like `start_daemon`, on each engine in turn, with `tree` as all that it reports."""
    def start(**options):
        return start_daemon(**{"engine": engine, "cgroup_root": tree, "ring_size": ring_size,
                               **options})

    return start


@pytest.fixture
def archive():
    """An Archive that does not exist yet, where any user could reach it."""
    with scratch_archive() as made:
        yield made


@pytest.fixture
def record(tree, archive, start_daemon):
    """
    Like `start_daemon`, for one that records `tree` in `archive`. Its memory is short, so that
    answers come from the disk.
    """
    def start(**options):
        return start_daemon(**{"cgroup_root": tree, "archive": archive, "user": "nobody",
                               "history": "200ms", **options})

    return start


@pytest.fixture
def files(tmp_path):
    """RuntimeFiles that are empty so far."""
    (tmp_path / "root").mkdir()
    return RuntimeFiles(tmp_path / "root")
