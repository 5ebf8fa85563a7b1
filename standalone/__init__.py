"""Relatum outside QGIS: files in and out, the command, and clusters. `relatum.api` is its public face."""
