"""Takes back a table of mentions, which a person may have edited or made."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from ..errors import RelatumError
from ..gazetteer.entries import Entry
from ..names.keys import name_key
from ..progress import Progress
from ..records.columns import describe_header, find_columns
from ..records.coordinates import is_blank, parse_number
from ..records.specimens import SPECIMEN_ROLES, ReadOptions, Specimen, SpecimenReader
from ..records.table import SkippedRow, Table, cell_text
from ..screen.verdicts import OUTCOMES, Verdict
from ..text.cues import MAX_OFFSET_KM, parse
from ..text.mentions import Mention, Reading
from ..text.relations import RELATIONS
from .mention_tables import SCREENED

_OWN_ROLES = {
    column.name: (column.name,) for column in SCREENED.columns if not find_columns([column.name], SPECIMEN_ROLES)
}
MENTION_ROLES = {**SPECIMEN_ROLES, **_OWN_ROLES}
_CONTEXT = ("position", "names", "otherSmallPlaces", "otherRelations", "otherDistanceKm")
_MATCH = ("matchName", "matchLatitude", "matchLongitude", "matchSource", "matchKind", "matchScore", "matchDistanceKm")


class MentionTable(NamedTuple):
    mentions: list[Mention]
    screening: dict[Mention, tuple[Verdict, float]]
    """The verdict and confidence, for the mentions that have been screened."""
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
    specimens: dict[tuple[str, str, float, float], Specimen] = {}
    result = MentionTable([], {}, reader.skipped)
    for row, specimen in reader.read(progress):
        cells = [*row.cells, None]
        try:
            found = Reading(*names(cells), *relation(cells), *spans(cells), *context(cells))
        except ValueError as error:
            reader.skip(row, specimen, str(error))
            continue
        identity = specimen.record_id, specimen.description, specimen.latitude, specimen.longitude
        result.mentions.append(mention := Mention(specimens.setdefault(identity, specimen), found))
        if screened := screening(cells):
            result.screening[mention] = screened
    reader.require_usable()
    return result


def _number(column: str, cell: Any) -> float | None:
    value = parse_number(cell)
    if value is None and not is_blank(cell_text(cell)):
        raise ValueError(f"{column} is not a number")
    return value


def _names(name: Any, full_name: Any) -> tuple[str, str, str]:
    name, full_name = cell_text(name), cell_text(full_name)
    if not name_key(name):
        raise ValueError("no name")
    # A name corrected by hand outranks the full name that was written beside it.
    full_name = full_name if full_name.startswith(name + " ") else name
    return name, full_name, name_key(full_name)


def _relation(relation: Any, bearing: Any, distance: Any, route: Any, legs: Any, part: Any) -> tuple[Any, ...]:
    settled = settle_relation(cell_text(relation), _number("bearing", bearing), _number("distanceKm", distance))
    return *settled, cell_text(route).lower(), int(_number("legs", legs) or 0), cell_text(part)


def _spans(*cells: Any) -> tuple[tuple[int, int] | None, ...]:
    return tuple(map(read_span, cells))


@lru_cache(maxsize=50_000)
def read_span(cell: Any) -> tuple[int, int] | None:
    start, _, end = cell_text(cell).partition(" to ")
    return (int(start), int(end)) if start.isdigit() and end.isdigit() else None


def _context(*cells: Any) -> tuple[Any, ...]:
    position, names, small_places, relations, distance = map(_number, _CONTEXT, cells)
    return int(position or 1), int(names or 1), int(small_places or 0), int(relations or 0), distance


def _screening(outcome: Any, confidence: Any, *match: Any) -> tuple[Verdict, float] | None:
    if (outcome := cell_text(outcome).lower()) not in OUTCOMES:
        return None
    name, latitude, longitude, source, kind, score, distance = match
    latitude, longitude, entry = parse_number(latitude), parse_number(longitude), None
    if latitude is not None and longitude is not None:
        entry = Entry(cell_text(name), latitude, longitude, cell_text(source))
    verdict = Verdict(outcome, entry, cell_text(kind), parse_number(score), parse_number(distance))
    return verdict, parse_number(confidence) or 0.0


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
