"""The one shape in which a layer of lines or polygons reaches the maps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from ...geodesy import Array
from ...tables.columns import Roles, find_columns
from ...tables.record_set import Texts

Columns = TypeVar("Columns")

CREDIT_ROLES: Roles = {"attribution": ("attribution",)}


@dataclass(frozen=True)
class MapLayer:
    name: str
    header: Sequence[str]
    column: Callable[[int], Texts]
    """The cells at a position in the header, as text."""
    shapes: Array
    """In WGS 84 longitude and latitude. None where a feature has no geometry that can be read."""
    attribution: str = ""

    def texts(self, roles: Roles) -> dict[str, Texts]:
        """For each role, what each feature has in the best of that role's columns that it fills."""
        found = {}
        for role, aliases in roles.items():
            positions = find_columns(self.header, {alias: (alias,) for alias in aliases}).values()
            found[role] = Texts.first_filled([*map(self.column, positions), self.same_for_all("")])
        return found

    def has_any(self, *aliases: str) -> bool:
        return bool(find_columns(self.header, {"any": aliases}))

    def same_for_all(self, text: str) -> Texts:
        return Texts(np.zeros(len(self.shapes), np.int32), [text])

    def credits(self) -> Texts:
        """Each feature's attribution: its own, or else the layer's."""
        return Texts.first_filled([self.texts(CREDIT_ROLES)["attribution"], self.same_for_all(self.attribution)])


def joined_columns(kind: type[Columns], parts: Sequence[Any]) -> Columns:
    """Lines or areas, one part after another. Their first column is the shapes, and the others are text."""
    shapes = np.concatenate([np.empty(0, object), *(part.shapes for part in parts)])
    names = [column.name for column in fields(kind)[1:]]  # type: ignore[arg-type]
    texts = [Texts.joined([Texts.of([]), *(getattr(part, name) for part in parts)]) for name in names]
    return kind(shapes, *texts)  # type: ignore[call-arg]
