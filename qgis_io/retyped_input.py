"""Reads the cells of a layer from its file, where QGIS has guessed their types and so made 1 of "00001".

The layer still says which rows are wanted and where they lie, and has any joined columns and unsaved edits.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from qgis.core import Qgis, QgsVectorLayer, QgsVectorLayerFeatureSource

from ..core.errors import RelatumError
from ..core.tables.columns import Roles
from ..core.tables.table import DELIMITED_SUFFIXES, Row, Table, Transform, cell_text, written_text
from .file_input import FileInput, is_table_file
from .layer_input import LayerInput, file_of, source_parts
from .translation import tr

# The formats that the engine does not read itself, with the option that keeps GDAL from guessing.
_AS_WRITTEN = {".geojson": "DATE_AS_STRING=YES", ".json": "DATE_AS_STRING=YES", ".ods": "HEADERS=FORCE"}


def file_behind(layer: Any, context: Any) -> FileInput | LayerInput | None:
    """The layer's file as it was written, if it is of a format whose types QGIS guesses."""
    path, parts = file_of(layer), source_parts(layer)
    if path is None or layer.providerType() not in ("ogr", "delimitedtext"):
        return None
    part = str(parts.get("vsiSuffix") or parts.get("layerName") or "").lstrip("/")
    if layer.providerType() == "ogr" and (option := _AS_WRITTEN.get(path.suffix.lower())):
        again = QgsVectorLayer(f"{path}{f'|layername={part}' if part else ''}|option:{option}", layer.name())
        source = QgsVectorLayerFeatureSource(again)
        # The layer is not kept, so that no other thread has to free it.
        return LayerInput(again, again, source.getFeatures, context) if again.isValid() else None
    is_map_info = path.suffix.lower() == ".tab" and layer.dataProvider().storageType() == "MapInfo File"
    return FileInput(path, part, _chosen_encoding(layer)) if is_table_file(path) and not is_map_info else None


def _chosen_encoding(layer: Any) -> str:
    """One that the user must have picked, since it is no default of QGIS's."""
    stated = parse_qs(urlsplit(layer.source()).query).get("encoding", [layer.dataProvider().encoding()])[0]
    return "" if stated.upper() in ("UTF-8", "SYSTEM") else stated


def is_whole(layer: Any) -> bool:
    """Whether the layer has the rows and columns of its file, no more and no fewer."""
    return not (layer.subsetString() or layer.isModified() or layer.fields() != layer.dataProvider().fields())


class RetypedInput:
    transform: Transform | None = None
    crs = ""

    def __init__(self, layer: Any, shown: LayerInput, file: FileInput | LayerInput, is_part: bool) -> None:
        self.files, self.part, self.source = shown.files, shown.part, shown.source
        self._shown, self._file = shown, file
        fields, edits = layer.fields(), layer.editBuffer()
        self._width = layer.dataProvider().fields().count()
        self._file_columns = [
            fields.fieldOriginIndex(at) if fields.fieldOrigin(at) == Qgis.FieldOrigin.Provider else None
            for at in range(fields.count())
        ]
        self._edited = {id_: set(cells) for id_, cells in edits.changedAttributeValues().items()} if edits else {}
        self._deleted = set(edits.deletedFeatureIds()) if edits else set()
        # QGIS leaves out the rows whose coordinates it cannot read, which are the very ones to georeference.
        self._wants_every_row = not is_part and not layer.subsetString()
        path = file_of(layer)
        is_numbered_by_record = layer.providerType() == "ogr" and path and path.suffix.lower() in DELIMITED_SUFFIXES
        self._record_ids = _ids_of_filled_rows(path) if path and is_numbered_by_record else None

    def table(self, roles: Roles, chosen: Iterable[str] = ()) -> Table:
        shown, written = self._shown.table(roles, chosen), self._file.table(roles, chosen)
        if self._width < len(written.header) and any(name.strip() for name in written.header[self._width :]):
            message = tr("QGIS has split {} into other columns than its file has. Choose the file, not the layer.")
            raise RelatumError(message.format(shown.name))
        # QGIS makes a column for the cells of a row that is longer than the header.
        kept = [(at, own) for at, own in enumerate(self._file_columns) if own is None or own < len(written.header)]
        header = [shown.header[at] if own is None else written.header[own] for at, own in kept]
        file_types = written.types or [str] * len(written.header)
        types = [shown.types[at] if own is None else file_types[own] for at, own in kept]
        rows = self._rows(shown, written, kept, types)
        return replace(shown, header=header, types=types, rows=rows, transform=self.transform, crs=self.crs)

    def close(self) -> None:
        self._shown.close()
        self._file.close()

    def _rows(
        self, shown: Table, written: Table, kept: list[tuple[int, int | None]], types: list[type]
    ) -> Iterator[Row]:
        def layer_cells(feature: Row) -> list[Any]:
            cells = [feature.cells[at] for at, _ in kept]
            return [written_text(cell) if kind is str else cell for cell, kind in zip(cells, types, strict=True)]

        features = {row.number: row for row in shown.rows}
        for id_, row in self._by_feature(written):
            feature = features.pop(id_, None)
            if feature is None and (id_ in self._deleted or not self._wants_every_row):
                continue
            cells = layer_cells(feature) if feature else [None] * len(kept)
            for position, (at, own) in enumerate(kept):
                if own is not None and at not in self._edited.get(id_, ()):
                    cells[position] = row.cells[own]
            cells.extend(row.cells[len(written.header) :])
            yield (feature or row)._replace(cells=cells, fault=row.fault or (feature.fault if feature else ""))
        for id_, feature in features.items():
            if id_ < 0:  # Added, and not saved yet. The others are titles, headers and empty rows.
                yield feature._replace(cells=layer_cells(feature))

    def _by_feature(self, written: Table) -> Iterable[tuple[int, Row]]:
        """Each row of the file with its feature's ID. That is its line, unless GDAL reads it as CSV."""
        if self._record_ids is None:
            return ((row.number, row) for row in written.rows)
        rows = list(written.rows)
        if len(rows) > len(self._record_ids):
            message = tr("QGIS has found other rows in {} than its file has. Choose the file, not the layer.")
            raise RelatumError(message.format(written.name))
        # Any that GDAL has more of are titles above the header.
        return zip(self._record_ids[len(self._record_ids) - len(rows) :], rows, strict=True)


def _ids_of_filled_rows(path: Path) -> list[int]:
    layer = QgsVectorLayer(str(path))
    names = layer.fields().names()
    cells_of = ((feature.id(), feature.attributes()) for feature in layer.getFeatures())
    return [
        id_
        for id_, cells in cells_of
        if cells != names and any(cell == 0 or (cell and cell_text(cell)) for cell in cells)
    ]
