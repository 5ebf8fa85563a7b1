"""Names from any spaCy pipeline, as in the paper."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from ...errors import RelatumError
from ...progress import Progress
from .cues import Parse
from .parse_store import ParseStore
from .spans import Spans
from .word_classes import InName

# Stock pipelines take many unfamiliar place names for people or organisations.
PLACE_LABELS = frozenset({"GPE", "LOC", "FAC", "ORG", "PERSON", "PER", "PLACE"})


def load_pipeline(name: str) -> Any:
    """Loads an installed pipeline by its name, or a trained one from its folder."""
    try:
        import spacy
    except ImportError as error:
        raise RelatumError("spaCy is not installed. Install it, or leave the spaCy pipeline empty.") from error
    try:
        return spacy.load(name)
    except (OSError, ValueError, ImportError, AttributeError, TypeError) as error:
        installed = ", ".join(spacy.util.get_installed_models()) or "none"
        raise RelatumError(
            f"'{name}' is not a spaCy pipeline or its folder. Installed pipelines: {installed}."
        ) from error


class SpacyRecogniser:
    """Takes a pipeline's entities for the names."""

    def __init__(self, pipeline: str) -> None:
        self._nlp = load_pipeline(pipeline)

    def __call__(self, parses: ParseStore, progress: Progress) -> Iterator[Spans]:
        unused = [
            name for name in ("tagger", "parser", "lemmatizer", "attribute_ruler") if name in self._nlp.pipe_names
        ]
        for parse, (_, part) in zip(parses, progress.shares(range(len(parses))), strict=True):
            starts, descriptions = zip(*parse.descriptions(), strict=True)
            documents = self._nlp.pipe(descriptions, batch_size=16, disable=unused)
            spans = Spans()
            for start, document in zip(part.track(starts, every=8), documents, strict=True):
                for entity in document.ents:
                    first, end = _words_of(parse, start + entity.start_char, start + entity.end_char)
                    if entity.label_ in PLACE_LABELS and first < end:
                        spans.firsts.append(first)
                        spans.ends.append(end)
            yield spans


def _words_of(parse: Parse, start: int, stop: int) -> tuple[int, int]:
    """The words between two places in the text, without a relation or article that the model took in."""
    first = bisect_right(parse.tokens.ends, start)
    end = bisect_left(parse.tokens.starts, stop)
    for cue in range(bisect_right(parse.cue_ends, first), bisect_left(parse.cue_firsts, end)):
        cue_first, cue_end = parse.cue_firsts[cue], parse.cue_ends[cue]
        if cue_first <= first < cue_end:
            first = cue_end
        elif first < cue_first < end <= cue_end:
            end = cue_first
    while first < end and parse.tokens.words[first].name == InName.THE:
        first += 1
    return first, end
