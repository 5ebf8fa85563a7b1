"""Gathers all that bears on each question: its clauses, similar records, and where its collector was."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from ...evidence.area import COUNTY, STATE
from ...evidence.outline import OutlineEvidence
from ...geodesy import Array
from ...geography.maps.areas import LAND
from ...geography.survey_references import Survey, read_survey
from ...groups import Groups
from ...progress import Progress
from ..learn.knowledge import Knowledge
from ..learn.similar import Neighbours, Terms, terms_of
from .clauses import ClauseFinder, Clauses
from .ground import Ground
from .line_clauses import LineClauses, line_clauses
from .peers import Peers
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
    ground: Ground | None
    lines: LineClauses | None
    """This and `ground` are None without maps."""
    peers: Callable[[], Peers]
    """Of the whole run. They are worked out when first asked for."""

    def __len__(self) -> int:
        return len(self.questions)

    @cached_property
    def is_known(self) -> Array:
        """Whether each clause's name itself was found, be it as a place or as a line."""
        return self.clauses.is_known | (self.lines.is_line if self.lines else False)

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


def _with_neighbours(knowledge: Knowledge, with_terms: tuple[Questions, Terms]) -> tuple[Questions, Neighbours]:
    batch, terms = with_terms
    return batch, knowledge.similar.search(terms, batch.own_row)


def cases_for(
    questions: Questions, knowledge: Knowledge, progress: Progress, finder: ClauseFinder | None = None
) -> Iterator[Cases]:
    """The questions in their own order, a batch at a time. No question's case depends on the others in its batch.

    A `finder` has already looked up their names.
    """
    finder = finder or ClauseFinder(questions, knowledge, progress.part(0, 0.1))
    peers = cache(partial(finder.peers, questions))
    outline_of_label, doubted = progress.wait_for(partial(_county_outlines, questions, knowledge, peers))
    if len(doubted) and not len(knowledge.reference):  # The gazetteer's counties came from the same outlines.
        questions = replace(questions, county=np.where(np.isin(questions.label, doubted), -1, questions.county))
    maps = knowledge.maps
    # Countries and states alone have had their say in the gazetteer's labels.
    if maps and not (knowledge.county_outlines or knowledge.lines or maps.terrain or len(maps.areas.of_kind(LAND))):
        maps = None
    with_terms = (
        (batch, terms_of(knowledge.descriptions, batch.description, batch.county))
        for batch in batches_of(questions, progress.part(0.1, 1))
    )
    for batch, neighbours in progress.side_by_side(partial(_with_neighbours, knowledge), with_terms):
        surveys = enumerate(map(read_survey, batch.records.description.tolist()))
        clauses = finder.clauses(batch, neighbours.rows[:, :_SIMILAR_AS_CONTEXT])
        ground, lines = None, None
        if maps:
            ground = Ground.of(batch, clauses, maps, outline_of_label[batch.label])
            outside_km = partial(_outside_km, batch, ground, knowledge)
            lines = line_clauses(batch, clauses, knowledge.lines, outside_km) if knowledge.lines else None
        yield Cases(
            batch,
            clauses,
            neighbours,
            {question: survey for question, survey in surveys if survey},
            *knowledge.trips.around(batch.day, batch.own_row),
            ground,
            lines,
            peers,
        )


def _county_outlines(questions: Questions, knowledge: Knowledge, peers: Callable[[], Peers]) -> tuple[Array, Array]:
    """For each label, its county among the map's areas, or -1; and the labels that seem to mean another area."""
    outlines, table = knowledge.county_outlines, questions.table
    numbers = np.full(questions.label.max(initial=-1) + 1, -1)
    if outlines is None:
        return numbers, numbers[:0]
    labels, firsts = np.unique(questions.label, return_index=True)
    keys = questions.key[firsts].tolist()
    numbers[labels] = [outlines.find(table.country[key], table.state[key], table.county[key]) for key in keys]
    outside_km = OutlineEvidence(outlines.areas, numbers).outside_km(peers().labels, peers().points)
    doubted = peers().labels_elsewhere(outside_km)
    numbers[doubted] = -1
    return numbers, doubted


def _outside_km(questions: Questions, ground: Ground, knowledge: Knowledge, asked: Array, points: Array) -> Array:
    """How far each point is outside the smallest area of its question that can be placed; NaN if none can."""
    km = ground.county.outside_km(asked, points)
    for level, own, extent in (
        (knowledge.areas.counties, questions.county, COUNTY),
        (knowledge.areas.states, questions.state, STATE),
    ):
        rows = np.flatnonzero(np.isnan(km))
        km[rows] = np.maximum(level.distance_km(own[asked[rows]], points[rows]) - extent.reach_km, 0)
    return km
