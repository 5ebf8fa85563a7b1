"""All that a georeferencer may draw on. Each part is built when first needed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property

import numpy as np

from ..gazetteer.index import Gazetteer
from ..geodesy import Array, cartesian
from ..progress import SILENT, Progress
from ..records.specimens import Specimen
from ..records.table import Transform
from ..text.grammar_recogniser import GrammarRecogniser, Usage
from ..text.mentions import Mention, Reading, read_descriptions
from .anchors import Anchors
from .areas import Areas, GroupedPoints
from .land_survey import SurveyLayer, SurveyNeighbours
from .similar import SimilarTexts, terms

Readings = Mapping[str, Sequence[Reading]]
_ITINERARY_DAYS = 1


def read_all(
    records: Iterable[Specimen], gazetteer: Gazetteer, progress: Progress = SILENT, usage: Usage | None = None
) -> Readings:
    """Reference and target descriptions are read together, so that a name is cut out the same way in both.

    To read them in parts, give the `usage` of them all.
    """
    descriptions = list(dict.fromkeys(record.description for record in records))
    recogniser = GrammarRecogniser(gazetteer.by_key, usage)
    return dict(zip(descriptions, read_descriptions(descriptions, recogniser, progress), strict=True))


class Knowledge:
    def __init__(
        self,
        reference: Sequence[Specimen],
        gazetteer: Gazetteer,
        readings: Readings,
        transform: Transform | None = None,
        survey_layer: SurveyLayer | None = None,
    ) -> None:
        """`readings` covers the reference and every description that will be asked about."""
        self.reference, self.gazetteer, self.readings = reference, gazetteer, readings
        self.transform, self.survey_layer = transform, survey_layer
        self.row_of = {record: row for row, record in enumerate(reference)}
        self.points = cartesian(*np.array([(one.latitude, one.longitude) for one in reference]).reshape(-1, 2).T)
        self._anchors: Anchors | None = None

    def learn(self, progress: Progress = SILENT) -> None:
        if self._anchors is None:
            self._anchors = Anchors(self._mentions, self.gazetteer, progress.part(0, 0.7))
            for part in progress.part(0.7, 1).track(["areas", "similar", "sites", "survey_neighbours"], every=1):
                getattr(self, part)

    @property
    def anchors(self) -> Anchors:
        self.learn()
        return self._anchors  # type: ignore[return-value]

    @cached_property
    def areas(self) -> Areas:
        labels = [(one.country, one.state, one.county) for one in self.reference]
        labels += [(entry.country, entry.state, entry.county) for entry in self.gazetteer.entries]
        return Areas(labels, np.vstack([self.points, self.gazetteer.points]))

    def areas_of(self, record: Specimen) -> tuple[int, int, int]:
        return self.areas.find(record.country, record.state, record.county)

    def terms_of(self, record: Specimen) -> set[str]:
        return terms(record.description, self.readings[record.description], self.areas_of(record)[2])

    @cached_property
    def similar(self) -> SimilarTexts:
        return SimilarTexts([self.terms_of(record) for record in self.reference])

    @cached_property
    def sites(self) -> "Sites":
        return Sites([mention for mention in self._mentions if (mention.reading.distance_km or 0) < 3], self)

    @cached_property
    def survey_neighbours(self) -> SurveyNeighbours:
        return SurveyNeighbours(self.reference)

    def itinerary(self, record: Specimen) -> list[int]:
        """The reference rows that the same collector gathered within a day of this one, the same day's first."""
        if (day := _day(record)) is None:
            return []
        days = sorted(range(day - _ITINERARY_DAYS, day + _ITINERARY_DAYS + 1), key=lambda other: abs(other - day))
        rows = (row for other in days for row in self._trips.get((record.collector.casefold(), other), ()))
        return [row for row in rows if self.reference[row] is not record]

    @cached_property
    def _trips(self) -> dict[tuple[str, int], list[int]]:
        trips = defaultdict(list)
        for row, record in enumerate(self.reference):
            if (day := _day(record)) is not None:
                trips[record.collector.casefold(), day].append(row)
        return trips

    @cached_property
    def _mentions(self) -> list[Mention]:
        return [Mention(record, reading) for record in self.reference for reading in self.readings[record.description]]


def _day(record: Specimen) -> int | None:
    try:
        return date.fromisoformat(record.date[:10]).toordinal() if record.collector else None
    except ValueError:
        return None


class Sites:
    """Where specimens have been collected at each name: the only map there is of a road or a canyon."""

    def __init__(self, mentions: Sequence[Mention], knowledge: Knowledge) -> None:
        self.numbers: dict[str, int] = {}
        groups = np.array(
            [self.numbers.setdefault(mention.reading.key, len(self.numbers)) for mention in mentions], dtype=int
        )
        self._rows = np.array([*(knowledge.row_of[mention.specimen] for mention in mentions), -2])
        self._points = GroupedPoints(groups, knowledge.points[self._rows[:-1]])
        self.counts = np.append(np.bincount(groups), 0)

    def nearest_km(self, groups: Array, points: Array, own_rows: Array) -> Array:
        """To the nearest and the third nearest site of each name, leaving out the record's own."""
        distances, indices = self._points.nearest(groups, points, 4)
        is_own = self._rows[indices] == own_rows[..., None]
        return np.sort(np.where(is_own, np.inf, distances), axis=-1)[..., [0, 2]]
