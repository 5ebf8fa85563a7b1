"""The maps that a job may be given: roads, waterways, areas and elevation."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterMultipleLayers, QgsProcessingParameterRasterLayer

from ...core.progress import Progress
from ...qgis_io.map_input import LAYER_PARAMETERS
from ...qgis_io.profile import maps_to_offer
from ...qgis_io.translation import tr
from .common import SourceType, described

if TYPE_CHECKING:
    from ...core.geography.maps.maps import Maps
    from ..running.job import Job


def map_parameters() -> Iterator[Any]:
    for name, label, kind, help_ in (
        ("ROADS", tr("Roads"), SourceType.VectorLine, tr("Lines with names or route numbers, in any CRS.")),
        ("WATERWAYS", tr("Waterways"), SourceType.VectorLine, tr("Named rivers and streams, best drawn downstream.")),
        (
            "AREAS",
            tr("Areas"),
            SourceType.VectorPolygon,
            tr("Named polygons: countries, states, counties, parks, lakes and islands."),
        ),
    ):
        yield with_saved_maps(described(QgsProcessingParameterMultipleLayers(name, label, kind, None, True), help_))
    dem = QgsProcessingParameterRasterLayer("DEM", tr("Elevation"), None, True)
    yield with_saved_maps(described(dem, tr("A raster of heights in metres, in any CRS.")))


def with_saved_maps(parameter: Any) -> Any:
    """Only the dialog is filled in: a script's result must not depend on what was once downloaded."""
    if saved := maps_to_offer(parameter.name()):
        parameter.setGuiDefaultValueOverride(saved if parameter.type() == "multilayer" else saved[0])
    return parameter


def read_maps(job: "Job", progress: Progress) -> "Maps | None":
    """None if the run was given none."""
    given: dict[str, Any] = {name: job.inputs.get(name, []) for name in (*LAYER_PARAMETERS, "DEM")}
    if not any(given.values()):
        return None
    from ...core.geography.maps import loading

    terrain = next((raster.terrain() for raster in given["DEM"]), None)
    return loading.read_maps({name.lower(): given[name] for name in LAYER_PARAMETERS}, terrain, progress)
