"""Requests to the maps' sources, or to one mirror of them all."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....errors import RelatumError
from ....progress import Progress
from ....web import Save, SizeOf, Unreachable

# Amazon's S3 answers 403 for a file that it does not have, unless its folder may be listed.
_NOT_THERE = (403, 404)


class NotFetched(RelatumError):
    """A source did not give what was asked for."""


class NotThere(NotFetched):
    """It has no such file."""


@dataclass(frozen=True)
class Web:
    save: Save
    size_of: SizeOf
    scratch: Path
    """A folder for files that are not kept."""
    mirror: str = ""
    """It has each source under the name of its host, as in MIRROR/download.geofabrik.de/index-v1.json."""

    def download(self, address: str, path: Path, progress: Progress) -> Path:
        address = self._routed(address)
        try:
            status = self.save(address, path, progress)
        except Unreachable as error:
            path.unlink(missing_ok=True)
            raise NotFetched(f"{address} could not be downloaded: {error}.") from error
        if status != 200:
            path.unlink(missing_ok=True)
            raise (NotThere if status in _NOT_THERE else NotFetched)(f"{address} answered with HTTP {status}.")
        return path

    def json(self, address: str, progress: Progress) -> dict[str, Any]:
        try:
            content = json.loads(self.download(address, self.scratch / "reply.json", progress).read_bytes())
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict):
            raise NotFetched(f"{self._routed(address)} did not answer with the JSON that was expected.")
        return content

    def size(self, address: str, progress: Progress) -> int | None:
        """In bytes, if the server says."""
        return self.size_of(self._routed(address), progress)

    def _routed(self, address: str) -> str:
        """Some addresses come from a source's reply, and must not lead to a file on this machine."""
        if not address.startswith(("https://", "http://")):
            raise NotFetched(f"A source gave '{address[:200]}', which is not a web address.")
        if not self.mirror or address.startswith(f"{self.mirror}/"):
            return address
        return f"{self.mirror}/{address.partition('://')[2]}"
