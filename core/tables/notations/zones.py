"""UTM zones as people write them, and the systems that each may mean."""

import re
from typing import NamedTuple

from ..datums import zone_crs
from .written import with_plain_marks

BANDS = "cdefghjklmnpqrstuvwx"
"""Each is 8° of latitude, from 80° south."""

_SIDE = r"(?P<side>north|south|norte|nord|su[rld]|[c-hj-np-x])"
_WORD = r"(?:utm'?s?|mga(?: ?(?:94|2020))?|amg(?: ?(?:66|84))?|zon[ea]|zn|z|huso|fuso|fuseau)"
NAMED_ZONE = re.compile(
    rf"(?i)(?<![a-z]){_WORD}[ _:.=#(-]{{0,3}}(?P<number>[0-6]?\d)(?![\d.]\d|\d| ?km)(?:[ _]?{_SIDE}(?![a-z]))?"
)
"""With a word that says it is one, as in "zone 12" or "MGA55"."""
ZONE = rf"(?P<number>[0-6]?\d)(?:\.0)? ?{_SIDE}?"
# South of the equator, these northings are beyond 50°, where only the zones of Patagonia and some islands have land.
_FAR_SOUTH_M = 4_440_000
_FAR_SOUTHERN_ZONES = frozenset({18, 19, 20, 21, 57, 58, 59})
_BAND_S_FROM_M = 3_540_000


class Zone(NamedTuple):
    number: int
    side: str
    """A band's letter, a word for north or south, or "", in lower case."""

    @classmethod
    def of(cls, match: re.Match[str]) -> "Zone":
        return cls(int(match["number"]), (match["side"] or "").lower())

    @property
    def is_band(self) -> bool:
        """N and S may be no bands."""
        return len(self.side) == 1 and self.side not in "ns"

    def hemispheres(self, northing: float) -> str:
        """Those that it may be in. "11S" is band S, in the north, or else stands for south."""
        if self.side == "s":
            return "NS" if _BAND_S_FROM_M <= northing <= _FAR_SOUTH_M else "S"
        if len(self.side) == 1:
            return "S" if self.side < "n" else "N"
        return self.side[:1].upper() or "NS"

    def systems(self, northing: float, datum: str) -> list[str]:
        """The codes that it may have on the datum, north first."""
        return [crs for side in self.hemispheres(northing) if (crs := zone_crs(self.number, side, datum))]

    def may_be_south(self, northing: float) -> bool:
        """Whether there is land there, Antarctica aside."""
        return northing > _FAR_SOUTH_M or (self.number in _FAR_SOUTHERN_ZONES and northing >= _BAND_S_FROM_M)

    def fits(self, latitude: float) -> bool:
        """Whether a latitude is in the band, or all but."""
        if not self.is_band:
            return True
        return -0.5 < latitude - (8 * BANDS.index(self.side) - 80) < (12.5 if self.side == "x" else 8.5)


def zone_in(text: str) -> Zone | None:
    """The zone that a cell or heading names."""
    return Zone.of(match) if (match := NAMED_ZONE.search(re.sub(r"\.0\b", "", with_plain_marks(text)))) else None
