# SPDX-License-Identifier: MIT
"""How long a report takes, and how large it is."""

import resource
import subprocess
from pathlib import Path

from harness.contenders import cgperf, directory_on_disk
from harness.report import Target, print_table, print_targets
from harness.rounds import Figures, Options, interleave
from support.daemon import ctl

from .recall import DAY_S, HOUR_S, Archive, timed_ms

FILE, DAEMON, SHORTER, PEER = ("A day, with --archive", "A day, from a daemon",
                               "19 hours, with --archive", "A day, as history --csv by pod")


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def measure(output: Path, *arguments: object) -> Figures:
    before = children_cpu_ms()
    with output.open("w") as file:
        wall_ms = timed_ms(lambda: ctl(*arguments, capture_output=False, stdout=file,
                                       stderr=subprocess.PIPE))
    return {"wall": wall_ms, "cpu": children_cpu_ms() - before, "size": output.stat().st_size / 1e6}


def report(options: Options) -> None:
    """A report of a day of 1,000 cgroups, ten minutes of it troubled. Making that takes long."""
    day_s = 2 * HOUR_S if options.quick else DAY_S
    with directory_on_disk() as name:
        output = Path(name, "output")
        archive = Archive(Path(name, "archive"), 2048, day_s, day_s // HOUR_S + 1, "incident")
        archive.make(options.size(250))
        # Both ends are in the middle of a minute, so all three levels are read. No span of up to
        # 20 hours has the summaries of hours to go by.
        end_s = archive.end_s - 630
        day, shorter = (("--from", end_s - length_s, "--to", end_s)
                        for length_s in (day_s, day_s * 19 // 24))
        file, page = ("--archive", archive.directory), ("report", "-o", "-")
        with cgperf(archive=archive.directory, archive_size="2048M") as (daemon, _):
            commands = {FILE: (*file, *page, *day),
                        DAEMON: ("--socket", daemon.socket, *page, *day),
                        SHORTER: (*file, *page, *shorter),
                        PEER: (*file, "history", *day, "--step", "10min", "--group-by",
                               "namespace,pod", "--csv")}
            measure(output, *commands[DAEMON])
            assert "id=episode-1" in output.read_text()
            results = interleave(options, list(commands),
                                 lambda kind: measure(output, *commands[kind]), 5, 90)
    print_table(["", "ms", "The client's CPU ms", "MB"],
                ([kind, found["wall"], found["cpu"], found["size"]]
                 for kind, found in results.items()))
    print_targets(*(Target(f"{kind}, ms", results[kind]["wall"].median, 3000)
                    for kind in (FILE, DAEMON)),
                  Target("Its size, MB", results[FILE]["size"].median, 2))
