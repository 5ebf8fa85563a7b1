"""Extracts the mentions of places from a collection's descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..names.compass import point_name
from ..names.keys import AREA_KINDS, name_key, name_parts
from ..progress import SILENT, Progress
from ..records.specimens import Specimen
from .attachment import attach
from .cues import Parse, parse
from .relations import PARTS
from .spans import Recogniser, Span


class Reading(NamedTuple):
    """One name in one description, and what the description says about it."""

    name: str
    full_name: str
    """The name, with any feature word that it shares with the next one."""
    key: str
    relation: str
    bearing: float | None = None
    distance_km: float | None = None
    route: str = ""
    legs: int = 0
    part: str = ""
    name_span: tuple[int, int] | None = None
    relation_span: tuple[int, int] | None = None
    position: int = 1
    names: int = 1
    other_small_places: int = 0
    """How many of the other names are not ranges, regions, parks or counties."""
    other_relations: int = 0
    other_distance_km: float | None = None
    """The shortest distance that the description gives from anything else."""

    @property
    def phrase(self) -> str:
        """The relation and name in plain words: "2 km N of Cabstand"."""
        distance = f"{self.distance_km:.3g} km " if self.distance_km else ""
        if self.bearing is not None:
            return f"{distance}{point_name(self.bearing)}{' side' if self.relation == 'side' else ''} of {self.name}"
        if distance:
            return f"{distance}from {self.name}"
        return (
            self.name
            if self.relation == "listed"
            else f"{self.relation}{' of' if self.relation in PARTS else ''} {self.name}"
        )


@dataclass(slots=True, eq=False)
class Mention:
    specimen: Specimen
    reading: Reading


_SPENT = parse("")


def extract_mentions(
    specimens: Sequence[Specimen], recognise: Recogniser, progress: Progress = SILENT
) -> list[Mention]:
    readings = readings_of(specimens, recognise, progress.part(0, 0.97))
    return [
        Mention(one, reading)
        for one in progress.part(0.97, 1).track(specimens)
        for reading in readings[one.description]
    ]


def readings_of(
    specimens: Sequence[Specimen], recognise: Recogniser, progress: Progress
) -> dict[str, tuple[Reading, ...]]:
    """By description. Copies of one are read once."""
    descriptions = list(dict.fromkeys(specimen.description for specimen in progress.watch(specimens)))
    readings = read_descriptions(descriptions, recognise, progress)
    return dict(zip(progress.watch(descriptions), readings, strict=True))


def read_descriptions(
    descriptions: Sequence[str], recognise: Recogniser, progress: Progress = SILENT
) -> list[tuple[Reading, ...]]:
    parses = [parse(description) for description in progress.part(0, 0.35).track(descriptions)]
    readings = []
    for index, spans in enumerate(recognise(parses, progress.part(0.35, 1))):
        readings.append(tuple(_readings(parses[index], spans)))
        parses[index] = _SPENT  # Parses and readings are the bulk of a job's memory, and need not be held together.
    return readings


@lru_cache(maxsize=100_000)
def _name(written: str, shared_feature: str) -> tuple[str, str, str, bool]:
    full_name = f"{written} {shared_feature}" if shared_feature else written
    key = name_key(full_name)
    return written, full_name, key, name_parts(key).kind not in AREA_KINDS


@lru_cache(maxsize=50_000)
def _span(start: int, end: int) -> tuple[int, int]:
    """One tuple serves all the mentions with these offsets."""
    return start, end


def _readings(parsed: Parse, spans: list[Span]) -> list[Reading]:
    tokens = parsed.tokens
    starts, ends = tokens.starts, tokens.ends
    attached = attach(parsed, spans)
    relations = sum(cue is not None for cue, _ in attached)
    distances = [(cue.distance_km, cue.first) for cue in parsed.cues if cue.distance_km]
    names = [_name(tokens.written(first, end), shared) for first, end, shared in spans]
    small_places = sum(is_small for *_, is_small in names)
    readings = []
    for position, (span, (cue, part)) in enumerate(zip(spans, attached, strict=True), start=1):
        name_span = _span(starts[span.first], ends[span.end - 1])
        name, full_name, key, is_small = names[position - 1]
        others = (
            min((km for km, first in distances if cue is None or first != cue.first), default=None)
            if distances
            else None
        )
        context = position, len(spans), small_places - is_small, relations - (cue is not None), others
        if cue is None:
            readings.append(Reading(name, full_name, key, "listed", None, None, "", 0, "", name_span, None, *context))
        else:
            measure = cue.relation, cue.bearing, cue.distance_km, cue.route, cue.legs, part
            relation_span = _span(starts[cue.first], ends[cue.end - 1])
            readings.append(Reading(name, full_name, key, *measure, name_span, relation_span, *context))
    return readings
