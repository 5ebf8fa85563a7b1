"""Finds the points that stand in for a whole country, state, county or map sheet."""

import numpy as np
import shapely

from ...geodesy import Array, distance_km
from ...geography.maps.areas import COUNTRY, Areas
from ...groups import Groups, gather, numbered
from ...per_group import greatest, spread
from ...progress import Progress
from ...tables.record_set import Records
from ..learn.knowledge import Knowledge

_LEAST_DESCRIPTIONS = 5
_MOST_COMPARED = 200
# Sources differ on where a centre is, by about this share of the area's width. Few specimens lie so near by chance.
_CENTRE_SHARE = 0.01
_CENTRE_KM = (0.3, 10.0)
# Almanacs and gazetteers give a country's centre by eye, in whole degrees.
_ROUGH_CENTRE_SHARE = 0.12
_KM_PER_DEGREE = 111.0


def centre_under(records: Records, areas: Areas, outlines: dict[str, Array]) -> Array:
    """The widest of each record's own areas on whose centre it lies, or -1. `outlines` starts with the widest."""
    found = np.full(len(records), -1)
    is_whole = (records.latitude % 1 == 0) & (records.longitude % 1 == 0)
    for level, numbers in reversed(outlines.items()):
        keys = np.flatnonzero(numbers >= 0)
        distinct, own = np.unique(numbers[keys], return_inverse=True)
        shapes = areas.shapes[distinct]
        mainlands = np.array([max(shapely.get_parts(shape), key=shapely.area) for shape in shapes], object)
        width_km = (_KM_PER_DEGREE * np.sqrt(shapely.area(mainlands)))[own]
        near_km = np.clip(_CENTRE_SHARE * width_km, *_CENTRE_KM)
        if level == COUNTRY:
            near_km = np.where(is_whole[keys], np.maximum(near_km, _ROUGH_CENTRE_SHARE * width_km), near_km)
        # A centre may be that of the whole, of the mainland, or of the box round that.
        for drawn in (shapes, mainlands, shapely.envelope(mainlands)):
            longitude, latitude = shapely.get_coordinates(shapely.centroid(drawn))[own].T
            is_on = distance_km(latitude, longitude, records.latitude[keys], records.longitude[keys]) <= near_km
            found[keys[is_on]] = numbers[keys[is_on]]
    return found


def is_on_centroid(latitudes: Array, longitudes: Array, knowledge: Knowledge, progress: Progress) -> Array:
    """Whether many reference descriptions share each position, with no name common to even half of them."""
    reference, descriptions = knowledge.reference, knowledge.descriptions
    by_spot, rows = progress.wait_for(lambda: gather(numbered(reference.latitude, reference.longitude)))
    by_spot, crowded = by_spot.take(np.flatnonzero(by_spot.sizes >= _LEAST_DESCRIPTIONS), _MOST_COMPARED)
    spot_rows, texts = rows[crowded[by_spot.starts]], knowledge.description_of_row[rows[crowded]]
    by_spot, distinct = progress.wait_for(lambda: by_spot.distinct(texts))

    by_text, readings = descriptions.by_description.take(texts[distinct])
    names = descriptions.readings.key.codes[readings]
    by_text, distinct = progress.wait_for(lambda: by_text.distinct(names))
    uses = progress.wait_for(lambda: numbered(spread(by_text, by_spot.owner), names[distinct]))
    commonest = np.nan_to_num(greatest(Groups.of_sizes(by_spot.sum(by_text.sizes)), np.bincount(uses)[uses]))

    centroids = spot_rows[(by_spot.sizes >= _LEAST_DESCRIPTIONS) & (commonest < by_spot.sizes / 2)]
    spots = reference.latitude[centroids] + 1j * reference.longitude[centroids]
    return progress.wait_for(lambda: np.isin(latitudes + 1j * longitudes, spots))
