"""The job that writes records back out for the collection, with the reviewers' decisions applied."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..export.export_decisions import ExportDecisions, export_decisions, term
from ..export.exported_table import ExportedTable
from ..export.georeferenced_table import OUTCOME, upgraded
from ..export.public_copy import PublicCopy
from ..geodesy import distance_km
from ..progress import Progress
from ..records.darwin_core import STATUS, VERIFIED
from ..records.results import GEOREFERENCED, PROPOSED
from ..review.collection import collection_of_table
from ..settings import PUBLIC_DEGREES
from ..specimens.layout import Filling
from ..specimens.whole import WholeTable, read_whole
from ..tables.position_columns import written_positions
from ..tables.record_set import Texts
from ..tables.table import Table
from .sources import Sources, Written

# More than any datum's shift.
_MOVED_KM = 1.0


def export_records(
    source: Table, sources: Sources, which: str, progress: Progress, precision: float = PUBLIC_DEGREES
) -> Written:
    """The rows to write: `which` is one of `EXPORTED_ROWS`.

    With a sensitive list among the options, it is a public copy.
    """
    # Every row goes back to its own collection, withheld or not.
    sensitive = sources.options.sensitive
    sources = replace(sources, options=replace(sources.options, use_withheld=True, sensitive=None))
    table = upgraded(read_whole(source, sources.options, progress))
    table.require_rows()
    reviewed = sources.reviewed(lambda: progress.wait_for(partial(collection_of_table, sources.collection_name, table)))
    decisions = export_decisions(table, reviewed, progress)
    public = (
        progress.wait_for(partial(PublicCopy, table, decisions.settled, sensitive, precision)) if sensitive else None
    )
    exported = progress.wait_for(partial(ExportedTable, table, decisions, public))

    kinds = _kinds(table, decisions, exported.is_edited())
    is_wanted = {
        "all": kinds.is_filled(),
        "georeferenced": ~kinds.is_in("unchanged", "edited"),
        "verified": kinds.is_in("verified"),
    }[which]
    keys = np.flatnonzero(is_wanted)
    counts = [
        f"{count:,} {kind}"
        for kind, count in zip(kinds.values, np.bincount(kinds.codes[keys]).tolist(), strict=False)
        if count
    ]
    if public:
        public.report(progress)
        counts.append(f"{np.count_nonzero(public.degrees[keys]):,} of them generalised")
    progress.inform(f"Exporting {len(keys):,} rows: {', '.join(counts) or 'none fit the choice of rows'}.")
    _warn_of_what_stays_behind(table, decisions, progress)
    return Written(exported.output(), Filling(exported.layout, keys, exported.fill))


def _kinds(table: WholeTable, decisions: ExportDecisions, has_changed_view: NDArray[np.bool_]) -> Texts:
    """What has been done to each row."""
    names = ["unchanged", "edited", "unverified", "verified", "left without a georeference by a reviewer"]
    _, edited, unverified, verified, left = range(len(names))
    is_verified = table.is_estimated & term(table, STATUS).is_in(VERIFIED)
    states = [is_verified, table.is_estimated, has_changed_view]
    codes = np.select(states, [verified, unverified, edited]).astype(np.int32)
    codes[list(decisions.taken_back)] = left
    for key, result in decisions.results.items():
        codes[key] = verified if result.status == GEOREFERENCED else left
    return Texts(codes, names)


def _warn_of_what_stays_behind(table: WholeTable, decisions: ExportDecisions, progress: Progress) -> None:
    if edited := np.count_nonzero(decisions.is_edited):
        progress.warn(f"{edited:,} rows have been edited since Relatum georeferenced them, and stay as edited.")
    if not table.records.has_id.any():
        progress.warn(f"{table.name} has no identifier, such as occurrenceID, by which its rows could be matched.")
    if waiting := sum(
        key not in decisions.results for key in np.flatnonzero(table.cells.named(OUTCOME).is_in(PROPOSED)).tolist()
    ):
        progress.warn(f"{waiting:,} rows have only a proposed position, which is exported once a reviewer accepts it.")
    has_point = ~np.isnan(table.cells.points[:, 0])
    if has_point.any() and table.positions.sources:
        written, _ = written_positions(table.cells, table.positions, progress.part(1, 1), has_point)
        if moved := np.count_nonzero(distance_km(*written.T, *table.cells.points[has_point].T) > _MOVED_KM):
            progress.warn(f"In {moved:,} rows the point is not where the row's cells say. The cells are exported.")
