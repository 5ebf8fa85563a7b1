"""What California's maps add to the time of georeferencing, through qgis_process."""

from pathlib import Path

from corpora import print_table
from corpus_maps import FOLDER
from timing import measured
from workloads import Workload

_MAPS = (
    ("ROADS", "california-roads.gpkg.zip"),
    ("WATERWAYS", "california-waterways.gpkg.zip"),
    ("AREAS", "california-areas.gpkg.zip"),
    ("AREAS", "counties.gpkg.zip"),
    ("AREAS", "land.gpkg.zip"),
    ("DEM", "dem-500m-western-us.tif"),
)


def compare(folder: Path) -> None:
    parameters = Workload.shared("california", folder).parameters("georeferencelocalities")
    command = ["qgis_process", "run", "relatum:georeferencelocalities", "--"]
    command += [f"{name}={value}" for name, value in parameters.items()]
    without = measured(*command)
    Path(str(parameters["OUTPUT"])).unlink()
    with_maps = measured(*command, *(f"{name}={FOLDER / file}" for name, file in _MAPS))
    line = ["california", without, with_maps, f"{with_maps.seconds / without.seconds:.1f}x"]
    print_table(["georeferencelocalities", "no maps", "all maps", "time grows by"], [line])
