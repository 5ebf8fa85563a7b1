"""What georeferencing and checking share in working region by region."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from ...geodesy import Array
from ...geography.index import Gazetteer
from ...geography.land_survey import SurveyLayer
from ...places.locate.relation_model import RelationModel
from ...records.answers import ANSWER_STATUSES, Answers
from ...records.results import Georeference
from ...tables.record_set import Keys, Records, Texts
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


@dataclass(frozen=True)
class _Finished:
    accounts: pa.Array
    wholes: dict[int, Georeference]

    def account(self, number: int) -> str:
        return str(self.accounts[number].as_py())

    def georeference(self, number: int) -> Georeference:
        return self.wholes[number]


def finished(answers: Answers, needs_whole: Array, needs_account: bool) -> Answers:
    """The same answers, put into words now, so that all that was learned for them can be let go."""
    numbers, firsts, renumbered = np.unique(answers.numbers, return_index=True, return_inverse=True)
    accounts = answers.take(firsts).accounts() if needs_account else [""] * len(numbers)
    wholes = {number: answers[firsts[number]] for number in np.unique(renumbered[needs_whole]).tolist()}
    details = _Finished(pa.array(accounts, pa.large_string()), wholes)
    kept = np.where(answers.numbers < 0, -1, renumbered)
    return Answers(answers.status, answers.latitude, answers.longitude, answers.radius_km, kept, details)


def joined_answers(parts: Sequence[Answers]) -> Answers:
    """Finished answers, one part after another."""
    numbers, accounts, start = [], [], 0
    wholes: dict[int, Georeference] = {}
    for part in parts:
        assert isinstance(part.details, _Finished)  # nosec B101
        numbers.append(np.where(part.numbers < 0, -1, part.numbers + start))
        wholes |= {start + number: whole for number, whole in part.details.wholes.items()}
        accounts.append(part.details.accounts)
        start += len(accounts[-1])
    status = Texts(np.concatenate([part.status.codes for part in parts]), ANSWER_STATUSES)
    latitude, longitude, radius_km = np.hstack([(part.latitude, part.longitude, part.radius_km) for part in parts])
    return Answers(
        status, latitude, longitude, radius_km, np.concatenate(numbers), _Finished(pa.chunked_array(accounts), wholes)
    )


def places_among(regions: Sequence[Region], count: int) -> Keys:
    """For each of `count` records, where its result is among those of all the regions in turn, or -1."""
    places = np.full(count, -1)
    own = np.concatenate([region.own for region in regions])
    places[own] = np.arange(len(own))
    return places
