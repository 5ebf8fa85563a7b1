"""Reads the columns that say in words where a specimen was collected: its description, its areas and its elevation."""

import html
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..language.area_names import country_code, state_codes
from ..tables.cells import Cells
from ..tables.coordinates import is_blank, metres_in_unit, parse_metres
from ..tables.elevations import FOOT_M, UNDER_WATER, elevation_in_cell
from ..tables.placeholders import is_placeholder
from ..tables.record_set import Texts, combined
from ..tables.table import cell_text
from .options import DEPTH_ROLES, ELEVATION_ROLES, OTHER_AREA_ROLES

_ENTITY = re.compile(r"&#?\w+;")
# A verbatim elevation is the same one as a converted number that is this near.
_SAME_ELEVATION_M = 20


def said(cell: Any) -> str:
    """The cell's text, unless that only marks it as empty, as NA does."""
    text = cell_text(cell)
    return "" if is_blank(text) else text


def named(cell: Any) -> str:
    """The same, without placeholders such as "unknown" either."""
    text = said(cell)
    return "" if is_placeholder(text) else text


def descriptions(cells: Cells, columns: Sequence[int], stand_ins: Sequence[Texts]) -> tuple[Texts, NDArray[np.bool_]]:
    """Each row's description, and whether it has one of its own.

    That is the first of the columns that says anything. Failing that, the first of the `stand_ins` serves, such as the
    municipality. Failing that too, any placeholder stays, since decisions may have been stored under it.
    """
    written = [cells.texts(at, _description) for at in columns] or [cells.texts(None)]
    own = Texts.first_filled([column.without(is_placeholder) for column in written])
    return Texts.first_filled([own, *stand_ins, *written]), own.is_filled()


def _description(cell: Any) -> str:
    text = said(cell)
    # Portals export "cañon" as "ca&ntilde;on".
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def countries_and_states(cells: Cells, roles: Mapping[str, int]) -> tuple[Texts, Texts]:
    """NA is Namibia and ND is North Dakota, unless the rest of the row shows that they stand for a missing value."""
    country, state = (cells.texts(roles.get(level)) for level in ("country", "state"))
    if "NA" not in country.values and "ND" not in state.values:
        return country.without(is_blank), state.without(is_blank)
    others = [cells.texts(roles.get(role)) for role in ("county", "municipality", "locality", "collector", "date")]
    markers = [np.any([column.is_in(marker) for column in others], axis=0) for marker in ("NA", "ND")]
    row = [country, state, Texts.where(markers[0], "NA"), Texts.where(markers[1], "ND")]
    return combined(row, _country), combined(row, _state)


def _country(country: str, state: str, *markers: str) -> str:
    if country != "NA" or "NA" in (state, *markers):
        return said(country)
    countries = {code[:2] for code in state_codes(named(state), "NA")}
    return "" if countries - {"NA"} else country


def _state(country: str, state: str, *markers: str) -> str:
    is_north_dakota = state == "ND" and "ND" not in (country, *markers) and country_code(named(country)) in ("", "US")
    return state if is_north_dakota else said(state)


def higher_geography(cells: Cells, roles: Mapping[str, int]) -> Texts:
    """The row's other areas, from the widest to the smallest, as Darwin Core's higherGeography lists them."""
    columns = [cells.texts(roles[role], named) for role in OTHER_AREA_ROLES if role in roles]
    return combined(columns, lambda *areas: " | ".join(filter(None, areas))) if columns else cells.texts(None)


def stated_elevations(cells: Cells, roles: Mapping[str, int]) -> Texts:
    """What each row's columns say of its elevation, as one text with its unit; or else that it has a depth."""
    depths = (cells.texts(roles[role], _under_water) for role in DEPTH_ROLES if role in roles)
    return Texts.first_filled([_heights(cells, roles), *depths])


def _under_water(depth: Any) -> str:
    return UNDER_WATER if re.search("[1-9]", said(depth)) else ""


def _heights(cells: Cells, roles: Mapping[str, int]) -> Texts:
    if not roles.keys() & ELEVATION_ROLES.keys():
        return cells.texts(None)
    columns = [cells.texts(roles.get(role), named) for role in ELEVATION_ROLES]
    units = [_unit_in(cells.header[roles[role]]) if role in roles else "" for role in ELEVATION_ROLES]
    return combined(columns, partial(_stated_elevation, units[0], units[2]))


def _unit_in(heading: str) -> str:
    """Empty where the heading names none."""
    if metres_in_unit(heading) == FOOT_M:
        return "ft"
    return "m" if re.search(r"(?i)met(?:er|r)|[\W_]m\b", heading) else ""


def _stated_elevation(
    number_unit: str, verbatim_unit: str, lowest: str, highest: str, verbatim: str, precision: str, unit: str
) -> str:
    """The label's own words show how it was rounded, so they are preferred to numbers that agree with them."""
    ends = [with_unit(text, number_unit or unit or "m") for text in (lowest, highest)]
    readable = [end for end in dict.fromkeys(ends) if elevation_in_cell(end)]
    numbers = " to ".join(readable)
    if verbatim and not numbers:
        return with_unit(verbatim, verbatim_unit or unit or "m")
    converted, as_written = elevation_in_cell(numbers), elevation_in_cell(verbatim)
    if converted and as_written and abs(converted.lowest_m - as_written.lowest_m) <= _SAME_ELEVATION_M:
        return verbatim
    error = parse_metres(precision)
    return f"{numbers} ± {error:g} m" if numbers and error else numbers or lowest or highest


def with_unit(text: str, unit: str) -> str:
    """Adds the unit to a cell that has none."""
    if is_placeholder(text.removesuffix("ft.")):  # Symbiota writes "unknownft."
        return ""
    if elevation_in_cell(text) or not re.search(r"\d", text):
        return text
    # "1.250" has a mark of thousands, but "3.048" is ten feet and "12.345" is higher than any mountain.
    if re.fullmatch(r"\d\d?\.\d{3}", text) and (float(text) > 9 or round(float(text) / FOOT_M, 3) % 1 == 0):
        text = f"{float(text):.1f}"
    return f"{text} {unit}"
