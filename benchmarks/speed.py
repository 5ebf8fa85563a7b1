"""Speed and memory, as ratios within one run.

Arguments: any of the parts below (all but `million` by default), and corpora for `algorithms` and `interfaces`.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rapidfuzz import fuzz, process
from varied import write_varied

from relatum.core.bulk import collection_paused
from relatum.core.gazetteer.index import Gazetteer
from relatum.core.georeference.knowledge import Knowledge, read_all
from relatum.core.georeference.ranked import RankedGeoreferencer
from relatum.core.locate.grouping import group_places
from relatum.core.pipeline.find_places import extract
from relatum.core.pipeline.locators import make_locator
from relatum.core.progress import SILENT
from relatum.core.screen.screening import screen
from relatum.core.settings import ScreenSettings

from corpora import ALL, DATA, entries, print_table, rows, specimens, split

FOLDER = Path(tempfile.mkdtemp())
LAYERS = [f"{name}={FOLDER / name}.gpkg" for name in ("PLACES", "REGIONS", "EVIDENCE")]


def seconds(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def measured(*command: object) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise RuntimeError(f"Failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def processed(algorithm: str, *parameters: str) -> tuple[float, float]:
    return measured("qgis_process", "run", f"relatum:{algorithm}", "--", *parameters)


def recognition_rate(model: str, count: int) -> float:
    """Records a second, with only what recognition needs switched on."""
    texts = json.dumps([one.description for one in specimens("california")[:count]])
    command = [os.environ["RELATUM_SPACY_PYTHON"], "-I", str(Path(__file__).with_name("spacy_rate.py")), model]
    return float(subprocess.run(command, input=texts, capture_output=True, text=True, check=True).stdout)


def exhaustive_seconds(keys: list[str], gazetteer: Gazetteer) -> float:
    """From a sample of the names."""
    names, sample = list(gazetteer.by_key), keys[:: len(keys) // 200 + 1]
    return (
        seconds(lambda: [process.extractOne(key, names, scorer=fuzz.ratio, score_cutoff=80) for key in sample])
        * len(keys)
        / len(sample)
    )


def published() -> None:
    records, gazetteer = specimens("california"), Gazetteer(entries("california"))
    start = time.perf_counter()
    mentions = extract(records, gazetteer, "", SILENT)
    ours, small = len(records) / (time.perf_counter() - start), recognition_rate("en_core_web_sm", 3000)
    places = group_places(mentions)
    grid = 20 * seconds(lambda: make_locator("probabilistic").locate(places[::20], SILENT))
    theirs = (
        len(records) / recognition_rate("en_core_web_trf", 200)
        + exhaustive_seconds([one.key for one in places], gazetteer)
        + grid
    )
    whole, _ = processed(
        "findplaces", f"INPUT={DATA}/california/specimens.csv", f"GAZETTEERS={DATA}/california/gazetteer.csv", *LAYERS
    )

    training, test = split("california", "train"), split("california", "test")[:3000]
    knowledge = Knowledge(training, gazetteer, read_all([*training, *test], gazetteer))
    knowledge.learn()
    placing = len(test) / seconds(
        lambda: (read_all(test, gazetteer), RankedGeoreferencer(knowledge).georeference(test, SILENT))
    )

    large = Gazetteer(entries("mexico"))
    names = group_places(extract(specimens("mexico"), Gazetteer(), "", SILENT))
    screening, exhaustive = (
        seconds(partial(screen, names, large, ScreenSettings())),
        exhaustive_seconds(sorted({one.key for one in names}), large),
    )
    print_table(
        ["", "Relatum", "baseline", "ratio"],
        [
            [
                "findplaces on california, against the published pipeline (s)",
                f"{whole:.0f}",
                f"{theirs:.0f}",
                f"{theirs / whole:.0f}x",
            ],
            ["extraction, against en_core_web_sm (records/s)", f"{ours:.0f}", f"{small:.0f}", f"{ours / small:.1f}x"],
            [
                "georeferencing, against en_core_web_sm (records/s)",
                f"{placing:.0f}",
                f"{small:.0f}",
                f"{placing / small:.1f}x",
            ],
            [
                "screening mexico, against exhaustive rapidfuzz (s)",
                f"{screening:.2f}",
                f"{exhaustive:.1f}",
                f"{exhaustive / screening:.0f}x",
            ],
        ],
    )


def _blanked(corpus: str, count: int | None) -> Path:
    """The corpus, with no coordinates on its test rows."""
    records, path = rows(DATA / corpus / "specimens.csv")[:count], FOLDER / f"{corpus}-{count}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(
            row | {"decimalLatitude": "", "decimalLongitude": ""} if row["split"] == "test" else row for row in records
        )
    return path


def _sizes() -> list[tuple[str, str, int | None]]:
    """A label, a corpus and how many of its records to take."""
    chosen = [corpus for corpus in sys.argv[1:] if corpus in ALL] or ALL
    return [("100 records", "california", 100), *((corpus, corpus, None) for corpus in chosen)]


def _shown(result: tuple[float, float]) -> str:
    return "{:.0f} s, {:.1f} GB".format(*result)


def algorithms() -> None:
    sizes, columns = _sizes(), []
    for _, corpus, count in sizes:
        source = f"INPUT={_blanked(corpus, count)}"
        both = source, f"GAZETTEERS={DATA / corpus}/gazetteer.csv"
        mentions, screened, placed = (FOLDER / f"{name}.gpkg" for name in ("mentions", "screened", "placed"))
        runs = {
            "importspecimens": (source.replace("INPUT", "FILE"), f"OUTPUT={FOLDER}/imported.gpkg"),
            "findplaces": (*both, *LAYERS),
            "extractmentions": (*both, f"OUTPUT={mentions}"),
            "screennames": (f"MENTIONS={mentions}", both[1], f"OUTPUT={screened}"),
            **{
                f"locate{method}": (f"MENTIONS={screened}", LAYERS[0])
                for method in ("calibrated", "deterministic", "probabilistic")
            },
            "georeferencelocalities": (*both, "PROPOSE=false", f"OUTPUT={placed}"),
            "checkcoordinates": (*both, f"OUTPUT={FOLDER}/checked.gpkg"),
            "exportrecords": (f"INPUT={placed}", f"OUTPUT={FOLDER}/export.csv"),
        }
        columns.append([_shown(processed(name, *parameters)) for name, parameters in runs.items()])
    print_table(["qgis_process", *(label for label, *_ in sizes)], zip(runs, *columns, strict=True))


def interfaces() -> None:
    def without_qgis(job: str, source: Path, gazetteer: Path) -> list[tuple[float, float]]:
        output = FOLDER / f"{source.stem}-{job}"
        function, table = {"find-places": ("find_places", "places"), "georeference": ("georeference", "records")}[job]
        script = f"import sys, relatum.api as api; api.{function}(*sys.argv[1:3]).{table}.write(sys.argv[3])"
        command = "relatum.standalone", job, source, "--gazetteer", gazetteer, "--output", f"{output}-command.gpkg"
        return [
            measured(sys.executable, "-m", *command),
            measured(sys.executable, "-c", script, source, gazetteer, f"{output}-api.gpkg"),
        ]

    lines = []
    for label, corpus, count in _sizes():
        for job in ("find-places", "georeference"):
            results = without_qgis(job, _blanked(corpus, count), DATA / corpus / "gazetteer.csv")
            lines.append([label, job, *map(_shown, results)])
    print_table(["", "job", "the command", "the API"], lines)


def scaling(large: int) -> None:
    results = []
    for count in (large // 10, large):
        write_varied(FOLDER / "varied.csv", count)
        results.append((count, *processed("findplaces", f"INPUT={FOLDER}/varied.csv", *LAYERS)))
    print_table(
        ["findplaces", "seconds", "times the first", "peak GB"],
        [[f"{n:,}", f"{s:.0f}", f"{s / results[0][1]:.1f}x", f"{gb:.1f}"] for n, s, gb in results],
    )


def responsiveness() -> None:
    from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback

    start = (
        "import time, qgis.core as q, qgis.gui; a = q.QgsApplication([], False); a.initQgis(); t = time.perf_counter()"
    )
    load = "import relatum, relatum.ui.desktop, relatum.ui.install; p = relatum.classFactory(None); p.initProcessing()"
    report = "print(1000 * (time.perf_counter() - t), flush=True); import os; os._exit(0)"
    loading = min(
        float(subprocess.check_output([sys.executable, "-c", f"{start}; {load}; {report}"])) for _ in range(3)
    )

    from relatum import classFactory

    application = QgsApplication([], False)
    application.initQgis()
    plugin = classFactory(None)
    plugin.initProcessing()
    algorithm = application.processingRegistry().algorithmById("relatum:findplaces")
    parameters = {"INPUT": f"{DATA}/california/specimens.csv", **dict(layer.split("=") for layer in LAYERS)}
    delays = []
    for wait in (2, 7, 12, 17, 24, 30):
        feedback = QgsProcessingFeedback()
        threading.Timer(wait, feedback.cancel).start()
        delays.append(seconds(partial(algorithm.run, parameters, QgsProcessingContext(), feedback)) - wait)
    print_table(
        ["loading the plugin (ms)", "longest from Cancel to stopped (s)"], [[f"{loading:.0f}", f"{max(delays):.1f}"]]
    )


def extremes() -> None:
    path = FOLDER / "extreme.csv"
    lines = [
        f"{n % 9 + 1} km N of Kelby,{-41 + (n % 9 + 1) * 0.009 + n % 997 * 1e-5},{173 + n % 991 * 1e-5}"
        for n in range(50_000)
    ]
    path.write_text("\n".join(["locality,lat,lon", *lines, "near Kelby " * 10_000 + ",-41,173"]))
    names = FOLDER / "names.csv"
    listed = entries("mexico")
    with names.open("w", encoding="utf-8", newline="") as file:
        copies = (
            (f"{one.name} {'abcdefgh'[copy] * 3}", one.latitude, one.longitude + 30 * copy)
            for copy in range(8)
            for one in listed
        )
        csv.writer(file).writerows([("name", "lat", "lon"), *copies])
    runs = {
        "one name with 50,000 records, and a 100 kB description": (f"INPUT={path}",),
        "mexico against 2.2 million names": (f"INPUT={DATA}/mexico/specimens.csv", f"GAZETTEERS={names}"),
    }
    print_table(
        ["findplaces", "seconds", "peak GB"],
        [[label, *map("{:.1f}".format, processed("findplaces", *inputs, *LAYERS))] for label, inputs in runs.items()],
    )


PARTS: dict[str, Callable[[], None]] = {
    "published": published,
    "algorithms": algorithms,
    "interfaces": interfaces,
    "responsiveness": responsiveness,
    "extremes": extremes,
    "million": partial(scaling, 1_000_000),
}

if __name__ == "__main__":
    with collection_paused():
        for name in [name for name in sys.argv[1:] if name in PARTS] or list(PARTS)[:-1]:
            PARTS[name]()
    sys.stdout.flush()
    os._exit(0)
