"""The default georeferencer: answers with the best-ranked position, and refuses where it cannot tell."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ..geodesy import Array, cartesian
from ..names.keys import AREA_KINDS
from ..progress import Progress
from ..records.marks import marks_of
from ..records.specimens import Specimen
from ..text.mentions import Reading
from .accounts import describe, sources_of, unfound
from .anchors import EXACT, RELATED, Anchor
from .calculator import radius_for
from .candidates import BETWEEN, NAMED, SURVEY, Proposal, Query
from .darwin_core import UNVERIFIED
from .knowledge import Knowledge
from .queries import query_batches
from .ranker import Ranker, load_ranker
from .ranking import ALTERNATIVE_APART_KM, Ranking, rank
from .resting import marks_at
from .results import AMBIGUOUS, GEOREFERENCED, MAX_RADIUS_KM, REFUSED, Alternative, Georeference
from .reviewed import ReviewedEntry
from .written_coordinates import Written, read_written

_DESCRIPTION = "the description"
_RIVAL_APART_KM = 20.0
_RIVAL_BEHIND = 0.12
_SIMILAR_ENOUGH = 0.4
_WRITTEN_SUPPORT_KM = 30.0
_WRITTEN_OUTSIDE_KM = 100.0
# For an unstated datum, and for where along a walk the reading was taken.
_WRITTEN_DOUBT_KM = 0.25
_SURVEY_DOUBT_KM = 0.6
_UNKNOWN_EXTENT_KM = {False: 15.0, True: 120.0}
_VAGUE_KM = 40.0


@dataclass(frozen=True)
class RankedGeoreferencer:
    method: ClassVar[str] = "ranked"
    protocol: ClassVar[str] = "Relatum ranked georeferencer, protocol 1 (docs/protocol.md in the plugin)"

    knowledge: Knowledge
    max_radius_km: float = MAX_RADIUS_KM
    ranker: Ranker = field(default_factory=load_ranker)

    def georeference(self, records: Sequence[Specimen], progress: Progress) -> list[Georeference]:
        # A reference record gets only a proposal, which has no alternatives.
        return [self.decide(query, ranking, query.own_row < 0) for query, ranking in self.assess(records, progress)]

    def assess(self, records: Sequence[Specimen], progress: Progress) -> Iterator[tuple[Query, Ranking | None]]:
        for queries in query_batches(records, self.knowledge, progress):
            rankings = iter(rank(list(filter(_is_answerable, queries)), self.knowledge, self.ranker))
            yield from ((query, next(rankings) if _is_answerable(query) else None) for query in queries)

    def decide(self, query: Query, ranking: Ranking | None, has_alternatives: bool) -> Georeference:
        record = query.record
        written = read_written(record.description, record.country, self.knowledge.transform)
        if written and (result := self._from_written(written, query, ranking)):
            return result
        if ranking is None:
            return Georeference(REFUSED, unfound(query, self.knowledge))
        options = [self._option(ranking, place) for place in range(len(ranking.order) if has_alternatives else 1)]
        best, point = query.proposals[ranking.order[0]], ranking.points[ranking.order[0]]
        if ranking.outside:
            return Georeference(REFUSED, f"The only matches lie outside {ranking.outside}.", alternatives=options)
        if reused := _reused(query, point):
            return reused
        if _is_ambiguous(ranking):
            return Georeference(
                AMBIGUOUS, "Places far apart fit equally well; see the alternatives.", alternatives=options
            )
        latitude, longitude, radius, account, sources, marks = options[0]
        if (radius or 0) > self.max_radius_km:
            return Georeference(
                REFUSED, f"The best fit is uncertain by {radius:.0f} km; see the alternatives.", alternatives=options
            )
        if best.anchor and best.anchor.match == RELATED and not any(map(_is_direct, query.proposals)):
            return Georeference(
                REFUSED,
                unfound(query, self.knowledge) + " A related name is among the alternatives.",
                alternatives=options,
            )
        return Georeference(
            GEOREFERENCED,
            account,
            latitude,
            longitude,
            radius,
            self._calculator_radius(query, best),
            sources,
            options[1:],
            _footprint(query, best),
            marks=marks,
        )

    def _option(self, ranking: Ranking, place: int) -> Alternative:
        proposal, (latitude, longitude, radius) = ranking.query.proposals[ranking.order[place]], ranking.circles[place]
        if proposal.source == NAMED and proposal.anchor:
            if len(ranking.order) == 1:
                radius = min(
                    radius, _unrivalled_radius(proposal.anchor, ranking.query.clauses[proposal.clause].reading)
                )
            radius = max(radius, proposal.anchor.radial_km() or 0)
        elif proposal.source == BETWEEN:
            radius = max(radius, proposal.strength)
        elif proposal.source == SURVEY and ranking.query.survey:
            radial = ranking.query.survey.radial_km
            if len(ranking.order) == 1 and not ranking.query.clauses:  # Nothing is in doubt but the survey's own grid.
                radius = min(radius, radial + _SURVEY_DOUBT_KM * (1 + proposal.strength))
            radius = max(radius, radial)
        account = describe(proposal, ranking.query, self.knowledge)
        sources, marks = sources_of(proposal, self.knowledge), marks_at(proposal, ranking.query, self.knowledge)
        return Alternative(latitude, longitude, radius, account, sources, marks)

    def _from_written(self, written: Written, query: Query, ranking: Ranking | None) -> Georeference | None:
        """Coordinates in the text outrank the rest, unless they lie far from the record's own county or state."""
        points = cartesian(*np.transpose(written.positions))
        areas = self.knowledge.areas
        outside = np.fmin(
            *(
                level.distance_km(np.array(area), points)
                for level, area in zip((areas.states, areas.counties), query.areas[1:], strict=True)
            )
        )
        to_best = (
            np.linalg.norm(points - ranking.points[ranking.order[0]], axis=1)
            if ranking
            else np.full(len(points), np.nan)
        )
        support = np.fmin(to_best, outside)
        at = int(np.nan_to_num(to_best if ranking else outside, nan=np.inf).argmin())
        is_supported = support[at] <= _WRITTEN_SUPPORT_KM
        is_contradicted = support[at] > _WRITTEN_OUTSIDE_KM and outside[at] > _WRITTEN_OUTSIDE_KM
        is_far_from_sure_fit = ranking is not None and to_best[at] > max(_WRITTEN_SUPPORT_KM, 3 * ranking.radius_km)
        if is_contradicted or (written.needs_support and not is_supported):
            return None
        options = [self._option(ranking, 0)] if ranking and to_best[at] > ALTERNATIVE_APART_KM else []
        radius, account = (
            written.precision_km + _WRITTEN_DOUBT_KM,
            f"Coordinates written in the description: {written.text}.",
        )
        if is_far_from_sure_fit:
            own = Alternative(*written.positions[at], radius, account, [_DESCRIPTION])
            return Georeference(
                AMBIGUOUS,
                "The written coordinates and the named places disagree; see the alternatives.",
                alternatives=[own, *options],
            )
        return Georeference(
            GEOREFERENCED, account, *written.positions[at], radius, written.precision_km, [_DESCRIPTION], options
        )

    @staticmethod
    def _calculator_radius(query: Query, best: Proposal) -> float | None:
        if best.source == SURVEY and query.survey:
            return query.survey.radial_km
        if best.source == BETWEEN:
            return best.strength
        if best.source != NAMED or best.anchor is None:
            return None
        radial = best.anchor.radial_km()
        # The rules give no default for a feature whose extent is unknown.
        return (
            None if radial is None else radius_for(query.clauses[best.clause].reading, query.record.description, radial)
        )


