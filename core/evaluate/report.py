"""Builds a self-contained HTML report."""

import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..progress import SILENT, Progress
from .score_columns import FIGURES, shown
from .scores import Errors

_STYLE = """
body { font: 15px/1.5 sans-serif; color: #222; background: #fff; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
th, td { border-bottom: 1px solid #ccc; padding: .25em .7em; text-align: left }
svg { max-width: 100%; height: auto }
"""


class Report:
    def __init__(self, title: str, progress: Progress = SILENT) -> None:
        self._progress = progress
        self._title = escape(title)
        self._parts = [f"<h1>{self._title}</h1>"]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def paragraph(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = ["".join(f"<th>{escape(cell)}</th>" for cell in header)]
        lines += ["".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows]
        self._parts.append("<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>")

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

    def html(self) -> str:
        head = f'<meta charset="utf-8"><title>{self._title}</title><style>{_STYLE}</style>'
        return (
            f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n'
            + "\n".join(self._parts)
            + "\n</body></html>\n"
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
