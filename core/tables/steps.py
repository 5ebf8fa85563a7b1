"""The working columns that each step adds to the user's table, and how the user's own keep out of their way.

A column of the user's that has the name of a working column is kept as `original_NAME` for as long as the working
column is there. The export takes the working columns away, and gives the names back.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_PREFIX = "original_"
_PREFIXES = re.compile(f"^(?:{_PREFIX})*")
EXTRA_CELLS = "relatumExtraCells"
"""The cells of a row that is longer than the header, as a JSON list. Any step may add it."""


class Step(NamedTuple):
    signature: tuple[str, ...]
    """A table that has these columns has been through the step."""
    columns: tuple[str, ...]

    def was_taken(self, header: Sequence[str]) -> bool:
        return set(self.signature) <= set(header)


IMPORT = Step(
    ("relatumImport",),
    ("recordID", "locality", "decimalLatitude", "decimalLongitude", "geodeticDatum", "coordinateUncertaintyInMeters",
     "country", "stateProvince", "county", "recordedBy", "eventDate", "lowestElevationInMeters",
     "highestElevationInMeters", "elevationPrecisionInMeters", "importRemarks", "hasRecordID", "relatumImport"),
)  # fmt: skip
_PROPOSAL = (
    "proposedLatitude",
    "proposedLongitude",
    "proposedUncertaintyInMeters",
    "proposedRemarks",
    "restsOnWithheld",
)
GEOREFERENCE = Step(
    ("georeferenceStatus", "georeferenceAlternatives"),
    (
        "georeferenceStatus",
        "georeferenceAlternatives",
        "calculatorUncertaintyInMeters",
        *_PROPOSAL,
    ),
)
CHECK = Step(("relatumChecked",), ("issue", "remarks", "suspicion", "relatumChecked", *_PROPOSAL))
_STEPS = (IMPORT, GEOREFERENCE, CHECK)
# The first release's imported and checked tables have no column that marks them.
_FIRST_RELEASE = (
    IMPORT._replace(signature=("importRemarks", "recordID")),
    CHECK._replace(signature=("issue", "suspicion", "proposedRemarks")),
)


def is_made_by_relatum(header: Sequence[str]) -> bool:
    return any(step.was_taken(header) for step in _STEPS)


def is_working_table(header: Sequence[str]) -> bool:
    """Whether it is the output of importing, georeferencing or checking, in this release or the first."""
    return bool(steps_taken(header))


def steps_taken(header: Sequence[str]) -> list[Step]:
    """By this release or the first."""
    return [step for step in (*_STEPS, *_FIRST_RELEASE) if step.was_taken(header)]


def is_working_name(name: str) -> bool:
    return name in (*GEOREFERENCE.columns, *CHECK.columns)


def working_names(header: Sequence[str]) -> set[str]:
    """The names that the steps which this table has been through keep for themselves."""
    return {name for step in _STEPS if step.was_taken(header) for name in step.columns}


def out_of_the_way(header: Sequence[str], step: Step) -> list[str]:
    """The header, with room made for a step's columns."""
    wanted = _lowered(step.columns) - _lowered(working_names(header))
    return [_PREFIX + name if _stem(name) in wanted else name for name in header]


def own_columns(header: Sequence[str]) -> dict[int, str]:
    """The position and the user's own name of each column that is not a working one."""
    working = working_names(header)
    taken = _lowered(working)
    return {
        at: name.removeprefix(_PREFIX) if _stem(name) in taken else name
        for at, name in enumerate(header)
        if name not in working
    }


def _lowered(names: Sequence[str] | set[str]) -> set[str]:
    """A GeoPackage cannot tell `recordId` from `recordID`."""
    return {name.lower() for name in names}


def _stem(name: str) -> str:
    """So that the user's own `original_locality` also moves aside, and can be told from their `locality`."""
    return _PREFIXES.sub("", name).lower()
