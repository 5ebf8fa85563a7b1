"""What reviewers have said about one place, or one group of records."""

from dataclasses import dataclass, field

from ..tables.marks import Marks
from .keys import short_hash

PLACES, RECORDS = "places", "records"
FLAGGED = "flagged"
"""The kind of result that a check leaves. Its decisions are among those on `RECORDS`."""
ASSIGNMENTS = "assignments"
"""The log keeps who is to work on a row apart from what was decided about it."""
PENDING, ACCEPTED, REJECTED, LINKED, SKIPPED = "to review", "accepted", "rejected", "linked", "skipped"
GIVEN_UP, DISPUTED, MERGED = "given up", "disputed", "merged"
REVIEW_STATUSES = {
    ACCEPTED: "A reviewer accepted it. Its position is the one accepted, whatever the evidence now says.",
    REJECTED: "A reviewer found that it is not a place.",
    LINKED: "A reviewer linked it to a gazetteer entry, whose position it has.",
    SKIPPED: "A reviewer put it off.",
    DISPUTED: "Reviewers decided it in different ways. Neither decision is in force until someone settles it.",
}
SETTLED = frozenset({ACCEPTED, REJECTED, LINKED, GIVEN_UP})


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
    stated: list[str] = field(default_factory=list)
    """What the reviewer gave themselves, of the position, the radius and the words. See by_hand.py."""
    radius_account: str = ""
    """How the reviewer came by the radius."""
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
    taxa: str = ""
    """The codes of the taxa of the records that it rests on."""
    country: str = ""
    state: str = ""
    county: str = ""
    first_used: str = ""
    last_used: str = ""
    protocol: str = ""
    sources: list[str] = field(default_factory=list)
    account: str = ""
    decided_by: str = ""
    decided_at: str = ""
    collection: str = ""
    """The ID of the collection that it belongs to; "" for one from a file of format 1."""
    seconded: list[str] = field(default_factory=list)
    """Who verified it, when, and the code of the verdict that they saw."""
    assigned_to: str = ""
    placed_by: list[str] = field(default_factory=list)
    """Who chose the position, and any who have changed its radius since. Older files leave it to `decided_by`."""

    @property
    def georeferencers(self) -> list[str]:
        """The people whose position and radius it has, or none if they are the machine's."""
        return (self.placed_by or [self.decided_by]) if self.by_hand or self.status == LINKED else []

    @property
    def verdict_code(self) -> str:
        return short_hash(self.name, self.status, self.decided_by, self.decided_at)

    @property
    def verifier(self) -> str:
        """The second person who verified it. Any later change to the verdict needs verifying again."""
        return self.seconded[0] if self.seconded and self.seconded[2] == self.verdict_code else ""

    @property
    def verified_at(self) -> str:
        return self.seconded[1] if self.verifier else ""

    @property
    def is_fixed(self) -> bool:
        """Whether its position stands, whatever the evidence comes to say."""
        return self.latitude is not None and (self.by_hand or self.status in (ACCEPTED, LINKED))

    @property
    def lacks_radius(self) -> bool:
        return self.by_hand and not self.radius_km

    @property
    def withheld(self) -> bool:
        return self.rests_on_withheld

    @property
    def marks(self) -> Marks:
        return Marks(self.rests_on_withheld, self.taxa)
