"""Divides a large collection into regions that can be worked on apart, each with a margin of its neighbours' records.

The division depends only on the records, and never on how many workers there are.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...geodesy import Array, cartesian
from ...groups import Groups, gather, medians, numbered
from ...language.area_names import area_key
from ...tables.record_set import Keys, Records, Texts

MOST_RECORDS = 120_000
"""A region with more evidence than this is cut in two, if that can be done cheaply."""
# A margin is the cells that touch a region's own, so it is one to two cells wide.
_CELL_KM = 50
_CELLS_ACROSS = 512
_NEIGHBOURS = np.array(list(product((-1, 0, 1), repeat=3))) @ _CELLS_ACROSS ** np.arange(3)
# A cut is not made if the margins would add more than this share of work.
_COSTLIEST_CUT = 0.3
_CUTS_TRIED = (0.5, 0.4, 0.6, 0.3, 0.7)
_STRAY_KM = 500
_FEW_STRAYS = 0.1
# A word that more descriptions have tells little, and a sample of them will do.
_MOST_WITH_A_WORD, _FEWEST_WITH_A_WORD = 1500, 20


class Region(NamedTuple):
    own: Keys
    """The records whose results come from this region."""
    evidence: Keys
    """The records to learn from: its own, and those of the margin."""


class _Cells(NamedTuple):
    """The cubes that the records lie in."""

    occupied: Array
    """The number of each cube that has a record."""
    codes: Array
    """For each record, which of those it lies in."""

    @classmethod
    def at(cls, points: Array) -> "_Cells":
        """From earth-centred points."""
        numbers = (np.floor(points / _CELL_KM).astype(np.int64) + _CELLS_ACROSS // 2) @ _CELLS_ACROSS ** np.arange(3)
        return cls(*np.unique(numbers, return_inverse=True))


def regions_by_position(records: Records) -> list[Region]:
    """For records that all have coordinates."""
    points = _without_strays(
        cartesian(records.latitude, records.longitude), numbered(records.state.codes, records.county.codes)
    )
    cells = _Cells.at(points)
    return list(_cut(np.arange(len(records)), cells.codes, points, cells, MOST_RECORDS))


def _without_strays(points: Array, areas: Array) -> Array:
    """Puts the few records that lie far from the rest of their county or state back among them."""
    if not len(points):
        return points
    centres = np.column_stack([medians(axis, areas) for axis in points.T])[areas]
    is_far = np.linalg.norm(points - centres, axis=1) > _STRAY_KM
    are_few = np.bincount(areas, is_far) < _FEW_STRAYS * np.bincount(areas)
    return np.where((is_far & are_few[areas])[:, None], centres, points)


def regions_by_state(records: Records, asked: Keys, evidence: Keys, most: int) -> list[Region]:
    """For records whose coordinates are missing, or in doubt. Each goes with the state that it names.

    Those that name none, or one with no evidence, make a last region, with the evidence that shares their words. There
    is one region if that would be most of the evidence. `most` is how much evidence a region may have uncut.
    """
    whole = [Region(asked, evidence)]
    if len(evidence) <= most:
        return whole
    state = records.state.compact().changed(area_key)
    points = cartesian(records.latitude[evidence], records.longitude[evidence])
    labelled = np.flatnonzero(state.take(evidence).is_filled())
    parts = list(_cut(labelled, state.codes[evidence], points, _Cells.at(points), most))
    if len(parts) == 1:
        return whole

    regions = [
        Region(asked[np.isin(state.codes[asked], state.codes[evidence[own]])], evidence[near]) for own, near in parts
    ]
    stateless = asked[~np.isin(state.codes[asked], state.codes[evidence[labelled]])]
    if len(stateless):
        shares_words = _shares_words(records.description.take(evidence), records.description.take(stateless), most)
        if shares_words.mean() > 0.5:
            return whole
        regions.append(Region(stateless, evidence[shares_words | np.isin(evidence, stateless)]))
    return [region for region in regions if len(region.own)] or whole


def _cut(rows: Keys, units: Array, points: Array, cells: _Cells, most: int) -> Iterator[Region]:
    """Halves the rows again and again. The rows of one unit, such as a state, always stay together."""
    region = _with_margin(rows, cells)
    if len(rows) > most:
        cheap = []
        for halves in _halves(rows, units, points):
            sizes = [len(_with_margin(half, cells).evidence) for half in halves]
            if sum(sizes) <= (1 + _COSTLIEST_CUT) * len(region.evidence):
                cheap.append((sum(sizes) + max(sizes) / 4, halves))  # Narrow margins matter more than equal halves.
        if cheap:
            for half in min(cheap, key=lambda cut: cut[0])[1]:
                yield from _cut(half, units, points, cells, most)
            return
    yield region


def _halves(rows: Keys, units: Array, points: Array) -> Iterator[tuple[Keys, Keys]]:
    """Some ways to cut the rows across their longest extent, into parts of roughly equal size."""
    unit_of = numbered(units[rows])
    centres = np.column_stack([medians(axis, unit_of) for axis in points[rows].T])
    sizes = np.bincount(unit_of)
    offsets = centres - np.average(centres, axis=0, weights=sizes)
    longest = np.linalg.eigh((offsets.T * sizes) @ offsets).eigenvectors[:, -1]
    along = (offsets @ longest)[unit_of]
    for limit in np.unique(np.quantile(along, _CUTS_TRIED, method="lower")):
        for is_first in (along <= limit, along < limit):
            if 0.1 < is_first.mean() < 0.9:
                yield rows[is_first], rows[~is_first]


def _with_margin(rows: Keys, cells: _Cells) -> Region:
    own = cells.occupied[np.flatnonzero(np.bincount(cells.codes[rows]))]
    is_near = np.isin(cells.occupied, own[:, None] + _NEIGHBOURS)
    return Region(rows, np.flatnonzero(is_near[cells.codes]))


def _shares_words(descriptions: Texts, wanted: Texts, most: int) -> Array:
    """Whether each description has a word of the wanted ones. Of those with a common word only a sample do, so
    that there are about `most` in all.
    """
    words, owners = _words(descriptions)
    numbers = pc.index_in(words, pc.unique(_words(wanted.compact())[0])).fill_null(-1).to_numpy()
    by_word, order = gather(numbers[numbers >= 0])
    is_sampled = _every_nth(by_word, max(min(most // max(len(by_word), 1), _MOST_WITH_A_WORD), _FEWEST_WITH_A_WORD))
    has_word = np.zeros(len(descriptions.values), bool)
    has_word[owners[numbers >= 0][order][is_sampled]] = True
    return has_word[descriptions.codes]


def _every_nth(groups: Groups, kept: int) -> Array:
    steps = -(-groups.sizes // kept)
    return groups.ranks() % steps[groups.owner] == 0


def _words(texts: Texts) -> tuple[pa.Array, Array]:
    """The words of each distinct text, without capitals or accents, and the code of the text that each is from."""
    plain = pc.utf8_normalize(pc.utf8_lower(pa.array(texts.values, pa.string())), "NFKD")
    lists = pc.utf8_split_whitespace(
        pc.replace_substring_regex(pc.replace_substring_regex(plain, r"\pM", ""), r"\PL+", " ")
    )
    return pc.list_flatten(lists), pc.list_parent_indices(lists).to_numpy()
