"""Reads scientific names as people write them, into keys by which a record and a listed taxon can be matched.

A key is a word such as "pterostylis", or a genus and the stem of an epithet, "pterostylis irwin". Wherever a name could
be read in two ways, both keys are made: hiding too much is a lesser fault than giving a site away.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase
from typing import Any, NamedTuple
from zlib import crc32

from ..folding import fold
from ..tables.columns import Roles, find_columns
from ..tables.coordinates import is_blank
from ..tables.table import cell_text

NAME_ROLES: Roles = {
    "taxon": ("scientificName", "latinName", "taxon", "taxonName", "taxonName_C1", "sciName", "botanicalName",
              "speciesName", "binomial", "nombreCientifico", "nomeCientifico", "nomScientifique",
              "wissenschaftlicherName"),
    "species": ("species", "especie", "espece"),
    "accepted taxon": ("acceptedNameUsage", "acceptedScientificName", "acceptedName", "preferredName_C1"),
    "verbatim taxon": ("verbatimScientificName", "verbatimIdentification"),
    "genus": ("genus", "genericName", "genero", "genre", "gattung"),
    "epithet": ("specificEpithet", "epithet", "epitetoEspecifico", "epiteto"),
}  # fmt: skip
RANK_ROLES: Roles = {
    "tribe": ("tribe", "tribu"),
    "subfamily": ("subfamily", "subfamilia"),
    "family": ("family", "familia", "famille", "familie", "family_C1"),
    "order": ("order", "orden", "ordem", "ordre"),
    "class": ("class", "clase", "classe"),
    "phylum": ("phylum", "division"),
}
TAXON_ROLES: Roles = {**NAME_ROLES, **RANK_ROLES, "any name": ("name", "nombre")}
_QUALIFIER_ROLE: Roles = {"qualifier": ("identificationQualifier", "qualifier", "idQualifier", "calificador")}
WHOLE_NAME_ROLES = ("taxon", "species", "accepted taxon", "verbatim taxon", "any name")

_BRACKETED = re.compile(r"[(\[]([^)\]]*)[)\]]")
_OR = "or|vel|aut|o|ou|oder"
_BETWEEN_NAMES = re.compile(rf"[,;/=|:&\n]|\s(?:[-–—]|and|{_OR})\s")
_SECOND_PARENT = re.compile(r"(\s[a-z]{3,})\s[x×]\s")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*\.?")
_QUALIFIERS = frozenset({"cf", "aff", "nr", "x", "var", "subsp", "ssp", "ex", "et", "family", "genus", "order"})
_ANY_SPECIES = frozenset({"sp", "spp", "sps", "spec", "species", "all", "indet", "sensu", "group", "complex",
                          "undet", "undetermined", "indeterminate", "unidentified", "unknown", "hybrid"})  # fmt: skip
# What is written in an epithet's place of a specimen that could not be named.
_STAGES = """sterile esteril steril fertile vegetative juvenile juvenil juv immature imm rosette rosettes roseta
seedlings plantula plantule saplings leaves seeds fruits flower flowers tuber bulb larva larvae pupa nymphs eggs tadpole
male female nov other none indeterminado indeterminada indetermine"""
_NO_EPITHET = _ANY_SPECIES | frozenset(_STAGES.split())
_NOT_LATIN_ENDINGS = tuple("dfghkptwy")
# As in "Aus cf. bus", "Aus ?bus", "Aus bus s.l." and the informal "Aus 'Kelby'".
_DOUBT = re.compile(
    r"(?i)\b(?:cfr?|aff|affinis(?= (?-i:[a-z]{4}))|nr|near|prob|probably|agg|complex|group|sensu lato|s\. ?l(?:at)?)\b"
    rf"|\b(?:poss|possibly|perhaps|maybe|likely|doubtful|uncertain|unconfirmed)\b|\s(?-i:{_OR})\s"
    r"|\?|(?<!\w)['\"‘“]\w"
)
# A botanist's "!" confirms a name, and Arctos writes "A" for a plain one.
_SURE_QUALIFIER = re.compile(r"[!A0.-]*|(?i:n/?a|nan|null|none|\\N)")
FAMILY_ENDINGS = (
    "aceae|idae|^compositae|^gramineae|^leguminosae|^cruciferae|^umbelliferae|^labiatae|^palmae|^guttiferae"
)
# Left by a web page: tags such as <i>, soft hyphens and spaces of no width.
_UNSEEN = re.compile(r"</?[a-zA-Z]+>|[\u00ad\u200b-\u200d\u2060\ufeff]")
_EPITHET_ENDING = re.compile(r"(?:ae|a|i|is|us|um|e)$")
_LOOKS_LATIN = re.compile(r"(?:ae|a|i|is|us|um|e|[ae]ns|oides)$")


class Name(NamedTuple):
    genus: str
    """Or any other name of one word. A genus that was cut short is its initial alone."""
    epithet: str = ""

    @property
    def is_abbreviated(self) -> bool:
        return len(self.genus) == 1


def taxon_columns(header: Sequence[str]) -> dict[str, int]:
    """The columns that name a record's taxon, by role."""
    columns = find_columns(header, TAXON_ROLES)
    return columns and columns | find_columns(header, _QUALIFIER_ROLE)


