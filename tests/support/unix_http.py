# SPDX-License-Identifier: MIT
"""HTTP over a Unix socket, and JSON read more strictly than Python does by default."""

import contextlib
import http.client
import json
import socket
import urllib.parse
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any, Iterator

from .waiting import PATIENCE_S


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    assert len(members) == len(pairs), f"a key stands twice among {[key for key, _ in pairs]}"
    return members


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def parse_json(text: bytes) -> Any:
    return json.loads(text.decode(), object_pairs_hook=_unique_keys, parse_constant=_refuse)


@dataclass
class Reply:
    status: int
    headers: Message
    body: bytes

    def json(self) -> Any:
        return parse_json(self.body)


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, path: Path) -> None:
        super().__init__("localhost")
        self.socket_path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(PATIENCE_S)
        self.sock.connect(str(self.socket_path))


def target(route: str, parameters: dict[str, Any]) -> str:
    """A list repeats its parameter. A Cgroup stands for its path."""
    pairs = [(name, getattr(value, "path", value)) for name, values in parameters.items()
             for value in (values if isinstance(values, list) else [values])]
    query = urllib.parse.urlencode(pairs, quote_via=urllib.parse.quote)
    return f"{route}?{query}" if query else route


@contextlib.contextmanager
def opened(path: Path, request_target: str,
           method: str = "GET") -> Iterator[http.client.HTTPResponse]:
    with contextlib.closing(UnixConnection(path)) as connection:
        connection.request(method, request_target)
        with connection.getresponse() as response:
            yield response


def request(path: Path, request_target: str, method: str = "GET") -> Reply:
    with opened(path, request_target, method) as response:
        return Reply(response.status, response.headers, response.read())
