"""A language model reads the relations that the grammar could not, and the calibrated model does the geometry."""

import re
from dataclasses import dataclass, field, replace
from typing import ClassVar

from ..folding import fold
from ..geodesy import Array
from ..language.compass import POINTS
from ..language.lexicon import english
from ..language.mentions import Mention, Reading
from ..language.parser.cues import MAX_OFFSET_KM, MEASURED
from ..language.parser.words import vocabulary
from ..language.relations import RELATIONS
from ..places.locate.calibrated import CalibratedLocator
from ..places.locate.estimates import Estimate, Estimates, without_estimate
from ..places.places import NOT_SENT, UNREADABLE, WAITING, Place, Places
from ..progress import Progress
from .client import Llm
from .masking import PLACEHOLDER, Mask
from .prompts import quoted
from .questions import Fields, Question, Reply, Unusable, values_of

_FIELDS: Fields = {
    "words": {"type": "string"},
    "relation": {"type": "string", "enum": list(RELATIONS)},
    "bearing": {"type": "string", "enum": ["none", *POINTS]},
    "distance": {"type": ["number", "null"]},
    "unit": {"type": "string", "enum": ["none", "km", "m", "mi", "yd", "ft", "chain"]},
}
_VOCABULARY = "\n".join(f"- {relation}: {meaning}" for relation, meaning in RELATIONS.items())
_CLAUSE_END = re.compile(r"[,;:()]|(?<=\w{4})\.\s")
_WORD = re.compile(r"\w+")
_READINGS_IN_REMARKS = 5


@dataclass(frozen=True)
class HybridLocator:
    method: ClassVar[str] = "hybrid"
    protocol: ClassVar[str] = "Relatum calibrated locator, with relations read by an LLM (docs/llm.md in the plugin)"

    llm: Llm
    mask_names: bool = True
    calibrated: CalibratedLocator = field(default_factory=CalibratedLocator)
    _reread: dict[str, Place] = field(default_factory=dict)
    """By its ID, each place with the relations that the model read."""

    def locate(self, places: Places, progress: Progress) -> Estimates:
        each = list(progress.watch(places, every=64))
        texts = {mention: text for place in progress.part(0, 0.05).track(each) for mention, text in self._unread(place)}
        questions = [
            Question(
                self.llm.prompts.fill(
                    "place-relation",
                    name=quoted(PLACEHOLDER if self.mask_names else mention.reading.name),
                    description=quoted(text),
                    relations=_VOCABULARY,
                ),
                _FIELDS,
            )
            for mention, text in texts.items()
        ]
        readings: dict[Mention, Reading] = {}
        failures: dict[Mention, Unusable] = {}
        for (mention, text), reply in zip(
            texts.items(), self.llm.ask(questions, progress.part(0.05, 0.9)), strict=True
        ):
            try:
                readings[mention] = _reading(mention.reading, text, reply)
            except Unusable as unusable:
                failures[mention] = unusable
        reread = [
            replace(place, mentions=[Mention(one.specimen, readings.get(one, one.reading)) for one in place.mentions])
            for place in progress.watch(each)
        ]
        self._reread.update({place.place_id: place for place in reread})
        estimates = self.calibrated.locate(Places.of(reread), progress.part(0.9, 1))
        return Estimates.of(self._annotated(*pair, readings, failures) for pair in zip(each, estimates, strict=True))

    def log_likelihood(self, place: Place, latitudes: Array, longitudes: Array) -> Array:
        return self.calibrated.log_likelihood(self._reread.get(place.place_id, place), latitudes, longitudes)

    def _unread(self, place: Place) -> list[tuple[Mention, str]]:
        mentions = list(filter(may_hide_a_relation, place.mentions))
        mask = Mask(place) if mentions and self.mask_names else None
        return [(mention, mask.hide(mention) if mask else mention.specimen.description) for mention in mentions]

    def _annotated(
        self, place: Place, estimate: Estimate, readings: dict[Mention, Reading], failures: dict[Mention, Unusable]
    ) -> Estimate:
        failed = [failures[mention] for mention in place.mentions if mention in failures]
        if unasked := next((one for one in failed if one.status in (WAITING, NOT_SENT)), None):
            return without_estimate(place, unasked.status, unasked.remarks)
        found = (readings[one] for one in place.mentions if one in readings and readings[one].relation != "listed")
        notes = [estimate.remarks]
        if phrases := list(dict.fromkeys(reading.phrase for reading in found)):
            more = "; …" if len(phrases) > _READINGS_IN_REMARKS else "."
            notes.append(f"{self.llm.server.model} read: {'; '.join(phrases[:_READINGS_IN_REMARKS])}{more}")
        if failed:
            statuses = ", ".join(sorted({one.status for one in failed}))
            notes.append(f"The grammar's reading stands for {len(failed):,} of its mentions ({statuses}).")
        estimate.remarks = " ".join(filter(None, notes))
        return estimate


def may_hide_a_relation(mention: Mention) -> bool:
    """The grammar found none, yet the name's clause has other words, or the description a number that nothing used."""
    reading, description = mention.reading, mention.specimen.description
    before, name, after = description.partition(reading.name)
    if reading.relation != "listed" or not name:
        return False
    clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
    return bool(_WORD.search(clause)) or (not reading.other_relations and any(map(str.isdigit, before + after)))


def _reading(listed: Reading, description: str, reply: Reply) -> Reading:
    values = values_of(reply, _FIELDS)
    relation = values["relation"]
    if relation == "listed":
        return listed
    # A relation is believed only if the model can point to its words.
    words = _plain(values["words"])
    if not words or words not in _plain(description) or words in (_plain(listed.name), _plain(PLACEHOLDER)):
        raise Unusable(UNREADABLE, "")
    bearing = None if values["bearing"] == "none" else POINTS.index(values["bearing"]) * 22.5
    if relation not in MEASURED:
        return listed._replace(relation=relation, bearing=bearing if relation == "side" else None)
    km = None
    if values["distance"] is not None:
        km = min(values["distance"], 1e9) * vocabulary(english())[values["unit"]].unit_km
    if (km is None and bearing is None) or not (km is None or 0 < km <= MAX_OFFSET_KM):
        raise Unusable(UNREADABLE, "")
    relation = "direction" if km is None else "distance" if bearing is None else "offset"
    return listed._replace(relation=relation, bearing=bearing, distance_km=km, legs=int(relation == "offset"))


def _plain(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))
