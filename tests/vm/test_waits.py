# SPDX-License-Identifier: MIT
"""Waits and blame on other kernels, each of which keeps the time of throttling in its own way."""

from boots import scenario
from support.contests import CONTESTS, Outcome


@scenario("x86", "contest", *(f"{name} {it.seconds} {it.limit_percent} {it.teams}"
                              for name, it in CONTESTS.items()), label_words=1)
def test_a_contest_comes_out_as_the_scheduler_has_it(seen):
    contest = CONTESTS[seen.arguments[0]]
    outcome = Outcome(seen["teams"], seen["snapshot"], seen["waits"]["waits"],
                      1000 * seen["throttled_us"] if contest.limit_percent else 0)
    outcome.check_sums()
    contest.judge(outcome)
