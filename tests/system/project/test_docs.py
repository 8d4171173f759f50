# SPDX-License-Identifier: MIT
"""
The manual names what the programs have, and nothing else. Settings are held to it by
test-config-file.c, and the library's functions by test_library.py.
"""

import json
import os
import re
import shlex
import subprocess

import pytest

from support import unix_http
from support.daemon import Daemon, ctl
from support.host import CGPERFD, SOURCE

PAGES = {path.relative_to(SOURCE).as_posix(): path.read_text()
         for path in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]}
MANUALS = {path.name: re.sub(r"\\f[BIR]", "", path.read_text()).replace("\\-", "-")
           .replace("\\(aq", "'") for path in SOURCE.glob("docs/man/*")}
FLAG = r"(?<![\w-])--[a-z][a-z-]*"
FENCE = re.compile(r"^```.*?^```", re.M | re.S)


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(engine="bpf", events=None, archive=tmp_path_factory.mktemp("archive")) as running:
        running.wait_until_healthy().settle()
        yield running


def quoted(text):
    """What stands between backticks."""
    return re.findall(r"`([^`]+)`", FENCE.sub("", text))


def section(page, heading):
    return re.search(rf"^(#+) {heading}\n(.*?)(?=^\1 |\Z)", PAGES[page], re.M | re.S)[2]


def table_rows(text):
    return [line.split(" | ") for line in text.splitlines() if line.startswith("| `")]


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text()), re.M)
        return {re.sub(r"[^\w -]", "", words).lower().replace(" ", "-") for words in headings}

    broken = []
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", text)):
            path = (SOURCE / page).parent / name if name else SOURCE / page
            if not path.exists() or anchor and anchor not in anchors(path):
                broken.append((page, name, anchor))
    assert broken == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[\S+\]\((\S+)\)", PAGES["README.md"], re.M)
    assert sorted(listed) == sorted(PAGES.keys() - {"README.md"})


def test_the_files_and_tests_that_are_named_exist():
    paths = {path for text in PAGES.values() for path in re.findall(
        r"(?<![\w/.-])(?:bench|client|conf|daemon|examples|lib|scripts|tests)/[\w/.-]*\w", text)}
    not_in_the_sources = {"tests/workload", "tests/releases/VERSION"}
    assert len(paths) > 50
    assert {path for path in paths - not_in_the_sources
            if not (SOURCE / path).exists() and not (SOURCE / f"{path}.c").exists()} == set()

    sources = "".join(path.read_text() for path in SOURCE.glob("tests/**/test[-_]*.*")
                      if path.suffix in (".c", ".py"))
    tests = set(re.findall(r"(?:def test_|START_TEST\()(\w+)", sources))
    rows = [line.split(" | ") for line in PAGES["docs/reliability.md"].splitlines()]
    named = {name for row in rows if len(row) > 1 for name in quoted(row[-1])
             if re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+){2,}", name)}
    assert len(named) > 50 and named - tests == set()


def test_the_manuals_have_the_flags_and_commands_of_the_help():
    help_text = ctl("--help").stdout
    assert set(re.findall(FLAG, MANUALS["cgperfctl.1"])) == set(re.findall(FLAG, help_text))
    commands = MANUALS["cgperfctl.1"].split(".SH COMMANDS")[1].split(".SH")[0]
    assert re.findall(r'^\.TP\n\.B\w? "?(\w+)', commands, re.M) == re.findall(
        r"^  ([a-z]+) ", help_text, re.M)

    settings = re.findall(r'^\.BI "(\w+) = "', MANUALS["cgperf.conf.5"], re.M)
    assert {*re.findall(FLAG, MANUALS["cgperfd.8"]),
            *(f"--{key.replace('_', '-')}" for key in settings)} == set(
        re.findall(FLAG, subprocess.check_output([CGPERFD, "--help"], text=True)))


def examples():
    """The words after `cgperfctl` in each command that has no placeholder and no address."""
    lines = set()
    for text in [*PAGES.values(), *MANUALS.values(), ctl("--help").stdout]:
        lines |= set(re.findall(r"^(?:\.B | *\$ )?(?:sudo )?cgperfctl (.* --?[a-z].*)", text, re.M))
        lines |= set(re.findall(r"`(?:sudo )?cgperfctl ([^`\n]* --?[a-z][^`\n]*)`", text))
    return [shlex.split(re.sub(r" [>|] .*", "", line), comments=True) for line in sorted(lines)
            if not re.search(r"\b[A-Z]{3,}\b|--(socket|url|archive /)", line)]


def test_no_example_of_the_client_is_wrong_usage(tmp_path):
    assert len(examples()) > 40
    for words in examples():
        if words[0] in ("run", "doctor", "events"):
            # These need no daemon, and so would really run.
            own = " ".join(words).split(" -- ")[0]
            taken = ctl(words[0], "--help").stdout
            assert set(re.findall(FLAG, own)) <= set(re.findall(FLAG, taken)), words
            continue
        done = ctl(*words, cwd=tmp_path, check=False,
                   env={**os.environ, "CGPERF_SOCKET": "absent", "TZ": "UTC"})
        assert done.returncode == 1, (words, done.stderr)


