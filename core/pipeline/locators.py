"""Chooses a locator."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import RelatumError
from ..locate.calibrated import CalibratedLocator
from ..locate.deterministic import DeterministicLocator
from ..locate.places import Locator
from ..locate.probabilistic import ProbabilisticLocator
from ..locate.relation_model import load_model
from ..settings import METHODS


def make_locator(method: str, settings: Mapping[str, Any] | None = None) -> Locator:
    """`settings` are the locator's own fields; `model` is a path."""
    settings = dict(settings or {})
    if method == "calibrated":
        return CalibratedLocator(load_model(Path(settings["model"]))) if settings.get("model") else CalibratedLocator()
    if method == "deterministic":
        return DeterministicLocator(**settings)
    if method == "probabilistic":
        return ProbabilisticLocator(**settings)
    raise RelatumError(f"'{method}' is not a method. Choose from: {', '.join(METHODS)}.")
