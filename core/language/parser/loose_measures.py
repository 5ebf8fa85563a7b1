"""Finds the name that a measure starts from, where none follows it: "Meade, 17 mi e", "Kelby, 2 km N of town"."""

import re
from bisect import bisect_left
from dataclasses import replace

from ..area_names import well_known_areas
from ..keys import EXTENDED_KINDS
from ..relations import PARTS
from .cues import MAX_OFFSET_KM, Cue, Parse
from .measures import add_legs
from .nearby_names import names_about, parts_of, replace_names
from .spans import Spans
from .strength import is_road
from .word_classes import ASIDE, InCue, InName
from .words import Word

# The shapes of what may stand between a measure and its name.
_THE_TOWN_OF = "(?:THE? PART ANY_OF)?"
_AFTER_AN_ASIDE = InCue.pattern(f"(?=[OPEN OF]) {ASIDE} LINK? {_THE_TOWN_OF}")  # N of (below) Kelby
_AFTER_A_SECOND_RELATION = InCue.pattern("AND RELATION")  # E of and below Kelby
_AFTER_A_COMMA = InCue.pattern(f"MARK ANY_OF {_THE_TOWN_OF}")  # 4 km W, of Kelby
_AT_A_SPOT = InCue.pattern(  # N of the old dam at Lake Orrin
    f"{ASIDE} [THE FILLER]* [WORD ROAD CODE]{{0,2}} [WORD PART ROAD] WORD? {ASIDE}"
    "(?P<link>[RELATION ANY_OF TO AN]) THE?"
)
_BEFORE_A_LATER_NAME = InCue.pattern(  # 2 mi e on Hwy 74 from Hemet
    f"{ASIDE} [^MARK OPEN CLOSE END NUMERAL]{{0,8}} {ASIDE} (?:MARK (?=FROM))? (?P<link>LINK) [THE FILLER]*"
)
_AFTER_THE_NAME = InCue.pattern(f"{ASIDE} [MARK OPEN FILLER AN DASH]*")  # Meade (town), about 17 mi e
_LATER_IN_THE_TEXT = InCue.pattern("[^END UNIT]{0,14}")  # Meade, sandy ridge 17 mi e
_BEFORE_A_LEG = InCue.pattern(  # of Kelby on Hwy 6, then 3 km W
    f"[^END UNIT OPEN]{{0,10}} {ASIDE} (?:OPEN AND)? [^END UNIT OPEN]{{0,8}}"
)
_AFTER_A_HEADING = InCue.pattern(  # west of Kelby on Hwy 6, about 22 km
    f"{ASIDE} (?:RELATION [WORD ROAD THE]{{1,4}})? [MARK OPEN FILLER AN DASH MANNER RELATION]{{0,4}}"
)
_BEFORE_A_DESTINATION = InCue.pattern("MARK? [RELATION THE ROAD MANNER WORD AN]{0,4}")  # 8 km on the road to
_ALONG_SOMETHING = InCue.pattern("RELATION THE? [WORD ROAD PART]{0,3} FROM")  # 1 mi up the creek from

_BARE_ORIGIN = InCue.pattern(
    "(?:THE? PART ANY_OF)?? [THE FILLER]* (?P<word>[WORD PART FILLER])"
    "(?=[END MARK OPEN CLOSE RELATION AND TO DASH] | (?P<next>WORD))"  # de la casa yendo hacia
)
_A_TOWN_WORD = InCue.pattern("THE? PART")  # N of town Kelby
_METRES_AND_A_POINT = InCue.pattern("SHORT_UNIT POINT")  # 1200 m N
_NO_ORIGIN = InCue.pattern("[END MARK CLOSE] | RELATION FILLER? NUMBER")  # Kelby, N of by 5 km
_ENDS_A_CLAUSE = InCue.any_of("END MARK CLOSE OPEN")
_EVERYDAY = InName.any_of("DESCRIPTIVE HABITAT")
_LEADS_A_NUMBER = InCue.any_of("FILLER AN")
_STANDS_ALONE = InCue.any_of("END MARK CLOSE OPEN RELATION AND TO")

_NAMES_IN_REACH = 8
_PLACED_THERE = ("at", "near", "in")
_KINDS_WITH_PART = {"top": ("mountain", "ridge", "pass"), "mouth": ("stream", "valley"), "head": ("stream", "valley")}


