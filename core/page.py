"""Builds a self-contained HTML page. Whatever it is given as text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

_STYLE = """
body { font: 15px/1.5 sans-serif; color: #222; background: #fff; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
th, td { border-bottom: 1px solid #ccc; padding: .25em .7em; text-align: left }
.number { text-align: right }
svg { max-width: 100%; height: auto }
"""


class Markup(str):
    """HTML of Relatum's own, which is not escaped."""


class Page:
    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._parts = [f"<h1>{self._title}</h1>"]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(f"<h{level}>{escape(text)}</h{level}>")

    def paragraph(self, text: str) -> None:
        self._parts.append(f"<p>{_shown(text)}</p>")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Columns of whole numbers are set to the right."""
        rows = list(rows)
        kinds = [' class="number"' * any(isinstance(row[at], int) for row in rows) for at in range(len(header))]
        lines = [
            "".join(f"<{tag}{kind}>{_shown(cell)}</{tag}>" for cell, kind in zip(row, kinds, strict=True))
            for tag, row in [("th", header), *(("td", row) for row in rows)]
        ]
        self._parts.append("<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>")

    def html(self) -> str:
        head = f'<meta charset="utf-8"><title>{self._title}</title><style>{_STYLE}</style>'
        body = "\n".join(self._parts)
        return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def _shown(cell: object) -> str:
    if isinstance(cell, Markup):
        return cell
    return f"{cell:,}" if isinstance(cell, int) else escape(str(cell))
