"""Reads a decisions file of format 1, which kept one state for each item and knew no collections."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...language.mentions import Mention
from ...tables.marks import UNNAMED_CODE
from ..combining import GROUPING, VERDICT, LogEntry, changed_aspects
from ..decisions import PLACES, Decision
from ..keys import identity, short_hash

_FROM_OTHER_RECORDS = {"the reference records", "the reviewed gazetteer", "the recorded coordinates"}


def entries_in(connection: sqlite3.Connection) -> Iterator[LogEntry]:
    """Its history as log entries. Their IDs come from their content, so two copies of a file give the same ones."""
    last: dict[tuple[str, str], LogEntry] = {}
    decided: dict[tuple[str, str], dict[str, None]] = {}
    for table in ("history", "decisions"):
        query = f"SELECT queue, id, decidedBy, decidedAt, state FROM {table} ORDER BY fid"  # nosec B608
        for queue, id_, author, time, state in connection.execute(query).fetchall():
            item, decision = (queue, id_), state and _decision(state)
            earlier, aspects = last.get(item), decided.setdefault(item, {})
            # The table of decisions repeats the end of the history, unless someone has edited it.
            if (table == "decisions" and earlier and earlier.decision == decision) or not (decision or earlier):
                continue
            builds_on = (earlier.id,) if earlier else ()
            heading = short_hash(builds_on, item, author, time, state), builds_on, author or "", time or "", "format 1"
            if decision:
                sets = _changes(earlier.decision if earlier and aspects else None, decision)
                aspects.update(dict.fromkeys(sets))
                last[item] = LogEntry(*heading, decision, sets)
            else:
                last[item] = LogEntry(*heading, last[item].decision, (), tuple(decided.pop(item)))
            yield last[item]


def _decision(state: str) -> Decision:
    decision = Decision(**json.loads(state))
    return replace(decision, taxa=UNNAMED_CODE if decision.queue == PLACES else taxa_behind(decision.sources))


def taxa_behind(sources: Sequence[str]) -> str:
    """Format 1 did not say which taxa a position rests on, so a public copy has to assume the worst."""
    return UNNAMED_CODE if _FROM_OTHER_RECORDS.intersection(sources) else ""


def _changes(before: Decision | None, after: Decision) -> tuple[str, ...]:
    before = before or Decision(after.queue, after.id, after.name, members=after.members)
    regrouped = [GROUPING] if before.members != after.members else []
    return (*changed_aspects(before, after), *regrouped) or (VERDICT,)


def is_old_key(member: str) -> bool:
    return ":" not in member


def old_mention_keys(mentions: Sequence[Mention]) -> list[str]:
    """The keys that format 1 gave to one place's mentions. They depend on how the lexicon reads the name."""
    seen: Counter[tuple[object, str]] = Counter()
    keys = []
    for mention in mentions:
        cited = identity(mention.specimen), mention.reading.key
        seen[cited] += 1
        keys.append(short_hash(*cited, seen[cited]))
    return keys
