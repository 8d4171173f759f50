# SPDX-License-Identifier: MIT
"""Faults and long runs meet a daemon that has every feature on."""

import pytest

from support.daemon import TEST_EVENTS


@pytest.fixture
def everything(tree, archive, files):
    """The settings that add waits, names and the archive. Process history is on by default."""
    return {"cgroup_root": tree, "archive": archive, "user": "nobody", "names_root": files.root,
            "events": f"{TEST_EVENTS},cpu-wait,cpu-throttled,io-wait,long-waits"}


@pytest.fixture
def count_everything(count_tree, everything):
    return lambda **options: count_tree(**everything, **options)
