"""Times every algorithm through qgis_process, and the two main jobs through the command and the Python API."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from threading import Thread

from relatum.core.language.descriptions import read_descriptions
from relatum.core.language.parser.grammar_recogniser import GrammarRecogniser
from relatum.core.review.decisions import ACCEPTED
from relatum.core.review.files.result_file import SavedResult
from relatum.core.review.place_review import PlaceSession

from corpora import ROOT, print_table, rows
from timing import Failed, measured, processed
from workloads import MILLION, Workload, write_rows

_MOST_ACCEPTED = 2000
_MOST_MARKED = 100
_TOO_FEW = ("nothing to score", "fitting needs")
_API = """import sys, relatum.api as api
job, specimens, gazetteer, output = sys.argv[1:]
if job == "find-places":
    api.find_places(specimens, gazetteer).places.write(output)
else:
    api.georeference(specimens, gazetteer, settings=api.BatchSettings(propose=False)).records.write(output)"""


def runs(load: Workload, site: str) -> dict[str, Callable[[], Mapping[str, object]]]:
    """The parameters of each, in an order in which each finds what the earlier ones wrote."""
    out = load.folder
    screened = {"MENTIONS": out / "screened.gpkg", "PLACES": out / "located.gpkg"}
    # A million records' requests would time the loopback server, so there they are only made ready.
    asking = {"LLM_MODE": "estimate" if load.size == MILLION else "direct", "LLM_MAX_REQUESTS": 10**7}

    def placing(**more: object) -> dict[str, object]:
        return load.inputs | {"INPUT": load.unplaced, "OUTPUT": out / "placed.gpkg"} | more

    proposing = {} if load.size == MILLION else {"georeferencelocalities with proposals": placing}
    return {
        "installpackages": dict,
        "downloadgazetteer": lambda: {"SOURCE": "NZGB", "SERVER": site, "OUTPUT": out / "downloaded.gpkg"},
        "downloadmaps": lambda: {"REGION": "US-KS", "SERVER": site, "OUTPUT": out / "maps"},
        "importgazetteer": lambda: {"FILE": load.gazetteer, "OUTPUT": out / "gazetteer.gpkg"},
        "importspecimens": lambda: {"FILE": load.specimens, "OUTPUT": out / "imported.gpkg"},
        "findplaces": lambda: load.finding,
        "extractmentions": lambda: load.inputs | {"OUTPUT": out / "mentions.gpkg"},
        "screennames": lambda: {
            "MENTIONS": out / "mentions.gpkg",
            "GAZETTEERS": load.gazetteer,
            "OUTPUT": screened["MENTIONS"],
        },
        "locatecalibrated": lambda: screened | {"RESULT": out / "result.gpkg"},
        "locatedeterministic": lambda: screened,
        "locateprobabilistic": lambda: screened,
        "locatellm": lambda: screened | asking | {"LLM_CACHE": out / "answers.sqlite"},
        "exportgazetteer": lambda: {"DECISIONS": _decisions(load), "OUTPUT": out / "reviewed.gpkg"},
        "reportprogress": lambda: {"DECISIONS": out / "accepted.gpkg", "OUTPUT": out / "progress.html"},
        "mergedecisions": lambda: {
            "DECISIONS": out / "accepted.gpkg",
            "OTHER": out / "accepted.gpkg",
            "OUTPUT": out / "merged.gpkg",
        },
        **proposing,
        "georeferencelocalities": lambda: placing(PROPOSE="false"),
        "exportrecords": lambda: {"INPUT": out / "placed.gpkg", "OUTPUT": out / "export.csv"},
        "checkcoordinates": lambda: load.inputs | {"OUTPUT": out / "checked.gpkg"},
        "evaluateplaces": lambda: load.inputs | {"REPORT": out / "places.html"},
        "evaluatelocalities": lambda: load.inputs | {"REPORT": out / "localities.html"},
        "fitmodel": lambda: load.inputs | {"MODEL": out / "model.json"},
        "exporttrainingset": lambda: {"INPUT": load.specimens, "OUTPUT": out / "examples"},
        "trainrecogniser": lambda: {"INPUT": _marked(load), "OUTPUT": out / "pipeline", "EPOCHS": 2},
    }


def _decisions(load: Workload) -> Path:
    session = PlaceSession(SavedResult(load.result), path := load.folder / "accepted.gpkg", "benchmark")
    session.decide(list(session.items)[:_MOST_ACCEPTED], ACCEPTED)
    return path


def _marked(load: Workload) -> Path:
    """The grammar's names stand in for a person's."""
    texts = [row["locality"] for row in islice(load.records(), _MOST_MARKED)]
    names = ("|".join(one.name for one in own) for own in read_descriptions(texts, GrammarRecogniser()).one_by_one())
    marked = ({"locality": text, "names": own} for text, own in zip(texts, names, strict=True))
    return write_rows(load.folder / "marked.csv", marked)


@contextmanager
def services(load: Workload) -> Iterator[str]:
    """The tests' loopback servers, which answer at once. Gives the address of the gazetteer's and maps'."""
    sys.path.append(str(ROOT / "tests"))
    from sites import serving

    from llm_loopback import KEY, Loopback
    from map_sites import answer_from, map_files

    listed = (
        {
            "feat_id": str(number),
            "name": row["name"],
            "crd_latitude": row["latitude"],
            "crd_longitude": row["longitude"],
        }
        for number, row in enumerate(rows(load.gazetteer))
    )
    body = write_rows(load.folder / "gaz.csv", listed).read_bytes()
    files = map_files(load.folder) | {"/gaz.csv": body}
    with Loopback() as model, serving(answer_from(files)) as site:
        Thread(target=model.serve_forever, daemon=True).start()
        os.environ |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY}
        yield site.address
        model.shutdown()


def cost_of(label: str, parameters: Mapping[str, object]) -> object:
    try:
        return processed(label.split()[0], parameters)
    except Failed as failure:
        if any(words in str(failure) for words in _TOO_FEW):
            return "too few places"
        raise


def through_qgis_process(workloads: Sequence[Workload]) -> None:
    columns = []
    for load in workloads:
        with services(load) as site:
            columns.append({label: cost_of(label, make()) for label, make in runs(load, site).items()})
    lines = ([label, *(column[label] for column in columns)] for label in columns[0])
    print_table(["qgis_process", *(load.label for load in workloads)], lines)


def without_qgis(workloads: Sequence[Workload]) -> None:
    def cost(load: Workload, job: str, interface: str) -> object:
        source, options = (load.specimens, []) if job == "find-places" else (load.unplaced, ["--no-propose"])
        output = load.folder / f"{job}-{interface}.gpkg"
        if interface == "API":
            return measured(sys.executable, "-c", _API, job, source, load.gazetteer, output)
        command = job, source, "--gazetteer", load.gazetteer, "--output", output, *options
        return measured(sys.executable, "-m", "relatum.standalone", *command)

    lines = (
        [f"{job}, {interface}", *(cost(load, job, interface) for load in workloads)]
        for job in ("find-places", "georeference")
        for interface in ("command", "API")
    )
    print_table(["without QGIS", *(load.label for load in workloads)], lines)
