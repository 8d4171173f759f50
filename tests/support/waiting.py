# SPDX-License-Identifier: MIT
"""Waiting for a condition instead of a time."""

import time
from typing import Callable, Optional, TypeVar

T = TypeVar("T")

# Only a failing test waits this long, so it can be generous to a loaded machine.
PATIENCE_S = 60.0


def wait_for(condition: Callable[[], Optional[T]], what: str = "a condition",
             timeout: float = PATIENCE_S) -> T:
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while True:
        value = condition()
        if value:
            return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
