"""Lets the coordinates that a table has only in its verbatim columns be weighed as those in a description are."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..geodesy import distance_km
from ..geography.survey_references import read_survey
from ..language.written_coordinates import read_written
from ..progress import SILENT
from ..specimens.views import changed_views, emptied_views
from ..specimens.whole import NO_TEXT, WholeTable
from ..tables.coordinates import NO_COORDINATES, ZERO_COORDINATES
from ..tables.position_columns import has_plain_decimals, radii_m, written_positions
from ..tables.positions import PositionReader
from ..tables.record_set import Records, Texts, combined
from ..tables.steps import IMPORT, own_columns
from .darwin_core import DATUM, LATITUDE, LONGITUDE, RADIUS

# More than a file format's rounding moves a point.
_SAME_KM = 0.002


def with_labels_asked(table: WholeTable) -> tuple[WholeTable, Records, NDArray[np.bool_]]:
    """The table without the positions that only its verbatim columns give, the records to reason with, and those rows.

    The records keep the positions, as evidence for the others, and have the label's words after their descriptions. So
    such a row's decimal columns are filled in, with a radius, once the rest of its record has had its say.
    """
    labels, records = label_texts(table), table.records
    if not (is_asked := labels.is_filled()).any():
        return table, records, is_asked
    descriptions = combined([records.description, labels], lambda *texts: "; ".join(filter(None, texts)))
    return _without_positions(table, is_asked), replace(records, description=descriptions), is_asked


def label_texts(table: WholeTable) -> Texts:
    """The coordinates or survey reference of each row that has them only in its verbatim columns, or ""."""
    _, reader = _own_columns(table)
    if not len(rows := np.flatnonzero(_may_have_only_a_label(table, reader))):
        return Texts.empty(len(table))

    def label(country: str, *texts: str) -> str:
        text = reader.label_text(dict(zip(reader.used, texts, strict=True)))
        if read_written(text, country, reader.transform):
            return text
        return survey.text if (survey := read_survey(text)) else ""

    columns = [table.records.country, *map(table.cells.texts, reader.used)]
    labels = np.full(len(table), "", object)
    labels[rows] = combined([column.take(rows) for column in columns], label).tolist()
    return Texts.of(labels)


def _own_columns(table: WholeTable) -> tuple[dict[str, int], PositionReader]:
    """The roles and the reader of the user's own columns, which in an imported layer stand behind the views."""
    header = table.cells.header
    return table.reader_among(own_columns(header)) if IMPORT.was_taken(header) else (table.roles, table.positions)


def _may_have_only_a_label(table: WholeTable, reader: PositionReader) -> NDArray[np.bool_]:
    cells, has_label = table.cells, np.zeros(len(table), bool)
    for source in filter(lambda source: source.is_label, reader.sources):
        has_label |= cells.columns[source.y].is_valid().to_numpy()
    if not has_label.any():
        return has_label
    has_label &= ~has_plain_decimals(cells, reader) & (table.lacks_coordinates | ~table.unplaced.is_filled())
    if reader.sources[0].is_label:  # They are the table's only coordinates, and not to be doubted.
        has_label &= table.lacks_coordinates
    if not IMPORT.was_taken(cells.header):
        return has_label & np.isnan(cells.points[:, 0])

    # An imported row's point counts as the label's only while it is still what the user's own cells give.
    changed = changed_views(cells)
    has_label &= ~np.logical_or(changed.get(LATITUDE, False), changed.get(LONGITUDE, False))
    own, unplaced = written_positions(cells, reader, SILENT, has_label)
    is_same = distance_km(*own.T, *table.points[has_label].T) <= _SAME_KM
    is_sound = unplaced.is_in("", NO_COORDINATES, ZERO_COORDINATES)
    shows_none = ~cells.named(LATITUDE).is_filled() & np.isnan(cells.points[:, 0])
    has_label[has_label] = is_same | (is_sound & shows_none[has_label])
    return has_label


def _without_positions(table: WholeTable, rows: NDArray[np.bool_]) -> WholeTable:
    """The table as if those rows' labels had not been read, which may have given them a radius too."""
    cells, records = table.cells, table.records
    loses_radius = rows & ~(radii_m(cells, _own_columns(table)[0], "uncertainty") > 0)
    if IMPORT.was_taken(cells.header):
        loses_radius &= ~changed_views(cells).get(RADIUS, np.False_)
        cells = emptied_views(cells, {LATITUDE: rows, LONGITUDE: rows, DATUM: rows, RADIUS: loses_radius})
    latitude, longitude = (np.where(rows, np.nan, column) for column in (records.latitude, records.longitude))
    radii = np.where(loses_radius, np.nan, records.uncertainty_m)
    return replace(
        table,
        cells=cells,
        records=replace(records, latitude=latitude, longitude=longitude, uncertainty_m=radii),
        unplaced=Texts.first_filled([table.unplaced, Texts.where(rows, NO_COORDINATES)]),
        unusable=table.unusable.emptied(rows & table.unusable.is_in(NO_TEXT)),
    )
