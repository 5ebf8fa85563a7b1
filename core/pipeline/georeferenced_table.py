"""The table of georeferenced records."""

from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from ..bulk import batched
from ..georeference.darwin_core import UNABLE, footprints, georeference_terms, list_alternatives, metres
from ..georeference.results import GEOREFERENCED, HAS_COORDINATES, Georeference
from ..outputs import Output
from ..records.exclusions import ESTIMATED
from .whole_tables import FilledRow, Layout, Record, Term, WholeTable

_ROWS_AT_ONCE = 1000
_CALCULATOR_PROTOCOL = "Point-radius by the Georeferencing Quick Reference Guide (2020), with the position from {}"
DARWIN_CORE = [
    Term("decimalLatitude", float, "In WGS 84."),
    Term("decimalLongitude", float, "In WGS 84."),
    Term("geodeticDatum", str, "`EPSG:4326`."),
    Term("coordinateUncertaintyInMeters", int, "Holds the true position about 95 times in 100."),
    Term("coordinatePrecision", float, "Of the output."),
    Term("pointRadiusSpatialFit", float, "The circle's area over the feature's, where that is a polygon."),
    Term("footprintWKT", str, "The feature's shape, or else the circle."),
    Term("footprintSRS", str, "`EPSG:4326`."),
    Term("footprintSpatialFit", float, "1 where the footprint is the feature's own polygon."),
    Term("georeferencedBy", str, "Relatum and its version, marked as a machine."),
    Term("georeferencedDate", str, "The day of the run."),
    Term("georeferenceProtocol", str, "Where the method is stated."),
    Term("georeferenceSources", str, "The gazetteer or records that the answer rests on."),
    Term("georeferenceVerificationStatus", str, "`requires verification`, or `unable to georeference`."),
    Term("georeferenceRemarks", str, "What was used, or why there is no answer; then any values that were displaced."),
]
PROPOSED = [
    Term("proposedLatitude", float, "For a row that already has coordinates."),
    Term("proposedLongitude", float, "For a row that already has coordinates."),
    Term("proposedUncertaintyInMeters", int, "Of the proposed position."),
    Term("proposedRemarks", str, "What the proposal rests on."),
]
TERMS = [
    *DARWIN_CORE,
    Term("georeferenceStatus", str, "One of the statuses of a georeference."),
    Term("georeferenceAlternatives", str, "Other positions that fit, best first, each with its account."),
    Term(
        "calculatorUncertaintyInMeters",
        int,
        "By the Georeferencing Calculator's rules, where the feature's extent is known.",
    ),
    *PROPOSED,
]


class Outcome(NamedTuple):
    record: Record
    answer: Georeference | None
    """The method's own, which for a row with coordinates is a proposal."""
    result: Georeference | None
    """What a row without coordinates is given."""


def georeferenced_output(table: WholeTable, protocol: str, calculator_radius: bool) -> Output:
    layout, today = Layout(table, TERMS), date.today().isoformat()

    def filled(outcomes: Iterator[Outcome]) -> Iterator[FilledRow]:
        for batch in batched(outcomes, _ROWS_AT_ONCE):
            shapes = iter(footprints([one.result for one in batch if one.result]))
            for record, answer, result in batch:
                if result is None:
                    yield layout.fill(record, _unchanged(record, answer, layout))
                    continue
                is_by_rules = calculator_radius and result.radius_km == result.calculator_radius_km
                stated = _CALCULATOR_PROTOCOL.format(protocol) if is_by_rules else protocol
                yield _placed(record, result, georeference_terms(result, next(shapes), stated, today), layout)

    return layout.output("georeferenced", filled)


def _placed(record: Record, result: Georeference, terms: dict[str, Any], layout: Layout) -> FilledRow:
    position = None if result.latitude is None else (terms["decimalLatitude"], terms["decimalLongitude"])
    extras = {
        "georeferenceStatus": result.status,
        "georeferenceAlternatives": list_alternatives(result.alternatives),
        "calculatorUncertaintyInMeters": metres(result.calculator_radius_km),
    }
    return layout.fill(record, with_displaced(terms, record, layout) | extras, position)


def with_displaced(terms: dict[str, Any], record: Record, layout: Layout) -> dict[str, Any]:
    """Moves the values that these terms overwrite to the remarks."""
    old = {term: text for term, value in terms.items() if (text := layout.text(record, term)) and text != str(value)}
    if old.get("georeferenceVerificationStatus") == UNABLE and "decimalLatitude" in terms:
        del old["georeferenceVerificationStatus"]
    if not old:
        return terms
    displaced = "; ".join(f"{term}: {text}" for term, text in old.items())
    return terms | {"georeferenceRemarks": f"{terms['georeferenceRemarks']} Earlier values: {displaced}"}


def _unchanged(record: Record, answer: Georeference | None, layout: Layout) -> dict[str, Any]:
    values: dict[str, Any] = {} if record.unusable == ESTIMATED else {"georeferenceStatus": HAS_COORDINATES}
    return values | layout.own_coordinates(record) | (proposal(answer) if answer else {})


def proposal(answer: Georeference) -> dict[str, Any]:
    if answer.status != GEOREFERENCED or answer.latitude is None or answer.longitude is None:
        return {"proposedRemarks": answer.account}
    cells = round(answer.latitude, 6), round(answer.longitude, 6), metres(answer.radius_km), answer.account
    return {term.name: cell for term, cell in zip(PROPOSED, cells, strict=True)}
