"""The checking job: flags coordinates that disagree with their own text, and changes none."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..gazetteer.index import Gazetteer
from ..geodesy import Array, lines_between
from ..georeference.checking import findings
from ..georeference.land_survey import SurveyLayer
from ..georeference.results import Georeference
from ..outputs import Column, Output, rounded
from ..progress import Progress
from ..records.coordinates import NO_COORDINATES, ZERO_COORDINATES, BadCoordinates, parse_angle
from ..records.record_set import Records, Specimen
from ..records.table import Transform
from .georeferenced_table import PROPOSED, proposal
from .record_groups import Group, grouped
from .whole_tables import FilledRow, Layout, Record, Term, WholeTable

PROTOCOL = "Relatum coordinate check, protocol 1 (docs/protocol.md in the plugin)"
TERMS = [
    Term("issue", str, "One of the issues; empty unless the position looks wrong."),
    Term("remarks", str, "Lesser findings, or why the row was not checked. Anything that the column held comes first."),
    Term("suspicion", float, "From 0 to 1, that the coordinates are wrong."),
    *PROPOSED,
]


class Check(NamedTuple):
    suspicion: float
    proposal: Georeference
    apart_km: float | None


class Checked(NamedTuple):
    record: Record
    check: Check | None
    issue: str
    remarks: str


def check_table(
    table: WholeTable,
    gazetteer: Gazetteer,
    transform: Transform | None,
    survey_layer: SurveyLayer | None,
    threshold: float,
    progress: Progress,
) -> list[Checked]:
    given = [_to_check(record, table) for record in progress.watch(table.records)]
    specimens = [one or record.specimen for one, record in zip(given, table.records, strict=True)]
    records = progress.wait_for(lambda: Records.of(specimens))
    checked = np.flatnonzero([one is not None for one in given])
    evidence = np.flatnonzero([record.is_evidence for record in table.records])
    found = findings(records, checked, evidence, gazetteer, threshold, progress.part(0, 0.98), transform, survey_layer)

    rows = []
    for key, (record, remarks) in enumerate(
        zip(progress.part(0.98, 1).track(table.records), found.remarks(), strict=True)
    ):
        if given[key] is None:
            rows.append(Checked(record, None, "", f"Not checked: {record.unusable or record.unplaced}."))
            continue
        issue, apart_km = found.issue[key], found.apart_km.item(key)
        proposed = found.proposal(key) if issue else Georeference("", "")
        check = Check(found.suspicion.item(key), proposed, None if math.isnan(apart_km) else apart_km)
        notes = [f"{record.unplaced.capitalize()}." if record.unplaced else "", remarks]
        rows.append(Checked(record, check, issue, " ".join(filter(None, notes))))
    issues = Counter(row.issue for row in rows if row.issue)
    progress.inform(
        f"Flagged {issues.total():,} of {len(rows):,} rows"
        + "".join(f"; {issue}: {count:,}" for issue, count in issues.most_common())
        + "."
    )
    return rows


def _to_check(record: Record, table: WholeTable) -> Specimen | None:
    """Coordinates that are out of range are kept as written, since a swap may explain them."""
    if record.unusable or record.unplaced == NO_COORDINATES:
        return None
    if record.unplaced and record.unplaced != ZERO_COORDINATES:
        with suppress(BadCoordinates, KeyError):
            latitude, longitude = (
                parse_angle(record.cells[table.roles[axis]], "NSEWO") for axis in ("latitude", "longitude")
            )
            return replace(record.specimen, latitude=latitude, longitude=longitude)
    return record.specimen


def checked_output(table: WholeTable) -> Output:
    layout = Layout(table, TERMS)
    return layout.output("checked", partial(map, partial(_filled, layout)))


def _filled(layout: Layout, row: Checked) -> FilledRow:
    record, check, issue, remarks = row
    # GBIF downloads have an issue column of their own.
    earlier = layout.text(record, "issue")
    notes = [
        layout.text(record, "remarks"),
        f"Earlier issue: {earlier}." if earlier not in ("", issue) else "",
        remarks,
    ]
    values = {
        "issue": issue,
        "remarks": " ".join(dict.fromkeys(filter(None, notes))),
        "suspicion": check and round(check.suspicion, 3),
    }
    return layout.fill(record, values | (proposal(check.proposal) if check and issue else {}))


def flagged_groups(rows: Iterator[Checked]) -> list[Group]:
    return grouped(
        ((row.record.specimen, row.check.proposal, row.issue) for row in rows if row.check and row.issue), PROTOCOL
    )


def _shifted(rows: Iterator[Checked]) -> Iterator[Checked]:
    return (
        row
        for row in rows
        if row.issue
        and row.check
        and row.check.proposal.latitude is not None
        and not math.isnan(row.record.specimen.latitude)
    )


def _shifts(rows: Sequence[Checked]) -> Array:
    recorded = [(row.record.specimen.latitude, row.record.specimen.longitude) for row in rows]
    proposed = [(row.check.proposal.latitude, row.check.proposal.longitude) for row in rows if row.check]
    return lines_between(np.array(recorded), np.array(proposed, dtype=float))


SHIFTS = Output(
    "shifts",
    [
        Column("recordID", str, lambda row: row.record.specimen.record_id, "As in the mentions."),
        Column("locality", str, lambda row: row.record.specimen.description, "The description."),
        Column("issue", str, lambda row: row.issue, "One of the issues."),
        Column(
            "apartKm", float, lambda row: rounded(row.check.apart_km, 1), "From the recorded to the expected position."
        ),
    ],
    "MultiLineString",
    _shifts,
    _shifted,
)
