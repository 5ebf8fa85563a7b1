"""Finds and changes the names about a place in a parse."""

from bisect import bisect_left
from collections.abc import Sequence

from ..keys import NameParts, name_parts
from .cues import Parse
from .spans import Spans
from .word_classes import InCue


def names_about(parse: Parse, spans: Spans, word: int) -> tuple[range, range]:
    """The numbers of the names in this word's description: those that start before it, and the rest."""
    middle = bisect_left(spans.firsts, word)
    first = bisect_left(spans.firsts, parse.classes.rfind(InCue.END, 0, word) + 1, 0, middle)
    end = bisect_left(spans.firsts, parse.classes.find(InCue.END, word), middle)
    return range(first, middle), range(middle, end)


def parts_of(parse: Parse, spans: Spans, name: int) -> NameParts:
    """What kind of feature a name says that it is."""
    return name_parts(parse.tokens.key(spans.firsts[name], spans.ends[name]))


def replace_names(spans: Spans, names: range, stretches: Sequence[tuple[int, int]]) -> None:
    """Puts these stretches of words in place of those names. Either may be empty."""
    spans.firsts[names.start : names.stop] = [first for first, _ in stretches]
    spans.ends[names.start : names.stop] = [end for _, end in stretches]
    shift = len(stretches) - len(names)

    def renumbered(by_name: dict[int, str]) -> dict[int, str]:
        return {name + shift * (name >= names.stop): text for name, text in by_name.items() if name not in names}

    spans.shared_features, spans.uninflected = renumbered(spans.shared_features), renumbered(spans.uninflected)
    spans.supplied = renumbered(spans.supplied)
