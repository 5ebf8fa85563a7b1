"""The packages that Relatum uses, by the name that is imported, and whether they work."""

import re
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    name: str
    """As pip knows it."""
    oldest: str
    purpose: str
    parts: tuple[str, ...] = ()
    """Modules within it that load compiled libraries of their own."""

    @property
    def requirement(self) -> str:
        return f"{self.name}>={self.oldest}"


REQUIRED = {
    "rapidfuzz": Package("rapidfuzz", "3", "matching names", ("process",)),
    "charset_normalizer": Package("charset-normalizer", "2", "reading text files"),
    "openpyxl": Package("openpyxl", "3", "reading workbooks"),
    "pycountry": Package("pycountry", "24.6", "recognising countries and states"),
    "matplotlib": Package("matplotlib", "3.6", "reports", ("figure",)),
    "pyarrow": Package("pyarrow", "17", "holding and writing tables", ("compute", "csv")),
    "scipy": Package("scipy", "1.11", "finding neighbours", ("spatial", "sparse.csgraph", "special")),
    "shapely": Package("shapely", "2", "regions"),
}
OPTIONAL = {
    "spacy": Package("spacy", "3.7", "the paper's name recogniser"),
    "openai": Package("openai", "2", "the LLM methods"),
}
# A copy from pip, built against other libraries than QGIS's, can crash QGIS or its other plugins.
ONLY_FROM_QGIS = {"numpy": Package("numpy", "1.26", "everything"), "pyproj": Package("pyproj", "3.6", "distances")}


def is_present(module: str) -> bool:
    return find_spec(module) is not None


def wanted(*optional: str) -> dict[str, Package]:
    return REQUIRED | {module: OPTIONAL[module] for module in optional}


def missing(*optional: str) -> dict[str, Package]:
    """Those that are not there at all. Nothing is imported."""
    return {module: package for module, package in wanted(*optional).items() if not is_present(module)}


def faults(own_folder: Path, *optional: str) -> list[str]:
    """For each package that does not import or is too old, a line that says so, and what to do.

    `own_folder` is where Relatum installs packages.
    """
    found = []
    for module, package in (ONLY_FROM_QGIS | wanted(*optional)).items():
        if fault := _fault(module, package):
            remedy = "Add or upgrade it with the installer that QGIS came from, or upgrade QGIS."
            if own_folder in Path(_origin(module)).parents:
                remedy = f"Close QGIS, delete the folder {own_folder}, and install the packages again."
            found.append(f"{package.name} {fault}. {remedy}")
    return found


def _fault(module: str, package: Package) -> str:
    try:
        for part in package.parts:
            import_module(f"{module}.{part}")
        version = getattr(import_module(module), "__version__", None) or metadata.version(package.name)
    except Exception as error:  # A library that is absent, or was built for another numpy, can raise anything.
        return f"does not load ({' '.join(str(error).split())[:300]})"
    is_old = _numbers(version) < _numbers(package.oldest)
    return f"{version} is too old: Relatum needs {package.oldest} or later" if is_old else ""


def _numbers(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", version)))


def _origin(module: str) -> str:
    spec = find_spec(module)
    return (spec and spec.origin) or ""


def fingerprint() -> str:
    """Changes whenever a package that every user needs is added, replaced or asked for in another version."""
    files = {package.requirement: Path(_origin(module)) for module, package in (ONLY_FROM_QGIS | REQUIRED).items()}
    return " ".join(f"{name} {path} {path.is_file() and path.stat().st_mtime}" for name, path in files.items())
