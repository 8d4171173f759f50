# SPDX-License-Identifier: MIT
"""Names, labels, groups, ranks and diff in cgperfctl."""

import csv
import re
import shlex

import pytest
from support.client_scene import (AFTER, API, BEFORE, CALLS_OF_A_LIFE, CHECKOUT, FLAKY, LIVES, NEST,
                                  NEW, OLD, WEB, answer, sheet, span, staged, table,
                                  table_on_terminal)
from support.daemon import ctl
from support.fake_servers import Relay, document, http, scripted_server
from support.host import CGPERFCTL, SOURCE, usable_cpus
from support.terminal import Terminal, complete
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, workload

FLAKY_CALLS = LIVES * CALLS_OF_A_LIFE
BY_CALLS = "--by", CALLS, "-e", CALLS


@pytest.fixture(scope="module")
def scene():
    with staged() as made:
        yield made


def ranked(scene, *flags):
    """The name and the calls of each row."""
    rows = table_on_terminal(scene.daemon, "snapshot", *scene.after, *BY_CALLS, *flags)[1:]
    return [(" ".join(words[:-2]), int(words[-1])) for words in rows]


def versus(span_flags):
    return [str(word).replace("--", "--vs-") for word in span_flags]


def test_a_tree_and_its_csv_use_the_names(scene):
    text = scene.daemon.ctl("snapshot", *scene.after, env={"LC_ALL": "C"}).stdout
    for name in ("shop/checkout", "shop/checkout/api", "shop/checkout/POD (sandbox)", "web"):
        assert f"-{name}  " in text
    names = {row["cgroup"]: row["name"] for row in sheet(scene.daemon, "snapshot")}
    assert [names[path] for path in (CHECKOUT, API, WEB, f"{NEST}/worker")] == [
        "shop/checkout", "shop/checkout/api", "web", "nest.service"]


def test_a_script_reads_paths_and_only_then_the_names_that_they_lack(scene):
    def piped(*flags):
        return [(words[0], *words[3:])
                for words in table(scene.daemon, "snapshot", *scene.after, "-e", CALLS, *flags)]

    assert piped("--top", 1, "--by", CALLS) == [("CGROUP", "NAME"), (API, "shop/checkout/api")]
    assert piped("--top", 1, "--by", CALLS, "--cgroup", NEST) == [("CGROUP",), (f"{NEST}/worker",)]
    assert piped("--cgroup", WEB) == [("CGROUP", "NAME"), (WEB, "web")]
    assert piped("--cgroup", WEB, "--flat") == [("CGROUP",), (WEB,)]
    assert piped("--cgroup", NEST) == [("CGROUP",), (NEST,), ("└─worker",)]


def test_a_daemon_of_the_first_release_still_ranks(scene):
    ranking = "--top", 1, *BY_CALLS, "--csv"
    with Relay(scene.daemon, first_release=True) as old:
        def rows(*arguments):
            lines = ctl("--socket", old.path, *arguments, *ranking).stdout.splitlines()
            return [row for row in csv.DictReader(lines) if row["id"]]

        assert [(row["cgroup"], int(row[CALLS])) for row in rows("snapshot", *scene.after)] == [
            (API, AFTER[API])]
        for command in "watch", "history":
            assert len(rows(command, "--since", 1, "-n2")) == 2


def test_a_child_does_not_go_by_the_name_of_its_parent(scene):
    spans = *scene.after, *versus(scene.before)
    for rows in (sheet(scene.daemon, "ps", *scene.after), sheet(scene.daemon, "diff", *spans),
                 answer(scene.daemon, "diff", *spans)["changes"]):
        names = {row["cgroup"]: row["name"] for row in rows}
        assert (names[NEST], names[f"{NEST}/worker"]) == ("nest.service", "nest.service/worker")


