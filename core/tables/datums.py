"""Coordinate systems by the names and codes that collections give them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from . import proj_database
from .proj_database import name_words

WGS84 = "EPSG:4326"
_WGS84_CODE = 4326

# Names as people shorten them, with their words joined. Any other is looked up in PROJ's database.
_USUAL_GRIDS = {
    "nztm(?:2000|2k)?[en]?|newzealandtransversemercator": 2193,
    "nzmg[en]?|newzealandmapgrid": 27200,
    "(?:british|os|uk)nationalgrid|bng": 27700,
    "irish(?:national)?grid": 29903,
    "itm|irishtransversemercator": 2157,
    "lambert93|l93": 2154,
    "lambert(?:ii|2)(?:etendu|e)": 27572,
    "lv95": 2056,
    "lv03": 21781,
}
# Those within 2 m of WGS 84 count as it. The letter is the hemisphere of all their UTM zones.
_USUAL_DATUMS = {
    "(?:wgs|worldgeodetic(?:system)?)84|itrf|sirgas": (_WGS84_CODE, ""),
    "(?:nad|northamerican?)83|etrs": (_WGS84_CODE, "N"),
    "gda|mga|geodeticaustralia|geocentricaustralia|nzgd(?:2000|2k)": (_WGS84_CODE, "S"),
    "(?:nad|northamerican?)27": (4267, ""),
    "(?:agd|amg)66": (4202, ""),
    "(?:agd|amg)84": (4203, ""),
    "(?:nzgd|nzgeodetic)49": (4272, ""),
    "ed50": (4230, ""),
    "osgb36": (4277, ""),
    "psad56|provisionalsouthamerican": (4248, ""),
    "sad69": (4618, ""),
    "wgs72": (4322, ""),
}
# These are places or initials too, so in a description they count only beside the word "datum".
_OTHER_NAMES = {"potsdam": 4314, "corregoalegre": 4225, "geodetic49": 4272}
# As GPS receivers abbreviate them.
_OTHER_NAMES |= {
    "ordsrvygrtbritn": 4277,
    "ordsrvygb": 4277,
    "astrlngeod66": 4202,
    "astrlngeod84": 4203,
    "provsam56": 4248,
}
_BY_YEAR = {"27": "NAD27", "83": "NAD83", "84": "WGS84"}
_YEAR = re.compile(r"(?:19)?(27|83|84)|19\d\d|20[012]0")
_CODE = re.compile(r"(?i)(?:^(?=\d{4,5}(?:\.0)?$)|epsg\D{0,7}(?:0/|\d+\.\d+:)?|srid\W{0,3})(\d{4,5})(?!\d)")
_EARLIER = re.compile(
    r"(?i)\b(?:from|orig\w*|formerly|previously|was|not(?! rec| stat| kn)|antes|(?:convert|transform|umger)\w* "
    r"(?:de|desde|do|du|depuis|aus|von))\b[^);,]{0,40}?(?=[);,]|$|\bto\b)"
)
_CHANGED_TO = re.compile(r"(?i)\b(?:to|into|para|vers|nach|(?:convert|transform)\w* (?:a|al|en))\b|->|→")
_LONGEST_TEXT, _LONGEST_NAME = 200, 9
# A name with fewer letters and no year, such as "Cape" or "Lake", counts only by itself.
_DISTINCT_LETTERS = 5


@lru_cache(maxsize=1024)
def crs_named(text: str) -> str:
    """The system of some degrees, as a code such as "EPSG:4267". It is "" where the text names none that is known."""
    if text in ("", WGS84):
        return text
    if (written := _code_in(text)) and (code := proj_database.degrees_for_code(written)):
        return f"EPSG:{code}"
    if grid := grid_named(text):
        return grid
    return f"EPSG:{code}" if (code := _datum(text)[0]) else ""


@lru_cache(maxsize=1024)
def grid_named(text: str) -> str:
    """The same for eastings and northings. For a UTM zone as people write it, see `zone_crs`."""
    if code := _code_in(text):
        return f"EPSG:{code}" if proj_database.grid_unit_m(code) else ""
    words = name_words(_as_it_is_now(text))
    if usual := next((code for name in _runs(words) if (code := _usual_grid(name))), None):
        return f"EPSG:{usual}"
    # Only in PROJ's own "WGS 84 / UTM zone 11S" is the S sure to mean south.
    if len(words) < 3 or ("utm" in words and not re.search(r"/ UTM zone|_UTM_Zone_", text)):
        return ""
    code = proj_database.grids_by_name().get("".join(words))
    return f"EPSG:{code}" if code else ""


@lru_cache(maxsize=4096)
def zone_crs(zone: int, hemisphere: str, datum: str) -> str:
    """The code of a UTM zone, "N" or "S" of the equator. It is "" if the datum has no such zone."""
    code, only_in = _datum(datum)
    if not 1 <= zone <= 60 or only_in not in ("", hemisphere):
        return ""
    if code in (None, _WGS84_CODE):
        return f"EPSG:{(32600 if hemisphere == 'N' else 32700) + zone}"
    found = proj_database.utm_zones(code).get((zone, hemisphere))
    return f"EPSG:{found}" if found else ""


def usual_datum_in(text: str) -> bool:
    """Whether the text has a name that can only be a datum's, wherever it stands."""
    words = name_words(text)
    return "amg" in words or any(map(_usual_datum, _runs(words)))


