"""The shapes of the phrases that relate a specimen to a place. word_classes.py says how to read them."""

from .measures import AMOUNT_PATTERN
from .word_classes import InCue

_ROUTE = """(?:
    MARK MANNER MARK? (?=[FILLER POINT LINK])   # 2 mi, by road, north of
  | MANNER                                      # by road
  | (?<=TIME_UNIT) ANY_OF? [MANNER ROAD]        # 3 hours drive
  | OPEN FILLER? [MANNER ROAD]{1,2} UNIT? CLOSE # (air miles)
)"""
_LENGTH = f"""
    {AMOUNT_PATTERN} [DASH FILLER AND]? (?:(?:ROAD | {_ROUTE}) DASH?){{0,2}} UNIT     # 7 road miles; 7 air-miles
    (?:AND AN? FRACTION_WORD | OPEN LONG_UNIT CLOSE)?                       # and a half; m [miles]
"""
_DISTANCE = f"""
    {_LENGTH} {_ROUTE}{{0,2}}
    (?:OPEN FILLER* {_LENGTH} [MANNER ROAD]? CLOSE | SLASH {_LENGTH})?      # the same in other units: (11 km)
    {_ROUTE}{{0,2}}
"""
# north-north-east; N.-O. de
_SURE_POINTS = "COMPASS (?:[DASH SLASH AND]? COMPASS){0,2} (?:DASH? DOUBTFUL_COMPASS (?=[LINK MARK END] | $))?"
_POINTS = f"(?:{_SURE_POINTS} | DOUBTFUL_COMPASS (?:DASH? COMPASS)?)"
_DEGREES = "TRUE_BEARING? NUMERAL DEGREES TRUE_BEARING?"
_BEARING = f"""
    COMPASS NUMERAL (?:DEGREES NUMERAL? POINT | POINT (?![WORD ROAD NUMERAL]))  # N 30° E
  | COMPASS RELATION COMPASS (?=[LINK MARK END] | $)                        # north by east
  | {_POINTS} OPEN COMPASS CLOSE (?=LINK)                                   # O. [W]
  | COMPASS [MARK AND] {_DEGREES} (?=[OF FROM])                             # NW, 301° of
  | {_POINTS} (?:OPEN FILLER? {_DEGREES} CLOSE | RELATION? {_DEGREES})?     # NW (320°)
  | (?:RELATION? AN? TRUE_BEARING OF? | RELATION)? {_DEGREES}               # at a bearing of 120°
    (?:{_POINTS} | OPEN {_POINTS} CLOSE | CLOSE FILLER? {_POINTS} (?=LINK))?
  | RELATION? AN? TRUE_BEARING ANY_OF? NUMERAL (?!UNIT)                     # bearing 065
"""
_HEADING = f"""
    (?:OPEN RELATION [^OPEN CLOSE END POINT]{{1,8}} CLOSE)?                 # (by Orrin Road)
    (?:ANY_OF (?={_POINTS} ANY_OF) | TO (?={_POINTS} [LINK MARK CLOSE RELATION END]))?  # del NE de; to W
    [FILLER THE AN]{{0,3}} (?:RELATION? OPEN)? ({_BEARING})                 # due north; below (west of)
    (?! DASH? [ASPECT COMPASS])
"""
_LEG = f"({_DISTANCE}) {_HEADING} (?:(?:(?<= OPEN .) | (?<= OPEN ..)) LINK? CLOSE)? {_ROUTE}{{0,2}}"
_BARE_LEG = "((?<![^END MARK AND FILLER]) NUMERAL) (COMPASS)"  # The "14 S" of "14 S and 5 mi E"
_REVERSED_LEG = (
    f"({_POINTS}) (?:OPEN FILLER? (?= {_LENGTH} CLOSE LINK) | FILLER?) ({_DISTANCE})"
    "(?![FILLER THE]* POINT | (?<=SHORT_UNIT) ELEVATION)"
)
_AND_THEN = "(?:(?:ANY_OF AND)? [MARK AND FILLER]{0,3} | RELATION)"

