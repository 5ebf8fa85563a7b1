"""The report and tables of a comparison of locators."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geodesy import to_plane
from ..progress import Progress
from ..tables.outputs import Column, Output
from .place_benchmark import Trial
from .report import Report
from .score_columns import finite, score_columns, shown

_PROTOCOLS = {
    "standard": "Every record counts.",
    "strict": "Records that lie, or whose inverted offset lands, within 150 m of the listed point are left out: their "
    "coordinates may have been derived from the gazetteer, which cannot happen to an unlisted place.",
}


_FIGURES = [
    "meanKm",
    "medianKm",
    "within1Km",
    "within161Km",
    "noEstimate",
    "coverage",
    "medianRadiusKm",
    "fixedRadiusKm",
]
_TRIAL_COLUMNS = [
    Column("protocol", str, lambda trial: trial.protocol, "`standard` or `strict`."),
    Column("method", str, lambda trial: trial.method, "The locator."),
]
SCORES = Output(
    "scores",
    [
        *_TRIAL_COLUMNS,
        Column("places", int, lambda trial: len(trial.errors), "How many were tried."),
        *score_columns(_FIGURES),
    ],
)
ERRORS = Output(
    "errors",
    [
        *(column._replace(value=lambda row, get=column.value: get(row[0])) for column in _TRIAL_COLUMNS),  # type: ignore[misc]
        Column("name", str, lambda row: row[0].places[row[1]].place.name, "The place."),
        Column(
            "relationType", str, lambda row: str(row[0].relation_types[row[1]]), "The kinds of relation that cite it."
        ),
        Column("records", int, lambda row: row[0].places[row[1]].place.records, "How many records cite it."),
        Column("errorKm", float, lambda row: finite(row[0].errors.km[row[1]]), "Empty with no estimate."),
        Column("radiusKm", float, lambda row: finite(row[0].errors.radii_km[row[1]]), "The stated radius."),
    ],
    "Point",
    lambda rows: shapely.points([(trial.places[at].longitude, trial.places[at].latitude) for trial, at in rows]),
    lambda trials: ((trial, at) for trial in trials for at in range(len(trial.places))),
)


def place_report(trials: Sequence[Trial], seed: int, progress: Progress) -> str:
    report = Report("Locating places", progress)
    report.paragraph(
        "Each place is a gazetteer point whose coordinates were withheld. A place with no estimate counts as "
        "infinitely wrong in medians and shares, and is left out of means and coverage. "
        "Brackets give 95% bootstrap intervals."
    )
    for protocol, meaning in _PROTOCOLS.items():
        own = [trial for trial in trials if trial.protocol == protocol]
        report.heading(f"{protocol.capitalize()}: {len(own[0].errors):,} places")
        report.paragraph(meaning)
        if len(own[0].errors):
            _add_protocol(report, own, seed)
    return report.html()


def _add_protocol(report: Report, trials: Sequence[Trial], seed: int) -> None:
    errors = {trial.method: trial.errors for trial in trials}
    report.comparison(errors, _FIGURES, seed)
    report.error_curves(errors)
    report.paragraph("Calibration: how often the regions, and then the radii, held the listed point.")
    by_region = {trial.method: ([0.5, 0.95], shares) for trial in trials if (shares := _region_coverage(trial))}
    report.calibration(by_region, "Share that the region claims", ([0, 1], [0, 1]))
    report.coverage_by_radius(errors)
    report.table(
        ["Relations found", "Method", "Places", "Mean error (km)", "Median error (km)", "No estimate"],
        [
            [kind, trial.method, len(part), shown("meanKm", part), shown("medianKm", part), part.misses()]
            for kind in sorted(set(trials[0].relation_types), key=len)
            for trial in trials
            for part in [trial.errors.where(trial.relation_types == kind)]
        ],
    )


def _region_coverage(trial: Trial) -> list[float]:
    held = [
        [shapely.contains_xy(estimate.regions[name], *truth) for name in ("50%", "95%")]
        for estimate, pseudo in zip(trial.estimates, trial.places, strict=True)
        if "50%" in estimate.regions and estimate.latitude is not None and estimate.longitude is not None
        for truth in [to_plane(estimate.latitude, estimate.longitude, pseudo.latitude, pseudo.longitude)]
    ]
    return np.mean(held, axis=0).tolist() if held else []
