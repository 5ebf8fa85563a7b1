from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterMultipleLayers

from ..core.tables.table import Table
from ..qgis_io.file_input import FileInput
from ..qgis_io.translation import tr
from .parameters import common
from .parameters.common import SourceType, described
from .parameters.saved_gazetteers import gazetteer_draft, gazetteer_output, save_gazetteer
from .running.base import RelatumAlgorithm
from .running.job import Job


class ImportGazetteer(RelatumAlgorithm):
    identifier, title, section = "importgazetteer", tr("Import a gazetteer"), "data"

    def declare(self) -> Iterator[Any]:
        yield common.input_file(
            tr("Gazetteer file"),
            tr("From GeoNames, NZGB or GNIS; an OpenStreetMap extract; or any table or layer of named places."),
            "*.zip *.txt *.csv *.tsv *.xlsx *.osm *.pbf *.gpkg *.shp *.geojson",
        )
        extras = QgsProcessingParameterMultipleLayers("EXTRA_FILES", tr("Extra files"), SourceType.File, None, True)
        yield described(extras, tr("GeoNames' alternate names and admin codes, or GNIS's archive and all names."))
        yield common.gazetteer_name_column()
        yield common.coordinate_crs()
        yield gazetteer_output()
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.geography.entries import GAZETTEER_ROLES
        from ..core.geography.importing import import_tables
        from ..core.geography.sources.gnis_files import streamed

        file, _, layer = job.value("FILE").partition("|")
        path = gazetteer_draft(job, f"{Path(file).name} {layer.removeprefix('layername=')}".strip(), Path(file), layer)
        name_column = job.value("GAZETTEER_NAME_FIELD")

        def opened(source: Any, chosen: Iterable[str] = ()) -> Table:
            is_file = isinstance(source, FileInput)
            gnis = job.progress.wait_for(lambda: streamed(source.path)) if is_file else None
            return gnis or job.table(source, GAZETTEER_ROLES, chosen)

        main = opened(job.inputs["FILE"][0], filter(None, [name_column]))
        extras = [opened(one) for one in job.inputs["EXTRA_FILES"]]
        imported = import_tables(main, extras, name_column, job.progress.part(0, 0.9))
        save_gazetteer(job, path, imported, job.progress.part(0.9, 1))
