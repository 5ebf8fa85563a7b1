"""All the maps of one job."""

from dataclasses import dataclass, field

from .areas import Areas
from .lines import Lines
from .terrain import Terrain


@dataclass(frozen=True, eq=False)
class Maps:
    """Any part may be empty. It can be sent to another process, which builds its own indexes as it needs them."""

    roads: Lines = field(default_factory=Lines.none)
    waterways: Lines = field(default_factory=Lines.none)
    areas: Areas = field(default_factory=Areas.none)
    terrain: Terrain | None = None
