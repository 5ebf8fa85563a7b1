"""What the algorithms that place descriptions draw on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import parameters
from .job import Job
from .parameters import optional_table, tr

if TYPE_CHECKING:
    from ..core.georeference.land_survey import SurveyLayer


def knowledge_parameters() -> Iterator[Any]:
    yield from parameters.gazetteers(optional=True)
    help_ = tr("Polygons of the Public Land Survey System, with township, range and, if it has them, section columns.")
    yield optional_table("PLSS", tr("Land survey layer"), help_, advanced=True)
    yield from column_parameters()


def column_parameters() -> Iterator[Any]:
    yield from (parameter for parameter in parameters.reading() if parameter.name() != "SPACY_MODEL")


def survey_layer(job: Job) -> "SurveyLayer | None":
    from ..core.georeference.land_survey import PLSS_ROLES, SurveyLayer

    return next((SurveyLayer(source.table(PLSS_ROLES)) for source in job.inputs["PLSS"]), None)
