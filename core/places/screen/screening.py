"""Sorts places into listed, administrative, doubtful and unlisted."""

import numpy as np
from rapidfuzz import fuzz

from ...geodesy import Array
from ...geography.index import Gazetteer
from ...groups import objects
from ...language.area_names import well_known_areas
from ...language.keys import name_key
from ...language.parser.cues import MEASURED
from ...progress import SILENT, Progress
from ...settings import ScreenSettings
from ..places import Places
from .by_location import match_by_location
from .by_spelling import match_by_spelling
from .confidence import SAMPLE, confidence
from .verdicts import ADMINISTRATIVE, DOUBTFUL, LISTED, UNLISTED, Candidates, Verdicts

_AREA_SPREAD_KM = 10.0


def screen(
    places: Places,
    gazetteer: Gazetteer,
    settings: ScreenSettings,
    progress: Progress = SILENT,
    namesake_mentions: Array | None = None,
) -> Candidates:
    """Matches the places with the gazetteer, and then judges whether each of the rest is a real place.

    `namesake_mentions` counts the mentions of each one's name, where these places are only some of the collection's.
    """
    verdicts = match_places(places, gazetteer, settings, progress.part(0, 0.7))
    if namesake_mentions is None:
        namesake_mentions = np.bincount(places.key.codes, places.groups.sizes)[places.key.codes]
    for keys, batch, _ in places.batches(progress.part(0.7, 1)):
        is_unlisted = verdicts.outcome[keys] == UNLISTED
        is_area = is_unlisted & _is_administrative(batch)
        verdicts.outcome[keys[is_area]] = ADMINISTRATIVE

        left = np.flatnonzero(is_unlisted & ~is_area)
        sureness = confidence(batch.take(left), verdicts.take(keys[left]), namesake_mentions[keys[left]])
        is_doubtful = (sureness < settings.min_confidence) | (batch.records[left] < settings.min_records)
        verdicts.confidence[keys[left]] = sureness
        verdicts.outcome[keys[left[is_doubtful]]] = DOUBTFUL
    return Candidates(places, verdicts)


def match_places(places: Places, gazetteer: Gazetteer, settings: ScreenSettings, progress: Progress) -> Verdicts:
    """Says of each place only whether it is listed, and which entry came closest."""
    if settings.rule == "spelling":
        matches = match_by_spelling(places, gazetteer, settings.threshold, progress)
    else:
        matches = match_by_location(places, gazetteer, progress)
    verdicts = Verdicts.unmatched(len(places))
    keys = matches.query
    verdicts.outcome[keys[(matches.kind != "related") & (matches.kind != "distant")]] = LISTED
    verdicts.entry[keys] = objects([gazetteer.entries[entry] for entry in matches.entry.tolist()])
    verdicts.kind[keys] = matches.kind
    listed_keys = [gazetteer.keys.values[code] for code in matches.code.tolist()]
    verdicts.score[keys] = list(map(fuzz.ratio, places.key.take(keys).tolist(), listed_keys))
    verdicts.distance_km[keys] = matches.distance_km
    return verdicts


def _is_administrative(places: Places) -> Array:
    """True for a county, state or country.

    That includes a bare name that repeats its records' own, unless distances are measured from it as from a town.
    """
    is_area = places.kind.each("admin".__eq__, bool)
    is_well_known = places.key.compact().each(well_known_areas().__contains__, bool)
    is_wide = places.spread_km > _AREA_SPREAD_KM
    possible = np.flatnonzero(is_well_known | is_wide)

    sample = places.take(possible, SAMPLE)
    groups, reading, specimen = sample.groups, sample.mentions.reading, sample.mentions.specimen
    as_town = groups.sum(reading.has_relation(*MEASURED, "near") & reading.part.each("side".__ne__, bool))
    own_key = objects(sample.key.tolist())[groups.owner]
    areas = [column.compact().each(name_key) for column in (specimen.country, specimen.state, specimen.county)]
    repeats = groups.sum(np.any([area == own_key for area in areas], axis=0))

    is_area[possible] |= is_well_known[possible] & (as_town < groups.sizes / 3)
    is_area[possible] |= is_wide[possible] & (repeats > groups.sizes / 2) & (as_town < np.maximum(1, groups.sizes / 20))
    return is_area
