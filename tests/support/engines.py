# SPDX-License-Identifier: MIT
"""What each engine gives up. The contract tests hold every engine to all the rest."""

from typing import NamedTuple


class Traits(NamedTuple):
    tells_idle: bool        # otherwise `idle` is null, and idle time is the root's
    cuts_at_moves: bool     # otherwise the slice in which a task moved goes to one side
    names_short_lives: bool  # otherwise they are counted in an ancestor only
    few_descriptors: bool   # otherwise each cgroup takes some, and those past the limit are folded
    causes_no_skew: bool    # otherwise it reports the skew that it causes
    adds_up: bool           # otherwise the parts are only near the whole


TRAITS = {
    #                idle   moves  short  fds    skew   equation
    "bpf":    Traits(True,  True,  True,  True,  True,  True),
    "ring":   Traits(False, False, True,  True,  True,  True),
    "native": Traits(False, True,  False, False, False, False),
}


def beside(cpu: int) -> list[object]:
    """
    A wrapper that keeps a native daemon on its workload's CPU. From another, opening a counter can
    interrupt the kernel as it hands one occurrence to several counters: see docs/engines.md.
    """
    return ["taskset", "--cpu-list", cpu]
