"""The report and table of a comparison of georeferencers."""

from collections.abc import Sequence

from ..progress import Progress
from ..tables.outputs import Column, Output
from .locality_benchmark import HELD_OUT, Score
from .report import Report
from .score_columns import FIGURES, score_columns, shown

_FIGURES = [
    "within100M",
    "within1Km",
    "within10Km",
    "medianKm",
    "meanKm",
    "noEstimate",
    "coverage",
    "medianRadiusKm",
    "fixedRadiusKm",
]

SCORES = Output(
    "locality scores",
    [
        Column("experiment", str, lambda score: score.experiment, "What was varied."),
        Column("case", str, lambda score: score.label, "Its value."),
        Column("method", str, lambda score: score.method, "The georeferencer, or the table of predictions."),
        Column("records", int, lambda score: len(score.errors), "How many were tried."),
        *score_columns(_FIGURES),
    ],
)


def locality_report(scores: Sequence[Score], trained_on: int, seed: int, progress: Progress) -> str:
    report = Report("Georeferencing descriptions", progress)
    report.paragraph(
        f"The methods learned from {trained_on:,} records, and placed others whose coordinates were hidden. "
        "A refusal counts as infinitely wrong in medians and shares, and is left out of means and coverage. "
        "Brackets give 95% bootstrap intervals."
    )
    main = {score.method: score.errors for score in scores if score.experiment == HELD_OUT}
    report.heading(HELD_OUT.capitalize())
    report.comparison(main, _FIGURES, seed)
    report.error_curves(main)
    report.coverage_by_radius(main)
    for experiment in dict.fromkeys(score.experiment for score in scores if score.experiment != HELD_OUT):
        report.heading(experiment.capitalize())
        report.table(
            ["", "Method", "Records", *(FIGURES[name].label for name in _FIGURES[:7])],
            [
                [score.label, score.method, len(score.errors), *(shown(name, score.errors) for name in _FIGURES[:7])]
                for score in scores
                if score.experiment == experiment
            ],
        )
    return report.html()
