"""One queue under review: what the dock can do to any item, each step saved at once and undoable."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import shapely

from ..errors import RelatumError
from ..locate.surfaces import Surface
from .decisions import ACCEPTED, PENDING, Decision
from .drawing import enclose
from .store import Changes, load_decisions, save_decisions

BY_HAND = "Placed by a reviewer in Relatum (docs/protocol.md in the plugin)"
_DEFAULT_RADIUS_KM = 1.0


@dataclass(slots=True)
class Item:
    """A row of the queue."""

    id: str
    name: str
    records: int
    confidence: float | None
    latitude: float | None
    longitude: float | None
    rank: float
    status: str = PENDING
    is_changed: bool = False
    """True if its evidence is no longer what it was decided on."""
    also_known_as: str = ""


class Line(NamedTuple):
    """A description, or an alternative, in the detail list."""

    key: str
    text: str
    position: tuple[float, float] | None
    summary: str = ""
    name_span: tuple[int, int] | None = None
    relation_span: tuple[int, int] | None = None
    is_used: bool | None = None
    """None where it cannot be ticked."""
    agrees: bool | None = None


class Offer(NamedTuple):
    """Something that an item may be the same as, or be moved to."""

    kind: str
    """ "gazetteer", "candidate" or "alternative"."""
    name: str
    latitude: float
    longitude: float
    about: str = ""
    id: str = ""
    radius_km: float | None = None
    sources: Sequence[str] = ()


@dataclass
class Detail:
    decision: Decision
    """As it would be stored now."""
    lines: list[Line]
    offers: list[Offer]
    regions: dict[str, Any] = field(default_factory=dict)
    """Polygons in longitude and latitude."""
    points: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Other positions to show, by label."""
    surface: Surface | None = None
    remarks: str = ""


class Step(NamedTuple):
    label: str
    before: Changes
    after: Changes


class Session(ABC):
    queue: ClassVar[str]

    def __init__(self, result: Path, decisions_file: Path, who: str) -> None:
        self.result, self.decisions_file, self.who = result, decisions_file, who
        self.decisions = {one.id: one for one in load_decisions(decisions_file) if one.queue == self.queue}
        self.items: dict[str, Item] = {}
        self.done: list[Step] = []
        self.undone: list[Step] = []

    @abstractmethod
    def detail(self, id_: str) -> Detail: ...

    @abstractmethod
    def _current(self, ids: Sequence[str]) -> list[Decision]:
        """Each item's decision, or a new one, brought up to date with its evidence."""

    @abstractmethod
    def _refresh(self, changed: Changes) -> None:
        """Brings `items` up to date."""

    def decide(self, ids: Sequence[str], status: str) -> None:
        decisions = self._current(ids)
        if status == ACCEPTED and (unplaced := [one.name for one in decisions if one.latitude is None]):
            raise RelatumError(f"'{unplaced[0]}' has no position to accept. Place it on the map first.")
        self._commit(status, [self._with_status(one, status) for one in decisions])

    def _with_status(self, decision: Decision, status: str) -> Decision:
        return replace(decision, status=status)

    def set_note(self, id_: str, note: str) -> None:
        # A note is no new look at the evidence, so it leaves the decision's author and any flag as they are.
        if stored := self.decisions.get(id_):
            self._commit("note", [replace(stored, note=note)], is_signed=False)
        else:
            self._commit("note", [replace(self._current([id_])[0], note=note)])

    def move(self, id_: str, latitude: float, longitude: float, radius_km: float | None = None) -> None:
        (old,) = self._current([id_])
        radius_km = radius_km or self._radius_about(id_, latitude, longitude) or old.radius_km or _DEFAULT_RADIUS_KM
        self._place(old, "move", round(latitude, 6), round(longitude, 6), radius_km, "")

    def _radius_about(self, id_: str, latitude: float, longitude: float) -> float | None:
        """The radius that the evidence calls for about a point that the reviewer chose, if it has a say."""
        return None

    def draw(self, id_: str, drawn: Any) -> None:
        latitude, longitude, radius_km, shape = enclose(drawn)
        self._place(
            self._current([id_])[0],
            "drawing",
            latitude,
            longitude,
            radius_km,
            shapely.to_wkt(shape, rounding_precision=6),
        )

    def _place(
        self, old: Decision, label: str, latitude: float, longitude: float, radius_km: float, footprint: str
    ) -> None:
        status = old.status if old.status == ACCEPTED else PENDING
        placed = replace(old, latitude=latitude, longitude=longitude, radius_km=radius_km, footprint=footprint)
        self._commit(label, [replace(placed, status=status, by_hand=True, linked_to="", protocol=BY_HAND)])

    def undo(self) -> Step | None:
        return self._shift(self.done, self.undone, is_back=True)

    def redo(self) -> Step | None:
        return self._shift(self.undone, self.done, is_back=False)

    def _shift(self, source: list[Step], target: list[Step], is_back: bool) -> Step | None:
        if not source:
            return None
        self._apply(source[-1].before if is_back else source[-1].after)
        target.append(source.pop())
        return target[-1]

    def _commit(
        self, label: str, decisions: Sequence[Decision], removed: Sequence[str] = (), is_signed: bool = True
    ) -> None:
        when = _now()
        after: dict[tuple[str, str], Decision | None] = {
            (self.queue, one.id): replace(one, decided_by=self.who, decided_at=when) if is_signed else one
            for one in decisions
        }
        after |= {(self.queue, id_): None for id_ in removed}
        before = {key: self.decisions.get(key[1]) for key in after}
        self._apply(after)
        self.done.append(Step(label, before, after))
        self.undone.clear()

    def _apply(self, changes: Changes) -> None:
        """The file first: if it cannot be written, nothing changes."""
        save_decisions(self.decisions_file, changes, self.who, _now())
        for (_, id_), decision in changes.items():
            if decision:
                self.decisions[id_] = decision
            else:
                self.decisions.pop(id_, None)
        self._refresh(changes)


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")
