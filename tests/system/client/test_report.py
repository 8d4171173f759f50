# SPDX-License-Identifier: MIT
"""cgperfctl report, as Chromium shows it."""

import contextlib
import json
import os
import re
import stat
import subprocess
import time
from collections import Counter
from types import SimpleNamespace

import pytest
from support.archives import Archive, extended, series
from support.browser import chromium
from support.cgroups import limited_cpu, scratch_cgroup
from support.daemon import Daemon, ctl
from support.host import BUILD, CGPERFCTL, usable_cpus
from support.waiting import wait_for
from support.workloads import Background, workload

SCRIPT = "<script>alert(1)<"  # with its child, the path has the closing tag too
HOSTILE = f"/{SCRIPT}/script><img src=x onerror='alert(2)'>&amp;\"é\u202e".encode() + b"\xff\x1b"
SHOWN = f"/{SCRIPT}/script><img src=x onerror='alert(2)'>&amp;\"é%E2%80%AE%FF%1B"
POD = "kubepods/pod9c0ffee0-aa01-4b02-8c03-d4e5f6a7b8c9"
CONFIG = "[labels]\ncheckout = pod9* namespace=shop pod=checkout\n"
TIMES = ("cpu_clock", "cpu_wait", "cpu_throttled", "io_wait")
MINUTE_S = 60
SERVER, HOG, CROWD = "shop/web-5", "shop/web-9", "shop/web-13"  # of bench/make-archive.c


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    """Writes a report and opens it. No page may complain, or fetch anything."""
    page = tmp_path / "report.html"

    def write_and_open(*arguments, width=1040, scheme="light", zone="UTC"):
        done = ctl("report", "-o", page, *arguments, env={**os.environ, "TZ": zone, "LC_ALL": "C"})
        browser.open(page, width, scheme)
        assert not browser.each("script, img, link, iframe, [src], [onerror]")
        assert (browser.complaints(), browser.requests()) == ([], [page.as_uri()])
        return done

    return write_and_open


def fight(rivals, cpu):
    """Until each has had 100 ms of that CPU, since the last one came."""
    with contextlib.ExitStack() as spinners:
        for cgroup in rivals:
            spinners.enter_context(Background("spin", cgroup, 600_000, cpu=cpu))
        wait_for(lambda: all(cgroup.usage_ns() for cgroup in rivals), "all to run")
        goals = {cgroup: cgroup.usage_ns() + 100e6 for cgroup in rivals}
        wait_for(lambda: all(cgroup.usage_ns() > goals[cgroup] for cgroup in rivals), "the fight")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """Four cgroups fight for one CPU, and a fifth has a limit. Then the daemon is restarted."""
    cpu, archive = usable_cpus()[-1], tmp_path_factory.mktemp("scene")
    with scratch_cgroup() as scratch:
        tree = scratch.as_root()
        settings = {"cgroup_root": scratch, "engine": "bpf", "config": CONFIG, "events": None,
                    "archive": archive, "user": "root"}
        hostile, capped = tree.make(HOSTILE[1:]), tree.make("capped.service")
        rivals = [hostile, tree.make("system.slice/redis.service"),
                  *(tree.make(f"{POD}/{letter * 64}") for letter in "ab")]
        with Daemon(**settings) as first, limited_cpu(5, capped) as limit:
            start = first.wait_until_healthy().settle()["time"]
            fight(rivals, cpu)
            workload("steps", f"join={capped}", f"join={limit}", "spin=20")
            middle = first.settle()["time"]
        stopped = time.time()
        wait_for(lambda: time.time() > stopped + 0.5, "a gap")
        with Daemon(**settings) as daemon:
            daemon.wait_until_healthy()
            workload("spin", rivals[1], 50)
            end = daemon.settle()["time"]
            yield SimpleNamespace(
                daemon=daemon, archive=archive, hostile=hostile, start=start, middle=middle,
                span={"from": f"{start:.3f}", "to": f"{end:.3f}"},
                flags=("--socket", daemon.socket, "--from", f"{start:.3f}", "--to", f"{end:.3f}"))


