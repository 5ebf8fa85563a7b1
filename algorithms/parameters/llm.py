"""The parameters of every algorithm that can ask a language model.

The server's address and key are not among them: Processing logs parameters, and a shared model could redirect a key.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from qgis.core import Qgis, QgsProcessingParameterFile, QgsProcessingParameterString

from ...core.errors import RelatumError
from ...core.settings import LLM_MODES, LlmSettings
from ...qgis_io.confirmation import user_agrees
from ...qgis_io.llm_server import default_cache, job_server, needs_confirming
from ...qgis_io.translation import tr
from .common import choice, described, number, switch

if TYPE_CHECKING:
    from ...core.llm.client import Llm
    from ...core.llm.prompts import Prompts
    from ..running.job import Job

_OF_JOB: "WeakKeyDictionary[Job, Llm]" = WeakKeyDictionary()


def llm_parameters(advanced: bool = True) -> Iterator[Any]:
    defaults = LlmSettings()
    help_ = tr(
        "Direct waits for the answers. Batch costs half and takes up to a day: run the job again to collect it. "
        "Estimate sends no record, and reports the requests, tokens and host."
    )
    yield choice("LLM_MODE", tr("LLM: mode"), help_, LLM_MODES, advanced)
    help_ = tr("A job that needs more stops before it sends them. Stored answers do not count.")
    yield number("LLM_MAX_REQUESTS", tr("LLM: most requests"), help_, defaults.max_requests, 0, 10**7, advanced)
    model = QgsProcessingParameterString("LLM_MODEL", tr("LLM: model"), None, False, True)
    yield described(model, tr("Empty uses the one on Relatum's options page."), True)
    help_ = tr("A model's hidden reasoning counts. Raising it asks again only for replies that were cut off.")
    yield number("LLM_ANSWER_TOKENS", tr("LLM: most tokens in a reply"), help_, defaults.answer_tokens, 16, 200_000)
    help_ = tr("Lower it if the server limits your rate.")
    yield number("LLM_CONCURRENCY", tr("LLM: requests at a time"), help_, defaults.concurrency, 1, 64)
    yield prompts_parameter()
    cache = QgsProcessingParameterString("LLM_CACHE", tr("LLM: file of stored answers"), None, False, True)
    yield described(cache, tr("Empty uses the one in your QGIS profile. A new file asks everything afresh."), True)
    help_ = tr("Using withheld records in a job does not by itself let them go to a server.")
    yield switch("LLM_SEND_WITHHELD", tr("LLM: send withheld and generalised records"), help_, False)


def prompts_parameter() -> Any:
    folder = QgsProcessingParameterFile(
        "LLM_PROMPTS", tr("LLM: folder of prompts"), Qgis.ProcessingFileParameterBehavior.Folder, optional=True
    )
    return described(folder, tr("Its files replace those of the same name in the plugin's resources/prompts."), True)


def job_prompts(job: "Job") -> "Prompts":
    from ...core.llm.prompts import Prompts

    return Prompts(Path(folder) if (folder := job.value("LLM_PROMPTS")) else None)


def job_llm(job: "Job") -> "Llm":
    from ...core.llm.client import Llm

    if job not in _OF_JOB:
        if job.value("USE_WITHHELD") and not job.value("LLM_SEND_WITHHELD"):
            raise RelatumError(
                tr(
                    "This job uses withheld records, and would send them to the LLM server. Leave them out, or also "
                    "choose 'LLM: send withheld and generalised records' (LLM_SEND_WITHHELD)."
                )
            )
        names = ("LLM_MODE", "LLM_MAX_REQUESTS", "LLM_ANSWER_TOKENS", "LLM_CONCURRENCY")
        server = job_server(job.value("LLM_MODEL").strip())
        _OF_JOB[job] = Llm(
            server,
            Path(job.value("LLM_CACHE") or default_cache()),
            LlmSettings(*map(job.value, names)),
            job_prompts(job),
            lambda estimate: not needs_confirming(server) or user_agrees(estimate),
        )
    return _OF_JOB[job]


def require_all_asked(job: "Job") -> None:
    """For an algorithm that is about to write scores."""
    if job in _OF_JOB:
        _OF_JOB[job].require_all_asked()
