"""The places and variants that a reviewer has accepted, as a gazetteer."""

import shapely

from ..records.darwin_core import SECONDED, VERIFIED, metres
from ..records.learn.reviewed import ReviewedEntry
from ..tables.datums import WGS84
from ..tables.marks import MARK_COLUMNS
from ..tables.outputs import Column, Output, rounded
from ..version import AGENT, cited
from .by_hand import BY_HAND, POSITION
from .decisions import ACCEPTED, LINKED, PLACES, Decision
from .teamwork import person_key

SOURCE = "the reviewed gazetteer"


def is_listed(decision: Decision) -> bool:
    return decision.queue == PLACES and decision.status in (ACCEPTED, LINKED) and decision.latitude is not None


def provenance(decision: Decision) -> dict[str, str]:
    """Darwin Core's account of who made a reviewed georeference, and how."""
    people, decider = decision.georeferencers, decision.decided_by
    # Choosing an alternative, or changing only the radius, leaves the point the machine's.
    is_own_point = decision.queue == PLACES or POSITION in decision.stated or decision.protocol == BY_HAND
    work = "Placed" if is_own_point else "Made by machine and amended"
    remarks = f"{work} by {' and '.join(people)}." if people else f"Made by machine and verified by {decider}."
    if people and person_key(decider) not in map(person_key, people):
        remarks += f" Accepted by {decider}."
    if decision.verifier:
        remarks += f" Verified by {decision.verifier} on {decision.verified_at[:10]}."
    return {
        "georeferencedBy": " | ".join(people) or f"{AGENT} (machine)",
        "georeferencedDate": decision.decided_at[:10],
        "georeferenceProtocol": cited(decision.protocol),
        "georeferenceSources": " | ".join([*decision.sources, AGENT]),
        "georeferenceVerificationStatus": SECONDED if decision.verifier else VERIFIED,
        "georeferenceRemarks": " ".join(
            filter(None, [decision.account, decision.radius_account, remarks, decision.note])
        ),
    }


def _names(decision: Decision) -> list[str]:
    """The name first, then its variants."""
    return list(dict.fromkeys(filter(None, [decision.linked_to, decision.name, *decision.variants])))


def _from_provenance(term: str, help_: str) -> Column:
    return Column(term, str, lambda decision: provenance(decision)[term], help_)


GAZETTEER_COLUMNS = [
    Column("placeID", str, lambda one: one.id, "As in the places."),
    Column("name", str, lambda one: _names(one)[0], "As accepted; for a linked name, the gazetteer entry's."),
    Column("variants", str, lambda one: " | ".join(_names(one)[1:]), "The other spellings."),
    Column("decimalLatitude", float, lambda one: rounded(one.latitude, 6), "In WGS 84."),
    Column("decimalLongitude", float, lambda one: rounded(one.longitude, 6), "In WGS 84."),
    Column("geodeticDatum", str, lambda _: WGS84, "`EPSG:4326`."),
    Column("coordinateUncertaintyInMeters", int, lambda one: metres(one.radius_km), "Encloses any footprint."),
    Column("footprintWKT", str, lambda one: one.footprint or None, "A line or polygon, where it has one."),
    Column("footprintSRS", str, lambda one: WGS84 if one.footprint else None, "`EPSG:4326`."),
    Column("firstUsed", str, lambda one: one.first_used, "The earliest year among the records that cite it."),
    Column("lastUsed", str, lambda one: one.last_used, "The latest."),
    Column("records", int, lambda one: len(one.record_ids), "How many records it was decided on."),
    Column("recordIDs", str, lambda one: " | ".join(one.record_ids[:200]), "The first 200 of them."),
    Column("status", str, lambda one: one.status, "`accepted` or `linked`."),
    Column("reviewedBy", str, lambda one: one.decided_by, "Who decided."),
    _from_provenance("georeferencedBy", "The reviewer, if they placed it; otherwise Relatum, marked as a machine."),
    _from_provenance("georeferencedDate", "When it was decided."),
    _from_provenance("georeferenceProtocol", "How it was placed."),
    _from_provenance("georeferenceSources", "What it rests on."),
    _from_provenance("georeferenceVerificationStatus", f"`{VERIFIED}`, or `{SECONDED}`."),
    _from_provenance("georeferenceRemarks", "With the reviewer's note."),
    Column("country", str, lambda one: one.country or None, "The commonest among the records that cite it."),
    Column("stateProvince", str, lambda one: one.state or None, "The same."),
    *MARK_COLUMNS,
]
GAZETTEER = Output(
    "gazetteer",
    GAZETTEER_COLUMNS,
    "Point",
    lambda rows: shapely.points([(one.longitude, one.latitude) for one in rows]),
)
DARWIN_CORE_GAZETTEER = Output(
    "gazetteer as Darwin Core",
    [
        column._replace(name={"placeID": "locationID", "name": "locality"}.get(column.name, column.name))
        for column in GAZETTEER_COLUMNS
    ],
)


def gazetteer_row(decision: Decision) -> list[object]:
    return [column.value(decision) for column in GAZETTEER_COLUMNS]


def entry_of(place: Decision) -> ReviewedEntry:
    """A listed place as a gazetteer entry."""
    name, *variants = _names(place)
    return ReviewedEntry(
        name,
        place.latitude or 0.0,
        place.longitude or 0.0,
        SOURCE,
        variants=tuple(variants),
        shape=shapely.from_wkt(place.footprint) if place.footprint else None,
        radial_km=place.radius_km,
        withheld=place.withheld,
        taxa=place.taxa,
        terms=provenance(place),
    )
