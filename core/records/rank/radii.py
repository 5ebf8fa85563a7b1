"""Holds the fitted radii within what is known of the size of each feature, and of the areas that a record states."""

import numpy as np
import shapely

from ...geodesy import Array, cartesian, distance_km, from_cartesian
from ...geography.survey_references import radial_km
from ...groups import gather
from ...language.keys import name_key, name_parts
from ...per_group import apart_km, best_rows, looked_up, spread, taken
from ..learn.knowledge import Knowledge
from ..learn.meanings import RELATED, SPELLING
from .line_positions import ALONG_STRETCH, AT_HEIGHT, HALFWAY, STRETCH
from .line_radii import held_to_the_lines_km
from .map_features import named_areas
from .options import Ranking
from .proposals import BETWEEN, FIRST_ON_A_LINE, NAMED, SURVEY

WELL_MAPPED = 20
"""A county with this many points is as good as drawn."""

_SURVEY_DOUBT_KM = 0.6
# Collectors name a feature from well outside it: from so many times its radial, and so many km more.
_TIMES_THE_RADIAL, _BEYOND_KM = 3.0, 3.0
_VAGUE_KM = 40.0
# Two radii in km, and the factor for each.
_WITH_COUNTIES = (12.0, 18.0), (0.92, 1.3)
_WITH_NAMES_ALONE, _A_GUESS_FROM_NAMES_ALONE, _MAY_BE_A_NAMESAKE = 2.2, 1.5, 2.0
_ASTRAY_KM, _DISTANT_KM = 40.0, 100.0
_IN_A_LONG_LIST_KM, _IN_DOUBT_KM = 60.0, 195.0
# A name is seldom found by mere chance in a gazetteer as short as this.
_SHORT_LIST = 300
_STRETCHES = np.array([STRETCH, ALONG_STRETCH, AT_HEIGHT]) + FIRST_ON_A_LINE
_BOUNDING_KINDS = ("reserve", "island")


def bounded_radii_km(ranking: Ranking, knowledge: Knowledge) -> Array:
    """The radius of each option. It is never less than the feature, and where nothing is in doubt, not far more."""
    cases, proposals, chosen = ranking.cases, ranking.proposals, ranking.options.proposal
    question, source, strength = proposals.question[chosen], proposals.source[chosen], proposals.strength[chosen]
    candidate, clause = proposals.candidate[chosen], proposals.clause[chosen]
    section_km = radial_km(cases.survey_side_miles[question])
    is_only_survey = (source == SURVEY) & (cases.clauses.by_question.sizes[question] == 0)
    is_on_a_line = (source >= FIRST_ON_A_LINE) & (proposals.row[chosen] < 0)
    is_only_a_stretch = np.isin(source, _STRETCHES) & (cases.clauses.by_question.sum(cases.is_known)[question] == 1)

    place_km = _unrivalled_km(ranking, knowledge) + proposals.moved_km[chosen]
    line_km = np.where(candidate >= 0, place_km, _BEYOND_KM) + _TIMES_THE_RADIAL * (strength + _BEYOND_KM)
    most = np.select([source == NAMED, is_on_a_line], [place_km, line_km], np.nan) + looked_up(
        _reach_km(ranking), clause
    )
    # A name that a reviewer vouches for was not found by chance.
    is_told = looked_up(cases.clauses.candidates.is_told, candidate, False)
    may_be_chance = ~is_told & (len(knowledge.gazetteer) > _SHORT_LIST)
    most = np.maximum(most, _IN_A_LONG_LIST_KM * may_be_chance)
    # Where something is in doubt, but nothing points far away, the answer is still worth giving.
    is_in_doubt = ranking.has_rival[question] | (_may_lie_elsewhere(ranking) & may_be_chance)
    most[is_in_doubt] = np.where(_has_distant_rival(ranking)[question], np.nan, np.maximum(most, _IN_DOUBT_KM))[
        is_in_doubt
    ]
    is_only_survey &= ~ranking.has_rival[question]
    most[is_only_survey] = (section_km + _SURVEY_DOUBT_KM * (1 + strength))[is_only_survey]

    is_halfway = np.isin(source, (BETWEEN, HALFWAY + FIRST_ON_A_LINE))
    least = np.select(
        [source == NAMED, is_halfway | is_only_a_stretch, source == SURVEY],
        [looked_up(_least_km(ranking), candidate), strength, section_km],
        np.nan,
    )
    least += apart_km(ranking.options.point, proposals.point[chosen])  # Blending has moved it a little.
    return np.fmax(held_to_the_lines_km(np.fmin(_for_a_new_region(ranking, knowledge), most), ranking), least)


