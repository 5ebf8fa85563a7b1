"""The tables and charts of an evaluation's report."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..page import Page
from ..progress import SILENT, Progress
from .score_columns import FIGURES, shown
from .scores import Errors


class Report(Page):
    def __init__(self, title: str, progress: Progress = SILENT) -> None:
        super().__init__(title)
        self._progress = progress

    def comparison(self, errors: Mapping[str, Errors], figures: Sequence[str], seed: int) -> None:
        """A column for each method."""

        def cell(name: str, series: Errors) -> str:
            self._progress.check()
            figure = FIGURES[name]
            if not figure.has_interval:
                return shown(name, series)
            return f"{shown(name, series)} ({' to '.join(map(figure.show, series.interval(figure.of, seed)))})"

        rows = [[FIGURES[name].label, *(cell(name, series) for series in errors.values())] for name in figures]
        self.table(["", *errors], [["Cases", *map(len, errors.values())], *rows])

    def error_curves(self, errors: Mapping[str, Errors]) -> None:
        figure, axes = _chart("Error (km)", "Share within that error")
        limits = np.geomspace(0.01, 200, 200)
        for label, series in errors.items():
            axes.semilogx(limits, [series.share_within(km) for km in limits], label=label)
        self._add(figure, axes)

    def calibration(
        self,
        coverages: Mapping[str, tuple[Sequence[float], Sequence[float]]],
        across: str,
        ideal: tuple[list[float], list[float]],
    ) -> None:
        figure, axes = _chart(across, "Share that held the true position")
        axes.plot(*ideal, color="grey", linestyle=":", label="as claimed")
        for label, (positions, shares) in coverages.items():
            axes.plot(positions, shares, marker="o", label=label)
        self._add(figure, axes)

    def coverage_by_radius(self, errors: Mapping[str, Errors]) -> None:
        """Honest radii hold the truth as often when they are small as when they are large."""
        coverages = {}
        for label, series in errors.items():
            answered = series.with_radius
            fifths = [answered.where(part) for part in np.array_split(answered.radii_km.argsort(), 5)]
            if len(answered):
                coverages[label] = (range(1, 6), [fifth.coverage() for fifth in fifths])
        self.calibration(
            coverages, "Fifths of the answers, from the smallest stated radii to the largest", ([1, 5], [0.95, 0.95])
        )

    def _add(self, figure: Figure, axes: Axes) -> None:
        self._progress.check()
        axes.legend(loc="best")
        drawing = io.StringIO()
        figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
        self._parts.append(drawing.getvalue()[drawing.getvalue().index("<svg") :])


def _chart(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    return figure, axes
