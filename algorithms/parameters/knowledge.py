"""What the jobs draw on beside their records: gazetteers, maps, decisions, a fitted model and a land survey."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.progress import Progress
from ...qgis_io.countries import areas_at, world_map
from ...qgis_io.transforms import to_wgs84
from ...qgis_io.translation import tr
from ..running.job import Job
from . import common, review
from .common import optional_table
from .kept import kept_parameters
from .maps import map_parameters, read_maps, with_saved_maps

if TYPE_CHECKING:
    from ...core.jobs.sources import Sources


def knowledge_parameters() -> Iterator[Any]:
    yield from common.gazetteers(optional=True)
    yield from map_parameters()
    help_ = tr("Polygons of the Public Land Survey System, with township, range and, if it has them, section columns.")
    yield with_saved_maps(optional_table("PLSS", tr("Land survey layer"), help_, advanced=True))
    yield common.fitted_model()
    yield from column_parameters()


def column_parameters() -> Iterator[Any]:
    yield from (parameter for parameter in common.reading() if parameter.name() != "SPACY_MODEL")


def sources(job: Job, progress: Progress) -> "Sources":
    """Reads whichever of them the algorithm has."""
    from ...core.geography.land_survey import PLSS_ROLES, SurveyLayer
    from ...core.jobs.sources import Sources
    from ...core.places.locate.relation_model import load_model

    return Sources(
        entries=job.entries(progress),
        options=job.options,
        decisions=review.decision_log(job),
        collection_name=job.value("COLLECTION") or "",
        withheld=job.reader.withheld,
        model=load_model(Path(job.value("MODEL"))) if job.value("MODEL") else None,
        survey_layer=next((SurveyLayer(one.table(PLSS_ROLES)) for one in job.inputs.get("PLSS", ())), None),
        transform=to_wgs84(job.context),
        areas_at=areas_at,
        maps=read_maps(job, progress),
        world_map=world_map(),
        parameters=kept_parameters(job),
    )