def _for_a_new_region(ranking: Ranking, knowledge: Knowledge) -> Array:
    """Corrects the fitted radii by what is found in regions that the trees have not seen, and by the trial.

    That decides no refusal, except that a guess is sooner refused where names are all there is to go by.
    """
    radii_km, question = ranking.options.radius_km, ranking.proposals.question[ranking.options.proposal]
    if knowledge.county_outlines:
        factors, guess_km = np.interp(radii_km, *_WITH_COUNTIES), radii_km
    else:
        county_points = looked_up(knowledge.areas.counties.sizes, ranking.cases.questions.county[question], 0)
        is_well_listed = (county_points >= WELL_MAPPED) & knowledge.extents.is_mostly_natural
        has_names_alone = ~is_well_listed & (len(knowledge.reference) == 0)
        factors = np.where(has_names_alone, _WITH_NAMES_ALONE, 1.0)
        # Beside a name that the gazetteer lacks, the one that it has may be only a namesake, and nothing can tell.
        if len(knowledge.gazetteer) > _SHORT_LIST:
            factors[has_names_alone & _may_lie_elsewhere(ranking)] *= _MAY_BE_A_NAMESAKE
        guess_km = radii_km * np.where(has_names_alone, _A_GUESS_FROM_NAMES_ALONE, 1.0)
    corrected_km = np.minimum(radii_km * factors * (knowledge.radius_factor or 1.0), _IN_DOUBT_KM)
    return np.where(guess_km > _IN_DOUBT_KM, guess_km, corrected_km)


def is_named_after_a_feature(ranking: Ranking, knowledge: Knowledge) -> Array:
    """Whether each option comes from a name that holds another feature's whole name, as Porters Pass Stream does."""
    clauses, candidate = ranking.cases.clauses, ranking.proposals.candidate[ranking.options.proposal]
    is_so = np.zeros(len(candidate), bool)
    for at in np.flatnonzero(looked_up(clauses.candidates.match, candidate, -1) == RELATED).tolist():
        listed = name_key(knowledge.anchors.name(clauses.candidates.anchor.item(candidate[at])))
        written = clauses.reading.key[clauses.by_clause.owner.item(candidate[at])]
        is_so[at] = " " in listed and f" {listed} " in f" {written} " and bool(name_parts(listed).kind)
    return is_so


def _least_km(ranking: Ranking) -> Array:
    """For each candidate, its own extent, and any distance from it that has no heading."""
    clauses = ranking.cases.clauses
    around_km = np.where(np.isnan(clauses.reading.bearing), np.nan_to_num(clauses.reading.distance_km), 0)
    around_km = around_km[clauses.by_clause.owner]
    # The far side of that circle is only as sure as its middle.
    return np.nan_to_num(clauses.candidates.radial_km) + around_km + (around_km > 0) * clauses.candidates.doubt_km


def _unrivalled_km(ranking: Ranking, knowledge: Knowledge) -> Array:
    """For each option that rests on a listed place, the most that the place is doubted when it has no rival.

    The fitted radius also allows for namesakes that no gazetteer lists, and with little else to go on would refuse the
    plainest of descriptions. A misspelt name, or one far from the record's county, may well be such a namesake.
    """
    proposals, chosen = ranking.proposals, ranking.options.proposal
    rows = np.flatnonzero(proposals.candidate[chosen] >= 0)
    candidates = taken(ranking.cases.clauses.candidates, proposals.candidate[chosen[rows]])
    county = ranking.cases.questions.county[proposals.question[chosen[rows]]]
    is_astray = knowledge.areas.counties.distance_km(county, candidates.point) > _ASTRAY_KM

    # A bare point is sized by its neighbours, within what is likely for its type.
    large_km = knowledge.extents.large_km(candidates.anchor, candidates.kind)
    guessed_km = np.clip(knowledge.extents.guide_km(candidates.anchor, candidates.kind), large_km * 2 / 3, large_km)
    radials_km = np.where(np.isnan(candidates.radial_km), guessed_km, candidates.radial_km)
    is_listed = (candidates.mentions == 0) & ~is_astray
    is_sure, km = is_listed & (candidates.match < SPELLING), np.full(len(chosen), np.nan)
    km[rows[is_listed & is_named_after_a_feature(ranking, knowledge)[rows]]] = _IN_DOUBT_KM
    km[rows[is_sure]] = _TIMES_THE_RADIAL * radials_km[is_sure] + _BEYOND_KM
    return km


