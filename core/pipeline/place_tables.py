"""The tables that locating writes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..bulk import batched
from ..geodesy import Array, distance_km, lines_between, points_at, shapes_from_plane
from ..locate.places import Estimate, Locator
from ..names.keys import name_parts
from ..outputs import Column, Output, rounded
from ..records.marks import MARK_COLUMNS, UNMARKED, Marks, marks_of
from ..screen.confidence import priority
from ..screen.verdicts import Candidate
from ..text.mentions import Mention
from .mention_tables import MENTION_COLUMNS, NAME_COLUMNS, SCREENING_COLUMNS, place_marks

_MENTIONS_AT_ONCE = 2000


class Located(NamedTuple):
    candidate: Candidate
    estimate: Estimate
    locator: Locator
    is_changed: bool = False
    decided_protocol: str = ""
    decided_marks: Marks = UNMARKED

    @property
    def is_withheld(self) -> bool:
        return self.decided_marks.withheld or any(one.specimen.withheld for one in self.candidate.place.mentions)

    @property
    def marks(self) -> Marks:
        own = place_marks(self.candidate)
        return own if self.decided_marks == UNMARKED else marks_of([own, self.decided_marks])


class Shape(NamedTuple):
    located: Located
    region: str
    planar: Any


class EvidenceRow(NamedTuple):
    located: Located
    mention: Mention
    weight: float
    agrees: bool | None
    apart_km: float | None


def _metres(estimate: Estimate) -> int | None:
    # One more metre allows for the rounding of the coordinates.
    return None if estimate.radius_km is None else math.ceil(estimate.radius_km * 1000) + 1


def _if_located(row: Located, text: str) -> str | None:
    return None if row.estimate.latitude is None else text


def _place_points(rows: Sequence[Located]) -> Array:
    return points_at((row.estimate.latitude, row.estimate.longitude) for row in rows)


def _shapes(rows: Sequence[Shape]) -> Array:
    estimates = [row.located.estimate for row in rows]
    latitudes, longitudes = np.array([(estimate.latitude, estimate.longitude) for estimate in estimates]).T
    return shapes_from_plane(latitudes, longitudes, [row.planar for row in rows])


def _evidence_lines(rows: Sequence[EvidenceRow]) -> Array:
    specimens = [(row.mention.specimen.latitude, row.mention.specimen.longitude) for row in rows]
    places = [(row.located.estimate.latitude, row.located.estimate.longitude) for row in rows]
    return lines_between(np.array(specimens), np.array(places, dtype=float))


def _region_rows(results: Iterator[Located]) -> Iterator[Shape]:
    """Larger regions first, so that the smaller ones draw on top."""
    for one in results:
        yield from (Shape(one, name, shape) for name, shape in [*one.estimate.regions.items()][::-1])
        yield from _footprint(one, 2)


def _line_rows(results: Iterator[Located]) -> Iterator[Shape]:
    return (shape for one in results for shape in _footprint(one, 1))


def _footprint(one: Located, dimensions: int) -> list[Shape]:
    shape = one.estimate.footprint
    return [Shape(one, "footprint", shape)] if shape and shapely.get_dimensions(shape) == dimensions else []


def _evidence_rows(results: Iterator[Located]) -> Iterator[EvidenceRow]:
    judged = (
        (one, *each)
        for one in results
        for each in zip(one.candidate.place.mentions, one.estimate.weights, one.estimate.agreement, strict=True)
    )
    for cells in batched(judged, _MENTIONS_AT_ONCE):
        ends = [
            (one.estimate.latitude, one.estimate.longitude, m.specimen.latitude, m.specimen.longitude)
            for one, m, _, _ in cells
        ]
        apart = distance_km(*np.array(ends, dtype=float).T).tolist()
        yield from (EvidenceRow(*row, None if math.isnan(km) else km) for row, km in zip(cells, apart, strict=True))


_ID, _NAME, _VARIANTS, _RECORDS = (column.through("candidate") for column in NAME_COLUMNS)
_METHOD = Column("method", str, lambda row: row.locator.method, "The method that made the estimate.")
_OF_PLACE = [column.through("located") for column in (_ID, _NAME, _METHOD)]
# Its name is short enough for a Shapefile.
_WITHHELD = Column("withheld", bool, lambda row: row.located.is_withheld, "True if it rests on a withheld record.")

PLACES = Output(
    "places",
    [
        _ID,
        _NAME,
        _VARIANTS,
        Column(
            "decimalLatitude", float, lambda row: rounded(row.estimate.latitude, 6), "Empty where there is no estimate."
        ),
        Column("decimalLongitude", float, lambda row: rounded(row.estimate.longitude, 6), "From -180 to 180."),
        Column(
            "coordinateUncertaintyInMeters",
            int,
            lambda row: _metres(row.estimate),
            "Encloses the 95% region or ALR, and any footprint.",
        ),
        _RECORDS,
        _METHOD,
        Column("status", str, lambda row: row.estimate.status, "One of the statuses."),
        Column("remarks", str, lambda row: row.estimate.remarks, "Why there is no estimate, or what to beware of."),
        Column(
            "priority",
            float,
            lambda row: round(priority(row.candidate.place, row.candidate.confidence), 3),
            "What it is worth to review. Rows are in this order.",
        ),
        Column(
            "featureKind",
            str,
            lambda row: name_parts(row.candidate.place.key).kind,
            "What its feature word says that it is.",
        ),
        Column(
            "agreeing",
            int,
            lambda row: sum(map(bool, row.estimate.agreement)),
            "How many mentions agree with the estimate.",
        ),
        Column("evidenceChanged", bool, lambda row: row.is_changed, "True if it was reviewed on other evidence."),
        Column("geodeticDatum", str, lambda row: _if_located(row, "EPSG:4326"), "Always `EPSG:4326`."),
        Column(
            "georeferenceProtocol",
            str,
            lambda row: _if_located(row, row.decided_protocol or row.locator.protocol),
            "Where the method is stated.",
        ),
        *(column.through("candidate") for column in SCREENING_COLUMNS),
        *(column.through("marks") for column in MARK_COLUMNS),
    ],
    "Point",
    _place_points,
)
REGIONS = Output(
    "regions",
    [
        *_OF_PLACE,
        Column("region", str, lambda row: row.region, "`50%`, `95%`, `ALR`, or `footprint` for an area."),
        Column("areaKm2", float, lambda row: round(row.planar.area, 4), "Its area."),
        _WITHHELD,
    ],
    "MultiPolygon",
    _shapes,
    _region_rows,
)
LINES = Output(
    "lines",
    [
        *_OF_PLACE,
        Column("lengthKm", float, lambda row: round(row.planar.length, 3), "The footprint's length."),
        _WITHHELD,
    ],
    "MultiLineString",
    _shapes,
    _line_rows,
)
EVIDENCE = Output(
    "evidence",
    [
        _ID.through("located"),
        Column("placeName", str, lambda row: row.located.candidate.place.name, "The place's name."),
        Column(
            "weight", float, lambda row: round(row.weight, 3), "How much the mention counted; 0 if it was not used."
        ),
        Column("agrees", bool, lambda row: row.agrees, "Whether it fits the estimate; empty if it was not judged."),
        Column("apartKm", float, lambda row: rounded(row.apart_km, 3), "From the specimen to the estimate."),
        _WITHHELD,
        *(column.through("mention") for column in MENTION_COLUMNS),
    ],
    "MultiLineString",
    _evidence_lines,
    _evidence_rows,
)


PLACE_TABLES = (PLACES, REGIONS, EVIDENCE, LINES)
