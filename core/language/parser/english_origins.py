"""Finds the origins of English offsets that are no run of name words: "S-2", "Contour Road", "the UT/ID border"."""

from bisect import bisect_left, bisect_right

from ..area_names import aliases, well_known_areas
from .cues import Parse
from .nearby_names import replace_names
from .spans import Spans
from .strength import is_road
from .word_classes import InCue, InName

_JUNCTION = InCue.pattern("[THE FILLER]? (?P<part>PART) (?:[OF AND] | COMPASS SLASH)? THE?")
_ENDS_THE_NUMBER = "(?![DASH SLASH]? [NUMBER UNIT MANNER DEGREES COMPASS])"
_NUMBERED = InCue.pattern(
    f"""(?: (?P<word>[WORD ROAD PART FROM COMPASS UNIT]) (?P<dash>DASH)? )?
    (?P<number>NUMERAL (?P<letters>[CODE AN])? | CODE) {_ENDS_THE_NUMBER}"""
)
_AREA = "[WORD FILLER TO COMPASS]"  # "CA", "OR" and "NE" are other words too.
_TWO_AREAS = InCue.pattern(f"THE? (?P<areas>{_AREA} [DASH SLASH] {_AREA} WORD?) (?=PART)")
_EVERYDAY_NAME = InCue.pattern("(?:NUMERAL DASH)? [WORD PART ROAD NUMBER_WORD]{1,3}")
_ITS_NUMBER = InCue.pattern("(?P<sign>MARK)? NUMERAL (?=[END MARK OPEN CLOSE RELATION])")
_AFTER_A_NAME = InCue.any_of("END MARK OPEN CLOSE RELATION AND TO BETWEEN")
_LITTLE_OPENERS = InCue.any_of("JOINING_OF DOUBTFUL_COMPASS")
_BEFORE_AN_ORIGIN = InCue.any_of("OF FROM AND THE")
_LONGEST_ROUTE_NUMBER = 3


def add_english_origin(end: int, parse: Parse, spans: Spans) -> bool:
    """Adds the name after the offset that ends at this word, and says whether there is one."""
    junction = _JUNCTION.match(parse.classes, end)
    is_junction = junction is not None and parse.tokens.words[junction.start("part")].part == "junction"
    first = junction.end() if junction and is_junction else end + (parse.classes[end] == InCue.THE)
    name = bisect_right(spans.ends, first)
    if spans.firsts[name : name + 1] == [first + 1] and _opens_the_next_name(first, parse):
        spans.firsts[name] = first
        return True
    last = _end_of_a_number(first, parse, is_junction) or _end_of_an_everyday_name(first, parse)
    inside = range(name, bisect_left(spans.firsts, last))
    if not last or (inside and (parse.classes[first + 1] != InCue.DASH or spans.ends[inside[-1]] > last)):
        return False  # Only in "4-Trees Road" is a name that was found too short.
    replace_names(spans, inside, [(first, last)])
    return True


def join_border_areas(end: int, parse: Parse, spans: Spans) -> bool:
    """Makes one name of the two areas in "N of the UT/ID border" and "N of the Kelby-Dunmow county line"."""
    pair, words = _TWO_AREAS.match(parse.classes, end), parse.tokens.words
    if not pair or words[pair.end()].part != "side" or words[end].language.code != "en":
        return False
    first, last = pair.span("areas")
    is_of_counties = (feature := words[last - 1].feature) is not None and feature.kind == "admin"
    keys = words[first].key, words[first + 2].key
    if not is_of_counties and not all(key in aliases("state") or key in well_known_areas() for key in keys):
        return False
    replace_names(spans, range(bisect_right(spans.ends, end), bisect_left(spans.firsts, last)), [(first, last)])
    return True


def _opens_the_next_name(at: int, parse: Parse) -> bool:
    """True for the first word of "Del Orrin Road" and "So. Kelby River"."""
    before, word = parse.tokens.words[at - 1 : at + 1]
    return word.cue in _LITTLE_OPENERS and word.capital and before.cue in _BEFORE_AN_ORIGIN and not before.capital


def _end_of_a_number(first: int, parse: Parse, is_junction: bool) -> int:
    """For "S-2", "S22", "FR 072", "Road 308", "peak 9133", "89a", and the "83" of "junction of 83"; or else 0."""
    found, tokens = _NUMBERED.match(parse.classes, first), parse.tokens
    if not found:
        return 0
    number = tokens.written(*found.span("number"))
    if not number.isalnum():  # "Road 3 a little further", "1.5"
        return 0
    is_closed = parse.classes[found.end()] in _AFTER_A_NAME
    if found["word"]:
        word = tokens.words[first]
        is_lettered = len(word.key) == 1 and bool(found["dash"]) and tokens.written(first, found.end()).count(" ") == 0
        return found.end() if is_lettered or (is_closed and "known by number" in word.roles) else 0
    if number.isdigit():
        return found.end() if is_junction and is_closed and len(number) <= _LONGEST_ROUTE_NUMBER else 0
    # Elsewhere a code may be a plot or a township: "T23S".
    is_suffixed = found["letters"] == InCue.AN and len(number) <= _LONGEST_ROUTE_NUMBER + 1
    return found.end() if is_junction or is_suffixed else 0


def _end_of_an_everyday_name(first: int, parse: Parse) -> int:
    """For "Contour Road", "Railroad Ave" and "Nacimiento Summit", whose capitals show them; or else 0."""
    found, words = _EVERYDAY_NAME.match(parse.classes, first), parse.tokens.words
    if not found or words[first - 1].capital or parse.tokens.opens_a_sentence(first):
        return 0
    start = end = first + 2 * (parse.classes[first] == InCue.NUMERAL)
    while end < found.end() and words[end].capital and not parse.tokens.written(end, end + 1).isupper():
        end += 1
    end += end > start and "plain road" in words[end].roles  # "Meridian rd."
    opening, last = words[start], words[end - 1]
    if end - start < 2 or last.name not in InName.ENDING or opening.name in (InName.ROUTE, InName.MODIFIER):
        return 0
    is_a_street = is_road(last) and not last.terrain and "between towns" not in last.roles
    if (opening.qualifier or opening.anaphoric) and not is_a_street:  # "Ranger Station", "State Highway"
        return 0
    number = _ITS_NUMBER.match(parse.classes, end)  # "Border Monument #257"
    return number.end() if number and (not number["sign"] or words[end].key == "#") else end
