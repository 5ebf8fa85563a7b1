"""Checks records' coordinates against their own descriptions and the maps.

1. Duplicates are made one record, and each record is left out of its own evidence. So is any that lies far outside its
   country (`countries`), which is always flagged.
2. Every position is set against the maps: its state, its county, the coast and the terrain (`on_the_map`).
3. A record that plainly fits one of its names and its county is cleared (`clearing`). Most end here.
4. The others are georeferenced, and their coordinates are weighed against the result (`suspicion`).
5. Each is given the likeliest cause, which is its issue if the suspicion reaches the threshold.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...geodesy import Array
from ...geography.index import Gazetteer
from ...geography.land_survey import SurveyLayer
from ...language.stated_areas import with_higher_geography
from ...per_group import looked_up, taken
from ...places.locate.observations import STOCK_RADII_M
from ...places.locate.relation_model import RelationModel
from ...progress import Progress
from ...settings import AUTO_LANGUAGE
from ...tables.record_set import Keys, Records, Texts
from ...tables.table import Transform
from ..answering import first_alike, rows_among
from ..answers import Answers
from ..learn.descriptions import read_all
from ..learn.knowledge import Knowledge
from ..rank.decision import Decisions
from ..rank.georeferencer import RankedGeoreferencer
from ..rank.options import Ranking
from ..rank.questions import Questions, questions_about
from ..results import GEOREFERENCED, REFUSED, Alternative, Georeference
from .centroids import is_on_centroid
from .clearing import AGREES_WITHIN_KM, plainly_fit
from .countries import Borders
from .on_the_map import OnTheMap
from .signs import Signs
from .slips import ABROAD, CENTROID, ELSEWHERE, INVALID, ISSUES, SLIPS, repaired
from .suspicion import Weighed, Weigher, is_valid

if TYPE_CHECKING:
    from ...geography.maps.maps import Maps

_CAUSES = ("", *ISSUES)
_CAUSE_OF_SLIP = np.array([_CAUSES.index(slip.issue) for slip in SLIPS])
# Of a centroid or a position that the maps contradict, unless the description bears it out.
_LEAST_SUSPICION = 0.6
_LIKELY = 0.5
# A description shows that a specimen truly comes from a centre only if its radius is less than this.
_EXACT_KM = 30.0
_CENTROID_APART_KM = 10.0
_REPAIRS_AT_ONCE = 10_000
_ROUND_THE_EARTH_M = 20_037_509
_COUNTRY_MISNAMED = "The position fits its description, so the country may be what is wrong."


@dataclass(frozen=True, eq=False)
class Findings:
    """By record key. A number that does not apply is NaN, as the suspicion of a record that was not checked."""

    suspicion: Array
    """From 0 to 1, that the coordinates are wrong."""
    issue: Texts
    """The likeliest cause where the suspicion reaches the threshold, and otherwise ""."""
    apart_km: Array
    """From the position that the description gives, where the two disagree."""
    latitude: Array
    """Of the proposed position: the repaired coordinates, or else the description's. And so for the next two."""
    longitude: Array
    radius_km: Array
    slip: Array
    """The number of the slip that was undone, or -1."""
    is_centroid: Array
    is_abroad: Array
    on_the_map: Texts
    """What does not fit the maps, in words."""
    uncertainty_m: Array
    """As recorded."""
    expected: Answers
    """Where the description points, for the records that were not cleared at once."""

    def __len__(self) -> int:
        return len(self.suspicion)

    def take(self, keys: Keys) -> "Findings":
        return taken(self, keys)

    def proposal(self, key: int) -> Georeference:
        """The proposed position, with all that a reviewer needs to judge it."""
        expected = self.expected[key]
        if self.slip[key] < 0:
            is_withdrawn = expected.status == GEOREFERENCED and math.isnan(self.latitude[key])
            return Georeference(REFUSED, _COUNTRY_MISNAMED) if is_withdrawn else expected
        because, alternatives = "They then fit the record's areas.", []
        if expected.latitude is not None and expected.longitude is not None:
            circle, because = (expected.latitude, expected.longitude, expected.radius_km), expected.account
            alternatives.append(Alternative(*circle, because, expected.sources, expected.marks))
        return Georeference(
            GEOREFERENCED,
            f"The recorded coordinates, repaired ({SLIPS[self.slip[key]].issue}). {because}",
            self.latitude.item(key),
            self.longitude.item(key),
            None if math.isnan(self.radius_km[key]) else self.radius_km.item(key),
            sources=["the recorded coordinates"],
            alternatives=alternatives,
            marks=expected.marks,
        )

    def remarks(self) -> list[str]:
        """The lesser findings of each record, in words. Ask for a batch at a time, with `take`."""
        found: list[list[str]] = [[said] if said else [] for said in self.on_the_map.tolist()]
        for key in np.flatnonzero(np.isin(self.uncertainty_m, STOCK_RADII_M)).tolist():
            stated = f"The uncertainty of {self.uncertainty_m[key]:g} m"
            found[key].append(f"{stated} is a stock radius, probably machine-made and not measured.")
        for key in np.flatnonzero((self.uncertainty_m <= 0) | (self.uncertainty_m > _ROUND_THE_EARTH_M)).tolist():
            why = "must be more than zero" if self.uncertainty_m[key] <= 0 else "cannot be wider than the earth"
            found[key].append(f"The uncertainty of {self.uncertainty_m[key]:,.0f} m is impossible: a radius {why}.")
        for key in np.flatnonzero(self.is_abroad & ~self.issue.is_filled()).tolist():
            found[key].append("It fits its description, but lies over the border of its country.")
        for key in np.flatnonzero(self.is_centroid).tolist():
            found[key].append("Many unrelated descriptions share this point; it may be a centroid.")
        for key in np.flatnonzero(self.apart_km > np.fmax(self.radius_km, AGREES_WITHIN_KM)).tolist():
            found[key].append(f"It is {self.apart_km[key]:.0f} km from where the description points.")
        return list(map(" ".join, found))


