"""Chooses one of the locators that ask a language model."""

from typing import Any

from ..places.locate.estimates import Locator
from ..places.locators import calibrated_locator
from ..settings import LlmPlaceSettings
from .hybrid_locator import HybridLocator
from .place_locator import LlmLocator


def make_llm_locator(method: str, llm: Any, model: str | None = None, **settings: Any) -> Locator:
    """`model` is the path of a fitted model, and `settings` are the fields of `LlmPlaceSettings`."""
    own = LlmPlaceSettings(**settings)
    if method == "hybrid":
        return HybridLocator(llm, own.mask_names, calibrated_locator(model))
    return LlmLocator(llm, own, calibrated_locator(model))