def make_incident(directory, hours, set_back_minutes=0):
    command = [BUILD / "bench/make-archive", directory, "3", str(hours), "1024", "incident",
               str(set_back_minutes)]
    return SimpleNamespace(archive=Archive(directory), end=int(subprocess.check_output(command)))


@pytest.fixture(scope="module")
def incident(tmp_path_factory):
    return make_incident(tmp_path_factory.mktemp("incident"), 3)


def table(browser, section):
    """By the first cell of each row, the exact figures in the others."""
    return dict(browser.each(f"{section} tbody tr", """[it.cells[0].textContent,
        [...it.querySelectorAll('data')].map(data => +data.value)]"""))


def legend(browser, section):
    return dict(browser.each(f"{section} .legend data",
                             "[it.previousSibling.textContent, +it.value]"))


def text(browser, selector):
    return " ".join(" ".join(browser.each(selector)).split())


def tip(browser, section, across):
    """What shows with the mouse that far across a chart."""
    browser.hover(f"{section} .plot", across)
    (shown,) = filter(None, browser.each(".tips p", """it.offsetWidth &&
        [...it.children].map(part => part.textContent).filter(Boolean)"""))
    return shown


def painted(browser, section, across):
    """The height of the stack that far across a chart, by the numbers on its axis."""
    top = float(browser.each(f"{section} text.y")[-1])
    (filled,) = browser.each(f"{section} svg svg", f"""[...Array(1000).keys()].filter(y =>
        it.querySelector('path').isPointInFill(new DOMPoint({across * 10000}, y + 0.5))).length""")
    return top * filled / 1000


def workload_of(path):
    return "shop/checkout" if POD in path else SHOWN if SCRIPT in path else path.split("/")[-1]


def clock(epoch_s):
    return time.strftime("%T", time.gmtime(epoch_s))


def test_totals_and_legends_equal_the_api(scene, show, browser):
    show(*scene.flags)
    rows = [row for row in scene.daemon.snapshot(**scene.span)["cgroups"]
            if row["self"]["cpu_clock"]]
    wanted = {}
    for row in rows:
        wanted.setdefault(workload_of(row["cgroup"]), Counter()).update(
            {key: row["self"][key] for key in TIMES})
    assert wanted["shop/checkout"]["cpu_clock"] > 180e6
    assert wanted["capped.service"]["cpu_throttled"] > 0
    totals = {name: figures[1:5] for name, figures in table(browser, "#totals").items()}
    assert totals.pop("in all") == [sum(row["self"][key] for row in rows) for key in TIMES]
    assert totals == {name: [sums[key] for key in TIMES] for name, sums in wanted.items()}
    assert legend(browser, "#cpu")["redis.service"] == wanted["redis.service"]["cpu_clock"]
    assert legend(browser, "#waiting")["shop/checkout"] == wanted["shop/checkout"]["cpu_wait"]
    assert legend(browser, "#throttled") == {
        "capped.service": wanted["capped.service"]["cpu_throttled"]}


def test_each_step_equals_the_api(scene, show, browser):
    show(*scene.flags, "--step", "200ms")
    lines = series(scene.daemon, **scene.span, step="200ms", depth=0)
    for section, metric in ("#cpu", "cpus"), ("#waiting", "waiting"):
        assert browser.each(f"{section} .tips b + data", "+it.value") == pytest.approx(
            [line["cgroups"][0]["metrics"][metric] for line in lines], rel=1e-5)


def test_the_matrix_and_the_processes_equal_the_api(scene, show, browser):
    show(*scene.flags)
    waits = Counter()
    for wait in scene.daemon.get("/v1/waits", **scene.span)["waits"]:
        waits[workload_of(wait["cgroup"]), workload_of(wait["behind"])] += wait["ns"]
    holders, rows = browser.each("#matrix .holder"), table(browser, "#matrix")
    assert {SHOWN, "redis.service", "shop/checkout"} <= set(holders) & set(rows)
    for waiter, (*cells, _, itself, waking, in_all) in rows.items():
        assert cells == [waits[waiter, holder] for holder in holders if holder != waiter]
        assert (itself, waking) == (waits[waiter, waiter], waits[waiter, "idle"])
        assert in_all == sum(ns for (who, _), ns in waits.items() if who == waiter)

    busiest = scene.daemon.get("/v1/processes", **scene.span)
    *listed, rest, in_all = browser.each("#processes td:nth-child(3) data", "+it.value")
    assert listed[:6] == [process["delta"]["cpu_clock"] for process in busiest["processes"][:6]]
    assert sum(listed) + rest == in_all == busiest["delta"]["cpu_clock"]


