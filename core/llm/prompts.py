"""Prompts are text files with $placeholders. A user's folder can replace any of them."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template

from ..errors import RelatumError
from ..resources import RESOURCES

SHIPPED = RESOURCES / "prompts"


@dataclass(frozen=True)
class Prompts:
    folder: Path | None = None

    @cached_property
    def _texts(self) -> dict[str, str]:
        if self.folder and not self.folder.is_dir():
            raise RelatumError(f"The folder of prompts {self.folder} does not exist.")
        texts = {}
        for shipped in SHIPPED.glob("*.txt"):
            path = self.folder / shipped.name if self.folder and (self.folder / shipped.name).is_file() else shipped
            try:
                texts[path.stem] = path.read_text(encoding="utf-8-sig").strip()
            except UnicodeDecodeError:
                raise RelatumError(f"Save {path} as UTF-8.") from None
        return texts

    def fill(self, prompt: str, **values: str) -> str:
        try:
            return Template(self._texts[prompt]).substitute(values)
        except (KeyError, ValueError):
            allowed = ", ".join(f"${name}" for name in values)
            raise RelatumError(f"The prompt {prompt}.txt may use only {allowed}, and $$ for a dollar sign.") from None


def quoted(text: str) -> str:
    """On one line and in quotes, so that a label cannot pass for another record or for an instruction."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)
