"""Records whose coordinates say nothing about where a place is, or must not be used."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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


def is_negative(text: str) -> bool:
    return text.lower() in _NEGATIVES


def is_set(text: str) -> bool:
    return not is_blank(text) and not is_negative(text)


def is_withheld(cells: Mapping[str, str]) -> bool:
    return bool(cells) and any(is_set(cells.get(role, "")) for role in ("withheld", "generalised", "secured"))


def exclusion(cells: Mapping[str, str]) -> str:
    """Why a record's position is no evidence, or "". `cells` has its cells in `EXCLUSION_ROLES`."""
    if any("relatum" in cells.get(role, "").lower() for role in ("georeferencer", "protocol", "sources")):
        return ESTIMATED
    return CULTIVATED if is_cultivated(cells) else ""


def is_cultivated(cells: Mapping[str, str]) -> bool:
    status = " ".join(cells.get(role, "") for role in ("establishment", "degree", "basis", "cultivation")).lower()
    return bool(_GROWN.search(status)) or cells.get("cultivation", "").lower() in ("1", "true", "yes", "y")


def tell_of_cultivation(descriptions: Iterable[str]) -> NDArray[np.bool_]:
    """Which descriptions say that the specimen was grown or kept."""
    texts = pa.array(map(fold, descriptions), pa.large_string())
    is_told = np.array(pc.match_substring_regex(texts, _any_of("phrases")))
    without_exceptions = pc.replace_substring_regex(texts.filter(is_told), _any_of("exceptions"), "")
    is_told[is_told] = pc.match_substring_regex(without_exceptions, _any_of("phrases"))
    return is_told


def _any_of(key: str) -> str:
    return rf"\b(?:{'|'.join(sorted(any_language().entries('cultivated', key)))})\b"
