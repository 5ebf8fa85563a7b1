"""The engine. Nothing here imports QGIS or Qt."""
