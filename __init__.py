"""Relatum finds and locates the places that specimen labels cite and gazetteers lack."""

from typing import Any


def classFactory(iface: Any) -> Any:
    # Imported here so that `relatum.core` works without QGIS.
    from .qgis_io.too_old import AdviceOnly, what_to_install

    if advice := what_to_install():
        return AdviceOnly(iface, advice)

    from .plugin import RelatumPlugin

    return RelatumPlugin(iface)
