"""Follows the map's roads and streams back from each specimen: "12 km N of Kelby on Hwy 4" leads along it to Kelby."""

from dataclasses import replace

import numpy as np

from ...evidence.line import LineEvidence
from ...geodesy import Array, bearing_and_distance, cartesian, from_cartesian, wrap_degrees
from ...geography.index import Gazetteer
from ...geography.maps.line_names import NAMED_AFTER
from ...geography.maps.maps import Maps
from ...geography.maps.network_lines import NamedLines
from ...groups import least_rows, repeated
from ...language.descriptions import ReadDescriptions, read_descriptions
from ...language.mentions import Mentions
from ...language.parser.grammar_recogniser import GrammarRecogniser
from ...per_group import spread
from ...progress import Progress
from ...tables.record_set import Texts
from ..places import Places

_SHORTEST_KM = 0.7
# A specimen this close to a line was collected along it. A highway that its label does not name must be closer.
_ON_NAMED_KM, _ON_HIGHWAY_KM = 0.3, 0.15
_WIDEST_ANGLE = 50.0
_MOST_CITED = 3


def traced_back(places: Places, maps: Maps, progress: Progress) -> tuple[Places, Array]:
    """The places with each distance along a line given as the straight offset that it comes to; and their remarks."""
    mentions, remarks = places.mentions, repeated("", len(places))
    readings = mentions.readings
    has_direction = ~np.isnan(readings.bearing) | readings.route.is_in("up", "down")
    is_way = (readings.distance_km >= _SHORTEST_KM) & has_direction & (readings.legs < 2) & ~readings.route.is_in("air")
    rows = np.flatnonzero(is_way[mentions.reading_keys])
    if not len(rows) or not len(maps.roads) + len(maps.waterways):
        return places, remarks
    # A place's mentions lack the other names of their descriptions, so these are read again.
    ways = mentions.take(rows)
    descriptions = ways.specimen.description.compact()
    read = read_descriptions(descriptions.values, GrammarRecogniser(Gazetteer()), progress.part(0, 0.5))
    points = cartesian(ways.specimen.latitude, ways.specimen.longitude)
    lines = NamedLines.of(maps, read.readings.key.values, progress, points)
    if lines is None:
        return places, remarks

    starts = _marks_under(points, descriptions, read, lines)
    found, bearings, km = _straight_offsets(ways, starts, lines)
    reading = readings.take(mentions.reading_keys)
    reading.bearing[rows[found]], reading.distance_km[rows[found]] = bearings, km

    cited: dict[int, dict[str, str]] = {}
    for place, mark in zip(places.groups.owner[rows[found]].tolist(), starts[found].tolist(), strict=True):
        cited.setdefault(place, {}).update([lines.citation(mark)])
    for place, sources in cited.items():
        titles, credits = list(sources)[:_MOST_CITED], dict.fromkeys(sources.values())
        remarks[place] = f"Distances were measured along {', '.join(titles)}, from {' and '.join(credits)}."
    mentions = replace(mentions, readings=reading, reading_keys=np.arange(len(reading)))
    return replace(places, mentions=mentions), remarks


def _marks_under(points: Array, descriptions: Texts, read: ReadDescriptions, lines: NamedLines) -> Array:
    """The mark at each specimen on a line that its description names, or else on a highway; -1 if it is on none."""
    marks = lines.nearest(lines.nearest_highway(points, 2 * _ON_HIGHWAY_KM), points, _ON_HIGHWAY_KM)[1]
    by_way, keys = read.by_description.take(descriptions.codes)
    by_key, rows = lines.by_name.take(read.readings.key.codes[keys])
    way, reading = spread(by_key, by_way.owner), read.readings.take(spread(by_key, keys))
    evidence = LineEvidence.of(lines, lines.line[rows], lines.match[rows], reading, descriptions.take(way))
    statements = np.arange(len(rows))
    km, found = evidence.misfit(statements, points[way])
    on = np.flatnonzero((km < _ON_NAMED_KM) & (evidence.distance_km == 0) & (lines.match[rows] != NAMED_AFTER))
    on = on[least_rows(way[on], -evidence.log_density(statements, km, found)[on])]
    marks[way[on]] = found[on]
    return marks


def _straight_offsets(ways: Mentions, starts: Array, lines: NamedLines) -> tuple[Array, Array, Array]:
    """The ways that can be followed for their whole distance, and the bearing and distance of each from its end."""
    stated, specimen, courses = ways.reading, ways.specimen, lines.courses
    stops, mapped_km = courses.both_ways(starts, stated.distance_km)
    bearings, km = bearing_and_distance(*from_cartesian(courses.points[stops]), specimen.latitude, specimen.longitude)
    # Of the two directions, that which fits the stated bearing. A specimen upstream of a place has the place below it.
    is_by_stream = lines.is_stream[lines.line_of_mark[starts]] & stated.route.is_in("up", "down")
    is_with_the_stream = np.stack([stated.route.is_in("down"), stated.route.is_in("up")])
    angles = np.where(is_by_stream, 180.0 * ~is_with_the_stream, np.abs(wrap_degrees(bearings - stated.bearing)))
    angles[(starts < 0) | (mapped_km < stated.distance_km) | np.isnan(angles)] = np.inf
    found = np.flatnonzero(angles.min(axis=0) < _WIDEST_ANGLE)
    direction = angles.argmin(axis=0)[found]
    return found, bearings[direction, found], km[direction, found]
