# SPDX-License-Identifier: MIT
"""Running a scenario of the guest tests for its figures."""

import re
import subprocess
import tempfile

from support.host import SOURCE

VM = SOURCE / "tests/vm"


def run_scenario(command: str, *guest: str) -> dict[str, str]:
    """Returns what it recorded, by name. `guest` is the machine, with options of tests/vm/run."""
    with tempfile.NamedTemporaryFile("w") as script:
        print(f"cd scenarios && sh -eu {command}", file=script, flush=True)
        output = subprocess.check_output([str(VM / "run"), *guest, script.name, "--timeout", "900",
                                          "--file", str(VM / "scenarios")], text=True)
    parts = re.split(r"^@ (\S+)\n", output, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2]))
