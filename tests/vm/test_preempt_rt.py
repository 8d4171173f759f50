# SPDX-License-Identifier: MIT
"""PREEMPT_RT, where the cgroup tracepoints run with interrupts on."""

from boots import RT_KERNELS, scenario
from judge import total
from support.equation import check_equation


@scenario("x86", "hop", "bpf 20000", kernels=RT_KERNELS, label_words=1)
def test_flushes_that_interrupt_moves_lose_nothing(seen, figure):
    last, ticks = seen["last"], seen["status"]["ticks"]
    rounds = 2 * int(seen.arguments[1])
    figure("flushes:", f"{ticks['count']} at ticks and {ticks['flushes']} on request")
    assert "PREEMPT_RT" in seen.text("version")
    assert min(ticks["count"], ticks["flushes"]) > 100
    check_equation(last)
    assert seen["status"]["history"]["equation_failures"] == 0
    assert (total(last, "/a"), total(last, "/b")) == (3 * rounds, 5 * rounds)


@scenario("x86", "news", "20", kernels=RT_KERNELS, label_words=0)
def test_hooks_that_send_news_at_once_never_sleep(seen, figure):
    """The ring's lock is one that sleeps on 5.10. There a hook gives up rather than wait for it."""
    processes, bpf = seen["reply"]["processes"], seen["status"]["bpf"]
    named = sum(process["comm"] == "workload" for process in processes)
    figure("news:", f"{named} of {len(processes)} processes named; lost "
                    f"{bpf['lost_cgroup_news']} of cgroups and {bpf['lost_other_news']} others")
    assert named > max(100, 0.9 * len(processes))
    assert seen["status"]["history"]["equation_failures"] == 0
    check_equation(seen["last"])
