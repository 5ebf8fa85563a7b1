"""Finds the place that is meant by a measure from something unnamed: "N of town", "E of the summit", "S of camp"."""

from itertools import takewhile

from ..area_names import well_known_areas
from ..keys import EXTENDED_KINDS, name_key
from ..record_towns import town_in
from ..relations import PARTS, SPOT, TURNING
from .cues import Cue
from .lone_headings import with_heading
from .nearby_names import parts_of, replace_names
from .placing import PLACED_THERE, Placing
from .strength import is_road
from .word_classes import ASIDE, InCue, InName
from .words import Word

_NOUN = "[WORD PART ROAD FILLER CODE NUMBER_WORD COMPASS_ADJECTIVE]"
# "the old dam", "da saída da cidade", "de la casa de guardaparques"
_ORIGIN = InCue.pattern(f"THE? {_NOUN} (?:ANY_OF? THE? {_NOUN}){{0,4}}")
_AT_A_SPOT = InCue.pattern(  # N of the old dam at Lake Orrin
    f"{ASIDE} [THE FILLER COMPASS COMPASS_ADJECTIVE]* [WORD ROAD CODE]{{0,2}} [WORD PART ROAD] WORD?"
    f"(?:ANY_OF THE? [WORD PART] WORD?)?? {ASIDE} (?P<link>[RELATION ANY_OF TO AN AND]) THE?"
)
_TO_A_DESTINATION = InCue.pattern(
    "[^END MARK OPEN CLOSE NUMERAL]{0,8} (?P<link>[RELATION TO AN FROM]) THE? (?:[PART FILLER] ANY_OF | WORD)?"
)
_TO_A_CROSSING = InCue.pattern("[WORD ROAD THE]{1,6}")
_TO_A_SECOND_WAY = InCue.pattern("THE? (?P<part>PART) OF [THE AN]? [WORD ROAD]{1,3} AND THE?")
_A_BARE_ROAD = InCue.pattern("THE? [WORD ROAD] (?=[END MARK CLOSE])")
_EVERYDAY = InName.any_of("DESCRIPTIVE HABITAT")
_KINDS_WITH_PART = {
    "top": ("mountain", "ridge", "pass", "range"),
    "mouth": ("stream", "valley"),
    "head": ("stream", "valley"),
}
_LEAST_FROM_A_SEAT_KM = 1.5
_OPENS_A_CLAUSE = InCue.any_of("END MARK DASH")
_TOO_LARGE_FOR_A_SPOT = ("admin", "region", "range", "route", "road", "ridge")


