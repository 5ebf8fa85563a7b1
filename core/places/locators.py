"""Chooses one of the locators that work offline."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import RelatumError
from ..settings import OFFLINE_METHODS
from .locate.calibrated import CalibratedLocator
from .locate.deterministic import DeterministicLocator
from .locate.estimates import Locator
from .locate.probabilistic import ProbabilisticLocator
from .locate.relation_model import load_model

if TYPE_CHECKING:
    from ..geography.maps.maps import Maps


def make_locator(method: str, settings: Mapping[str, Any] | None = None) -> Locator:
    """`settings` are the locator's own fields; `model` is a path."""
    settings = dict(settings or {})
    if method == "calibrated":
        return calibrated_locator(settings.get("model"))
    if method == "deterministic":
        return DeterministicLocator(**settings)
    if method == "probabilistic":
        return ProbabilisticLocator(**settings)
    raise RelatumError(f"'{method}' is not a method. Choose from: {', '.join(OFFLINE_METHODS)}.")


def following(locator: Locator, maps: "Maps | None") -> Locator:
    """The same locator, with maps to measure distances along, and to show each place's setting.

    The paper's methods use no map.
    """
    return replace(locator, maps=maps) if isinstance(locator, CalibratedLocator) else locator


def calibrated_locator(model: str | None) -> CalibratedLocator:
    return CalibratedLocator(load_model(Path(model))) if model else CalibratedLocator()
