"""The plugin's name and version, as it signs its work."""

from configparser import ConfigParser

from .resources import ROOT

_metadata = ConfigParser(interpolation=None)
_metadata.read(ROOT / "metadata.txt", encoding="utf-8")

VERSION = _metadata["general"]["version"]
AGENT = f"Relatum {VERSION}"
HOMEPAGE = _metadata["general"]["homepage"]
