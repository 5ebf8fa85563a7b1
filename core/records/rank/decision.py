"""Decides each question from its ranking: gives a position, or refuses where it cannot tell."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import cast

import numpy as np

from ...evidence.area_map import AMONG_KM
from ...geodesy import Array, from_cartesian
from ...language.keys import AREA_KINDS
from ...language.unread import Kind
from ...per_group import apart_km, first_where, greatest, looked_up, only, spread
from ..learn.county_outlines import CountyOutlines
from ..learn.knowledge import Knowledge
from ..learn.meanings import EXACT, RELATED
from ..results import AMBIGUOUS, GEOREFERENCED, REFUSED
from .contradictions import WELL_OUTSIDE_KM, Misfits, is_what_the_label_names, misfits_of
from .doubts import widened_radii_km
from .options import Ranking
from .radii import WELL_MAPPED, bounded_radii_km, is_named_after_a_feature, within_areas_km
from .standings import Standings, standings_of
from .written import WrittenPosition, widened, written_positions

_RIVAL_APART_KM = 20.0
_RIVAL_BEHIND = 0.12
_IN_COUNTY_KM = 3.0
# An answer from a related name in the county is given only if it is closer than this.
_RELATED_KM = 130.0


class Outcome(IntEnum):
    """How a question was decided. `decide` tries them in this order."""

    WRITTEN = 0
    WRITTEN_DISAGREES = auto()
    NOT_FOUND = auto()
    ABROAD = auto()
    OUT_OF_STATE = auto()
    OUT_OF_COUNTY = auto()
    NOT_IN_COUNTY = auto()
    """Only a like name was found, or the far end of a road, and that is outside the county."""
    REVIEWED = auto()
    RIVALS = auto()
    AT_SEA = auto()
    TOO_VAGUE = auto()
    ONLY_RELATED = auto()
    RANKED = auto()
    WHOLE_COUNTY = auto()
    """By the user's choice, in the place of a refusal."""

    @property
    def status(self) -> str:
        if self in (Outcome.WRITTEN, Outcome.REVIEWED, Outcome.RANKED, Outcome.WHOLE_COUNTY):
            return GEOREFERENCED
        return AMBIGUOUS if self in (Outcome.WRITTEN_DISAGREES, Outcome.RIVALS) else REFUSED


@dataclass(frozen=True, eq=False)
class Decisions:
    outcome: Array
    circles: Array
    """Each question's latitude, longitude and radius in km; NaN where it gets no position."""
    option_circles: Array
    """The same for each of the ranking's options."""
    standings: Standings
    written: dict[int, WrittenPosition]
    reviewed: dict[int, int]
    """The anchors whose georeferences are reused. This and `written` are by question."""
    unused_coordinates: dict[int, str]
    """What is to be said of coordinates in the text that could not be used."""
    misfits: Misfits
    whole_counties: dict[int, tuple[int, ...]]
    """The areas that are given as a whole, by question."""

    @property
    def is_undecided(self) -> Array:
        """Whether each question has positions that fit, but too far apart to give one."""
        return np.isin(self.outcome, (Outcome.RIVALS, Outcome.TOO_VAGUE))


