"""Fine-tunes a spaCy pipeline on descriptions whose place names have been marked."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import RelatumError
from ..language.parser.spacy_recogniser import PLACE_LABELS, load_pipeline
from ..progress import Progress
from ..specimens.options import SPECIMEN_ROLES
from ..tables.columns import Roles, describe_header, find_columns
from ..tables.table import SkippedRow, Table, cell_text

MARKED_ROLES: Roles = {
    "locality": (*SPECIMEN_ROLES["locality"], "text", "description"),
    "names": ("names", "placeNames", "places"),
}
MIN_DESCRIPTIONS = 10
_LABEL = "LOC"
_BATCH = 4


class Marked(NamedTuple):
    text: str
    spans: list[tuple[int, int]]


def read_marked(table: Table) -> tuple[list[Marked], list[SkippedRow]]:
    """The `names` column lists each description's names as written, joined by "|"."""
    columns = find_columns(table.header, MARKED_ROLES)
    if len(columns) < len(MARKED_ROLES):
        raise RelatumError(f"{table.name} needs the columns 'locality' and 'names'. {describe_header(table.header)}")
    marked, skipped = [], []
    for row in table.rows:
        text = cell_text(row.cells[columns["locality"]])
        names = sorted(
            filter(None, map(str.strip, cell_text(row.cells[columns["names"]]).split("|"))), key=len, reverse=True
        )
        found = (
            list(re.finditer(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", text, re.IGNORECASE))
            if names
            else []
        )
        missing = {name.lower() for name in names} - {match[0].lower() for match in found}
        reason = (
            row.fault or ("" if text else "no locality text") or ("a name is not in its description" if missing else "")
        )
        if reason:
            skipped.append(SkippedRow(table.name, row.number, "", reason, text))
        else:
            marked.append(Marked(text, [match.span() for match in found]))
    return marked, skipped


def train_recogniser(
    marked: Sequence[Marked], base: str, folder: Path, epochs: int, seed: int, progress: Progress
) -> tuple[float, float]:
    """Returns the F1 score before and after, on the fifth of the descriptions that is held out."""
    if len(marked) < MIN_DESCRIPTIONS:
        raise RelatumError(f"Training needs {MIN_DESCRIPTIONS} marked descriptions, and there are {len(marked)}.")
    if folder.exists() and any(folder.iterdir()):
        raise RelatumError(f"The folder {folder.name} is not empty. Choose a new one for the pipeline.")
    nlp = load_pipeline(base)
    from spacy.training import Example
    from spacy.util import fix_random_seed

    fix_random_seed(seed)
    shuffler = random.Random(seed)  # nosec B311
    shuffled = shuffler.sample(marked, len(marked))
    held_out, training = shuffled[: len(marked) // 5], shuffled[len(marked) // 5 :]
    before = _f1(nlp, held_out)

    examples = [Example(nlp.make_doc(one.text), _reference(nlp, one)) for one in training]
    if "ner" not in nlp.pipe_names:
        nlp.add_pipe("ner").initialize(lambda: examples, nlp=nlp)
    nlp.get_pipe("ner").add_label(_LABEL)
    # A shared encoder learns too, if the recogniser reads from it.
    trained = [
        name for name, pipe in nlp.pipeline if name == "ner" or "ner" in getattr(pipe, "listening_components", ())
    ]
    with nlp.select_pipes(enable=trained):
        optimiser = nlp.resume_training()
        for epoch in range(epochs):
            shuffler.shuffle(examples)
            for start in range(0, len(examples), _BATCH):
                progress.report((epoch + start / len(examples)) / epochs)
                nlp.update(examples[start : start + _BATCH], sgd=optimiser, drop=0.2)
    folder.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(folder)
    return before, _f1(nlp, held_out)


def _reference(nlp: Any, marked: Marked) -> Any:
    from spacy.util import filter_spans

    document = nlp.make_doc(marked.text)
    document.ents = filter_spans([document.char_span(*span, _LABEL, alignment_mode="expand") for span in marked.spans])
    return document


def _f1(nlp: Any, marked: Sequence[Marked]) -> float:
    right = total = 0
    for one, document in zip(marked, nlp.pipe(one.text for one in marked), strict=True):
        found = {(entity.start, entity.end) for entity in document.ents if entity.label_ in PLACE_LABELS}
        wanted = {(entity.start, entity.end) for entity in _reference(nlp, one).ents}
        right += len(found & wanted)
        total += len(found) + len(wanted)
    return 2 * right / total if total else 1.0
