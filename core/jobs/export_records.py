"""The job that writes records back out for the collection, with the reviewers' decisions applied."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..geodesy import distance_km
from ..georeference.darwin_core import STATUS, VERIFIED
from ..georeference.results import GEOREFERENCED, PROPOSED, Georeference
from ..pipeline.exported_table import ExportedTable
from ..pipeline.georeferenced_table import OUTCOME, upgraded
from ..pipeline.public_copy import PublicCopy
from ..pipeline.record_groups import decided
from ..progress import Progress
from ..records.columns import find_columns
from ..records.layout import Filling
from ..records.record_set import Texts
from ..records.table import Table
from ..records.whole import WholeTable, read_whole, written_positions
from ..review.collection import collection_of_table
from ..review.decisions import Decision
from ..settings import PUBLIC_DEGREES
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
    decisions = progress.wait_for(partial(_decisions, table, sources))
    reviewed = {key: result for key, decision in decisions.items() if (result := decided(decision))}
    decisions = {key: decisions[key] for key in reviewed}
    public = progress.wait_for(partial(PublicCopy, table, decisions, sensitive, precision)) if sensitive else None
    exported = progress.wait_for(partial(ExportedTable, table, reviewed, public))

    kinds = _kinds(table, reviewed, exported.is_edited())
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
    _warn_of_what_stays_behind(table, reviewed, progress)
    return Written(exported.output(), Filling(exported.layout, keys, exported.fill))


def _decisions(table: WholeTable, sources: Sources) -> dict[int, Decision]:
    """A person's coordinates are replaced only by an accepted repair of that very record."""
    reviewed = sources.reviewed(partial(collection_of_table, sources.collection_name, table))
    is_sound = ~table.cells.faults.is_filled()
    is_open = table.lacks_coordinates | table.is_estimated
    decisions = reviewed.on_records(table.records, np.flatnonzero(is_sound & is_open))
    # What was verified after the decision was made, as by a repair, stands.
    status, day = _term(table, STATUS), _term(table, "georeferencedDate")
    decisions = {
        key: one for key, one in decisions.items() if status[key] != VERIFIED or day[key] <= one.decided_at[:10]
    }
    return decisions | reviewed.on_records(
        table.records, np.flatnonzero(is_sound & ~table.is_estimated), is_flagged=True
    )


def _term(table: WholeTable, name: str) -> Texts:
    return table.cells.texts(find_columns(table.cells.header, {name: (name,)}).get(name))


def _kinds(table: WholeTable, reviewed: dict[int, Georeference], is_edited: NDArray[np.bool_]) -> Texts:
    """What has been done to each row."""
    names = ["unchanged", "edited", "unverified", "verified", "left without coordinates by a reviewer"]
    is_verified = table.is_estimated & _term(table, STATUS).is_in(VERIFIED)
    codes = np.select([is_verified, table.is_estimated, is_edited], [3, 2, 1], 0).astype(np.int32)
    for key, result in reviewed.items():
        codes[key] = names.index("verified") if result.status == GEOREFERENCED else len(names) - 1
    return Texts(codes, names)


def _warn_of_what_stays_behind(table: WholeTable, reviewed: dict[int, Georeference], progress: Progress) -> None:
    if not table.records.has_id.any():
        progress.warn(f"{table.name} has no identifier, such as occurrenceID, by which its rows could be matched.")
    if waiting := sum(
        key not in reviewed for key in np.flatnonzero(table.cells.named(OUTCOME).is_in(PROPOSED)).tolist()
    ):
        progress.warn(f"{waiting:,} rows have only a proposed position, which is exported once a reviewer accepts it.")
    has_point = ~np.isnan(table.cells.points[:, 0])
    if has_point.any() and table.positions.sources:
        written, _ = written_positions(table.cells, table.positions, progress.part(1, 1), has_point)
        if moved := np.count_nonzero(distance_km(*written.T, *table.cells.points[has_point].T) > _MOVED_KM):
            progress.warn(f"In {moved:,} rows the point is not where the row's cells say. The cells are exported.")