def test_the_verdicts_come_first_and_are_those_of_why(scene, show, browser):
    flags = *scene.flags[:4], "--to", f"{scene.middle:.3f}", "--step", "1d"
    show(*flags)
    first, *others = json.loads(ctl("why", "--json", *flags[:-2]).stdout)["verdicts"]
    assert browser.each("section", "it.id")[0] == "verdicts"
    assert browser.each("#whole td:last-child data", "+it.value") == [
        verdict["delay_ns"] for verdict in others]
    assert browser.each("#whole p data", "+it.value")[0] == first["during"]["cpu_clock"]
    assert re.search("capped.service ?(was held up by )?a CPU limit", text(browser, "#whole"))


def test_a_name_stays_text_whatever_the_locale(scene, show, browser):
    show(*scene.flags, "--cgroup", scene.hostile.path)
    assert list(table(browser, "#totals")) == [SHOWN, "in all"]
    assert browser.each("#processes td.name") == [SHOWN]
    assert f"only {SHOWN}" in text(browser, "header")
    assert "default-src 'none'" in browser.each("meta[http-equiv]", "it.content")[0]


def test_filters_and_groups(scene, show, browser):
    show(*scene.flags, "--group-by", "namespace,pod")
    groups = scene.daemon.snapshot(**scene.span, group_by="namespace,pod")["groups"]
    assert legend(browser, "#cpu") == {
        "shop/checkout" if group["labels"]["pod"] else "(none)": group["delta"]["cpu_clock"]
        for group in groups}
    for choice in ("--label", "unit=redis*"), ("--cgroup", "redis"):
        show(*scene.flags, *choice)
        assert list(legend(browser, "#cpu")) == list(table(browser, "#matrix")) == ["redis.service"]
        assert "shop/checkout" in browser.each("#matrix .holder")


def test_an_archive_gives_the_same_page_as_its_daemon(scene):
    scene.daemon.settle()
    span = *scene.flags[2:4], "--to", f"{scene.middle:.3f}", "-o", "-"
    assert ctl("report", "--archive", scene.archive, *span).stdout == scene.daemon.ctl(
        "report", *span).stdout


def test_a_restart_is_a_gap(scene, show, browser):
    assert "is missing" in show(*scene.flags).stderr
    missing_ns = scene.daemon.snapshot(**scene.span)["missing_ns"]
    assert browser.each("#coverage data", "+it.value") == [pytest.approx(missing_ns, abs=3e6)]
    assert "missing" in text(browser, "header") and browser.each("#cpu rect.gap")


def test_by_default_it_asks_for_no_more_than_there_is(start_daemon, tree, show, browser):
    daemon = start_daemon(cgroup_root=tree, engine="ring", events=None)
    long = tree.make("x" * 200 + "' onerror='alert(3)/end")
    workload("spin", long, 20)
    daemon.settle()
    assert not show("--socket", daemon.socket).stderr
    assert "All of this span was recorded" in text(browser, "#coverage")
    ((shown, whole),) = browser.each("#totals bdi[title]", "[it.textContent, it.title]")
    assert whole == long.path and len(shown) <= 100 and shown.endswith("/end")

    # This engine has no waits and no processes.
    reason = daemon.status()["events"]["cpu_wait"]["reason"]
    assert "Cannot tell who was held up" in text(browser, "#verdicts")
    assert reason in text(browser, "#waiting") and reason in text(browser, "#matrix")
    assert not browser.each("#waiting svg, #throttled svg, #processes table")
    assert text(browser, "#totals .sum td").split()[2:] == ["–"] * 3


