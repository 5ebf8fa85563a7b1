"""Draws what is done and what is left as a map of coarse cells, in SVG."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ...geodesy import Array
from ...geography.maps.world import world_areas
from ...page import Markup
from ..workload import DIGITS

DONE_COLOUR, LEFT_COLOUR = "#1b7837", "#e8a33d"
_WIDTH, _HEIGHT = 760, 520
_MOST_CELLS_ACROSS = 70
_LEAST_DEGREES = 1.5
_MARGIN = 1.15
_MOST_LABELS = 14
_LETTER_PIXELS, _LINE_PIXELS = 7, 22
_GRID_DEGREES = (0.5, 1, 2, 5, 10, 30, 60)


class Mark(NamedTuple):
    latitude: float
    longitude: float
    weight: int
    """How many specimens or places it stands for."""
    is_done: bool
    area: str


class _Frame:
    """Turns degrees into pixels. It is centred on the marks, so that the 180th meridian does not part them."""

    def __init__(self, latitudes: Array, longitudes: Array) -> None:
        middle = math.degrees(np.angle(np.exp(1j * np.radians(longitudes)).sum()))
        east = middle + (longitudes - middle + 180) % 360 - 180
        self.latitude, self.longitude = (latitudes.min() + latitudes.max()) / 2, (east.min() + east.max()) / 2
        self._squeeze = max(math.cos(math.radians(self.latitude)), 0.2)
        tall = max(np.ptp(latitudes), np.ptp(east) * self._squeeze * _HEIGHT / _WIDTH, _LEAST_DEGREES)
        self.per_degree = _HEIGHT / (tall * _MARGIN)

    def unwrapped(self, longitude: float) -> float:
        return float(self.longitude + (longitude - self.longitude + 180) % 360 - 180)

    def pixels(self, points: Array) -> Array:
        """From longitudes and latitudes."""
        offsets = (points - [self.longitude, self.latitude]) * [self._squeeze, -1] * self.per_degree
        return np.asarray(offsets + np.array([_WIDTH / 2, _HEIGHT / 2]))


def progress_map(marks: Sequence[Mark], world_map: Path | None) -> Markup:
    """A disc for each cell, whose area is its count, and whose green core is the share that is done."""
    frame = _Frame(*np.array([mark[:2] for mark in marks]).T)
    finest = 10.0**-DIGITS
    cell = finest * math.ceil(_WIDTH / frame.per_degree / _MOST_CELLS_ACROSS / finest)
    total: Counter[tuple[int, int]] = Counter()
    done: Counter[tuple[int, int]] = Counter()
    for latitude, longitude, count, is_done, _ in marks:
        key = round(frame.unwrapped(longitude) / cell), round(latitude / cell)
        total[key] += count
        done[key] += count * is_done
    parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#e6eef5"/>', _land(frame, world_map), _grid(frame)]
    largest = max(total.values()) or 1
    for key, count in total.most_common():
        x, y = frame.pixels(np.array(key) * cell)
        radius = 3 + 11 * math.sqrt(count / largest)
        disc = f'<circle cx="{x:.0f}" cy="{y:.0f}"'
        parts.append(f"<g><title>{done[key]:,} done, {count - done[key]:,} left</title>")
        parts.append(f'{disc} r="{radius:.1f}" fill="{LEFT_COLOUR}" stroke="#fff" stroke-width=".6"/>')
        parts.append(f'{disc} r="{radius * math.sqrt(done[key] / (count or 1)):.1f}" fill="{DONE_COLOUR}"/></g>')
    parts.append(_labels(frame, marks))
    size = f'width="{_WIDTH}" height="{_HEIGHT}" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    return Markup(f'<svg {size} role="img" aria-label="Map of what is done and left">{"".join(parts)}</svg>')


def _land(frame: _Frame, world_map: Path | None) -> str:
    """The countries and states in view."""
    if world_map is None:
        return ""
    shapes, outlines = world_areas(world_map).shapes, []
    for turn in (-360, 0, 360):
        corners = shapely.bounds(shapes).reshape(-1, 2) + np.array([turn, 0])
        left, bottom, right, top = frame.pixels(corners).reshape(-1, 4).T
        in_view = shapes[(right > 0) & (left < _WIDTH) & (bottom > 0) & (top < _HEIGHT)]
        drawn = shapely.transform(in_view, lambda points, turn=turn: frame.pixels(points + np.array([turn, 0])))
        drawn = shapely.simplify(shapely.clip_by_rect(drawn, -2, -2, _WIDTH + 2, _HEIGHT + 2), 0.7)
        # Rings that wound opposite ways would cancel each other's fill.
        rings = shapely.get_exterior_ring(shapely.get_parts(shapely.normalize(drawn[shapely.area(drawn) > 4])))
        outlines += [" ".join(f"{x:.0f},{y:.0f}" for x, y in shapely.get_coordinates(ring)) for ring in rings]
    path = "".join(f"M{outline}z" for outline in outlines if outline)
    return f'<path d="{path}" fill="#fafaf7" stroke="#9aa" stroke-width=".7"/>'


def _grid(frame: _Frame) -> str:
    """Parallels and meridians, with their degrees."""
    step = next((one for one in _GRID_DEGREES if one * frame.per_degree > _HEIGHT / 5), _GRID_DEGREES[-1])
    parts = []
    for number in range(-12, 13):
        east, north = ((round(middle / step) + number) * step for middle in (frame.longitude, frame.latitude))
        x, y = frame.pixels(np.array([east, north]))
        if 0 < x < _WIDTH:
            parts.append(f'<path d="M{x:.0f},0V{_HEIGHT}" stroke="#0002"/>')
            parts.append(f'<text x="{x + 3:.0f}" y="{_HEIGHT - 4}">{(east + 180) % 360 - 180:g}°</text>')
        if 0 < y < _HEIGHT and abs(north) <= 90:
            parts.append(f'<path d="M0,{y:.0f}H{_WIDTH}" stroke="#0002"/><text x="3" y="{y - 3:.0f}">{north:g}°</text>')
    return f'<g font-size="11" fill="#667">{"".join(parts)}</g>'


def _labels(frame: _Frame, marks: Sequence[Mark]) -> str:
    """The names of the areas that have the most marks, as far as there is room."""
    points = defaultdict(list)
    for mark in marks:
        points[mark.area].append((frame.unwrapped(mark.longitude), mark.latitude))
    placed: list[tuple[float, float, str]] = []
    for name in sorted(filter(None, points), key=lambda name: -len(points[name]))[:_MOST_LABELS]:
        x, y = frame.pixels(np.median(points[name], axis=0))
        if all(
            abs(y - down) > _LINE_PIXELS or abs(x - across) > _LETTER_PIXELS * len(name + other) / 2
            for across, down, other in placed
        ):
            placed.append((x, y, name))
    texts = "".join(f'<text x="{x:.0f}" y="{y - 15:.0f}">{escape(name)}</text>' for x, y, name in placed)
    return f'<g font-size="12" text-anchor="middle"><g stroke="#fff" stroke-width="3">{texts}</g>{texts}</g>'
