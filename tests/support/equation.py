# SPDX-License-Identifier: MIT
"""The promises that every snapshot makes, checked from its JSON alone."""

from collections import Counter
from typing import Any, Iterable, Optional

from .engines import TRAITS

Snapshot = dict[str, Any]
Row = dict[str, Any]


def rows_of(snapshot: Snapshot, cgroup: Any) -> list[Row]:
    """The rows of a path or a Cgroup: more than one if it was removed and made again."""
    return [row for row in snapshot["cgroups"] if row["cgroup"] == getattr(cgroup, "path", cgroup)]


def row_of(snapshot: Snapshot, cgroup: Any) -> Row:
    rows = rows_of(snapshot, cgroup)
    assert len(rows) == 1, f"{cgroup} has {len(rows)} rows in interval {snapshot['seq']}"
    return rows[0]


def paths(snapshot: Snapshot) -> list[str]:
    return [row["cgroup"] for row in snapshot["cgroups"]]


def _parent_indexes(rows: list[Row]) -> list[Optional[int]]:
    """Rows come depth first, so a row's parent is the latest one with the path above."""
    latest: dict[str, int] = {}
    parents: list[Optional[int]] = []
    for index, row in enumerate(rows):
        path = row["cgroup"]
        above = path.rpartition("/")[0] or "/"
        assert path == "/" or above in latest, f"{path} comes before its parent"
        assert path == "/" or not path.endswith("/"), f"a row below {above} has no name"
        parents.append(None if path == "/" else latest[above])
        latest[path] = index
    return parents


def _count(row: Optional[Row], field: str, key: str, raw: bool) -> int:
    if row is None:
        return 0
    if raw:
        value = row["self_raw" if field == "self" else "raw"][key]["count"]
    else:
        value = row[field][key]
    assert isinstance(value, int) and value >= 0, f"{field}.{key} is {value} in {row}"
    return value


def _check_event(snapshot: Snapshot, parents: list[Optional[int]], key: str, raw: bool,
                 exact: bool) -> None:
    rows = snapshot["cgroups"]
    where = f"{key} in interval {snapshot['seq']}"
    own = [_count(row, "self", key, raw) for row in rows]
    subtree = [_count(row, "delta", key, raw) for row in rows]
    below: Counter[Optional[int]] = Counter()
    for parent, count in zip(parents, subtree):
        below[parent] += count
    for index, row in enumerate(rows):
        assert subtree[index] == own[index] + below[index], (
            f"{where}: {row['cgroup']} has delta {subtree[index]}, "
            f"but self {own[index]} and children {below[index]}")

    system, idle, unattributed = (_count(snapshot[name], "delta", key, raw)
                                  for name in ("system", "idle", "unattributed"))
    assert not exact or system == idle + unattributed + sum(own), (
        f"{where}: system is {system}, but idle {idle} + unattributed {unattributed} + "
        f"cgroups {sum(own)} is {idle + unattributed + sum(own)}")


def check_equation(snapshot: Snapshot) -> None:
    """Takes a snapshot with all of its rows. A scaled event is checked if it has `raw=1`."""
    rows = snapshot["cgroups"]
    assert rows and rows[0]["cgroup"] == "/", "the first row is not the root"
    assert len({row["id"] for row in rows}) == len(rows), "an id has two rows"
    parents = _parent_indexes(rows)
    for key, event in snapshot["events"].items():
        raw = event["status"] == "scaled" and "raw" in snapshot["system"]
        if event.get("scope") != "system" and (raw or event["status"] == "exact"):
            _check_event(snapshot, parents, key, raw, exact=TRAITS[snapshot["engine"]].adds_up)


def _owners(snapshot: Snapshot) -> dict[str, Row]:
    named = {name: snapshot[name] for name in ("system", "idle", "unattributed") if snapshot[name]}
    return named | {row["id"]: row for row in snapshot["cgroups"]}


def check_step(before: Snapshot, after: Snapshot) -> None:
    """Between neighbouring intervals each total grows by its delta, and removal is told once."""
    assert after["seq"] == before["seq"] + 1, f"interval {after['seq']} follows {before['seq']}"
    earlier = _owners(before)
    for owner, row in _owners(after).items():
        where = f"{row.get('cgroup', owner)} in interval {after['seq']}"
        old = earlier.get(owner, {"total": {}})
        assert old.get("state") != "removed", f"{where} was reported as removed before"
        for key, total in row["total"].items():
            was = old["total"].get(key) if owner in earlier else 0
            delta = row["delta"][key]
            if was is None:
                continue
            # A delta that was not measured is not 0, so then the total only must not fall.
            assert (total or 0) >= was if delta is None else total == was + delta, (
                f"{where}: total {key} went from {was} to {total} with a delta of {delta}")


def check_intervals(snapshots: Iterable[Snapshot]) -> int:
    """Checks a run of intervals with none left out, and returns how many there were."""
    before = None
    count = 0
    for count, snapshot in enumerate(snapshots, 1):
        check_equation(snapshot)
        if before:
            check_step(before, snapshot)
        before = snapshot
    assert count > 0, "there was no interval to check"
    return count
