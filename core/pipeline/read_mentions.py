"""Takes back a table of mentions, which a person may have edited or made."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..bulk import batched
from ..errors import RelatumError
from ..gazetteer.entries import Entry
from ..geodesy import Array
from ..names.keys import name_key
from ..progress import Progress
from ..records.columns import describe_header, find_columns
from ..records.coordinates import is_blank, parse_number
from ..records.record_set import Records
from ..records.specimens import SPECIMEN_ROLES, ReadOptions, Specimen, SpecimenReader
from ..records.table import SkippedRow, Table, cell_text
from ..screen.verdicts import OUTCOMES, Verdict, Verdicts
from ..text.cues import MAX_OFFSET_KM, parse
from ..text.mentions import Mentions
from ..text.readings import Reading, Readings
from ..text.relations import RELATIONS
from .mention_tables import SCREENED

_OWN_ROLES = {
    column.name: (column.name,) for column in SCREENED.columns if not find_columns([column.name], SPECIMEN_ROLES)
}
MENTION_ROLES = {**SPECIMEN_ROLES, **_OWN_ROLES}
_ROWS_AT_ONCE = 5_000
_LARGEST_COUNT = 1_000_000
_MOST_SPAN_DIGITS = 9
_CONTEXT = ("position", "names", "otherSmallPlaces", "otherRelations", "otherDistanceKm")
_MATCH = ("matchName", "matchLatitude", "matchLongitude", "matchSource", "matchKind", "matchScore", "matchDistanceKm")


class MentionTable(NamedTuple):
    mentions: Mentions
    """Each row has a reading of its own, so its `reading_keys` are the rows' numbers."""
    verdicts: Verdicts
    """The distinct verdicts that the table records."""
    verdict_keys: Array
    """For each row, the key of its verdict, or -1 if it has not been screened."""
    skipped: list[SkippedRow]


def read_mentions(table: Table, options: ReadOptions, progress: Progress) -> MentionTable:
    """Only `name` and the coordinates are required, so a table made by hand will do."""
    columns = find_columns(table.header, _OWN_ROLES)
    if "name" not in columns:
        raise RelatumError(
            f"{table.name} is not a table of mentions: it has no name column. Run 'Extract mentions' first. "
            + describe_header(table.header)
        )

    def reading(read: Callable[..., Any], *roles: str) -> Callable[[Sequence[Any]], Any]:
        """Rows repeat their cells, so each set is read once and then shared. A column that is absent is the last."""
        cells_of, cached = itemgetter(*(columns.get(role, -1) for role in roles)), cache(read)
        return lambda cells: cached(*cells_of(cells))

    names, spans = reading(_names, "name", "fullName"), reading(_spans, "nameSpan", "relationSpan")
    relation = reading(_relation, "relation", "bearing", "distanceKm", "route", "legs", "part")
    context, screening = reading(_context, *_CONTEXT), reading(_screening, "screening", "confidence", *_MATCH)
    reader = SpecimenReader(table, options, needs_text=False)
    specimens: list[Specimen] = []
    record_key_of: dict[tuple[str, str, float, float], int] = {}
    verdict_key_of: dict[Verdict | None, int] = {None: -1}
    record_keys, verdict_keys = array("i"), array("i")

    def readings() -> Iterator[Reading]:
        """Notes each usable row's record and verdict as it goes."""
        for row, specimen in reader.read(progress):
            cells = [*row.cells, None]
            try:
                found = Reading(*names(cells), *relation(cells), *spans(cells), *context(cells))
            except ValueError as error:
                reader.skip(row, specimen, str(error))
                continue
            identity = specimen.record_id, specimen.description, specimen.latitude, specimen.longitude
            record_keys.append(record_key_of.setdefault(identity, len(specimens)))
            if record_keys[-1] == len(specimens):
                specimens.append(specimen)
            verdict_keys.append(verdict_key_of.setdefault(screening(cells), len(verdict_key_of) - 1))
            yield found

    parts = [Readings.of(batch) for batch in batched(readings(), _ROWS_AT_ONCE)]
    reader.require_usable()
    records, all_readings = progress.wait_for(lambda: (Records.of(specimens), Readings.joined(parts)))
    mentions = Mentions(records, np.array(record_keys), all_readings, np.arange(len(record_keys), dtype=np.int32))
    verdicts = Verdicts.of([verdict for verdict in verdict_key_of if verdict])
    return MentionTable(mentions, verdicts, np.array(verdict_keys), reader.skipped)


