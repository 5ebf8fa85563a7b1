"""Short ways to build the engine's inputs."""

import csv
from pathlib import Path

from relatum.core.geodesy import distance_km, travel
from relatum.core.geography.index import Gazetteer
from relatum.core.places.grouping import group_mentions
from relatum.core.places.steps import extract
from relatum.core.progress import SILENT
from relatum.core.tables.record_set import Records, Specimen

KELBY = (-41.0, 173.0)
# Table 3 of the paper, from the Allan Herbarium.
KAUANGAROA = (-39.928234, 175.279616)
KAUANGAROA_RECORDS = [
    ("Near Fordell at Kauangaroa", -39.93045, 175.2665),
    ("1 km east of Kauangaroa, Whangaehu River", -39.92546, 175.2909),
    ("Whangaehu River catchment west of Kauangaroa", -39.91161, 175.2635),
]


def away(origin, bearing, km):
    return tuple(round(float(value), 6) for value in travel(*origin, bearing, km))


def about(name, origin=KELBY):
    """Records on three sides of a place, and one beside it."""
    offsets = [("2 km N", 0, 2), ("3 km SE", 135, 3), ("1.5 km W", 270, 1.5)]
    return [(f"{text} of {name}", *away(origin, *offset)) for text, *offset in offsets] + [
        (f"near {name}", *away(origin, 200, 0.3))
    ]


def places_in(records, **options):
    specimens = [Specimen(f"r{number}", *record) for number, record in enumerate(records)]
    return group_mentions(extract(Records.of(specimens), Gazetteer(), "", SILENT), **options)


def place_in(records, name):
    (place,) = [place for place in places_in(records) if place.name == name]
    return place


def error_km(estimate, truth):
    return float(distance_km(estimate.latitude, estimate.longitude, *truth))


def id_of(session, name):
    (id_,) = [id_ for id_, item in session.items.items() if item.name == name]
    return id_


def lines_of(path):
    """The header and rows of a CSV file, as lists."""
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def invented_name(chance):
    return "".join(chance.choice("bdgklmprtv") + chance.choice("aiou") for _ in range(4)).capitalize()
