# SPDX-License-Identifier: MIT
"""Each section measures one thing and prints its tables. Its docstring is its description."""

from typing import Callable

from harness.rounds import Options

from .clients import csv, ps, stream, watch
from .fleet import fleet
from .instructions import instructions
from .memory import many_cpus, memory
from .merges import merges
from .moves import moves
from .recall import recall
from .recording import recording
from .replay import replay
from .report import report
from .run import run
from .service import redis
from .switch import flat, overhead, switch
from .tick import many_ticks, tick
from .top import top
from .waits import processes, waits

Section = Callable[[Options], None]

DEFAULT_SECTIONS: dict[str, Section] = {
    "switch": switch, "flat": flat, "waits": waits, "processes": processes, "tick": tick,
    "stream": stream, "merges": merges, "memory": memory, "replay": replay, "redis": redis,
    "ps": ps, "run": run, "moves": moves, "top": top, "watch": watch, "csv": csv,
    "overhead": overhead,
}
SECTIONS = DEFAULT_SECTIONS | {"recording": recording, "recall": recall, "report": report,
                               "instructions": instructions, "many-cpus": many_cpus,
                               "many-ticks": many_ticks, "fleet": fleet}
