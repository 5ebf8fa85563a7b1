"""The batch job: gives coordinates to the rows that have none, and leaves the others as they are."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from ..gazetteer.index import Gazetteer
from ..georeference.darwin_core import footprints, georeference_terms, list_alternatives, metres
from ..georeference.knowledge import Knowledge, read_all
from ..georeference.land_survey import SurveyLayer
from ..georeference.results import GEOREFERENCED, HAS_COORDINATES, REFUSED, STATUSES, Georeference, Georeferencer
from ..outputs import Output
from ..progress import Progress
from ..records.coordinates import NO_COORDINATES, ZERO_COORDINATES
from ..records.exclusions import CULTIVATED, ESTIMATED
from ..records.specimens import Specimen
from ..records.table import Transform
from ..review.decisions import Decision
from .record_groups import Group, decided, group_id, grouped
from .whole_tables import FilledRow, Layout, Record, Term, WholeTable

CALCULATOR_PROTOCOL = "Point-radius by the Georeferencing Quick Reference Guide (2020), with the position from {}"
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
_PROVENANCE = re.compile(
    r"(?i)[,;:(\s]*\b(?:seeds?|cuttings?|plants?|material|stock|originally|ex|semillas?)\b[^,;]{0,25}?\b(?:from|de|ex)\b.*"
)


@dataclass(frozen=True)
class BatchSettings:
    propose: bool = True
    cultivated: bool = False
    calculator_radius: bool = False

    def for_method(self, method: str) -> "BatchSettings":
        """Only the ranked method can leave a record's own coordinates out of its answer."""
        return replace(self, propose=self.propose and method == "ranked")


def lacks_coordinates(record: Record) -> bool:
    return record.unplaced in (NO_COORDINATES, ZERO_COORDINATES)


def question_for(record: Record, settings: BatchSettings) -> Specimen | None:
    """What to ask the georeferencer about this row, if anything."""
    if not lacks_coordinates(record):
        return record.specimen if settings.propose and not record.unusable else None
    if record.unusable == CULTIVATED and settings.cultivated:
        return replace(record.specimen, description=_PROVENANCE.sub("", record.specimen.description))
    return record.specimen if record.unusable in ("", ESTIMATED) and record.specimen.description else None


def joined(own: Sequence[Specimen], reference: Sequence[Specimen]) -> list[Specimen]:
    """A record that is in both tables counts once, or it would vouch for itself."""
    seen = {(one.record_id, one.description) for one in own}
    return [*own, *(one for one in reference if (one.record_id, one.description) not in seen)]


def questions_and_knowledge(
    table: WholeTable,
    more_reference: Sequence[Specimen],
    gazetteer: Gazetteer,
    settings: BatchSettings,
    transform: Transform | None,
    survey_layer: SurveyLayer | None,
    progress: Progress,
) -> tuple[list[Specimen | None], Knowledge]:
    reference = joined(table.evidence, more_reference)
    questions = [question_for(record, settings) for record in table.records]
    readings = read_all([*reference, *filter(None, questions)], gazetteer, progress)
    return questions, Knowledge(reference, gazetteer, readings, transform, survey_layer)


def answer_all(
    questions: Sequence[Specimen | None], method: Georeferencer, reference: Sequence[Specimen], progress: Progress
) -> list[Georeference | None]:
    """Records that say the same are worked out once, and so agree."""
    known = set(reference)
    first_asking: dict[object, Specimen] = {}
    stand_ins = [
        one
        and first_asking.setdefault(
            one
            if one in known
            else (one.description, one.country, one.state, one.county, one.collector, one.collector and one.date),
            one,
        )
        for one in questions
    ]
    asked = list(first_asking.values())
    answers = dict(zip(asked, method.georeference(asked, progress), strict=True))
    return [answers[one] if one else None for one in stand_ins]


def settle(record: Record, answer: Georeference | None, settings: BatchSettings) -> Georeference | None:
    """The result for a row that lacks coordinates, with the user's kind of radius."""
    if not lacks_coordinates(record):
        return None
    if answer is None:
        return Georeference(REFUSED, f"Not georeferenced: {record.unusable}.")
    if record.unusable == CULTIVATED:
        answer = replace(answer, account=f"Cultivated or captive: this is where it was kept. {answer.account}")
    if settings.calculator_radius and answer.calculator_radius_km and not answer.terms:
        return replace(answer, radius_km=answer.calculator_radius_km)
    return answer


