"""Drops the names that a description says are not the site: "not at Kelby", "purchased at market in Kelby"."""

from ..unread import Kind, Leftover
from .cues import MEASURED, Cue, Parse
from .nearby_names import names_about, replace_names
from .spans import Spans
from .word_classes import InCue

_PASSED_OVER = InCue.any_of("THE AN FILLER ANY_OF")
_ANOTHER = InCue.pattern("[TO SLASH] THE?")  # "not Kelby or Dunmow"
_AFTER_THE_NAME = InCue.pattern("[MARK OPEN CLOSE DASH WORD]{0,2}")  # "Kelby (in error)"
_OPENS_A_CLAUSE = InCue.any_of("END MARK OPEN AND")
_LEADS_IN = InCue.any_of("FROM AN THE")
_CUES_IN_REACH = 12
_ENDS_A_SENTENCE = frozenset(".;\n")


def drop_denied(parse: Parse, spans: Spans, cues: list[Cue]) -> list[Leftover]:
    """Takes such names out of `spans`, and returns the phrases that denied them."""
    phrases = []
    for number, cue in enumerate(cues):
        if cue.denies:
            following = {other.first: other for other in cues[number : number + _CUES_IN_REACH] if other.relation}
            if names := _denied_by(cue, parse, spans, following):
                first, end = min(cue.first, spans.firsts[names[0]]), max(cue.end, spans.ends[names[-1]])
                phrases.append(Leftover(first, end, Kind.DENIED))
                replace_names(spans, range(names[0], names[-1] + 1), [])
    return phrases


def _denied_by(cue: Cue, parse: Parse, spans: Spans, by_first: dict[int, Cue]) -> list[int]:
    before, after = names_about(parse, spans, cue.first)
    words, classes = parse.tokens.words, parse.classes
    if cue.denies == "previous":
        return [name for name in before[-1:] if _AFTER_THE_NAME.fullmatch(classes, spans.ends[name], cue.first)]
    if cue.denies == "next":
        return _next_names(cue, parse, spans, after, by_first)

    # In "land recently purchased" and "road to the market in Kelby" the words are about something else.
    lead = cue.first - 1
    while classes[lead] in _LEADS_IN or words[lead].relation == "at":
        lead -= 1
    opens_clause = classes[lead] in _OPENS_A_CLAUSE or "specimen" in words[lead].roles
    follows_name = cue.denies == "all" and bool(before) and spans.ends[before[-1]] == cue.first
    if not opens_clause and not (follows_name and classes[cue.end] in _OPENS_A_CLAUSE):  # "in Kelby gekauft"
        return []
    if cue.denies == "all":
        return [*before, *after]
    end = cue.end
    while words[end].key not in _ENDS_A_SENTENCE and words[end].cue != InCue.END:
        if (other := by_first.get(end)) and other.relation in MEASURED:  # "Herbarium of J. Orrin, 2 km N of Kelby"
            break
        end += 1
    return [name for name in after if spans.firsts[name] < end]


def _next_names(cue: Cue, parse: Parse, spans: Spans, after: range, by_first: dict[int, Cue]) -> list[int]:
    """The name that follows with only its relation between, and any that are listed with it."""
    words, at = parse.tokens.words, cue.end
    names: list[int] = []
    for name in after:
        while not names and at < spans.firsts[name]:
            if at in by_first:
                at = by_first[at].end
            elif words[at].cue in _PASSED_OVER or "found" in words[at].roles:
                at += 1
            else:
                return []
        if names and not _ANOTHER.fullmatch(parse.classes, spans.ends[name - 1], spans.firsts[name]):
            break
        names.append(name)
    return names
