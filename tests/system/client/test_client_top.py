# SPDX-License-Identifier: MIT
"""cgperfctl top, driven in tmux."""

import datetime
import json
import re
import tempfile

import pytest
from support.client_scene import OLD, restarted
from support.daemon import ctl
from support.fake_servers import document
from support.host import SOURCE
from support.terminal import Terminal
from support.waiting import wait_for
from support.workloads import CALLS, CALLS_EVENT, Background, workload

COLOR = re.compile(r"\x1b\[(\d+;)*3[0-8]")


@pytest.fixture
def daemon(start_daemon, scratch):
    return start_daemon(cgroup_root=scratch, engine="bpf", interval="100ms",
                        events=f"{CALLS_EVENT},page-faults")


def top(daemon, *flags, **environment):
    return Terminal("--socket", daemon.socket, "top", *flags, **environment)


def row(path, own, subtree=None, **labels):
    return {"cgroup": path, "id": str(abs(hash(path))), "self": own, "delta": subtree or own,
            **labels}


@pytest.fixture
def still(tmp_path):
    """A recording of one interval, in which each order of the rows is different."""
    events = {"n": {"name": "n", "status": "exact"}, "m": {"name": "m", "status": "scaled"},
              "u": {"name": "u", "status": "unsupported"}}
    (tmp_path / "still").write_bytes(document(events=events, cgroups=[
        row("/", {"n": 0, "m": 0}, {"n": 60, "m": 6}),
        row("/alpha", {"n": 10, "m": 3}),
        row("/beta", {"n": 20, "m": 1}, {"n": 50, "m": 3}),
        row("/beta/scope-1", {"n": 30, "m": 2}, container_name="shop", team="blue"),
        row("/日本語\x1b]2;title\x07" + "長" * 40, {"n": 0, "m": 0})]))
    return tmp_path / "still"


def test_keys_sort_flatten_and_search(still):
    with Terminal("top", "--replay", still) as terminal:
        terminal.until(r"├─beta +\S +50 +~3\n│ └─shop +\S +30 .*├─alpha")
        terminal.press(">")
        terminal.until(r"by m$.*├─alpha.*├─beta")
        terminal.press("Left", "t", "o")
        terminal.until(r"list, own counts, by n$.*^shop .*^/beta +\S +20 .*^/alpha")
        terminal.press("r", "n")
        terminal.until(r"^/alpha .*^/beta .*^/beta/scope-1")
        terminal.press("a")
        terminal.until(r"^3 active cgroups")
        terminal.press("/", "BLUEq", "BSpace", "Enter")
        terminal.until(r"^1 active .*matching BLUE$.*^idle[^\n]*\n/beta/scope-1[^\n]*\n\n")
        terminal.press("Enter")
        terminal.until("a recording has no processes")
        terminal.press("?")
        terminal.until("reverse the order")
        terminal.press("x")
        terminal.quit()


def test_it_fits_80x24_and_any_other_size(still):
    with Terminal("top", "--replay", still) as terminal:
        terminal.until(r"└─日本語%1B]2;title%07長+…")
        assert "title" not in terminal.tmux("display-message", "-p", "#{pane_title}")
        for width, height in (1, 1), (12, 4), (45, 9):
            terminal.tmux("resize-window", "-x", str(width), "-y", str(height))
            terminal.press("End", "PgUp")
        terminal.press("*", "Left", "End")
        terminal.until(r"by m$.*└─日本語[^\n]* ~0$")
        terminal.tmux("resize-window", "-x", "160", "-y", "40")
        terminal.until(r"長{40} ")
        terminal.quit()


def test_waits_are_in_view_at_80_columns_beside_a_pmus_metrics(tmp_path):
    events = {key: {"name": key, "unit": "ns", "status": "exact"}
              for key in ("cycles", "cpu_clock", "cpu_wait", "cpu_throttled", "io_wait")}
    metrics = "cpus waiting throttled blocked ipc ghz cache_mpki branch_mpki".split()
    (tmp_path / "pmu").write_bytes(document(events=events, metric_names=metrics))
    with Terminal("top", "--replay", tmp_path / "pmu") as terminal:
        terminal.until(r"by load$.*CPUS +WAITING +THROTTLED +BLOCKED>")
        terminal.press("o")
        terminal.until(r"own counts, by load$.*CPUS +WAITING +THROTTLED +BLOCKED>")
        terminal.press("Left")
        terminal.until(r"by io_wait$.*<.*THROTTLED +WAIT$")
        terminal.quit()


