"""The figures that both evaluations report, each declared once."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..tables.outputs import Column
from .scores import Errors


def _km(value: float) -> str:
    return f"{value:.2f}" if math.isfinite(value) else "∞" if value > 0 else "–"


def _percent(value: float) -> str:
    return f"{value:.1%}" if math.isfinite(value) else "–"


class Figure(NamedTuple):
    label: str
    of: Callable[[Errors], float]
    show: Callable[[float], str]
    help: str
    has_interval: bool = True


def _within(km: float, label: str) -> Figure:
    return Figure(f"Within {label}", lambda errors: errors.share_within(km), _percent, f"The share within {label}.")


FIGURES = {
    "noEstimate": Figure("No estimate", Errors.misses, str, "How many got no estimate.", False),
    "meanKm": Figure("Mean error (km)", Errors.mean, _km, "Of those that got an estimate."),
    "medianKm": Figure(
        "Median error (km)", Errors.median, _km, "No estimate counts as infinitely wrong; empty if most had none."
    ),
    "within100M": _within(0.1, "100 m"),
    "within1Km": _within(1, "1 km"),
    "within10Km": _within(10, "10 km"),
    "within161Km": _within(161, "161 km"),
    "coverage": Figure(
        "Inside the stated radius", Errors.coverage, _percent, "The share of stated radii that hold the truth."
    ),
    "medianRadiusKm": Figure(
        "Median stated radius (km)", Errors.median_radius, _km, "The median stated radius.", False
    ),
    "fixedRadiusKm": Figure(
        "Fixed radius with that coverage (km)",
        Errors.fixed_radius,
        _km,
        "The one radius with the same coverage.",
        False,
    ),
}


def finite(value: float) -> float | None:
    return round(np.asarray(value).item(), 4) if math.isfinite(value) else None


def shown(name: str, errors: Errors) -> str:
    return FIGURES[name].show(FIGURES[name].of(errors))


def score_columns(names: Iterable[str]) -> list[Column]:
    """For rows that have `errors`."""
    return [_column(name, FIGURES[name]) for name in names]


def _column(name: str, figure: Figure) -> Column:
    return Column(name, int if figure.show is str else float, lambda row: finite(figure.of(row.errors)), figure.help)
