"""What a job draws on beside its records, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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
