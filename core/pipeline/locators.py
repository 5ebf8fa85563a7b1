"""Chooses a locator."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import RelatumError
from ..locate.calibrated import CalibratedLocator
from ..locate.deterministic import DeterministicLocator
from ..locate.estimates import Locator
from ..locate.probabilistic import ProbabilisticLocator
from ..locate.relation_model import load_model
from ..settings import LLM_METHODS, METHODS, LlmPlaceSettings


def make_locator(method: str, settings: Mapping[str, Any] | None = None) -> Locator:
    """`settings` are the locator's own fields; `model` is a path, and the LLM methods need an `llm`."""
    settings = dict(settings or {})
    if method == "calibrated":
        return _calibrated(settings.get("model"))
    if method in LLM_METHODS:
        return _llm_locator(method, **settings)
    if method == "deterministic":
        return DeterministicLocator(**settings)
    if method == "probabilistic":
        return ProbabilisticLocator(**settings)
    raise RelatumError(f"'{method}' is not a method. Choose from: {', '.join(METHODS)}.")


def _calibrated(model: str | None) -> CalibratedLocator:
    return CalibratedLocator(load_model(Path(model))) if model else CalibratedLocator()


def _llm_locator(method: str, llm: Any = None, model: str | None = None, **settings: Any) -> Locator:
    if llm is None:
        raise RelatumError(f"The method '{method}' needs an LLM server.")
    # Imported here, because the other methods work without the openai package.
    from ..llm.hybrid_locator import HybridLocator
    from ..llm.place_locator import LlmLocator

    own = LlmPlaceSettings(**settings)
    if method == "hybrid":
        return HybridLocator(llm, own.mask_names, _calibrated(model))
    return LlmLocator(llm, own, _calibrated(model))
