"""The main jobs beside release 0.1.0's, through qgis_process."""

import os
import shutil
from pathlib import Path

from corpora import ROOT, print_table
from timing import Cost, measured, output_of
from workloads import Workload

RELEASE = "639b663"
_RUNS = (
    ("findplaces", "california"),
    ("findplaces", "brazil-east"),
    ("georeferencelocalities", "california"),
    ("georeferencelocalities", "brazil-east"),
    ("checkcoordinates", "california"),
    ("checkcoordinates", "brazil-east"),
)


def compare(folder: Path) -> None:
    settings = {"release": _release_in_a_profile(folder / "release"), "now": []}

    def cost(version: str, algorithm: str, size: str) -> Cost:
        load = Workload.shared(size, folder)
        for earlier in load.folder.glob("*.gpkg"):  # Or the job would first compare it with its own.
            earlier.unlink()
        pairs = (f"{name}={value}" for name, value in load.parameters(algorithm).items())
        return measured("env", *settings[version], "qgis_process", "run", f"relatum:{algorithm}", "--", *pairs)

    for version in settings:
        cost(version, "georeferencelocalities", "100")  # Python compiles the plugin on its first run.

    def line(algorithm: str, corpus: str) -> list[object]:
        before, now = (cost(version, algorithm, corpus) for version in settings)
        return [algorithm, corpus, before, now, f"{before.seconds / now.seconds:.1f}x"]

    print_table(["job", "corpus", "0.1.0", "now", "faster by"], (line(*run) for run in _RUNS))


def _release_in_a_profile(folder: Path) -> list[str]:
    """Installs the release from the repository's history, and gives the variables that choose its profile."""
    profile = folder / "profiles" / "default"
    plugins = profile / "python" / "plugins"
    plugins.mkdir(parents=True)
    output_of("git", "-C", ROOT, "archive", "--prefix=relatum/", f"--output={folder / 'release.zip'}", RELEASE)
    shutil.unpack_archive(folder / "release.zip", plugins)
    (profile / "QGIS").mkdir()
    shutil.copy(ROOT / "tools" / "profile.ini", profile / "QGIS" / "QGIS3.ini")
    return [f"QGIS_CUSTOM_CONFIG_PATH={folder}", f"PYTHONPATH={plugins}{os.pathsep}{os.environ['PYTHONPATH']}"]
