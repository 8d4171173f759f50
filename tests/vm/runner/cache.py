# SPDX-License-Identifier: MIT
"""What is slow to make is kept outside the checkout, and shared by concurrent runs."""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class RunnerError(Exception):
    """The guest could not be made or run. The script's own failure is not one."""


def call(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None,
         stdin: str = "") -> str:
    """Returns a command's output, and shows it only if the command fails."""
    words = [str(word) for word in command]
    path = os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"
    try:
        done = subprocess.run(words, cwd=cwd, input=stdin, capture_output=True, errors="replace",
                              env={**os.environ, "LC_ALL": "C", "PATH": path, **(env or {})})
    except FileNotFoundError:
        raise RunnerError(f"{words[0]} is not installed") from None
    if done.returncode:
        raise RunnerError(f"{shlex.join(words)} failed:\n"
                          f"{done.stdout[-3000:]}{done.stderr[-6000:]}")
    return done.stdout


def entry(name: str, recipe: object) -> Path:
    """Where `name` is kept. A changed recipe gives another place, so nothing goes stale."""
    top = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cgperf"
    top.mkdir(parents=True, exist_ok=True)
    return top.resolve() / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, recipe: object, make: Callable[[Path], None]) -> Path:
    """A directory that `make` fills once. It gets its name only when it is complete."""
    path = entry(name, recipe)
    with locked(path):
        if path.exists():
            return path
        print(f"making {path}", file=sys.stderr, flush=True)
        # The tools of a killed run may still be writing, so each attempt has its own place.
        for abandoned in path.parent.glob(f"{path.name}.part*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        part = Path(f"{path}.part{os.getpid()}")
        part.mkdir()
        make(part)
        part.rename(path)
    return path