def test_every_name_of_a_list_is_taken_back(scene):
    ranking = "snapshot", *scene.after, "--top", 99
    names = [words[0] for words in table_on_terminal(scene.daemon, *ranking)[1:]]
    paths = [row["cgroup"] for row in sheet(scene.daemon, *ranking)]
    assert {"shop/checkout/api", "nest.service/worker", "flaky.service"} < set(names)
    for name, path in zip(names, paths[3:], strict=True):
        rows = answer(scene.daemon, "snapshot", *scene.after, "--cgroup", name)["cgroups"]
        assert rows[0]["cgroup"] == path


def test_a_tree_and_top_tell_namesakes_apart(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, events="cpu-clock",
                          config="[labels]\ntwins = docker-*.scope container_name=web\n")
    for digit in "12":
        tree.make(f"docker-{digit * 64}.scope/init")
    daemon.settle()
    assert [words[0].lstrip("├└─") for words in table(daemon, "snapshot") if "web" in words[0]] == [
        f"web:{'1' * 12}", f"web:{'2' * 12}"]
    with Terminal("--socket", daemon.socket, "top", "--flat") as terminal:
        terminal.until(r"^web:1{12} .*^web:1{12}/init .*^web:2{12} ")
        terminal.quit()


def test_a_name_is_looked_up_in_the_time_that_is_asked_about(scene):
    daemon, old = scene.daemon, ("--cgroup", "old.service")
    assert "no cgroup is called" in daemon.ctl("snapshot", *old, check=False).stderr
    for command in ["history"], ["snapshot", *scene.before]:
        rows = sheet(daemon, *command, *old)
        assert sum(int(row[CALLS]) for row in rows if row["cgroup"] == OLD) == BEFORE[OLD]


def test_a_refusal_quotes_what_was_typed(scene):
    for flag, value in ("--depth", "a:b c"), ("--label", "no/such=a*"):
        said = scene.daemon.ctl("snapshot", flag, value, check=False).stderr
        assert value.split("=")[0] in said and "%" not in said


def test_the_busiest_pod_is_first_with_the_count_that_ranked_it(scene):
    pods = ranked(scene, "--cgroup", "/kubepods.slice/**/*-pod*.slice", "--depth", 0, "--top", 3)
    assert pods[0] == ("shop/checkout", 9005) and [calls for _, calls in pods[1:]] == [0, 0]


def test_a_table_ranks_the_path_and_not_each_life(scene):
    assert ranked(scene, "--top", 3) == [
        ("shop/checkout/api", AFTER[API]), ("flaky.service (removed)", FLAKY_CALLS),
        ("new.service", AFTER[NEW])]
    assert ranked(scene, "--cgroup", "/system.slice", "--depth", 1, "--top", 3) == [
        ("flaky.service (removed)", FLAKY_CALLS), ("new.service", AFTER[NEW]),
        ("nest.service (subtree)", 630)]


def test_a_metric_ranks_and_is_that_of_the_counts_beside_it(scene):
    rows = sheet(scene.daemon, "snapshot", *scene.after, "--top", 99, "--by", "cpus")[3:]
    cpus = [float(row["cpus"]) for row in rows]
    assert cpus == sorted(cpus, reverse=True) and {FLAKY, NEST} < {row["cgroup"] for row in rows}
    assert cpus == pytest.approx([int(row["cpu_clock"]) / int(row["interval_ns"]) for row in rows])


