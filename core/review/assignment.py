"""Lays stored decisions over a run's places, which may come from other records, settings or lexicons."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..geodesy import distance_km
from ..groups import first_rows, numbered
from ..language.mentions import Mention, Mentions
from .decisions import DISPUTED, Decision
from .files.format_1 import is_old_key, old_mention_keys
from .keys import MentionKey, mention_keys, record_key

_SAME_PLACE_KM = 300.0


class RunMentions:
    """The mentions of a run's places, by the keys that decisions hold."""

    def __init__(self) -> None:
        self.mention: dict[str, Mention] = {}
        self.place_of: dict[str, str] = {}
        self.keys_of: dict[str, list[str]] = {}
        self._of_record: dict[str, list[str]] = defaultdict(list)
        self._by_old_key: dict[str, str] = {}
        self._by_id_and_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._without_old_keys: list[str] = []

    def add(self, place_id: str, mentions: Sequence[Mention]) -> None:
        keys = self.keys_of[place_id] = mention_keys(mentions)
        for key, mention in zip(keys, mentions, strict=True):
            self.mention[key], self.place_of[key] = mention, place_id
            self._of_record[record_of(key)].append(key)
        self._without_old_keys.append(place_id)

    def adopted(self, decision: Decision, is_own: bool) -> Decision | None:
        """The decision in this run's keys, or None if it is about other records.

        Catalogue numbers and descriptions recur around the world, so another collection's decision must also lie
        where the records do.
        """
        key_for = {key: self._key_for(key) for key in (*decision.members, *decision.excluded, *decision.corrections)}
        members = [key_for[key] for key in decision.members]
        if any(is_old_key(key) for key in members):  # The name may now be read otherwise than when it was decided.
            cited = ((record_id, name) for record_id in decision.record_ids for name in decision.variants)
            members += [key for one in cited for key in self._by_id_and_name.get(one, ())]
        found = [self.mention[key].specimen for key in members if key in self.mention]
        if not found:  # In its own collection it still speaks for the place with its ID, whose labels were rewritten.
            is_same_place = is_own and decision.id in self.keys_of
            return replace(decision, members=self.keys_of[decision.id]) if is_same_place else None
        if not is_own and decision.latitude is not None and decision.longitude is not None:
            latitudes, longitudes = [one.latitude for one in found], [one.longitude for one in found]
            if distance_km(decision.latitude, decision.longitude, latitudes, longitudes).min() > _SAME_PLACE_KM:
                return None
        return replace(
            decision,
            members=list(dict.fromkeys(members)),
            excluded=sorted({key_for[key] for key in decision.excluded}),
            corrections={key_for[key]: value for key, value in decision.corrections.items()},
        )

    def _key_for(self, stored: str) -> str:
        """The run's mention that covers most of the same words; the key as it was, if there is none."""
        if stored in self.mention:
            return stored
        if is_old_key(stored):
            self._learn_old_keys()
            return self._by_old_key.get(stored, stored)
        wanted = MentionKey.read(stored)
        overlaps = {key: wanted.overlap(MentionKey.read(key)) for key in self._of_record.get(wanted.record, ())}
        return max(overlaps, key=overlaps.__getitem__) if any(overlaps.values()) else stored

    def _learn_old_keys(self) -> None:
        while self._without_old_keys:
            keys = self.keys_of[self._without_old_keys.pop()]
            mentions = [self.mention[key] for key in keys]
            self._by_old_key.update(zip(old_mention_keys(mentions), keys, strict=True))
            for key, mention in zip(keys, mentions, strict=True):
                self._by_id_and_name[mention.specimen.record_id, mention.reading.full_name].append(key)

    def assign(self, decisions: Iterable[Decision]) -> tuple[dict[str, list[str]], set[str]]:
        """The members of each adopted decision, and the run's places that they have taken over.

        A decision keeps the members that it was made on. The rest of a place follows the decision that has most of it.
        So merges and splits hold, and new records join the place that they belong to.
        """
        owner: dict[str, str] = {}
        # A place that one reviewer merged away while another decided it keeps its records, and so stays in sight.
        for decision in sorted(decisions, key=lambda one: (-len(one.members), one.status != DISPUTED, one.decided_at)):
            owner |= {member: decision.id for member in decision.members if member in self.place_of}
        taken = dict.fromkeys(self.place_of[member] for member in owner)
        members: dict[str, list[str]] = {}
        for place_id in taken:
            keys = self.keys_of[place_id]
            heir = Counter(owner[key] for key in keys if key in owner).most_common(1)[0][0]
            for key in keys:
                members.setdefault(owner.get(key, heir), []).append(key)
        return members, set(taken)


def record_of(mention_key: str) -> str:
    return mention_key.partition(":")[0]


def record_keys(mentions: Mentions) -> list[str]:
    """What `record_of` would give for the key of each mention."""
    has_span = mentions.readings.name_span[mentions.reading_keys, 0] >= 0
    names = mentions.readings.name.take(mentions.reading_keys)
    pairs = numbered(mentions.record_keys, np.where(has_span, -1, names.codes))
    firsts = first_rows(pairs)
    records = mentions.records.take(mentions.record_keys[firsts])
    distinct = zip(records, has_span[firsts].tolist(), names.take(firsts).tolist(), strict=True)
    keys = [record_key(record, "" if is_placed else name) for record, is_placed, name in distinct]
    return [keys[pair] for pair in pairs.tolist()]