def _is_answerable(query: Query) -> bool:
    """With no known name, only a survey reference or nearly the same description will do."""
    if any(proposal.source in (NAMED, SURVEY) for proposal in query.proposals):
        return True
    return bool(query.clauses) and bool(len(query.cosines)) and query.cosines[0] >= _SIMILAR_ENOUGH


def _unrivalled_radius(anchor: Anchor, reading: Reading) -> float:
    """The most that a listed place with no rival is doubted. The fitted radius also allows for namesakes that no
    gazetteer lists, and with little else to go on would refuse the plainest of descriptions."""
    if anchor.entry is None or anchor.match == RELATED:
        return math.inf
    radial = anchor.radial_km()
    extent = _UNKNOWN_EXTENT_KM[anchor.is_extended] if radial is None else 2 * radial + 2
    is_vague = reading.relation in ("direction", "toward", "between", "outside") or reading.other_distance_km
    return extent + (reading.distance_km or 0) + (_VAGUE_KM + (reading.other_distance_km or 0) if is_vague else 0)


def _is_direct(proposal: Proposal) -> bool:
    return proposal.anchor.match != RELATED if proposal.anchor else True


def _is_ambiguous(ranking: Ranking) -> bool:
    """A rival far away fits as well, or the one name in the description has two like anchors and nothing else tells."""
    best = ranking.order[0]
    close = ranking.points[ranking.scores > ranking.scores[best] - _RIVAL_BEHIND].tolist()
    if len(close) > 1 and max(math.dist(point, ranking.points[best].tolist()) for point in close) > _RIVAL_APART_KM:
        return True
    query = ranking.query
    if len(query.clauses) != 1 or query.survey or query.itinerary or len(query.clauses[0].anchors) < 2:
        return False
    exact = [anchor for anchor in query.clauses[0].anchors if anchor.match == EXACT and anchor.kind not in AREA_KINDS]
    # Places that the collection has used outrank those that are only listed, and a town outranks a farm.
    standing = [len(one.place.mentions) if one.place else 0.25 if one.kind == "settlement" else 0.1 for one in exact]
    rivals = [one.point for one, own in zip(exact, standing, strict=True) if own >= max(standing) / 2]
    return any(math.dist(rivals[0], other) > 2 * _RIVAL_APART_KM for other in rivals[1:])


def _footprint(query: Query, best: Proposal) -> object:
    is_on_feature = best.source == NAMED and query.clauses[best.clause].reading.relation in ("listed", "at", "in", "on")
    return best.anchor.entry.shape if is_on_feature and best.anchor and best.anchor.entry else None


def _reused(query: Query, point: Array) -> Georeference | None:
    """A description that is just the name of a reviewed place gets that place's georeference, with its authorship."""
    if len(query.clauses) != 1 or query.clauses[0].reading.relation not in ("listed", "at"):
        return None
    reviewed = [one for one in query.clauses[0].anchors if isinstance(one.entry, ReviewedEntry) and one.match == EXACT]
    entry = reviewed[0].entry if len(reviewed) == 1 and math.dist(reviewed[0].point, point) < _RIVAL_APART_KM else None
    if not isinstance(entry, ReviewedEntry) or entry.radial_km is None or query.clauses[0].reading.other_distance_km:
        return None
    account = f"The reviewed place {entry.name}. {entry.terms['georeferenceRemarks']}"
    terms = entry.terms | {"georeferenceRemarks": account, "georeferenceVerificationStatus": UNVERIFIED}
    position = entry.latitude, entry.longitude, entry.radial_km
    marks = marks_of([entry])
    return Georeference(GEOREFERENCED, account, *position, None, [entry.source], (), entry.shape, terms, marks)
