"""Writes records back out for the collection, with the reviewers' decisions applied."""

import csv
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..drafts import written_whole
from ..errors import RelatumError
from ..georeference.darwin_core import UNABLE, footprints, georeference_terms
from ..georeference.results import GEOREFERENCED
from ..progress import Progress
from ..records.columns import describe_header, find_columns
from ..records.coordinates import parse_metres, parse_number
from ..records.exclusions import ESTIMATED, WITHHELD
from ..records.formulas import defused
from ..records.table import cell_text
from ..review.decisions import ACCEPTED, RECORDS, Decision
from ..review.keys import group_id, member_key
from ..review.own_gazetteer import VERIFIED
from .georeference_records import lacks_coordinates
from .georeferenced_table import DARWIN_CORE, TERMS, with_displaced
from .record_groups import decided
from .sensitive import SHAREABLE, TAXON_ROLES, SensitiveTaxa, generalised
from .whole_tables import Layout, Record, Term, WholeTable

_GENERALISED = "of them generalised"
_MARKS = [Term("dataGeneralizations", str, ""), Term("informationWithheld", str, "")]
_WORKING_COLUMNS = {term.name for term in TERMS if term not in DARWIN_CORE} | {"suspicion", "fid"}


def export_records(
    table: WholeTable,
    decisions: Sequence[Decision],
    sensitive: SensitiveTaxa | None,
    which: str,
    path: Path,
    progress: Progress,
) -> None:
    if not table.roles.keys() & {"id", "other id"}:
        raise RelatumError(
            f"{table.name} has no identifier to go back by, such as occurrenceID or catalogNumber. "
            f"{describe_header(table.header)}"
        )
    taxon_columns = find_columns(table.header, TAXON_ROLES)
    if sensitive and not taxon_columns:
        raise RelatumError(
            f"{table.name} has no scientificName column, so the sensitive taxa cannot be found. Nothing was written."
        )
    layout = Layout(table, [*DARWIN_CORE, *_MARKS])
    header = layout.names
    kept = [at for at, name in enumerate(header) if name not in _WORKING_COLUMNS]
    shareable = {
        *find_columns(header, SHAREABLE).values(),
        *(table.roles[role] for role in ("id", "other id") if role in table.roles),
    }
    by_id = {decision.id: decision for decision in decisions if decision.queue == RECORDS}

    degrees_of = [
        sensitive.degrees_for(record.cells, taxon_columns) if sensitive else None
        for record in progress.watch(table.records)
    ]
    hidden = {record.specimen.record_id for record, degrees in zip(table.records, degrees_of, strict=True) if degrees}
    remarks = layout.column_of["georeferenceRemarks"]

    counts: Counter[str] = Counter()
    with written_whole(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(defused(header[at]) for at in kept)
        for record, degrees in zip(progress.track(table.records), degrees_of, strict=True):
            values = _reviewed(record, by_id, layout)
            is_ours = bool(values) or record.unusable == ESTIMATED
            values = layout.own_coordinates(record) | values
            cells = layout.fill(record, values).cells
            is_verified = cell_text(cells[layout.column_of["georeferenceVerificationStatus"]]) == VERIFIED
            if which == "all" or (is_ours and (which == "georeferenced" or is_verified)):
                counts["verified" if is_verified else "unverified" if is_ours else "unchanged"] += 1
                if degrees:
                    cells = _generalised(record, values, cells, layout, shareable, degrees)
                    counts[_GENERALISED] += 1
                elif any(id_ in cell_text(cells[remarks]) for id_ in hidden):
                    cells[remarks] = "Remarks withheld."
                writer.writerow([_text(cells[at]) for at in kept])
    progress.inform(
        f"Wrote {counts.total() - counts[_GENERALISED]:,} rows: "
        f"{', '.join(f'{count:,} {what}' for what, count in counts.items()) or 'none fit the choice of rows'}."
    )


def _reviewed(record: Record, decisions: dict[str, Decision], layout: Layout) -> dict[str, Any]:
    """A person's coordinates are replaced only by an accepted repair of that very record."""
    if not decisions or record.unusable == WITHHELD:
        return {}
    is_machines = record.unusable == ESTIMATED
    repair = decisions.get(group_id(record.specimen, is_flagged=True))
    if repair and repair.status == ACCEPTED and member_key(record.specimen) in repair.members:
        decision: Decision | None = repair
    else:
        decision = decisions.get(group_id(record.specimen)) if is_machines or lacks_coordinates(record) else None
    if not (result := decided(decision)):
        return {}
    terms = georeference_terms(result, footprints([result])[0], "", "")
    if result.status != GEOREFERENCED:
        terms = dict.fromkeys(term.name for term in DARWIN_CORE) | terms
    if not is_machines and layout.text(record, "georeferenceVerificationStatus") != UNABLE:
        return with_displaced(terms, record, layout)
    # What the run itself displaced is the collection's, and stays in the remarks.
    _, marker, earlier = layout.text(record, "georeferenceRemarks").partition(" Earlier values: ")
    return terms | {"georeferenceRemarks": terms["georeferenceRemarks"] + marker + earlier}


def _generalised(
    record: Record, values: dict[str, Any], cells: list[Any], layout: Layout, shareable: set[int], degrees: float
) -> list[Any]:
    position = [
        parse_number(values.get(term, own))
        for term, own in (
            ("decimalLatitude", record.specimen.latitude),
            ("decimalLongitude", record.specimen.longitude),
        )
    ]
    public: dict[str, object] = {"informationWithheld": "Locality, footprint and remarks withheld: sensitive taxon"}
    if position[0] is not None and position[1] is not None:
        public |= generalised(
            position[0], position[1], parse_metres(cells[layout.column_of["coordinateUncertaintyInMeters"]]), degrees
        )
        public["dataGeneralizations"] = f"Coordinates rounded to {degrees:g} degrees"
    cells = [cell if at in shareable else None for at, cell in enumerate(cells)]
    for term, value in public.items():
        cells[layout.column_of[term]] = value
    return cells


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else np.format_float_positional(cell, trim="-")
    return "" if cell is None else defused(str(cell))
