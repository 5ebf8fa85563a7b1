"""What a job draws on beside its records, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..geography.entries import Entry
from ..geography.index import Gazetteer
from ..geography.land_survey import SurveyLayer
from ..places.locate.relation_model import RelationModel
from ..progress import Progress
from ..review.collection import Collection
from ..review.log import DecisionLog
from ..review.reviewed import AreasAt, Reviewed, marks_now, no_areas
from ..specimens.options import ReadOptions
from ..tables.outputs import Output
from ..tables.record_set import Records
from ..tables.table import Transform
from .regions.workers import Workers

if TYPE_CHECKING:
    from ..geography.maps.maps import Maps


@dataclass(frozen=True)
class Sources:
    entries: Sequence[Entry] = ()
    """Of all the gazetteers."""
    options: ReadOptions = field(default_factory=ReadOptions)
    decisions: DecisionLog = field(default_factory=lambda: DecisionLog(None))
    collection_name: str = ""
    withheld: Sequence[Records] = ()
    """The withheld records that were passed over in reading."""
    model: RelationModel | None = None
    """A fitted model, in the place of the shipped one."""
    survey_layer: SurveyLayer | None = None
    transform: Transform | None = None
    areas_at: AreasAt = no_areas
    workers: Workers = field(default_factory=Workers)
    maps: "Maps | None" = None
    world_map: Path | None = None
    """The file of countries and states that comes with QGIS."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The Processing parameters that give all this again, and the settings. A result file keeps them for the dock."""

    def on_the_map(self, *records: Records) -> "Sources":
        """For georeferencing or checking these records: their countries join the areas, and the areas the entries."""
        if self.maps is None and self.world_map is None:
            return self
        from ..geography.maps.places import with_maps
        from ..geography.maps.stated import with_stated_areas

        maps = with_stated_areas(self.maps, self.world_map, records)
        return replace(self, entries=with_maps(self.entries, maps), maps=maps)

    def listed_places(self, progress: Progress) -> Gazetteer:
        """For screening names: the gazetteers, with the maps' named areas, roads and waterways."""
        if self.maps is None:
            return Gazetteer(self.entries, progress)
        from ..geography.maps.places import with_maps

        return Gazetteer(progress.wait_for(partial(with_maps, self.entries, self.maps, with_lines=True)), progress)

    def reviewed(self, collection: Callable[[], Collection], *records: Records) -> Reviewed:
        """The decisions that bear on a collection, marked as the job's records now are.

        Telling which collection that is takes time, so it is done only if there are decisions.
        """
        if not len(self.decisions):
            return Reviewed(self.decisions, Collection("", (), ()), self.options)
        return Reviewed(
            self.decisions, collection(), self.options, marks_now(self.decisions, [*records, *self.withheld])
        )

    def gazetteer(self, reviewed: Reviewed, progress: Progress) -> Gazetteer:
        """The gazetteers, with the places that reviewers have accepted."""
        return Gazetteer([*self.entries, *reviewed.gazetteer_entries(self.areas_at)], progress)


class Written(NamedTuple):
    """A table, ready to be written."""

    output: Output
    results: Any


class Run(NamedTuple):
    tables: dict[str, Written]
    save_for_review: Callable[[Path, Progress], None]
    """Writes the result file that the dock opens."""
