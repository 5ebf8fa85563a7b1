"""Orders the queue of records by how many specimens a decision settles: its own, and those that it will help to place.

Two groups that share a name in one county, a township, or a collector's day are likely to lie close together. So a
verified position for one is worth that likelihood to the other, as far as the other's answer is in doubt. The group
that is worth the most goes first, and those that it helps are then worth less to the next.
"""

import heapq
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from ..evidence.area_map import key_of
from ..geodesy import Array
from ..geography.survey_references import read_survey
from ..groups import first_rows, numbered
from ..language.keys import name_parts
from ..records.learn.descriptions import Descriptions
from ..records.learn.trips import day_number
from ..tables.record_set import Records

# How often two specimens of one county lie within 10 km if they share a name of each kind, or one of the others.
_CLOSE_BY_KIND = {"admin": 0.0, "region": 0.15, "range": 0.2, "route": 0.2, "reserve": 0.25, "stream": 0.5, "road": 0.5,
                  "": 0.6, "valley": 0.65}  # fmt: skip
_CLOSE_BY_SMALL_FEATURE, _CLOSE_BY_TOWNSHIP = 0.8, 0.8
# A trip counts for less, since it only chooses among positions and places no row by itself.
_CLOSE_BY_DAY = 0.2
# A long way from a name tells less of it, above all without a heading.
_LONG_KM, _WITH_HEADING, _WITHOUT_HEADING = 5.0, 0.8, 0.3
# A refused row gains far more often than one that has an answer. With this radius it is a quarter as often.
_DOUBTFUL_KM = 200.0
# Farther down the queue, a group's worth is only estimated.
_CHOSEN_IN_TURN, _ONE_IN = 500, 8
_MOST_HELPED = 2000


def in_order_of_worth(
    firsts: Records, descriptions: Descriptions, sizes: Array, radii_km: Array
) -> tuple[Array, Array]:
    """The groups' numbers in order, and for each group the specimens that its decision is expected to settle.

    `firsts` has one record of each group. A radius is NaN for a refusal. Groups of equal worth keep their order.
    """
    has_clue, closeness = _clues(firsts, descriptions)
    shared_by = has_clue.T.tocsr()
    need = sizes * np.nan_to_num(radii_km / (radii_km + _DOUBTFUL_KM), nan=1.0) ** 2
    helped = np.zeros(len(sizes))

    def at_most() -> Array:
        """Each clue is counted as if it were the only one."""
        left = need * (1 - helped)
        return np.asarray(has_clue @ (closeness * (shared_by @ left)) - left * (has_clue.power(2) @ closeness))

    def reach(group: int) -> tuple[Array, Array]:
        """The other groups, each with the likelihood that it lies close, by the best of the clues that it shares."""
        clues, weights = _row(has_clue, group)
        parts = [_row(shared_by, clue) for clue in clues.tolist()]
        others = np.concatenate([[group], *(rows for rows, _ in parts)])
        chances = np.concatenate(
            [[0], *(own * one for (_, own), one in zip(parts, weights * closeness[clues], strict=True))]
        )
        order = (-chances).argsort(kind="stable")
        others, best = np.unique(others[order], return_index=True)
        return others, chances[order[best]] * (others != group)

    settles, chosen = sizes.astype(float), list[int]()
    bounds = sizes + at_most()
    hopeful = (-bounds).argsort(kind="stable")[: _ONE_IN * _CHOSEN_IN_TURN]
    heap = list(zip((-bounds[hopeful]).tolist(), hopeful.tolist(), strict=True))
    while heap and len(chosen) < min(_CHOSEN_IN_TURN, len(sizes) / _ONE_IN):
        group = heapq.heappop(heap)[1]
        others, chances = reach(group)
        settles[group] = sizes[group] + need[others] @ np.maximum(chances - helped[others], 0)
        if heap and (-settles[group], group) > heap[0]:  # Its bound was too hopeful.
            heapq.heappush(heap, (-settles[group], group))
        else:
            chosen.append(group)
            helped[others], need[group] = np.maximum(helped[others], chances), 0
    rest = np.setdiff1d(np.arange(len(sizes)), chosen)
    later = sizes + at_most() / np.maximum(np.diff(has_clue.indptr), 1) ** 0.5
    settles[rest] = np.minimum(later[rest], settles[chosen[-1]] if chosen else np.inf).round(3)
    return np.r_[chosen, rest[np.lexsort((-later[rest].round(3), -settles[rest]))]].astype(np.intp), settles


def _row(matrix: Any, row: int) -> tuple[Array, Array]:
    span = slice(matrix.indptr[row], min(matrix.indptr[row + 1], matrix.indptr[row] + _MOST_HELPED))
    return matrix.indices[span], matrix.data[span]


def _clues(records: Records, descriptions: Descriptions) -> tuple[Any, Array]:
    """A sparse matrix of how firmly each record has each clue, and how likely a clue makes two records to be close."""
    county = numbered(*(getattr(records, level).changed(partial(key_of, level)).codes for level in ("state", "county")))
    by_record, rows = descriptions.by_description.take(descriptions.numbers(records.description))
    readings = descriptions.readings
    by_record, distinct = by_record.distinct(readings.key.codes[rows])
    rows = rows[distinct]
    keys = readings.key.take(rows).compact()
    named = numbered(keys.codes, county[by_record.owner])
    # A name that is used in many counties is of something large, whatever it is called.
    counties = np.bincount(keys.codes[first_rows(named)], minlength=len(keys.values))[keys.codes]
    close = keys.each(lambda key: _CLOSE_BY_KIND.get(name_parts(key).kind, _CLOSE_BY_SMALL_FEATURE), float)
    by_heading = np.where(np.isnan(readings.bearing[rows]), _WITHOUT_HEADING, _WITH_HEADING)
    parts = [
        (by_record.owner, named, np.where(readings.distance_km[rows] > _LONG_KM, by_heading, 1), close / counties**0.6)
    ]

    day, township = records.date.each(day_number, int), records.description.each(_township, int)
    for has_one, columns, chance in (
        (records.collector.is_filled() & (day > 0), (records.collector.codes, day), _CLOSE_BY_DAY),
        (township != 0, (county, township), _CLOSE_BY_TOWNSHIP),
    ):
        own = np.flatnonzero(has_one)
        parts.append((own, numbered(*(one[own] for one in columns)), np.ones(len(own)), np.full(len(own), chance)))
    owners, weights, chances = (np.concatenate([part[at] for part in parts]) for at in (0, 2, 3))
    clue = numbered(np.concatenate([part[1] * len(parts) + at for at, part in enumerate(parts)]))
    closeness = chances[first_rows(clue)]
    return csr_matrix((weights, (owners, clue)), (len(records), len(closeness))), closeness


def _township(description: str) -> int:
    """A number for its township and range, or 0."""
    return int(2000 * (survey.township + 500) + 2 * survey.range) if (survey := read_survey(description)) else 0
