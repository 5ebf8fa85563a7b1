"""All that a georeferencer may draw on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import chain, islice

import numpy as np

from ..gazetteer.entries import Entry
from ..gazetteer.index import Gazetteer
from ..geodesy import Array, cartesian, positions_of
from ..progress import SILENT, Progress
from ..records.specimens import Specimen
from ..records.table import Transform
from ..text.grammar_recogniser import GrammarRecogniser, Usage
from ..text.mentions import Mention, Reading, readings_of
from .anchors import Anchors
from .areas import Areas, GroupedPoints
from .land_survey import SurveyLayer, SurveyNeighbours
from .reviewed import ReviewedEntry
from .similar import SimilarTexts, terms

Readings = Mapping[str, Sequence[Reading]]
AT_THE_SITE_KM = 3.0
"""A record with a longer offset says little of where its place runs."""
_IN_AREA_KM = 10.0
_ITINERARY_DAYS = 1
_ITINERARY_ROWS = 30
_LEARNED_PER_ANSWER = 4


def read_all(
    records: Sequence[Specimen], gazetteer: Gazetteer, progress: Progress = SILENT, usage: Usage | None = None
) -> Readings:
    """Reference and target descriptions are read together, so that a name is cut out the same way in both.

    To read them in parts, give the `usage` of them all.
    """
    return readings_of(records, GrammarRecogniser(gazetteer.by_key, usage), progress)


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
        self._is_learned = False

    def map_areas(self, progress: Progress) -> None:
        """Gives the `points` and `areas`, which is all that some methods need."""
        if not hasattr(self, "areas"):
            self.points = cartesian(*positions_of(progress.part(0, 0.2).track(self.reference)))
            labelled: Iterable[Specimen | Entry] = chain(self.reference, self.gazetteer.entries)
            labels = ((one.country, one.state, one.county) for one in labelled)
            self.areas = Areas(labels, np.vstack([self.points, self.gazetteer.points]), progress.part(0.2, 1))

    def learn(self, progress: Progress = SILENT) -> None:
        """Gives all the rest. A second call costs nothing."""
        if self._is_learned:
            return
        part, reference = progress.part, self.reference
        self.map_areas(part(0, 0.03))
        self.row_of = {record: row for row, record in enumerate(progress.watch(reference))}
        mentions = [
            Mention(one, reading)
            for one in part(0.03, 0.05).track(reference)
            for reading in self.readings[one.description]
        ]
        self.anchors = Anchors(mentions, self.gazetteer, part(0.05, 0.8))
        self.similar = SimilarTexts(map(self.terms_of, part(0.8, 0.95).track(reference)), progress)
        self.sites = Sites(part(0.95, 0.98).track(mentions), self.row_of, self.points, progress)
        self.survey_neighbours = SurveyNeighbours(part(0.98, 0.99).track(reference))
        self._trips = defaultdict(list)
        for row, record in enumerate(part(0.99, 1).track(reference)):
            if (day := _day(record)) is not None:
                self._trips[record.collector.casefold(), day].append(row)
        self._is_learned = True

    def learn_first(self, questions: int, progress: Progress) -> Progress:
        """Learns if need be, and gives what is left of `progress` for answering that many questions."""
        share = (
            0 if self._is_learned else len(self.reference) / (len(self.reference) + _LEARNED_PER_ANSWER * questions + 1)
        )
        self.learn(progress.part(0, share))
        return progress.part(share, 1)

    def areas_of(self, record: Specimen) -> tuple[int, int, int]:
        return self.areas.find(record.country, record.state, record.county)

    def serves(self, entry: Entry | None, record: Specimen) -> bool:
        """False for a place accepted in another collection, unless it fits this record's country and state."""
        place = entry.from_elsewhere if isinstance(entry, ReviewedEntry) else None
        if entry is None or place is None:
            return True
        if not record.country and not record.state:
            return place.is_near_collection
        country, state, _ = self.areas_of(record)
        point = cartesian(entry.latitude, entry.longitude)
        levels = (
            (self.areas.countries, record.country, country, place.countries),
            (self.areas.states, record.state, state, place.states),
        )
        return all(
            not stated or level.is_among(stated, names) or level.distance_km(np.array(area), point) < _IN_AREA_KM
            for level, stated, area, names in levels
        )

    def terms_of(self, record: Specimen) -> list[int]:
        return terms(record.description, self.readings[record.description], self.areas_of(record)[2])

    def itinerary(self, record: Specimen) -> list[int]:
        """The reference rows that the same collector gathered within a day of this one, the same day's first."""
        if (day := _day(record)) is None:
            return []
        days = sorted(range(day - _ITINERARY_DAYS, day + _ITINERARY_DAYS + 1), key=lambda other: abs(other - day))
        rows = (row for other in days for row in self._trips.get((record.collector.casefold(), other), ()))
        return list(islice((row for row in rows if self.reference[row] is not record), _ITINERARY_ROWS))


def _day(record: Specimen) -> int | None:
    try:
        return date.fromisoformat(record.date[:10]).toordinal() if record.collector else None
    except ValueError:
        return None


class Sites:
    """Where specimens have been collected at each name: the only map there is of a road or a canyon."""

    def __init__(
        self, mentions: Iterable[Mention], row_of: Mapping[Specimen, int], points: Array, progress: Progress
    ) -> None:
        self.numbers: dict[str, int] = {}
        cited = (
            (self.numbers.setdefault(mention.reading.key, len(self.numbers)), row_of[mention.specimen])
            for mention in mentions
            if (mention.reading.distance_km or 0) < AT_THE_SITE_KM
        )
        groups, rows = np.fromiter(cited, dtype=(np.int32, 2)).reshape(-1, 2).T
        self._rows = np.append(rows, -2)
        self._points = progress.wait_for(lambda: GroupedPoints(groups, points[rows]))
        self.counts = np.append(np.bincount(groups), 0)

    def nearest_km(self, groups: Array, points: Array, own_rows: Array) -> Array:
        """To the nearest and the third nearest site of each name, leaving out the record's own."""
        distances, indices = self._points.nearest(groups, points, [1, 2, 3, 4])
        is_own = self._rows[indices] == own_rows[..., None]
        return np.sort(np.where(is_own, np.inf, distances), axis=-1)[..., [0, 2]]
