"""Where each row of each collection's queues stands, from a decisions file alone."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ..combining import VERDICT, Standing
from ..decisions import ASSIGNMENTS, FLAGGED, MERGED, PENDING, PLACES, RECORDS, SETTLED, Decision
from ..keys import is_flagged_group
from ..log import DecisionLog
from ..workload import Task

KINDS = (RECORDS, FLAGGED, PLACES)


class Row(NamedTuple):
    task: Task
    """At the position that was decided, if any. It is coarse, and hidden if it is withheld."""
    decision: Decision | None
    assignee: str

    @property
    def status(self) -> str:
        return self.decision.status if self.decision else PENDING

    @property
    def settled(self) -> Decision | None:
        return self.decision if self.status in SETTLED else None


@dataclass
class Queue:
    rows: list[Row] = field(default_factory=list)
    listed_at: str = ""
    """When it was last worked on; "" if the file has only its decisions, and so cannot say what is left."""


class CollectionTally(NamedTuple):
    name: str
    queues: dict[str, Queue]


def tally(log: DecisionLog) -> list[CollectionTally]:
    """Each collection's latest queues, with any decided rows that have since left them."""
    queues: dict[tuple[str, str], Queue] = defaultdict(Queue)
    tasks: dict[tuple[str, str], dict[str, Task]] = defaultdict(dict)
    latest = {(log.collections.lineage(one.collection), one.kind): one for one in log.workloads()}
    for key, workload in latest.items():
        queues[key].listed_at, tasks[key] = workload.saved_at, {task.id: task for task in workload.tasks()}

    decisions: dict[tuple[str, str, str], Decision] = {}
    for queue, id_ in (*log.items(RECORDS), *log.items(PLACES)):
        kind = FLAGGED if queue == RECORDS and is_flagged_group(id_) else queue
        for owner, standing in sorted(log.standings((queue, id_)).items()):
            # A decision of format 1 names no collection, and serves each that has its row.
            served = [] if owner else [one for one, its in latest if its == kind and id_ in tasks[one, kind]]
            for lineage in served or [owner]:
                if decision := standing.decision:
                    decisions[lineage, kind, id_] = decision
                    tasks[lineage, kind][id_] = _as_decided(decision, tasks[lineage, kind].get(id_))
                elif _was_merged(standing):
                    tasks[lineage, kind].pop(id_, None)

    assignees = {
        (log.collections.lineage(one.collection), one.id): one.assigned_to
        for one in log.in_force(log.items(ASSIGNMENTS))
    }
    for (lineage, kind), own in tasks.items():
        queues[lineage, kind].rows = [
            Row(task, decisions.get((lineage, kind, id_)), assignees.get((lineage, id_), ""))
            for id_, task in own.items()
        ]
    return [
        CollectionTally(
            log.collections.name_of(lineage),
            {kind: queues[lineage, kind] for kind in KINDS if (lineage, kind) in queues},
        )
        for lineage in dict.fromkeys(lineage for lineage, _ in queues)
    ]


def _as_decided(decision: Decision, listed: Task | None) -> Task:
    areas = decision.country, decision.state, decision.county
    task = listed or Task(decision.id, len(decision.record_ids), *areas, False, None, None)
    if decision.status in SETTLED or decision.is_fixed:
        position = (decision.latitude, decision.longitude) if decision.is_fixed else (None, None)
        task = task._replace(latitude=position[0], longitude=position[1])
    return task._replace(withheld=task.withheld or decision.withheld).coarse()


def _was_merged(standing: Standing) -> bool:
    return any(entry.decision.status == MERGED for entry in standing.last_words.get(VERDICT, ()))
