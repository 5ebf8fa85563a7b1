"""The names of countries, states and counties, however they are written.

Codes and translations are ISO 3166's, from pycountry. It is loaded on first use, and each translation only when a name
has not been found without it.
"""

import gettext
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from configparser import ConfigParser
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from ..folding import fold
from ..resources import RESOURCES

_WORD = re.compile(r"[^\W_]+")
_LEVEL_WORDS = re.compile(
    r"\b(county|counties|co|cnty|parish|land district|district|dist|province|provincia|prov|state|estado|edo|region"
    r"|^condado|^comte(?: du?)?"
    r"|departamento|departement|department|depto|dpto|dept|dep|municipio|mpio|landkreis|kreis|sheng|of|de|del|da|do|the)\b"
)
_SHORT_WORDS = {"st": "saint", "ste": "sainte", "sta": "santa", "mt": "mount", "n": "north", "s": "south"}
_ALTERNATIVES = re.compile(r"[()\[\]=/]| - ")
_STATE_CODE = re.compile(r"[A-Za-z]{2}-\w{1,3}")
_LABEL_LANGUAGES = ("en", "es", "pt", "pt_BR", "fr", "de")
_OTHER_LANGUAGES = ("it", "nl", "sv", "da", "nb_NO", "fi", "is", "et", "lt", "lv", "pl", "cs", "sk", "hu", "ro", "hr",
                    "sl", "tr", "ca", "id", "el", "ru", "uk", "ja", "zh_CN")  # fmt: skip
_SHORTEST_CUT = 3


@lru_cache(maxsize=20_000)
def area_key(name: str) -> str:
    """Both "St. Louis Co." and "SAINT LOUIS" give "saint louis"."""
    return _key(name)


def _key(name: str) -> str:
    every_word = " ".join(_WORD.findall(fold(name.replace("&", " and "))))
    words = _LEVEL_WORDS.sub("", every_word).split() or every_word.split()
    if len(joined := "".join(words)) == len(words) or len(joined) <= 2:
        return joined
    return " ".join([_SHORT_WORDS.get(word, word) for word in words])


def has_level_word(name: str) -> bool:
    """True for "Región Cañada", which is therefore not Canada."""
    return bool(_LEVEL_WORDS.match(fold(name).removeprefix("the ")))


def is_ordinary_word(key: str) -> bool:
    """True for an area's key, such as "central", that far more often means something else."""
    return key in listed("in descriptions")["ordinary words"]


@cache
def _file() -> ConfigParser:
    file = ConfigParser()
    file.read(RESOURCES / "areas.ini", encoding="utf-8")
    return file


@cache
def listed(section: str) -> dict[str, list[str]]:
    """A section of resources/areas.ini. Its keys are in lower case."""
    file = _file()
    lines = file[section].items() if section in file else ()
    return {key: [item.strip() for item in line.split(",")] for key, line in lines}


@cache
def aliases(level: str) -> dict[str, list[str]]:
    """The well-known areas that each abbreviation, or other name, may stand for."""
    found = defaultdict(list)
    for name, others in listed(level).items():
        for key in dict.fromkeys(map(area_key, others)):
            found[key].append(name)
    return dict(found)


@cache
def well_known_areas() -> frozenset[str]:
    return frozenset([*listed("country"), *listed("state")])


@lru_cache(maxsize=5000)
def country_code(name: str) -> str:
    """The two-letter ISO code of a country, from any of its codes and names; "" if it is not recognised."""
    if not (key := area_key(name)):
        return ""
    for languages in ((), _LABEL_LANGUAGES, _OTHER_LANGUAGES):
        if code := _countries(languages).get(key):
            return code
    codes = set(map(country_code, _alternatives(name))) - {""}
    return codes.pop() if len(codes) == 1 else ""


@lru_cache(maxsize=5000)
def state_codes(name: str, country: str = "") -> tuple[str, ...]:
    """The ISO codes, such as US-VA, of the states that a name may stand for. `country` is a code, and picks among them.

    A *state* is any subdivision that ISO lists, so it may be a province, a department or an English county.
    """
    if not (key := area_key(name)):
        return ()
    if _STATE_CODE.fullmatch(name) and (state := _iso().subdivisions.get(code=name)):
        return (state.code,)
    is_ordinary = is_ordinary_word(key) and len(key) > 2
    if is_ordinary and not country:  # Half the world has a Central or a Western.
        return ()
    for languages in ((), _LABEL_LANGUAGES):
        if codes := _states(country, languages).get(key):
            return codes
    if country and not is_ordinary and (codes := _cut_short(key, country)) and country_code(name) != country:
        return codes
    if country and key in listed("state") and country_code(name) != country:  # Then it is the country that is wrong.
        return state_codes(name)
    return next(filter(None, (state_codes(part, country) for part in _alternatives(name))), ())


def standard_key(level: str, name: str, country: str = "") -> str:
    """One key for all the names of a country, or of a state in the country with that code."""
    if level == "country" and (code := country_code(name)):
        return area_key(_iso().countries.get(alpha_2=code).name)
    if level == "state" and len(keys := state_keys(name, country)) == 1:
        return keys[0]
    return area_key(name)


def state_keys(name: str, country: str = "") -> list[str]:
    """The standard key of each state that a name may stand for."""
    names = (_iso().subdivisions.get(code=code).name for code in state_codes(name, country))
    return list(dict.fromkeys(area_key(name.partition("[")[0]) for name in names))


