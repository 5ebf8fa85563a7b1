"""The packages that Relatum uses, by the name that is imported."""

from importlib.util import find_spec
from typing import NamedTuple


class Package(NamedTuple):
    requirement: str
    purpose: str


REQUIRED = {
    "rapidfuzz": Package("rapidfuzz>=3", "matching names"),
    "charset_normalizer": Package("charset-normalizer>=2", "reading text files"),
    "openpyxl": Package("openpyxl>=3", "reading workbooks"),
    "pycountry": Package("pycountry>=24.6", "recognising countries and states"),
    "matplotlib": Package("matplotlib", "reports"),
    "pyarrow": Package("pyarrow>=14", "holding and writing tables"),
    "scipy": Package("scipy", "finding neighbours"),
    "shapely": Package("shapely>=2", "regions"),
}
OPTIONAL = {
    "spacy": Package("spacy>=3.7", "the paper's name recogniser"),
    "openai": Package("openai>=2", "the LLM methods"),
}
# A copy from pip, built against other libraries than QGIS's, can crash QGIS or its other plugins.
ONLY_FROM_QGIS = ("numpy", "pyproj")


def is_present(module: str) -> bool:
    return find_spec(module) is not None


def missing(*optional: str) -> dict[str, Package]:
    wanted = REQUIRED | {module: OPTIONAL[module] for module in optional}
    return {module: package for module, package in wanted.items() if not is_present(module)}
