"""Installs missing Python packages beside QGIS's own. Only the standard library is imported."""
