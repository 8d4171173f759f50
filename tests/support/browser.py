# SPDX-License-Identifier: MIT
"""Headless Chromium, driven by its DevTools protocol over a pipe. It opens only files."""

import base64
import contextlib
import json
import os
import select
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator

from .waiting import PATIENCE_S

# With no name resolved, nothing can leave the machine. Root cannot have the sandbox.
FLAGS = ["--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--hide-scrollbars",
         "--disable-background-networking", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-lcd-text"]
COMPLAINTS = ("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown",
              "Page.javascriptDialogOpening")


class Browser:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self._commands, self._replies = process.stdin, process.stdout
        self._unread = b""
        self._last_id = 0
        self._session: dict[str, str] = {}
        self._events: list[Any] = []
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Log", "Runtime":
            self._call(f"{domain}.enable")

    def _receive(self) -> Any:
        while b"\0" not in self._unread:
            assert select.select([self._replies], [], [], 4 * PATIENCE_S)[0], "Chromium hangs"
            more = os.read(self._replies.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

    def _call(self, method: str, **parameters: object) -> Any:
        self._last_id += 1
        self._commands.write(json.dumps({"id": self._last_id, "method": method,
                                         "params": parameters, **self._session}).encode() + b"\0")
        self._commands.flush()
        while (message := self._receive()).get("id") != self._last_id:
            pass
        assert "result" in message, message
        return message["result"]

    def _seen(self, *methods: str) -> list[Any]:
        return [event["params"] for event in self._events if event["method"] in methods]

    def open(self, page: Path, width: int = 1040, scheme: str = "light") -> None:
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=800,
                   deviceScaleFactor=1, mobile=False)
        self._call("Emulation.setEmulatedMedia",
                   features=[{"name": "prefers-color-scheme", "value": scheme}])
        self._call("Page.setLifecycleEventsEnabled", enabled=True)
        self._events.clear()
        loader = self._call("Page.navigate", url=page.resolve().as_uri())["loaderId"]
        while not any((event["name"], event["loaderId"]) == ("load", loader)
                      for event in self._seen("Page.lifecycleEvent")):
            self._receive()

    def requests(self) -> list[str]:
        """Since the page was opened, its own included."""
        return [event["request"]["url"] for event in self._seen("Network.requestWillBeSent")]

    def complaints(self) -> list[Any]:
        return self._seen(*COMPLAINTS)

    def evaluate(self, expression: str) -> Any:
        reply = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector: str, expression: str = "it.textContent") -> Any:
        """The value of `expression` for each element, which it calls `it`."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})")

    def hover(self, selector: str, across: float = 0.5) -> None:
        """Moves the mouse to that fraction of the element's width."""
        (box,) = self.each(selector,
                           "(it.scrollIntoViewIfNeeded(), it.getBoundingClientRect().toJSON())")
        self._call("Input.dispatchMouseEvent", type="mouseMoved",
                   x=box["x"] + across * box["width"], y=box["y"] + box["height"] / 2)

    def picture(self, last: str = "main") -> bytes:
        """A PNG of the page, down to the end of the element `last`."""
        (bottom,) = self.each(last, "it.getBoundingClientRect().bottom + scrollY")
        clip = {"x": 0, "y": 0, "width": self.evaluate("innerWidth"), "height": bottom + 16,
                "scale": 1}
        return base64.b64decode(self._call("Page.captureScreenshot", clip=clip,
                                           captureBeyondViewport=True)["data"])


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with tempfile.TemporaryDirectory(prefix="cgperf-browser-", ignore_cleanup_errors=True) as home:
        # It reads from descriptor 3, and writes to 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh",
                   "chromium-headless-shell", *FLAGS, f"--user-data-dir={home}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              env={"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home},
                              start_new_session=True) as process:
            try:
                yield Browser(process)
            finally:
                os.killpg(process.pid, signal.SIGKILL)
