"""Writes docs/algorithms.md and docs/columns.md from the declarations in the code. Optional argument: FOLDER (docs)"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication

from relatum import classFactory
from relatum.core.evaluate import locality_report, place_report
from relatum.core.evaluate.training_tables import SPLIT_RECORDS
from relatum.core.export import checked_table, georeferenced_table
from relatum.core.geography.gazetteer_table import SAVED_GAZETTEER
from relatum.core.jobs.import_specimens import VIEWS
from relatum.core.language.relations import RELATIONS
from relatum.core.places import mention_tables, place_tables, places
from relatum.core.places.screen import verdicts
from relatum.core.places.screen.kinds import PLACE_KINDS
from relatum.core.records import results
from relatum.core.records.check import slips
from relatum.core.review.decisions import REVIEW_STATUSES
from relatum.core.review.own_gazetteer import GAZETTEER

NOTICE = "`./dev run python tools/make_reference.py` writes this page from the code."
MENTION_NAMES = {column.name for column in mention_tables.MENTIONS.columns}


def _own(columns: Iterable[Any]) -> list[Any]:
    return [column for column in columns if column.name not in MENTION_NAMES]


TABLES = {
    "Places": place_tables.PLACES.columns,
    "Regions": place_tables.REGIONS.columns,
    "Line footprints": place_tables.LINES.columns,
    "Mentions": mention_tables.MENTIONS.columns,
    "Screened mentions: the mentions' columns, and": _own(mention_tables.SCREENED.columns),
    "Evidence: the mentions' columns, and": _own(place_tables.EVIDENCE.columns),
    "Screened names": mention_tables.NAMES.columns,
    "Skipped rows": mention_tables.SKIPPED.columns,
    "Georeferenced records: every input column, and": georeferenced_table.TERMS,
    "Checked records: every input column, and": checked_table.TERMS,
    "Recorded to proposed": checked_table.SHIFTS.columns,
    "Reviewed gazetteer": GAZETTEER.columns,
    "Imported specimens: every input column, and": VIEWS,
    "Imported gazetteer": SAVED_GAZETTEER.columns,
    "Split records": SPLIT_RECORDS.columns,
    "Scores of locators": place_report.SCORES.columns,
    "Errors of locators": place_report.ERRORS.columns,
    "Scores of georeferencers": locality_report.SCORES.columns,
}
VOCABULARIES: dict[str, Mapping[str, str]] = {
    "Relations": RELATIONS,
    "Statuses of a place": places.STATUSES | REVIEW_STATUSES,
    "Outcomes of screening": verdicts.OUTCOMES,
    "Kinds of match": verdicts.MATCH_KINDS,
    "Kinds of place": PLACE_KINDS,
    "Statuses of a georeference": results.STATUSES,
    "Issues": slips.ISSUES,
}


def _table(header: list[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
    yield ""


def _parameter(parameter: Any) -> tuple[str, ...]:
    default = parameter.defaultValue()
    options = f" One of: {', '.join(parameter.options())}." if parameter.type() == "enum" else ""
    shown = ", ".join(default) if isinstance(default, list) else "" if default is None else str(default)
    return f"`{parameter.name()}`", shown, f"{parameter.description()}. {parameter.help()}{options}"


def algorithms_page() -> Iterator[str]:
    algorithms = QgsApplication.processingRegistry().providerById("relatum").algorithms()
    described = {one.name(): list(map(_parameter, one.parameterDefinitions())) for one in algorithms}
    rows = [row for own in described.values() for row in own]
    shared = {row[0]: row for row in sorted(set(rows), key=lambda row: (rows.count(row), row)) if rows.count(row) > 2}
    yield from ("# Algorithms", "", f"Each is `relatum:NAME`. [Columns](columns.md) has the outputs. {NOTICE}", "")
    for algorithm in sorted(algorithms, key=lambda one: (one.groupId() != "jobs", one.groupId(), one.name())):
        own = described[algorithm.name()]
        yield from (f"## {algorithm.name()}: {algorithm.displayName()}", "", algorithm.shortHelpString().strip(), "")
        yield from _table(["parameter", "default", "meaning"], (row for row in own if shared.get(row[0]) != row))
        if common := [row[0] for row in own if shared.get(row[0]) == row]:
            yield from (f"[Shared parameters](#shared-parameters): {', '.join(common)}.", "")
    yield from ("## Shared parameters", "")
    yield from _table(["parameter", "default", "meaning"], sorted(shared.values()))


def columns_page() -> Iterator[str]:
    yield from ("# Columns and vocabularies", "", NOTICE, "")
    for title, columns in TABLES.items():
        yield from (f"## {title}", "")
        yield from _table(["column", "meaning"], ((f"`{column.name}`", column.help) for column in columns))
    for title, values in VOCABULARIES.items():
        yield from (f"## {title}", "")
        yield from _table(["value", "meaning"], ((f"`{value}`", meaning) for value, meaning in values.items()))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent / "docs"
    application = QgsApplication([], False)
    application.initQgis()
    plugin = classFactory(None)
    plugin.initProcessing()
    for name, page in (("algorithms.md", algorithms_page), ("columns.md", columns_page)):
        (folder / name).write_text("\n".join(page()), encoding="utf-8")
    plugin.unload()
    application.exitQgis()