def area_codes(level: str, name: str, country: str = "") -> tuple[str, ...]:
    """The ISO codes that the name of a country or a state may stand for."""
    if level == "country":
        return tuple(filter(None, [country_code(name)]))
    return state_codes(name, country) if level == "state" else ()


def country_of_state(name: str) -> str:
    """The code of the country that a state is in, if that is one whose states are well known and it has no namesake."""
    countries = {code[:2] for code in state_codes(name)}
    return countries.pop() if len(countries) == 1 and countries <= set(listed("in descriptions")["states of"]) else ""


def covered_by(country: str) -> list[str]:
    """The codes of the countries in which a record of this one may rightly lie."""
    return [country, *listed("also covers").get(country.lower(), ())]


@lru_cache(maxsize=5000)
def are_apart(codes: tuple[str, ...], others: tuple[str, ...]) -> bool:
    """Whether two recognised areas are surely not the same ground. England and Cumbria are not apart."""
    is_within = any(
        set(_with_wider(code)) & set(wider) for own, wider in ((codes, others), (others, codes)) for code in own
    )
    return bool(codes and others) and not is_within


def _with_wider(code: str) -> Iterator[str]:
    yield code
    if "-" not in code:
        yield from (country.upper() for country, covered in listed("also covers").items() if code in covered)
    elif parent := _iso().subdivisions.get(code=code).parent_code:
        yield from _with_wider(parent)


@cache
def keys_in_descriptions(country: str) -> frozenset[str]:
    """The keys that may name an area in a description from the country with this code, or else from anywhere."""
    rules = listed("in descriptions")
    scopes = [country] if country else rules["states of"]
    tables = [_states(scope, tier) for scope in scopes for tier in ((), _LABEL_LANGUAGES)]
    keys = {key for key in chain(*tables, _countries(()), _countries(_LABEL_LANGUAGES)) if len(key) > 3}
    # Of the codes, only the usual ones: "AND" and "PER" are words too.
    keys |= {*aliases("state"), *(_key(name) for _, name in _other_names()), *rules["country codes"]}
    return frozenset(keys - set(rules["ordinary words"]))


def _iso() -> Any:
    import pycountry  # Here, because most steps never need it.

    return pycountry


def _alternatives(name: str) -> list[str]:
    """ "Myanmar (Burma)" and "United States - California (CA)" each give several names."""
    parts = _ALTERNATIVES.split(name)
    return parts if len(parts) > 1 else []


@cache
def _countries(languages: tuple[str, ...]) -> dict[str, str]:
    """The code for each key of a name in these languages. With none, for each code and each English name."""
    names = [
        (country["alpha_2"], name)
        for country in map(dict, _iso().countries)
        for field in ("name", "common_name", "official_name", "alpha_2", "alpha_3")
        if (name := country.get(field))
    ]
    if languages:
        return {_key(name): code for code, name in _translated(names, "iso3166-1", languages)}
    found = {_key(name): code for code, name in (*names, *_other_names()) if "-" not in code}
    return {key: found[meanings[0]] for key, meanings in aliases("country").items()} | found


@cache
def _states(country: str, languages: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The same, for the states of the country with this code, or else of all."""
    states = (_iso().subdivisions.get(country_code=country) or ()) if country else _iso().subdivisions
    names = sorted((state.code, state.name) for state in states)
    if languages:
        return _codes_by_key(_translated(names, "iso3166-2", languages))
    codes = {code for code, _ in names}
    # ISO writes "Catalunya [Cataluña]" and "Asturias, Principado de".
    names += [(code, part) for code, name in names if "[" in name for part in name.split("[")]
    names += [(code, name.partition(",")[0]) for code, name in names if "," in name]
    names += [(code, name) for code, name in _other_names() if code in codes]
    # A bare number is as likely to be GeoNames' as ISO's.
    names += [(code, code[3:]) for code in sorted(codes) if country and not code[3:].isdigit()]
    found = _codes_by_key(names)
    for key, meanings in aliases("state").items():
        meant = [
            code
            for name in meanings
            for code in found.get(name, ())
            if code[:2] in listed("in descriptions")["states of"]
        ]
        if meant:
            found[key] = tuple(dict.fromkeys([*found.get(key, ()), *meant]))
    return found


def _cut_short(key: str, country: str) -> tuple[str, ...]:
    """The one state whose name starts so: "Calif.", or "Veracruz" for Veracruz de Ignacio de la Llave."""
    states = _states(country, ())
    codes = {code for other, own in states.items() if other.startswith(key) for code in own}
    return tuple(codes) if len(codes) == 1 and len(key) >= _SHORTEST_CUT else ()


def _codes_by_key(names: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for code, name in names:
        if code not in (codes := found.get(key := _key(name), ())):
            found[key] = (*codes, code)
    return found


def _other_names() -> Iterator[tuple[str, str]]:
    return ((code.upper(), name) for code, names in listed("other names").items() for name in names)


def _translated(names: list[tuple[str, str]], standard: str, languages: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each code with each translation of its name. The catalogues are read directly, since gettext would keep them."""
    for language in languages:
        if path := gettext.find(standard, _iso().LOCALES_DIR, [language]):
            with Path(path).open("rb") as file:
                translate = gettext.GNUTranslations(file).gettext
            yield from ((code, other) for code, name in names if (other := translate(name)) != name)
