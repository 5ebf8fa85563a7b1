"""What georeferencing and checking share in working region by region."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...geodesy import Array
from ...geography.index import Gazetteer
from ...geography.land_survey import SurveyLayer
from ...places.locate.relation_model import RelationModel
from ...tables.record_set import Keys, Records
from ...tables.table import Transform
from ..sources import Sources
from . import dividing
from .dividing import Region, regions_by_state

if TYPE_CHECKING:
    from ...geography.maps.maps import Maps


class Shared(NamedTuple):
    """What every region is given whole."""

    gazetteer: Gazetteer
    transform: Transform | None
    survey_layer: SurveyLayer | None
    model: RelationModel | None
    maps: "Maps | None"
    language: str

    @classmethod
    def of(cls, gazetteer: Gazetteer, sources: Sources) -> "Shared":
        return cls(
            gazetteer, sources.transform, sources.survey_layer, sources.model, sources.maps, sources.options.language
        )


def divided(records: Records, asked: Keys, evidence: Keys, gazetteer: Gazetteer) -> list[Region]:
    """Each region goes through the whole gazetteer, so none is made smaller than that."""
    return regions_by_state(records, asked, evidence, max(dividing.MOST_RECORDS, len(gazetteer)))


class Part(NamedTuple):
    """A region's records by themselves, numbered from 0."""

    records: Records
    own: Keys
    evidence: Keys
    needs_whole_answer: Array
    """False for the records whose answer's words are enough."""

    @classmethod
    def of(cls, records: Records, region: Region, needs_whole_answer: Array) -> "Part":
        keys = np.union1d(region.own, region.evidence)
        own, evidence = keys.searchsorted(region.own), keys.searchsorted(region.evidence)
        return cls(records.take(keys).compact(), own, evidence, needs_whole_answer[keys])


def places_among(regions: Sequence[Region], count: int) -> Keys:
    """For each of `count` records, where its result is among those of all the regions in turn, or -1."""
    places = np.full(count, -1)
    own = np.concatenate([region.own for region in regions])
    places[own] = np.arange(len(own))
    return places
