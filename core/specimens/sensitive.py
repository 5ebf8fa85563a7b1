"""A list of sensitive taxa. Whatever is unclear in it stops the job, since a name passed over would hide nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import RelatumError
from ..settings import PUBLIC_DEGREES
from ..tables.columns import Roles, describe_header, find_columns, plain_heading
from ..tables.coordinates import parse_number
from ..tables.marks import UNNAMED_CODE
from ..tables.table import Row, Table, cell_text
from .taxa import (
    FAMILY_ENDINGS,
    NAME_ROLES,
    RANK_ROLES,
    TAXON_ROLES,
    Name,
    code_of,
    lacking,
    listed_keys,
    misspellings,
    names_in,
    names_in_row,
    taxon_cells,
    unsure_in,
)

LIST_ROLES: Roles = {
    **TAXON_ROLES,
    "precision": ("precision", "degrees", "generalisation", "generalization"),
    "category": ("category",),
}
_CATEGORY_DEGREES = {1: 1.0, 2: 0.1, 3: 0.01, 4: 0.001}
_MOST_DEGREES = 10
_MORE_NAMES = re.compile(r"(?i)synon|sin[oó]n|latin|scien|cient|botanic|tax[oa]|binom")
# The last word of many common names, and endings that Latin words lack.
_NOT_LATIN = re.compile(
    r"(?:\b(?:grass|fern|tree|palm|pine|vine|rose|moss|snake|turtle|tortoise|eagle|mouse|dove|gecko|beetle|plover|warbler"
    r"|flower|salamander|sedge|orquidea)|[dfghkptwy]|[^u]m|[bdfgklmtw]s)$"
)
_RANK_ENDINGS = {
    "family": FAMILY_ENDINGS,
    "subfamily": "oideae|inae",
    "tribe": "eae",
    "order": "ales|iformes|^chiroptera|^lepidoptera|^coleoptera|^odonata|^testudines|^primates|^anura|^squamata",
    "class": "opsida|mycetes|^aves|^mammalia|^reptilia|^amphibia|^insecta",
    "phylum": "phyta|mycota",
}


class Listed(NamedTuple):
    """One row of the list."""

    text: str
    codes: frozenset[str]
    rank: str
    """The column that a record needs to be judged against it, for a taxon above the genus."""
    degrees: float
    unsure_codes: frozenset[str] = frozenset()
    """Those of the records of its genus that are not named to species, or of its family misspelt, which may be it."""
    is_title: bool = False
    """It stands above the header, and is of interest only if it matches."""

    @property
    def may_be_common_name(self) -> bool:
        return bool(_NOT_LATIN.search(" ".join(re.findall(r"[^\W\d_]+", self.text.lower())[:2])))


@dataclass(frozen=True)
class SensitiveTaxa:
    name: str
    entries: list[Listed]
    by_code: Mapping[str, list[int]]
    by_unsure_code: Mapping[str, list[int]]
    has_scientific_column: bool
    """False where the only names are under a heading such as Name, and so may be common names."""
    _verdicts: dict[str, bool] = field(default_factory=dict)

    def matches(self, taxa: str) -> set[int]:
        """The numbers of the entries that cover any of these codes."""
        return {number for code in taxa.split() for number in self.by_code.get(code, ())}

    def undecided(self, taxa: str) -> set[int]:
        """The numbers of the entries that these codes say too little to rule out."""
        codes = taxa.split()
        if UNNAMED_CODE in codes:
            return set(range(len(self.entries)))
        lacked = {rank for rank in RANK_ROLES if code_of(lacking(rank)) in codes}
        by_rank = {number for number, entry in enumerate(self.entries) if entry.rank in lacked} if lacked else set()
        return by_rank | self.unsure(taxa)

    def unsure(self, taxa: str) -> set[int]:
        """The numbers of the entries that these codes may mean, by an unsure species or a misspelt family."""
        return {number for code in taxa.split() for number in self.by_unsure_code.get(code, ())}

    def may_cover(self, taxa: str) -> bool:
        if taxa not in self._verdicts:
            self._verdicts[taxa] = bool(self.matches(taxa) or self.undecided(taxa))
        return self._verdicts[taxa]

    def require_columns(self, table_name: str, roles: Collection[str]) -> None:
        """Refuses a table of records that lacks the columns to judge every entry by."""
        ranks = {entry.rank for entry in self.entries}
        if "" in ranks and not any(role in roles for role in ("taxon", "species", "genus", "any name")):
            raise RelatumError(
                f"{table_name} has no scientificName column, so the sensitive taxa cannot be found. "
                "Nothing was written."
            )
        for entry in self.entries:
            if entry.rank and entry.rank not in roles:
                raise RelatumError(
                    f"{self.name} lists {entry.text}, but {table_name} does not say which {entry.rank} each record "
                    f"belongs to. Add a column for it, or list the genera. Nothing was written."
                )


def read_sensitive(table: Table, default_degrees: float = PUBLIC_DEGREES) -> SensitiveTaxa:
    """Reads the list. `default_degrees` is the precision for the entries that give none."""
    columns = find_columns(table.header, LIST_ROLES)
    if not columns.keys() & TAXON_ROLES.keys():
        raise RelatumError(f"{table.name} has no scientificName column. {describe_header(table.header)}")
    has_scientific_column = bool(columns.keys() & {*NAME_ROLES, *RANK_ROLES})
    # Synonyms may have a column of their own; and beside a bare Name, any column may hold the scientific one.
    others = [
        at
        for at, heading in enumerate(table.header)
        if at not in columns.values() and (_MORE_NAMES.search(heading) or not has_scientific_column)
    ]
    if table.other_sheets:
        raise RelatumError(
            f"{table.name} has more sheets ({', '.join(table.other_sheets)}), whose taxa would be passed over. Put the "
            "whole list on one sheet of a workbook by itself. Nothing was written."
        )
    # A printed list may run in several columns, under one heading.
    headings = {plain_heading(table.header[at]) for role, at in columns.items() if role in TAXON_ROLES}
    if repeated := [
        name for at, name in enumerate(table.header) if at not in columns.values() and plain_heading(name) in headings
    ]:
        raise RelatumError(
            f"{table.name} has two columns called {repeated[0]}. Put the list in one. Nothing was written."
        )
    entries = [_entry(table, row, columns, others, default_degrees) for row in table.rows]
    if not entries:
        raise RelatumError(f"{table.name} lists no taxon, so it would protect nothing. Nothing was written.")
    for text in table.above:  # Most often a title, but it may be an entry that was sorted above the header.
        if codes := frozenset(code_of(key) for name in names_in(text) if name.epithet for key in listed_keys(name)):
            entries.append(Listed(text, codes, "", default_degrees, is_title=True))
    by_code, by_unsure_code = _numbers(one.codes for one in entries), _numbers(one.unsure_codes for one in entries)
    return SensitiveTaxa(table.name, entries, by_code, by_unsure_code, has_scientific_column)


def _numbers(codes_of_entries: Iterable[frozenset[str]]) -> dict[str, list[int]]:
    """For each code, the numbers of the entries that have it."""
    numbers = defaultdict(list)
    for number, codes in enumerate(codes_of_entries):
        for code in codes:
            numbers[code].append(number)
    return dict(numbers)


def _entry(table: Table, row: Row, columns: Mapping[str, int], others: list[int], default_degrees: float) -> Listed:
    cells = dict(taxon_cells(row.cells, columns))

    def unclear(cause: str) -> RelatumError:
        return RelatumError(f"{table.name}, row {row.number}: {cause}. Nothing was written.")

    if row.fault:
        raise unclear(f"it has {row.fault}")
    degrees = _degrees(cells, default_degrees)
    if not 0 < degrees <= _MOST_DEGREES:
        raise unclear(f"it needs a precision up to {_MOST_DEGREES} degrees or a category from 1 to 4")
    if epithet := _lone_epithet(cells, "genus" in columns):
        raise unclear(f"'{epithet}' has no genus")

    scientific = {role: text for role, text in cells.items() if role in NAME_ROLES}
    names, shown = names_in_row(cells), _shown(scientific) or cells.get("any name", "")
    names += [name for at in others for name in names_in(cell_text(row.cells[at]))]
    if any(name.epithet and not _rank_of([name]) for name in names_in_row(scientific)):
        names = [name for name in names if not _rank_of([name])]  # The family beside a species is not itself listed.
    rank = _rank_of(names)
    names += [Name(name.genus) for name in names if _rank_of([name])]  # As in "Orchidaceae orchids".
    if not scientific and (stated := next((role for role in RANK_ROLES if role in cells), "")):
        if not any(name.epithet for name in names) or "any name" not in cells:
            names, shown, rank = [*names, *names_in(cells[stated])], cells[stated], stated
    elif not scientific and columns.keys() & NAME_ROLES.keys():
        raise unclear("it has no scientific name")
    codes = frozenset(code_of(key) for name in names for key in listed_keys(name))
    if not codes:
        raise unclear(f"'{shown}' is not a name that can be looked for" if shown else "it has no name")
    unsure_codes = frozenset(code_of(unsure_in(name.genus)) for name in names if name.epithet)
    if rank == "family":
        unsure_codes |= {code_of(slip) for name in names for slip in misspellings(name.genus)}
    return Listed(shown, codes, rank, degrees, unsure_codes)


def _degrees(cells: Mapping[str, str], default: float) -> float:
    """0 where the row gives a precision or category that cannot be read."""
    if "precision" not in cells and "category" not in cells:
        return default
    by_category = _CATEGORY_DEGREES.get(int(parse_number(cells.get("category")) or 0))
    return parse_number(cells.get("precision", "").rstrip("° ")) or by_category or 0


def _lone_epithet(cells: Mapping[str, str], has_genus_column: bool) -> str:
    """An epithet whose genus was left to be understood from the row above, or is not given at all."""
    text = cells.get("epithet") or cells.get("species", "")
    if not text or "taxon" in cells or names_in(cells.get("genus", "")):
        return ""
    is_one_word = len(text.split()) == 1
    is_epithet = "epithet" in cells or (text[0].islower() and (is_one_word or has_genus_column))
    return text if is_epithet or (is_one_word and has_genus_column and not _rank_of(names_in(text))) else ""


def _shown(scientific: Mapping[str, str]) -> str:
    if "taxon" in scientific:
        return scientific["taxon"]
    genus = scientific.get("genus", "")
    rest = next((text for role, text in scientific.items() if role != "genus"), "")
    return rest if rest.startswith(genus) else f"{genus} {rest}".strip()


def _rank_of(names: Iterable[Name]) -> str:
    """The rank that a name's ending shows, where that is above the genus."""
    for name in names:
        for rank, endings in _RANK_ENDINGS.items():
            if re.search(f"(?:{endings})$", name.genus):
                return rank
    return ""
