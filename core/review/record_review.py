"""The queue of georeferenced and flagged records."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import shapely

from ..errors import RelatumError
from ..geodesy import shapes_from_plane
from ..tables.marks import Marks
from .by_hand import as_proposed, with_own_words
from .combining import VERDICT
from .decisions import GIVEN_UP, RECORDS, Decision
from .files.result_file import SavedResult
from .keys import short_hash
from .reviewed import GroupMembers
from .session import Ids, Session
from .shown import Detail, Item, Line, Offer

_MOST_LINES = 500


class RecordSession(Session):
    queue = RECORDS

    def __init__(self, result: SavedResult, decisions_file: Path, who: str) -> None:
        super().__init__(result, decisions_file, who)
        with result.reading() as connection:
            self._rows: dict[str, sqlite3.Row] = {
                row["groupID"]: row for row in connection.execute("SELECT * FROM groups")
            }
        self.items = {id_: self._item(id_) for id_ in self._rows}
        self._load()

    def _adopted(self, decisions: Sequence[Decision]) -> dict[str, Decision]:
        groups = {one.id: _members_in(self._rows[one.id]) for one in decisions if one.id in self._rows}
        return self.reviewed.on_groups(decisions, groups)

    def _refresh(self, changed: Collection[str]) -> None:
        self.items |= {id_: self._item(id_) for id_ in changed if id_ in self._rows}

    def _item(self, id_: str) -> Item:
        row, decision = self._rows[id_], self.decisions.get(id_)
        item = Item(
            id_,
            row["name"],
            row["records"],
            None,
            row["decimalLatitude"],
            row["decimalLongitude"],
            row["fid"],
            also_known_as=row["issue"] or "",
            radius_km=row["radiusKm"],
            area=row["area"] or "",
        )
        if decision:
            item.status = decision.status
            if decision.is_fixed:
                item.latitude, item.longitude, item.radius_km = (
                    decision.latitude,
                    decision.longitude,
                    decision.radius_km,
                )
            item.is_changed = decision.digest != self._digest(row)
            item.has_clash = bool(self.clashes(id_))
        return item

    @staticmethod
    def _digest(row: sqlite3.Row) -> str:
        """More records with the same words are no new evidence, but more flagged coordinates are."""
        return short_hash(sorted(member[0] for member in json.loads(row["members"]))) if row["issue"] else ""

    def _current(self, ids: Sequence[str]) -> list[Decision]:
        decisions = []
        for id_ in ids:
            row = self._rows[id_]
            members = json.loads(row["members"])
            decision = self.decisions.get(id_) or Decision(RECORDS, id_, row["name"])
            decision = replace(
                decision,
                members=[one[0] for one in members],
                record_ids=[one[1] for one in members],
                digest=self._digest(row),
                country=row["country"],
                state=row["state"],
                county=row["county"],
            )
            if not decision.is_fixed:
                machines = replace(
                    decision,
                    latitude=row["decimalLatitude"],
                    longitude=row["decimalLongitude"],
                    radius_km=row["radiusKm"],
                    footprint=row["footprint"] or "",
                    protocol=row["protocol"],
                    sources=json.loads(row["sources"]),
                    account=row["account"],
                    rests_on_withheld=bool(row["withheld"]),
                    taxa=row["taxa"],
                )
                decision = with_own_words(machines, decision)
            decisions.append(replace(decision, rests_on_withheld=True) if row["hasWithheldRecord"] else decision)
        return decisions

    def detail(self, id_: str) -> Detail:
        (decision,), row = self._current([id_]), self._rows[id_]
        lines = [
            Line(
                key,
                f"Record {record_id}",
                None if latitude is None else (latitude, longitude),
                "" if latitude is None else f"recorded at {latitude}, {longitude}",
                agrees=False,
            )
            for key, record_id, latitude, longitude in json.loads(row["members"])[:_MOST_LINES]
        ]
        offers = self._versions(id_) or [
            Offer("alternative", str(rank), latitude, longitude, account, "", radius_km, sources, Marks(*marks))
            for rank, (latitude, longitude, radius_km, account, sources, marks) in enumerate(
                json.loads(row["alternatives"]), start=1
            )
        ]
        regions = {}
        if decision.latitude is not None and decision.longitude is not None and decision.radius_km:
            regions["95%"] = shapes_from_plane(
                decision.latitude, decision.longitude, [shapely.Point(0, 0).buffer(decision.radius_km)]
            )[0]
        remarks = " ".join(
            filter(
                None,
                [row["area"] and f"{row['area']}.", row["issue"] and f"Flagged: {row['issue']}.", decision.account],
            )
        )
        return Detail(decision, lines, offers, regions, remarks=remarks)

    def choose(self, ids: Ids, offer: Offer) -> None:
        def chosen(old: Decision) -> Decision:
            return as_proposed(
                old,
                latitude=offer.latitude,
                longitude=offer.longitude,
                radius_km=offer.radius_km,
                protocol=self._rows[old.id]["protocol"],
                account=offer.about,
                sources=list(offer.sources),
                rests_on_withheld=offer.marks.withheld or bool(self._rows[old.id]["hasWithheldRecord"]),
                taxa=offer.marks.taxa,
            )

        self._edit("alternative", ids, chosen)

    def give_up(self, ids: Sequence[str], reason: str) -> None:
        """Records that nobody can georeference these, which only a reviewer can say."""
        given_up = [
            replace(one, status=GIVEN_UP, note=" ".join(filter(None, [one.note, reason]))) for one in self._current(ids)
        ]
        if any(self._rows[id_]["issue"] for id_ in ids):
            raise RelatumError("A flagged record has coordinates. Reject the repair to keep them.")
        self._commit(GIVEN_UP, given_up, insisting=[VERDICT])


def _members_in(row: sqlite3.Row) -> GroupMembers:
    members = json.loads(row["members"])
    keys = [key for key, _, latitude, _ in members if latitude is not None]
    return GroupMembers(keys, [record_id for _, record_id, *_ in members], bool(row["statesArea"]))