class UnnamedOrigins(Placing):
    def _from_a_spot(self, cue: Cue) -> bool:
        """As in "2 km N of the dam at Lake Orrin". A road toward a place is not at that place."""
        name = self._after.start
        if not self._after or not (gap := _AT_A_SPOT.fullmatch(self._classes, cue.end, self._spans.firsts[name])):
            return False
        words, link = self._words[cue.end : gap.start("link")], self._words[gap.start("link")]
        if link.relation == "at":
            return self._give(name, cue)
        if any("crossing" in word.roles for word in words) and link.relation in ("above", "on", "opposite"):
            return self._kind(name) in ("stream", "") and self._give(name, cue, "junction")
        if any(map(is_road, words)) and not any(word.part for word in words):
            return False
        part = next((word.part or word.trailing for word in words if word.part or word.trailing), "")
        is_within = link.relation == "in" and self._kind(name) not in EXTENDED_KINDS
        if link.relation == "in" and any(word.roles & {"town", "seat"} for word in words):
            return False  # "da cidade na Fazenda Kelby"
        if (
            is_within
            or link.cue in InCue.ANY_OF
            or (link.cue == InCue.TO and part == "mouth")
            or ("with" in link.roles and part == "side")
        ):
            return self._give(name, cue, part if part in PARTS else "" if part else SPOT)
        return False

    def _from_a_turning(self, cue: Cue) -> bool:
        """As in "3 km S of the turnoff to Kelby", which may be some way from Kelby."""
        if not self._after:
            return False
        name = self._after.start
        first = self._spans.firsts[name]
        is_turning = any("turning" in word.roles for word in self._words[cue.end : min(first, cue.end + 3)])
        gap = _TO_A_DESTINATION.fullmatch(self._classes, cue.end, first) if is_turning else None
        if not gap or not self._is_free(name, "toward", "at"):
            return False
        if self._words[gap.start("link")].relation == "at" or self._kind(name) in ("road", "route"):
            return self._give(name, cue, "junction")
        is_on_another_road = gap["link"] == InCue.FROM and "turning" not in self._words[gap.start("link") - 1].roles
        return not is_on_another_road and self._give(name, cue, TURNING)

    def _from_a_crossing(self, cue: Cue) -> bool:
        """As in "2 km N of where the road crosses the Kelby River"."""
        if not self._after or "where" not in self._words[cue.end].roles:
            return False
        name = self._after.start
        is_near = _TO_A_CROSSING.fullmatch(self._classes, cue.end, self._spans.firsts[name])
        is_a_line = self._kind(name) in ("stream", "valley", "road", "route")
        return bool(is_near) and is_a_line and self._is_free(name) and self._give(name, cue, "junction")

    def _from_a_junction_with_something_unnamed(self, cue: Cue) -> bool:
        """As in "2 km N of the junction of the railroad and Kelby Road"."""
        name = self._after.start
        gap = self._after and _TO_A_SECOND_WAY.fullmatch(self._classes, cue.end, self._spans.firsts[name])
        if not gap or (part := self._words[gap.start("part")]).part != "junction" or part.language.code != "en":
            return False
        is_a_line = self._kind(name) in ("stream", "valley", "road", "route")
        return is_a_line and self._is_free(name) and self._give(name, cue, "junction")

    def _from_the_road_just_named(self, cue: Cue) -> bool:
        """As in "Hwy 6, 200 m N of the road"."""
        found = _A_BARE_ROAD.match(self._classes, cue.end)
        if not found or not cue.distance_km or not is_road(self._words[found.end() - 1]):
            return False
        roads = [name for name in self._before if self._kind(name) in ("road", "route")]
        return bool(roads) and self._is_free(roads[-1], *PLACED_THERE, "on", "side") and self._give(roads[-1], cue)

    def _from_a_place_just_named(self, cue: Cue) -> bool:
        """As in "Kelby, 2 km N of town", "Mount Orrin, 1 mi E of the summit" and "Kelby, 1 km S of the school"."""
        limit = self._spans.firsts[self._after.start] if self._after else len(self._classes)
        if not (origin := _ORIGIN.match(self._classes, cue.end, limit)):
            return False
        words = self._words[cue.end : origin.end()]
        words = [*takewhile(_is_in_an_origin, words)]
        if not words or (not self._words[cue.end - 1].capital and _has_the_capitals_of_a_name(words)):
            return False
        end = cue.end + len(words)
        roles = frozenset().union(*(word.roles for word in words))
        if end == limit and words[-1].roles & {"house", "spot"} and self._has_a_house(self._after.start):
            name = self._after.start  # "da sede Faz. Kelby", "of headquarters Kelby State Forest"
            return self._is_free(name, "at") and self._give(name, cue, "" if self._is_a_home(name) else SPOT)
        if end == limit and not self._words[limit].feature and self._words[limit].name != InName.ROUTE:
            return False  # In "N of town Kelby" the name follows.
        if not cue.is_linked and roles.isdisjoint(("town", "seat", "house", "there")) and end > cue.end + 1:
            return False
        if cue.relation == "distance":  # "a 500 m del campamento en dirección SE"
            cue = with_heading(cue, end, self._parse) or cue

        free = [name for name in reversed(self._before) if self._is_free(name, *PLACED_THERE, "on", "side")]
        if "there" in words[-1].roles and len(words) == 1:
            return bool(free) and self._give(free[0], cue)
        if words[-1].roles & {"former", "latter"}:
            return self._from_one_of_two(cue, is_former="former" in words[-1].roles)
        if "seat" in roles or "town" in roles:
            is_a_house = "house" in roles and "seat" not in roles and any(map(self._has_a_house, free))
            if not is_a_house and not any(map(self._names_a_kind, words[1:])):
                return self._from_a_town(cue, words, end)
        return self._from_a_part(cue, words, free)

    def _from_a_town(self, cue: Cue, words: list[Word], end: int) -> bool:
        """The seat of a municipality is the one that the text or the record gives. Any village named may be "town"."""
        is_seat = any("seat" in word.roles for word in words)
        if any("house" in word.roles for word in words):  # "Sede" alone may also be an office.
            if (cue.distance_km or 0) < _LEAST_FROM_A_SEAT_KM and not is_seat:
                return False
            is_seat = True
        if is_seat and (self._from_a_seat(cue) or self._from_the_records_town(cue, end)):
            return True
        if is_seat:
            towns = [name for name in self._before[:1] if self._may_be_a_seat(name)]
        else:
            towns = sorted(filter(self._may_be_a_town, self._before), key=self._unlikeness_to_a_town)
        if towns:
            return self._give(towns[0], cue)
        if town := self._town_inside_a_name():
            return self._supply(town, cue, end)
        others = (
            name for name in (*self._before, *self._after) if not self._is_free(name, "toward") or not self._cues[name]
        )
        return all(self._kind(name) in ("admin", "route") for name in others) and self._from_the_records_town(cue, end)

    def _from_a_seat(self, cue: Cue) -> bool:
        """As in "Município de Kelby, 5 km ao N da cidade", which is from the town of Kelby."""
        for name in self._before:
            first, end = self._spans.firsts[name], self._spans.ends[name]
            if not self._is_free(name, *PLACED_THERE):
                continue
            label = first - 1 - (self._words[first - 1].key == ":")
            if "has a seat" in self._words[label].roles:  # "Mun.: Kelby"
                return self._give(name, cue)
            if "has a seat" in self._words[first].roles:
                first += 1 + (self._classes[first + 1] in InCue.ANY_OF)
                if first < end:
                    replace_names(self._spans, range(name, name + 1), [(first, end)])
                    return self._give(name, cue)
        return False

    def _from_the_records_town(self, cue: Cue, end: int) -> bool:
        tokens, last = self._parse.tokens, self._classes.find(InCue.END, end)
        town = town_in(tokens.text[tokens.ends[last - 1] : tokens.starts[last]])
        named = [
            name for name in self._before if self._key(name) == name_key(town) and self._is_free(name, *PLACED_THERE)
        ]
        return bool(town) and (self._give(named[0], cue) if named else self._supply(town, cue, end))

    def _town_inside_a_name(self) -> str:
        """The "Kelby" of "Jardín Botánico de Kelby", if it is listed."""
        for name in self._before:
            first, end = self._spans.firsts[name], self._spans.ends[name]
            link = self._classes.find(InCue.JOINING_OF, first, end)
            if (
                link > 0
                and self._kind(name) == "building"
                and not self._is_a_home(name)
                and self._parse.tokens.key(link + 1, end) in self._spans.listed
            ):
                return self._parse.tokens.written(link + 1, end)
        return ""

    def _supply(self, town: str, cue: Cue, end: int) -> bool:
        """Makes a name of the words after the cue, which stand for the town; or of its last, if there are none."""
        name = self._after.start
        replace_names(self._spans, range(name, name), [(min(cue.end, end - 1), end)])
        self._spans.supplied[name] = town
        self._cues.insert(name, cue)
        self._parts.insert(name, "")
        return True

    def _from_a_part(self, cue: Cue, words: list[Word], free: list[int]) -> bool:
        """From the summit, the house or the like of a place that is named nearby."""
        later = [name for name in self._after[:1] if self._is_free(name, *PLACED_THERE, "on")]
        if later and any("going" in word.roles for word in self._words[cue.end : self._spans.firsts[later[0]]]):
            later = []  # "del campamento, siguiendo al campamento Kelby" speaks of two camps.
        if any("crossing" in word.roles for word in words):  # "Orrin River, 4 km S of the bridge"
            streams = [name for name in free if self._kind(name) == "stream"]
            return bool(streams) and self._give(streams[0], cue, "junction")
        nouns = [word for word in words if word.feature or word.part or word.roles & {"spot", "house", "high ground"}]
        if not nouns:
            return False
        head = nouns[0]
        for word in reversed(nouns):  # "da sede da fazenda", "of the forest boundary"
            for name in free + later:
                if self._is_such_a(word, name) and (
                    len(nouns) > 1 or self._kind(name) not in ("stream", "valley", "road") or word.part
                ):
                    part = next((one.part for one in nouns if one.part in PARTS), "")
                    return self._give(name, cue, part or (SPOT if self._kind(name) in EXTENDED_KINDS else ""))
        if "house" in head.roles and (homes := list(filter(self._is_a_home, free))):
            return self._give(homes[0], cue)
        if not cue.distance_km or not any(word.roles & {"spot", "house"} for word in (head, nouns[-1])):
            return False
        places = [name for name in free + later if self._may_have_a_spot(name)]
        if "in a town" in head.roles:  # "Región de Orrin, 2 km al S de la plaza. Comunidad de Kelby"
            named = free + [name for name in self._after if self._is_free(name, "at")]
            places = [*filter(self._is_called_a_town, named), *places]
        return bool(places) and self._give(places[0], cue, SPOT)

    def _from_one_of_two(self, cue: Cue, is_former: bool) -> bool:
        """As in "between Kelby and Dunmow, 8 km from the latter". The distance runs toward the other."""
        pair = self._before[-2:]
        if len(pair) < 2 or not all(self._is_free(name, "between", "toward") for name in pair):
            return False
        origin, other = pair if is_former else reversed(pair)
        self._cues[other] = self._cues[other] or self._cues[origin]
        return self._give(origin, cue)

    def _names_a_kind(self, word: Word) -> bool:
        """True for the last word of "da sede da fazenda"."""
        return word.feature is not None and word.feature.kind in ("building", "reserve")

    def _is_a_home(self, name: int) -> bool:
        """True for a farm or a camp, which has a house."""
        words = self._words[self._spans.firsts[name]], self._words[self._spans.ends[name] - 1]
        return any("has a house" in word.roles for word in words)

    def _has_a_house(self, name: int) -> bool:
        return self._is_a_home(name) or self._kind(name) == "reserve"

    def _may_have_a_spot(self, name: int) -> bool:
        first, last = self._spans.firsts[name], self._words[self._spans.ends[name] - 1]
        if self._classes[first - 1] == InCue.OPEN or self._words[first - 1].key == "=" or last.name == InName.ROUTE:
            return False
        if last.name == InName.HABITAT and not last.capital and self._words[first].capital:  # "Pampa húmeda"
            return False
        if last.feature and last.feature.group == "road.trail":
            return True
        return self._kind(name) not in _TOO_LARGE_FOR_A_SPOT and self._key(name) not in well_known_areas()

    def _may_be_a_town(self, name: int) -> bool:
        """True for "Kelby", "Brisco Wells" and "San Juan del Potrero", and not for "Orrin Lake" or "Utah"."""
        first, end = self._spans.firsts[name], self._spans.ends[name]
        if not self._is_free(name, *PLACED_THERE, "outside") or self._key(name) in well_known_areas():
            return False
        before = self._words[first - 1]
        if "has a house" in before.roles:
            return False  # "fazenda Boa Vista"
        has_town_word = any("in town names" in self._words[at].roles for at in (first, end - 1))
        is_a_saints = "saint" in self._words[first].roles and InCue.JOINING_OF in self._classes[first:end]
        is_shown = has_town_word or is_a_saints or self._is_called_a_town(name)
        return is_shown or self._kind(name) in ("", "settlement")

    def _is_called_a_town(self, name: int) -> bool:
        first = self._spans.firsts[name]
        start = max(first - 2, self._classes.rfind(InCue.END, 0, first) + 1)
        return any("town" in word.roles for word in self._words[start : first + 1])

    def _unlikeness_to_a_town(self, name: int) -> tuple[int, int]:
        """Least for a name that is called a village; then for the last that is listed, or the first of a clause."""
        first = self._spans.firsts[name]
        if self._is_called_a_town(name):
            return 0, -name
        if self._classes[first - 1] not in _OPENS_A_CLAUSE and not self._cues[name]:
            return 3, -name
        return (1, -name) if self._key(name) in self._spans.listed else (2, name)

    def _may_be_a_seat(self, name: int) -> bool:
        """False for "Mata da Esperança" and "Recôncavo Sul", which lie near a town that only the record names."""
        first, end = self._spans.firsts[name], self._spans.ends[name]
        if self._is_free(name, *PLACED_THERE) and self._key(name) in self._spans.listed:
            return self._kind(name) not in ("admin", "range", "mountain", "building")
        is_described = self._words[first].name in _EVERYDAY and self._classes[first + 1] in InCue.ANY_OF
        return self._may_be_a_town(name) and not is_described and self._classes[end - 1] != InCue.COMPASS

    def _is_such_a(self, word: Word, name: int) -> bool:
        """Whether a word such as "summit" or "lake" may stand for this name."""
        parts = parts_of(self._parse, self._spans, name)
        if word.part in _KINDS_WITH_PART and "turning" not in word.roles:
            return parts.kind in _KINDS_WITH_PART[word.part]
        if "high ground" in word.roles and parts.kind in ("mountain", "range"):
            return True
        if word.feature is None or parts.kind in ("admin", "route"):
            return False
        return word.feature.group == parts.group or word.key == self._words[self._spans.firsts[name]].key


def _is_in_an_origin(word: Word) -> bool:
    """False for the words that open the next phrase in "da cidade estrada para" and "de la casa yendo hacia"."""
    return (
        "going" not in word.roles
        and not is_road(word)
        and (word.cue != InCue.FILLER or (not word.route and " " not in word.key))
    )


def _has_the_capitals_of_a_name(words: list[Word]) -> bool:
    """True for "La Comunidad" and "o povoado de Pé de Serra", and not for "da Cidade" or "the Visitor Center"."""
    return any(
        word.capital and (word.cue == InCue.THE or (word.part and not word.feature and not word.roles))
        for word in words
    )
