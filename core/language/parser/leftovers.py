"""Lists the measures that could not be used, or not in full."""

from collections.abc import Iterator

from ..unread import Kind, Leftover
from .cues import Cue, Parse
from .word_classes import InCue

# What a measure is taken from, for the quotation: "3 km S of / the old bridge".
_ORIGIN = InCue.pattern("[THE FILLER AN]* [^MARK OPEN CLOSE END RELATION AND TO FROM BETWEEN ANY_OF]{1,3}")


def leftovers(parse: Parse, of_names: list[Cue | None], loose: list[Cue]) -> Iterator[Leftover]:
    """`of_names` are the cues that were given to names, and `loose` the measures that were not."""
    for first, cue in {cue.first: cue for cue in of_names if cue and cue.reach_km}.items():
        yield Leftover(first, cue.end, Kind.ROUGH if cue.distance_km is None else Kind.HEADING, cue.reach_km or 0)
    for cue in loose:
        origin = _ORIGIN.match(parse.classes, cue.end) if cue.is_linked else None
        end = origin.end() if origin else cue.end
        if cue.reach_km:
            yield Leftover(cue.first, end, Kind.ROUGH, cue.reach_km)
        elif cue.distance_km:
            kind = Kind.POST if cue.is_post else Kind.FROM_UNNAMED if origin else Kind.ADRIFT
            # With no name to say otherwise, "5 m" is metres.
            yield Leftover(cue.first, end, kind, min(cue.distance_km, cue.other_km or cue.distance_km))
        elif cue.relation == "direction":
            yield Leftover(cue.first, end, Kind.HEADING)
