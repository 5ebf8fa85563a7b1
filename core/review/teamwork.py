"""Who is to work on a row, and who may verify what was decided about it."""

from collections.abc import Iterable
from dataclasses import replace

from ..errors import RelatumError
from .combining import VERDICT, LogEntry
from .decisions import SETTLED, Decision


def person_key(name: str) -> str:
    """The same however a name is spaced or capitalised."""
    return " ".join(name.casefold().split())


def had_a_hand_in(who: str, decision: Decision, history: Iterable[LogEntry]) -> bool:
    """Whether they made this decision, or placed or decided the row in this way before someone else signed it."""

    def is_the_same(earlier: Decision) -> bool:
        is_same_place = (earlier.latitude, earlier.longitude) == (decision.latitude, decision.longitude)
        return is_same_place if earlier.is_fixed and decision.is_fixed else earlier.status == decision.status

    own = (entry.decision for entry in history if VERDICT in entry.sets)
    return any(person_key(one.decided_by) == person_key(who) and is_the_same(one) for one in (decision, *own))


def seconded(decision: Decision, history: Iterable[LogEntry], who: str, when: str) -> Decision:
    """The decision, verified by a second person."""
    if decision.status not in SETTLED:
        raise RelatumError(f"'{decision.name}' has no decision to verify yet.")
    if had_a_hand_in(who, decision, history):
        raise RelatumError(f"You decided '{decision.name}' yourself, so someone else must verify it.")
    return decision if decision.verifier else replace(decision, seconded=[who, when, decision.verdict_code])
