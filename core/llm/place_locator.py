"""The paper's third method: a language model reads a place's descriptions and coordinates, and answers with a point."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ..geodesy import Array, distance_km
from ..language.relations import IMPLICIT
from ..places.inversion import implied_positions, specimen_positions
from ..places.locate.calibrated import CalibratedLocator
from ..places.locate.estimates import Estimate, Estimates, without_estimate
from ..places.locate.published import PAPER
from ..places.places import FAR, LOCATED, Place, Places
from ..progress import Progress
from ..settings import LlmPlaceSettings
from .client import Llm
from .masking import PLACEHOLDER, Mask
from .points import POINT, REASONED_POINT, Point, point_in, written
from .prompts import quoted
from .questions import Question, Reply, Unusable


@dataclass(frozen=True)
class LlmLocator:
    method: ClassVar[str] = "llm"
    protocol: ClassVar[str] = f"Relatum LLM locator, after {PAPER}"

    llm: Llm
    settings: LlmPlaceSettings = field(default_factory=LlmPlaceSettings)
    calibrated: CalibratedLocator = field(default_factory=CalibratedLocator)
    """A language model's own idea of its error cannot be trusted, so the radius and the agreement come from this."""

    def locate(self, places: Places, progress: Progress) -> Estimates:
        each = list(progress.watch(places, every=64))
        shown = [self._shown(place) for place in progress.watch(each)]
        questions = [self._question(*pair) for pair in zip(progress.part(0, 0.05).track(each), shown, strict=True)]
        replies = self.llm.ask(questions, progress.part(0.05, 0.95))
        checks = self.calibrated.locate(places, progress.part(0.95, 1))
        return Estimates.of(map(self._estimate, progress.watch(each, every=64), shown, questions, replies, checks))

    def log_likelihood(self, place: Place, latitudes: Array, longitudes: Array) -> Array:
        return self.calibrated.log_likelihood(place, latitudes, longitudes)

    def _shown(self, place: Place) -> list[int]:
        """One mention for each distinct record. Where there are too many, the most telling."""

        def rank(index: int) -> tuple[object, ...]:
            specimen, reading = place.mentions[index].specimen, place.mentions[index].reading
            telling = reading.relation in IMPLICIT, reading.distance_km or 0, reading.names
            # The rest makes the prompt, and so its stored answer, the same whatever the order of the records.
            return *telling, specimen.description, specimen.latitude, specimen.longitude

        distinct: dict[tuple[str, float, float], int] = {}
        for index in sorted(range(len(place.mentions)), key=rank):
            specimen = place.mentions[index].specimen
            text = specimen.description or place.mentions[index].reading.phrase
            distinct.setdefault((text.casefold(), specimen.latitude, specimen.longitude), index)
        return list(distinct.values())[: self.settings.max_descriptions]

    def _question(self, place: Place, shown: Sequence[int]) -> Question:
        mask = Mask(place) if self.settings.mask_names else None
        lines = []
        for number, mention in enumerate((place.mentions[index] for index in shown), start=1):
            specimen = mention.specimen
            text = mask.hide(mention) if mask else specimen.description or mention.reading.phrase
            lines.append(f"{number}. {quoted(text)} at {specimen.latitude:.5f}, {specimen.longitude:.5f}")
        name = quoted(PLACEHOLDER if mask else place.name)
        prompt = self.llm.prompts.fill(f"place-{self.settings.variant}", name=name, records="\n".join(lines))
        return Question(prompt, REASONED_POINT if self.settings.variant == "reasoning" else POINT)

    def _estimate(
        self, place: Place, shown: Sequence[int], question: Question, reply: Reply, check: Estimate
    ) -> Estimate:
        try:
            point = point_in(reply, question.fields)
        except Unusable as unusable:
            return without_estimate(place, unusable.status, self._unmasked(unusable.remarks, place))
        reasoning = self._unmasked(point.reasoning, place)
        if (apart := _km_from_evidence(point, place)) > self.settings.reach_km:
            remarks = f"The model gave {written(*point[:2])}, {apart:,.0f} km from the nearest evidence. {reasoning}"
            return without_estimate(place, FAR, remarks.strip())
        from_check = float(distance_km(point.latitude, point.longitude, check.latitude or 0, check.longitude or 0))
        return Estimate(
            LOCATED,
            f"{self.llm.server.model}: {reasoning}" if reasoning else f"By {self.llm.server.model}.",
            point.latitude,
            point.longitude,
            from_check + (check.radius_km or 0),
            weights=[float(index in shown) for index in range(len(place.mentions))],
            agreement=[agrees if index in shown else None for index, agrees in enumerate(check.agreement)],
        )

    def _unmasked(self, text: str, place: Place) -> str:
        return text.replace(PLACEHOLDER, place.name) if self.settings.mask_names else text


def _km_from_evidence(point: Point, place: Place) -> float:
    """To the nearest specimen, or the nearest end of an inverted offset."""
    latitudes, longitudes = np.hstack([specimen_positions(place.mentions), implied_positions(place.mentions)])
    return float(distance_km(latitudes, longitudes, point.latitude, point.longitude).min())
