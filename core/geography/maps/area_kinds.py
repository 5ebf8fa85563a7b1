"""Tells an area's kind from its type, its layer's name or its own name."""

import re

from ...folding import fold
from .areas import COUNTRY, COUNTY, ISLAND, LAKE, LAND, PARK, STATE

# The first that matches wins, so a state park is a park. The codes are TIGER's and NHD's.
_WORDS = (
    (COUNTY, r"adm(?:in)? ?2|admin level ?6|g4020|county$|counties"),
    (STATE, r"adm(?:in)? ?1|admin level ?4|g4000"),
    (COUNTRY, r"adm(?:in)? ?0|admin level ?2"),
    (PARK, r"parks?|reserves?|preserves?|protected|forests?|wilderness|monuments?|refuges?|conservation|sanctuary"
           r"|parques?|reservas?|parcs?|nps|padus|wdpa"),
    (LAKE, r"lakes?|reservoirs?|water|\w*waterbod(?:y|ies)|areawater|lakepond|ponds?|lagoons?|lagos?|lagunas?|lacs?"
           r"|h20[34]\d|^390$|^436$"),
    (ISLAND, r"islands?|islets?|islas?|ilhas?|iles?"),
    (COUNTY, r"county|(?<!land )(?<!ranger )districts?|municip\w+|mun|parish(?:es)?|territorial authorit\w+|kreise?"),
    (STATE, r"states?(?! (?:land|trust))|provinces?|land districts?|estados?|provincias?|departamentos?|entidad(?:es)?"
            r"|ent|uf"),
    (COUNTRY, r"country|countries|pais(?:es)?"),
    (LAND, r"land(?! ?(?:use|cover|own|manage|grant|parcel|survey))|coast(?:lines?)?|gshhs"),
)  # fmt: skip
_PATTERNS = [(kind, re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")) for kind, words in _WORDS]
_SPACES = re.compile(r"[\W_]+")


def kind_in(text: str) -> str:
    """The kind that a type or a layer's name stands for, or ""."""
    words = _SPACES.sub(" ", fold(text))
    return next((kind for kind, pattern in _PATTERNS if pattern.search(words)), "")


def kind_of_name(name: str) -> str:
    """The same for an area's own name, such as Inyo County. In names the other kinds' words are too loose."""
    kind = kind_in(name)
    return kind if kind in (PARK, LAKE, ISLAND) or name.lower().endswith(" county") else ""
