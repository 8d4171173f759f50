# SPDX-License-Identifier: MIT
"""Reading counts out of what a scenario recorded."""

from support.equation import check_intervals, row_of, rows_of
from support.workloads import CALLS


def total(snapshot, cgroup, key=CALLS):
    return row_of(snapshot, cgroup)["total"][key]


def checked_history(seen):
    """Every interval of the daemon's life, each of which must balance and follow the last."""
    history = seen.lines("history")
    assert history[0]["seq"] == 1
    check_intervals(history)
    if history[0]["engine"] != "native":
        assert seen["status"]["history"]["equation_failures"] == 0
    return history


def busy_intervals(history, cgroup):
    """The intervals that lie wholly within the cgroup's one spell of work."""
    active = [snapshot for snapshot in history
              if any(row["delta"]["cpu_clock"] for row in rows_of(snapshot, cgroup))]
    assert len(active) >= 3, f"{cgroup} ran in only {len(active)} intervals"
    return active[1:-1]


def removed_totals(history, prefix):
    """The last count of calls of each removed cgroup whose path starts so."""
    return sorted((row["cgroup"], row["total"][CALLS]) for snapshot in history
                  for row in snapshot["cgroups"]
                  if row["state"] == "removed" and row["cgroup"].startswith(prefix))
