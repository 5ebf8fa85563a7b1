"""The *spellings* under which a map's roads and streams are filed, and those under which a label's name is sought.

"US 395" on the map and "Hwy. 395" on a label have one spelling, and so do "Coldwater Creek" and "Cold Water Cr.".
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ...language.keys import name_key, name_parts
from ...language.likeness import misspellings
from ...progress import Progress

SAME, ALIKE, NAMED_AFTER = range(3)
"""How a label's name matches a line: as it stands; with another word for road or stream; or as a place that the line
is named after, as Cobb Valley does the Cobb River."""

ROAD, STREAM, ROUTE, MINOR_ROUTE = "road", "stream", "route", "minor route"

_COMPASS = "north|south|east|west|northeast|northwest|southeast|southwest|ne|nw|se|sw"
_ADDRESS = re.compile(rf"^(?:{_COMPASS}|old) (?=\S+ )|(?<=\w) (?:{_COMPASS}|[nsew])$")
_FORK = re.compile(r"^.*\b(?:fork|branch|arm|prong) (?=\S+ )")
_PLURAL = re.compile(r"(?<=\w{3})s\b")
# A letter before the digits is part of the number ("S-2", "D 12"), but not that of "I-80" or "U.S. 101".
_NUMBER = re.compile(
    r"(?:\bu s(?:outh)? |\b(?P<letter>[a-hj-z](?= ?\d)|(?:north|south|east|west)(?= )) ?)?"
    r"0*(?P<digits>\d+)(?P<rest>[a-z]*\d*)"
)
# Kansas, Michigan and Nebraska put their initial before a highway's number. A name's key spells an N out.
_STATE_LETTERS = ("k", "m", "n")
_MINOR = re.compile(r"\b(?:county|cr|creek|forest|fs|fr|usfs|nf|nfs|blm)(?![a-z])")
_NUMBERED = re.compile(r"(?:[a-z]+ ){0,4}[a-z]{0,3}\d\w*")
_SEPARATORS, _ROUTE_SEPARATORS = re.compile(r"[;|]"), re.compile(r"[;|,]")
_SLIPS_FROM = 7
_NEVER_LINES = ("admin", "map", "range", "region", "island", "reserve")


class Spelling(NamedTuple):
    kind: str
    text: str
    is_whole: bool = True
    """False for the proper part of a name alone, such as "mill" for Mill Creek and Mill Stream."""


def filed_under(names: str, kind: str) -> set[Spelling]:
    """The spellings of a map's road or stream. `names` may hold several, with ";" between them."""
    spellings = set()
    for key in filter(None, map(name_key.__wrapped__, _SEPARATORS.split(names))):
        for form in {key, _ADDRESS.sub("", key)} if kind == ROAD else {key}:
            specific, stated, _ = name_parts.__wrapped__(form)
            spellings.add(Spelling(kind, _squashed(form)))
            if stated == kind or (kind == STREAM and stated in ("valley", "")):
                spellings.add(Spelling(kind, _squashed(specific), False))
            elif stated == ROUTE and kind == ROAD:
                spellings.update(_routes(form))
    return spellings


def filed_under_numbers(routes: str) -> set[Spelling]:
    """The spellings of a map's route numbers, such as "CA 120;CA 49"."""
    return {spelling for route in _ROUTE_SEPARATORS.split(routes) for spelling in _routes(name_key(route))}


def route_title(routes: str, spelling: Spelling | None) -> str:
    """The one of a map's route numbers that has this spelling, or ""."""
    route = next((one.strip() for one in _ROUTE_SEPARATORS.split(routes) if spelling in filed_under_numbers(one)), "")
    return f"route {route}" if route[:1].isdigit() else route


def matches_among(
    keys: Sequence[str], filed: Collection[Spelling], progress: Progress
) -> Iterator[tuple[int, Spelling, int]]:
    """The number of each name, with each of the map's spellings that it matches and how; a name's surest first."""
    unfound, choices = defaultdict(list), defaultdict(list)
    for name, key in enumerate(progress.watch(keys)):
        sought = list(_sought_under(key))
        found = [(name, spelling, match) for spelling, match in sought if spelling in filed]
        yield from found
        for spelling, match in () if found else sought:
            if match == ALIKE and _may_be_misspelt(spelling):
                unfound[spelling.kind, spelling.text[0]].append((name, spelling.text))

    for spelling in filter(_may_be_misspelt, filed):
        choices[spelling.kind, spelling.text[0]].append(spelling.text)
    for (kind, initial), own in progress.watch(unfound.items(), every=1):
        for at, text in misspellings([text for _, text in own], choices[kind, initial]):
            yield own[at][0], Spelling(kind, text, False), ALIKE


def _may_be_misspelt(spelling: Spelling) -> bool:
    """Whether it is a proper name so long that a slip is unlikely to make another."""
    return not spelling.is_whole and len(spelling.text) >= _SLIPS_FROM and spelling.text.isalpha()


def _sought_under(key: str) -> Iterator[tuple[Spelling, int]]:
    """The spellings that a label's name may be filed under, each with how it would match; the surest first."""
    specific, kind, _ = name_parts(key)
    whole, proper = _squashed(key), _squashed(specific)
    if kind == ROUTE or (kind in (ROAD, "") and _NUMBERED.fullmatch(key)):
        for number, spelling in enumerate(_routes(key)):
            yield spelling, ALIKE if number else SAME
            yield Spelling(MINOR_ROUTE if spelling.kind == ROUTE else ROUTE, spelling.text), NAMED_AFTER
    if kind == ROAD:
        yield Spelling(ROAD, whole), SAME
        yield Spelling(ROAD, _squashed(_ADDRESS.sub("", key))), ALIKE
        yield Spelling(ROAD, proper, False), ALIKE
    elif kind == STREAM:
        yield Spelling(STREAM, whole), SAME
        yield Spelling(STREAM, proper, False), ALIKE
        yield Spelling(STREAM, _squashed(_FORK.sub("", key))), NAMED_AFTER
        yield Spelling(ROAD, whole, False), NAMED_AFTER
    elif " " in key and kind not in _NEVER_LINES:  # One word alone is far more often a town.
        yield Spelling(STREAM, whole), SAME
        yield Spelling(ROAD, whole), SAME
        if kind == "valley":
            yield Spelling(STREAM, proper, name_parts(specific).kind == STREAM), ALIKE
        yield Spelling(ROAD, whole, False), NAMED_AFTER
        if kind:
            yield Spelling(STREAM, whole, False), NAMED_AFTER


def _routes(key: str) -> list[Spelling]:
    """A route's number; and where that ends in a letter ("99W") or has a state's ("K-4"), the number without it."""
    found = _NUMBER.search(key)
    if not found:
        return []
    kind = MINOR_ROUTE if _MINOR.search(key) else ROUTE
    letter, digits, rest = (found["letter"] or "")[:1], found["digits"], found["rest"]
    texts = [letter + digits + rest, letter + digits] if rest.isalpha() else [letter + digits + rest]
    if kind == ROUTE and letter in _STATE_LETTERS:
        texts.append(digits + rest)
    return [Spelling(kind, text) for text in texts]


def _squashed(key: str) -> str:
    return _PLURAL.sub("", key).replace(" ", "")
