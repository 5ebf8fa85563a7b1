"""Refuses, before a job starts, an output that would take the place of a table of another kind.

The finished drafts are judged again, rows and all. Most refusals need only the headers, and nobody should wait an hour
for one.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from ...core.tables.steps import IMPORT
from ...qgis_io.destinations import Destination, field_names

_WORKING_TABLES = ("importspecimens", "georeferencelocalities", "checkcoordinates")
# Where each table is declared, in `core`: by its algorithm and its name, or else by its name alone.
_DECLARED = {
    "checkcoordinates LINES": "export.checked_table.SHIFTS",
    "downloadgazetteer OUTPUT": "geography.gazetteer_table.SAVED_GAZETTEER",
    "importgazetteer OUTPUT": "geography.gazetteer_table.SAVED_GAZETTEER",
    "evaluatelocalities SCORES": "evaluate.locality_report.SCORES",
    "evaluateplaces SCORES": "evaluate.place_report.SCORES",
    "exportgazetteer OUTPUT": "review.own_gazetteer.GAZETTEER",
    "exportgazetteer OUTPUT.csv": "review.own_gazetteer.DARWIN_CORE_GAZETTEER",
    "extractmentions OUTPUT": "places.mention_tables.MENTIONS",
    "screennames OUTPUT": "places.mention_tables.SCREENED",
    "ERRORS": "evaluate.place_report.ERRORS",
    "RECORDS": "evaluate.training_tables.SPLIT_RECORDS",
    **{name: f"places.mention_tables.{name}" for name in ("NAMES", "SKIPPED")},
    **{name: f"places.place_tables.{name}" for name in ("PLACES", "REGIONS", "LINES", "EVIDENCE")},
}


def refuse_foreseeable(algorithm: Any, destinations: Mapping[str, Destination], is_public: bool) -> None:
    """`is_public` says whether an export will be a public copy."""
    for name, to in destinations.items():
        if to.path is None or not to.path.is_file():
            continue
        from ...core.export import replacing

        if algorithm.name() == "exportrecords" and name == "OUTPUT":
            replacing.foresee_export(to.path, is_public, field_names)
        elif header := _header(algorithm.name(), name, to.path.suffix.lower()):
            replacing.foresee_table(to.path, to.layer, header, field_names)
        elif algorithm.parameterDefinition(name).type() == "fileDestination" and name != "RESULT":
            replacing.foresee_table(to.path, "", [], field_names)  # A page or a model is no table at all.


def _header(algorithm: str, name: str, suffix: str) -> Sequence[str]:
    """Enough of an output's header to tell its kind, or nothing if it is not a table that is listed here."""
    if name == "OUTPUT" and algorithm in _WORKING_TABLES:
        return IMPORT.signature
    keys = (f"{algorithm} {name}{suffix}", f"{algorithm} {name}", name)
    if not (declared := next(filter(None, map(_DECLARED.get, keys)), "")):
        return []
    module, _, table = declared.rpartition(".")
    output = getattr(import_module(f"...core.{module}", __package__), table)
    return [column.name for column in output.columns]