def decide(ranking: Ranking, knowledge: Knowledge, max_radius_km: float, county_level: bool = False) -> Decisions:
    standings = standings_of(ranking, knowledge)
    radii_km = widened_radii_km(bounded_radii_km(ranking, knowledge), ranking, standings, knowledge)
    written, unused = written_positions(ranking, radii_km, knowledge)
    radii_km = widened(within_areas_km(radii_km, ranking, knowledge), ranking, unused)
    is_in_county, is_out_of_county = _stands_to_its_county(ranking, knowledge)
    misfits = misfits_of(ranking, knowledge, is_in_county)
    astray = np.flatnonzero(misfits.outside_state_km > WELL_OUTSIDE_KM)
    np.maximum.at(radii_km, ranking.options.best[astray], misfits.outside_state_km[astray])
    option_circles = np.column_stack([*from_cartesian(ranking.options.point), radii_km])
    circles = looked_up(option_circles, ranking.options.best)
    reviewed = {at: anchor for at, anchor in _reviewed_places(ranking, knowledge).items() if at not in unused}
    is_abroad, is_out_of_state = _lies_outside(ranking, knowledge)
    is_named = is_what_the_label_names(ranking, is_abroad | is_out_of_state | is_out_of_county)
    is_borne_out = is_in_county & (circles[:, 2] < _RELATED_KM)
    is_borne_out |= looked_up(is_named_after_a_feature(ranking, knowledge), ranking.options.best, False)
    numbers = np.arange(len(circles))
    tests = {
        Outcome.WRITTEN: np.isin(numbers, [at for at, one in written.items() if not one.disagrees]),
        Outcome.WRITTEN_DISAGREES: np.isin(numbers, list(written)),
        Outcome.NOT_FOUND: ranking.best < 0,
        Outcome.ABROAD: is_abroad,
        Outcome.OUT_OF_STATE: is_out_of_state,
        Outcome.OUT_OF_COUNTY: is_out_of_county & is_named,
        Outcome.NOT_IN_COUNTY: is_out_of_county,
        Outcome.REVIEWED: np.isin(numbers, list(reviewed)),
        Outcome.RIVALS: _has_far_rival(ranking) | (_has_like_namesakes(ranking) & ~ranking.is_narrowed),
        Outcome.AT_SEA: misfits.at_sea_km > 0,
        Outcome.TOO_VAGUE: circles[:, 2] > max_radius_km,
        Outcome.ONLY_RELATED: _has_only_related_names(ranking) & ~is_borne_out,
    }
    outcome = np.select(list(tests.values()), list(map(int, tests)), int(Outcome.RANKED)).astype(np.int8)

    circles[outcome != Outcome.RANKED] = np.nan
    for at in np.flatnonzero(outcome == Outcome.WRITTEN).tolist():
        circles[at] = written[at].latitude, written[at].longitude, written[at].radius_km
    for at in np.flatnonzero(outcome == Outcome.REVIEWED).tolist():
        if entry := knowledge.anchors.entry(reviewed[at]):
            circles[at] = entry.latitude, entry.longitude, entry.radial_km
    counties = _whole_counties(outcome, is_named, ranking, knowledge, max_radius_km) if county_level else {}
    for at, areas in counties.items():
        outcome[at], circles[at] = Outcome.WHOLE_COUNTY, cast(CountyOutlines, knowledge.county_outlines).circle(areas)
    return Decisions(outcome, circles, option_circles, standings, written, reviewed, unused, misfits, counties)


def _lies_outside(ranking: Ranking, knowledge: Knowledge) -> Array:
    """Whether the best lies in another country than the record's, and whether in another state."""
    asked = np.flatnonzero(ranking.best >= 0)
    questions, results = ranking.cases.questions.take(asked), np.zeros((2, len(ranking.best)), bool)
    country, state = (column.take(questions.key) for column in (questions.table.country, questions.table.state))
    numbers = np.column_stack([questions.country, questions.state, questions.county])
    results[:, asked] = knowledge.areas.lies_outside(country, state, numbers, ranking.best_point[asked])
    return results


def _stands_to_its_county(ranking: Ranking, knowledge: Knowledge) -> tuple[Array, Array]:
    """Whether the best surely lies in the record's county, and whether surely far outside it."""
    cases, counties = ranking.cases, knowledge.areas.counties
    asked = np.flatnonzero(ranking.best >= 0)
    from_points_km, from_outline_km = np.full((2, len(cases)), np.nan)
    from_points_km[asked] = counties.distance_km(cases.questions.county[asked], ranking.best_point[asked])
    if cases.ground:
        from_outline_km[asked] = cases.ground.county.outside_km(asked, ranking.best_point[asked])
    # Where the map has only a place or two, a position near to one shows nothing.
    is_well_mapped = (
        np.maximum(looked_up(counties.sizes, cases.questions.county, 0), len(counties.sizes) / 4) >= WELL_MAPPED
    )
    is_in = (from_outline_km == 0) | (is_well_mapped & (from_points_km < _IN_COUNTY_KM))
    # Boundaries move, and reference records of that county may show that it once reached here.
    return is_in, (from_outline_km > AMONG_KM) & ~(from_points_km < AMONG_KM - _IN_COUNTY_KM)