def findings(
    records: Records,
    checked: Keys,
    evidence: Keys,
    gazetteer: Gazetteer,
    threshold: float,
    progress: Progress,
    transform: Transform | None = None,
    survey_layer: SurveyLayer | None = None,
    model: RelationModel | None = None,
    maps: "Maps | None" = None,
    language: str = AUTO_LANGUAGE,
    world_map: Path | None = None,
) -> Findings:
    """Checks the records with the keys `checked`, learning from those of them that are among `evidence`.

    Coordinates that are out of range should be given as written, since a swap may explain them; unreadable ones as NaN.
    """
    part = progress.part
    # Duplicates of one gathering share their errors, so they are one record, and none vouches for another.
    firsts, stand_ins = progress.wait_for(lambda: first_alike(checked, _gatherings(records)))
    distinct = progress.wait_for(lambda: with_higher_geography(records.take(firsts)))
    are_valid, borders = is_valid(distinct.latitude, distinct.longitude), Borders(distinct, world_map)
    latitudes = np.where(are_valid, distinct.latitude, np.nan)
    is_abroad, is_far_abroad = progress.wait_for(lambda: borders.abroad(latitudes, distinct.longitude))
    reference = firsts[(rows_among(evidence, len(records))[firsts] >= 0) & ~is_far_abroad]

    descriptions = read_all([distinct.description], gazetteer, part(0, 0.25), distinct.country, language)
    knowledge = Knowledge(records.take(reference), gazetteer, descriptions, transform, survey_layer, model, maps)
    knowledge.learn(part(0.25, 0.6))
    questions = questions_about(distinct, rows_among(reference, len(records))[firsts], knowledge, progress)
    is_centroid = is_on_centroid(distinct.latitude, distinct.longitude, knowledge, progress)

    on_the_map = None
    if maps:
        on_the_map = progress.wait_for(partial(OnTheMap, questions.table, maps, knowledge.county_outlines, borders))
    signs = progress.wait_for(lambda: Signs.of(is_centroid, is_abroad, is_far_abroad, on_the_map))

    # The records of one county share their names, so a batch of them has less to work out.
    order = questions.label.argsort(kind="stable")
    tried = order[(are_valid & signs.allow_clearing)[order]]
    cleared = tried[plainly_fit(questions.take(tried), knowledge, part(0.6, 0.7))]
    doubted = order[rows_among(cleared, len(questions))[order] < 0]
    weigher = progress.wait_for(lambda: Weigher(knowledge, borders, is_abroad, on_the_map))
    expected, weighed = _weighed(questions.take(doubted), knowledge, weigher, part(0.7, 1))

    at = looked_up(rows_among(doubted, len(questions)), stand_ins, -1)
    suspicion = np.where(stand_ins < 0, np.nan, looked_up(weighed.suspicion, at, 0))
    apart_km, is_vouched_for = looked_up(weighed.apart_km, at), looked_up(weighed.is_vouched_for, at, True)
    weighed = Weighed(suspicion, apart_km, looked_up(weighed.slip, at, -1), is_vouched_for)
    return _judged(records, weighed, signs.take(stand_ins), expected.take(at), threshold)


