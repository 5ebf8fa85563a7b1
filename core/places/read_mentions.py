"""Takes back a table of mentions, which a person may have edited or made."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..batches import batched
from ..errors import RelatumError
from ..geodesy import Array
from ..geography.entries import Entry
from ..groups import first_rows, numbered
from ..language.keys import name_key
from ..language.lexicon import english
from ..language.mentions import Mentions
from ..language.parser.cues import MAX_OFFSET_KM, parse
from ..language.readings import Reading, Readings
from ..language.relations import RELATIONS
from ..progress import Progress
from ..specimens.options import SPECIMEN_ROLES, ReadOptions
from ..specimens.whole import read_whole
from ..tables.columns import describe_header, find_columns
from ..tables.coordinates import is_blank, parse_number
from ..tables.record_set import Records, Texts, distinct_rows
from ..tables.table import SkippedRow, Table, cell_text
from .mention_tables import SCREENED
from .screen.verdicts import OUTCOMES, Verdict, Verdicts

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

    whole = read_whole(
        table, options, progress.part(0, 0.7), False, needs_position=True, also_kept=list(columns.values())
    )
    whole.require_evidence()

    def reading(read: Callable[..., Any], *roles: str) -> tuple[list[Any], Array]:
        """What each distinct set of these cells means, or else the error, and which set each row has."""
        distinct, numbers = distinct_rows([whole.cells.texts(columns.get(role)) for role in roles])
        return [_or_error(read, cells) for cells in progress.watch(distinct)], numbers

    parts = [
        reading(_names, "name", "fullName"),
        reading(_relation, "relation", "bearing", "distanceKm", "route", "legs", "part"),
        reading(_spans, "nameSpan", "relationSpan"),
        reading(_context, *_CONTEXT),
    ]
    errors = [
        Texts.of(str(one) if isinstance(one, ValueError) else "" for one in meanings).take(numbers)
        for meanings, numbers in parts
    ]
    reasons = Texts.first_filled([whole.unusable, whole.unplaced, *errors])
    rows = np.flatnonzero(~reasons.is_filled())
    of_rows = zip(*(map(meanings.__getitem__, numbers[rows].tolist()) for meanings, numbers in parts), strict=True)
    each = (Reading(*chain(*meanings)) for meanings in progress.part(0.7, 1).track(of_rows, len(rows)))
    readings = Readings.joined([Readings.of(batch) for batch in batched(each, _ROWS_AT_ONCE)] or [Readings.of([])])

    records, record_keys = _distinct_records(whole.records.take(rows))
    screenings, screening_of_row = reading(_screening, "screening", "confidence", "coverGap", *_MATCH)
    is_screened = np.array([verdict is not None for verdict in screenings])
    verdict_keys = np.where(is_screened, is_screened.cumsum() - 1, -1)[screening_of_row[rows]]
    mentions = Mentions(records, record_keys, readings, np.arange(len(rows), dtype=np.int32))
    return MentionTable(mentions, Verdicts.of(list(filter(None, screenings))), verdict_keys, whole.skipped(reasons))


def _or_error(read: Callable[..., Any], cells: Sequence[str]) -> Any:
    try:
        return read(*cells)
    except ValueError as error:
        return error


def _distinct_records(of_rows: Records) -> tuple[Records, Array]:
    """A record fills a row for each of its mentions. Gives the records in order, and each row's key among them."""
    labels = numbered(of_rows.record_id.codes, of_rows.description.codes, of_rows.latitude, of_rows.longitude)
    firsts = first_rows(labels)
    return of_rows.take(np.sort(firsts)), firsts.argsort().argsort()[labels].astype(np.int32)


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


def _screening(outcome: Any, confidence: Any, gap: Any, *match: Any) -> Verdict | None:
    if (outcome := cell_text(outcome).lower()) not in OUTCOMES:
        return None
    name, latitude, longitude, source, kind, score, distance = match
    latitude, longitude, entry = parse_number(latitude), parse_number(longitude), None
    if latitude is not None and longitude is not None:
        entry = Entry(cell_text(name), latitude, longitude, cell_text(source))
    numbers = parse_number(score), parse_number(distance), parse_number(confidence) or 0.0
    return Verdict(outcome, entry, cell_text(kind), *numbers, cell_text(gap))


def settle_relation(
    relation: str, bearing: float | None, distance_km: float | None
) -> tuple[str, float | None, float | None]:
    """Makes a typed relation agree with its numbers. It may be in the vocabulary, or in a label's words ("north")."""
    relation = relation.lower()
    if distance_km is not None and not 0 <= distance_km <= MAX_OFFSET_KM:
        raise ValueError(f"distance is not between 0 and {MAX_OFFSET_KM:,} km")
    if relation and relation not in RELATIONS:
        words = relation.replace("_", " ").replace("-", " ")
        cue = next((cue for cue in parse(f"{words} of", english()).cues if cue.relation), None)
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
