"""The second paper's methods: a language model turns a whole description into a point."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..evidence.scatter import FAR_KM
from ..geodesy import cartesian, distance_km
from ..geography.index import Gazetteer
from ..places.places import FAR
from ..progress import Progress
from ..records.answers import Answers
from ..records.gazetteer_matching import PAPER
from ..records.learn.knowledge import Knowledge
from ..records.rank.georeferencer import RankedGeoreferencer
from ..records.results import GEOREFERENCED, REFUSED, WAITING, Alternative, Georeference
from ..settings import LlmLocalitySettings
from ..tables.marks import UNMARKED, Marks, marks_of
from ..tables.record_set import Keys, Records, Specimen
from .client import Llm
from .locality_prompts import grounded_questions, pattern_question, tuned_question
from .points import Point, point_in
from .questions import Question, Unusable


@dataclass(frozen=True)
class LlmGeoreferencer:
    method: ClassVar[str] = "llm"
    protocol: ClassVar[str] = f"Relatum LLM georeferencer, after {PAPER}"

    knowledge: Knowledge
    llm: Llm
    settings: LlmLocalitySettings = field(default_factory=LlmLocalitySettings)
    countries: Gazetteer = field(default_factory=Gazetteer)
    """Their outlines."""

    def questions(self, records: Records, own_rows: Keys | None, progress: Progress) -> list[tuple[Question, Marks]]:
        """Each with the marks of the other records that it shows."""
        return [(pattern_question(record, self.settings.pattern, self.llm.prompts), UNMARKED) for record in records]

    def georeference(self, records: Records, progress: Progress, own_rows: Keys | None = None) -> Answers:
        asked = self.questions(records, own_rows, progress.part(0, 0.1))
        questions = [question for question, _ in asked]
        replies = self.llm.ask(questions, progress.part(0.1, 0.85))
        results: dict[int, Georeference] = {}
        points: dict[int, Point] = {}
        for key, (question, reply) in enumerate(zip(questions, replies, strict=True)):
            try:
                points[key] = point_in(reply, question.fields)
            except Unusable as unusable:
                status = WAITING if unusable.status == WAITING else REFUSED
                results[key] = Georeference(status, f"{unusable.status.capitalize()}: {unusable.remarks}")
        if points:
            keys, judge = np.array(list(points)), RankedGeoreferencer(self.knowledge)
            own = None if own_rows is None else own_rows[keys]
            checks = judge.georeference(records.take(keys), progress.part(0.85, 1), own)
            for (key, point), check in zip(progress.watch(points.items()), checks, strict=True):
                results[key] = self._checked(records[key], point, check)
        return Answers.of([_marked(results[key], marks) for key, (_, marks) in enumerate(asked)])

    def _checked(self, record: Specimen, point: Point, check: Georeference) -> Georeference:
        """A language model's own idea of its error cannot be trusted, so the ranked method judges and sizes it."""
        model = self.llm.server.model
        account = f"{model}: {point.reasoning}" if point.reasoning else f"By {model}."
        fits = list(check.alternatives)
        radius = None
        if check.latitude is not None and check.longitude is not None:
            fits.insert(
                0, Alternative(check.latitude, check.longitude, check.radius_km, check.account, (), check.marks)
            )
        apart = [float(distance_km(fit.latitude, fit.longitude, point.latitude, point.longitude)) for fit in fits]
        if check.status == GEOREFERENCED:
            radius = apart[0] + (check.radius_km or 0)
            clear = min(km - (fit.radius_km or 0) for km, fit in zip(apart, fits, strict=True))
            fault = f"{min(apart):,.0f} km from any place that fits" if clear > self.settings.reach_km else ""
        else:
            fault = self._outside_its_area(record, point)
        if fault:
            own = Alternative(point.latitude, point.longitude, None, account)
            remarks = f"{FAR.capitalize()}: the model's point is {fault}; see the alternatives."
            return Georeference(REFUSED, remarks, alternatives=[*fits, own])
        if radius is None:
            account += " Neither the gazetteers nor the records confirm it, so its uncertainty is unknown."
        return Georeference(
            GEOREFERENCED, account, point.latitude, point.longitude, radius, sources=[f"the language model {model}"]
        )

    @cached_property
    def _outlines(self) -> dict[str, int]:
        canonical, entries = self.knowledge.areas.countries.canonical, self.countries.entries
        return {canonical(name): at for at, one in enumerate(entries) for name in (one.name, *one.variants) if name}

    def _outside_its_area(self, record: Specimen, point: Point) -> str:
        """A state or county is known only by a scatter of points, so there only a gross error shows."""
        areas = self.knowledge.areas
        _, state, county = areas.find(record.country, record.state, record.county)
        position = cartesian(point.latitude, point.longitude)
        outline = self._outlines.get(areas.countries.canonical(record.country))
        abroad = 0 if outline is None else self.countries.distance_km(outline, position)
        if abroad > self.settings.reach_km:
            return f"{abroad:,.0f} km from {record.country}"
        for level, area, name in ((areas.states, state, record.state), (areas.counties, county, record.county)):
            if level.distance_km(np.array([area]), position[None])[0] >= FAR_KM > self.settings.reach_km:
                return f"over {FAR_KM:,.0f} km from {name}"
        return ""


def _marked(result: Georeference, marks: Marks) -> Georeference:
    """The model's point and its words may repeat anything that it was shown."""
    alternatives = [one._replace(marks=marks_of([one.marks, marks])) for one in result.alternatives]
    return replace(result, marks=marks, alternatives=alternatives)


class GroundedGeoreferencer(LlmGeoreferencer):
    method: ClassVar[str] = "llm-grounded"
    protocol: ClassVar[str] = (
        "Relatum LLM georeferencer, given candidates and similar records (docs/llm.md in the plugin)"
    )

    def questions(self, records: Records, own_rows: Keys | None, progress: Progress) -> list[tuple[Question, Marks]]:
        return list(grounded_questions(records, own_rows, self.knowledge, self.llm.prompts, progress))


class TunedGeoreferencer(LlmGeoreferencer):
    method: ClassVar[str] = "llm-tuned"
    protocol: ClassVar[str] = f"Relatum fine-tuned LLM georeferencer, after {PAPER}"

    def questions(self, records: Records, own_rows: Keys | None, progress: Progress) -> list[tuple[Question, Marks]]:
        return [(tuned_question(record, self.llm.prompts), UNMARKED) for record in records]
