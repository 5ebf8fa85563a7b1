"""Finds the name that a measure starts from, where none follows it: "Meade, 17 mi e", "Kelby, 2 km N of town"."""

import re
from bisect import bisect_left

from ..keys import EXTENDED_KINDS
from ..relations import PARTS
from .cues import MAX_OFFSET_KM, Cue
from .measures import add_legs
from .nearby_names import names_about
from .placing import PLACED_THERE
from .strength import is_road
from .unnamed_origins import UnnamedOrigins
from .word_classes import ASIDE, InCue, InName

# The shapes of what may stand between a measure and its name.
_THE_TOWN_OF = "(?:THE? PART ANY_OF)?"
_AFTER_AN_ASIDE = InCue.pattern(f"(?=[OPEN OF]) {ASIDE} LINK? {_THE_TOWN_OF}")  # N of (below) Kelby
_AFTER_A_SECOND_RELATION = InCue.pattern("AND RELATION")  # E of and below Kelby
_AFTER_A_COMMA = InCue.pattern(f"MARK ANY_OF {_THE_TOWN_OF}")  # 4 km W, of Kelby
_BEFORE_A_LATER_NAME = InCue.pattern(  # 2 mi e on Hwy 74 from Hemet
    f"{ASIDE} [^MARK OPEN CLOSE END NUMERAL]{{0,8}} {ASIDE} (?:MARK (?=FROM))? (?P<link>LINK) [THE FILLER]*"
)
_AFTER_THE_NAME = InCue.pattern(f"{ASIDE} [MARK OPEN FILLER AN DASH]*")  # Meade (town), about 17 mi e
_AS_FAR_AS = InCue.pattern("MARK? AND? RELATION")  # Meade, cerca de 2 km al S
_LATER_IN_THE_TEXT = InCue.pattern("[^END UNIT]{0,14}")  # Meade, sandy ridge 17 mi e
_BEFORE_A_LEG = InCue.pattern(  # of Kelby on Hwy 6, then 3 km W
    f"[^END UNIT OPEN]{{0,10}} {ASIDE} (?:OPEN AND)? [^END UNIT OPEN]{{0,8}}"
)
_AFTER_A_HEADING = InCue.pattern(  # west of Kelby on Hwy 6, about 22 km
    f"{ASIDE} (?:RELATION [WORD ROAD THE]{{1,4}})? [MARK OPEN FILLER AN DASH MANNER RELATION]{{0,4}}"
)
_BEFORE_A_DESTINATION = InCue.pattern("MARK? [RELATION THE ROAD MANNER WORD AN]{0,4}")  # 8 km on the road to
_ALONG_SOMETHING = InCue.pattern("RELATION THE? [WORD ROAD PART]{0,3} FROM")  # 1 mi up the creek from

_AN_ASIDE_AND_A_LINK = InCue.pattern(f"(?=OPEN) {ASIDE} LINK")
_A_COMMON_NOUN = InCue.pattern("THE? WORD")
_A_TOWN_WORD = InCue.pattern("THE? PART")  # N of town Kelby
_METRES_AND_A_POINT = InCue.pattern("SHORT_UNIT POINT")  # 1200 m N
_NO_ORIGIN = InCue.pattern("[END MARK CLOSE] | RELATION FILLER? NUMBER")  # Kelby, N of by 5 km
_ENDS_A_CLAUSE = InCue.any_of("END MARK CLOSE OPEN")
_NO_NOUNS = InName.any_of("OUTSIDE NUMBER_WORD")
_LEADS_A_NUMBER = InCue.any_of("FILLER AN")
_STANDS_ALONE = InCue.any_of("END MARK CLOSE OPEN RELATION AND TO")

_NAMES_IN_REACH = 8


