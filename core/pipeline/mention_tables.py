"""The tables that the steps before locating write."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import shapely

from ..geodesy import Array
from ..outputs import Column, Output, rounded
from ..progress import Progress
from ..records.marks import MARK_COLUMNS, TAXON_CODES_HELP, Marks, marks_of, withheld_note
from ..screen.verdicts import Candidate
from ..text.mentions import Mention


@lru_cache(maxsize=4096)
def _span(span: tuple[int, int] | None) -> str:
    return f"{span[0]} to {span[1]}" if span else ""


def specimen_points(mentions: Sequence[Mention]) -> Array:
    return shapely.points([(mention.specimen.longitude, mention.specimen.latitude) for mention in mentions])


MENTION_COLUMNS = [
    Column(
        "recordID",
        str,
        attrgetter("specimen.record_id"),
        "The record's `occurrenceID`, another identifier, or its row.",
    ),
    Column("name", str, attrgetter("reading.name"), "The name as written."),
    Column("relation", str, attrgetter("reading.relation"), "One of the relations."),
    Column("bearing", float, attrgetter("reading.bearing"), "Degrees from the place to the specimen."),
    Column(
        "distanceKm",
        float,
        attrgetter("reading.distance_km"),
        "The stated distance; of several legs, the straight line.",
    ),
    Column("locality", str, attrgetter("specimen.description"), "The description."),
    Column("decimalLatitude", float, attrgetter("specimen.latitude"), "The specimen's, in WGS 84."),
    Column("decimalLongitude", float, attrgetter("specimen.longitude"), "The specimen's, in WGS 84."),
    Column("coordinateUncertaintyInMeters", float, attrgetter("specimen.uncertainty_m"), "The specimen's."),
    Column("country", str, attrgetter("specimen.country"), "From the record."),
    Column("stateProvince", str, attrgetter("specimen.state"), "From the record."),
    Column("county", str, attrgetter("specimen.county"), "From the record."),
    Column("recordedBy", str, attrgetter("specimen.collector"), "From the record."),
    Column("informationWithheld", str, lambda m: "withheld" * m.specimen.withheld, "Marks a withheld record."),
    Column("eventDate", str, attrgetter("specimen.date"), "From the record."),
    Column(
        "fullName", str, attrgetter("reading.full_name"), "The name with any feature word that it shares with the next."
    ),
    Column("route", str, attrgetter("reading.route"), "`air` or `road`, where stated."),
    Column("legs", int, attrgetter("reading.legs"), "How many legs the offset has."),
    Column("part", str, attrgetter("reading.part"), "The part that an offset starts from, such as `mouth`."),
    Column("nameSpan", str, lambda m: _span(m.reading.name_span), "The name's characters in the description, from 0."),
    Column("relationSpan", str, lambda m: _span(m.reading.relation_span), "The relation's characters."),
    Column("position", int, attrgetter("reading.position"), "Its place among the description's names, from 1."),
    Column("names", int, attrgetter("reading.names"), "How many names the description has."),
    Column(
        "otherSmallPlaces", int, attrgetter("reading.other_small_places"), "How many of the others are not large areas."
    ),
    Column("otherRelations", int, attrgetter("reading.other_relations"), "How many of the others have a relation."),
    Column(
        "otherDistanceKm", float, attrgetter("reading.other_distance_km"), "The shortest distance from anything else."
    ),
    Column("hasRecordID", bool, attrgetter("specimen.has_id"), "False where `recordID` is only the row."),
    Column("taxonCodes", str, attrgetter("specimen.taxa"), TAXON_CODES_HELP),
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


def place_marks(candidate: Candidate) -> Marks:
    return marks_of(mention.specimen for mention in candidate.place.mentions)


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
_WITHHELD_NAME = MARK_COLUMNS[0]._replace(value=lambda candidate: withheld_note(place_marks(candidate)))
NAMES = Output("names", [*NAME_COLUMNS, _OUTCOME, *SCREENING_COLUMNS, _WITHHELD_NAME])
SKIPPED = Output(
    "skipped",
    [
        Column("table", str, lambda row: row.table, "The input."),
        Column("row", int, lambda row: row.number, "The line of a file, or the feature ID of a layer."),
        Column("recordID", str, lambda row: row.record_id, "As in the mentions."),
        Column("reason", str, lambda row: row.reason, "Why the row was not used."),
        Column("text", str, lambda row: row.text, "Its description or name, unless that is withheld."),
        Column("withheld", bool, lambda row: row.withheld, "True for a withheld row."),
    ],
)


def screened_output(candidates: Sequence[Candidate], progress: Progress) -> Output:
    """`SCREENED`, for writing the mentions that these candidates were made from."""
    candidate_of = {mention: one for one in progress.watch(candidates) for mention in one.place.mentions}
    return replace(SCREENED, rows_of=lambda mentions: (ScreenedMention(one, candidate_of[one]) for one in mentions))
