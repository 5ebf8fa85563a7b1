"""Records whose coordinates say nothing about where a place is, or must not be used."""

import re
from collections.abc import Mapping

from ..folding import fold
from ..language.lexicon import any_language
from ..tables.columns import Roles
from ..tables.coordinates import is_blank

WITHHELD = "withheld or generalised"
CULTIVATED = "cultivated or captive"
ESTIMATED = "coordinates estimated by Relatum"

EXCLUSION_ROLES: Roles = {
    "withheld": ("informationWithheld",),
    "generalised": ("dataGeneralizations", "dataGeneralisations"),
    "secured": ("localitySecurity", "recordSecurity", "withheld"),
    "establishment": ("establishmentMeans",),
    "degree": ("degreeOfEstablishment",),
    "cultivation": ("cultivationStatus", "cultivated", "captive", "condicion"),
    "basis": ("basisOfRecord",),
    "georeferencer": ("georeferencedBy",),
    "protocol": ("georeferenceProtocol",),
    "sources": ("georeferenceSources",),
}

_NEGATIVES = frozenset({"0", "false", "no", "n", "f"})
_GROWN = re.compile(r"(?<!not )\b(cultiva|captiv|managed|planted|living_? ?specimen)")


def _any_of(key: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(any_language().entries('cultivated', key)))})\b")


_CULTIVATED, _NOT_CULTIVATED = _any_of("phrases"), _any_of("exceptions")


def is_negative(text: str) -> bool:
    return text.lower() in _NEGATIVES


def is_set(text: str) -> bool:
    return not is_blank(text) and not is_negative(text)


def is_withheld(cells: Mapping[str, str]) -> bool:
    return bool(cells) and any(is_set(cells.get(role, "")) for role in ("withheld", "generalised", "secured"))


def exclusion(cells: Mapping[str, str], description: str) -> str:
    """Why a record's position is no evidence, or "". `cells` has its non-empty cells in `EXCLUSION_ROLES`."""
    if cells:
        if any("relatum" in cells.get(role, "").lower() for role in ("georeferencer", "protocol", "sources")):
            return ESTIMATED
        status = " ".join(cells.get(role, "") for role in ("establishment", "degree", "basis", "cultivation")).lower()
        if _GROWN.search(status) or cells.get("cultivation", "").lower() in ("1", "true", "yes", "y"):
            return CULTIVATED
    text = fold(description)
    if _CULTIVATED.search(text) and _CULTIVATED.search(_NOT_CULTIVATED.sub("", text)):
        return CULTIVATED
    return ""
