"""Chooses a georeferencer."""

from collections.abc import Mapping
from typing import Any

from ..errors import RelatumError
from ..geography.index import Gazetteer
from ..records.answers import Georeferencer
from ..records.gazetteer_matching import GazetteerMatcher
from ..records.geolocate import GeolocateService
from ..records.learn.knowledge import Knowledge
from ..records.rank.georeferencer import RankedGeoreferencer
from ..settings import LLM_GEOREFERENCERS, LlmLocalitySettings


def make_georeferencer(method: str, knowledge: Knowledge, settings: Mapping[str, Any] | None = None) -> Georeferencer:
    """`settings` are the georeferencer's own fields. The LLM methods need an `llm`."""
    settings = settings or {}
    if method == "ranked":
        return RankedGeoreferencer(knowledge, **settings)
    if method == "gazetteer":
        return GazetteerMatcher(knowledge, **settings)
    if method == "geolocate":
        return GeolocateService(**settings)
    if method in LLM_GEOREFERENCERS:
        return _llm_georeferencer(method, knowledge, **settings)
    raise RelatumError(f"'{method}' is not a method for georeferencing descriptions.")


def _llm_georeferencer(
    method: str, knowledge: Knowledge, llm: Any, countries: Any = None, **settings: Any
) -> Georeferencer:
    # Imported here, because the other methods work without the openai package.
    from ..llm.georeferencers import GroundedGeoreferencer, LlmGeoreferencer, TunedGeoreferencer

    kinds = {kind.method: kind for kind in (LlmGeoreferencer, GroundedGeoreferencer, TunedGeoreferencer)}
    return kinds[method](knowledge, llm, LlmLocalitySettings(**settings), countries or Gazetteer())
