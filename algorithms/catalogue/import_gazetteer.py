from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterMultipleLayers

from .. import parameters
from ..base import RelatumAlgorithm
from ..job import Job
from ..parameters import SourceType, described, tr
from ..saved_gazetteers import gazetteer_draft, gazetteer_output, save_gazetteer


class ImportGazetteer(RelatumAlgorithm):
    identifier, title, section = "importgazetteer", tr("Import a gazetteer"), "data"

    def declare(self) -> Iterator[Any]:
        yield parameters.input_file(
            tr("Gazetteer file"),
            tr("From GeoNames, NZGB or GNIS; an OpenStreetMap extract; or any table or layer of named places."),
            "*.zip *.txt *.csv *.tsv *.xlsx *.osm *.pbf *.gpkg *.shp *.geojson",
        )
        extras = QgsProcessingParameterMultipleLayers("EXTRA_FILES", tr("Extra files"), SourceType.File, None, True)
        yield described(extras, tr("GeoNames' alternate names and admin codes, or GNIS's archive and all names."))
        yield parameters.gazetteer_name_column()
        yield parameters.coordinate_crs()
        yield gazetteer_output()
        yield parameters.skipped_output()

    def perform(self, job: Job) -> None:
        from ...core.gazetteer.entries import GAZETTEER_ROLES
        from ...core.gazetteer.importing import import_tables

        origin = Path(job.value("FILE"))
        path = gazetteer_draft(job, origin.name, origin)
        name_column = job.value("GAZETTEER_NAME_FIELD")
        main = job.table(job.inputs["FILE"][0], GAZETTEER_ROLES, filter(None, [name_column]))
        extras = [job.table(one, GAZETTEER_ROLES) for one in job.inputs["EXTRA_FILES"]]
        imported = import_tables(main, extras, name_column, job.progress.part(0, 0.6))
        save_gazetteer(job, path, imported, job.progress.part(0.6, 1))
