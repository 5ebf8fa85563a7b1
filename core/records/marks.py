"""The marks that a result inherits from the records that it rests on, so that a public copy can protect them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from ..outputs import Column

RESTS_ON_WITHHELD = "Rests on withheld records"
TAXON_CODES_HELP = "Stand for the taxa of the records that it rests on, so that a sensitive list can protect them."
# Among more taxa than this, the rarest ones weigh too little in a position to be given away by it.
_MOST_TAXA = 30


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
    is_withheld, taxa = False, Counter[str]()
    for source in sources:
        is_withheld = is_withheld or source.withheld
        taxa[source.taxa] += 1
    if len(taxa) == 1:
        return Marks(is_withheld, next(iter(taxa)))
    codes = {code for taxon, _ in taxa.most_common(_MOST_TAXA) for code in taxon.split()}
    return Marks(is_withheld, " ".join(sorted(codes)))


def withheld_note(marked: Marked) -> str | None:
    """The mark as Darwin Core's `informationWithheld`, where Relatum and other programs look for it."""
    return RESTS_ON_WITHHELD if marked.withheld else None


MARK_COLUMNS = [
    Column("informationWithheld", str, withheld_note, "Filled if it rests on a withheld record."),
    Column("taxonCodes", str, lambda marked: marked.taxa or None, TAXON_CODES_HELP),
]
