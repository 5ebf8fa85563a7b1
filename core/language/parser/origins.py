"""Finds the names of everyday words that offsets are taken from: "Sun City", "La Cumbre", "Entre Rios", "29 Palms"."""

from bisect import bisect_left, bisect_right
from collections.abc import Container
from itertools import takewhile

from ..area_names import aliases
from ..keys import name_parts
from .cues import Parse
from .english_origins import add_english_origin, join_border_areas
from .nearby_names import replace_names
from .spans import Spans
from .word_classes import InCue, InName
from .words import Word

_NAME_WORD = "[WORD ROAD PART NUMBER_WORD FRACTION_WORD THE ANY_OF]"
_AFTER_THE_OFFSET = InCue.pattern(
    f"(?:THE? [PART FILLER] ANY_OF)? (?P<name>(?:{_NAME_WORD} | [NUMERAL BETWEEN RELATION]) {_NAME_WORD}{{0,3}})"
)
_A_ROUTE_OR_A_STATE = InCue.pattern(
    "THE? ([WORD FILLER FROM]? DASH? NUMERAL (?=[END MARK OPEN CLOSE RELATION AND]) | [WORD FILLER] (?=PART))"
)
_A_NUMBERED_MARK = InCue.pattern("WORD WORD? POINT? [MARK DEGREES]? NUMERAL (?!UNIT)")
_OWNED = InCue.pattern("WORD JOINING_OF WORD{2,4}")
_ENDS_A_NAME = InCue.any_of("END MARK OPEN CLOSE RELATION")
_BEFORE_THE_OFFSET = InCue.pattern(f"(?P<name>{_NAME_WORD}{{1,3}}) MARK? FILLER?")
_OPENS_WITH_A_CAPITAL = InCue.any_of("THE JOINING_OF BETWEEN RELATION NUMBER_WORD")
_AFTER_INITIALS = InCue.any_of("JOINING_OF DASH")
_JOINS = InCue.any_of("DASH SLASH")
_UNFINISHED = InCue.any_of("THE ANY_OF NUMERAL BETWEEN RELATION")
_FARTHER_THAN_KM = 0.7
_MOST_ROUTE_DIGITS = 3
_LONGEST_INITIALS = 3


def add_everyday_origins(parse: Parse, spans: Spans, listed: Container[str], uses_capitals: bytes) -> None:
    """Adds them to `spans`, in place of any shorter names inside them. A gazetteer or their capitals must show them."""
    firsts, ends, classes, words = set(spans.firsts), set(spans.ends), parse.classes, parse.tokens.words
    for first, end, meaning in parse.placed_meanings():
        if not meaning.legs or (end in firsts and words[end].capital and classes[end + 1] not in _JOINS):
            continue
        if join_border_areas(end, parse, spans) or (end in firsts and words[end].capital):
            continue
        if known := _known_by_number_or_owner(end, parse):
            inside = range(bisect_right(spans.ends, end), bisect_left(spans.firsts, known[1]))
            if all(end <= spans.firsts[name] and spans.ends[name] <= known[1] for name in inside):
                replace_names(spans, inside, [known])
            continue
        if end in firsts or (words[end].language.code == "en" and add_english_origin(end, parse, spans)):
            continue
        if (meaning.distance_km or 0) < _FARTHER_THAN_KM:
            continue
        if meaning.is_linked:
            if (route := _A_ROUTE_OR_A_STATE.match(classes, end)) and _is_a_route_or_a_state(parse, *route.span(1)):
                _add(*route.span(1), spans)
                continue
            if _extend_over_initials(end, parse, spans):
                continue
            phrase = _AFTER_THE_OFFSET.match(classes, end)
            if phrase and (not uses_capitals[end] or _starts_with_a_capital(parse, phrase.start("name"))):
                _add_longest(*phrase.span("name"), parse, spans, listed)
                _extend_over_a_capital(phrase.start("name"), parse, spans)
            if meaning.bearing is not None and _is_a_town_for_short(end, parse):
                _add(end, end + 1, spans)
        elif first not in ends and first - 1 not in ends:
            phrase = _BEFORE_THE_OFFSET.fullmatch(classes, classes.rfind(InCue.END, 0, first) + 1, first)
            if phrase and parse.tokens.key(*phrase.span("name")) in listed:
                _add(*phrase.span("name"), spans)


def _known_by_number_or_owner(at: int, parse: Parse) -> tuple[int, int] | None:
    """The words of "borne n° 1" or "fazenda do Sr. Kelby", if such a phrase stands here."""
    words, first = parse.tokens.words, at + (parse.classes[at] == InCue.THE)
    if "numbered" in words[first].roles and (mark := _A_NUMBERED_MARK.match(parse.classes, first)):
        return mark.span()
    if "has a house" not in words[first].roles or not (owned := _OWNED.match(parse.classes, first)):
        return None
    owner = [*takewhile(lambda word: word.capital and not word.feature, words[first + 3 : owned.end()])]
    return (first, first + 3 + len(owner)) if owner and "title" in words[first + 2].roles else None