def _whole_counties(
    outcome: Array, is_named: Array, ranking: Ranking, knowledge: Knowledge, max_radius_km: float
) -> dict[int, tuple[int, ...]]:
    """The counties of the questions that nothing places, unless they say that they were not found there."""
    ground, outlines, unread = ranking.cases.ground, knowledge.county_outlines, knowledge.descriptions.unread
    if ground is None or outlines is None:
        return {}
    by_question, phrases = unread.rows_of(ranking.cases.questions.description)
    is_unplaced = np.isin(outcome, (Outcome.NOT_FOUND, Outcome.NOT_IN_COUNTY, Outcome.TOO_VAGUE, Outcome.ONLY_RELATED))
    is_unplaced |= np.isin(outcome, (Outcome.ABROAD, Outcome.OUT_OF_STATE)) & ~is_named
    is_unplaced &= ~by_question.any(unread.kind[phrases] == Kind.DENIED)
    records, found = ranking.cases.questions.records, {}
    for at in np.flatnonzero(is_unplaced).tolist():
        area, label = ground.county.numbers.item(at), (records.country[at], records.state[at], records.county[at])
        areas = (area,) if area >= 0 else outlines.several(*label)
        if areas and outlines.circle(areas)[2] <= max_radius_km:
            found[at] = areas
    return found


def _reviewed_places(ranking: Ranking, knowledge: Knowledge) -> dict[int, int]:
    """A description that is just the name of a reviewed place gets that place's georeference, with its authorship."""
    clauses, candidates = ranking.cases.clauses, ranking.cases.clauses.candidates
    is_reviewed = candidates.is_reviewed & (candidates.match == EXACT)
    unread = knowledge.descriptions.unread.rows_of(ranking.cases.questions.description)[0]
    is_just_the_name = (
        spread(clauses.by_question, (clauses.by_question.sizes == 1) & (unread.sizes == 0))
        & clauses.reading.has_relation("listed", "at")
        & ~(clauses.reading.other_distance_km > 0)
    )
    clause = np.flatnonzero(is_just_the_name & (only(clauses.by_clause, is_reviewed).sizes == 1))
    asked, candidate = clauses.by_question.owner[clause], first_where(clauses.by_clause, is_reviewed)[clause]
    is_near = apart_km(candidates.point[candidate], ranking.best_point[asked]) < _RIVAL_APART_KM
    return {
        question: anchor
        for question, anchor in zip(
            asked[is_near].tolist(), candidates.anchor[candidate[is_near]].tolist(), strict=True
        )
        if (entry := knowledge.anchors.entry(anchor)) and entry.radial_km is not None
    }


def _has_far_rival(ranking: Ranking) -> Array:
    """Whether a position far away fits as well as the best."""
    by_question = ranking.by_question
    is_close = ranking.scores > spread(by_question, looked_up(ranking.scores, ranking.best)) - _RIVAL_BEHIND
    is_far = apart_km(ranking.proposals.point, spread(by_question, ranking.best_point)) > _RIVAL_APART_KM
    return by_question.any(is_close & is_far)


def _has_like_namesakes(ranking: Ranking) -> Array:
    """Whether the one name in the description has two like anchors far apart, and nothing else tells between them."""
    cases, clauses = ranking.cases, ranking.cases.clauses
    by_clause, candidates = clauses.by_clause, clauses.candidates
    # Places that the collection has used outrank those that are only listed, and a town outranks a farm.
    listed_standing = np.where(candidates.kind.each("settlement".__eq__, bool), 0.25, 0.1)
    standing = np.where(candidates.mentions > 0, candidates.mentions, listed_standing)
    standing[(candidates.match != EXACT) | candidates.kind.each(AREA_KINDS.__contains__, bool)] = np.nan
    in_the_running = ranking.proposals.candidate[ranking.is_contender]
    is_ruled_out = ~np.isin(np.arange(len(standing)), in_the_running)
    # Where the county is known, it may have told between them.
    standing[is_ruled_out & (cases.questions.county >= 0)[clauses.by_question.owner[by_clause.owner]]] = np.nan
    is_rival = standing >= spread(by_clause, greatest(by_clause, standing)) / 2
    first_rival = spread(by_clause, looked_up(candidates.point, first_where(by_clause, is_rival)))
    is_torn = by_clause.any(is_rival & (apart_km(candidates.point, first_rival) > 2 * _RIVAL_APART_KM))
    has_nothing_else = (clauses.by_question.sizes == 1) & ~cases.has_survey & (cases.by_trip.sizes == 0)
    if cases.lines:
        has_nothing_else &= cases.lines.by_question.sizes == 0
    if cases.ground and cases.ground.height:
        has_nothing_else &= ~cases.ground.height.is_stated
    return has_nothing_else & clauses.by_question.any(is_torn)


def _has_only_related_names(ranking: Ranking) -> Array:
    match = looked_up(ranking.cases.clauses.candidates.match, ranking.proposals.candidate, EXACT)
    return ~ranking.by_question.any(match != RELATED)