def _gatherings(records: Records) -> list[Array]:
    """What the duplicates of one gathering agree in."""
    position = np.nan_to_num(records.latitude, nan=np.inf), np.nan_to_num(records.longitude, nan=np.inf)
    stated = records.country, records.state, records.county, records.higher_geography, records.stated_elevation
    return [records.description.changed(str.casefold).codes, *position, *(one.codes for one in stated if one.has_text)]


def _weighed(
    questions: Questions, knowledge: Knowledge, weigher: Weigher, progress: Progress
) -> tuple[Answers, Weighed]:
    """Georeferences the records, and weighs their coordinates while each batch's proposals are at hand."""
    georeferencer = RankedGeoreferencer(knowledge)
    parts = [Weighed(np.zeros(0), np.zeros(0), np.zeros(0, int), np.zeros(0, bool))]

    def assessed() -> Iterator[tuple[Ranking, Decisions]]:
        for batch in georeferencer.assess(questions, progress, all_alternatives=True):
            parts.append(weigher.weigh(*batch))
            yield batch

    expected = georeferencer.answers(questions, assessed())
    return expected, Weighed(*map(np.concatenate, zip(*parts, strict=True)))


def _judged(records: Records, weighed: Weighed, signs: Signs, expected: Answers, threshold: float) -> Findings:
    """Names each record's likeliest cause, and proposes a position."""
    suspicion, apart_km, slip, is_vouched_for = weighed
    # A centroid that is well away from the description, and beyond its own radius, is no slip.
    is_far = apart_km > np.fmax(_CENTROID_APART_KM, records.uncertainty_m / 1000)
    is_placed_there = (is_vouched_for | (apart_km <= _CENTROID_APART_KM)) & (expected.radius_km < _EXACT_KM)
    is_bad_centre = (signs.is_centroid & is_far) | (signs.is_wide_centre & ~is_placed_there)
    is_off_the_map = signs.issue.is_filled() & ~is_vouched_for
    # The area's name may be what is wrong, so an outline alone is no ground for a repair.
    slip = np.where(is_bad_centre | (is_off_the_map & (suspicion < _LIKELY)), -1, slip)
    suspicion = np.where(is_bad_centre | is_off_the_map, np.maximum(suspicion, _LEAST_SUSPICION), suspicion)
    suspicion[signs.is_far_abroad] = 1
    causes = (
        (~(suspicion >= threshold), _CAUSES.index("")),
        (slip >= 0, _CAUSE_OF_SLIP[slip]),
        (~is_valid(records.latitude, records.longitude), _CAUSES.index(INVALID)),
        (signs.is_abroad, _CAUSES.index(ABROAD)),
        (signs.is_centre, _CAUSES.index(CENTROID)),
        (signs.issue.is_filled(), signs.issue.each(_CAUSES.index, int)),
    )
    cause = np.select([where for where, _ in causes], [which for _, which in causes], _CAUSES.index(ELSEWHERE))

    latitude, longitude, radius_km = expected.latitude.copy(), expected.longitude.copy(), expected.radius_km.copy()
    is_no_better = signs.is_abroad & np.isnan(apart_km)  # The description's own position is just as far abroad.
    latitude[is_no_better] = longitude[is_no_better] = np.nan
    slipped = np.flatnonzero(slip >= 0)
    for keys in np.array_split(slipped, len(slipped) // _REPAIRS_AT_ONCE + 1):
        positions = repaired(records.latitude[keys], records.longitude[keys])[np.arange(len(keys)), slip[keys]]
        latitude[keys], longitude[keys] = positions.round(7).T
    stated = slipped[(records.uncertainty_m[slipped] > 0) & (records.uncertainty_m[slipped] <= _ROUND_THE_EARTH_M)]
    radius_km[stated] = records.uncertainty_m[stated] / 1000

    issue, uncertainty_m = (
        Texts(cause.astype(np.int32), _CAUSES),
        np.where(np.isnan(suspicion), np.nan, records.uncertainty_m),
    )
    return Findings(
        suspicion,
        issue,
        apart_km,
        latitude,
        longitude,
        radius_km,
        slip,
        signs.is_centroid,
        signs.is_abroad,
        signs.remarks,
        uncertainty_m,
        expected,
    )
