"""Relatum's note of what it entered in a row.

It tells that from what a person has typed since, and lets it be undone.
"""

import json
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from ..errors import RelatumError

ENTERED_NOTE = "relatumEntered"


@dataclass
class Entered:
    position: list[float] = field(default_factory=list)
    """Latitude and longitude in WGS 84, and any radius in metres. Empty for a row that was given none."""
    by: str = ""
    status: str = ""
    """The verification status, if that was filled in."""
    remarks: int = 0
    """The checksum of the remarks, if they were filled in."""
    decision: list[str] = field(default_factory=list)
    """The ID and the status of the reviewer's decision, if it came from one."""
    earlier: dict[str, Any] = field(default_factory=dict)
    """What the cells had held, by their terms."""

    @classmethod
    def read(cls, text: str) -> "Entered | None":
        try:
            return cls(**json.loads(text)) if text else None
        except (ValueError, TypeError) as error:
            raise RelatumError(
                f"A cell of {ENTERED_NOTE} cannot be read. Empty it, or undo its edit: {text[:60]}"
            ) from error

    def written(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if value}, ensure_ascii=False)


def checksum(text: str) -> int:
    """The same whatever a file format does to the spaces."""
    return crc32(" ".join(text.split()).encode())
