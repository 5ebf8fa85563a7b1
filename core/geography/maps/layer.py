"""The one shape in which a layer of lines or polygons reaches the maps."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from ...errors import RelatumError
from ...geodesy import Array
from ...tables.columns import Roles, describe_header, find_columns
from ...tables.placeholders import is_placeholder
from ...tables.record_set import Texts

Columns = TypeVar("Columns")

ROADS, WATERWAYS, AREAS = ROLES = "roads", "waterways", "areas"
"""What a layer can serve as."""
CREDIT_ROLES: Roles = {"attribution": ("attribution",)}
_LIKE_A_NAME = re.compile(r"(?i)(?!(?:var|nl|file|layer)_?name).*(?:name|_nam$|_nm$|^nom|^nm_)")
_UNNAMED = frozenset({"sin nombre", "sem nome", "sans nom", "unnamed", "no name", "n/d", "ninguno"})


@dataclass(frozen=True)
class MapLayer:
    name: str
    header: Sequence[str]
    column: Callable[[int], Texts]
    """The cells at a position in the header, as text."""
    shapes: Array
    """In WGS 84 longitude and latitude. None where a feature has no geometry that can be read."""
    attribution: str = ""

    @classmethod
    def of(cls, name: str, columns: Mapping[str, Texts], shapes: Array) -> "MapLayer":
        return cls(name, list(columns), list(columns.values()).__getitem__, shapes)

    def __len__(self) -> int:
        return len(self.shapes)

    def texts(self, roles: Roles) -> dict[str, Texts]:
        """For each role, what each feature has in the best of that role's columns that it fills."""
        found = {}
        for role, aliases in roles.items():
            positions = find_columns(self.header, {alias: (alias,) for alias in aliases}).values()
            columns = [self.column(position).without(_says_nothing) for position in positions]
            found[role] = Texts.first_filled(columns) if columns else self.same_for_all("")
        return found

    def names(self, usual: Sequence[str], others: Roles) -> Texts | None:
        """From the usual columns, or else the first that sounds like a name and has none of the other roles."""
        if not self.has_any(*usual):
            taken = find_columns(self.header, {alias: (alias,) for role in others.values() for alias in role}).values()
            usual = [name for at, name in enumerate(self.header) if at not in taken and _LIKE_A_NAME.match(name)][:1]
        return self.texts({"name": usual})["name"] if usual else None

    def no_names(self, role: str) -> RelatumError:
        return RelatumError(
            f"The {role} in {self.name} have no name column. Call one 'name'. {describe_header(self.header)}"
        )

    def has_any(self, *aliases: str) -> bool:
        return bool(find_columns(self.header, {"any": aliases}))

    def same_for_all(self, text: str) -> Texts:
        return Texts(np.zeros(len(self.shapes), np.int32), [text])

    def credits(self) -> Texts:
        """Each feature's attribution: its own, or else the layer's."""
        return Texts.first_filled([self.texts(CREDIT_ROLES)["attribution"], self.same_for_all(self.attribution)])


def _says_nothing(cell: str) -> bool:
    return cell.lower() in _UNNAMED or is_placeholder(cell)


def rows_of(table: Columns, rows: Array) -> Columns:
    """Some of the lines or areas."""
    shapes, *texts = (getattr(table, column.name) for column in fields(table))  # type: ignore[arg-type]
    return type(table)(shapes[rows], *(column.take(rows) for column in texts))  # type: ignore[call-arg]


def joined_columns(kind: type[Columns], parts: Sequence[Any]) -> Columns:
    """Lines or areas, one part after another. Their first column is the shapes, and the others are text."""
    shapes = np.concatenate([np.empty(0, object), *(part.shapes for part in parts)])
    names = [column.name for column in fields(kind)[1:]]  # type: ignore[arg-type]
    texts = [Texts.joined([Texts.of([]), *(getattr(part, name) for part in parts)]) for name in names]
    return kind(shapes, *texts)  # type: ignore[call-arg]
