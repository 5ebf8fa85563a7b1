"""The tables that the steps before locating write, and the reader that takes them back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import shapely

from ..errors import RelatumError
from ..geodesy import Array
from ..names.keys import name_key
from ..outputs import Column, Output, rounded
from ..progress import Progress
from ..records.columns import describe_header, find_columns
from ..records.coordinates import parse_number
from ..records.specimens import SPECIMEN_ROLES, ReadOptions, Specimen, SpecimenReader
from ..records.table import SkippedRow, Table, cell_text
from ..screen.verdicts import OUTCOMES, Candidate
from ..text.cues import MAX_OFFSET_KM, parse
from ..text.mentions import Mention, Reading
from ..text.relations import RELATIONS


def _span(span: tuple[int, int] | None) -> str:
    return f"{span[0]} to {span[1]}" if span else ""


def specimen_points(mentions: Sequence[Mention]) -> Array:
    return shapely.points([(mention.specimen.longitude, mention.specimen.latitude) for mention in mentions])


MENTION_COLUMNS = [
    Column(
        "recordID", str, lambda m: m.specimen.record_id, "The record's `occurrenceID`, another identifier, or its row."
    ),
    Column("name", str, lambda m: m.reading.name, "The name as written."),
    Column("relation", str, lambda m: m.reading.relation, "One of the relations."),
    Column("bearing", float, lambda m: m.reading.bearing, "Degrees from the place to the specimen."),
    Column(
        "distanceKm", float, lambda m: m.reading.distance_km, "The stated distance; of several legs, the straight line."
    ),
    Column("locality", str, lambda m: m.specimen.description, "The description."),
    Column("decimalLatitude", float, lambda m: m.specimen.latitude, "The specimen's, in WGS 84."),
    Column("decimalLongitude", float, lambda m: m.specimen.longitude, "The specimen's, in WGS 84."),
    Column("coordinateUncertaintyInMeters", float, lambda m: m.specimen.uncertainty_m, "The specimen's."),
    Column("country", str, lambda m: m.specimen.country, "From the record."),
    Column("stateProvince", str, lambda m: m.specimen.state, "From the record."),
    Column("county", str, lambda m: m.specimen.county, "From the record."),
    Column("recordedBy", str, lambda m: m.specimen.collector, "From the record."),
    Column("informationWithheld", str, lambda m: "withheld" * m.specimen.withheld, "Marks a withheld record."),
    Column("eventDate", str, lambda m: m.specimen.date, "From the record."),
    Column(
        "fullName", str, lambda m: m.reading.full_name, "The name with any feature word that it shares with the next."
    ),
    Column("route", str, lambda m: m.reading.route, "`air` or `road`, where stated."),
    Column("legs", int, lambda m: m.reading.legs, "How many legs the offset has."),
    Column("part", str, lambda m: m.reading.part, "The part that an offset starts from, such as `mouth`."),
    Column("nameSpan", str, lambda m: _span(m.reading.name_span), "The name's characters in the description, from 0."),
    Column("relationSpan", str, lambda m: _span(m.reading.relation_span), "The relation's characters."),
    Column("position", int, lambda m: m.reading.position, "Its place among the description's names, from 1."),
    Column("names", int, lambda m: m.reading.names, "How many names the description has."),
    Column(
        "otherSmallPlaces", int, lambda m: m.reading.other_small_places, "How many of the others are not large areas."
    ),
    Column("otherRelations", int, lambda m: m.reading.other_relations, "How many of the others have a relation."),
    Column(
        "otherDistanceKm", float, lambda m: m.reading.other_distance_km, "The shortest distance from anything else."
    ),
]

SCREENING_COLUMNS = [
    Column("confidence", float, lambda c: c.confidence, "From 0 to 1, that it is a real, unlisted place."),
    Column(
        "matchName", str, lambda c: c.verdict.entry and c.verdict.entry.name, "The gazetteer name that came closest."
    ),
    Column("matchKind", str, lambda c: c.verdict.kind, "One of the kinds of match."),
    Column("matchScore", float, lambda c: rounded(c.verdict.score, 1), "Likeness of spelling, from 0 to 100."),
    Column(
        "matchSource",
        str,
        lambda c: c.verdict.entry and c.verdict.entry.source,
        "The entry's source, or its gazetteer.",
    ),
    Column("matchLatitude", float, lambda c: c.verdict.entry and c.verdict.entry.latitude, "Where the entry is."),
    Column("matchLongitude", float, lambda c: c.verdict.entry and c.verdict.entry.longitude, "Where the entry is."),
    Column(
        "matchDistanceKm", float, lambda c: rounded(c.verdict.distance_km, 2), "From where the specimens put the name."
    ),
]
_OUTCOME = Column("screening", str, lambda c: c.verdict.outcome, "One of the outcomes of screening.")
PLACE_ID = Column("placeID", str, lambda c: c.place.place_id, "The same on a rerun, with any method.")
NAME_COLUMNS = [
    PLACE_ID,
    Column("name", str, lambda c: c.place.name, "The commonest spelling, with capitals added where it had none."),
    Column("variants", str, lambda c: " | ".join(c.place.variants), "Every spelling, as written."),
    Column("records", int, lambda c: c.place.records, "How many records cite it."),
]


class ScreenedMention(NamedTuple):
    mention: Mention
    candidate: Candidate


MENTIONS = Output("mentions", MENTION_COLUMNS, "Point", specimen_points)
SCREENED = Output(
    "screened",
    [
        *(column.through("mention") for column in MENTION_COLUMNS),
        *(column.through("candidate") for column in (PLACE_ID, _OUTCOME, *SCREENING_COLUMNS)),
    ],
    "Point",
    lambda rows: specimen_points([row.mention for row in rows]),
)
NAMES = Output("names", [*NAME_COLUMNS, _OUTCOME, *SCREENING_COLUMNS])
SKIPPED = Output(
    "skipped",
    [
        Column("table", str, lambda row: row.table, "The input."),
        Column("row", int, lambda row: row.number, "The line of a file, or the feature ID of a layer."),
        Column("recordID", str, lambda row: row.record_id, "As in the mentions."),
        Column("reason", str, lambda row: row.reason, "Why the row was not used."),
        Column("text", str, lambda row: row.text, "Its description or name."),
    ],
)

_OWN_ROLES = {
    column.name: (column.name,) for column in SCREENED.columns if not find_columns([column.name], SPECIMEN_ROLES)
}
MENTION_ROLES = {**SPECIMEN_ROLES, **_OWN_ROLES}


class MentionTable(NamedTuple):
    mentions: list[Mention]
    screening: dict[Mention, dict[str, Any]]
    """The screening columns of the mentions that have been screened."""
    skipped: list[SkippedRow]


def read_mentions(table: Table, options: ReadOptions, progress: Progress) -> MentionTable:
    """Only `name` and the coordinates are required, so a table made by hand will do."""
    columns = find_columns(table.header, _OWN_ROLES)
    if "name" not in columns:
        raise RelatumError(
            f"{table.name} is not a table of mentions: it has no name column. Run 'Extract mentions' first. "
            + describe_header(table.header)
        )
    reader = SpecimenReader(table, options, needs_text=False)
    specimens: dict[tuple[str, str, float, float], Specimen] = {}
    result = MentionTable([], {}, reader.skipped)
    for row, specimen in reader.read(progress):
        cells = {role: row.cells[column] for role, column in columns.items()}
        try:
            reading = _reading(cells)
        except ValueError as error:
            reader.skip(row, str(error))
            continue
        identity = specimen.record_id, specimen.description, specimen.latitude, specimen.longitude
        result.mentions.append(Mention(specimens.setdefault(identity, specimen), reading))
        if cell_text(cells.get("screening")).lower() in OUTCOMES:
            result.screening[result.mentions[-1]] = {name: cells.get(name) for name in SCREENING_NAMES}
    return result


SCREENING_NAMES = [column.name for column in (_OUTCOME, *SCREENING_COLUMNS)]


def _reading(cells: dict[str, Any]) -> Reading:
    def text(name: str) -> str:
        return cell_text(cells.get(name))

    def number(name: str) -> float | None:
        value = parse_number(cells.get(name))
        if value is None and text(name):
            raise ValueError(f"{name} is not a number")
        return value

    def span(name: str) -> tuple[int, int] | None:
        start, _, end = text(name).partition(" to ")
        return (int(start), int(end)) if start.isdigit() and end.isdigit() else None

    name, full_name = text("name"), text("fullName")
    # A name corrected by hand outranks the full name that was written beside it.
    full_name = full_name if full_name.startswith(name + " ") else name
    if not name_key(name):
        raise ValueError("no name")
    relation, bearing, distance = settle_relation(text("relation"), number("bearing"), number("distanceKm"))
    return Reading(
        name,
        full_name,
        name_key(full_name),
        relation,
        bearing,
        distance,
        text("route").lower(),
        int(number("legs") or 0),
        text("part"),
        span("nameSpan"),
        span("relationSpan"),
        int(number("position") or 1),
        int(number("names") or 1),
        int(number("otherSmallPlaces") or 0),
        int(number("otherRelations") or 0),
        number("otherDistanceKm"),
    )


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
