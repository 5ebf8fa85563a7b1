from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterFileDestination

from ..core.progress import Progress
from ..core.settings import BENCHMARK_RELATIONS, METHODS, OFFLINE_METHODS
from ..qgis_io.translation import tr
from .parameters import common
from .parameters.common import SourceType
from .parameters.llm import require_all_asked
from .parameters.maps import map_parameters, read_maps
from .parameters.place_methods import locator, method_parameters
from .parameters.place_outputs import place_json_output
from .running.base import RelatumAlgorithm
from .running.job import Job

if TYPE_CHECKING:
    from ..core.evaluate.pseudo_places import PseudoPlace
    from ..core.geography.maps.maps import Maps


def known_places(job: Job, maps: "Maps | None", progress: Progress) -> "list[PseudoPlace]":
    from ..core.evaluate.pseudo_places import pseudo_places_in
    from ..core.jobs.sources import Sources

    specimens = job.specimens(progress.part(0, 0.1))
    given = Sources(job.entries(progress.part(0.1, 0.16)), maps=maps)
    gazetteer = given.listed_places(progress.part(0.16, 0.2))
    return pseudo_places_in(
        specimens,
        gazetteer,
        job.value("SPACY_MODEL"),
        job.value("NAMESAKE_KM"),
        progress.part(0.2, 1),
        job.options.language,
    )


class EvaluatePlaces(RelatumAlgorithm):
    identifier, title, section = "evaluateplaces", tr("Evaluate the locators"), "tuning"

    def declare(self) -> Iterator[Any]:
        yield common.specimens()
        yield from common.gazetteers(optional=False)
        yield from map_parameters()
        help_ = tr("The locators to compare. The llm and hybrid methods send records to the LLM server, names masked.")
        methods = common.choice("METHODS", tr("Methods"), help_, METHODS, many=True)
        methods.setDefaultValue(list(OFFLINE_METHODS))
        yield methods
        help_ = tr("A listed place is tried if this many explicit relations cite it.")
        yield common.number("BENCHMARK_RELATIONS", tr("Fewest relations"), help_, BENCHMARK_RELATIONS, 1, 1000)
        yield common.number("SEED", tr("Seed"), tr("Fixes the bootstrap intervals."), 0, 0, 2**31 - 1)
        yield common.namesakes()
        yield from common.reading()
        yield from method_parameters(*METHODS, may_show_names=False)
        report = QgsProcessingParameterFileDestination("REPORT", tr("Report"), "HTML (*.html)")
        yield common.described(report, tr("Tables, error curves and calibration plots."))
        yield common.sink("SCORES", tr("Scores"), tr("One row for each method and protocol."), optional=True)
        yield common.sink(
            "ERRORS",
            tr("Errors"),
            tr("One row for each place, method and protocol."),
            SourceType.VectorPoint,
            True,
            False,
        )
        yield place_json_output()
        yield common.skipped_output()

    def perform(self, job: Job) -> None:
        from ..core.evaluate.place_benchmark import benchmark_sets, run_trials
        from ..core.evaluate.place_report import ERRORS, SCORES, place_report
        from ..core.places.locators import following
        from ..core.places.place_json import write_place_json

        part, maps = job.progress.part, read_maps(job, job.progress.part(0, 0.02))
        locators = [following(locator(job, method), maps) for method in job.value("METHODS")]
        sets = benchmark_sets(known_places(job, maps, part(0.02, 0.5)), job.value("BENCHMARK_RELATIONS"), job.progress)
        trials = run_trials(sets, locators, part(0.5, 0.9))
        require_all_asked(job)
        for trial in trials:
            job.progress.inform(
                f"{trial.method}, {trial.protocol}: median error {trial.errors.median():.2f} km on "
                f"{len(trial.errors):,} places."
            )
        if path := job.destination("REPORT"):
            path.write_text(place_report(trials, job.value("SEED"), job.progress), encoding="utf-8")
        job.write("SCORES", SCORES, trials, part(0.9, 0.95))
        job.write("ERRORS", ERRORS, trials, part(0.95, 1))
        if path := job.destination("PLACE_JSON"):
            known = sets["standard"]
            write_place_json(
                path, [one.place for one in known], job.progress, [(one.latitude, one.longitude) for one in known]
            )
        job.write_skipped()