# Where several kinds match at one word, the first wins.
_MEASURES = {
    # 5 mi S, 2 mi E of
    "legs": f"""(?:{_BARE_LEG} [AND MARK])? {_LEG} (?:{_AND_THEN} {_LEG}){{0,4}}
        (?:[MARK AND] {_BARE_LEG} (?=LINK))?
        (?:OPEN WORD CLOSE (?=JOINING_OF))? LINK?""",
    # 3 mi from
    "distance": f"{_DISTANCE} FILLER? [LINK RELATION]",
    # 3 km
    "length": _DISTANCE,
}
_OTHER_KINDS = {
    # alt. 1200 m
    "elevation": f"""ELEVATION [MARK FILLER]{{0,2}} {AMOUNT_PATTERN} SHORT_UNIT? (?:OPEN {_LENGTH} CLOSE)?
        (?![UNIT MANNER ROAD NUMERAL FRACTION])""",
    # S 5 mi from
    "reversed": f"(?=POINT) {_REVERSED_LEG} (?:{_AND_THEN} {_REVERSED_LEG}){{0,3}} (?:CLOSE? LINK)?",
    # km 22; km 36 N of
    "post": f"""LONG_UNIT [MARK DASH]? FILLER? NUMERAL (?:[DASH SLASH] NUMERAL)?
        (?![UNIT DEGREES FRACTION] | [MANNER ROAD] UNIT) (?:{_HEADING} LINK | FROM)?""",
    # north-facing
    "aspect": "(?:COMPASS DASH?){1,3} ASPECT | ASPECT (?:COMPASS DASH?){1,3} (?!LINK)",
    # junction with; jct w/
    "meeting": "PART (?:AND | COMPASS SLASH)",
    # west side of; lado oeste de
    "side": f"""(?:
          [COMPASS COMPASS_ADJECTIVE] (?:[DASH AND]? [COMPASS COMPASS_ADJECTIVE]){{0,2}} DASH? [PART FRACTION_WORD]
        | PART {_POINTS} (?![OF FROM])
        ) ANY_OF?""",
    # north of
    "direction": f"""
          (?:COMPASS NUMERAL DEGREES POINT | {_SURE_POINTS}
          | NUMERAL DEGREES (?:COMPASS | (?!JOINING_OF)))                   # but not: 30° de pendiente
          {_ROUTE}? LINK
        | DOUBTFUL_COMPASS ANY_OF""",
    # mouth of
    "part": "[PART FRACTION_WORD UNIT FILLER] ANY_OF",
    # not
    "denial": "DENIAL | DOUBTFUL_COMPASS (?=[RELATION FROM])",
}
# near
_ONE_WORD = "[RELATION BETWEEN TO FROM]"
# Most words open no cue, and these tests pass over them quickly.
_OPENER = "(?=[POINT COMPASS_ADJECTIVE ELEVATION ASPECT PART UNIT FILLER DENIAL FRACTION_WORD] | NUMERAL DEGREES)"

_BEFORE_A_UNIT = "(?=[NUMBER AN] [^UNIT WORD END]{0,14} UNIT)"


def _any_of(kinds: dict[str, str]) -> str:
    return "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())


CUE = InCue.pattern(
    f"""(?![WORD MARK END]) (?:
        (?P<word>{_ONE_WORD}) | {_BEFORE_A_UNIT} (?:{_any_of(_MEASURES)}) | {_OPENER} (?:{_any_of(_OTHER_KINDS)})
    )"""
)
"""Matches any cue. The match's `lastgroup` is its kind."""
LEG = InCue.pattern(f"{_LEG} | {_BARE_LEG} (?=[AND MARK LINK])")
"""Its last two groups are the distance and the bearing."""
REVERSED_LEG = InCue.pattern(_REVERSED_LEG)
"""Its groups are the bearing and the distance."""
LONE_HEADING = InCue.pattern(
    f"[MARK OPEN]? (?P<lead>(?:RELATION (?!NUMERAL | AN? TRUE_BEARING))? [FILLER THE AN]*) (?P<bearing>{_BEARING})"
)
"""A heading after a name, as in "Kelby, to the north"."""