def test_a_ranking_split_by_cpu_has_the_same_own_counts(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, interval="1h", events=CALLS_EVENT, wait=False)
    wait_for(lambda: daemon.ctl("status", check=False).returncode == 0, "the daemon to listen")
    first, last = usable_cpus()[0], usable_cpus()[-1]
    for name, calls, cpu in ("a", 300, first), ("a/b", 200, first), ("a/b", 50, last):
        workload("calls", tree.make(name), calls, cpu=cpu)
    whole, split = (sheet(daemon, "snapshot", "--now", "--top", 2, *flags)
                    for flags in ([], ["--per-cpu"]))
    assert [(row["cgroup"], row[CALLS]) for row in whole[3:]] == [("/a", "300"), ("/a/b", "250")]
    assert [(row["cpu"], row[CALLS]) for row in split if row["cgroup"] == "/a"] == [
        ("all", "300"), (str(first), "300")]
    own = sheet(daemon, "snapshot", "--now", "--self", "--per-cpu", "--cgroup", "/a", "--depth", 0)
    assert sum(int(row[CALLS]) for row in own if row["id"] and row["cpu"] != "all") == 300
    with Relay(daemon, first_release=True) as old:
        subtrees = ctl("--socket", old.path, "snapshot", "--now", "--top", 1, "--per-cpu", "--csv")
    assert re.search(r",/a,.*,all,550,$", subtrees.stdout, re.M), "as that release showed it"


def test_the_examples_about_services_find_template_units(scene):
    manual = (SOURCE / "docs/man/cgperfctl.1").read_text().replace("\\(aq", "'").replace("\\-", "-")
    for text in ctl("--help").stdout, (SOURCE / "docs/client.md").read_text(), manual:
        examples = re.findall(r"cgperfctl (snapshot (?!--at)[^`\n]*\.(?:slice|service)[^`\n]*)",
                              text)
        assert examples
        for example in examples:
            assert "getty@tty1" in scene.daemon.ctl(*shlex.split(example)).stdout, example


def test_groups_are_the_same_in_every_form(scene):
    flags = *scene.after, "--group-by", "namespace,pod", "--top", 2, *BY_CALLS
    others = sum(AFTER.values()) + FLAKY_CALLS - 9005
    heading, *rows = table(scene.daemon, "snapshot", *flags)
    assert heading[:2] == ["NAMESPACE", "POD"]
    assert [(*words[:2], int(words[-1])) for words in rows] == [
        ("shop", "checkout", 9005), ("(none)", "(none)", others)]
    assert [(row["namespace"], row["pod"], int(row[CALLS]))
            for row in sheet(scene.daemon, "snapshot", *flags)] == [
        ("shop", "checkout", 9005), ("", "", others)]
    assert answer(scene.daemon, "snapshot", *flags)["groups"][1]["delta"] == {CALLS: others}


def test_groups_that_depth_may_cut_short_come_with_a_warning(scene):
    flags = "snapshot", "--cgroup", "shop/checkout", "--group-by", "pod"
    assert scene.daemon.ctl(*flags).stderr == ""
    assert "below --depth is in no group" in scene.daemon.ctl(*flags, "--depth", 0).stderr


def test_history_watch_and_top_take_labels_and_groups(scene):
    flags = "--label", "namespace=sh*", "--label", "container_name=a?i", "--group-by", "pod"
    rows = sheet(scene.daemon, "history", *flags)
    assert sum(int(row[CALLS]) for row in rows) == BEFORE[API] + AFTER[API]
    assert [row["pod"] for row in sheet(scene.daemon, "watch", "-n2", *flags)] == ["checkout"] * 2
    with Terminal("--socket", scene.daemon.socket, "top", "--group-by=namespace,pod") as terminal:
        terminal.until(r"^5 groups.*^NAMESPACE/POD .*^shop/checkout +▁▁")
        terminal.quit()


def test_cgroups_that_lack_a_label_do_not_wait_behind_themselves():
    waits = [{"labels": {"pod": pod}, "behind_labels": {"pod": pod}, "ns": 1}
             for pod in ("checkout", None)]
    with scripted_server(http(document(group_by=["pod"], waits=waits))) as (path, _):
        lines = ctl("--socket", path, "waits", "--group-by", "pod").stdout.splitlines()[2:]
    assert [line.split()[2:] for line in lines] == [["checkout", "itself"], ["(none)", "(none)"]]


