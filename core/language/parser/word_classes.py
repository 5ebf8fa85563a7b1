"""The classes of words, and how to write a pattern with them.

A word has two classes, because it can play two roles: "mile" is a unit in "1 mile north" and part of a name in
"Ten Mile Creek". `InCue` is its role in a relation, and `InName` its role in a name.

A pattern is a regular expression whose items are classes of words, written by name. So

    InCue.pattern("NUMERAL UNIT COMPASS [OF FROM]?")

matches "2 km north of". Spaces mean nothing, and a comment runs from "# " to the end of its line. Each class is held
as one character, so a description is a short string with one character a word, and `re` does the matching.
"""

import re

_COMMENT = re.compile(r"# .*")
_CHOICE_OR_CLASS = re.compile(r"\[(?P<negated>\^?)(?P<choice>[^]]*)]|(?<!\(\?)(?P<one>[A-Z][A-Z_]+)")

ASIDE = "(?:OPEN [^OPEN CLOSE END]{0,12} CLOSE)?"
"""A pattern for a remark in brackets, if there is one."""


class _Classes:
    @classmethod
    def any_of(cls, names: str) -> str:
        """The characters of the classes named, for a test such as `word.cue in InCue.any_of("OF FROM")`."""
        return "".join(getattr(cls, name) for name in names.split())

    @classmethod
    def pattern(cls, pattern: str) -> re.Pattern[str]:
        """Compiles a pattern that is written with the names of these classes."""

        def characters(match: re.Match[str]) -> str:
            return f"[{match['negated'] or ''}{re.escape(cls.any_of(match['one'] or match['choice']))}]"

        # The spaces go, but a class may itself be a line break.
        return re.compile(
            _CHOICE_OR_CLASS.sub(characters, " ".join(_COMMENT.sub("", pattern).split())).replace(" ", "")
        )


class InCue(_Classes):
    """What a word can be in a phrase such as "about 2 air miles north of"."""

    NUMERAL = "#"  # 2, 1.5
    FRACTION = "F"  # 1/2, ½
    NUMBER_WORD = "N"  # two
    FRACTION_WORD = "H"  # half
    LONG_UNIT = "u"  # km, miles
    SHORT_UNIT = "s"  # m, feet: these measure heights too
    TIME_UNIT = "h"  # hours, days
    MANNER = "M"  # air, by road: how a distance was measured
    ROAD = "K"  # road, trail: a manner in "7 road miles", and otherwise part of a name

    COMPASS = "D"  # north, NW
    DOUBTFUL_COMPASS = "z"  # so, no: a compass point only where nothing else makes sense
    COMPASS_ADJECTIVE = "A"  # northern
    DEGREES = "%"  # °, deg
    TRUE_BEARING = "Q"  # bearing, true
    ELEVATION = "E"  # alt., elev.
    ASPECT = "G"  # facing

    RELATION = "R"  # near, above
    PART = "P"  # mouth, summit, side
    BETWEEN = "B"
    TO = "T"
    FROM = "r"
    OF = "o"
    JOINING_OF = "e"  # de: an "of" that is often inside a name
    THE = "t"
    AN = "a"  # a, an
    AND = "&"
    FILLER = "~"  # about, just
    DENIAL = "n"  # not, in error, purchased

    WORD = "w"  # Any other word.
    CODE = "x"  # T23S
    MARK = ","  # Any punctuation but the next four.
    OPEN = "("
    CLOSE = ")"
    DASH = "-"
    SLASH = "/"
    END = "\n"  # Follows each description.

    NUMBER = NUMERAL + NUMBER_WORD + FRACTION + FRACTION_WORD
    UNIT = LONG_UNIT + SHORT_UNIT + TIME_UNIT
    POINT = COMPASS + DOUBTFUL_COMPASS
    ANY_OF = OF + JOINING_OF
    LINK = OF + JOINING_OF + FROM  # What ties a relation to its name.


class InName(_Classes):
    """What a word can be in a name such as "North Fork of the Little Kern River"."""

    PROPER = "w"  # Kern: any word that the lexicon lacks
    DESCRIPTIVE = "g"  # dry, black: an everyday word that is common in names
    HABITAT = "h"  # woodland, rocky: an everyday word that is common in notes
    MODIFIER = "m"  # upper, little
    QUALIFIER = "q"  # national, state

    TRAILING_FEATURE = "f"  # creek
    LEADING_FEATURE = "p"  # cerro
    EITHER_FEATURE = "b"  # lake

    COMPASS_WORD = "D"  # north
    COMPASS_LETTER = "d"  # NW
    COMPASS_ADJECTIVE = "A"  # northern
    NUMERAL = "#"  # 10
    NUMBER_WORD = "N"  # ten, 3rd
    UNIT = "u"  # mile
    INITIAL = "i"  # J.
    ROUTE = "Y"  # "Highway 101", which is one token

    OF = "o"
    INNER_OF = "O"  # An "of" known to be inside a name: Bay of Islands.
    JOINING_OF = "e"  # de
    THE = "t"
    ARTICLE = "l"  # la, el: an article that is part of the name
    DASH = "-"
    SLASH = "/"
    OUTSIDE = "x"  # In no name.

    ENDING = TRAILING_FEATURE + EITHER_FEATURE  # A feature word that can end a name.
    OPENING = LEADING_FEATURE + EITHER_FEATURE  # One that can open a name.
    FEATURE = TRAILING_FEATURE + LEADING_FEATURE + EITHER_FEATURE
    ANY_OF = OF + JOINING_OF
