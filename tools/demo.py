"""Runs the main job on the sample, and leaves a GeoPackage, a project and a picture. Argument: FOLDER"""

import sys
from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor

from relatum import classFactory
from relatum.core.resources import RESOURCES
from relatum.qgis_io.styles import apply_style

TABLES = ("regions", "lines", "evidence", "places")
BANKS_PENINSULA = QgsRectangle(172.80, -43.89, 173.14, -43.65)


def find_places(folder: Path) -> Path:
    package = folder / "relatum-demo.gpkg"
    package.unlink(missing_ok=True)
    parameters = {
        "INPUT": str(RESOURCES / "sample" / "specimens.csv"),
        "GAZETTEERS": [str(RESOURCES / "sample" / "gazetteer.csv")],
        "SURFACES": str(folder / "surfaces"),
        "MIN_RECORDS": 2,
        **{table.upper(): f"ogr:dbname='{package}' table=\"{table}\" (geom)" for table in TABLES},
    }
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("relatum:findplaces")
    algorithm.run(parameters, QgsProcessingContext(), QgsProcessingFeedback(), {}, False)
    return package


def draw(folder: Path, package: Path) -> None:
    project = QgsProject.instance()
    project.setCrs(QgsCoordinateReferenceSystem("EPSG:2193"))
    layers = {"surfaces": QgsRasterLayer(str(folder / "surfaces" / "surfaces.vrt"), "Likelihood surfaces")}
    layers |= {table: QgsVectorLayer(f"{package}|layername={table}", table.capitalize()) for table in TABLES}
    for output, layer in layers.items():
        apply_style(layer, output)
        project.addMapLayer(layer)
    extent = QgsCoordinateTransform(layers["places"].crs(), project.crs(), project).transformBoundingBox(
        BANKS_PENINSULA
    )
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(extent, project.crs()))
    project.write(str(folder / "relatum-demo.qgz"))

    settings = QgsMapSettings()
    settings.setDestinationCrs(project.crs())
    settings.setLayers(list(layers.values())[::-1])
    settings.setBackgroundColor(QColor("#f4f2ec"))
    settings.setOutputSize(QSize(1100, 1000))
    settings.setExtent(extent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(str(folder / "relatum-demo.png"))

    for place in layers["places"].getFeatures():
        print(
            f"{place['name']:<18}{place['decimalLatitude']:>10.4f}{place['decimalLongitude']:>10.4f}"
            f"  ±{place['coordinateUncertaintyInMeters']:>6} m  {place['records']} records"
        )
    project.clear()


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    application = QgsApplication([], False)
    application.initQgis()
    plugin = classFactory(None)
    plugin.initProcessing()
    draw(folder, find_places(folder))
    print(
        f"\nThe GeoPackage, project and picture are in {folder}.\nOpen it with: ./dev qgis "
        f"{folder / 'relatum-demo.qgz'}"
    )
    plugin.unload()
    application.exitQgis()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