def test_an_event_that_a_reload_dropped_is_drawn_while_it_lasted(start_daemon, tree, show, browser):
    daemon = start_daemon(cgroup_root=tree, engine="bpf", events=None,
                          config="events = cpu-clock, cpu-wait")
    fight([tree.make("a"), tree.make("b")], usable_cpus()[-1])
    counted = daemon.settle()
    assert daemon.reload("events = cpu-clock")
    reloaded = daemon.settle()["time"]
    wait_for(lambda: daemon.snapshot()["time"] > reloaded + 0.3, "some more steps")

    show("--socket", daemon.socket)
    assert {"/a", "/b"} == set(legend(browser, "#waiting")) and browser.each("#waiting rect.gap")
    assert tip(browser, "#waiting", 0.995)[1:] == ["Not measured"]
    assert "Partly measured. cpu-wait" in text(browser, "#coverage")
    show("--socket", daemon.socket, "--since", 1, "--at", f"{counted['time']:.3f}")
    assert {"/a", "/b"} == set(table(browser, "#matrix")) and not browser.each("rect.gap")


def test_an_empty_span_says_what_is_kept(scene, show, browser):
    done = show("--socket", scene.daemon.socket, "--from", "2020-01-01", "--to", "2020-01-02")
    assert "the report is empty" in done.stderr
    assert re.search("Nothing was recorded.*from 2020-01-01 00:00:00.*the history runs from",
                     text(browser, "article"))
    assert not browser.each("figure, data")


@pytest.mark.parametrize("hours, step", [(3, ()), (3, ("--step", "1h")), extended(24, ())])
def test_ten_minutes_of_trouble_lead_the_page(incident, show, browser, tmp_path, hours, step):
    made = incident if hours == 3 else make_incident(tmp_path, hours)
    show("--archive", made.archive, *step)
    start, end = (made.end - minutes * MINUTE_S for minutes in (100, 90))
    assert browser.each("article", "it.id") == ["episode-1", "whole"]
    assert text(browser, "#episode-1 h3") == f"{SERVER}/app was held up by {HOG}/app"
    assert f"{clock(start)} to {clock(end)} UTC" in text(browser, "#episode-1 .when")
    assert browser.each("#episode-1 p data", "+it.value") == [360e9, 300e9]
    assert "pid 1010" in text(browser, "#episode-1")
    assert table(browser, "#episode-1 .victims") == {f"{HOG}/app": [2400e9, 360e9]}
    assert CROWD in text(browser, "#whole") and f"{SERVER}/app" not in table(browser, "#whole")
    assert browser.each("#waiting a[href='#episode-1']") == ["1"]
    assert "clock" not in text(browser, "header, #coverage")


def test_charts_are_drawn_to_scale_and_a_gap_is_not_zero(incident, show, browser):
    show("--archive", incident.archive)
    calm, trouble, gap = (1 - minutes / 180 for minutes in (151, 95, 50))
    assert painted(browser, "#cpu", calm) == pytest.approx(3, abs=0.02)
    assert painted(browser, "#cpu", trouble) == pytest.approx(6.6, abs=0.02)
    assert tip(browser, "#cpu", trouble)[1:5] == [HOG, "4.00", SERVER, "0.60"]
    assert tip(browser, "#cpu", trouble)[0].endswith(f"{clock(incident.end - 94 * MINUTE_S)} UTC")
    assert painted(browser, "#cpu", gap) == 0
    assert tip(browser, "#cpu", gap)[1:] == ["A gap: nothing was recorded"]
    assert browser.each("#cpu rect.gap", "['x', 'width'].map(key => it.getAttribute(key))") == [
        ["66.67%", "11.11%"]]

    # Here a step has the gap within it.
    show("--archive", incident.archive, "--step", "1d", "--from", incident.end - 70 * MINUTE_S)
    assert tip(browser, "#cpu", 0.5)[1] == "20.0min of this has no record"
    assert painted(browser, "#cpu", 0.5) == pytest.approx(3, abs=0.02) and browser.each("#cpu .gap")


