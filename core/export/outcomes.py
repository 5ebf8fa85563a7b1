"""What becomes of each row of a table that has been georeferenced."""

from dataclasses import dataclass, replace

import numpy as np

from ..records.answers import Answers
from ..records.results import REFUSED, Georeference
from ..review.decisions import Decision
from ..review.record_groups import ToReview, decided
from ..settings import BatchSettings
from ..specimens.exclusions import CULTIVATED
from ..specimens.whole import WholeTable

_CALCULATOR_PROTOCOL = "Point-radius by the Georeferencing Quick Reference Guide (2020), with the position from {}"
_NOT_BY_THE_RULES = (
    "The radius is the method's own: the Guide has none for a position that follows from no named feature."
)


@dataclass(frozen=True)
class Outcomes:
    table: WholeTable
    answers: Answers
    """The method's own, by record key. For a row that has coordinates, its answer is a proposal."""
    decisions: dict[int, Decision]
    settings: BatchSettings
    protocol: str
    may_rest_on_withheld: bool
    """Whether any of the evidence was withheld."""

    def estimate(self, key: int) -> Georeference:
        """The machine's result for a row that lacks coordinates, with the user's kind of radius."""
        unusable = self.table.unusable[key]
        if not self.answers.status[key]:
            return Georeference(REFUSED, f"Not georeferenced: {unusable}.")
        return as_chosen(self.answers[key], self.settings, unusable == CULTIVATED)

    def reviewed(self) -> dict[int, Georeference]:
        """The reviewers' result for each row that they have settled."""
        return {key: result for key, decision in self.decisions.items() if (result := decided(decision))}

    def protocol_of(self, result: Georeference) -> str:
        return protocol_as_chosen(result, self.settings, self.protocol)

    def to_review(self) -> ToReview:
        was_asked = self.answers.status.is_filled()[: len(self.table)]
        keys = np.flatnonzero(self.table.lacks_coordinates & was_asked)
        has_position = ~np.isnan(self.answers.latitude)
        decided_as = {key: decision.id for key, decision in self.decisions.items()}
        return ToReview(
            self.table.records,
            keys,
            has_position,
            self.estimate,
            None,
            self.protocol,
            decided_as,
            self.answers,
        )


def as_chosen(answer: Georeference, settings: BatchSettings, is_cultivated: bool) -> Georeference:
    """A method's answer, with the user's kind of radius."""
    if is_cultivated:
        answer = replace(answer, account=f"Cultivated or captive: this is where it was kept. {answer.account}")
    if not settings.calculator_radius or answer.radius_km is None or answer.terms:
        return answer
    if answer.calculator_radius_km:
        return replace(answer, radius_km=answer.calculator_radius_km)
    return replace(answer, account=f"{answer.account} {_NOT_BY_THE_RULES}")


def protocol_as_chosen(result: Georeference, settings: BatchSettings, protocol: str) -> str:
    is_by_rules = settings.calculator_radius and result.radius_km == result.calculator_radius_km
    protocol = result.protocol or protocol
    return _CALCULATOR_PROTOCOL.format(protocol) if is_by_rules else protocol
