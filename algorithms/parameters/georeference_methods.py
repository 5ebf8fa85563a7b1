"""Each georeferencer's own parameters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterString

from ...core.errors import RelatumError
from ...core.records.results import CLUSTER_KM, GEOLOCATE_PAUSE_S, GEOLOCATE_SERVER, MAX_RADIUS_KM
from ...core.settings import LLM_GEOREFERENCERS, LLM_PATTERNS, LlmLocalitySettings
from ...qgis_io.countries import world_countries
from ...qgis_io.network import fetch
from ...qgis_io.profile import profile_path
from ...qgis_io.translation import tr
from .common import choice, described, number, switch
from .llm import job_llm, llm_parameters

if TYPE_CHECKING:
    from ...core.records.answers import Georeferencer
    from ...core.records.learn.knowledge import Knowledge
    from ..running.job import Job

_RETRAINING_EXPERIMENTS = {"training size", "regions", "folds"}


def georeferencer_parameters() -> Iterator[Any]:
    help_ = tr("A description that cannot be placed more closely than this is refused.")
    yield number("MAX_RADIUS_KM", tr("Ranked: largest uncertainty (km)"), help_, MAX_RADIUS_KM, 0.01, 5000)
    help_ = tr(
        "For rows that cannot be placed more closely. It needs the counties among the areas. The remarks say so."
    )
    yield switch("COUNTY_LEVEL", tr("Ranked: fall back on the whole county"), help_, False)
    help_ = tr("DBSCAN's neighbourhood. The paper does not give its value.")
    yield number("CLUSTER_KM", tr("Gazetteer matching: cluster distance (km)"), help_, CLUSTER_KM, 0.01, 5000)
    server = QgsProcessingParameterString("GEOLOCATE_URL", tr("GEOLocate: service"), GEOLOCATE_SERVER)
    yield described(server, tr("Descriptions are sent to it only if you choose the method geolocate."), True)
    help_ = tr("Between requests. Answers are kept, so none is asked for twice.")
    yield number("GEOLOCATE_PAUSE_S", tr("GEOLocate: pause (seconds)"), help_, GEOLOCATE_PAUSE_S, 0.6, 600)
    help_ = tr("For the method llm: the paper's five. Only context control tells the model the record's region.")
    yield choice("LLM_PATTERN", tr("LLM: prompt pattern"), help_, LLM_PATTERNS, advanced=True)
    yield from llm_parameters()
    help_ = tr("A point this far outside the radius of every place that the ranked method finds is refused.")
    reach_km = LlmLocalitySettings().reach_km
    yield number("LLM_REACH_KM", tr("LLM: farthest from the evidence (km)"), help_, reach_km, 0.1, 20_000)


def georeferencer(job: "Job", method: str, knowledge: "Knowledge") -> "Georeferencer":
    from ...core.jobs.georeferencers import make_georeferencer

    if method == "llm-tuned" and _RETRAINING_EXPERIMENTS.intersection(job.value("EXPERIMENTS") or ()):
        raise RelatumError(
            tr(
                "A tuned model is not trained again for each experiment, so it would be tested on rows that it has "
                "seen. Leave out the experiments on training size, regions and folds."
            )
        )
    if method in LLM_GEOREFERENCERS:
        settings = {"llm": job_llm(job), "pattern": job.value("LLM_PATTERN"), "reach_km": job.value("LLM_REACH_KM")}
        return make_georeferencer(method, knowledge, settings | {"countries": world_countries()})
    if method == "geolocate":
        settings = {"server": job.value("GEOLOCATE_URL"), "pause_s": job.value("GEOLOCATE_PAUSE_S")}
        return make_georeferencer(
            method, knowledge, settings | {"fetch": fetch, "cache": profile_path("geolocate.sqlite")}
        )
    names = {"ranked": ["max_radius_km", "county_level"], "gazetteer": ["cluster_km"]}[method]
    return make_georeferencer(method, knowledge, {name: job.value(name.upper()) for name in names})
