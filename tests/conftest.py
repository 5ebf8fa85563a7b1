import csv
import gc
import os
import random
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEventLoop, QVariant

from relatum import classFactory
from relatum.core.resources import RESOURCES
from relatum.core.review.files.result_file import SavedResult
from relatum.core.review.place_review import PlaceSession
from relatum.core.review.record_review import RecordSession

from helpers import KELBY, away, invented_name

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def cases():
    """Invented inputs that once went wrong."""
    return ROOT / "tests" / "cases" / "safety"


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("RELATUM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the corpora are absent; RELATUM_DATA names their folder")
    return folder


@pytest.fixture(scope="session")
def application(tmp_path_factory):
    application = QgsApplication([], True, str(tmp_path_factory.mktemp("profile")))
    application.initQgis()
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = classFactory(None)
    plugin.initProcessing()
    yield application
    QgsProject.instance().clear()
    plugin.unload()
    close_leftover_layers()
    application.exitQgis()


def close_leftover_layers():
    """A layer that is freed after exitQgis has closed GDAL crashes Python.

    QGIS never frees the traceback of an algorithm that failed, and that keeps the calling test's own layers alive.
    """
    gc.collect()
    for layer in [one for one in gc.get_objects() if type(one) in (QgsVectorLayer, QgsRasterLayer)]:
        if not sip.isdeleted(layer) and sip.ispyowned(layer):
            sip.delete(layer)


@pytest.fixture
def project(application):
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def sample():
    return {"INPUT": str(RESOURCES / "sample/specimens.csv"), "GAZETTEERS": [str(RESOURCES / "sample/gazetteer.csv")]}


def rows_of(layer):
    names = layer.fields().names()
    return [
        {
            name: None if isinstance(cell, QVariant) or cell == "" else cell
            for name, cell in zip(names, feature.attributes(), strict=True)
        }
        | {"geometry": feature.geometry()}
        for feature in layer.getFeatures()
    ]


class Exported(list):
    path, log = None, ""


class Outcome(dict):
    log = ""

    def rows(self, output):
        layer = self[output]
        return rows_of(QgsVectorLayer(layer) if isinstance(layer, str) else layer)

    def named(self, output="PLACES"):
        return {row["name"]: row for row in self.rows(output)}


@pytest.fixture
def run(project):
    """Runs an algorithm as a script does. Its main output goes to memory unless it is given."""
    import processing

    def run(name, **parameters):
        algorithm = QgsApplication.processingRegistry().algorithmById(f"relatum:{name}")
        main = algorithm.destinationParameterDefinitions()[0].name()
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        context.setProject(project)
        parameters = {key: str(value) if isinstance(value, Path) else value for key, value in parameters.items()}
        outcome = Outcome(
            processing.run(algorithm, {main: "TEMPORARY_OUTPUT", **parameters}, feedback=feedback, context=context)
        )
        outcome.log = feedback.textLog()
        return outcome

    return run


@pytest.fixture
def table(tmp_path):
    """Writes a CSV file from rows; the header defaults to a specimen table's."""

    def table(rows, header=("locality", "decimalLatitude", "decimalLongitude"), name="table.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return str(tmp_path / name)

    return table


@pytest.fixture
def export(run, tmp_path):
    """Exports records, and gives the file's rows as dicts, with its path and the log."""

    def export(records, **parameters):
        outcome = run("exportrecords", INPUT=records, **{"OUTPUT": tmp_path / "export.csv", **parameters})
        with Path(outcome["OUTPUT"]).open(encoding="utf-8-sig", newline="") as file:
            rows = Exported(csv.DictReader(file))
        rows.path, rows.log = Path(outcome["OUTPUT"]), outcome.log
        return rows

    return export


@pytest.fixture
def review(tmp_path):
    """Opens a run's result as the dock does, with `review.decisions` as the decisions file."""

    def review(outcome, who="Ann", decisions=None):
        result = SavedResult(Path(outcome["RESULT"]))
        kind = PlaceSession if result.facts["queue"] == "places" else RecordSession
        return kind(result, decisions or review.decisions, who)

    review.decisions = tmp_path / "decisions.gpkg"
    return review


@pytest.fixture
def listed_collection(table):
    """Forty listed places whose specimens lie twice as far away as their labels say. Half have only two records."""
    chance = random.Random(3)
    specimens, gazetteer = [], []
    for number in range(40):
        name, origin = invented_name(chance), away(KELBY, 9 * number, 150)
        gazetteer.append((name, *origin))
        for heading, bearing in [("N", 0), ("E", 90), ("SW", 225)][: 1 + 2 * (number % 2)]:
            specimens.append((f"3 km {heading} of {name}", *away(origin, bearing + chance.choice([-10, 10]), 6)))
        specimens.append((f"near {name}", *away(origin, chance.uniform(0, 360), 2)))
    return {
        "INPUT": table(specimens, name="listed.csv"),
        "GAZETTEERS": [table(gazetteer, ("name", "lat", "lon"), "names.csv")],
    }


@pytest.fixture
def marked(table):
    chance = random.Random(5)
    names = [f"{invented_name(chance)} {chance.choice(['hut', 'creek'])}".lower() for _ in range(50)]
    rows = [
        (chance.choice(["2 km n of {}, wet slope", "scrub near {}", "{}, 3 mi e"]).format(name), name) for name in names
    ]
    return table(rows, ("locality", "names"), "marked.csv")


@pytest.fixture
def check_as_task(project):
    """Runs an algorithm repeatedly in QGIS's worker threads, where some libraries crash, and then cancelled."""

    def check(name, parameters):
        algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"relatum:{name}")
        for _ in range(4):
            context, feedback, loop, outcomes = QgsProcessingContext(), QgsProcessingFeedback(), QEventLoop(), []
            context.setProject(project)
            task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
            task.executed.connect(lambda *outcome, outcomes=outcomes: outcomes.append(outcome))
            task.executed.connect(loop.quit)
            QgsApplication.taskManager().addTask(task)
            loop.exec()
            assert outcomes[0][0] and outcomes[0][1], feedback.textLog()
        feedback = QgsProcessingFeedback()
        feedback.cancel()
        assert algorithm.run(parameters, QgsProcessingContext(), feedback)[0] == {}, name

    return check


@pytest.fixture
def backlog(project, tmp_path_factory):
    from backlog import georeferenced

    return georeferenced(tmp_path_factory.getbasetemp())


@pytest.fixture
def desk(project, tmp_path, monkeypatch):
    from desk import Desk

    # An exception in a slot would otherwise abort the whole run.
    failures = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: failures.append(error))
    desk = Desk(tmp_path / "decisions.gpkg")
    yield desk
    desk.finish()
    if failures:
        raise failures[0]
