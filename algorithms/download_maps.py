import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessingOutputFile,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterString,
)

from ..core.errors import RelatumError
from ..core.folding import fold
from ..core.settings import MAP_FILES, MAP_SOURCES, MOST_MAP_MEGABYTES
from ..qgis_io import network
from ..qgis_io.countries import world_map
from ..qgis_io.profile import profile_path
from ..qgis_io.translation import tr
from .parameters import common
from .parameters.common import described
from .running.base import RelatumAlgorithm
from .running.job import Job

if TYPE_CHECKING:
    from ..core.geography.maps.download.region import Region

# It credits the sources, and shows that the folder's maps are Relatum's to replace.
_CREDITS = "relatum-maps.txt"


class DownloadMaps(RelatumAlgorithm):
    identifier, title, section = "downloadmaps", tr("Download maps"), "data"

    def declare(self) -> Iterator[Any]:
        help_ = tr("The maps cover the states or countries that they come from. Withheld records are not counted.")
        yield common.optional_table("INPUT", tr("Specimens"), help_)
        region = QgsProcessingParameterString("REGION", tr("Or else the region (NZ, US-CA, Oaxaca)"), optional=True)
        yield described(region, tr("Countries and states, by name or ISO code, with commas between them."))
        help_ = tr("Used in the place of a download. With no specimens and no region, nothing is fetched at all.")
        extract = common.input_file(tr("OpenStreetMap extract on disk"), help_, "*.pbf *.osm")
        extract.setFlags(extract.flags() | extract.Flag.FlagOptional)
        yield extract
        help_ = tr(
            "OpenStreetMap gives roads, waterways, names, lakes, parks and islands. The land survey is the US's."
        )
        yield common.choice("SOURCES", tr("What to fetch"), help_, MAP_SOURCES, many=True)
        only_size = common.switch("SIZE_ONLY", tr("Only state the size"), tr("No map is fetched or saved."), False)
        only_size.setFlags(only_size.flags() & ~only_size.Flag.FlagAdvanced)
        yield only_size
        help_ = tr("A larger download is refused before it starts.")
        yield common.number("MAX_MB", tr("Largest download (MB)"), help_, MOST_MAP_MEGABYTES, 1, 1e6)
        server = QgsProcessingParameterString("SERVER", tr("Mirror"), optional=True)
        yield described(server, tr("A site with a copy of each source under its host's name. Empty uses them."), True)
        yield from common.columns()
        yield common.sensitive()
        label = tr("Save them in this folder, instead of in the QGIS profile")
        folder = QgsProcessingParameterFolderDestination("OUTPUT", label, None, True, False)
        yield described(folder, tr("Leave it empty to keep them in your profile, where the dialogs offer them."), True)

    def initAlgorithm(self, configuration: Any = None) -> None:
        super().initAlgorithm(configuration)
        for parameter, file in MAP_FILES.items():
            self.addOutput(QgsProcessingOutputFile(parameter, file))
        self.addOutput(QgsProcessingOutputNumber("MEGABYTES", tr("Size of the download (MB)")))

    def perform(self, job: Job) -> None:
        from ..core.geography.maps.download.web import Web
        from ..core.jobs.download_maps import MapFolder, Plan, plan_download
        from ..core.web import checked_address

        region, extract = _region(job), Path(job.value("FILE")) if job.value("FILE") else None
        if not region and not extract:
            raise RelatumError(tr("Choose the specimens, name a region, or choose an OpenStreetMap extract."))
        mirror = job.value("SERVER").strip() and checked_address(job.value("SERVER"))
        sources = [source for source in job.value("SOURCES") if not extract or source != "openstreetmap"]
        folder = _folder(job, region, extract)
        draft = job.drafts.folder(folder)
        # Beside the maps, since the system's temporary folder may be too small for an extract.
        with TemporaryDirectory(dir=draft, ignore_cleanup_errors=True) as scratch:
            web = Web(network.save, network.size_of, Path(scratch), mirror)
            plan = plan_download(region, sources, web, job.progress) if region else Plan()
            job.results["MEGABYTES"] = round(plan.megabytes, 1)
            if job.value("SIZE_ONLY"):
                return
            if plan.megabytes > job.value("MAX_MB"):
                message = tr("The maps are about {:,.0f} MB. Name a smaller region, or raise the limit (MAX_MB).")
                raise RelatumError(message.format(plan.megabytes))
            maps = MapFolder(draft, folder, region)
            maps.fill(plan, extract, web, job.progress.part(0.05, 1))
        _report(job, folder, draft, maps.saved)


def _region(job: Job) -> "Region | None":
    from ..core.geography.maps.download.region import named_region, region_of
    from ..core.geography.maps.world import world_areas

    if not (named := job.value("REGION").strip()) and not job.inputs["INPUT"]:
        return None
    if not (path := world_map()):
        raise RelatumError(tr("This QGIS lacks its world map, so it cannot find a region. Use an extract on disk."))
    if named:
        return named_region(named, world_areas(path))
    return region_of(job.whole_table(job.progress.part(0, 0.05)).records, world_areas(path), job.progress)


def _folder(job: Job, region: "Region | None", extract: Path | None) -> Path:
    """The chosen folder, if its files may be replaced; or else one in the profile."""
    if folder := job.destinations["OUTPUT"].path if "OUTPUT" in job.destinations else None:
        taken = [file for file in MAP_FILES.values() if (folder / file).exists() and file not in _credits_in(folder)]
        if taken:
            message = tr("{} already holds {}, which Relatum did not download. Choose another folder.")
            raise RelatumError(message.format(folder.name, taken[0]))
        return folder
    return profile_folder(region, extract)


def profile_folder(region: "Region | None", extract: Path | None) -> Path:
    """Named for what the maps show."""
    name = region.name if region else Path(extract or "").name
    identity = repr((region.countries, sorted(region.names))) if region else str(Path(extract or "").resolve())
    stem = re.sub(r"[^0-9a-z]+", "-", fold(name))[:40]
    return profile_path("maps") / f"{stem}-{zlib.crc32(identity.encode(errors='replace')):08x}"


def _credits_in(folder: Path) -> dict[str, str]:
    """The credit for each file that an earlier run saved."""
    path = folder / _CREDITS
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []
    return {file: credit for file, _, credit in (line.partition(": ") for line in lines)}


def _report(job: Job, folder: Path, draft: Path, saved: dict[str, str]) -> None:
    credits_ = _credits_in(folder) | {MAP_FILES[name]: " ".join(credit.split()) for name, credit in saved.items()}
    text = "".join(f"{file}: {credit}\n" for file, credit in credits_.items())
    (draft / _CREDITS).write_text(text, encoding="utf-8")
    job.results |= {"OUTPUT": str(folder)} | {name: str(folder / MAP_FILES[name]) for name in saved}
    job.when_written.append(lambda: job.progress.inform(tr("Saved in {}:\n{}").format(folder, text)))