def test_no_color_and_a_plain_locale_are_heeded(still):
    with Terminal("top", "--replay", still) as terminal:
        terminal.until("alpha")
        assert COLOR.search(terminal.screen("-e"))
    with Terminal("top", "--replay", still, NO_COLOR=1, LC_ALL="C") as terminal:
        terminal.until(r"\| `-shop +# +30")
        assert not COLOR.search(terminal.screen("-e")) and terminal.screen().isascii()
        terminal.press("C-c")
        assert terminal.ended() == (0, "")


def test_a_long_list_scrolls(tmp_path):
    rows = [row(f"/group-{i}", {"n": i}) for i in range(500)]
    (tmp_path / "long").write_bytes(document(cgroups=rows))
    with Terminal("top", "--replay", tmp_path / "long") as terminal:
        terminal.until(r"^idle[^\n]*\n/group-499 ")
        terminal.press("End")
        terminal.until(r"^/group-1 [^\n]*\n/group-0 ")
        terminal.quit()


def test_a_spike_in_a_removed_cgroup_is_found_by_going_back(daemon, scratch):
    spike = scratch.make("spike")
    workload("calls", spike, 1)
    spike.remove()
    (seq,) = [one["seq"] for one in wait_for(lambda: daemon.settle() and daemon.history())
              if one["cgroups"][0]["delta"][CALLS]]
    wait_for(lambda: daemon.status()["seq"] > seq + 17)  # more than top holds in memory
    with top(daemon) as terminal:
        terminal.until("LIVE")
        terminal.press("Space")
        tens, ones = divmod(int(terminal.until(r"#(\d+) [^\n]*PAUSED")[1]) - seq, 10)
        terminal.press(*"{" * tens, *"[" * ones)
        terminal.until(rf"#{seq} [^\n]*PAUSED.*^└─spike[^\n]*█ +1 ")
        terminal.press(*"{" * (seq // 10 + 2))
        terminal.until(r"#1 .*this is the oldest interval")
        terminal.press("]", "Space")
        terminal.until(r"LIVE\n1 cgroups")
        terminal.quit()


def test_enter_shows_the_processes_of_the_selected_cgroup(daemon, scratch):
    with Background("paced", scratch.make("busy"), 100, 5000) as busy, \
            Background("threads", scratch.make("calm"), 3) as calm, top(daemon) as terminal:
        terminal.until("├─busy.*└─calm")
        terminal.press("End", "Enter")
        screen = terminal.until(rf"in /calm$.*^ *{calm.pid} +\d+ +3 workload +0 +0$").string
        assert not re.search(rf"^ *{busy.pid} ", screen, re.M)
        terminal.press("Escape")
        terminal.until("└─calm")
        terminal.press("Up", "Enter")
        terminal.until(rf"in /busy$.*^ *{busy.pid} +\d+ +1 workload +[1-9]")
        terminal.quit()


def test_enter_in_the_past_shows_the_processes_of_that_interval(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, engine="bpf", interval="100ms")
    with Background("spin", scratch.make("job"), 5) as then:
        then.finish()
    daemon.settle()
    seq = max(one["seq"] for one in daemon.history() if one["cgroups"][0]["delta"]["cpu_clock"])
    with Background("paced", scratch / "job", 1, 1000) as today, top(daemon) as terminal:
        terminal.until("LIVE")
        terminal.press("Space")
        terminal.press(*"[" * (int(terminal.until(r"#(\d+) [^\n]*PAUSED")[1]) - seq), "Enter")
        screen = terminal.until(rf"#{seq} .*of this interval.*^ *{then.pid} +\d+ .*workload").string
        assert not re.search(rf"^ *{today.pid} ", screen, re.M)
        terminal.press("Space")
        terminal.until(rf"LIVE.*^ *{today.pid} ")
        terminal.quit()


def test_an_engine_that_cannot_count_processes_still_lists_them(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, engine="ring")
    daemon.settle()
    with Background("threads", scratch.make("calm"), 2) as calm, top(daemon) as terminal:
        terminal.until("calm")
        terminal.press("Enter")
        terminal.until(rf"^ *{calm.pid} +\d+ +2 workload in calm$.*engine")
        terminal.press("[")
        assert "workload" not in terminal.until("PAUSED.*no processes were kept[^\n]*bpf").string
        terminal.quit()


def test_a_step_forward_stops_at_the_latest_interval(start_daemon, scratch):
    daemon = start_daemon(cgroup_root=scratch, interval="2s")
    with top(daemon) as terminal:
        terminal.until("LIVE")
        terminal.press("}")
        terminal.until("PAUSED.*this is the latest interval")
        terminal.quit()


def test_it_outlives_a_restart_of_the_daemon(daemon, start_daemon, scratch):
    with top(daemon) as terminal:
        terminal.until("LIVE")
        daemon.stop()
        terminal.until("NO DAEMON.*cannot connect")
        terminal.press("[")
        scratch.make("newcomer")
        start_daemon(cgroup_root=scratch, socket=daemon.socket, events="context-switches")
        terminal.until("LIVE.*SWITCHES.*newcomer")
        terminal.quit()


@pytest.fixture(scope="module")
def scene():
    with restarted() as staged:
        yield staged


def title_of(line):
    """For a terminal in UTC. The time tells a line from that of the same number in another run."""
    when = datetime.datetime.fromtimestamp(line["time"], datetime.timezone.utc)
    return rf"\A{when:%F %T.%f}"[:-3] + f"  #{line['seq']} "


def busiest_of_old(scene):
    return max(scene.first_run, key=lambda line: sum(
        row["delta"]["cpu_clock"] for row in line["cgroups"] if row["cgroup"] == OLD))


def test_it_starts_in_an_earlier_run_with_the_processes_of_that_time(scene):
    then = busiest_of_old(scene)
    with top(scene.daemon, "--at", then["time"], "--cgroup", "old", TZ="UTC") as terminal:
        terminal.until(title_of(then) + r"[^\n]*PAUSED$.*old.service")
        terminal.press("Enter")
        terminal.until(rf"of this interval.*^ *{scene.pid} +\d+ .*workload")
        terminal.press("Escape")
        terminal.until("TREND")
        terminal.press("Space")
        terminal.until(r"LIVE$.*^0 cgroups")
        terminal.quit()


def test_steps_cross_a_restart_both_ways_and_end_at_the_oldest(scene):
    last, first = scene.first_run[-1], scene.daemon.history()[0]
    with top(scene.daemon, "--at", last["time"], TZ="UTC") as terminal:
        terminal.until(title_of(last))
        terminal.press("]")
        terminal.until(title_of(first) + r".*PAUSED -\d.*skipped \S+s that has no record")
        terminal.press("[")
        terminal.until(title_of(last) + r".*skipped \S+s that has no record")
        terminal.press("[")
        terminal.until(title_of(scene.first_run[-2]))
        terminal.press(*"{" * (last["seq"] // 10 + 1))
        terminal.until(title_of(scene.first_run[0]) + ".*this is the oldest interval")
        terminal.press("]")
        terminal.until(title_of(scene.first_run[1]))
        terminal.quit()


def test_a_key_asks_for_a_time_to_go_to(scene):
    then, in_the_gap = scene.first_run[2], scene.first_run[-1]["time"] + 1
    with top(scene.daemon, TZ="UTC") as terminal:
        terminal.until("LIVE")
        terminal.press("@", "quarter past", "Enter")
        terminal.until("LIVE.*expected a time such as")
        terminal.press("@", title_of(then).split()[1])
        terminal.until(r"^Go to [^\n]*\d_")
        terminal.press("Enter")
        terminal.until(title_of(then) + r"[^\n]*PAUSED")
        terminal.press("@", str(in_the_gap), "Enter")
        terminal.until(title_of(scene.daemon.history()[0]) + ".*no record of that time")
        terminal.press("Space")
        terminal.until("LIVE")
        terminal.quit()


def test_it_browses_an_export_with_no_daemon(scene, tmp_path):
    scene.daemon.ctl("export", "--to", scene.first_run[-1]["time"], "-o", tmp_path / "export")
    then = busiest_of_old(scene)
    with Terminal("--archive", tmp_path / "export", "top", TZ="UTC") as terminal:
        terminal.until(title_of(scene.first_run[-1]) + r"[^\n]*PAUSED")
        terminal.press("]")
        terminal.until("this is the latest interval")
        terminal.press(*"[" * (scene.first_run[-1]["seq"] - then["seq"]), "Enter")
        terminal.until(title_of(then) + rf".*^ *{scene.pid} +\d+ .*workload")
        terminal.press("Space")
        terminal.until(title_of(scene.first_run[-1]) + ".*the end of the archive")
        terminal.quit()


def test_a_leap_of_marks_that_ends_at_the_oldest_says_so():
    export = SOURCE / "tests/releases/archive-1/export.cgperf"
    with Terminal("--archive", export, "top") as terminal:
        terminal.until("#5 ")
        terminal.press("z")
        terminal.until("#5  1.00min")
        terminal.press("{")
        terminal.until("#1 .*this is the oldest interval")
        terminal.quit()


def test_a_pause_outlasts_a_restart_if_the_archive_has_that_interval(start_daemon, scratch):
    with tempfile.TemporaryDirectory() as archive:
        first = start_daemon(cgroup_root=scratch, archive=archive)
        then = first.settle()
        with top(first, "--at", then["time"], TZ="UTC") as terminal:
            terminal.until(title_of(then))
            first.stop()
            second = start_daemon(cgroup_root=scratch, archive=archive, socket=first.socket)
            terminal.until(title_of(then) + r"[^\n]*PAUSED$.*began again")
            terminal.quit()
        second.stop()


def test_what_watch_wrote_is_replayed_even_if_damaged_and_cut_short(daemon, tmp_path):
    lines = daemon.ctl("watch", "--json", "--since=0", "-n5").stdout.splitlines(keepends=True)
    (tmp_path / "cut").write_text("".join([*lines[:2], "damage\n", lines[3], lines[4][:100]]))
    with Terminal("top", "--replay", tmp_path / "cut") as terminal:
        terminal.until("#4 [^\n]*PAUSED 4/4.*end of the recording, which was cut short")
        terminal.press("[")
        terminal.until("#2 [^\n]*PAUSED 2/4.*cannot show line 3: not JSON")
        terminal.quit()


def test_a_recording_reads_the_same_however_it_was_saved(tmp_path):
    lines = [document(seq, cgroups=[row("/", {"n": seq})]).strip() for seq in (1, 2)]
    (tmp_path / "saved").write_bytes(b"\xef\xbb\xbf\r\n%s\r\n \t\r\n%s\r\n\r\n\n " % (*lines,))
    with Terminal("top", "--replay", tmp_path / "saved") as terminal:
        terminal.until(r"#2 [^\n]*PAUSED 2/2.*^end of the recording$")
        terminal.press("[")
        terminal.until(r"#1 [^\n]*PAUSED 1/2.*^\? help")
        terminal.quit()


def test_a_recording_of_the_first_release_still_opens():
    recording = SOURCE / "tests/releases/0.1.0/watch.jsonl"
    last = json.loads(recording.read_text().splitlines()[-1])
    faults = last["cgroups"][0]["delta"]["page_faults"]
    with Terminal("top", "--replay", recording) as terminal:
        terminal.until(rf"#{last['seq']} [^\n]*web-1 +PAUSED.*^/ [^\n]* {faults}$.*nginx")
        terminal.quit()


def test_what_cannot_be_shown_is_refused_before_the_screen_is_taken(tmp_path, still):
    (tmp_path / "empty").touch()
    (tmp_path / "table").write_text("CGROUP  CPUS\n")
    (tmp_path / "ms").write_bytes(b"\n" + document(time=1790000000001))
    (tmp_path / "dense").write_bytes(document(cgroups=[{}] * 10**6).replace(b" ", b"").strip())
    for file, named in [("ms", "line 2: .*milliseconds"), ("dense", "line 1: .*limit"),
                        ("absent", "No such file"), ("empty", "no whole snapshot"),
                        ("table", "line 1: not JSON"), (".", "regular file"), (still, "terminal")]:
        done = ctl("top", "--replay", tmp_path / file, check=False)
        assert done.returncode == 1 and re.search(named, done.stderr) and not done.stdout
    with Terminal("top", "--replay", still, TERM="dumb") as terminal:
        code, errors = terminal.ended()
    assert code == 1 and "dumb" in errors
