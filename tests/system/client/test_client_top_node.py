# SPDX-License-Identifier: MIT
"""cgperfctl top on a node of several hundred cgroups, of which it fetches a screenful."""

import contextlib
import json
import re
import tempfile

import pytest
from support.fake_servers import Relay
from support.host import usable_cpus
from support.node_scene import node
from support.terminal import Terminal
from support.waiting import wait_for
from support.workloads import Background, workload

HOG, VICTIM = "batch/transcode-2", "shop/checkout-1"
SMALL, LARGE = (80, 24), (160, 50)
SPARKS = re.compile("[▁-█]")


def own(snapshot, cgroup, key):
    return next(row["self"][key] for row in snapshot["cgroups"] if row["cgroup"] == cgroup.path)


@pytest.fixture(scope="module")
def scene():
    """`then` is an interval in which two pods fought for a CPU, and two others also ran."""
    with tempfile.TemporaryDirectory() as archive, node(interval="200ms", archive=archive) as made:
        daemon, cgroups, cpu = made.daemon, made.cgroups, usable_cpus()[0]
        ran = [cgroups[name] for name in (f"{HOG}/app", f"{VICTIM}/app", "redis.service",
                                          "session-1000")]

        def find_fight():
            with daemon.stream(active=1) as lines:
                return next(line for line in lines if {cgroup.path for cgroup in ran} <= {
                    row["cgroup"] for row in line["cgroups"]} and min(
                        own(line, cgroup, key) for cgroup in ran[:2]
                        for key in ("cpu_clock", "cpu_wait")) > line["interval_ns"] / 20)

        with Background("paced", ran[0], 10**6, 1, cpu=cpu), \
                Background("paced", ran[1], 10**6, 1, cpu=cpu), \
                Background("paced", ran[2], 100, 20000), Background("paced", ran[3], 100, 20000):
            time = find_fight()["time"]
        made.then = daemon.snapshot(at=time)
        yield made


def top_then(scene, *flags, **options):
    return Terminal("--socket", scene.daemon.socket, "top", "--at", scene.then["time"], *flags,
                    **options)


def body(terminal, pattern):
    """The lines from the one that says what is shown, without trends and runs of spaces."""
    lines = SPARKS.sub(" ", terminal.until(pattern).string).splitlines()[:-1]
    start = next(i for i, line in enumerate(lines) if re.match(r"\d+ (active )?(cg|g)roups", line))
    return [" ".join(line.split()) for line in lines[start:] if line.strip()]


@pytest.mark.parametrize("size", [SMALL, LARGE])
def test_the_first_screen_has_who_is_busy_and_who_waits_and_nobody_else(scene, size):
    with top_then(scene, size=size) as terminal:
        lines = body(terminal, r"^busy .*^held up .*▲.*by load$(?=.*redis).*session.*help")
        terminal.quit()
    rows = lines[next(i for i, line in enumerate(lines) if line.startswith("/")):]
    names = [line.lstrip("│├└─ ").split()[0] for line in rows]
    assert sorted(names) == sorted([
        "/", "kubepods.slice", "kubepods-burstable.slice", "kubepods-besteffort.slice", HOG, VICTIM,
        "system.slice", "redis.service", "user.slice", "user-1000.slice", "session-1000.scope"])
    assert lines[0].startswith(f"{len(scene.then['cgroups'])} cgroups")
    assert len(rows) + sum(map(int, re.findall(r" \+(\d+)", "".join(rows)))) == int(
        lines[0].split()[0])
    metrics = next(row["metrics"] for row in scene.then["cgroups"]
                   if row["cgroup"] == scene.cgroups[VICTIM].path)
    assert f"{VICTIM} +3 {metrics['cpus']:.2f} {metrics['waiting']:.2f} " in "\n".join(rows)
    uncounted = [key for key, event in scene.then["events"].items()
                 if event["status"] == "unsupported"]
    assert not [key for key in uncounted if key.upper() in " ".join(lines).split()]


def test_keys_fold_and_unfold(scene):
    with top_then(scene) as terminal:
        terminal.press("/", "checkout-1", "Enter", "j", "j", "j", "Escape")
        terminal.until(rf"folded.*{VICTIM} \+3 ")
        terminal.press("+")
        terminal.until(rf"{VICTIM}  [^\n]*\n[│ ]+├─app .*─POD \(sandbox\)")
        terminal.press("j", "-")
        terminal.until(rf"{VICTIM} \+3 ")
        terminal.press("Home", "Tab", "End")
        terminal.until(r"^/ \+334 [^\n]*\n\n")
        terminal.press("*", "End")
        terminal.until(r"^335 cgroups, tree.*^[│ ]+└─[^\n]*\n\? help")
        terminal.quit()