class LooseMeasures:
    """Changes `cues` and `parts`, which have one item for each name. Each rule says whether it placed the measure."""

    def __init__(self, parse: Parse, spans: Spans, cues: list[Cue | None], parts: list[str]) -> None:
        self._parse, self._classes, self._words = parse, parse.classes, parse.tokens.words
        self._spans, self._cues, self._parts = spans, cues, parts
        self._before, self._after = range(0), range(0)
        """The names on each side of the measure in hand."""
        self._follows_a_distance = False

    def place(self, all_cues: list[Cue]) -> list[Cue]:
        """Gives names the measures that they lack, and returns the measures that are still loose."""
        used = {cue.first for cue in self._cues if cue}
        loose, last_distance = [], -1
        for cue in all_cues:
            if not (cue.distance_km or cue.reach_km or cue.bearing is not None):
                continue
            if cue.first not in used:
                before, after = names_about(self._parse, self._spans, cue.first)
                self._before, self._after = before[-_NAMES_IN_REACH:], after[:_NAMES_IN_REACH]
                self._follows_a_distance = last_distance > self._classes.rfind(InCue.END, 0, cue.first)
                if not self._place(cue):
                    loose.append(cue)
            if cue.distance_km:
                last_distance = cue.first
        return loose

    def _place(self, cue: Cue) -> bool:
        if cue.is_post:
            return self._toward_a_destination(cue)
        if not cue.relation:
            return (
                self._from_a_later_name(cue)
                or self._toward_a_destination(cue)
                or self._after_its_heading(cue)
                or self._along_a_stream(cue)
                or self._before_a_town(cue)
            )
        if cue.relation == "side":
            return self._ends_its_clause(cue) and self._after_its_name(cue)
        if cue.is_linked and not self._ends_its_clause(cue):
            runs_along = bool(_ALONG_SOMETHING.match(self._classes, cue.end - 1))
            return (
                self._past(_AFTER_AN_ASIDE, cue)
                or self._past(_AFTER_A_SECOND_RELATION, cue, "above", "below")
                or self._from_a_spot(cue)
                or self._from_a_place_just_named(cue)
                or self._past_a_town_word(cue)
                or (runs_along and self._from_a_later_name(cue))
            )
        if cue.relation == "direction" and not cue.reach_km:
            return self._after_its_name(cue)
        return (
            self._past(_AFTER_AN_ASIDE, cue)
            or self._from_a_later_name(cue)
            or self._from_a_place_just_named(cue)
            or self._as_a_further_leg(cue)
            or self._after_its_name(cue)
            or self._later_than_its_name(cue)
            or self._past(_AFTER_A_COMMA, cue)
        )

    def _past(self, gap: re.Pattern[str], cue: Cue, *weak_relations: str) -> bool:
        """Gives the measure to a later name, if what stands between them has this shape."""
        found = gap.match(self._classes, cue.end)
        if not found or (name := bisect_left(self._spans.firsts, found.end())) not in self._after:
            return False
        is_next = self._classes[found.end() : self._spans.firsts[name]] in ("", InCue.THE)
        return is_next and self._is_free(name, "at", *weak_relations) and self._give(name, cue)

    def _from_a_spot(self, cue: Cue) -> bool:
        """As in "2 km N of the dam at Lake Orrin". A road, or a turning toward a place, is not at that place."""
        name = self._after.start
        if not self._after or not (gap := _AT_A_SPOT.fullmatch(self._classes, cue.end, self._spans.firsts[name])):
            return False
        words, link = self._words[cue.end : gap.start("link")], self._words[gap.start("link")]
        if link.relation == "at":
            return self._give(name, cue)
        if any(map(is_road, words)) and not any(word.part for word in words):
            return False
        part = next((word.part or word.trailing for word in words if word.part or word.trailing), "")
        if any("crossing" in word.roles for word in words) and link.relation in ("above", "on", "opposite"):
            return parts_of(self._parse, self._spans, name).kind == "stream" and self._give(name, cue, "junction")
        is_within = link.relation == "in" and parts_of(self._parse, self._spans, name).kind not in EXTENDED_KINDS
        if is_within or link.cue in InCue.ANY_OF or (link.cue == InCue.TO and part == "mouth"):
            return self._give(name, cue, part if part in PARTS else "")
        return False

    def _from_a_later_name(self, cue: Cue) -> bool:
        """As in "2 mi e on Hwy 74 from Hemet"."""
        for name in self._after:
            other = self._cues[name]
            part = other.relation if other and other.relation in PARTS else ""
            gap = _BEFORE_A_LATER_NAME.fullmatch(
                self._classes, cue.end, other.first if other and part else self._spans.firsts[name]
            )
            if not gap or not (part or self._is_free(name, "toward")):
                continue
            link = gap.start("link")
            # In "3 km al N en la orilla del Río Kelby" the "del" belongs to the words before it.
            is_genitive = self._classes[link] == InCue.JOINING_OF and InCue.RELATION in self._classes[cue.end : link]
            is_genitive |= is_road(self._words[link - 1]) and self._classes[link] != InCue.FROM
            if cue.relation and not is_genitive:
                route = cue.route or ("road" if self._classes[cue.end] == InCue.RELATION else "")
                return self._give(name, replace(cue, route=route), part)
            if self._classes[link] == InCue.FROM or link == cue.end:
                return self._give(name, _as_distance(cue), part)
            if link == cue.end + 1 and self._words[cue.end].name == InName.PROPER and not cue.relation:
                # The one word may be a misspelt heading, which is kept to be quoted: "2 km nww of".
                return self._give(name, replace(_as_distance(cue), end=link + 1, reach_km=cue.distance_km), part)
        return False

    def _from_a_place_just_named(self, cue: Cue) -> bool:
        """As in "Kelby, 2 km N of town" and "Mount Orrin, 1 mi E of the summit"."""
        if not (origin := _BARE_ORIGIN.match(self._classes, cue.end)):
            return False
        word, article = self._words[origin.start("word")], self._words[origin.start("word") - 1]
        if article.cue == InCue.THE and article.capital and not self._words[cue.end - 1].capital:
            return False  # "La Comunidad" is a name.
        if origin["next"] and "going" not in self._words[origin.end()].roles:
            return False
        is_seat = any("seat" in one.roles for one in self._words[cue.end : origin.end()])
        if is_seat and self._from_a_seat(cue):
            return True
        free = [name for name in reversed(self._before) if self._is_free(name, *_PLACED_THERE, "on", "side")]
        if "there" in word.roles:
            fitting = free
        elif word.roles & {"former", "latter"}:
            return self._from_one_of_two(cue, is_former="former" in word.roles)
        elif "house" in word.roles and (homes := list(filter(self._is_a_home, free))):
            fitting = homes
        elif is_seat:
            fitting = list(filter(self._may_be_a_seat, self._before[:1]))
        elif "town" in word.roles:
            fitting = list(filter(self._may_be_a_town, self._before))
        else:
            later = [name for name in self._after[:1] if self._is_free(name, *_PLACED_THERE, "on")]
            fitting = [name for name in free + later if self._is_such_a(word, name)]
        return bool(fitting) and self._give(fitting[0], cue, word.part if word.part in _KINDS_WITH_PART else "")

    def _from_a_seat(self, cue: Cue) -> bool:
        """As in "Município de Kelby, 5 km ao N da cidade", which is from the town of Kelby."""
        for name in self._before:
            first, end = self._spans.firsts[name], self._spans.ends[name]
            if not self._is_free(name, *_PLACED_THERE):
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

    def _past_a_town_word(self, cue: Cue) -> bool:
        """As in "3 km N of town Kelby", unless an earlier name may be the town."""
        found = _A_TOWN_WORD.match(self._classes, cue.end)
        if not found or "town" not in self._words[found.end() - 1].roles:
            return False
        return not any(map(self._may_be_a_town, self._before)) and self._past(_A_TOWN_WORD, cue)

    def _along_a_stream(self, length: Cue) -> bool:
        """As in "Kelby Falls, 2 km downstream"."""
        is_plain = length.route in ("up", "down") and self._classes[length.end] in _ENDS_A_CLAUSE
        return is_plain and self._later_than_its_name(_as_distance(length))

    def _before_a_town(self, length: Cue) -> bool:
        """As in "6 km Kelby", where the "from" is left out."""
        name = self._after.start
        if not self._after or self._spans.firsts[name] != length.end or not self._words[length.end].capital:
            return False
        before = length.first - 1 - (self._classes[length.first - 1] in _LEADS_A_NUMBER)
        is_alone = self._classes[before] in _ENDS_A_CLAUSE and self._classes[self._spans.ends[name]] in _ENDS_A_CLAUSE
        is_a_stretch = InCue.DASH in self._classes[length.end : self._spans.ends[name]]  # "6 km Kelby-Dunmow"
        return is_alone and not is_a_stretch and self._may_be_a_town(name) and self._give(name, _as_distance(length))

    def _is_a_home(self, name: int) -> bool:
        """True for a farm or a camp, which has a house."""
        words = self._words[self._spans.firsts[name]], self._words[self._spans.ends[name] - 1]
        return any("has a house" in word.roles for word in words)

    def _from_one_of_two(self, cue: Cue, is_former: bool) -> bool:
        """As in "between Kelby and Dunmow, 8 km from the latter". The distance runs toward the other."""
        pair = self._before[-2:]
        if len(pair) < 2 or not all(self._is_free(name, "between", "toward") for name in pair):
            return False
        origin, other = pair if is_former else reversed(pair)
        self._cues[other] = self._cues[other] or self._cues[origin]
        return self._give(origin, cue)

    def _may_be_a_town(self, name: int) -> bool:
        """True for "Kelby" and "Brisco Wells", and not for "Orrin Lake" or "Utah"."""
        first, end = self._spans.firsts[name], self._spans.ends[name]
        if not self._is_free(name, *_PLACED_THERE) or self._parse.tokens.key(first, end) in well_known_areas():
            return False
        if "has a house" in self._words[first - 1].roles:
            return False  # "fazenda Boa Vista"
        has_town_word = any("in town names" in self._words[at].roles for at in (first, end - 1))
        return has_town_word or parts_of(self._parse, self._spans, name).kind in ("", "settlement")

    def _may_be_a_seat(self, name: int) -> bool:
        """False for "Mata da Esperança" and "Recôncavo Sul", which lie near a town that only the record names."""
        first, end = self._spans.firsts[name], self._spans.ends[name]
        is_described = self._words[first].name in _EVERYDAY and self._classes[first + 1] in InCue.ANY_OF
        return self._may_be_a_town(name) and not is_described and self._classes[end - 1] != InCue.COMPASS

    def _is_such_a(self, word: Word, name: int) -> bool:
        parts = parts_of(self._parse, self._spans, name)
        if word.part in _KINDS_WITH_PART:
            return parts.kind in _KINDS_WITH_PART[word.part]
        return word.feature is not None and word.feature.group == parts.group and parts.kind not in EXTENDED_KINDS

    def _as_a_further_leg(self, cue: Cue) -> bool:
        """As in "6 km N of Kelby and 15 km W on a track"."""
        name = next(
            (name for name in reversed(self._before) if (other := self._cues[name]) and other.distance_km), None
        )
        other = None if name is None else self._cues[name]
        if name is None or other is None or other.bearing is None or cue.bearing is None or not cue.distance_km:
            return False
        start = max(self._spans.ends[name], other.end)
        if cue.other_km or other.other_km or not _BEFORE_A_LEG.fullmatch(self._classes, start, cue.first):
            return False
        is_square = (cue.bearing - other.bearing) % 180 == 90 and self._classes[cue.first - 1] != InCue.OPEN
        # After road miles, "and 17 km by air SE" says the same again.
        if not (is_square or (self._follows_then(cue) and cue.route != "air")) or self._has_own_origin(cue):
            return False
        bearing, km = add_legs([(other.bearing, other.distance_km or 0), (cue.bearing, cue.distance_km)])
        if not 1e-6 < km <= MAX_OFFSET_KM:
            return False
        self._cues[name] = replace(other, bearing=bearing, distance_km=km, legs=other.legs + cue.legs)
        return True

    def _after_its_name(self, cue: Cue) -> bool:
        """As in "Meade, 17 mi e", and the other way about in "Meade is 17 mi to the east"."""
        if self._has_own_origin(cue) or (self._follows_a_distance and self._follows_then(cue)):
            return False
        for name in self._before:
            end, other, given = self._spans.ends[name], self._cues[name], cue
            if "lies" in self._words[end].roles and cue.bearing is not None:
                end, given = end + 1, replace(cue, bearing=(cue.bearing + 180) % 360)
            is_free = self._is_free(name, *_PLACED_THERE, "toward", "junction", *(PARTS if cue.legs else ()))
            if is_free and _AFTER_THE_NAME.fullmatch(self._classes, end, cue.first):
                if self._follows_a_distance and self._classes[self._spans.firsts[name] - 1] == InCue.SLASH:
                    return False  # A further leg, in "8 km E of the Kelby/Dunmow road; 2 km SW".
                if cue.legs and self._is_only_the_district(name) and self._later_than_its_name(cue):
                    return True
                if cue.legs and self._is_the_road_taken(name):
                    return self._give(name - 1, replace(given, route=given.route or "road"))
                return self._give(name, given, other.relation if other and other.relation in PARTS else "")
        return False

    def _is_the_road_taken(self, name: int) -> bool:
        """True for the highway in "from Kelby take Hwy 6 south for 9 miles"."""
        start = self._cues[name - 1] if name - 1 in self._before else None
        is_from = start is not None and self._classes[start.first : start.end] == InCue.FROM
        return is_from and parts_of(self._parse, self._spans, name).kind in ("route", "road")

    def _later_than_its_name(self, cue: Cue) -> bool:
        """As in "Meade, sandy ridge 17 mi e" and "Meade, Orrin County, 17 mi e"."""
        may_be_a_height = _METRES_AND_A_POINT.search(self._classes, cue.first, cue.end)
        if may_be_a_height or self._follows_a_distance or self._classes[cue.end] not in _STANDS_ALONE:
            return False
        for name in reversed(self._before):
            other = self._cues[name]
            if self._is_only_the_district(name) or (other and other.relation in ("on", "toward")):
                continue
            is_small = parts_of(self._parse, self._spans, name).kind not in EXTENDED_KINDS
            is_near = _LATER_IN_THE_TEXT.fullmatch(self._classes, self._spans.ends[name], cue.first)
            return is_small and bool(is_near) and self._is_free(name, *_PLACED_THERE) and self._give(name, cue)
        return False

    def _is_only_the_district(self, name: int) -> bool:
        """True for a county, a region or a numbered route, and for the river in "basin of the Orrin"."""
        cue = self._cues[name]
        is_basin = cue is not None and self._words[cue.first].part == "in"
        return is_basin or parts_of(self._parse, self._spans, name).kind in ("admin", "region", "route")

    def _after_its_heading(self, length: Cue) -> bool:
        """As in "west of Kelby 22 km" and "Kelby, W of, about 22 km"."""
        for name in reversed(self._before):
            other = self._cues[name]
            if other and other.relation == "direction" and not other.reach_km:
                if not _AFTER_A_HEADING.fullmatch(self._classes, max(self._spans.ends[name], other.end), length.first):
                    return False
                relation = "offset" if length.distance_km else "direction"
                self._cues[name] = replace(
                    length, relation=relation, bearing=other.bearing, legs=int(not length.reach_km)
                )
                return True
        return False

    def _toward_a_destination(self, length: Cue) -> bool:
        """As in "Kelby, 8 km toward Dunmow" and "from Kelby, 8 km on the road to Dunmow"."""
        destination = self._cues[self._after.start] if self._after else None
        name = self._before.stop - 1
        if not self._before or not destination or destination.relation != "toward":
            return False
        if self._classes[self._spans.ends[self._after.start]] == InCue.FROM:  # "toward Dunmow from the highway"
            return False
        return bool(
            _BEFORE_A_DESTINATION.fullmatch(self._classes, length.end, destination.first)
            and (self._is_free(name, *_PLACED_THERE) or self._classes[self._spans.firsts[name] - 1] == InCue.FROM)
            and parts_of(self._parse, self._spans, name).kind not in EXTENDED_KINDS
            and _AFTER_THE_NAME.fullmatch(self._classes, self._spans.ends[name], length.first)
        ) and self._give(name, _as_distance(length))

    def _give(self, name: int, cue: Cue, part: str = "") -> bool:
        self._cues[name], self._parts[name] = cue, part
        return True

    def _is_free(self, name: int, *weak_relations: str) -> bool:
        """Whether a name has no cue, or only one that a measure outranks."""
        cue = self._cues[name]
        return cue is None or (cue.relation in weak_relations and not cue.reach_km)

    def _ends_its_clause(self, cue: Cue) -> bool:
        return not cue.is_linked or bool(_NO_ORIGIN.match(self._classes, cue.end))

    def _has_own_origin(self, cue: Cue) -> bool:
        """True for "1 mi N bridge", where the "of" is left out."""
        word = self._words[cue.end]
        if is_road(word) and self._words[cue.end + 1].relation == "toward":  # "5 km al E camino hacia Dunmow"
            return False
        return not cue.is_linked and bool(word.anaphoric or word.part == "junction" or "town" in word.roles)

    def _follows_then(self, cue: Cue) -> bool:
        return any("then" in word.roles for word in self._words[max(cue.first - 3, 0) : cue.first])


def _as_distance(length: Cue) -> Cue:
    """A distance that has found its origin, and has no heading."""
    if length.reach_km:
        return replace(length, relation="toward")
    return replace(length, relation="distance", legs=1, route=length.route or "road")