@pytest.mark.parametrize("minutes", [30, 240])
def test_a_clock_that_was_set_back_loses_nothing(show, browser, tmp_path, minutes):
    made = make_incident(tmp_path, 2, minutes)
    start, was = made.end + (minutes - 120) * MINUTE_S, made.end + (minutes - 10) * MINUTE_S
    became = made.end - 10 * MINUTE_S
    show("--archive", made.archive)
    assert "the clock jumped" in text(browser, "header")
    assert re.search(f"set back.*{clock(became)} to .*{clock(was)} UTC came twice",
                     text(browser, "#coverage"))
    # Three CPUs for the 100 minutes that were recorded, and 3.6 more for ten.
    ran_ns = table(browser, "#totals")["in all"][1]
    assert ran_ns == pytest.approx(336 * MINUTE_S * 1e9, rel=1e-3)
    assert browser.each("#processes .sum data", "+it.value")[1] == ran_ns
    assert browser.each("#episode-1 p data", "+it.value") == [360e9, 300e9]
    first = min(start, became)
    trouble = (start + 25.5 * MINUTE_S - first) / (was - first)
    assert tip(browser, "#cpu", trouble)[1:3] == [HOG, "4.00"]


@pytest.mark.parametrize("minutes", [60, 200])
def test_why_and_diff_lose_nothing_to_a_clock_that_was_set_back(tmp_path, minutes):
    made = make_incident(tmp_path, 2, minutes)

    def ask(*arguments):
        done = ctl("--archive", made.archive, "--json", *arguments)
        assert "the clock was set back in the span" in done.stderr
        return json.loads(done.stdout)

    whole = "--from", made.end - 20000, "--to", made.end + 20000
    for span in whole, ("--window", "2h"):
        # The hog ran on four CPUs for ten of the 100 minutes, and the server waited for five.
        (verdict,) = ask("why", SERVER, *span)["verdicts"]
        assert verdict["behind"]["neighbours"] == pytest.approx(300e9, rel=0.01)
        assert verdict["before"] is None
        change = ask("diff", *span, "--vs-window", "5min", "--vs-at", made.end)["changes"][0]
        assert change["name"] == f"{HOG}/app"
        assert change["after"]["cpu_clock"] == pytest.approx(0.4e9, rel=0.001)
    done = ctl("--archive", made.archive, "diff", *whole, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "--vs-from" in done.stderr


def test_no_bar_covers_times_that_the_clock_skipped(show, browser, tmp_path):
    made = make_incident(tmp_path, 2, -120)
    show("--archive", made.archive, "--window", "30min")
    assert re.search(f"set forward.*{clock(made.end - 10 * MINUTE_S)} UTC has no record",
                     text(browser, "#coverage"))
    assert [painted(browser, "#cpu", across) for across in (0.1, 0.5, 0.97)] == pytest.approx(
        [3, 0, 3], abs=0.02)


def test_ipc_is_marked_where_it_is_an_estimate(incident, show, browser):
    show("--archive", incident.archive)
    for minutes, wanted in (151, "1.50"), (95, "0.50"), (9, "~1.50"):
        shown = tip(browser, "#ipc", 1 - minutes / 180)
        assert shown[shown.index(SERVER) + 1] == wanted
    dashed = browser.each("#ipc .c0.estimated", "[it.getBBox().x, it.getBBox().width]")
    assert dashed == [pytest.approx([10000 * 160 / 180, 10000 * 20 / 180], abs=1)]
    assert browser.each("#ipc i.dashed", "getComputedStyle(it).backgroundRepeat") == ["no-repeat"]
    assert "Estimated. cycles was counted for 94%" in text(browser, "#coverage")  # 150 of 160 min

    show("--archive", incident.archive, "--to", incident.end - 110 * MINUTE_S)
    assert "~" not in text(browser, "main") and legend(browser, "#ipc")[SERVER] == pytest.approx(
        1.5, abs=0.001)


def test_times_are_local_and_say_their_zone(incident, show, browser):
    show("--archive", incident.archive, zone="IST-5:30")
    local_end = incident.end + 330 * MINUTE_S
    assert text(browser, "h1").endswith(f"{clock(local_end)} IST")
    assert "UTC+0530" in text(browser, "header")
    assert browser.each("#cpu text.x")[-1] == clock(local_end)[:5]


@pytest.mark.parametrize("scheme, paper", [("light", "255, 255, 255"), ("dark", "20, 23, 27")])
def test_it_fits_a_phone(scene, show, browser, scheme, paper):
    show(*scene.flags, width=360, scheme=scheme)
    assert browser.each("body", "getComputedStyle(it).backgroundColor") == [f"rgb({paper})"]
    tip(browser, "#cpu", 0.01)
    assert browser.evaluate("document.documentElement.scrollWidth") == 360
    boxes = [box for box in browser.each("#cpu text.x", "it.getBoundingClientRect().toJSON()")
             if box["width"]]
    assert len(boxes) >= 2 and all(box["height"] >= 12 for box in boxes)
    assert all(left["right"] < right["left"] for left, right in zip(boxes, boxes[1:]))


@pytest.mark.parametrize("command", ["report", "export"])
def test_a_file_is_replaced_whole_or_not_at_all(incident, tmp_path, command):
    def write(path):
        return ctl("--archive", incident.archive, command, "--window", "10min", "-o", path,
                   check=False)

    small, older, link = tmp_path / "small", tmp_path / "older", tmp_path / "link"
    small.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8k", "none", small], check=True)
    try:
        (small / "file").write_text("older")
        done = write(small / "file")
        assert done.returncode == 1 and "No space left" in done.stderr
        assert [path.read_text() for path in small.iterdir()] == ["older"]
    finally:
        subprocess.run(["umount", small], check=True)

    older.touch(0o600)
    link.symlink_to(older)
    assert write(link).returncode == 0 and link.is_symlink()
    assert older.stat().st_size > 8192 and stat.S_IMODE(older.stat().st_mode) == 0o600


@pytest.mark.parametrize("command", ["report", "export"])
def test_the_standard_output_gets_the_file_alone_by_any_name(incident, tmp_path, command):
    def written(path):
        with (tmp_path / "log").open("w+b", 0) as log:
            log.write(b"earlier")
            ctl("--archive", incident.archive, command, "--window", "1min", "-o", path,
                capture_output=False, stdout=log)
        return (tmp_path / "log").read_bytes()

    assert written("/dev/stdout") == written("-") != b"earlier"


def test_an_export_is_not_lost_to_its_own_report(incident, tmp_path):
    export, link = tmp_path / "export", tmp_path / "link"
    ctl("--archive", incident.archive, "export", "--window", "1min", "-o", export)
    link.symlink_to(export)
    done = ctl("--archive", export, "report", "-o", link, check=False)
    assert done.returncode == 2 and "is what --archive reads" in done.stderr
    assert export.read_bytes().startswith(b"SQLite")


def test_a_directory_that_is_not_writable_is_named_as_the_cause(incident, tmp_path):
    (tmp_path / "page").write_text("older")
    tmp_path.chmod(0o555)
    done = subprocess.run(["setpriv", "--bounding-set=-dac_override", CGPERFCTL, "--archive",
                           str(incident.archive), "report", "-o", tmp_path / "page"],
                          capture_output=True, text=True)
    assert done.returncode == 1 and "its directory is not writable" in done.stderr
    assert (tmp_path / "page").read_text() == "older"


@pytest.mark.parametrize("flags, status, named", [
    ("--step soon", 2, "--step is a time"), ("--step 1s", 2, "more than 500 steps"),
    ("--cgroup /absent", 1, "no cgroup /absent"), ("--group-by pdo", 2, "pdo"),
    ("--label pod=absent", 1, "no cgroup of that time fits"),
    ("--json", 2, "does not take --json")])
def test_a_mistake_is_named_and_writes_nothing(incident, tmp_path, flags, status, named):
    done = ctl("--archive", incident.archive, "report", "-o", tmp_path / "page", *flags.split(),
               check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (status, []) and named in done.stderr


def test_a_missing_daemon_is_not_an_empty_span(tmp_path):
    done = ctl("--socket", tmp_path / "absent", "report", "-o", tmp_path / "page", check=False)
    assert done.returncode == 1 and "is cgperfd running?" in done.stderr
    assert not list(tmp_path.iterdir())
