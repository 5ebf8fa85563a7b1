"""An easting and a northing that stand together in some text: UTM, MGA, or a national grid."""

import re
from collections.abc import Iterator

from ..datums import grid_named
from .written import Context, Position, Written
from .zones import NAMED_ZONE, ZONE, Zone

_METRES = re.compile(
    r"(?<!\d)(?<!\d\.)(?:(?P<whole>\d{6,8}|\d\d? ?\d\d \d{3}|\d(?P<mark>[ ,.'])\d{3}(?P=mark)\d{3}"
    r"|\d{3,4}(?:, ?|[ .'])\d{3})"
    r"(?P<fraction>\.\d{1,9}|,\d{1,3})?)(?!\d)",
    re.ASCII,
)
_EAST = r"utm[ -]?e(?:asting)?|m?\.? ?(?:e|east(?:ing)?|este?|leste|l|w|o)|long?|r|rw|rechts(?:wert)?"
_NORTH = r"utm[ -]?n(?:orthing)?|m?\.? ?(?:n|north(?:ing)?|norte|nord|s|su[rl])|lat|h|hw|hoch(?:wert)?"
_AXIS = re.compile(rf"(?i)(?<![a-z])(?:(?P<east>{_EAST})|(?P<north>{_NORTH})|(?P<x>x)|(?P<y>y))(?![a-z])")
_BETWEEN = re.compile(r"[A-Za-z .,;:=/()&-]{1,30}(?=\d)")
_IDLE = re.compile(r"(?i)\b(?:utm|and|by|et|und|m)\b|\W")
_AXIS_BEFORE = re.compile(rf"(?i)(?<![a-z])(?:{_EAST}|{_NORTH}|[xy])[ .:=]{{0,3}}$")
_AXIS_AFTER = re.compile(rf"(?i) ?(?:{_EAST}|{_NORTH})(?![a-z])(?! (?:of|de)\b)")
_ZONE_BEFORE = re.compile(
    rf"(?i)(?<![\w.]){ZONE}[ ,;:/)-]{{0,3}}(?:utm\W{{0,3}})?(?:(?:{_EAST}|{_NORTH}|x)[ .:=]{{0,3}})?$"
)
_ZONE_AFTER = re.compile(rf"(?i)(?<![\w.]){ZONE}(?: zone\b|(?<=\d[C-X])(?=[ ).,;]*$))")
_UTM = re.compile(r"(?i)(?<![a-z])(?:utm|mga|amg)")
_SAYS_ZONE = re.compile(r"(?i)\b(?:z|zone|zona) ?$")
_STANDS_ALONE = re.compile(r"(?i)(?:^|[,;:.=()]|utm|\d\d) *$")
_CODE = re.compile(r"(?i)epsg\D{0,3}\d{4,5}")
_REACH = 50
Kilometres = tuple[int, int]
_UTM_EXTENT = (100, 900), (0, 10_000)
# For numbers with no system named: the country, the system, and its eastings and northings in km.
_NATIONAL_GRIDS = (
    ("NZ", "EPSG:2193", (1_000, 2_120), (4_700, 6_250)),
    ("NZ", "EPSG:27200", (1_970, 3_010), (5_290, 6_790)),
    ("GB", "EPSG:27700", (0, 700), (0, 1_250)),
    ("IE", "EPSG:29903", (0, 370), (0, 470)),
    ("IE", "EPSG:2157", (400, 770), (500, 970)),
    ("FR", "EPSG:2154", (90, 1_250), (6_040, 7_120)),
    ("CH", "EPSG:2056", (2_480, 2_840), (1_070, 1_300)),
    *(("DE", f"EPSG:{31464 + zone}", (zone * 1000 + 350, zone * 1000 + 650), (5_230, 6_120)) for zone in (2, 3, 4, 5)),
)


def find_metres(text: str, context: Context) -> Iterator[Written]:
    at = 0
    while first := _METRES.search(text, at):
        gap = _BETWEEN.match(text, first.end())
        second = gap and not _IDLE.sub("", _AXIS.sub("", gap[0])) and _METRES.match(text, gap.end())
        if second and not _ends_a_zone(text, first) and (written := _written(text, first, second, context)):
            yield written
            at = second.end()
        else:
            at = first.start() + 1


def _ends_a_zone(text: str, number: re.Match[str]) -> bool:
    """In "zone 11 37 09 200", the number does not start at the 11."""
    return " " in number[0] and bool(_SAYS_ZONE.search(text, max(number.start() - 7, 0), number.start()))