def filled_table(
    table: WholeTable,
    answers: Sequence[Georeference | None],
    decisions: Sequence[Decision],
    protocol: str,
    settings: BatchSettings,
    progress: Progress,
    statuses: Counter[str] | None = None,
) -> tuple[Output, list[FilledRow]]:
    """The rows are counted into `statuses`, for a caller that fills a table in parts."""
    layout, today = Layout(table, TERMS), date.today().isoformat()
    by_id = {decision.id: decision for decision in decisions}
    results = [
        (answer and decisions and lacks_coordinates(record) and decided(by_id.get(group_id(record.specimen))))
        or settle(record, answer, settings)
        for record, answer in zip(table.records, answers, strict=True)
    ]
    shapes = iter(footprints([result for result in results if result]))
    rows = []
    for record, answer, result in zip(progress.track(table.records), answers, results, strict=True):
        if result is None:
            rows.append(layout.fill(record, _unchanged(record, answer, table)))
            continue
        is_by_rules = settings.calculator_radius and result.radius_km == result.calculator_radius_km
        terms = georeference_terms(
            result, next(shapes), CALCULATOR_PROTOCOL.format(protocol) if is_by_rules else protocol, today
        )
        position = None if result.latitude is None else (terms["decimalLatitude"], terms["decimalLongitude"])
        extras = {
            "georeferenceStatus": result.status,
            "georeferenceAlternatives": list_alternatives(result.alternatives),
            "calculatorUncertaintyInMeters": metres(result.calculator_radius_km),
        }
        rows.append(layout.fill(record, with_displaced(terms, record, layout) | extras, position))
    statuses = Counter() if statuses is None else statuses
    statuses.update(result.status if result else HAS_COORDINATES for result in results)
    progress.inform(describe_statuses(statuses))
    return layout.output("georeferenced"), rows


def describe_statuses(counts: Counter[str]) -> str:
    return f"Of {counts.total():,} rows: " + ", ".join(f"{counts[status]:,} {status}" for status in STATUSES) + "."


def groups_to_review(
    table: WholeTable, answers: Sequence[Georeference | None], protocol: str, settings: BatchSettings
) -> list[Group]:
    pairs = zip(table.records, answers, strict=True)
    return grouped(
        ((one.specimen, result, "") for one, answer in pairs if answer and (result := settle(one, answer, settings))),
        protocol,
    )


def with_displaced(terms: dict[str, Any], record: Record, layout: Layout) -> dict[str, Any]:
    """Moves the values that these terms overwrite to the remarks."""
    old = {term: text for term, value in terms.items() if (text := layout.text(record, term)) and text != str(value)}
    if old.get("georeferenceVerificationStatus") == "unable to georeference" and "decimalLatitude" in terms:
        del old["georeferenceVerificationStatus"]
    if not old:
        return terms
    displaced = "; ".join(f"{term}: {text}" for term, text in old.items())
    return terms | {"georeferenceRemarks": f"{terms['georeferenceRemarks']} Earlier values: {displaced}"}


def _unchanged(record: Record, answer: Georeference | None, table: WholeTable) -> dict[str, Any]:
    values: dict[str, Any] = {} if record.unusable == ESTIMATED else {"georeferenceStatus": HAS_COORDINATES}
    if "latitude" not in table.roles and not record.unplaced:
        values |= {"decimalLatitude": record.specimen.latitude, "decimalLongitude": record.specimen.longitude}
    return values | (proposal(answer) if answer else {})


def proposal(answer: Georeference) -> dict[str, Any]:
    if answer.status != GEOREFERENCED or answer.latitude is None or answer.longitude is None:
        return {"proposedRemarks": answer.account}
    cells = round(answer.latitude, 6), round(answer.longitude, 6), metres(answer.radius_km), answer.account
    return {term.name: cell for term, cell in zip(PROPOSED, cells, strict=True)}
