"""The marks that a result inherits from the records that it rests on, so that a public copy can protect them."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from .outputs import Column

RESTS_ON_WITHHELD = "Rests on withheld records"
TAXON_CODES_HELP = "Stand for the taxa of the records that it rests on, so that a sensitive list can protect them."
UNNAMED_CODE = "ta6007542"
"""Stands for taxa that are not known, and so may be sensitive."""
# Past this a cell would be unwieldy, and the taxa are given as not known.
_MOST_CODES = 400


class Marked(Protocol):
    """A record, a gazetteer entry, a decision, or anything else that has the marks."""

    @property
    def withheld(self) -> bool: ...

    @property
    def taxa(self) -> str: ...


class Marks(NamedTuple):
    withheld: bool = False
    taxa: str = ""
    """The codes of the records' taxa, as `taxa.codes_of` writes them."""


UNMARKED = Marks()


def marks_of(sources: Iterable[Marked]) -> Marks:
    """The marks of something that rests on all of these."""
    is_withheld, taxa = False, set()
    for source in sources:
        is_withheld = is_withheld or source.withheld
        taxa.add(source.taxa)
    if len(taxa) == 1:
        return Marks(is_withheld, taxa.pop())
    codes = set(" ".join(taxa).split()) if len(taxa) <= _MOST_CODES else None
    return Marks(
        is_withheld, " ".join(sorted(codes)) if codes is not None and len(codes) <= _MOST_CODES else UNNAMED_CODE
    )


def withheld_note(marked: Marked) -> str | None:
    """The mark as Darwin Core's `informationWithheld`, where Relatum and other programs look for it."""
    return RESTS_ON_WITHHELD if marked.withheld else None


MARK_COLUMNS = [
    Column("informationWithheld", str, withheld_note, "Filled if it rests on a withheld record."),
    Column("taxonCodes", str, lambda marked: marked.taxa or None, TAXON_CODES_HELP),
]
