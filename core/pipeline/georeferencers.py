"""Chooses a georeferencer."""

from collections.abc import Mapping
from typing import Any

from ..errors import RelatumError
from ..georeference.gazetteer_matching import GazetteerMatcher
from ..georeference.knowledge import Knowledge
from ..georeference.ranked import RankedGeoreferencer
from ..georeference.results import Georeferencer


def make_georeferencer(method: str, knowledge: Knowledge, settings: Mapping[str, Any] | None = None) -> Georeferencer:
    """`settings` are the georeferencer's own fields."""
    settings = settings or {}
    if method == "ranked":
        return RankedGeoreferencer(knowledge, **settings)
    if method == "gazetteer":
        return GazetteerMatcher(knowledge, **settings)
    raise RelatumError(f"'{method}' is not a method for georeferencing descriptions.")
