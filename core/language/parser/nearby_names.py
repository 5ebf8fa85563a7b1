"""Finds and changes the names about a place in a parse."""

from bisect import bisect_left
from dataclasses import replace

from ..keys import NameParts, name_key, name_parts
from .cues import Parse
from .spans import Spans
from .word_classes import InCue


def names_about(parse: Parse, spans: Spans, word: int) -> tuple[range, range]:
    """The numbers of the names in this word's description: those that start before it, and the rest."""
    bounds = parse.classes.rfind(InCue.END, 0, word) + 1, word, parse.classes.find(InCue.END, word)
    first, middle, end = (bisect_left(spans.firsts, bound) for bound in bounds)
    return range(first, middle), range(middle, end)


def parts_of(parse: Parse, spans: Spans, name: int) -> NameParts:
    """What kind of feature a name says that it is."""
    return name_parts(name_key(parse.tokens.written(spans.firsts[name], spans.ends[name])))


def edited(spans: Spans, edits: dict[int, list[tuple[int, int]]]) -> Spans:
    """The same names, but with those numbered in `edits` replaced by the stretches of words given there."""
    if not edits:
        return spans
    firsts, ends = spans.firsts.copy(), spans.ends.copy()
    for name in sorted(edits, reverse=True):
        firsts[name : name + 1] = [first for first, _ in edits[name]]
        ends[name : name + 1] = [end for _, end in edits[name]]

    def renumbered(by_name: dict[int, str]) -> dict[int, str]:
        return {bisect_left(firsts, spans.firsts[name]): text for name, text in by_name.items() if name not in edits}

    shared_features, spelt_out = renumbered(spans.shared_features), renumbered(spans.spelt_out)
    return replace(spans, firsts=firsts, ends=ends, shared_features=shared_features, spelt_out=spelt_out)