def _written(text: str, first: re.Match[str], second: re.Match[str], context: Context) -> Written | None:
    reach = max(first.start() - _REACH, 0)
    start, end, first_axis = _axes(text, first, second)
    before, after = text[reach:start], text[end : end + _REACH]
    east, north = (_value(one) for one in ((second, first) if first_axis == "north" else (first, second)))
    precision_km = max(0.01, 10 ** min(_idle_zeros(east), _idle_zeros(north), 4) / 1000)

    code = _CODE.search(around := f"{before} {after}")
    if crs := grid_named(code[0] if code else around) or grid_named(context.datum):
        return Written(start, end, _on_named_grid(crs, east, north, context), precision_km)

    zone, zone_start, is_zone_named = _zone(before, after)
    label = _UTM.search(text, reach, end + _REACH)
    start = min(start, reach + zone_start, label.start() if label and label.start() > start - 25 else start)
    is_plain = bool(label or is_zone_named or first_axis or context.is_cell)
    national = [] if label or is_zone_named else list(_national(east, north, context, is_plain))
    if national and context.country:
        return Written(start, end, national, precision_km, len(national) > 1 or not is_plain, is_plain)
    if not is_plain and not (zone and north >= 1_000_000):
        return None
    positions, is_sure = _in_utm(zone, east, north, context.datum_beside(text, start, end), context)
    return Written(start, end, positions + national, precision_km, not (is_sure and is_plain), is_plain)


def _axes(text: str, first: re.Match[str], second: re.Match[str]) -> tuple[int, int, str]:
    """Where the numbers start and end with their letters, and the first one's axis, if both have one."""
    lead = _AXIS_BEFORE.search(text, max(first.start() - 20, 0), first.start())
    tail = _AXIS_AFTER.match(text, second.end())
    between = _axes_in(text[first.end() : second.start()])
    if tail and (axes := [axis for axis in between if axis != "x"][:1] + _axes_in(tail[0])) and len(set(axes)) == 2:
        return first.start(), tail.end(), axes[0]
    if lead and len(set(axes := _axes_in(lead[0])[:1] + between[-1:])) == 2:
        return lead.start(), second.end(), axes[0]
    return first.start(), second.end(), ""


def _axes_in(text: str) -> list[str]:
    return [match.lastgroup or "" for match in _AXIS.finditer(text)]


def _on_named_grid(crs: str, east: float, north: float, context: Context) -> list[Position]:
    """Nothing, if it is a national grid that does not reach so far."""
    for _, same, *extent in _NATIONAL_GRIDS:
        if same == crs:
            return context.from_grid(crs, *point) if (point := _within(east, north, *extent)) else []
    return context.from_grid(crs, east, north)


def _within(east: float, north: float, eastings: Kilometres, northings: Kilometres) -> tuple[float, float] | None:
    """The numbers in the order that fits."""
    orders = ((east, north), (north, east))
    return next(
        (
            (x, y)
            for x, y in orders
            if eastings[0] <= x / 1000 <= eastings[1] and northings[0] <= y / 1000 <= northings[1]
        ),
        None,
    )


def _national(east: float, north: float, context: Context, is_plain: bool) -> Iterator[Position]:
    """Its position on each grid of the record's country that reaches it, or of any country where none is given."""
    for country, crs, *extent in _NATIONAL_GRIDS:
        is_possible = country == context.country or (is_plain and not context.country)
        if is_possible and (point := _within(east, north, *extent)):
            yield from context.from_grid(crs, *point)


def _in_utm(zone: Zone | None, east: float, north: float, datum: str, context: Context) -> tuple[list[Position], bool]:
    """Its position in each zone that may be meant, and whether the first is sure."""
    if not (point := _within(east, north, *_UTM_EXTENT)):
        return [], False
    # Where no land lies south, "11 south" is band S misread, or a digit of the northing is lost.
    if zone and not zone.is_band:
        is_at_sea = zone.hemispheres(point[1]) == "S" and not zone.may_be_south(point[1])
        if is_at_sea or (point[1] < 1_000_000 and not zone.side):
            return _in_zones([zone._replace(side="")], *point, datum, context), False
    zones = [zone] if zone else [Zone(number, "") for number in range(1, 61)]
    positions = _in_zones(zones, *point, datum, context)
    if not zone or not positions:
        return positions, False
    return positions, (len(positions) == 1 or not zone.may_be_south(point[1])) and zone.fits(positions[0][0])


def _in_zones(zones: list[Zone], east: float, north: float, datum: str, context: Context) -> list[Position]:
    systems = (crs for zone in zones for crs in zone.systems(north, datum))
    return [position for crs in systems for position in context.from_grid(crs, east, north)]


def _value(match: re.Match[str]) -> float:
    return int(re.sub(r"\D", "", match["whole"])) + float((match["fraction"] or "0").replace(",", "."))


def _idle_zeros(metres: float) -> int:
    return len(digits := str(round(metres))) - len(digits.rstrip("0"))


def _zone(before: str, after: str) -> tuple[Zone | None, int, bool]:
    """The zone, its place in `before`, and whether a word or a band shows that the number is one."""
    if named := list(NAMED_ZONE.finditer(before)):
        return Zone.of(named[-1]), named[-1].start(), True
    bare = _ZONE_BEFORE.search(before)
    if bare and bare["side"] and 1 <= int(bare["number"]) <= 60:
        return Zone.of(bare), bare.start(), True
    if elsewhere := NAMED_ZONE.search(after) or _ZONE_AFTER.search(after):
        return Zone.of(elsewhere), len(before), True
    if bare and 1 <= int(bare["number"]) <= 60 and _STANDS_ALONE.search(before[: bare.start()]):
        return Zone.of(bare), bare.start(), False
    return None, len(before), False