def _extend_over_initials(first: int, parse: Parse, spans: Spans) -> bool:
    """For "A. de Guarayos" and "X-Hazil"."""
    words, at = parse.tokens.words, first
    while len(words[at].key) == 1 and words[at].capital:
        at += 1
    name = bisect_left(spans.firsts, at)
    if at == first or parse.classes[at] not in _AFTER_INITIALS or spans.firsts[name : name + 1] != [at + 1]:
        return False
    if name and spans.ends[name - 1] > first:
        return False
    spans.firsts[name] = first
    return True


def _extend_over_a_capital(first: int, parse: Parse, spans: Spans) -> None:
    """For "Centro Vacacional Kelby" and "Projeto Kelby", whose first word is otherwise in no name."""
    before, word, following = parse.tokens.words[first - 1 : first + 2]
    is_a_noun = word.cue in (InCue.WORD, InCue.PART) and word.roles <= {"spot"} and word.part in ("", "at")
    is_a_noun &= len(word.key) > _LONGEST_INITIALS
    if not is_a_noun or not word.capital or before.capital or not following.capital or following.feature:
        return
    name = bisect_right(spans.ends, first)
    if following.name != InName.ROUTE and spans.firsts[name : name + 1] == [first + 1]:
        spans.firsts[name] = first


def _is_a_town_for_short(at: int, parse: Parse) -> bool:
    """True for "de Morro" and "de BH". A common noun would have an article, as in "do Morro"."""
    link, word = parse.tokens.words[at - 1], parse.tokens.words[at]
    if link.cue != InCue.JOINING_OF or "of the" in link.roles or link.capital or not word.capital:
        return False
    is_initials = word.name == InName.PROPER and len(word.key) <= _LONGEST_INITIALS
    is_initials &= parse.tokens.written(at, at + 1).isupper()
    is_natural = word.feature is not None and word.feature.kind not in ("road", "building", "admin")
    return parse.classes[at + 1] in _ENDS_A_NAME and (is_natural or is_initials)


def _is_a_route_or_a_state(parse: Parse, first: int, end: int) -> bool:
    """True for "395" and "CA 58", and for the "AZ" of "the AZ state line"."""
    key, last = parse.tokens.key(first, end), parse.tokens.words[end - 1]
    if last.cue != InCue.NUMERAL:
        return parse.tokens.words[end].part == "side" and key in aliases("state")
    is_linked_by_of = parse.classes[first - 1] == InCue.OF
    return (
        is_linked_by_of
        and len(last.key) <= _MOST_ROUTE_DIGITS
        and last.key.isdigit()
        and name_parts(key).kind == "route"
    )


def _starts_with_a_capital(parse: Parse, first: int) -> bool:
    return parse.tokens.words[first + (parse.classes[first] == InCue.NUMERAL)].capital


def _add_longest(first: int, limit: int, parse: Parse, spans: Spans, listed: Container[str]) -> None:
    words = parse.tokens.words
    is_called_a_town = "town" in words[first - 2].roles and words[first - 1].cue in InCue.ANY_OF
    for end in range(limit, first, -1):
        if words[end - 1].cue in _UNFINISHED:
            continue
        # A bare "summit" or "town" is not the one in the gazetteer.
        is_bare = end - first == 1 and bool(words[first].feature or words[first].anaphoric)
        is_whole = end == limit and _has_the_capitals_of_a_name(words[first:end], words[first - 1], is_called_a_town)
        if is_whole or (not is_bare and words[first].name != InName.THE and parse.tokens.key(first, end) in listed):
            return _add(first, end, spans)
    return None


def _has_the_capitals_of_a_name(words: list[Word], before: Word, is_called_a_town: bool) -> bool:
    """True for "La Cumbre" and "Cuatro Cañadas", where the capital of a little word shows that it is in the name."""
    is_plain = words[0].cue == InCue.WORD and not words[0].qualifier and not words[0].anaphoric  # "Covered Bridge"
    is_plain &= all(word.capital and len(word.key) > 2 for word in words) and any(word.feature for word in words)
    opens = words[0].capital and (is_plain or words[0].cue in _OPENS_WITH_A_CAPITAL) and not before.capital
    opens |= is_called_a_town and words[0].capital  # "o povoado de Pé de Serra"
    return opens and len(words) > 1 and words[-1].capital


def _add(first: int, end: int, spans: Spans) -> None:
    """Unless a name already starts there, or runs on past the end."""
    inside = range(bisect_right(spans.ends, first), bisect_left(spans.firsts, end))
    if all(first < spans.firsts[name] and spans.ends[name] <= end for name in inside):
        replace_names(spans, inside, [(first, end)])