def test_completion_offers_names_and_labels(scene):
    asking = CGPERFCTL, "--socket", scene.daemon.socket
    assert complete(*asking, "why", "shop/checkout/") == "shop/checkout/POD shop/checkout/api"
    assert complete(*asking, "diff", "--group-by", "pod,names") == "pod,namespace"
    assert complete(*asking, "top", "--label", "namespace", "=", "s") == "shop"
    assert complete(*asking, "top", "--label", "names") == "namespace="


def test_diff_gives_rates_with_the_largest_change_first(scene):
    diff = answer(scene.daemon, "diff", *scene.after, *versus(scene.before), "--by", CALLS)
    before_s, after_s = (diff[side]["interval_ns"] / 1e9 for side in ("before", "after"))
    after = {**AFTER, FLAKY: FLAKY_CALLS}
    expected = {path: after.get(path, 0) / after_s - BEFORE.get(path, 0) / before_s
                for path in {*BEFORE, *after}}
    changes = {change["cgroup"]: change for change in diff["changes"]}
    assert [changes[path]["change"][CALLS] for path in expected] == pytest.approx(
        list(expected.values()))
    assert list(changes)[:len(expected)] == sorted(expected, key=lambda path: -abs(expected[path]))
    assert [changes[path]["state"] for path in (API, OLD, NEW)] == [None, "gone", "new"]
    assert changes[OLD]["after"][CALLS] is None and changes[NEW]["before"][CALLS] is None


def test_diff_takes_names_of_either_span_and_groups(scene):
    flags = "diff", *scene.after, *versus(scene.before), "-e", CALLS
    (gone,) = table(scene.daemon, *flags, "--cgroup", "old.service")[3:]
    assert (gone[1], gone[2], *gone[3:]) == ("-", f"-{gone[0]}", "gone", "old.service")
    both = table(scene.daemon, *flags, "--cgroup", "old.service", "--cgroup", NEW)[3:]
    assert sorted(words[3:] for words in both) == [["gone", "old.service"], ["new", "new.service"]]
    assert "no cgroup /typo" in scene.daemon.ctl(*flags, "--cgroup", "/typo", check=False).stderr
    (pod,) = (row for row in sheet(scene.daemon, *flags, "--label", "pod=*", "--group-by", "pod")
              if row["key"] == CALLS)
    assert pod["pod"] == "checkout"
    assert float(pod["after"]) * int(pod["interval_ns"]) / 1e9 == pytest.approx(9005)


def test_diff_with_no_flags_halves_what_is_kept(scene):
    diff = answer(scene.daemon, "diff")
    before, after = diff["before"], diff["after"]
    assert before["first_seq"] <= 3 and before["seq"] + 1 == after["first_seq"]
    assert before["interval_ns"] == pytest.approx(after["interval_ns"], rel=0.25)
    done = scene.daemon.ctl("diff", "--window", "1h", check=False)
    assert done.returncode == 1 and "nothing is kept from before" in done.stderr


def test_diff_takes_nothing_that_was_not_measured_for_0(start_daemon, tree):
    daemon = start_daemon(cgroup_root=tree, events=None, config="events = cpu-clock\n")
    with span(daemon) as before:
        workload("calls", tree.make("old"), 10)
    assert daemon.reload(f"events = cpu-clock,{CALLS_EVENT}\n")
    with span(daemon) as after:
        workload("calls", tree.make("old"), 20)
        workload("calls", tree.make("new"), 10)
    flags = "diff", *after, *versus(before), "--by", CALLS
    assert [(change["cgroup"], change["before"][CALLS], change["change"][CALLS])
            for change in answer(daemon, *flags)["changes"]] == [
        ("/old", None, None), ("/new", None, None)]
    assert re.search(r"^ +- +\S+ +- +/old$.*is uncounted", daemon.ctl(*flags).stdout, re.M | re.S)
    with span(daemon) as later:
        daemon.settle()
        assert daemon.reload("events = page-faults\n")
    assert answer(daemon, "diff", *later, *versus(after))["estimated"] == []
