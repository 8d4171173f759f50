# SPDX-License-Identifier: MIT
"""The cost of a switch with hardware events, which needs a PMU."""

import subprocess

from harness.rounds import Options
from support.host import SOURCE


def instructions(_: Options) -> None:
    """Instructions that each engine adds to a switch, in an arm64 guest."""
    print(flush=True)
    subprocess.run([str(SOURCE / "bench/guest-instructions")], check=True)