def _number(column: str, cell: Any) -> float | None:
    value = parse_number(cell)
    if value is None and not is_blank(cell_text(cell)):
        raise ValueError(f"{column} is not a number")
    return value


def _count(number: float | None, default: int) -> int:
    return int(min(max(number, 0), _LARGEST_COUNT)) if number else default


def _names(name: Any, full_name: Any) -> tuple[str, str, str]:
    name, full_name = cell_text(name), cell_text(full_name)
    if not name_key(name):
        raise ValueError("no name")
    # A name corrected by hand outranks the full name that was written beside it.
    full_name = full_name if full_name.startswith(name + " ") else name
    return name, full_name, name_key(full_name)


def _relation(relation: Any, bearing: Any, distance: Any, route: Any, legs: Any, part: Any) -> tuple[Any, ...]:
    settled = settle_relation(cell_text(relation), _number("bearing", bearing), _number("distanceKm", distance))
    return *settled, cell_text(route).lower(), _count(_number("legs", legs), 0), cell_text(part)


def _spans(*cells: Any) -> tuple[tuple[int, int] | None, ...]:
    return tuple(map(read_span, cells))


@lru_cache(maxsize=50_000)
def read_span(cell: Any) -> tuple[int, int] | None:
    start, _, end = cell_text(cell).partition(" to ")
    is_span = start.isdecimal() and end.isdecimal() and max(len(start), len(end)) < _MOST_SPAN_DIGITS
    return (int(start), int(end)) if is_span else None


def _context(*cells: Any) -> tuple[Any, ...]:
    position, names, small_places, relations, distance = map(_number, _CONTEXT, cells)
    return _count(position, 1), _count(names, 1), _count(small_places, 0), _count(relations, 0), distance


def _screening(outcome: Any, confidence: Any, *match: Any) -> Verdict | None:
    if (outcome := cell_text(outcome).lower()) not in OUTCOMES:
        return None
    name, latitude, longitude, source, kind, score, distance = match
    latitude, longitude, entry = parse_number(latitude), parse_number(longitude), None
    if latitude is not None and longitude is not None:
        entry = Entry(cell_text(name), latitude, longitude, cell_text(source))
    numbers = parse_number(score), parse_number(distance), parse_number(confidence) or 0.0
    return Verdict(outcome, entry, cell_text(kind), *numbers)


def settle_relation(
    relation: str, bearing: float | None, distance_km: float | None
) -> tuple[str, float | None, float | None]:
    """Makes a typed relation agree with its numbers. It may be in the vocabulary, or in a label's words ("north")."""
    relation = relation.lower()
    if distance_km is not None and not 0 <= distance_km <= MAX_OFFSET_KM:
        raise ValueError(f"distance is not between 0 and {MAX_OFFSET_KM:,} km")
    if relation and relation not in RELATIONS:
        words = relation.replace("_", " ").replace("-", " ")
        cue = next((cue for cue in parse(f"{words} of").cues if cue.relation), None)
        if cue is None:
            raise ValueError(f"unknown relation '{relation}'")
        relation, bearing = cue.relation, cue.bearing if bearing is None else bearing
        distance_km = distance_km or cue.distance_km
    bearing = None if bearing is None else bearing % 360
    if distance_km:
        return "distance" if bearing is None else "offset", bearing, distance_km
    if bearing is not None:
        return "side" if relation == "side" else "direction", bearing, None
    if relation in ("offset", "direction", "distance"):
        raise ValueError(f"'{relation}' has no bearing or distance")
    return relation or "listed", None, None
