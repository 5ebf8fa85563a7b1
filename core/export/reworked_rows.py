"""Finds the rows of an export whose answers the dock has worked out again since their run."""

from collections.abc import Mapping

import numpy as np

from ..review.decisions import Decision
from ..review.estimates import Estimate, Replaced, lessons_in_force, read_estimates
from ..review.keys import group_ids
from ..review.reviewed import Reviewed
from ..specimens.whole import WholeTable
from ..tables.record_set import Keys
from ..tables.steps import own_columns
from .entered import Entered
from .entering import ACCOUNT, ENTERED
from .target_columns import TargetColumns

_SAME_DEGREES = 2e-6


def reworked_rows(
    table: WholeTable, keys: Keys, entered: Mapping[int, Entered], decisions: Mapping[int, Decision], reviewed: Reviewed
) -> dict[int, Estimate]:
    """Among the rows with these keys, which no reviewer has settled. `decisions` and `entered` are by key."""
    if not len(keys) or not (estimates := read_estimates(reviewed)):
        return {}
    lessons, accounts = lessons_in_force(reviewed.log), table.cells.named(ACCOUNT)
    # As in the run, no estimate goes into a withheld row, or where a cell of the row's own is in its way.
    is_barred = TargetColumns.of(table, own_columns(table.cells.header), ENTERED).obstacles().is_filled()
    is_barred &= ~table.is_estimated
    members: dict[str, list[int]] = {one.group: [] for one in estimates}
    for key, id_ in zip(keys.tolist(), group_ids(table.records.take(keys)).tolist(), strict=True):
        if key in entered and (id_ := decisions[key].id if key in decisions else id_) in members:
            members[id_].append(key)
    return {
        key: estimate
        for estimate in estimates
        if estimate.holds(lessons)
        and any(_has(estimate.replaces, accounts[key], entered[key]) for key in members[estimate.group])
        for key in members[estimate.group]
        if not is_barred[key] and (not table.records.withheld[key] or estimate.cells["hasWithheldRecord"])
    }


def _has(answer: Replaced, account: str, note: Entered) -> bool:
    """Whether a row has this answer, and so comes from the run that gave it."""
    position = [degrees for degrees in (answer.latitude, answer.longitude) if degrees is not None]
    is_there = len(position) == len(note.position[:2]) and np.allclose(position, note.position[:2], 0, _SAME_DEGREES)
    return is_there and " ".join(account.split()).startswith(" ".join(answer.account.split()))
