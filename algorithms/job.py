"""One run of an algorithm: its parameter values, its inputs and its outputs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsCoordinateReferenceSystem, QgsFeatureSink, QgsProcessingException

from ..core.bulk import Leftovers
from ..core.progress import Progress
from ..core.records.columns import Roles
from ..core.records.datums import WGS84
from ..core.records.table import DELIMITED_SUFFIXES, SkippedRow, Table
from .features import feature_batches, fields_of, geometry_type_of
from .inputs import Input
from .parameters import COLUMN_PARAMETERS
from .styles import style_on_load

if TYPE_CHECKING:
    from ..core.gazetteer.entries import Entry
    from ..core.gazetteer.index import Gazetteer
    from ..core.outputs import Output
    from ..core.pipeline.read_mentions import MentionTable
    from ..core.pipeline.whole_tables import WholeTable
    from ..core.records.sensitive import SensitiveTaxa
    from ..core.records.specimens import ReadOptions, Specimen
    from ..core.review.collection import Collection

_SLOW_TO_CLOSE = 50_000


class Job:
    def __init__(
        self, algorithm: Any, parameters: dict[str, Any], context: Any, feedback: Any, inputs: dict[str, list[Input]]
    ) -> None:
        self.algorithm, self.parameters, self.context, self.inputs = algorithm, parameters, context, inputs
        self.progress = Progress(
            lambda share: feedback.setProgress(100 * share),
            feedback.isCanceled,
            feedback.pushInfo,
            feedback.pushWarning,
        )
        self.leftovers = Leftovers()
        self.results: dict[str, Any] = {}
        self.skipped: list[SkippedRow] = []
        self.last_gazetteer: Gazetteer | None = None
        self._records: tuple[list[Specimen], list[Specimen]] = [], []

    def value(self, name: str) -> Any:
        """As the Python type that suits the parameter; None if this algorithm does not have it."""
        algorithm, definition = self.algorithm, self.algorithm.parameterDefinition(name)
        if definition is None:
            return None
        if definition.type() == "number":
            is_whole = definition.dataType() == definition.Type.Integer
            read = algorithm.parameterAsInt if is_whole else algorithm.parameterAsDouble
        elif definition.type() == "enum":
            read = algorithm.parameterAsEnumStrings if definition.allowMultiple() else algorithm.parameterAsEnumString
        else:
            read = algorithm.parameterAsBoolean if definition.type() == "boolean" else algorithm.parameterAsString
        return read(self.parameters, name, self.context)

    def destination(self, name: str) -> Path | None:
        """The file or folder to write, which also becomes that output's value."""
        if not self.parameters.get(name) and self.is_optional(name):
            return None
        path = Path(self.algorithm.parameterAsFileOutput(self.parameters, name, self.context))
        path.parent.mkdir(parents=True, exist_ok=True)
        self.results[name] = str(path)
        return path

    def is_optional(self, name: str) -> bool:
        definition = self.algorithm.parameterDefinition(name)
        return bool(definition.flags() & definition.Flag.FlagOptional)

    def table(self, source: Input, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        """A large file takes seconds to decode."""
        return self.progress.wait_for(lambda: source.table(roles, chosen))

    def specimens(self, progress: Progress, name: str = "INPUT") -> "list[Specimen]":
        from ..core.records.specimens import SPECIMEN_ROLES, read_specimens

        options = self.read_options()
        if name != "INPUT":  # The chosen columns are the input's.
            options = replace(options, columns={})
        specimens, skipped = read_specimens(
            self.table(self.inputs[name][0], SPECIMEN_ROLES, options.columns.values()), options, progress
        )
        self.report_skipped(skipped)
        self.leftovers.keep(specimens)
        if name == "INPUT":
            self._records = specimens, []
        return specimens

    def whole_table(self, progress: Progress, needs_position: bool = False) -> "WholeTable":
        from ..core.pipeline.whole_tables import read_whole
        from ..core.records.specimens import SPECIMEN_ROLES

        options = self.read_options()
        table = self.table(self.inputs["INPUT"][0], SPECIMEN_ROLES, options.columns.values())
        self.leftovers.keep(whole := read_whole(table, options, progress, needs_position))
        self._records = whole.placed_and_others()
        return whole

    def mentions(self, progress: Progress) -> "MentionTable":
        from ..core.pipeline.read_mentions import MENTION_ROLES, read_mentions

        table = read_mentions(self.table(self.inputs["MENTIONS"][0], MENTION_ROLES), self.read_options(), progress)
        self.report_skipped(table.skipped)
        self.leftovers.keep(table)
        self._records = list(table.mentions.records), []
        return table

    def gazetteer(self, progress: Progress, more: "Sequence[Entry]" = ()) -> "Gazetteer":
        from ..core.gazetteer.entries import GAZETTEER_ROLES
        from ..core.pipeline.find_places import read_gazetteers

        name_column = self.value("GAZETTEER_NAME_FIELD")
        tables = [
            self.table(source, GAZETTEER_ROLES, filter(None, [name_column])) for source in self.inputs["GAZETTEERS"]
        ]
        gazetteer, skipped = read_gazetteers(tables, name_column, self.read_options(), progress, more)
        self.report_skipped(skipped)
        self.leftovers.keep(gazetteer)
        self.last_gazetteer = gazetteer
        return gazetteer

    def report_skipped(self, skipped: list[SkippedRow]) -> None:
        from ..core.records.specimens import summarise

        for table in dict.fromkeys(row.table for row in skipped):
            self.progress.warn(f"{table}: {summarise([row for row in skipped if row.table == table])}")
        self.skipped += skipped

    def write_skipped(self) -> None:
        from ..core.pipeline.mention_tables import SKIPPED

        self.write("SKIPPED", SKIPPED, self.skipped, self.progress.part(1, 1))

    def write(self, name: str, output: "Output", results: Any, progress: Progress) -> None:
        self.leftovers.keep(results)
        crs = QgsCoordinateReferenceSystem(WGS84)
        sink, destination = self.algorithm.parameterAsSink(
            self.parameters, name, self.context, fields_of(output), geometry_type_of(output), crs
        )
        if sink is None:
            if self.is_optional(name):
                return
            raise QgsProcessingException(self.algorithm.invalidSinkError(self.parameters, name))
        path, written = Path(destination.partition("|")[0]), 0
        try:
            for features in feature_batches(output, results, progress, path.suffix.lower() in DELIMITED_SUFFIXES):
                if not sink.addFeatures(features, QgsFeatureSink.Flag.FastInsert):
                    raise QgsProcessingException(self.algorithm.writeFeatureError(sink, self.parameters, name))
                written += len(features)
            sink.flushBuffer()
        finally:
            if written > _SLOW_TO_CLOSE and path.suffix.lower() == ".gpkg":
                # Dropping the sink closes the file and builds its index, which Cancel need not wait for.
                last_reference, sink = [sink], None
                progress.wait_for(last_reference.clear)
        self.results[name] = destination
        style_on_load(self.context, destination, output.name)

    def read_options(self) -> "ReadOptions":
        from ..core.records.specimens import ReadOptions

        columns = {role: column for role, (name, _) in COLUMN_PARAMETERS.items() if (column := self.value(name))}
        return ReadOptions(columns, bool(self.value("USE_WITHHELD")), self.sensitive)

    @cached_property
    def collection(self) -> "Collection":
        from ..core.review.collection import collection_of

        return collection_of(self.value("COLLECTION"), *self._records)

    @cached_property
    def sensitive(self) -> "SensitiveTaxa | None":
        from ..core.records.sensitive import DEFAULT_DEGREES, LIST_ROLES, read_sensitive

        for source in self.inputs.get("SENSITIVE", ()):
            return read_sensitive(source.table(LIST_ROLES), self.value("PRECISION") or DEFAULT_DEGREES)
        return None
