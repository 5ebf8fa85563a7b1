"""What the rules that place a loose measure share: the names about it, and the cues that those have so far."""

from .cues import Cue, Parse
from .nearby_names import parts_of
from .spans import Spans

PLACED_THERE = ("at", "near", "in")


class Placing:
    """Changes `cues` and `parts`, which have one item for each name. Each rule says whether it placed the measure."""

    def __init__(self, parse: Parse, spans: Spans, cues: list[Cue | None], parts: list[str]) -> None:
        self._parse, self._classes, self._words = parse, parse.classes, parse.tokens.words
        self._spans, self._cues, self._parts = spans, cues, parts
        self._before, self._after = range(0), range(0)
        """The names on each side of the measure in hand."""

    def _give(self, name: int, cue: Cue, part: str = "") -> bool:
        self._cues[name], self._parts[name] = cue, part
        return True

    def _is_free(self, name: int, *weak_relations: str) -> bool:
        """Whether a name has no cue, or only one that a measure outranks."""
        cue = self._cues[name]
        return cue is None or (cue.relation in weak_relations and not cue.reach_km)

    def _kind(self, name: int) -> str:
        return parts_of(self._parse, self._spans, name).kind

    def _key(self, name: int) -> str:
        return self._parse.tokens.key(self._spans.firsts[name], self._spans.ends[name])