def test_a_key_groups_by_pod_namespace_unit_and_user(scene):
    shop = sum(row["self"]["cpu_clock"] for row in scene.then["cgroups"]
               if row.get("namespace") == "shop") / scene.then["interval_ns"]
    with top_then(scene) as terminal:
        for screen in (rf"^67 groups.*^NAMESPACE/POD .*^{VICTIM} ",
                       rf"^6 groups.*^NAMESPACE .*^shop [ ▁-█]+ {shop:.2f} ",
                       r"^64 groups.*^UNIT .*^redis.service ", r"^3 groups.*^UID .*^1000 .*^1001 ",
                       "^335 cgroups"):
            terminal.press("b")
            terminal.until(screen)
        terminal.press("B", "B", "B", "/", "shop", "Enter", "w")
        terminal.until(rf"cgroups of shop.*{VICTIM}/app.*^Whom shop waited for.*s  batch$"
                       r".*^Who waited[^\n]* for shop.*s  batch$")
        terminal.quit()


def test_why_says_whom_a_row_waited_for_and_who_waited_for_it(scene):
    with top_then(scene, size=LARGE) as terminal:
        terminal.press("/", "checkout-1", "Enter", "j", "j", "j", "w")
        terminal.until(rf"^{VICTIM} .*% behind {HOG}/app$"
                       rf".*^Who waited for {VICTIM}:$.*^ +\S+s  {HOG}/app$")
        terminal.press("Escape", "Home", "w")
        terminal.until(rf"worst-hit cgroups of the host.*HELD UP BY.*{VICTIM}/app")
        terminal.quit()


def test_waits_can_be_asked_for_by_holder_and_for_a_subtree_as_one(scene):
    when = {"at": scene.then["time"]}
    waits = scene.daemon.get("/v1/waits", **when)["waits"]
    pod = scene.cgroups[HOG].path
    behind = [wait for wait in waits if wait["behind"].startswith(pod)]
    assert behind == scene.daemon.get("/v1/waits", cgroup=pod, holders=1, **when)["waits"] != []
    joined = scene.daemon.get("/v1/waits", cgroup="/kubepods.slice", joined=1, **when)["waits"]
    inside = [wait for wait in waits if wait["cgroup"].startswith("/kubepods.slice")]
    assert {wait["cgroup"] for wait in joined} == {"/kubepods.slice"}
    assert [wait["ns"] for wait in joined if wait["behind"].startswith("/kubepods")] == [
        sum(wait["ns"] for wait in inside if wait["behind"].startswith("/kubepods"))]


def wait_for_same(terminal, other, pattern):
    with contextlib.suppress(TimeoutError):
        wait_for(lambda: body(terminal, pattern) == body(other, pattern))
    assert body(terminal, pattern) == body(other, pattern)


def test_a_screenful_shows_what_the_whole_snapshot_would(scene, tmp_path):
    """A recording has every row, and so has a reply of a daemon that cannot lay them out."""
    (tmp_path / "recording").write_text(json.dumps(scene.then) + "\n")
    wait_for(lambda: scene.daemon.status()["seq"] > scene.then["seq"] + 1)
    scene.daemon.ctl("export", "--at", scene.then["time"], "-o", tmp_path / "export")
    steps = [((), "by load$.*redis"), (("*", "End"), r"^335 cgroups, tree.*└─[^\n]*\n[^\n]+\n\Z"),
             (("t", "o", "Right", "Right", "Home", "Home"), "list, own counts, by waiting$"),
             (("r", "PgDn", "PgDn", "PgDn", "n"), r"rising$.*^(…|/)"),
             (("n", "/", "data/KAFKA envoy", "Enter"), "^3 cgroups[^\n]*envoy$")]
    at = "top", "--at", scene.then["time"]
    with Relay(scene.daemon) as relay, Relay(scene.daemon, first_release=True) as old, \
            Terminal("top", "--replay", tmp_path / "recording") as whole, \
            Terminal("--socket", relay.path, *at) as live, \
            Terminal("--socket", old.path, *at) as of_old, \
            Terminal("--archive", tmp_path / "export", "top") as archived:
        for keys, pattern in steps:
            for terminal in whole, live, of_old, archived:
                terminal.until("cgroups")
                terminal.press(*keys, "C-l")
            for terminal in live, of_old, archived:
                wait_for_same(terminal, whole, pattern)
        assert relay.longest_line < old.longest_line / 5


def test_the_timeline_zooms_out_to_sums_and_back(scene):
    start = (scene.then["time"] - scene.then["interval_ns"] / 2e9) // 10 * 10
    with top_then(scene, size=LARGE) as terminal:
        terminal.until(r"^busy +[▁-█]+ +[<>]?\d+%$.*^200ms .*▲")
        terminal.press("z")
        seq = int(terminal.until(r"#(\d+) .*^10s .*▲.*redis")[1])
        end = scene.daemon.history(seq - 1, depth=0)[0]["time"]
        sums = scene.daemon.snapshot(to=end, depth=0, **{"from": start})
        terminal.until(rf"#{seq} .*^/ [^\n]* {sums['cgroups'][0]['delta']['context_switches']} ")
        terminal.press("{")
        terminal.until("this is the oldest interval")
        terminal.press("Z")
        terminal.until(r"^200ms .*▲")
        terminal.quit()


