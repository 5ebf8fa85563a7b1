"""The layout, the ZIP and the commands in the README."""

import ast
import csv
import json
import os
import re
import shutil
import subprocess
import sys
from configparser import ConfigParser
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import pytest

CORE = ["tables", "language", "specimens", "geography", "evidence", "places", "records", "llm", "review", "export",
        "jobs", "evaluate"]  # fmt: skip
FRONT_ENDS = {"qgis_io": [], "algorithms": ["qgis_io"], "ui": ["qgis_io", "algorithms"], "standalone": []}
"""With the others that each may use."""


def imports(path, root):
    """Every module that a file names, even in a function or only for its types."""
    package = path.relative_to(root).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = (*base, *(node.module.split(".") if node.module else ()))
            is_folder = node.level and root.joinpath(*module).is_dir()
            yield from ((*module, alias.name) for alias in node.names) if is_folder else [module]


def test_each_part_of_the_engine_uses_only_those_before_it(root):
    for path in (root / "core").rglob("*.py"):
        own = path.relative_to(root).parts[1]
        allowed = CORE[: CORE.index(own) + 1] if own in CORE else []
        for module in imports(path, root):
            assert module[0] not in ("qgis", "PyQt5", "PyQt6", "multiprocessing", *FRONT_ENDS), path
            assert module[0] != "core" or module[1] not in CORE or module[1] in allowed, (path, module)


def test_the_front_ends_use_each_other_one_way(root):
    for own, allowed in FRONT_ENDS.items():
        for path in (root / own).rglob("*.py"):
            assert {module[0] for module in imports(path, root)} & FRONT_ENDS.keys() <= {own, *allowed}, path


def test_no_files_import_each_other_in_a_circle(root):
    paths = [path for folder in ("core", *FRONT_ENDS) for path in (root / folder).rglob("*.py")]
    uses = {path.relative_to(root).with_suffix("").parts: set(imports(path, root)) for path in paths}
    assert list(TopologicalSorter(uses).static_order())


def test_loading_the_plugin_needs_no_outside_package():
    script = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "shapely", "pyproj", "rapidfuzz", "charset_normalizer", "spacy"]))
sys.modules.update(dict.fromkeys(["openpyxl", "lightgbm", "matplotlib", "openai"]))
from qgis.core import *
application = QgsApplication([], False)
application.initQgis()
import relatum
plugin = relatum.classFactory(None)
plugin.initProcessing()
from relatum.core.resources import RESOURCES
feedback = QgsProcessingFeedback()
parameters = {"INPUT": str(RESOURCES / "sample/specimens.csv"), "PLACES": "memory:"}
application.processingRegistry().algorithmById("relatum:findplaces").run(parameters, QgsProcessingContext(), feedback)
print(feedback.textLog(), flush=True)
"""
    assert (
        "Relatum needs the Python package"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    )


@pytest.fixture(scope="module")
def archive(root, tmp_path_factory):
    return subprocess.check_output([root / "dev", "package", tmp_path_factory.mktemp("dist")], text=True).strip()


def test_the_zip_meets_the_repositorys_rules(archive, tmp_path):
    with ZipFile(archive) as zipped:
        names = zipped.namelist()
        metadata = ConfigParser(interpolation=None)
        metadata.read_string(zipped.read("relatum/metadata.txt").decode())
        zipped.extractall(tmp_path)
    assert {"relatum/__init__.py", "relatum/LICENSE", f"relatum/{metadata['general']['icon']}"} <= set(names)
    assert all(name.startswith("relatum/") and "/." not in name and "__pycache__" not in name for name in names)
    for key in (
        "name",
        "description",
        "version",
        "qgisMinimumVersion",
        "author",
        "email",
        "about",
        "tracker",
        "repository",
    ):
        assert metadata["general"][key]
    assert "supportsQt6" not in metadata["general"] and "plugin" not in metadata["general"]["name"].lower()
    assert Path(archive).stat().st_size <= 25_000_000
    assert not [name for name in names if re.search(r"\.(pyc|so|dll|exe|dylib)$|\.\.|\\|__MACOSX", name)]

    # A finding of either blocks a version. Before 1.9.3, Bandit did not look for passwords among a dictionary's keys.
    assert tuple(map(int, version("bandit").split(".")[:3])) >= (1, 9, 3)
    bandit = subprocess.run(["bandit", "-q", "-r", tmp_path], capture_output=True, text=True)
    assert bandit.returncode == 0, bandit.stdout
    secrets = subprocess.check_output(["detect-secrets", "scan", "--all-files", "--no-verify"], cwd=tmp_path)
    assert json.loads(secrets)["results"] == {}


def test_the_zip_runs_from_a_clean_profile(archive, tmp_path):
    plugins = tmp_path / "profiles/default/python/plugins"
    shutil.unpack_archive(archive, plugins)
    paths = [path for path in os.environ["PYTHONPATH"].split(":") if "/profiles/" not in path]
    options = {
        "env": os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(tmp_path), "PYTHONPATH": ":".join(paths)},
        "cwd": tmp_path,
        "check": True,
    }
    subprocess.run(["qgis_process", "plugins", "enable", "relatum"], **options)
    specimens = plugins / "relatum/resources/sample/specimens.csv"
    subprocess.run(
        [
            "qgis_process",
            "run",
            "relatum:findplaces",
            "--",
            f"INPUT={specimens}",
            "METHOD=probabilistic",
            "PLACES=out.csv",
        ],
        **options,
    )
    with (tmp_path / "out.csv").open() as file:
        assert ("Cabstand", "probabilistic") in [(row["name"], row["method"]) for row in csv.DictReader(file)]


def test_the_demo(root, tmp_path):
    assert "Cabstand" in subprocess.check_output([root / "dev", "demo", tmp_path], text=True)
    assert all((tmp_path / f"relatum-demo.{suffix}").stat().st_size > 5000 for suffix in ("gpkg", "qgz", "png"))