def is_datums_name(text: str) -> bool:
    """Whether the whole text is a name or a code."""
    return "".join(name_words(text)) in proj_database.datums_by_name() or bool(re.fullmatch(r"(?i)epsg\W*\d+", text))


def usual_grid_in(text: str) -> bool:
    return any(map(_usual_grid, _runs(name_words(text))))


def grid_unit_m(crs: str) -> float:
    """The length of a projected system's unit. It is taken for the metre where the system has no code."""
    return (proj_database.grid_unit_m(code) if (code := _code_in(crs)) else None) or 1.0


@lru_cache(maxsize=1024)
def _datum(text: str) -> tuple[int | None, str]:
    """The code of its degrees, and any hemisphere that it keeps to. Two datums that differ are as none."""
    if (written := _code_in(text)) and (code := proj_database.degrees_for_code(written)):
        return code, ""
    if year := _YEAR.fullmatch(text.strip().removesuffix(".0")):
        text = _BY_YEAR.get(year[1], "")
    words = name_words(_as_it_is_now(text))
    if usual := {datum for name in _runs(words) if (datum := _usual_datum(name))}:
        return max(usual) if len({code for code, _ in usual}) == 1 else (None, "")
    if "amg" in words:  # The grid's two datums are within 5 m of each other.
        return _USUAL_DATUMS["(?:agd|amg)66"]
    for name in _runs(words):
        is_distinct = len(name) >= _DISTINCT_LETTERS or not name.isalpha() or name == "".join(words)
        if is_distinct and (code := _OTHER_NAMES.get(name) or proj_database.datums_by_name().get(name)):
            return code, ""
    return None, ""


def _as_it_is_now(text: str) -> str:
    """Of "WGS84 (converted from NAD27)" or "NAD27 converted to WGS84", the part that the numbers are in."""
    text = _EARLIER.sub(" ", text[:_LONGEST_TEXT])
    last = _CHANGED_TO.split(text)[-1]
    return last if last != text and (usual_datum_in(last) or _CODE.search(last)) else text


def _code_in(text: str) -> int | None:
    code = None if _YEAR.fullmatch(text.strip().removesuffix(".0")) else _CODE.search(_as_it_is_now(text).strip())
    return int(code[1]) if code else None


def _runs(words: list[str]) -> Iterator[str]:
    """Every run of neighbouring words, joined, the longest first."""
    for length in range(min(len(words), _LONGEST_NAME), 0, -1):
        for start in range(len(words) - length + 1):
            yield "".join(words[start : start + length])


_GRID_NAMES, _DATUM_NAMES = (
    re.compile("|".join(f"({names})" for names in usual)) for usual in (_USUAL_GRIDS, _USUAL_DATUMS)
)


def _usual_grid(name: str) -> int | None:
    match = _GRID_NAMES.fullmatch(name)
    return list(_USUAL_GRIDS.values())[match.lastindex - 1] if match and match.lastindex else None


def _usual_datum(name: str) -> tuple[int, str] | None:
    match = _DATUM_NAMES.fullmatch(name)
    return list(_USUAL_DATUMS.values())[match.lastindex - 1] if match and match.lastindex else None
