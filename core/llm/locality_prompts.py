"""The questions that ask where one description is."""

from collections.abc import Iterator, Sequence

from ..geodesy import from_cartesian
from ..georeference.anchors import RELATED
from ..georeference.candidates import Query
from ..georeference.knowledge import Knowledge
from ..georeference.queries import query_batches
from ..georeference.resting import anchor_marks
from ..progress import Progress
from ..records.marks import Marks, marks_of
from ..records.specimens import Specimen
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
    records: Sequence[Specimen], knowledge: Knowledge, prompts: Prompts, progress: Progress
) -> Iterator[tuple[Question, Marks]]:
    """Each question, with the marks of the places and records that it shows."""
    for queries in query_batches(records, knowledge, progress):
        for query in queries:
            prompt = prompts.fill(
                "locality-grounded",
                **_about(query.record),
                candidates="\n".join(dict.fromkeys(_candidates(query))) or "None was found.",
                similar="\n".join(dict.fromkeys(_similar(query, knowledge))) or "None was found.",
            )
            places = [anchor_marks(anchor) for clause in query.clauses for anchor in clause.anchors]
            similar = [knowledge.reference[row] for row in query.neighbours[:_SIMILAR_SHOWN]]
            yield Question(prompt, REASONED_POINT), marks_of([*places, *similar])


def _candidates(query: Query) -> Iterator[str]:
    for anchor in (anchor for clause in query.clauses for anchor in clause.anchors):
        entry = anchor.entry
        notes = _region(entry.feature_type, entry.county, entry.state) if entry else "placed from other specimens"
        notes = _region(notes, "only a related name" if anchor.match == RELATED else "")
        position = written(*map(float, from_cartesian(anchor.point)))
        yield f"- {quoted(f'{anchor.name} ({notes})' if notes else anchor.name)} at {position}"


def _similar(query: Query, knowledge: Knowledge) -> Iterator[str]:
    for other in (knowledge.reference[row] for row in query.neighbours[:_SIMILAR_SHOWN]):
        region = _region(other.county, other.state)
        where = f" in {quoted(region)}" if region else ""
        yield f"- {quoted(other.description)}{where} at {written(other.latitude, other.longitude)}"
