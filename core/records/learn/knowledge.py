"""All that a georeferencer may draw on."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...evidence.area_map import AreaMap, key_of
from ...geodesy import Array, cartesian
from ...geography.entries import Entry
from ...geography.index import Gazetteer
from ...geography.land_survey import SurveyLayer, SurveyNeighbours
from ...geography.maps.network_lines import NamedLines
from ...groups import first_rows, numbered
from ...language.mentions import Mentions
from ...language.stated_areas import with_higher_geography
from ...memory import return_freed_memory
from ...places.locate.relation_model import RelationModel, shipped_model
from ...progress import SILENT, Progress
from ...tables.record_set import Records, Specimen, Texts
from ...tables.table import Transform
from .anchors import Anchors
from .county_outlines import CountyOutlines
from .descriptions import Descriptions
from .extents import Extents
from .meanings import NameIndex
from .reviewed import ReviewedEntry
from .similar import SimilarTexts, Terms, terms_of
from .sites import Sites
from .trips import Trips

if TYPE_CHECKING:
    from ...geography.maps.maps import Maps

_IN_AREA_KM = 10.0
_ROWS_AT_ONCE = 5000
# Answering one question takes about as long as learning from this many records.
_LEARNED_PER_ANSWER = 2


class Knowledge:
    """A *row* in this package is the key of a reference record."""

    def __init__(
        self,
        reference: Records,
        gazetteer: Gazetteer,
        descriptions: Descriptions,
        transform: Transform | None = None,
        survey_layer: SurveyLayer | None = None,
        model: RelationModel | None = None,
        maps: "Maps | None" = None,
    ) -> None:
        """`descriptions` covers the reference and all that will be asked about. Without a `model`, the shipped one."""
        self.reference, self.gazetteer, self.descriptions = with_higher_geography(reference), gazetteer, descriptions
        self.transform, self.survey_layer, self.model = transform, survey_layer, model or shipped_model()
        self.maps = maps
        self.points = cartesian(reference.latitude, reference.longitude)
        self.radius_factor: float | None = None
        """What the fitted radii are multiplied by, once they have been tried on the reference."""
        self._is_mapped = self._is_learned = False

    def map_areas(self, progress: Progress) -> None:
        """Gives the `areas`, which is all that some methods need. A second call costs nothing."""
        if self._is_mapped:
            return

        def labels(level: str) -> Texts:
            listed = Texts.of(getattr(entry, level) for entry in progress.watch(self.gazetteer.entries))
            return Texts.joined([getattr(self.reference, level), listed])

        points = np.vstack([self.points, self.gazetteer.points])
        self.areas = AreaMap(labels("country"), labels("state"), labels("county"), points, progress)
        self._is_mapped = True

    def learn(self, progress: Progress = SILENT, maps_as_in: "Knowledge | None" = None) -> None:
        """Gives all the rest. A second call costs nothing. `maps_as_in` has the same descriptions and maps."""
        if self._is_learned:
            return
        part, reference, descriptions = progress.part, self.reference, self.descriptions
        return_freed_memory()
        self.description_of_row = progress.wait_for(lambda: descriptions.numbers(reference.description))
        by_row, reading_keys = descriptions.by_description.take(self.description_of_row)
        mentions = Mentions(reference, by_row.owner, descriptions.readings, reading_keys.astype(np.int32))
        del by_row, reading_keys
        # The steps that need the most room while they work come first, while the least is held.
        self.anchors = Anchors(mentions, self.gazetteer, self.model, part(0, 0.8))
        return_freed_memory()
        self.map_areas(progress)
        return_freed_memory()
        self.similar = SimilarTexts(self._terms(part(0.8, 1)), progress)
        return_freed_memory()
        self.sites = progress.wait_for(lambda: Sites(mentions, self.points))
        self.names = progress.wait_for(lambda: NameIndex(descriptions, self.anchors, self.gazetteer))
        self.extents = progress.wait_for(lambda: Extents(self.gazetteer, self.anchors.learned))
        self.lines: NamedLines | None = maps_as_in.lines if maps_as_in else None
        self.county_outlines: CountyOutlines | None = maps_as_in.county_outlines if maps_as_in else None
        if self.maps and not maps_as_in:
            self.lines = NamedLines.of(self.maps, descriptions.keys, progress, self.anchors.points)
            self.county_outlines = progress.wait_for(partial(CountyOutlines.of, self.maps.areas))
        self.survey_neighbours = SurveyNeighbours(reference, progress)
        self.trips = progress.wait_for(lambda: Trips(reference))
        return_freed_memory()
        self._is_learned = True

    def learn_first(self, questions: int, progress: Progress) -> Progress:
        """Learns if need be, and gives what is left of `progress` for answering that many questions."""
        to_learn = 0 if self._is_learned else len(self.reference)
        share = to_learn / (to_learn + _LEARNED_PER_ANSWER * questions + 1)
        self.learn(progress.part(0, share))
        return progress.part(share, 1)

    def areas_of(self, records: Records, progress: Progress) -> Array:
        """A row for each record, with the numbers of its country, state and county."""
        labels = progress.wait_for(lambda: labels_of(records))
        found = [
            self.areas.find(records.country[key], records.state[key], records.county[key])
            for key in progress.watch(first_rows(labels).tolist(), every=64)
        ]
        return np.array(found, np.int32).reshape(-1, 3)[labels]

    def serves(self, entry: Entry | None, record: Specimen) -> bool:
        """False for a place accepted in another collection, unless it fits this record's country and state."""
        place = entry.from_elsewhere if isinstance(entry, ReviewedEntry) else None
        if entry is None or place is None:
            return True
        if not record.country and not record.state:
            return place.is_near_collection
        country, state, _ = self.areas.find(record.country, record.state, record.county)
        point = cartesian([entry.latitude], [entry.longitude])
        levels = (
            (self.areas.countries, record.country, country, place.countries),
            (self.areas.states, record.state, state, place.states),
        )
        return all(
            not stated or level.is_among(stated, names) or level.distance_km(np.array([area]), point)[0] < _IN_AREA_KM
            for level, stated, area, names in levels
        )

    def binds(self, entry: Entry | None, record: Specimen) -> bool:
        """Whether a reviewer has said that its name means this entry in the record's county, and nothing else."""
        if not isinstance(entry, ReviewedEntry) or not entry.is_told:
            return False
        pairs = [[key_of(level, getattr(one, level)) for one in (entry, record)] for level in ("country", "state")]
        if any(one and other and one != other for one, other in pairs):
            return False
        if entry.county or not record.county:
            return key_of("county", entry.county) == key_of("county", record.county)
        county = np.array(self.areas.find(record.country, record.state, record.county)[2:])
        return bool(
            self.areas.counties.distance_km(county, cartesian([entry.latitude], [entry.longitude])) < _IN_AREA_KM
        )

    def _terms(self, progress: Progress) -> Iterator[Terms]:
        counties = self.areas_of(self.reference, progress)[:, 2]
        for start in progress.track(range(0, len(counties), _ROWS_AT_ONCE), every=1):
            rows = slice(start, start + _ROWS_AT_ONCE)
            yield terms_of(self.descriptions, self.description_of_row[rows], counties[rows])


def labels_of(records: Records) -> Array:
    """One number for the records that write the same areas."""
    smaller = [column for column in (records.municipality, records.island) if column.has_text]
    return numbered(*(column.codes for column in (records.country, records.state, records.county, *smaller)))
