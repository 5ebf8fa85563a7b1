"""The questions that ask where one description is."""

from collections.abc import Iterator

import numpy as np

from ..geodesy import from_cartesian
from ..groups import Groups
from ..per_group import taken
from ..progress import Progress
from ..records.learn.knowledge import Knowledge
from ..records.learn.meanings import RELATED
from ..records.rank.cases import cases_for
from ..records.rank.clauses import Candidates
from ..records.rank.questions import questions_about
from ..tables.marks import Marks, marks_of
from ..tables.record_set import Keys, Records, Specimen
from .points import POINT, REASONED_POINT, written
from .prompts import Prompts, quoted
from .questions import Question

_SIMILAR_SHOWN = 5


def _region(*areas: str) -> str:
    return ", ".join(filter(None, areas))


def _about(record: Specimen) -> dict[str, str]:
    region = _region(record.county, record.state, record.country)
    return {"description": quoted(record.description), "region": quoted(region) if region else "not stated"}


def pattern_question(record: Specimen, pattern: str, prompts: Prompts) -> Question:
    prompt = prompts.fill(f"locality-{pattern.replace(' ', '-')}", **_about(record))
    return Question(prompt, REASONED_POINT if "chain of thought" in pattern else POINT)


def tuned_question(record: Specimen, prompts: Prompts) -> Question:
    """The same in training and in use."""
    return Question(prompts.fill("locality-tuned", **_about(record)), is_short=True)


def grounded_questions(
    records: Records, own_rows: Keys | None, knowledge: Knowledge, prompts: Prompts, progress: Progress
) -> Iterator[tuple[Question, Marks]]:
    """Each question, with the marks of the places and records that it shows."""
    progress = knowledge.learn_first(len(records), progress)
    for cases in cases_for(questions_about(records, own_rows, knowledge, progress), knowledge, progress):
        clauses = cases.clauses
        by_question = Groups.of_sizes(clauses.by_question.sum(clauses.by_clause.sizes))
        for number, record in enumerate(cases.questions.records):
            candidates = taken(clauses.candidates, np.r_[by_question.span(number)])
            similar = [knowledge.reference[row] for row in cases.neighbours.rows[number, :_SIMILAR_SHOWN] if row >= 0]
            prompt = prompts.fill(
                "locality-grounded",
                **_about(record),
                candidates="\n".join(dict.fromkeys(_candidates(candidates, knowledge))) or "None was found.",
                similar="\n".join(dict.fromkeys(map(_similar, similar))) or "None was found.",
            )
            places = map(knowledge.anchors.marks, candidates.anchor.tolist())
            yield Question(prompt, REASONED_POINT), marks_of([*places, *similar])


def _candidates(candidates: Candidates, knowledge: Knowledge) -> Iterator[str]:
    for anchor, match, point in zip(candidates.anchor.tolist(), candidates.match, candidates.point, strict=True):
        name, entry = knowledge.anchors.name(anchor), knowledge.anchors.entry(anchor)
        notes = _region(entry.feature_type, entry.county, entry.state) if entry else "placed from other specimens"
        notes = _region(notes, "only a related name" if match == RELATED else "")
        position = written(*map(float, from_cartesian(point)))
        yield f"- {quoted(f'{name} ({notes})' if notes else name)} at {position}"


def _similar(other: Specimen) -> str:
    region = _region(other.county, other.state)
    where = f" in {quoted(region)}" if region else ""
    return f"- {quoted(other.description)}{where} at {written(other.latitude, other.longitude)}"
