"""Georeferences the records of a table, by any method."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..geodesy import Array
from ..geography.index import Gazetteer
from ..geography.land_survey import SurveyLayer
from ..groups import first_rows, numbered
from ..language.parser.spans import Recogniser
from ..places.locate.relation_model import RelationModel
from ..progress import Progress
from ..settings import AUTO_LANGUAGE
from ..tables.record_set import Keys, Records
from ..tables.table import Transform
from .answers import Answers, Georeferencer
from .learn.descriptions import read_all
from .learn.knowledge import Knowledge

if TYPE_CHECKING:
    from ..geography.maps.maps import Maps


def knowledge_for(
    records: Records,
    asked: Keys,
    evidence: Keys,
    gazetteer: Gazetteer,
    progress: Progress,
    transform: Transform | None = None,
    survey_layer: SurveyLayer | None = None,
    model: RelationModel | None = None,
    maps: "Maps | None" = None,
    language: str = AUTO_LANGUAGE,
    recognise: Recogniser | None = None,
) -> Knowledge:
    """Reads the descriptions, for a georeferencer that learns from the keys `evidence` and answers those `asked`."""
    keys = np.r_[evidence, asked]
    descriptions = read_all(
        [records.description.take(keys)], gazetteer, progress, records.country.take(keys), language, recognise
    )
    return Knowledge(records.take(evidence), gazetteer, descriptions, transform, survey_layer, model, maps)


def answers(records: Records, asked: Keys, evidence: Keys, method: Georeferencer, progress: Progress) -> Answers:
    """An answer for every record, by its key. `method` has the `knowledge_for` the same records and keys.

    Records that say the same are worked out once, and so agree. One that is also evidence is left out of its own.
    """
    own_rows = rows_among(evidence, len(records))
    firsts, stand_ins = progress.wait_for(lambda: first_alike(asked, [own_rows, *_what_they_say(records)]))
    return method.georeference(records.take(firsts), progress, own_rows[firsts]).take(stand_ins)


def _what_they_say(records: Records) -> list[Array]:
    texts = records.description, records.country, records.state, records.county, records.collector
    date = np.where(records.collector.each(bool, bool), records.date.codes, -1)  # A date alone tells nothing.
    columns = records.municipality, records.island, records.higher_geography, records.stated_elevation
    others = [one for one in columns if one.has_text]
    return [*(column.codes for column in (*texts, *others)), date, records.withheld.astype(np.int8)]


def rows_among(keys: Keys, count: int) -> Array:
    """For each of `count` records, its place among the keys, or -1."""
    rows = np.full(count, -1, np.int32)
    rows[keys] = np.arange(len(keys))
    return rows


def first_alike(keys: Keys, columns: Sequence[Array]) -> tuple[Keys, Array]:
    """Of the keys that agree in all the columns, the first; and for every record, its first's place there, or -1."""
    labels = numbered(*(column[keys] for column in columns))
    firsts = keys[first_rows(labels)]
    in_order = np.sort(firsts)
    stand_ins = np.full(len(columns[0]), -1, np.int32)
    stand_ins[keys] = rows_among(in_order, len(stand_ins))[firsts][labels]
    return in_order, stand_ins
