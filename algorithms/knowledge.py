"""What the jobs draw on beside their records: gazetteers, decisions, a fitted model and a land survey."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.progress import Progress
from . import parameters, review
from .countries import WorldAreas
from .job import Job
from .parameters import optional_table, tr
from .transforms import to_wgs84

if TYPE_CHECKING:
    from ..core.jobs.sources import Sources


def knowledge_parameters() -> Iterator[Any]:
    yield from parameters.gazetteers(optional=True)
    help_ = tr("Polygons of the Public Land Survey System, with township, range and, if it has them, section columns.")
    yield optional_table("PLSS", tr("Land survey layer"), help_, advanced=True)
    yield parameters.fitted_model()
    yield from column_parameters()


def column_parameters() -> Iterator[Any]:
    yield from (parameter for parameter in parameters.reading() if parameter.name() != "SPACY_MODEL")


def sources(job: Job, progress: Progress) -> "Sources":
    """Reads whichever of them the algorithm has."""
    from ..core.georeference.land_survey import PLSS_ROLES, SurveyLayer
    from ..core.jobs.sources import Sources
    from ..core.locate.relation_model import load_model

    return Sources(
        entries=job.entries(progress),
        options=job.options,
        decisions=review.decision_log(job),
        collection_name=job.value("COLLECTION") or "",
        withheld=job.reader.withheld,
        model=load_model(Path(job.value("MODEL"))) if job.value("MODEL") else None,
        survey_layer=next((SurveyLayer(one.table(PLSS_ROLES)) for one in job.inputs.get("PLSS", ())), None),
        transform=to_wgs84(job.context),
        areas_at=WorldAreas(),
    )
