"""The batch job: gives coordinates to the rows that have none, and leaves the others as they are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..gazetteer.index import Gazetteer
from ..georeference.answering import answers, knowledge_for
from ..georeference.answers import Georeferencer
from ..georeference.knowledge import Knowledge
from ..georeference.land_survey import SurveyLayer
from ..georeference.results import HAS_COORDINATES, REFUSED, STATUSES, Georeference
from ..progress import Progress
from ..records.coordinates import NO_COORDINATES, ZERO_COORDINATES
from ..records.exclusions import CULTIVATED, ESTIMATED
from ..records.record_set import Keys, Records, Specimen
from ..records.table import Transform
from ..review.reviewed import Reviewed
from .georeferenced_table import Outcome
from .record_groups import Group, decided, grouped
from .whole_tables import Record, WholeTable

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
    seen = {(one.record_id, one.description) for one in own} if reference else set()
    return [*own, *(one for one in reference if (one.record_id, one.description) not in seen)]


class Asked(NamedTuple):
    records: Records
    """The table's rows, and then the reference records that it lacks."""
    asked: Keys
    evidence: Keys


def questions_and_knowledge(
    table: WholeTable,
    more_reference: Sequence[Specimen],
    gazetteer: Gazetteer,
    settings: BatchSettings,
    transform: Transform | None,
    survey_layer: SurveyLayer | None,
    progress: Progress,
) -> tuple[Asked, Knowledge]:
    questions = [question_for(record, settings) for record in progress.watch(table.records)]
    more = joined(table.evidence, more_reference)[len(table.evidence) :]
    own = [question or record.specimen for question, record in zip(questions, table.records, strict=True)]
    asked = Asked(
        progress.wait_for(lambda: Records.of(own + more)),
        np.flatnonzero([question is not None for question in questions]),
        np.flatnonzero([record.is_evidence for record in table.records] + [True] * len(more)),
    )
    return asked, knowledge_for(*asked, gazetteer, progress, transform, survey_layer)


def answer_all(table: WholeTable, asked: Asked, method: Georeferencer, progress: Progress) -> list[Georeference | None]:
    found = answers(*asked, method, progress)
    return [found[key] if found.status[key] else None for key in progress.watch(range(len(table.records)))]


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


def outcomes_of(
    table: WholeTable,
    answers: Sequence[Georeference | None],
    reviewed: Reviewed | None,
    settings: BatchSettings,
    progress: Progress,
) -> list[Outcome]:
    unplaced = (one.specimen for one in table.records if lacks_coordinates(one))
    decisions = reviewed.on_records(unplaced) if reviewed else {}
    outcomes = []
    for record, answer in zip(progress.track(table.records), answers, strict=True):
        result = decided(decisions.get(record.specimen)) if answer else None
        outcomes.append(Outcome(record, answer, result or settle(record, answer, settings)))
    progress.inform(describe_statuses(count_statuses(outcomes)))
    return outcomes


def count_statuses(outcomes: Iterable[Outcome]) -> Counter[str]:
    return Counter(one.result.status if one.result else HAS_COORDINATES for one in outcomes)


def describe_statuses(counts: Counter[str]) -> str:
    return f"Of {counts.total():,} rows: " + ", ".join(f"{counts[status]:,} {status}" for status in STATUSES) + "."


def groups_to_review(outcomes: Iterator[Outcome], protocol: str, settings: BatchSettings) -> list[Group]:
    return grouped(
        ((one.specimen, own, "") for one, answer, _ in outcomes if answer and (own := settle(one, answer, settings))),
        protocol,
    )
