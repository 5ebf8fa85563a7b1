"""An invented part of Kansas, as the maps' sources would serve it from one mirror."""

import json
from itertools import count
from urllib.parse import parse_qs, urlsplit

import numpy as np
import shapely
from shapely.geometry import mapping

from map_files import square, write_raster

INDEX = "/download.geofabrik.de/index-v1.json"
EXTRACT = "/download.geofabrik.de/kansas-260101.osm.pbf"
COUNTIES = "/files.example/USA-ADM2.geojson"
SURVEY = "/gis.blm.gov/arcgis/rest/services/Cadastral/BLM_Natl_PLSS_CadNSDI/MapServer/1/query"
_TILE = "Copernicus_DSM_COG_30_N38_00_W099_00_DEM"
TILE = f"/copernicus-dem-90m.s3.amazonaws.com/{_TILE}/{_TILE}.tif"
_KANSAS = shapely.box(-102.2, 36.9, -94.5, 40.1)


def extract():
    """In XML, which GDAL tells from PBF by its content."""
    nodes, ways, ids = {}, [], count(1)

    def tagged(tags):
        return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())

    def way(points, **tags):
        references = "".join(f'<nd ref="{nodes.setdefault(point, (next(ids), {}))[0]}"/>' for point in points)
        ways.append(f'<way id="{len(ways) + 1}">{references}{tagged(tags)}</way>')

    nodes[-98.5, 38.5] = next(ids), {"name": "Kelby", "place": "town"}
    nodes[-98.51, 38.5] = next(ids), {"name": "Kelby Bakery", "shop": "bakery"}
    nodes[-90.0, 38.5] = next(ids), {"name": "Dunmow", "place": "town"}
    way([(-98.5, 38.4), (-98.5, 38.45)], highway="primary", ref="K 4")
    way([(-98.5, 38.45), (-98.5, 38.6)], highway="primary", ref="K 4")
    way([(-98.5, 38.45), (-98.4, 38.45)], highway="residential", name="Mill Road", old_name="Old Mill Road")
    way([(-98.5, 38.45), (-98.501, 38.45)], highway="residential", name="Short Street")
    way([(-98.5, 38.6), (-98.6, 38.6)], highway="track")
    way([(-98.7, 38.55), (-98.3, 38.55)], waterway="stream", name="Slate Creek")
    way(list(square(38.3, -98.3, 0.01).exterior.coords), natural="water", name="Lake Orin")
    way(
        list(square(38.5, -98.5, 0.45).exterior.coords), boundary="administrative", admin_level="6", name="Alder County"
    )
    listed = (f'<node id="{id_}" lon="{x}" lat="{y}">{tagged(tags)}</node>' for (x, y), (id_, tags) in nodes.items())
    return f'<?xml version="1.0"?><osm version="0.6">{"".join(listed)}{"".join(ways)}</osm>'.encode()


def _collection(features, **more):
    listed = [
        {"type": "Feature", "geometry": shape and mapping(shape), "properties": facts} for shape, facts in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": listed, **more}).encode()


def _offer(name, outline):
    return outline, {"id": name, "urls": {"pbf": f"https://download.geofabrik.de/{name}-latest.osm.pbf"}}


def _level(level):
    address = f"https://files.example/USA-{level}.geojson"
    return json.dumps({"gjDownloadURL": address, "boundaryLicense": "Public Domain"}).encode()


def _townships(query):
    """One on each page."""
    townships = [("KS060120S0250E0", square(39, -94.8, 0.05)), ("KS060210S0110W0", square(38.2, -98.5, 0.05))]
    start = int(query["resultOffset"][0])
    page = [(shape, {"PLSSID": id_}) for id_, shape in townships[start : start + 1] if id_[:2] in query["where"][0]]
    return _collection(page, properties={"exceededTransferLimit": start == 0})


def map_files(folder):
    """The body at each path. `answer_from` serves them."""
    write_raster(tile := folder / "tile.tif", np.full((120, 120), 500), -99, 39, 1 / 120)
    offers = [("planet", None), ("us", shapely.box(-130, 20, -60, 55)), ("us/kansas", _KANSAS)]
    counties = [(square(38.5, -98.5, 0.5), {"shapeName": "Alder"}), (square(44, -120), {"shapeName": "Birch"})]
    return {
        INDEX: _collection(_offer(*offer) for offer in offers),
        "/download.geofabrik.de/us/kansas-latest.osm.pbf": EXTRACT,
        EXTRACT: extract(),
        "/www.geoboundaries.org/api/current/gbOpen/USA/ADM1/": _level("ADM1"),
        "/www.geoboundaries.org/api/current/gbOpen/USA/ADM2/": _level("ADM2"),
        "/files.example/USA-ADM1.geojson": _collection([(_KANSAS, {"shapeName": "Kansas"})]),
        COUNTIES: _collection(counties),
        TILE: tile.read_bytes(),
    }


def answer_from(files):
    def answer(path):
        parts = urlsplit(path)
        return files.get(parts.path) or (_townships(parse_qs(parts.query)) if parts.path == SURVEY else 404)

    return answer
