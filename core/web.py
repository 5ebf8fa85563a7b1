"""HTTP, as it is passed into the engine."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from .errors import RelatumError
from .progress import Progress


class Reply(NamedTuple):
    status: int
    body: bytes


class Unreachable(Exception):
    """No whole reply came. The message says why."""


Fetch = Callable[[str, Progress], Reply]
Save = Callable[[str, Path, Progress], int]
"""Writes a reply of any size to a file, and gives its status."""
SizeOf = Callable[[str, Progress], int | None]
"""The bytes that a reply would have, if the server says."""


def checked_address(address: str) -> str:
    """A server's address, ready to have a path added."""
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise RelatumError(
            f"'{address}' is not a server's address. It starts with https:// or http://, and has no '?'."
        )
    return parts.geturl().rstrip("/")
