"""Finds the polygons of the country, state and county that each record names."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from ...evidence.area_map import code_of_country
from ...geodesy import Array
from ...geography.maps.areas import COUNTRY, COUNTY, STATE, Areas
from ...groups import first_rows, numbered
from ...language.area_names import area_key, country_code, state_codes
from ...tables.record_set import Records
from .county_outlines import CountyOutlines

# An outline is taken for another area's, such as a region that shares a land district's name, if many records are
# outside it.
_FEWEST_OUTSIDE = 6
_LEAST_SHARE_INSIDE = 0.75
_AS_GOOD_AS_INSIDE_KM = 15.0
# A record farther out than this has a slip, and says nothing of the outline.
_ASTRAY_KM = 1000.0


def outlines_of(records: Records, areas: Areas, counties: CountyOutlines | None) -> dict[str, Array]:
    """For each level, the number of each record's area, or -1."""
    labels = numbered(records.country.codes, records.state.codes, records.county.codes)
    named = [(records.country[key], records.state[key], records.county[key]) for key in first_rows(labels).tolist()]
    country_of, state_of = cache(partial(_country, areas)), cache(partial(_state, areas))

    def found(find: Callable[[str, str, str], int]) -> Array:
        return np.array([find(*names) for names in named], int)[labels]

    states = found(lambda country, state, _: state_of(state, code_of_country(country, state)))
    return {
        COUNTRY: found(lambda country, state, _: country_of(code_of_country(country, state))),
        STATE: _borne_out(states, records, areas),
        COUNTY: _borne_out(found(counties.find), records, areas) if counties else np.full(len(records), -1),
    }


def _country(areas: Areas, code: str) -> int:
    countries = areas.of_kind(COUNTRY).tolist() if code else []
    return next((area for area in countries if country_code(areas.country[area] or areas.name[area]) == code), -1)


def _state(areas: Areas, name: str, country: str) -> int:
    """The state with the same name or ISO code, if the first layer that has any has just one."""
    key, codes = area_key(name), set(state_codes(name, country))
    states = [
        area
        for area in (areas.of_kind(STATE).tolist() if key else ())
        if not country or country_code(areas.country[area]) in ("", country)
        if area_key(areas.name[area]) == key or codes.intersection(state_codes(areas.name[area], country))
    ]
    return states[0] if states and sum(areas.source[area] == areas.source[states[0]] for area in states) == 1 else -1


def _borne_out(numbers: Array, records: Records, areas: Areas) -> Array:
    km = areas.distance_km(numbers, np.clip(records.latitude, -90, 90), records.longitude)
    judged, inside = (
        np.bincount(numbers[km < limit], minlength=len(areas) + 1)[numbers]
        for limit in (_ASTRAY_KM, _AS_GOOD_AS_INSIDE_KM)
    )
    return np.where((judged - inside >= _FEWEST_OUTSIDE) & (inside < _LEAST_SHARE_INSIDE * judged), -1, numbers)