class LooseMeasures(UnnamedOrigins):
    """Tries each rule in turn on the measures that no name follows."""

    _follows_a_distance = False
    _loose: list[Cue]

    def place(self, measures: list[Cue]) -> list[Cue]:
        """Gives names the measures that they lack, and returns the measures that are still loose."""
        used = {cue.first for cue in self._cues if cue}
        last_distance, self._loose = -1, []
        for cue in measures:
            if cue.first not in used:
                before, after = names_about(self._parse, self._spans, cue.first)
                self._before, self._after = before[-_NAMES_IN_REACH:], after[:_NAMES_IN_REACH]
                self._follows_a_distance = last_distance > self._classes.rfind(InCue.END, 0, cue.first)
                if not self._place(cue):
                    self._loose.append(cue)
            if cue.distance_km:
                last_distance = cue.first
        return self._loose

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
                or self._from_a_turning(cue)
                or self._from_a_crossing(cue)
                or self._from_a_junction_with_something_unnamed(cue)
                or self._from_a_place_just_named(cue)
                or self._past_a_town_word(cue)
                or self._past_a_common_noun(cue)
                or self._from_the_road_just_named(cue)
                or (runs_along and self._from_a_later_name(cue))
            )
        if cue.relation == "direction" and not cue.reach_km:
            return self._after_its_name(cue)
        return (
            self._past(_AFTER_AN_ASIDE, cue)
            or (self._words[cue.end].part == "junction" and self._from_a_turning(cue))
            or self._from_a_later_name(cue)
            or self._from_a_place_just_named(cue)
            or self._as_a_further_leg(cue)
            or self._after_its_name(cue)
            or self._later_than_its_name(cue)
            or self._past(_AFTER_A_COMMA, cue)
            or self._from_nowhere(cue)
        )

    def _past(self, gap: re.Pattern[str], cue: Cue, *weak_relations: str) -> bool:
        """Gives the measure to a later name, if what stands between them has this shape."""
        found = gap.match(self._classes, cue.end)
        if not found or (name := bisect_left(self._spans.firsts, found.end())) not in self._after:
            return False
        is_next = self._classes[found.end() : self._spans.firsts[name]] in ("", InCue.THE)
        return is_next and self._is_free(name, "at", *weak_relations) and self._give(name, cue)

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
                return self._give(name, cue._replace(route=route), part)
            if self._classes[link] == InCue.FROM or link == cue.end:
                return self._give(name, _as_distance(cue), part)
            if link == cue.end + 1 and self._words[cue.end].name == InName.PROPER and not cue.relation:
                # The one word may be a misspelt heading, which is kept to be quoted: "2 km nww of".
                return self._give(name, _as_distance(cue)._replace(end=link + 1, reach_km=cue.distance_km), part)
        return False

    def _past_a_town_word(self, cue: Cue) -> bool:
        """As in "3 km N of town Kelby", unless an earlier name may be the town."""
        found = _A_TOWN_WORD.match(self._classes, cue.end)
        if not found or "town" not in self._words[found.end() - 1].roles:
            return False
        return not any(map(self._may_be_a_town, self._before)) and self._past(_A_TOWN_WORD, cue)

    def _past_a_common_noun(self, cue: Cue) -> bool:
        """As in "2 km al S de la pista Kelby"."""
        found = _A_COMMON_NOUN.match(self._classes, cue.end)
        if not found or not cue.distance_km:
            return False
        noun, following = self._words[found.end() - 1 : found.end() + 1]
        is_a_noun = not noun.capital and not is_road(noun) and noun.name not in _NO_NOUNS
        return is_a_noun and following.capital and self._past(_A_COMMON_NOUN, cue)

    def _from_nowhere(self, cue: Cue) -> bool:
        """A description that opens with "8 km a leste, estrada para Kelby" starts from the record's town."""
        is_first = not self._before and not self._follows_a_distance and cue.relation == "offset"
        stands_alone = self._classes[cue.end] in _STANDS_ALONE or is_road(self._words[cue.end])
        return is_first and stands_alone and self._from_the_records_town(cue, cue.end)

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

    def _as_a_further_leg(self, cue: Cue) -> bool:
        """As in "6 km N of Kelby and 15 km W on a track"."""
        name = next(
            (name for name in reversed(self._before) if (other := self._cues[name]) and other.distance_km), None
        )
        other = None if name is None else self._cues[name]
        if name is None or other is None or cue.bearing is None or not cue.distance_km:
            return False
        start = max(self._spans.ends[name], other.end)
        if cue.other_km or other.other_km or not _BEFORE_A_LEG.fullmatch(self._classes, start, cue.first):
            return False
        if self._has_own_origin(cue):
            return False
        # After road miles, "and 17 km by air SE" says the same again.
        goes_on = self._follows_then(cue) and cue.route != "air"
        goes_on |= self._is_a_destination(self._before[-1]) and self._classes[cue.end] == InCue.RELATION
        if other.bearing is None:
            return goes_on and self._outweighs(cue, name, other)
        if not goes_on and ((cue.bearing - other.bearing) % 180 != 90 or self._classes[cue.first - 1] == InCue.OPEN):
            return False
        bearing, km = add_legs([(other.bearing, other.distance_km or 0), (cue.bearing, cue.distance_km)])
        if not 1e-6 < km <= MAX_OFFSET_KM:
            return False
        self._cues[name] = other._replace(bearing=bearing, distance_km=km, legs=other.legs + cue.legs)
        return True

    def _outweighs(self, leg: Cue, name: int, earlier: Cue) -> bool:
        """In "4 km below Kelby, then 15 km W" the longer leg gives the offset, and the other is left loose."""
        if (leg.distance_km or 0) < (earlier.distance_km or 0) or earlier.is_post:
            return False
        self._loose.append(earlier._replace(is_linked=False))
        return self._give(
            name, leg._replace(route=leg.route or "road", legs=leg.legs + earlier.legs), self._parts[name]
        )

    def _after_its_name(self, cue: Cue) -> bool:
        """As in "Meade, 17 mi e", and the other way about in "Meade is 17 mi to the east"."""
        if self._has_own_origin(cue) or (self._follows_a_distance and self._follows_then(cue)):
            return False
        for name in self._before:
            end, other, given = self._spans.ends[name], self._cues[name], cue
            if "lies" in self._words[end].roles and cue.bearing is not None:
                end, given = end + 1, cue._replace(bearing=(cue.bearing + 180) % 360)
            is_free = self._is_free(name, *PLACED_THERE, "toward", "junction", *(PARTS if cue.legs else ()))
            if cue.legs and self._is_a_far_end(name) and _AFTER_THE_NAME.fullmatch(self._classes, end, cue.first):
                return not self._follows_a_distance and self._give(name - 1, cue)  # "Rod. Kelby/Dunmow, 4 km ao N"
            if cue.legs and self._is_a_destination(name):  # "Rod. para Kelby, 27 km a E" does not start from Kelby.
                continue
            shapes = (_AFTER_THE_NAME, _AS_FAR_AS) if cue.legs else (_AFTER_THE_NAME,)
            if is_free and any(shape.fullmatch(self._classes, end, cue.first) for shape in shapes):
                if self._follows_a_distance and self._classes[self._spans.firsts[name] - 1] == InCue.SLASH:
                    return False  # A further leg, in "8 km E of the Kelby/Dunmow road; 2 km SW".
                if cue.legs and self._is_only_the_district(name) and self._later_than_its_name(cue):
                    return True
                if cue.legs and self._is_the_road_taken(name):
                    return self._give(name - 1, given._replace(route=given.route or "road"))
                return self._give(name, given, other.relation if other and other.relation in PARTS else "")
        return False

    def _is_a_far_end(self, name: int) -> bool:
        """True for the second end of a road."""
        if name - 1 not in self._before:
            return False
        cue, first = self._cues[name], self._spans.firsts[name - 1]
        if cue is not None:
            return cue.relation == "between" and is_road(self._words[cue.first]) and self._cues[name - 1] is cue
        is_paired = self._classes[self._spans.ends[name - 1] : self._spans.firsts[name]] == InCue.SLASH
        before = self._words[first - 1 - (self._classes[first - 1] == InCue.MARK)]  # "BA-001, Kelby/Dunmow"
        return is_paired and self._is_free(name - 1) and (before.name == InName.ROUTE or "stretch" in before.roles)

    def _is_a_destination(self, name: int) -> bool:
        cue = self._cues[name]
        return cue is not None and cue.relation == "toward" and self._classes[cue.first] != InCue.FROM

    def _is_the_road_taken(self, name: int) -> bool:
        """True for the highway in "from Kelby take Hwy 6 south for 9 miles"."""
        start = self._cues[name - 1] if name - 1 in self._before else None
        is_from = start is not None and self._classes[start.first : start.end] == InCue.FROM
        return is_from and self._kind(name) in ("route", "road")

    def _later_than_its_name(self, cue: Cue) -> bool:
        """As in "Meade, sandy ridge 17 mi e" and "Meade, Orrin County, 17 mi e"."""
        may_be_a_height = _METRES_AND_A_POINT.search(self._classes, cue.first, cue.end)
        stands_alone = self._classes[cue.end] in _STANDS_ALONE or self._parse.ends_a_sentence(cue)
        if may_be_a_height or self._follows_a_distance or not stands_alone:
            return False
        for name in reversed(self._before):
            other = self._cues[name]
            if self._is_only_the_district(name) or (other and other.relation in ("on", "toward")):
                continue
            is_small = self._kind(name) not in EXTENDED_KINDS
            is_near = _LATER_IN_THE_TEXT.fullmatch(self._classes, self._spans.ends[name], cue.first)
            return is_small and bool(is_near) and self._is_free(name, *PLACED_THERE) and self._give(name, cue)
        return False

    def _is_only_the_district(self, name: int) -> bool:
        """True for a county, a region or a numbered route, and for the river in "basin of the Orrin"."""
        cue = self._cues[name]
        is_basin = cue is not None and self._words[cue.first].part == "in"
        return is_basin or self._kind(name) in ("admin", "region", "route")

    def _after_its_heading(self, length: Cue) -> bool:
        """As in "west of Kelby 22 km" and "Kelby, W of, about 22 km"."""
        for name in reversed(self._before):
            other = self._cues[name]
            if other and other.relation == "direction" and not other.reach_km:
                if not _AFTER_A_HEADING.fullmatch(self._classes, max(self._spans.ends[name], other.end), length.first):
                    return False
                relation = "offset" if length.distance_km else "direction"
                self._cues[name] = length._replace(
                    relation=relation, bearing=other.bearing, legs=int(not length.reach_km)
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
            and (self._is_free(name, *PLACED_THERE) or self._classes[self._spans.firsts[name] - 1] == InCue.FROM)
            and self._kind(name) not in EXTENDED_KINDS
            and _AFTER_THE_NAME.fullmatch(self._classes, self._spans.ends[name], length.first)
        ) and self._give(name, _as_distance(length))

    def _ends_its_clause(self, cue: Cue) -> bool:
        return not cue.is_linked or bool(_NO_ORIGIN.match(self._classes, cue.end))

    def _has_own_origin(self, cue: Cue) -> bool:
        """True for "1 mi N bridge", where the "of" is left out."""
        word = self._words[cue.end]
        if self._parse.ends_a_sentence(cue) or (self._parse.tokens.opens_a_sentence(cue.end) and not cue.legs):
            return False  # "lado Sul. Mata densa"
        if _AN_ASIDE_AND_A_LINK.match(self._classes, cue.end):  # "al N (abajo) de la cumbre"
            return True
        if is_road(word) and self._words[cue.end + 1].relation == "toward":  # "5 km al E camino hacia Dunmow"
            return False
        return not cue.is_linked and bool(word.anaphoric or word.part == "junction" or "town" in word.roles)

    def _follows_then(self, cue: Cue) -> bool:
        return any("then" in word.roles for word in self._words[max(cue.first - 3, 0) : cue.first])


def _as_distance(length: Cue) -> Cue:
    """A distance that has found its origin, and has no heading."""
    if length.reach_km:
        return length._replace(relation="toward")
    return length._replace(relation="distance", legs=1, route=length.route or "road")
