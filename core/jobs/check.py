"""The job that flags coordinates which disagree with their own text. It changes none."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from ..georeference.checking import findings
from ..pipeline.checked_table import SHIFTS, checked_table, shifts
from ..pipeline.record_groups import ToReview, save_groups
from ..progress import Progress
from ..records.coordinates import NO_COORDINATES, ZERO_COORDINATES, BadCoordinates, parse_angle
from ..records.record_set import Records
from ..records.whole import WholeTable
from ..review.collection import collection_of_table
from .sources import Run, Sources, Written

PROTOCOL = "Relatum coordinate check, protocol 1 (docs/protocol.md in the plugin)"


def check_coordinates(table: WholeTable, sources: Sources, threshold: float, progress: Progress) -> Run:
    """Checks every row that has coordinates, and flags those whose suspicion reaches the threshold."""
    table.require_rows()
    collection = cache(lambda: progress.wait_for(partial(collection_of_table, sources.collection_name, table)))
    gazetteer = sources.gazetteer(sources.reviewed(collection), progress.part(0, 0.05))
    records = _as_written(table)
    checked = np.flatnonzero(~table.unusable.is_filled() & ~table.unplaced.is_in(NO_COORDINATES))
    found = findings(
        records,
        checked,
        np.flatnonzero(table.is_evidence),
        gazetteer,
        threshold,
        progress.part(0.05, 1),
        sources.transform,
        sources.survey_layer,
        sources.model,
    )
    flagged = np.flatnonzero(found.issue.is_filled())
    counts = Counter(found.issue.take(flagged).tolist()).most_common()
    progress.inform(
        f"Flagged {len(flagged):,} of {len(table):,} rows{''.join(f'; {issue}: {count:,}' for issue, count in counts)}."
    )

    def save_for_review(path: Path, progress: Progress) -> None:
        to_review = ToReview(table.records, flagged, ~np.isnan(found.latitude), found.proposal, found.issue, PROTOCOL)
        save_groups(path, to_review, collection(), progress)

    tables = {"records": Written(*checked_table(table, found)), "lines": Written(SHIFTS, shifts(table.records, found))}
    return Run(tables, save_for_review)


def _as_written(table: WholeTable) -> Records:
    """The records, with coordinates that are out of range as they were written, since a swap may explain them."""
    unread = np.flatnonzero(~table.unplaced.is_in("", NO_COORDINATES, ZERO_COORDINATES))
    if not len(unread):
        return table.records
    positions = table.points
    cells = [table.cells.texts(table.roles.get(axis)).take(unread).tolist() for axis in ("latitude", "longitude")]
    for key, *texts in zip(unread, *cells, strict=True):
        with suppress(BadCoordinates):
            positions[key] = [parse_angle(text, "NSEWO") for text in texts]
    return replace(table.records, latitude=positions[:, 0].copy(), longitude=positions[:, 1].copy())
