"""Runs pip in two steps, because `--target` alone ignores what is installed and would fetch a second numpy."""

import importlib
import json
import os
import re
import subprocess  # nosec B404: argument lists only
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import RelatumError
from ..progress import Progress
from .packages import ONLY_FROM_QGIS, is_present

_POLL_SECONDS = 0.2
_PLAIN_VERSION = re.compile(r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?")
_PASSWORD_IN_URL = re.compile(r"//[^/\s]*@")
_SYSTEM_ADVICE = "Add it with the installer that QGIS came from (on Debian or Ubuntu, the package python3-{})."
_CAUSES = (
    (r"no such option: --(dry-run|report)", "QGIS's pip is older than 22.2. Upgrade pip, and try again."),
    (
        r"ConnectionError|ConnectTimeout|ReadTimeout|ProxyError|SSLError|Failed to establish|Could not fetch URL"
        r"|connection broken",
        "The package index could not be reached. Check the connection.\n"
        "Behind a proxy, set it under Settings > Options > Network.",
    ),
    (
        r"ResolutionImpossible|No matching distribution",
        "The package index has no ready-built version that suits this QGIS and its own packages.",
    ),
    (r"No space left", "The disk is full."),
)


def install(requirements: Sequence[str], folder: Path, progress: Progress, proxy: str = "") -> list[str]:
    """Puts into `folder`, which is on `sys.path`, only what Python cannot yet import. Returns what that was.

    `proxy` is a URL, for where the environment names none.
    """
    for module in ONLY_FROM_QGIS:
        if not is_present(module):
            raise RelatumError(f"This QGIS has no {module}, which must be its own.\n{_SYSTEM_ADVICE.format(module)}")
    with TemporaryDirectory() as scratch:
        pins, report = Path(scratch, "pins.txt"), Path(scratch, "report.json")
        pins.write_text("\n".join(_pins()), encoding="utf-8")
        progress.inform("Working out which versions suit this QGIS.")
        _pip(
            ["--dry-run", "--report", str(report), "--constraint", str(pins), *requirements],
            progress.part(0, 0.6),
            proxy,
        )
        planned = [item["metadata"] for item in json.loads(report.read_text(encoding="utf-8"))["install"]]
    # Some builds of QGIS have a package without the record by which pip would know of it.
    wanted = [
        f"{one['name']}=={one['version']}"
        for one in planned
        if not (one["name"].lower() in (*ONLY_FROM_QGIS, "scipy", "shapely") and is_present(one["name"].lower()))
    ]
    if wanted:
        _pip(["--no-deps", "--no-warn-conflicts", "--target", str(folder), *wanted], progress.part(0.6, 1), proxy)
        importlib.invalidate_caches()
    return wanted


def _pins() -> list[str]:
    """Every package at the version that QGIS would import, so that pip picks new ones which work with those."""
    versions: dict[str, str] = {}
    for found in metadata.distributions():
        if name := found.metadata["Name"]:
            versions.setdefault(re.sub(r"[-_.]+", "-", name).lower(), found.version or "")
    return [f"{name}=={version}" for name, version in versions.items() if _PLAIN_VERSION.fullmatch(version)]


def _python() -> Path:
    """On Windows and macOS, `sys.executable` is QGIS itself."""
    prefix, program, versioned = Path(sys.prefix), Path(sys.executable), f"python{sysconfig.get_python_version()}"
    beside = (program.with_name(name) for name in (versioned, "python", "python3", "python.exe"))
    # In macOS's bundle only this wrapper tells Python where its library is. The bare program beside it fails.
    wrapper = [program.with_name("python")] if program.parent.name == "MacOS" else []
    for path in (*wrapper, prefix / "python.exe", prefix / "bin" / versioned, *beside, prefix / "bin" / "python3"):
        if path.is_file():
            return path
    raise RelatumError(f"QGIS's Python program was not found in {prefix} or {program.parent}. See docs/install.md.")


def _pip_program() -> list[str]:
    if is_present("pip"):
        return ["-m", "pip"]
    # Python carries a copy for setting up virtual environments, which runs from where it lies.
    for wheel in Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl"):
        return [str(wheel / "pip")]
    raise RelatumError(f"This QGIS has no pip, which installs packages.\n{_SYSTEM_ADVICE.format('pip')}")


def _pip(arguments: list[str], progress: Progress, proxy: str) -> None:
    command = [str(_python()), *_pip_program(), "install", "--only-binary=:all:", "--no-user", "--no-input",
               "--disable-pip-version-check", "--progress-bar=off", "--retries=1", *arguments]  # fmt: skip
    # With QGIS's own path, pip sees exactly what QGIS can import.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONUNBUFFERED": "1",
                                "PYTHONIOENCODING": "utf-8"}  # fmt: skip
    if proxy.startswith("http") and "https_proxy" not in map(str.lower, environment):  # pip cannot use SOCKS.
        environment["https_proxy"] = proxy
    progress.report(0)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log, shown = Path(scratch, "pip.log"), 0
        with log.open("wb") as output:
            process = subprocess.Popen(  # nosec B603
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=scratch,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                lines = log.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
                steps = [
                    line
                    for line in lines
                    if line.startswith(("Collecting", "Processing", "Installing", "Successfully"))
                ]
                for step in steps[shown:]:
                    progress.inform(step)
                shown = len(steps)
                if process.returncode is not None:
                    break
                progress.report(shown / (shown + 5))  # pip does not know how many there will be.
        finally:
            process.kill()
            process.wait()
    if process.returncode:
        said = "\n".join(lines)
        cause = next((message for pattern, message in _CAUSES if re.search(pattern, said)), "")
        last_words = _PASSWORD_IN_URL.sub("//", " ".join(lines[-2:]))
        raise RelatumError(f"Nothing was installed. {cause}\npip said: {last_words}")
