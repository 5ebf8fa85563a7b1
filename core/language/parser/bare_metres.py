"""Settles whether a small number of "m" is metres or miles. Nobody measures 13 metres from a town."""

from .cues import Cue, Parse
from .nearby_names import parts_of
from .spans import Spans
from .word_classes import InCue

_SHARP_KINDS = frozenset({"road", "route", "building"})
_TOWN_KINDS = frozenset({"", "settlement"})
_FEWEST_METRES = 10


def settle_bare_metres(parse: Parse, spans: Spans, cues: list[Cue | None], parts: list[str]) -> None:
    """Changes the distance of the names' cues where the other reading is the likelier."""
    for name, cue in enumerate(cues):
        if cue and cue.other_km and cue.distance_km:
            in_metres, in_miles = sorted((cue.distance_km, cue.other_km))
            is_miles = _is_miles(round(in_metres * 1000, 6), cue, parts_of(parse, spans, name).kind, parts[name], parse)
            cues[name] = cue._replace(distance_km=in_miles if is_miles else in_metres)


def _is_miles(amount: float, cue: Cue, kind: str, part: str, parse: Parse) -> bool:
    if amount < _FEWEST_METRES:
        return kind not in ("road", "route") or not amount.is_integer()
    if part or kind in _SHARP_KINDS:
        return False
    # Metres are paced out in round numbers, and are written with no full stop.
    unit = parse.classes.index(InCue.SHORT_UNIT, cue.first)
    return kind in _TOWN_KINDS or amount % 5 != 0 or parse.tokens.written(unit, unit + 1).endswith(".")