def test_it_is_not_live_while_intervals_are_late_and_skips_those_that_piled_up(scene):
    with Relay(scene.daemon) as relay, Terminal("--socket", relay.path, "top") as terminal:
        terminal.until("LIVE")
        relay.flowing.clear()
        terminal.until(r"BEHIND \d+s$")
        seq = scene.daemon.status()["seq"]
        relay.flowing.set()
        assert int(terminal.until(r"#(\d+) [^\n]*LIVE")[1]) >= seq
        terminal.quit()


def test_it_reconnects_after_a_clean_end_and_goes_on_where_it_was(scene):
    def starts():
        return [int(re.search(r"since=(\d+)", target)[1]) for target in relay.targets
                if target.startswith("/v1/stream")]

    with Relay(scene.daemon) as relay, Terminal("--socket", relay.path, "top") as terminal:
        terminal.until("LIVE")
        terminal.press("Space")
        paused = int(terminal.until(r"#(\d+) [^\n]*PAUSED -[1-9]")[1])
        relay.ending.set()
        wait_for(lambda: len(starts()) > 1, "a second stream")
        seq = scene.daemon.status()["seq"]
        assert paused < starts()[1] <= seq
        wait_for(lambda: int(terminal.until(rf"#{paused} [^\n]*PAUSED -(\d+)")[1]) > seq - paused)
        terminal.press("Space")
        assert int(terminal.until(r"#(\d+) [^\n]*LIVE")[1]) > seq
        terminal.quit()


def test_a_key_calls_off_the_history_of_trends_and_they_come_later(scene):
    def count_asked():
        return sum("&id=" in target for target in relay.targets)

    with scene.daemon.stream(depth=0) as lines:
        at = next(line["time"] for line in lines if line["seq"] > 10 and line["interval_ns"] < 3e8)
    with Relay(scene.daemon, held="&id=") as relay:
        relay.flowing.clear()
        with Terminal("--socket", relay.path, "--timeout=1h", "top", "--at", at) as terminal:
            wait_for(count_asked, "a history")
            terminal.press("j")
            wait_for(lambda: count_asked() == 2, "another")
            terminal.until(r"^/ \+\d+ +[▁-█]{1,2} ")
            relay.flowing.set()
            terminal.until(r"^/ \+\d+ +[▁-█]{8} ")
            terminal.quit()


def test_the_highest_rows_make_a_tree_whatever_their_ranks(scene):
    reply = scene.daemon.snapshot(at=scene.then["time"], top=5, layout="tree", sort="cpu_clock")
    assert reply["cgroups"][0]["cgroup"] == "/"  # the first of those that did not run
    assert [bool(place.get("last")) for place in reply["layout"]["places"]] == [
        True, False, False, False, True]


def test_groups_say_that_they_lack_what_depth_left_out(scene):
    with top_then(scene, "--depth=1") as terminal:
        terminal.press("b")
        terminal.until(r"^1 groups, without what ran below --depth, by load$")
        terminal.quit()


def test_idle_has_its_cpus_as_in_a_table(scene):
    cpus = scene.then["unattributed"]["delta"]["cpu_clock"] / scene.then["interval_ns"]
    with top_then(scene, size=LARGE) as terminal:
        shown = terminal.until(r"^idle [ ▁-█]+ <?\d\.\d\d .*^unattributed [ ▁-█]+ <?(\d\.\d\d) ")
        assert float(shown[1]) == pytest.approx(cpus, abs=0.011)
        terminal.quit()


def test_keys_that_an_old_daemon_cannot_serve_say_so_and_change_nothing(scene):
    with Relay(scene.daemon, first_release=True) as old, \
            Terminal("--socket", old.path, "top", "--at", scene.then["time"]) as terminal:
        for key in "bwz":
            terminal.until(r"^\? help")
            terminal.press(key)
            terminal.until(r"^200ms .*^335 cgroups.*needs a newer cgperfd")
            terminal.press("Home")
        terminal.quit()


def test_it_quits_while_the_daemon_does_not_answer(scene):
    with Terminal("--socket", scene.daemon.socket, "--timeout=1h", "top") as terminal:
        terminal.until("LIVE")
        with scene.daemon.stopped():
            terminal.press("t")
            terminal.until("WAITING$")
            terminal.quit()


@pytest.mark.extended
def test_16000_cgroups_with_64_events_take_a_screenful(start_daemon, scratch):
    workload("populate", scratch, 16000, 0)
    events = ",".join(f"software/config=2,name=faults{i}/" for i in range(64))
    daemon = start_daemon(cgroup_root=scratch, engine="bpf", events=events, interval="1s")
    workload("touch", scratch / "group-12345", 100)
    with Relay(daemon) as relay, Terminal("--socket", relay.path, "top", "--flat") as terminal:
        terminal.until("LIVE.*^16001 cgroups")
        terminal.press("End")
        terminal.until(r"^/group-9999 ")
        terminal.press("/", "15999", "Enter")
        terminal.until(r"LIVE.*^1 cgroups.*^/group-15999 ")
        terminal.quit()
    assert relay.longest_line < 500_000
