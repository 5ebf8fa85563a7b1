"""Finds the points that stand in for a whole county or map sheet."""

import numpy as np

from ...geodesy import Array
from ...groups import Groups, gather, numbered
from ...per_group import greatest, spread
from ...progress import Progress
from ..learn.knowledge import Knowledge

_LEAST_DESCRIPTIONS = 5
_MOST_COMPARED = 200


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
