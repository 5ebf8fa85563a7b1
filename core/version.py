"""The plugin's name and version, as it signs its work."""

from configparser import ConfigParser

from .resources import ROOT

_metadata = ConfigParser(interpolation=None)
_metadata.read(ROOT / "metadata.txt", encoding="utf-8")

VERSION = _metadata["general"]["version"]
AGENT = f"Relatum {VERSION}"
HOMEPAGE = _metadata["general"]["homepage"]


def cited(protocol: str) -> str:
    """A protocol that names a page of the manual, with the address at which a reader of the record can find it."""
    return protocol.replace(" in the plugin)", f" in the QGIS plugin, {HOMEPAGE})")
