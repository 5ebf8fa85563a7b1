"""What California's maps add to the time of georeferencing, through qgis_process, and of reviewing."""

from pathlib import Path

from corpora import print_table
from corpus_maps import FOLDER
from timing import measured, output_of
from waiting import print_dock, timed_in_dock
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


def reviewing(folder: Path) -> None:
    """The queue of records, with the roads and waterways drawn and the dock learning from each decision."""
    maps = [(name, FOLDER / file) for name, file in _MAPS]
    # The dock draws maps that have a spatial index, as downloaded ones do, and these copies.
    for at, (name, source) in enumerate(maps[:2]):
        maps[at] = name, folder / f"{name}.gpkg"
        output_of("ogr2ogr", maps[at][1], source)
    parameters = Workload.shared("california", folder).parameters("georeferencelocalities")
    parameters |= {"OUTPUT": folder / "records.csv", "RESULT": (result := folder / "records.gpkg")}
    arguments = [f"{name}={value}" for name, value in (*parameters.items(), *maps)]
    output_of("qgis_process", "run", "relatum:georeferencelocalities", "--", *arguments)
    print_dock({"california, with its maps": timed_in_dock(result)})
