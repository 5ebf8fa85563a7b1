"""The queue of georeferenced and flagged records."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import shapely

from ..geodesy import shapes_from_plane
from ..review.decisions import ACCEPTED, PENDING, RECORDS, Decision, short_hash
from ..review.session import Detail, Item, Line, Offer, Session
from ..review.store import Changes
from .result_file import reading

_MOST_LINES = 500
_HALF_SURE_KM = 10


class RecordSession(Session):
    queue = RECORDS

    def __init__(self, result: Path, decisions_file: Path, who: str) -> None:
        super().__init__(result, decisions_file, who)
        with reading(result) as connection:
            self._rows: dict[str, sqlite3.Row] = {
                row["groupID"]: row for row in connection.execute("SELECT * FROM groups")
            }
        self.items = {id_: self._item(id_) for id_ in self._rows}

    def _refresh(self, changed: Changes) -> None:
        self.items |= {id_: self._item(id_) for _, id_ in changed}

    def _item(self, id_: str) -> Item:
        row, decision = self._rows[id_], self.decisions.get(id_)
        sureness = None if row["radiusKm"] is None else _HALF_SURE_KM / (_HALF_SURE_KM + row["radiusKm"])
        item = Item(
            id_,
            row["name"],
            row["records"],
            sureness,
            row["decimalLatitude"],
            row["decimalLongitude"],
            row["fid"],
            also_known_as=f"{row['area']} {row['issue']}",
        )
        if decision:
            item.status, item.latitude, item.longitude = decision.status, decision.latitude, decision.longitude
            item.is_changed = decision.digest != self._digest(row)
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
            )
            if not decision.is_fixed:
                decision = replace(
                    decision,
                    latitude=row["decimalLatitude"],
                    longitude=row["decimalLongitude"],
                    radius_km=row["radiusKm"],
                    footprint=row["footprint"] or "",
                    protocol=row["protocol"],
                    sources=json.loads(row["sources"]),
                    account=row["account"],
                )
            decisions.append(decision)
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
        offers = [
            Offer("alternative", str(rank), latitude, longitude, account, "", radius_km, sources)
            for rank, (latitude, longitude, radius_km, account, sources, *_) in enumerate(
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

    def choose(self, id_: str, offer: Offer) -> None:
        (old,) = self._current([id_])
        placed = replace(
            old, latitude=offer.latitude, longitude=offer.longitude, radius_km=offer.radius_km, footprint=""
        )
        status = ACCEPTED if old.status == ACCEPTED else PENDING
        self._commit(
            "alternative",
            [
                replace(
                    placed,
                    status=status,
                    by_hand=True,
                    protocol=self._rows[id_]["protocol"],
                    account=offer.about,
                    sources=list(offer.sources),
                )
            ],
        )
