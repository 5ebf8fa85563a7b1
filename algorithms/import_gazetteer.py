from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterMultipleLayers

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

        file, _, layer = job.value("FILE").partition("|")
        path = gazetteer_draft(job, f"{Path(file).name} {layer.removeprefix('layername=')}".strip(), Path(file), layer)
        name_column = job.value("GAZETTEER_NAME_FIELD")
        main = job.table(job.inputs["FILE"][0], GAZETTEER_ROLES, filter(None, [name_column]))
        extras = [job.table(one, GAZETTEER_ROLES) for one in job.inputs["EXTRA_FILES"]]
        imported = import_tables(main, extras, name_column, job.progress.part(0, 0.6))
        save_gazetteer(job, path, imported, job.progress.part(0.6, 1))