def taxon_cells(cells: Sequence[Any], columns: Mapping[str, int]) -> tuple[tuple[str, str], ...]:
    """The role and text of each of those cells that is filled."""
    return tuple((role, text) for role, at in columns.items() if not is_blank(text := cell_text(cells[at])))


def names_in(text: str) -> list[Name]:
    """Every name that a cell may hold, beside authors, a common name or a synonym."""
    names: list[Name] = []
    text = unicodedata.normalize("NFKC", _UNSEEN.sub("", text))  # A Mac may keep an accent apart from its letter.
    for piece in _BETWEEN_NAMES.split(_SECOND_PARENT.sub(r"\1,", _BRACKETED.sub(" ", text))):
        # "Aus bus, cus" and the hybrid "Aus bus x cus" name the genus once.
        is_lone_epithet = names and names[-1].epithet and piece.strip().isalpha() and piece.islower()
        names += [Name(names[-1].genus, _stem(fold(piece.strip())))] if is_lone_epithet else _names_in_piece(piece)
    names += [name for piece in _BRACKETED.findall(text) for name in _names_in_piece(piece)]
    # In "Aus (Aus) bus" the word in brackets is a subgenus, and does not stand for the whole genus.
    genera = {name.genus for name in names if name.epithet}
    subgenera = {Name(fold(word.strip())) for word in _BRACKETED.findall(text) if fold(word.strip()) in genera}
    return [name for name in names if name not in subgenera]


def _names_in_piece(piece: str) -> Iterator[Name]:
    words = [word for word in _WORD.findall(piece) if fold(word).rstrip(".") not in _QUALIFIERS]
    words = words[1:] if words[1:] and fold(words[0]) in ("all", "any", "todas", "todos") else words
    for at, (word, following) in enumerate(pairwise([*words, ""])):
        is_first = at == 0
        if not is_first and not (word[0].isupper() and following.islower()):
            continue
        genus, epithet = fold(word), fold(following)
        genus = genus[0] if genus.endswith(".") and len(genus) <= 4 and following else genus.rstrip(".")
        if not epithet or epithet.endswith(".") or epithet in _NO_EPITHET:
            yield Name(genus)
            continue
        yield Name(genus, _stem(epithet))
        is_author = following[0].isupper() and not _LOOKS_LATIN.search(epithet)
        if is_author or (is_first and epithet.endswith(_NOT_LATIN_ENDINGS)):  # As in "Aus seedling".
            yield Name(genus)


def _stem(epithet: str) -> str:
    """The same for "irwinii" and "irwini", and for "alba" and "albus"."""
    return _EPITHET_ENDING.sub("", re.sub(r"(.)\1", r"\1", epithet.replace("-", "")))


def names_in_row(cells: Mapping[str, str]) -> list[Name]:
    """The genera and species in a row's non-empty cells, by their roles in `TAXON_ROLES`."""
    whole = {role: cells[role] for role in WHOLE_NAME_ROLES if role in cells}
    genus, epithet = cells.get("genus", ""), cells.get("epithet", "")
    # A column called Species holds either the whole name, or only the epithet of the genus beside it.
    if genus and not epithet and "species" in whole and not _starts_with_genus(whole["species"], genus):
        epithet = whole["species"]
        if epithet[0].islower() or len(epithet.split()) == 1:
            del whole["species"]
    names = [name for text in whole.values() for name in names_in(text)]
    is_in_whole_name = any(name.epithet and name.genus == fold(genus) for name in names)
    if genus and (epithet or not is_in_whole_name):
        joined = epithet if _starts_with_genus(epithet, genus) else f"{genus} {epithet.lower()}"
        names += names_in(joined)
    return names


