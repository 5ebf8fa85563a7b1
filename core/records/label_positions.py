"""Lets the coordinates that a table has only in its verbatim columns be weighed as those in a description are."""

from dataclasses import replace

import numpy as np

from ..geography.survey_references import read_survey
from ..language.written_coordinates import read_written
from ..specimens.whole import NO_TEXT, WholeTable
from ..tables.coordinates import NO_COORDINATES
from ..tables.position_columns import has_plain_decimals
from ..tables.record_set import Records, Texts, combined


def with_labels_asked(table: WholeTable) -> tuple[WholeTable, Records]:
    """The table without the positions that only its verbatim columns give, and the records to reason with.

    Those keep the positions, as evidence for the others, and have the label's words after their descriptions. So such
    a row's decimal columns are filled in, with a radius, once the rest of its record has had its say.
    """
    reader, cells, records = table.positions, table.cells, table.records
    has_label = np.zeros(len(table), bool)
    for source in filter(lambda source: source.is_label, reader.sources):
        has_label |= cells.columns[source.y].is_valid().to_numpy()
    if has_label.any():
        has_label &= np.isnan(cells.points[:, 0]) & ~has_plain_decimals(cells, reader)
        has_label &= table.lacks_coordinates | ~table.unplaced.is_filled()
    if reader.sources and reader.sources[0].is_label:  # They are the table's only coordinates, and not to be doubted.
        has_label &= table.lacks_coordinates
    if not len(rows := np.flatnonzero(has_label)):
        return table, records

    def label(country: str, *texts: str) -> str:
        """Nothing, if it has no coordinates or survey reference."""
        text = reader.label_text(dict(zip(reader.used, texts, strict=True)))
        if read_written(text, country, reader.transform):
            return text
        return survey.text if (survey := read_survey(text)) else ""

    columns = [records.country, *map(cells.texts, reader.used)]
    labels = np.full(len(table), "", object)
    labels[rows] = combined([column.take(rows) for column in columns], label).tolist()
    is_asked = labels.astype(bool)
    descriptions = combined([records.description, Texts.of(labels)], lambda *texts: "; ".join(filter(None, texts)))
    latitude, longitude = (np.where(is_asked, np.nan, column) for column in (records.latitude, records.longitude))
    unplaced = Texts.first_filled([table.unplaced, Texts.where(is_asked, NO_COORDINATES)])
    lacked_text = is_asked & table.unusable.is_in(NO_TEXT)
    unusable = combined([table.unusable, Texts.where(lacked_text, "no")], lambda reason, no: "" if no else reason)
    without = replace(records, latitude=latitude, longitude=longitude)
    return replace(table, records=without, unplaced=unplaced, unusable=unusable), replace(
        records, description=descriptions
    )
