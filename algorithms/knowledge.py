"""What the algorithms that place descriptions draw on."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsProcessingParameterFeatureSource,
)

from . import parameters
from .inputs import WGS84
from .job import Job
from .parameters import SourceType, described, tr

if TYPE_CHECKING:
    from ..core.georeference.land_survey import SurveyLayer
    from ..core.georeference.written_coordinates import Transform


def optional_table(name: str, label: str, help_: str, advanced: bool = False) -> Any:
    return described(QgsProcessingParameterFeatureSource(name, label, [SourceType.Vector], None, True), help_, advanced)


def knowledge_parameters() -> Iterator[Any]:
    yield from parameters.gazetteers(optional=True)
    help_ = tr("Polygons of the Public Land Survey System, with township, range and, if it has them, section columns.")
    yield optional_table("PLSS", tr("Land survey layer"), help_, advanced=True)
    yield from column_parameters()


def column_parameters() -> Iterator[Any]:
    yield from (parameter for parameter in parameters.reading() if parameter.name() != "SPACY_MODEL")


def survey_layer(job: Job) -> "SurveyLayer | None":
    from ..core.georeference.land_survey import PLSS_ROLES, SurveyLayer

    return next((SurveyLayer(source.table(PLSS_ROLES)) for source in job.inputs["PLSS"]), None)


def grid_transform(job: Job) -> "Transform":
    @cache
    def from_crs(code: int) -> Any:
        source, target = QgsCoordinateReferenceSystem(f"EPSG:{code}"), QgsCoordinateReferenceSystem(WGS84)
        return QgsCoordinateTransform(source, target, job.context.transformContext())

    def transform(code: int, easting: float, northing: float) -> tuple[float, float] | None:
        try:
            point = from_crs(code).transform(easting, northing)
        except QgsCsException:
            return None
        return (point.y(), point.x()) if abs(point.y()) <= 90 and abs(point.x()) <= 180 else None

    return transform
