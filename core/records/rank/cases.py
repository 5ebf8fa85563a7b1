"""Gathers all that bears on each question: its clauses, similar records, and where its collector was."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geodesy import Array
from ...geography.survey_references import Survey, read_survey
from ...groups import Groups
from ...progress import Progress
from ..learn.knowledge import Knowledge
from ..learn.similar import Neighbours, terms_of
from .clauses import ClauseFinder, Clauses
from .questions import Questions

QUESTIONS_AT_ONCE = 1000
_SIMILAR_AS_CONTEXT = 3


@dataclass(frozen=True, eq=False)
class Cases:
    """A batch of questions."""

    questions: Questions
    clauses: Clauses
    neighbours: Neighbours
    surveys: dict[int, Survey]
    """By question, for those that give a township and range."""
    by_trip: Groups
    trip_rows: Array
    """For each question in turn, the reference rows that its collector gathered within a day."""

    def __len__(self) -> int:
        return len(self.questions)

    @cached_property
    def survey_side_miles(self) -> Array:
        """The side of the square that the survey reference names, or NaN."""
        miles = np.full(len(self), np.nan)
        miles[list(self.surveys)] = [survey.side_miles for survey in self.surveys.values()]
        return miles

    @property
    def has_survey(self) -> Array:
        return ~np.isnan(self.survey_side_miles)


def batches_of(questions: Questions, progress: Progress) -> Iterator[Questions]:
    for start in progress.track(range(0, len(questions), QUESTIONS_AT_ONCE), every=1):
        yield questions.take(np.arange(start, min(start + QUESTIONS_AT_ONCE, len(questions))))


def cases_for(questions: Questions, knowledge: Knowledge, progress: Progress) -> Iterator[Cases]:
    """The questions in their own order, a batch at a time. No question's case depends on the others in its batch."""
    finder = ClauseFinder(questions, knowledge, progress.part(0, 0.1))
    for batch in batches_of(questions, progress.part(0.1, 1)):
        terms = terms_of(knowledge.descriptions, batch.description, batch.county)
        neighbours = knowledge.similar.search(terms, batch.own_row)
        surveys = enumerate(map(read_survey, batch.records.description.tolist()))
        yield Cases(
            batch,
            finder.clauses(batch, neighbours.rows[:, :_SIMILAR_AS_CONTEXT]),
            neighbours,
            {question: survey for question, survey in surveys if survey},
            *knowledge.trips.around(batch.day, batch.own_row),
        )
