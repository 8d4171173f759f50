# SPDX-License-Identifier: MIT
"""cgperfctl as a person meets it: on a terminal that a test drives, and in a shell's completion."""

import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from .host import CGPERFCTL, SOURCE
from .waiting import wait_for

UTF8 = {**os.environ, "LC_ALL": "C.UTF-8"}
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Terminal:
    """cgperfctl on a screen of a private tmux server."""

    def __init__(self, *arguments, size=(80, 24), **environment):
        self._directory = tempfile.TemporaryDirectory()
        self._errors = Path(self._directory.name, "errors")
        command = shlex.join(["env", "-u", "NO_COLOR", "TERM=screen",
                              *(f"{name}={value}" for name, value in environment.items()),
                              str(CGPERFCTL), *map(str, arguments)])
        self.tmux("new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), "sh", "-c",
                  f'trap : INT; {command} 2>{self._errors}; echo "exit status $?"; read _')

    def tmux(self, *arguments):
        return subprocess.run(
            ["tmux", "-u", "-f", "/dev/null", "-S", f"{self._directory.name}/tmux", *arguments],
            env=UTF8, check=True, stdout=subprocess.PIPE, text=True).stdout

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def until(self, pattern):
        """Waits for the screen to match. A dot also matches the end of a line."""
        try:
            return wait_for(lambda: re.search(pattern, self.screen(), re.S | re.M), pattern)
        except TimeoutError:
            print(self.screen(), self._errors.read_text())
            raise

    def ended(self):
        return int(self.until(r"exit status (\d+)")[1]), self._errors.read_text()

    def quit(self):
        self.press("q")
        assert self.ended() == (0, "")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        self._directory.cleanup()


def complete(*words, **options):
    name = os.path.basename(words[0])
    script = f'. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _{name}; echo "${{COMPREPLY[*]}}"'
    return subprocess.run(["bash", "-c", script, SOURCE / "client/completion" / name, *words],
                          check=True, stdout=subprocess.PIPE, text=True, **options).stdout.strip()