def _starts_with_genus(text: str, genus: str) -> bool:
    first, _, rest = text.partition(" ")
    is_abbreviation = first.endswith(".") and first[0].isupper() and fold(genus).startswith(fold(first[:-1]))
    return bool(rest) and (fold(first) == fold(genus) or is_abbreviation)


def record_keys(cells: Mapping[str, str]) -> set[str]:
    """The keys under which a record can be listed: its species, its genus, and each higher taxon."""
    keys = {name.genus for rank in RANK_ROLES if rank in cells for name in names_in(cells[rank])}
    keys |= {lacking(rank) for rank in ("family", "order") if not _higher_taxa(rank, cells.get(rank, ""))}
    names = names_in_row(cells)
    keys |= _unsure_keys(cells, names)
    for name in names:
        genus = f"cut short {name.genus}" if name.is_abbreviated else name.genus
        keys.add(genus)
        if name.epithet:
            keys |= {f"{genus} {name.epithet}", f"{name.genus[0]}. {name.epithet}"}
    return keys


def _unsure_keys(cells: Mapping[str, str], names: Sequence[Name]) -> set[str]:
    """The keys of the genera in which a record may be any species."""
    is_doubtful = not _SURE_QUALIFIER.fullmatch(cells.get("qualifier", "")) or any(
        _DOUBT.search(cells[role]) for role in cells.keys() - RANK_ROLES.keys()
    )
    genera = {name.genus for name in names if not name.is_abbreviated and (is_doubtful or not name.epithet)}
    if names and names[0].genus in genera:  # The later names may be authors, whose initials would match by chance.
        genera.add(names[0].genus[0])
    return set(map(unsure_in, genera))


@lru_cache(maxsize=10_000)
def _higher_taxa(rank: str, text: str) -> frozenset[str]:
    """The names in a cell that can be of that rank: not "indet.", nor a family with a misspelt ending."""
    names = {name.genus for name in names_in(text) if not name.is_abbreviated}
    if rank == "family":
        return frozenset(name for name in names if re.search(f"(?:{FAMILY_ENDINGS})$", name))
    return frozenset(names - _ANY_SPECIES - {"incertae", "unplaced", "unassigned"})


def with_ranks_filled(rows: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """Gives each row every family, and other higher taxon, that its genus is filed under anywhere in the table."""
    genera = [next((name.genus for name in names_in_row(row) if not name.is_abbreviated), "") for row in rows]
    filed: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for genus, row in zip(genera, rows, strict=True):
        for rank in RANK_ROLES.keys() & row.keys() if genus and genus not in _NO_EPITHET else ():
            filed[genus][rank] |= _higher_taxa(rank, row[rank])
    filled = [dict(row) for row in rows]
    for genus, row in zip(genera, filled, strict=True):
        for rank, names in filed[genus].items():
            if others := names - _higher_taxa(rank, row.get(rank, "")):
                row[rank] = ", ".join([row.get(rank, ""), *sorted(map(str.title, others))])
    return filled


def misspellings(family: str) -> set[str]:
    """A family's name with one slip before its ending. In a short one, another letter makes another family."""
    stem = re.sub("(?:aceae|idae)$", "", family)
    slips = set()
    for at in range(len(stem) + 1):
        before, after = stem[:at], stem[at:]
        slips |= {before + after[1:], before + after[1:2] + after[:1] + after[2:]}
        slips |= {before + letter + after for letter in ascii_lowercase}
        slips |= {before + letter + after[1:] for letter in ascii_lowercase if len(stem) > 4}
    return {slip + family[len(stem) :] for slip in slips - {stem}}


def listed_keys(name: Name) -> set[str]:
    """The keys of the records that a listed name covers. A variety is often filed under its species, so covers it."""
    if name.is_abbreviated:
        return {f"{name.genus}. {name.epithet}"} if name.epithet else set()
    return {f"{genus} {name.epithet}".strip() for genus in (name.genus, f"cut short {name.genus[0]}")}


def lacking(rank: str) -> str:
    """The key of a record that does not say which family, or other such taxon, it belongs to."""
    return f"lacks its {rank}"


def unsure_in(genus: str) -> str:
    """The key of a record that may be any species of a genus, which may be given by its initial."""
    return f"some species of {genus}"


def code_of(key: str) -> str:
    """A key as it travels with results, which should not name the taxon beside its site."""
    return f"t{crc32(key.encode()):08x}"


@lru_cache(maxsize=50_000)
def codes_of(cells: tuple[tuple[str, str], ...]) -> str:
    """The codes of a record's taxon, from its `taxon_cells`."""
    return " ".join(sorted(map(code_of, record_keys(dict(cells)))))
