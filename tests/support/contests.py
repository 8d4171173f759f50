# SPDX-License-Identifier: MIT
"""
Contests for CPUs whose waits are known, and how to judge what cgperf says of each. The host and
the guests run the same ones. A team is NAME:JOB:COUNT:CPU:NICE, as `workload contend` takes it.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Callable, NamedTuple

from .equation import check_equation, row_of


@dataclass
class Outcome:
    teams: dict[str, dict[str, int]]
    snapshot: Any
    waits: list[dict[str, Any]]
    throttled_ns: int  # by cpu.stat, of the cgroup "limited"

    def own(self, team: str, key: str) -> int:
        return int(row_of(self.snapshot, f"/{team}")["self"][key])

    def blame(self, team: str) -> Counter[str]:
        return Counter({pair["behind"]: pair["ns"] for pair in self.waits
                        if pair["cgroup"] == f"/{team}"})

    def check_sums(self) -> None:
        check_equation(self.snapshot)
        sizes = [pair["ns"] for pair in self.waits]
        assert sizes == sorted(sizes, reverse=True)
        for team in self.teams:
            assert self.blame(team).total() == self.own(team, "cpu_wait")


def near(what: str, measured: float, truth: float, tolerance: float) -> None:
    print(f"{what}: {measured:.0f} against {truth:.0f}, {100 * (measured / truth - 1):+.3f}%")
    assert abs(measured - truth) <= tolerance * truth, f"{what}: {measured} against {truth}"


def agrees_with_schedstat(seen: Outcome) -> None:
    for team, truth in seen.teams.items():
        if truth["wait_ns"] > 0.1 * truth["run_ns"] and team != "real-time":
            near(f"{team} waited", seen.own(team, "cpu_wait") + seen.own(team, "cpu_throttled"),
                 truth["wait_ns"], 0.01)


def was_never_throttled(seen: Outcome) -> None:
    agrees_with_schedstat(seen)
    assert [seen.own(team, "cpu_throttled") for team in seen.teams] == [0] * len(seen.teams)


def judge_weights(seen: Outcome) -> None:
    was_never_throttled(seen)
    blame = seen.blame("victim")
    near("the heavy hog, by the light one's", blame["/heavy"], blame["/light"] * 1024 / 335, 0.05)
    assert blame["/elsewhere"] == 0
    assert seen.own("victim", "long_waits") > 0


def judge_ticker(seen: Outcome) -> None:
    blame = seen.blame("victim")
    ran_ns = seen.teams["ticker"]["run_ns"]
    print("the ticker is blamed", blame["/ticker"], "and ran", ran_ns)
    near("the hog", blame["/hog"], seen.teams["hog"]["run_ns"], 0.1)
    assert 0 < blame["/ticker"] < ran_ns + 0.03 * blame.total()


def judge_migrations(seen: Outcome) -> None:
    was_never_throttled(seen)
    blame = seen.blame("roamer")
    assert min(blame["/left"], blame["/right"]) > 0.1 * blame.total()


def judge_crowd(seen: Outcome) -> None:
    was_never_throttled(seen)
    held: Counter[str] = sum(map(seen.blame, seen.teams), Counter())
    print(*(f"{name}: {100 * held[name] / held.total():.2f}%" for name in ("unknown", "other")))
    ours = sum(held[f"/{team}"] for team in seen.teams)
    ran = sum(truth["busy_ns"] for truth in seen.teams.values())
    errors = [held[f"/{team}"] / ours * ran / truth["busy_ns"] - 1
              for team, truth in seen.teams.items()]
    print("shares are off by", *(f"{100 * error:+.1f}%" for error in errors))
    assert max(map(abs, errors)) < 0.1
    assert held["unknown"] < 0.05 * held.total()


def judge_rapid(seen: Outcome) -> None:
    """All are always ready, so each waits behind another for as long as that one runs."""
    was_never_throttled(seen)
    blame = seen.blame("victim") + seen.blame("crowd")
    for holder in ("brief", "long"):
        near(f"four tasks behind {holder}", blame[f"/{holder}"], 4 * seen.teams[holder]["busy_ns"],
             0.1)
    assert blame["/elsewhere"] == 0


def judge_real_time(seen: Outcome) -> None:
    was_never_throttled(seen)
    near("behind it", seen.blame("victim")["/real-time"], seen.teams["real-time"]["run_ns"], 0.05)


def judge_sleeper(seen: Outcome) -> None:
    truth = seen.teams["sleeper"]
    print("it waited", seen.own("sleeper", "cpu_wait"), truth)
    assert 0.5 * truth["late_ns"] < seen.own("sleeper", "cpu_wait") < 1.01 * truth["late_ns"]


def judge_limit(seen: Outcome) -> None:
    team = next(name for name in seen.teams if name.startswith("limited"))
    agrees_with_schedstat(seen)
    near("throttled", seen.own(team, "cpu_throttled"), seen.throttled_ns, 0.02)
    assert seen.own("hog", "cpu_throttled") == 0
    # The hog runs all through the throttles, and that time is not laid on it.
    assert seen.blame(team)["/hog"] < 2 * seen.teams[team]["run_ns"]


def judge_limited_threads(seen: Outcome) -> None:
    """Their waits span several throttles, and the neighbour runs all through those."""
    agrees_with_schedstat(seen)
    blame = seen.blame("limited")
    behind_own = 11 * seen.teams["limited"]["busy_ns"]
    # cpu.stat is no oracle here: it is not for each task, and they start and end one by one.
    print(dict(blame), "against at most", behind_own)
    assert 0.8 * behind_own < blame["/limited"] < 1.2 * behind_own


def judge_io(seen: Outcome) -> None:
    truth = seen.teams["reader"]
    blocked_ns, rest_ns = seen.own("reader", "io_wait"), truth["late_ns"] - truth["wait_ns"]
    print("blocked", blocked_ns, "against", rest_ns, "with", truth["stolen_ns"], "stolen")
    # What a hypervisor took from it is in neither its running nor its waiting.
    assert 0.95 * (rest_ns - truth["stolen_ns"]) < blocked_ns < 1.05 * rest_ns
    assert seen.own("sleeper", "io_wait") < 0.01 * seen.own("reader", "io_wait")


class Contest(NamedTuple):
    teams: str
    judge: Callable[[Outcome], None]
    seconds: int = 2
    limit_percent: int = 0  # of one CPU, on the cgroup "limited"
    guest_only: bool = False


CONTESTS = {
    "weights": Contest("victim:spin:1:1 heavy:spin:1:1 light:spin:1:1:5 elsewhere:spin:1:0",
                       judge_weights, seconds=3),
    "ticker": Contest("victim:spin:1:1 hog:spin:1:1 ticker:tick:1:1", judge_ticker),
    "migrating": Contest("roamer:spin:2:roam free:spin:3:any left:spin:1:0 right:spin:1:1",
                         judge_migrations),
    "crowd": Contest(" ".join(f"team-{index}:spin:10:1" for index in range(20)), judge_crowd,
                     seconds=12),
    "rapid": Contest("victim:yield1:1:1 brief:yield6:1:1 long:yield20:1:1 crowd:yield1:3:1 "
                     "elsewhere:spin:1:0", judge_rapid, seconds=3),
    "real-time": Contest("victim:spin:1:1 real-time:fifo:1:1", judge_real_time, guest_only=True),
    "sleeper": Contest("sleeper:nap:4:roam:10 left:spin:1:0 right:spin:1:1", judge_sleeper),
    "limit": Contest("limited:spin:1:1 hog:spin:1:1", judge_limit, 3, 10),
    "ancestor-limit": Contest("limited/inner:spin:1:1 hog:spin:1:1", judge_limit, 3, 10),
    "limited-threads": Contest("limited:spin:12:1 meek:spin:1:1:19", judge_limited_threads, 3, 20),
    "io": Contest("reader:read:1:1 sleeper:nap:1:0", judge_io),
}
