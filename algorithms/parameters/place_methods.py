"""Each locator's own parameters. A parameter's name is its setting's, in capitals."""

from collections.abc import Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterString

from ...core.errors import RelatumError
from ...core.settings import (
    LLM_METHODS,
    LLM_VARIANTS,
    DeterministicSettings,
    LlmPlaceSettings,
    ProbabilisticSettings,
    PublishedSettings,
)
from ...qgis_io.translation import tr
from .common import choice, described, fitted_model, number, switch
from .llm import job_llm, llm_parameters

if TYPE_CHECKING:
    from ...core.places.locate.estimates import Locator
    from ..running.job import Job

_SETTINGS: dict[str, Any] = {"deterministic": DeterministicSettings, "probabilistic": ProbabilisticSettings}
# Label, help, lowest and highest.
_NUMBERS = {
    "context_factor": (tr("context buffer factor"), tr("Times the median spacing of the specimens."), 0, 100),
    "proximity_factor": (tr("proximity buffer factor"), tr("Times the median spacing of the specimens."), 0.01, 100),
    "distance_factor": (tr("distance buffer factor"), tr("Times the stated distance."), 0.1, 10),
    "min_radius_km": (tr("smallest buffer (km)"), tr("The paper uses 0.2."), 0.001, 1000),
    "max_radius_km": (tr("largest buffer (km)"), tr("The paper uses 30."), 0.001, 1000),
    "s_near_km": (tr("proximity decay, s_near (km)"), tr("The paper uses 14."), 0.001, 1000),
    "sigma_theta": (tr("direction uncertainty, σθ (degrees)"), tr("The paper uses 47."), 0.1, 360),
    "sigma_d_km": (tr("distance uncertainty, σd (km)"), tr("The paper uses 4."), 0.001, 1000),
    "search_radius_km": (tr("search radius (km)"), tr("About the specimens' median. The paper uses 60."), 1, 2000),
    "window_cells": (
        tr("refinement window (cells)"),
        tr("How far each finer grid reaches, in cells of the one before."),
        1,
        20,
    ),
}


def method_parameters(*methods: str, may_show_names: bool = True) -> Iterator[Any]:
    uses_llm = any(method in LLM_METHODS for method in methods)
    if "calibrated" in methods or uses_llm:
        yield fitted_model()
    if _SETTINGS.keys() & methods:
        defaults = PublishedSettings()
        help_ = tr("Of a place's records with the same description or coordinates, use the first, as the paper does.")
        yield switch("DROP_DUPLICATES", tr("Published methods: drop duplicates"), help_, defaults.drop_duplicates)
        help_ = tr("A place with fewer gets no estimate. The paper evaluates places with 3 or more.")
        yield number("MIN_RELATIONS", tr("Published methods: fewest relations"), help_, defaults.min_relations, 1, 1000)
    for method in (method for method in _SETTINGS if method in methods):
        for field in fields(_SETTINGS[method]):
            if field.name in _NUMBERS:
                label, help_, low, high = _NUMBERS[field.name]
                yield number(field.name.upper(), f"{method.capitalize()}: {label}", help_, field.default, low, high)  # type: ignore[arg-type]
    if "probabilistic" in methods:
        default = " ".join(f"{km:g}" for km in ProbabilisticSettings().spacings_km)
        spacings = QgsProcessingParameterString("SPACINGS_KM", tr("Probabilistic: grid spacings (km)"), default)
        yield described(spacings, tr("From coarse to fine, separated by spaces."), True)
    if uses_llm:
        yield from _llm_place_parameters(may_show_names, advanced=len(methods) > 1)


def _llm_place_parameters(may_show_names: bool, advanced: bool) -> Iterator[Any]:
    defaults = LlmPlaceSettings()
    help_ = tr("The paper's two prompts. With reasoning, the model explains itself in the remarks.")
    yield choice("LLM_VARIANT", tr("LLM: prompt"), help_, LLM_VARIANTS, advanced)
    yield from llm_parameters(advanced)
    if may_show_names:
        help_ = tr("The model sees a placeholder, so it cannot answer from what it recalls of the name or a namesake.")
        yield switch("LLM_MASK_NAMES", tr("LLM: mask the place's name"), help_, defaults.mask_names)
    help_ = tr("Of a place with more, those with explicit relations and short distances are sent.")
    yield number("LLM_MAX_DESCRIPTIONS", tr("LLM: most records for a place"), help_, defaults.max_descriptions, 1, 1000)
    help_ = tr("A point farther than this from every specimen, and every inverted offset, is rejected.")
    yield number("LLM_REACH_KM", tr("LLM: farthest from the evidence (km)"), help_, defaults.reach_km, 0.1, 20_000)


def method_settings(job: "Job", method: str) -> dict[str, Any]:
    if method == "calibrated":
        return {"model": job.value("MODEL")}
    if method in LLM_METHODS:
        own = {field.name: job.value(f"LLM_{field.name.upper()}") for field in fields(LlmPlaceSettings)}
        # An algorithm without the switch always masks.
        return own | {"mask_names": own["mask_names"] is not False, "model": job.value("MODEL"), "llm": job_llm(job)}
    settings = {field.name: job.value(field.name.upper()) for field in fields(_SETTINGS[method])}
    if "spacings_km" in settings:
        try:
            settings["spacings_km"] = tuple(
                float(km.strip(",;").replace(",", ".")) for km in settings["spacings_km"].split()
            )
        except ValueError as error:
            raise RelatumError(tr("The grid spacings must be numbers separated by spaces.")) from error
    return settings


def locator(job: "Job", method: str) -> "Locator":
    if method in LLM_METHODS:
        from ...core.llm.locators import make_llm_locator  # The other methods work without the openai package.

        return make_llm_locator(method, **method_settings(job, method))
    from ...core.places.locators import make_locator

    return make_locator(method, method_settings(job, method))
