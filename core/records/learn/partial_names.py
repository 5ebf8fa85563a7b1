"""Finds the listed names that a label gives only in part, or within a longer name of its own."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable

from ...geography.index import Gazetteer
from ...language.keys import name_key, name_parts
from ...language.lexicon import any_language
from .extents import kind_by_type, settlement_size

_FEWEST_LETTERS = 5
_MOST_LONGER = 12
_MOST_OF_ONE_FAMILY = 20
_MOST_WORDS = 8
# In any language, it starts with a short word that has no capital.
_QUALIFIER = re.compile(r"[ -][a-zà-ÿ]{1,5}[ -].+")
_FEATURE_WORDS = frozenset(word for feature in any_language().features for word in feature.split())


class PartialNames:
    def __init__(self, gazetteer: Gazetteer, keys: Iterable[str] | None, unlisted: Iterable[str] = ()) -> None:
        """For the keys of some descriptions' names, and those of them that the gazetteer lacks; or for any key."""
        self._gazetteer = gazetteer
        wanted = _Anything() if keys is None else {*keys, *(name_parts(key).specific for key in unlisted)}
        self._longer = _beginning_or_ending_with(wanted, gazetteer)

    def seats(self, key: str) -> list[str]:
        """Towns that share their county's name, and are commonly cut short: Tejupilco de Hidalgo for Tejupilco."""
        return [other for other in self._longer.get(key, ()) if _is_telling(key) and self._is_seat(other)]

    def qualified(self, key: str) -> list[str]:
        """Towns whose listed names go on to tell them from their namesakes, as Frankfurt am Main's does."""
        longer = self._longer.get(key, ()) if _is_telling(key) else ()
        return [other for other in longer if len(longer) <= _MOST_LONGER and self._goes_on(key, other)]

    def _goes_on(self, key: str, other: str) -> bool:
        entries = (self._gazetteer.entries[index] for index in self._gazetteer.by_key[other][:_MOST_LONGER])
        towns = (entry.name for entry in entries if settlement_size(entry.feature_type) >= 0)
        return any(name_key(_QUALIFIER.sub("", name)) == key for name in towns)

    def related(self, key: str, known: Collection[str]) -> list[str]:
        """Names that share its proper part, such as Cobb River for Cobb Valley."""
        specific, kind, group = name_parts(key)
        # A name that the reference records have placed needs no guess from its parts.
        within = [] if key in known else self._within(key)
        if kind in ("route", "admin") or group == "road.road":
            # A street may be named after anywhere, but a road that names two places runs between them.
            own = [specific] if kind != "route" and specific in known and name_parts(specific).kind else []
            return own or (within if len(within) > 1 else [other for other in within if name_parts(other).kind])
        family = [other for other in self._longer.get(specific, ()) if name_parts(other).specific == specific]
        if specific in _FEATURE_WORDS:  # Mount Pass has nothing to do with Mount Wood.
            family = []
        longer = self._longer.get(key, [])
        found = [specific] * (specific in known) + family[:_MOST_OF_ONE_FAMILY] + within
        found += longer if len(longer) <= _MOST_LONGER and _is_telling(key) else []
        if kind == "island":  # A peak or a town of the same name is on the mainland, or on another island.
            found = [other for other in found if key in other or self._is_island(other)]
        return [other for other in dict.fromkeys(found) if other != key]

    def _is_island(self, key: str) -> bool:
        types = [self._gazetteer.entries[index].feature_type for index in self._gazetteer.by_key.get(key, ())]
        return name_parts(key).kind == "island" or set(map(kind_by_type, types)) == {"island"}

    def _within(self, key: str) -> list[str]:
        """The longest listed names that are runs of its words."""
        words, found, start = key.split()[:_MOST_WORDS], [], 0
        while start < len(words) > 1:
            runs = ((end, " ".join(words[start:end])) for end in range(len(words), start, -1))
            start, run = next((one for one in runs if one[1] in self._gazetteer), (start + 1, ""))
            if _is_telling(run):
                found.append(run)
        return found

    def _is_seat(self, key: str) -> bool:
        counties = (self._gazetteer.entries[index].county for index in self._gazetteer.by_key[key][:_MOST_LONGER])
        return any(county and f" {name_key(county)} " in f" {key} " for county in counties) and not name_parts(key).kind


def _is_telling(key: str) -> bool:
    return len(key) >= _FEWEST_LETTERS and not _FEATURE_WORDS.issuperset(key.split())


class _Anything:
    def __contains__(self, _: object) -> bool:
        return True


def _beginning_or_ending_with(wanted: Container[str], gazetteer: Gazetteer) -> dict[str, list[str]]:
    longer = defaultdict(list)
    for key in gazetteer.code_of:
        space = key.find(" ")
        while space > 0:
            if key[:space] in wanted:
                longer[key[:space]].append(key)
            if key[space + 1 :] in wanted:
                longer[key[space + 1 :]].append(key)
            space = key.find(" ", space + 1)
    return longer
