"""Invented maps, written as files."""

import numpy as np
import shapely
from osgeo import gdal, ogr, osr


def crs_of(code):
    with osr.ExceptionMgr():
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(code)
        crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def write_layer(path, features, crs=4326, name=None):
    """Adds a layer to a file. A feature is its geometry in WGS 84, as WKT or from shapely, and a dict of its cells."""
    with gdal.ExceptionMgr(), ogr.ExceptionMgr():
        driver = ogr.GetDriverByName({".shp": "ESRI Shapefile", ".geojson": "GeoJSON"}.get(path.suffix, "GPKG"))
        dataset = driver.Open(str(path), 1) if path.exists() else driver.CreateDataSource(str(path))
        geometries = [shape and ogr.CreateGeometryFromWkt(str(shape)) for shape, _ in features]
        kinds = {geometry.GetGeometryType() for geometry in geometries if geometry}
        layer = dataset.CreateLayer(name or path.stem, crs_of(crs), kinds.pop() if len(kinds) == 1 else ogr.wkbUnknown)
        for column in dict.fromkeys(column for _, cells in features for column in cells):
            layer.CreateField(ogr.FieldDefn(column))
        for geometry, (_, cells) in zip(geometries, features, strict=True):
            feature = ogr.Feature(layer.GetLayerDefn())
            if geometry and crs != 4326:
                geometry.AssignSpatialReference(crs_of(4326))
                geometry.TransformTo(crs_of(crs))
            feature.SetGeometry(geometry)
            for column, cell in cells.items():
                feature.SetField(column, cell)
            layer.CreateFeature(feature)
        dataset.Close()
    return str(path)


def write_raster(path, heights, west, north, cell, crs=4326, no_data=None):
    with gdal.ExceptionMgr():
        raster = gdal.GetDriverByName("GTiff").Create(str(path), *heights.shape[::-1], 1, gdal.GDT_Float32)
        raster.SetGeoTransform((west, cell, 0, north, 0, -cell))
        raster.SetSpatialRef(crs_of(crs))
        band = raster.GetRasterBand(1)
        band.WriteRaster(0, 0, *heights.shape[::-1], heights.astype(np.float32).tobytes())
        if no_data is not None:
            band.SetNoDataValue(no_data)
        raster.Close()
    return str(path)


def square(latitude, longitude, half=0.1):
    return shapely.box(longitude - half, latitude - half, longitude + half, latitude + half)
