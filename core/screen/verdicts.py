"""What screening says about a place."""

from dataclasses import dataclass

from ..gazetteer.entries import Entry
from ..locate.places import Place

UNLISTED = "unlisted"
LISTED = "listed"
ADMINISTRATIVE = "administrative"
DOUBTFUL = "doubtful"
NOT_CHECKED = "not checked"
OUTCOMES = {
    UNLISTED: "No gazetteer given has it here. These names are located.",
    NOT_CHECKED: "The gazetteers lack it, and its look-up in Nominatim failed or was not allowed. It is located too.",
    LISTED: "A gazetteer has it.",
    ADMINISTRATIVE: "A county, state or country.",
    DOUBTFUL: "Unlisted, but under the least confidence or number of records asked for.",
}
MATCH_KINDS = {
    "exact": "The same name, but for case, accents, punctuation and abbreviations.",
    "variant": "Another word for the same feature: Bowscale Lake for Bowscale Tarn.",
    "spelling": "A slip of a letter or two; under the published rule, any name over the threshold.",
    "short form": "The everyday part of a longer listed name at the same spot.",
    "related": "A nearby name with the same proper part. It does not make the place listed.",
    "distant": "The same name, too far away to be the same place.",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: str
    entry: Entry | None = None
    kind: str = ""
    score: float | None = None
    """rapidfuzz's ratio between the two keys, from 0 to 100."""
    distance_km: float | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    place: Place
    verdict: Verdict
    confidence: float
    """That this is a real place which the gazetteers lack."""
