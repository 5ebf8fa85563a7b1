"""The label: the whole description, with what was read marked, and the rest of each record."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise

from qgis.PyQt.QtCore import QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QTextBrowser, QWidget

from ..core.records.reasoning import FOUND, RELATION, UNKNOWN, UNREAD, Reasoning
from ..core.review.labels import Label
from ..core.review.shown import Detail, Item
from ..qgis_io.translation import tr

# Those that went wrong are underlined too, so that colour is never the only sign.
MARKS = {
    FOUND: "background:#ffe08a;color:#000;text-decoration:none",
    RELATION: "background:#bfe0ff;color:#000",
    UNKNOWN: "background:#ffc9bd;color:#000;text-decoration:underline",
    UNREAD: "background:#dddddd;color:#000;text-decoration:underline;font-style:italic",
}
_MEANINGS = {
    FOUND: tr("A name that was found. Click to say what it is."),
    RELATION: tr("Read as a relation"),
    UNKNOWN: tr("A name that was not found. Click to say what it is."),
    UNREAD: tr("This seems to be about the position, but was not used."),
}


class LabelView(QTextBrowser):
    name_clicked = pyqtSignal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, openLinks=False, accessibleName=tr("Label"))
        self.document().setDocumentMargin(3)
        self._names: list[str] = []
        self.anchorClicked.connect(self._follow)

    def show_label(self, item: Item, detail: Detail) -> None:
        reasoning = detail.reasoning or Reasoning(item.name)
        self._names = [span.name for span in reasoning.spans]
        lines = [marked(reasoning)]
        if not " ".join(reasoning.text.split()).startswith(" ".join(item.name.split())):
            lines.append(_field(tr("As written:"), item.name))
        lines.append(f"<b>{escape(item.area)}</b>" if item.area else "")
        lines += [_record(label) for label in detail.labels]
        if (others := item.records - len(detail.labels)) > 0:
            lines.append(tr("and {:,} more records").format(others))
        self.setHtml("".join(f'<div style="margin-bottom:2px">{line}</div>' for line in lines if line))

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == "name":
            self.name_clicked.emit(self._names[int(url.path())])
        elif url.scheme() in ("http", "https"):
            QDesktopServices.openUrl(url)


def height_of_text(view: QTextBrowser, width: int) -> int:
    """How tall a view of that width must be, to need no scroll bar."""
    text, frame = view.document().clone(), 2 * view.frameWidth()
    text.setTextWidth(width - frame)
    return int(text.size().height()) + frame + 1


def marked(reasoning: Reasoning) -> str:
    """The description as HTML. Where spans overlap, the shortest shows. A name links to its place among them."""
    text, spans, parts = reasoning.text, reasoning.spans, []
    shortest_first = sorted(range(len(spans)), key=lambda number: spans[number].end - spans[number].start)
    for start, end in pairwise(sorted({0, len(text), *(at for span in spans for at in span[:2])})):
        words = escape(text[start:end])
        number = next((one for one in shortest_first if spans[one].start <= start < spans[one].end), None)
        if number is not None:
            kind, link = spans[number].kind, f' href="name:{number}"' if spans[number].name else ""
            words = f'<a{link} style="{MARKS[kind]}" title="{escape(_MEANINGS[kind])}">{words}</a>'
        parts.append(words)
    return "".join(parts)


def _record(label: Label) -> str:
    name = escape(label.catalogue_number or label.record_id)
    parts: Sequence[str] = (
        f'<a href="{escape(label.link)}" title="{escape(label.link)}">{name}</a>' if label.link else name,
        escape(f"{label.collector} {label.number}".strip()),
        escape(label.date),
        label.taxon and f"<i>{escape(label.taxon)}</i>",
        _field(tr("Elevation"), label.elevation),
        _field(tr("Coordinates"), label.verbatim_coordinates),
        _field(tr("Habitat"), label.habitat),
    )
    return " · ".join(filter(None, parts))


def _field(title: str, text: str) -> str:
    return text and f'<span style="color:#808080">{escape(title)}</span>&nbsp;{escape(text)}'
