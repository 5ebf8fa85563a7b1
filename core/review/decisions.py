"""What a reviewer has said about one place, or one group of records."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..text.mentions import Mention

PLACES, RECORDS = "places", "records"
PENDING, ACCEPTED, REJECTED, LINKED, SKIPPED = "to review", "accepted", "rejected", "linked", "skipped"
REVIEW_STATUSES = {
    ACCEPTED: "A reviewer accepted it. Its position is the one accepted, whatever the evidence now says.",
    REJECTED: "A reviewer found that it is not a place.",
    LINKED: "A reviewer linked it to a gazetteer entry, whose position it has.",
    SKIPPED: "A reviewer put it off.",
}
SETTLED = frozenset({ACCEPTED, REJECTED, LINKED})


@dataclass(frozen=True)
class Decision:
    queue: str
    id: str
    name: str
    status: str = PENDING
    note: str = ""
    latitude: float | None = None
    longitude: float | None = None
    radius_km: float | None = None
    footprint: str = ""
    """WKT in longitude and latitude."""
    by_hand: bool = False
    """True if the reviewer chose the position, and did not only accept it."""
    linked_to: str = ""
    variants: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    """The keys of the mentions, or records, that it was made on. It keeps them on a rerun."""
    digest: str = ""
    """Of what those said at the time."""
    excluded: list[str] = field(default_factory=list)
    corrections: dict[str, list] = field(default_factory=dict)
    """A relation, bearing and distance for any member."""
    record_ids: list[str] = field(default_factory=list)
    rests_on_withheld: bool = False
    first_used: str = ""
    last_used: str = ""
    protocol: str = ""
    sources: list[str] = field(default_factory=list)
    account: str = ""
    decided_by: str = ""
    decided_at: str = ""

    @property
    def is_fixed(self) -> bool:
        """Whether its position stands, whatever the evidence comes to say."""
        return self.latitude is not None and (self.by_hand or self.status in (ACCEPTED, LINKED))


def short_hash(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def mention_keys(mentions: "Sequence[Mention]") -> list[str]:
    """The same for a mention on any rerun. A record with no identifier is known by its coordinates."""
    seen: Counter[tuple[object, str]] = Counter()
    keys = []
    for mention in mentions:
        record = mention.specimen
        identity = (record.latitude, record.longitude) if record.record_id.startswith("row ") else record.record_id
        seen[identity, mention.reading.key] += 1
        keys.append(short_hash(identity, mention.reading.key, seen[identity, mention.reading.key]))
    return keys


def evidence_digest(said: Iterable[tuple[str, float, float]]) -> str:
    """From each member's description, latitude and longitude."""
    return short_hash(sorted(said))
