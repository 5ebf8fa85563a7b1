"""Lays stored decisions over a run's places, which may have been grouped from other records or settings."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from .decisions import Decision

Group = TypeVar("Group", bound=Hashable)


def assign(
    decisions: Iterable[Decision], group_of: Mapping[str, Group], members_of: Callable[[Group], Sequence[str]]
) -> tuple[dict[str, list[str]], set[Group]]:
    """The members of each decision that has any in this run, and the groups that they have taken over.

    A decision keeps the members that it was made on. The rest of a group follows the decision that has most of it. So
    merges and splits hold, and new records join the place that they belong to.
    """
    owner: dict[str, str] = {}
    for decision in sorted(decisions, key=lambda decision: decision.decided_at):
        owner |= {member: decision.id for member in decision.members if member in group_of}
    taken = dict.fromkeys(group_of[member] for member in owner)
    members: dict[str, list[str]] = {}
    for group in taken:
        keys = members_of(group)
        heir = Counter(owner[key] for key in keys if key in owner).most_common(1)[0][0]
        for key in keys:
            members.setdefault(owner.get(key, heir), []).append(key)
    return members, set(taken)
