"""Names from any spaCy pipeline, as in the paper."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import RelatumError
from ..progress import Progress
from .cues import Parse
from .spans import Span

# Stock pipelines take many unfamiliar place names for people or organisations.
PLACE_LABELS = frozenset({"GPE", "LOC", "FAC", "ORG", "PERSON", "PER", "PLACE"})


def load_pipeline(name: str) -> Any:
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
    def __init__(self, pipeline: str) -> None:
        self._nlp = load_pipeline(pipeline)

    def __call__(self, parses: Sequence[Parse], progress: Progress) -> Iterator[list[Span]]:
        unused = [
            name for name in ("tagger", "parser", "lemmatizer", "attribute_ruler") if name in self._nlp.pipe_names
        ]
        documents = self._nlp.pipe((parse.tokens.text for parse in parses), batch_size=16, disable=unused)
        for parse, document in zip(progress.track(parses, every=8), documents, strict=True):
            spans = (_span(parse, entity) for entity in document.ents if entity.label_ in PLACE_LABELS)
            yield [span for span in spans if span.first < span.end]


def _span(parse: Parse, entity: Any) -> Span:
    """The entity's tokens, without a relation or article that the model took in."""
    first = bisect_right(parse.tokens.ends, entity.start_char)
    end = bisect_left(parse.tokens.starts, entity.end_char)
    for cue in parse.cues:
        if cue.first <= first < cue.end:
            first = cue.end
        elif first < cue.first < end <= cue.end:
            end = cue.first
    while first < end and parse.tokens.words[first].name == "t":
        first += 1
    return Span(first, end)
