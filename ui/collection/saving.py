"""Adjusts a QGIS project's XML as it is saved, so that it reopens whole in another folder or another session."""

from typing import Any

from qgis.core import QgsProject

from ...qgis_io.profile import profile_path

_REVIEW = "relatum/review"


def prepare_layer(layer: Any, element: Any, _: Any) -> None:
    """Leaves out the layers of the row under review, which are drawn afresh and would reopen empty or missing."""
    if layer.customProperty(_REVIEW):
        element.setTagName("relatum-unsaved")
    elif layer.source().startswith(profile_path("maps").as_posix()):
        # The profile's maps stay behind when a collection's folder is moved, so their paths must not be relative.
        element.firstChildElement("datasource").firstChild().setNodeValue(layer.source())


def leave_out_review_group(document: Any) -> None:
    """Leaves out the group of those layers, unless the user has put one of their own in it."""
    for group in _elements(document, "layer-tree-group"):
        options = _elements(group.firstChildElement("customproperties"), "Option")
        layers = [QgsProject.instance().mapLayer(one.attribute("id")) for one in _elements(group, "layer-tree-layer")]
        has_only_those = all(layer is None or layer.customProperty(_REVIEW) for layer in layers)
        if has_only_those and any(option.attribute("name") == _REVIEW for option in options):
            group.parentNode().removeChild(group)


def _elements(parent: Any, tag: str) -> list[Any]:
    found = parent.elementsByTagName(tag)
    return [found.at(at).toElement() for at in range(found.count())]
