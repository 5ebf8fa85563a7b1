"""How much a few words look like a name, by their classes alone."""

from .word_classes import InName
from .words import Word


class Strength:
    """The levels, in rising order."""

    GENERIC = 0  # "ranger station": never a name.
    BARE = 1  # "bluff", "woodland": one everyday word.
    HABITAT = 2  # "rocky ridge", "sagebrush valley": more often a note than a name.
    DESCRIPTIVE = 3  # "dry creek": more often a name than a note.
    PROPER = 4  # "Kern", "Kern Oak Flat"
    PLAIN = 5  # "Kern River": a proper word and a feature word, in one of the usual shapes.


_PROPER = InName.pattern("""
    [PROPER ROUTE]
  | [NUMBER_WORD NUMERAL] DASH? UNIT? ENDING            # Ten Mile Creek
  | OPENING [JOINING_OF ARTICLE]* LEADING_FEATURE       # Cerro de la Laguna
""")
_BARE = InName.any_of("FEATURE DESCRIPTIVE HABITAT MODIFIER")
_SPECIFIC_AFTER_FEATURE = InName.pattern("[DESCRIPTIVE ENDING COMPASS_WORD NUMBER_WORD] | [ARTICLE JOINING_OF] HABITAT")
_SPECIFIC = InName.pattern("[DESCRIPTIVE FEATURE HABITAT COMPASS_WORD COMPASS_ADJECTIVE MODIFIER NUMBER_WORD]")
_EVERYDAY_PAIR = InName.pattern(
    "[DESCRIPTIVE NUMBER_WORD ENDING COMPASS_WORD] DASH? [DESCRIPTIVE HABITAT] | HABITAT DESCRIPTIVE"
)
_LINKED_WORDS = InName.pattern(
    "DESCRIPTIVE+ JOINING_OF ARTICLE? [DESCRIPTIVE FEATURE HABITAT NUMBER_WORD COMPASS_WORD]+"
)
_ENDING = InName.pattern("ENDING")


def strength(words: list[Word], classes: str) -> int:
    """A `Strength`. `classes` has the `InName` class of each word."""
    if InName.PROPER in classes or _PROPER.search(classes):
        return Strength.PROPER
    if len(classes) == 1:
        return Strength.BARE if classes in _BARE else Strength.GENERIC
    opening, last = classes[0], words[-1]
    if opening == InName.LEADING_FEATURE or (opening == InName.EITHER_FEATURE and classes[-1] not in InName.ENDING):
        return Strength.DESCRIPTIVE if _SPECIFIC_AFTER_FEATURE.search(classes, 1) else Strength.HABITAT
    if opening == InName.ARTICLE:
        return Strength.GENERIC if is_road(last) else Strength.DESCRIPTIVE
    if _LINKED_WORDS.fullmatch(classes):  # "Barra do Rio Verde"
        return Strength.HABITAT
    if not _SPECIFIC.search(classes[:-1]) or (words[0].qualifier and words[0].feature):
        return Strength.GENERIC
    if last.feature is None:
        return Strength.HABITAT if _EVERYDAY_PAIR.fullmatch(classes) else Strength.GENERIC
    if InName.QUALIFIER in classes and not _ENDING.search(classes[:-1]) and InName.DESCRIPTIVE not in classes:
        return Strength.GENERIC
    if InName.HABITAT in classes:
        return Strength.HABITAT
    is_chain = len(classes) > 2 and classes[-2] in InName.ENDING  # "dry creek road"
    return Strength.DESCRIPTIVE if is_chain or not last.terrain else Strength.HABITAT


def is_road(word: Word) -> bool:
    return word.feature is not None and word.feature.kind == "road"