def test_each_route_takes_the_parameters_that_are_listed_for_it(daemon):
    rows = table_rows(section("docs/api.md", "Routes"))
    of_layout = {name for row in table_rows(section("docs/api.md", "Layouts"))
                 for name in re.findall(r"`(\w+)=", row[0])}
    routes = {quoted(row[0])[0].split("?")[0] for row in rows if row[0].startswith("| `/")}
    assert routes == set(daemon.get("/")["routes"])
    for route in routes:
        listed = {name for names, where in rows if not names.startswith("| `/")
                  and route in quoted(where) for name in quoted(names)}
        refusal = json.loads(daemon.request(route, unheard_of=1).body)["error"]
        taken = set(refusal.split(" takes ")[1].split(", ")) - {"none"}
        assert listed | (of_layout if "layout" in listed else set()) == taken, route


def test_no_example_of_a_request_is_wrong(daemon):
    targets = {target for text in PAGES.values()
               for target in re.findall(r"http://localhost(/[^' ]*)", text)}
    assert len(targets) > 3
    for target in targets:
        reply = unix_http.request(daemon.socket, target)
        # This daemon lacks some of their cgroups and times.
        assert reply.status in (200, 404) and b"no route" not in reply.body, (target, reply.body)


def members(document):
    if isinstance(document, dict):
        return set(document).union(*map(members, document.values()))
    return set().union(*map(members, document)) if isinstance(document, list) else set()


def test_every_member_and_column_is_on_its_page(daemon):
    latest = daemon.snapshot(depth=0)
    labels = set(quoted(section("docs/configuration.md", "Labels") + PAGES["docs/names.md"]))
    of_any_page = {*latest["events"], *latest["metric_names"], *labels}

    def check(page, names):
        words = set(re.findall(r"\w+", " ".join(quoted(PAGES[page]) + FENCE.findall(PAGES[page]))))
        assert {name for name in names - words - of_any_page if not name.isdigit()} == set(), page

    for target in ("/v1/snapshot?raw=1&per_cpu=1&depth=1", "/v1/snapshot?layout=tree&fit=3",
                   "/v1/snapshot?window=1h&group_by=unit", "/v1/waits?window=1h", "/healthz",
                   "/v1/processes?window=1h", "/v1/processes?cgroup=/&duration=10ms"):
        check("docs/api.md", members(json.loads(unix_http.request(daemon.socket, target).body)))
    status = daemon.status()
    check("docs/api.md", set(status) - {status["engine"]})
    check("docs/engines.md", {*status["bpf"], *status["overhead"]})
    check("docs/names.md", set(status["names"]))

    check("docs/why.md", members(json.loads(daemon.ctl("why", "/", "--json").stdout)))
    check("docs/client.md", members(json.loads(daemon.ctl("diff", "--json").stdout)))
    for command in "snapshot --from -1s", "diff", "waits", "ps /", "ps --now":
        check("docs/client.md",
              set(daemon.ctl(*command.split(), "--csv").stdout.splitlines()[0].split(",")))
    run = "run", "-r", 2
    check("docs/run.md", members(json.loads(daemon.ctl(*run, "--json", "true").stderr)))
    check("docs/run.md", set(daemon.ctl(*run, "--csv", "true").stderr.splitlines()[0].split(",")))


def test_the_metrics_that_are_named_are_those_that_are_served(daemon):
    text = daemon.read("/metrics", waits=1) + daemon.read("/metrics", waits=1, group_by="unit")
    served = set(re.findall(r"^# TYPE (\w+)", text.decode(), re.M))
    objects = [name for name, value in daemon.status().items() if isinstance(value, dict)]
    patterns = {name.replace("KEY", r"\w+").replace("OBJECT_NAME", rf"({'|'.join(objects)})_\w+")
                for page, text in PAGES.items() if page != "docs/library.md"
                for name in re.findall(r"(?<![\w:/])cgperf_\w*\w\b(?![*(:])", text)}
    assert {name for name in served
            if not any(re.fullmatch(pattern, name) for pattern in patterns)} == set()
    assert {pattern for pattern in patterns
            if not any(re.fullmatch(pattern, name) for name in served)} == set()


def test_the_rules_and_alerts_that_are_named_are_those_that_are_shipped():
    rules = "".join(path.read_text() for path in SOURCE.glob("conf/prometheus/*.yml"))
    assert set(re.findall(r"- (?:record|alert): (\S+)", rules)) == set(
        re.findall(r"`(\w+:cgperf_\w+:\w+|Cgperf\w+)`", PAGES["docs/monitoring.md"]))


def test_the_thresholds_of_why_are_its_constants():
    headers = "".join(path.read_text() for path in SOURCE.glob("client/why/*.h"))
    constants = {name: float(value) for name, value in
                 re.findall(r"#define (\w+) (0\.\d+)", headers)}
    rows = table_rows(section("docs/why.md", "Thresholds"))
    assert constants == pytest.approx({
        quoted(name)[0]: float(value[:-1]) / 100 if "%" in value else float(value.split()[0])
        for name, value, _ in rows})
