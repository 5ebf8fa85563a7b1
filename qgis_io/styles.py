"""How the outputs look. Marks have a white edge or halo so that they read over any basemap."""

from collections.abc import Callable
from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProcessingLayerPostProcessorInterface,
    QgsProperty,
    QgsRasterShader,
    QgsRendererCategory,
    QgsRuleBasedRenderer,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsTextFormat,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from .translation import tr

PLACE, REGION, EVIDENCE, DISAGREEING, FOOTPRINT = "#c2320a", "#d95f02", "#2166ac", "#a01a7d", "#1b7837"
OUTPUT_PROPERTY = "relatum/output"
"""Marks a layer as one of Relatum's own, and says which."""
# With more features than this, a layer draws only when zoomed in: at a distance it would be a blot, and slow.
_CROWDED = 300
_CLOSE_SCALE = 60_000
_NAMES_SCALE, _ALL_LINES_SCALE, _NUMBERED_SCALE = 150_000, 400_000, 5_000_000


def marker(colour: str, size: float, shape: str = "circle") -> QgsMarkerSymbol:
    return QgsMarkerSymbol.createSimple(
        {"name": shape, "color": colour, "size": str(size), "outline_color": "white", "outline_width": "0.3"}
    )


def label(layer: Any, expression: str, colour: str = "#222222") -> None:
    text = QgsTextFormat()
    text.setSize(9)
    text.setColor(QColor(colour))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.9)
    settings = QgsPalLayerSettings()
    settings.fieldName, settings.isExpression, settings.dist = expression, True, 2
    settings.placement = Qgis.LabelPlacement.OrderedPositionsAroundPoint
    settings.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)


def style_as_background(layer: Any, colour: str) -> None:
    """For roads or waterways: thin lines, named from close by. From far off, all but numbered roads are left out."""
    renderer = QgsRuleBasedRenderer(QgsLineSymbol.createSimple({"color": colour, "width": "0.2"}))
    renderer.rootRule().children()[0].setMinimumScale(_ALL_LINES_SCALE)
    renderer.rootRule().children()[0].setLabel(tr("From close by"))
    if has_numbers := layer.fields().lookupField("ref") >= 0:
        symbol = QgsLineSymbol.createSimple({"color": colour, "width": "0.4"})
        renderer.rootRule().appendChild(QgsRuleBasedRenderer.Rule(symbol, 0, 0, "ref > ''", tr("Numbered")))
    layer.setRenderer(renderer)
    layer.setScaleBasedVisibility(True)
    layer.setMinimumScale(_NUMBERED_SCALE if has_numbers else _ALL_LINES_SCALE)
    if fields := [name for name in ("name", "ref") if layer.fields().lookupField(name) >= 0]:
        label(layer, f"coalesce({', '.join(fields)})", QColor(colour).darker(150).name())
        settings = layer.labeling().settings()
        settings.placement, settings.dist = Qgis.LabelPlacement.Line, 0
        settings.scaleVisibility, settings.minimumScale, settings.priority = True, _NAMES_SCALE, 0
        settings.lineSettings().setMergeLines(True)
        layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))