def _may_lie_elsewhere(ranking: Ranking) -> Array:
    """Whether an option rests on a bare name, beside one that was not found, with no county to bear it out."""
    cases, proposals, chosen = ranking.cases, ranking.proposals, ranking.options.proposal
    question = proposals.question[chosen]
    is_measured = looked_up(cases.clauses.reading.distance_km > 0, proposals.clause[chosen], False)
    return (
        cases.clauses.by_question.any(~cases.is_known)[question] & ~is_measured & (cases.questions.county[question] < 0)
    )


def _has_distant_rival(ranking: Ranking) -> Array:
    is_distant = apart_km(ranking.proposals.point, spread(ranking.by_question, ranking.best_point)) > _DISTANT_KM
    return ranking.by_question.any(is_distant & ranking.is_contender)


def _reach_km(ranking: Ranking) -> Array:
    """How far from its place each clause may take the specimen."""
    reading = ranking.cases.clauses.reading
    other_km = np.nan_to_num(reading.other_distance_km)
    is_vague = reading.has_relation("direction", "toward", "between", "outside") | (other_km > 0)
    return np.nan_to_num(reading.distance_km) + is_vague * (_VAGUE_KM + other_km)


def within_areas_km(radii_km: Array, ranking: Ranking, knowledge: Knowledge) -> Array:
    """Each option's radius reaches the stated county, and goes no farther than the far side of it, or of a park."""
    cases, points = ranking.cases, ranking.options.point
    question, candidates = ranking.proposals.question[ranking.options.proposal], cases.clauses.candidates
    if cases.ground:
        county = cases.ground.county
        radii_km = np.fmax(radii_km, county.outside_km(question, points))
        radii_km = np.fmin(radii_km, _farthest_km(county.areas.shapes, county.numbers[question], points))

    holder = named_areas(cases, knowledge, question, points)[1]
    # "10 km north of Kelby, Alder Park" may lie past the park's edge, and a lake's specimens lie about it.
    has_distance = cases.clauses.by_question.any(cases.clauses.reading.distance_km > 0)[question]
    is_sure = (candidates.match < SPELLING) & spread(cases.clauses.by_clause, _polygons_named(ranking, knowledge) == 1)
    is_bound = looked_up(candidates.kind.is_in(*_BOUNDING_KINDS) & is_sure, holder, False) & ~has_distance
    anchors = np.where(is_bound, looked_up(candidates.anchor, holder, -1), -1)
    return np.fmin(radii_km, _farthest_km(knowledge.extents.polygons, anchors, points))


def _polygons_named(ranking: Ranking, knowledge: Knowledge) -> Array:
    """How many polygons each clause may mean."""
    clauses = ranking.cases.clauses
    return clauses.by_clause.sum(knowledge.extents.is_polygon[clauses.candidates.anchor])


def _farthest_km(shapes: Array, numbers: Array, points: Array) -> Array:
    """From each point to the farthest corner of the shape with its number; NaN for -1."""
    km, asked = np.full(len(points), np.nan), np.flatnonzero(numbers >= 0)
    distinct, which = np.unique(numbers[asked], return_inverse=True)
    corners, owner = shapely.get_coordinates(shapely.convex_hull(shapes[distinct]), return_index=True)
    by_point, rows = gather(owner, len(distinct))[0].take(which)
    farthest = rows[best_rows(by_point, apart_km(cartesian(*corners.T[::-1])[rows], spread(by_point, points[asked])))]
    km[asked] = distance_km(*from_cartesian(points[asked]), *corners[farthest].T[::-1])
    return km