def _places(layer: Any) -> None:
    symbol = marker(PLACE, 2.6)
    symbol.setDataDefinedSize(QgsProperty.fromExpression('min(1.8 + 0.45 * ln("records"), 4.5)'))
    renderer = QgsRuleBasedRenderer(symbol)
    layer.setRenderer(renderer)
    layer.setDisplayExpression('"name"')
    label(layer, '"name"')
    if layer.featureCount() <= _CROWDED:
        return
    # From afar, only the places at the top of the list are drawn.
    cut = sorted(feature["priority"] for feature in layer.getFeatures())[-_CROWDED // 2]
    renderer.rootRule().children()[0].setFilterExpression(f'"priority" >= {cut} * min(1, @map_scale / 2000000 - 0.07)')
    renderer.rootRule().children()[0].setLabel(tr("More appear as you zoom in"))


def fill(colour: str, opacity: int, dashes: str = "solid", width: float = 0.3) -> QgsFillSymbol:
    tint = QColor(colour)
    rgba = f"{tint.red()},{tint.green()},{tint.blue()},{opacity}"
    return QgsFillSymbol.createSimple(
        {"color": rgba, "outline_color": colour, "outline_width": str(width), "outline_style": dashes}
    )


def _regions(layer: Any) -> None:
    is_crowded = layer.featureCount() > _CROWDED
    symbols = {
        "50%": fill(REGION, 0 if is_crowded else 60),
        "95%": fill(REGION, 0 if is_crowded else 18, "dash"),
        "ALR": fill("#5e3c99", 0 if is_crowded else 50),
        "footprint": fill(FOOTPRINT, 0 if is_crowded else 30, "dot"),
    }
    present = layer.uniqueValues(layer.fields().indexOf("region")) or symbols
    categories = [
        QgsRendererCategory(name, symbol, name, not is_crowded or name in ("50%", "ALR"))
        for name, symbol in symbols.items()
        if name in present or not is_crowded
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("region", categories))


def evidence_line(colour: str, dashes: str) -> QgsLineSymbol:
    symbol = QgsLineSymbol.createSimple({"color": colour, "width": "0.25", "line_style": dashes})
    specimen = QgsMarkerLineSymbolLayer(False)
    specimen.setPlacements(Qgis.MarkerLinePlacement.FirstVertex)
    specimen.setSubSymbol(marker(colour, 1.9))
    symbol.appendSymbolLayer(specimen)
    return symbol


def _evidence(layer: Any) -> None:
    categories = [
        QgsRendererCategory("agrees", evidence_line(EVIDENCE, "solid"), tr("Agrees")),
        QgsRendererCategory("disagrees", evidence_line(DISAGREEING, "dash"), tr("Disagrees")),
        QgsRendererCategory("unused", evidence_line("#888888", "dot"), tr("Not used")),
    ]
    layer.setRenderer(
        QgsCategorizedSymbolRenderer("if(agrees IS NULL, 'unused', if(agrees, 'agrees', 'disagrees'))", categories)
    )


def _lines(layer: Any) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(QgsLineSymbol.createSimple({"color": FOOTPRINT, "width": "0.7"})))


def _mentions(layer: Any) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(marker(EVIDENCE, 1.8)))


def _shifts(layer: Any) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(evidence_line(DISAGREEING, "dash")))


def _stand_out(layer: Any, condition: str, colour: str, title: str) -> None:
    categories = [
        QgsRendererCategory(1, marker(colour, 2.8), title),
        QgsRendererCategory(0, marker("#8c96a3", 1.5), tr("Other records")),
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(f"if({condition}, 1, 0)", categories))


def _checked(layer: Any) -> None:
    _stand_out(layer, "length(issue) > 0", DISAGREEING, tr("Flagged"))


def _georeferenced(layer: Any) -> None:
    _stand_out(layer, "georeferenceStatus = 'georeferenced'", PLACE, tr("Georeferenced"))


def _gazetteer(layer: Any) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(marker(FOOTPRINT, 2.8)))
    label(layer, '"name"')


def _surfaces(layer: Any) -> None:
    stops = ((0, "#00ffe9a8"), (0.01, "#50ffe9a8"), (0.1, "#96fdc25c"), (0.4, "#b4f1762b"), (1, "#d2a50f15"))
    ramp = QgsColorRampShader(0, 1)
    ramp.setColorRampItemList(
        [QgsColorRampShader.ColorRampItem(value, QColor(argb), f"{value:g}") for value, argb in stops]
    )
    shader = QgsRasterShader(0, 1)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(1)
    layer.setRenderer(renderer)


# From the bottom of the map to the top.
_STYLES: dict[str, Callable[[Any], None]] = {
    "surfaces": _surfaces,
    "regions": _regions,
    "lines": _lines,
    "evidence": _evidence,
    "mentions": _mentions,
    "screened": _mentions,
    "shifts": _shifts,
    "checked": _checked,
    "georeferenced": _georeferenced,
    "gazetteer": _gazetteer,
    "places": _places,
}


def apply_style(layer: Any, output: str) -> None:
    _STYLES[output](layer)
    layer.setCustomProperty(OUTPUT_PROPERTY, output)
    if output in ("regions", "lines", "evidence") and layer.featureCount() > _CROWDED:
        layer.setScaleBasedVisibility(True)
        layer.setMinimumScale(_CLOSE_SCALE)


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, output: str) -> None:
        super().__init__()
        self._output = output

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        _waiting.discard(self)
        apply_style(layer, self._output)
        layer.triggerRepaint()


# QGIS keeps only the C++ half of a post-processor alive.
_waiting: set[_Styler] = set()


def style_on_load(context: Any, destination: str, output: str) -> None:
    if output in _STYLES and context.willLoadLayerOnCompletion(destination):
        details, styler = context.layerToLoadOnCompletionDetails(destination), _Styler(output)
        _waiting.add(styler)
        details.setPostProcessor(styler)
        details.layerSortKey = list(_STYLES).index(output)
